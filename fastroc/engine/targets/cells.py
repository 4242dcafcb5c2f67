"""From rows with a score for each target to binary rows: one for each row and target."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.dataset import Shape
from fastroc.engine.slices.problems import Problem
from fastroc.figures.all_classes import highest
from fastroc.inputs.keys.values import taken
from fastroc.inputs.labelling.many import LEFT_OUT
from fastroc.inputs.rows import DROPPED, Rows
from fastroc.inputs.scale import Scale

DECISIONS = Scale("float32", "higher")


class Targets(NamedTuple):
    """The columns are each model's scores for each target; any amounts; and then the labels."""

    count: int  # type: ignore[assignment]
    models: int
    are_classes: bool  # one column holds each row's class; else each task has a column

    def columns(self, rows: Rows, model: int) -> list[Array]:
        return rows.scores[model * self.count : (model + 1) * self.count]

    def amounts(self, rows: Rows) -> list[Array]:
        return rows.scores[self.models * self.count : -1 if self.are_classes else -self.count]

    def scales(self, shape: Shape) -> list[Scale]:
        """For each model, one that holds all its columns."""
        own, count = shape.layout.scales, self.count
        each = (own[model * count : (model + 1) * count] for model in range(self.models))
        return [functools.reduce(Scale.widened, scales) for scales in each]


@dataclass(frozen=True)
class Cells(Problem):
    """Those of some targets, one target after the other. Last they carry their row's number."""

    targets: Targets
    some: range
    # With these scales of the models, a cell's score is whether its class has the highest.
    deciding: Sequence[Scale] = ()

    def rows(self, rows: Rows, made: dict[object, Array]) -> Rows:
        repeated = functools.partial(_repeated, len(self.some))
        gaps = repeated(rows.gaps)
        if self.targets.are_classes:
            positive = (rows.scores[-1] == np.array(self.some, np.int32)[:, None]).ravel()
        else:
            cells = np.concatenate([rows.scores[t - self.targets.count] for t in self.some])
            positive = (cells & 1).astype(bool)
            if (is_out := cells >= LEFT_OUT).any():
                gaps = is_out * DROPPED | (0 if gaps is None else gaps)
        scores = [self._scores(rows, model, made) for model in range(self.targets.models)]
        numbers = repeated(np.arange(rows.length, dtype=np.int32))
        carried = [*map(repeated, self.targets.amounts(rows)), numbers]
        keys = [
            repeated(key) if isinstance(key, np.ndarray) else taken(key, numbers)
            for key in rows.keys
        ]
        return Rows(positive, [*scores, *carried], [], repeated(rows.weights), keys, [], gaps=gaps)

    def _scores(self, rows: Rows, model: int, made: dict[object, Array]) -> Array:
        columns, scale = self.targets.columns(rows, model), self.scales[model]
        own = columns[self.some.start : self.some.stop]
        if (
            self.targets.are_classes
            and rows.gaps is not None
            and (dropped := rows.were_dropped()).any()
        ):
            # A row that lacks one class's score is unscored for them all.
            if ("marks", model) not in made:
                made["marks", model] = np.max([column[dropped] for column in columns], axis=0)
            own = [column.copy() for column in own]
            for column in own:
                column[dropped] = made["marks", model]
        if not self.deciding:
            return (
                own[0]
                if len(own) == 1 and own[0].dtype == scale.stored
                else np.concatenate(own, dtype=scale.stored, casting="unsafe")
            )
        if model not in made:
            made[model] = highest(columns, bool(self.deciding[model].flip))
        flags = (made[model] == np.array(self.some, np.int32)[:, None]).astype(np.float32)
        if rows.gaps is not None:  # rows that were dropped keep their marks
            dropped = np.flatnonzero(rows.were_dropped())
            flags[:, dropped] = [column[dropped] for column in own]
        return np.asarray(flags.ravel())


@dataclass(frozen=True)
class EachRow(Problem):
    """Each row once, with its number, for the variance of the averages."""

    def rows(self, rows: Rows, made: dict[object, Array]) -> Rows:
        scores = [np.zeros(rows.length, np.float32)] * len(self.scales)
        numbers = np.arange(rows.length, dtype=np.int32)
        return rows._replace(positive=np.ones(rows.length, bool), scores=[*scores, numbers])


def _repeated(times: int, column: Array | None) -> Any:
    return column if column is None or times == 1 else np.tile(column, times)
