"""Count the rows of each true and predicted class. The counts of any split of the rows add up."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.engine.choice import distributed_job
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.targets.cells import Targets
from fastroc.figures.all_classes import highest
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Request, Source

MOST_CLASSES = 5000  # whose table takes 200 MB


class ClassPairs(NamedTuple):
    classes: Sequence[Any]
    masses: Array  # with a row for each true class, and a column for each predicted one
    squares: Array | None = None  # of the weights, if there are any
    rows: int = 0
    dropped: int = 0
    filtered: int = 0

    def among(self, classes: Sequence[Any]) -> ClassPairs:
        """In the order of these classes, which include its own."""
        if list(classes) == list(self.classes):
            return self
        _require_few(len(classes))
        place_of = {label: place for place, label in enumerate(classes)}
        places = np.array([place_of[label] for label in self.classes], np.int64)

        def moved(cells: Array) -> Array:
            out = np.zeros((len(classes),) * 2, cells.dtype)
            out[np.ix_(places, places)] = cells
            return out

        squares = None if self.squares is None else moved(self.squares)
        return self._replace(classes=classes, masses=moved(self.masses), squares=squares)

    def plus(self, other: ClassPairs) -> ClassPairs:
        classes = list(dict.fromkeys([*self.classes, *other.classes]))
        one, two = self.among(classes), other.among(classes)
        squares = None
        if one.squares is not None or two.squares is not None:
            squares = np.add(
                *(own.masses if own.squares is None else own.squares for own in (one, two))
            )
        counts = map(sum, zip(one[3:], two[3:], strict=True))
        return ClassPairs(classes, one.masses + two.masses, squares, *counts)


def count_pairs(request: Request, options: Options, classes: Sequence[Any] | None) -> ClassPairs:
    """With `classes`, the rows have a score for each. Else see `inputs/predictions.py`."""
    work = functools.partial(_of_batch, classes, options.direction == "higher")
    nothing = ClassPairs([], np.zeros((0, 0), np.int64))
    if job := distributed_job(request, options):
        return job.reduce(work, ClassPairs.plus, nothing)
    return functools.reduce(ClassPairs.plus, Source(request, options).map(work), nothing)


def pairs_of_model(
    data: Dataset, targets: Targets, model: int, classes: Sequence[Any]
) -> ClassPairs:
    """From rows that have been read for an evaluation."""
    is_higher = bool(targets.scales(data.shape)[model].flip)

    def count(batch: Rows) -> ClassPairs:
        rows = batch._replace(keys=[]).without_dropped()
        own = [*targets.columns(rows, model), rows.scores[-1]]
        return _of_batch(classes, is_higher, rows._replace(scores=own))

    return functools.reduce(ClassPairs.plus, map(count, data.batches()))


def _of_batch(classes: Sequence[Any] | None, is_higher: bool, rows: Rows) -> ClassPairs:
    *columns, truth = rows.scores
    predicted = columns[0] if classes is None else highest(columns, is_higher)
    count = len(classes := rows.classes if classes is None else classes)
    _require_few(count)
    cells = truth * np.int32(count) + predicted

    def sums(weights: Array | None) -> Array:
        return np.bincount(cells, weights, count * count).reshape(count, count)

    squares = None if rows.weights is None else sums(rows.weights**2)
    return ClassPairs(
        classes, sums(rows.weights), squares, rows.length, rows.dropped, rows.filtered
    )


def _require_few(classes: int) -> None:
    if classes > MOST_CLASSES:
        raise InputError(
            f"there are over {MOST_CLASSES:,} different labels, which is the limit for a confusion "
            "table: if the predictions are scores, pass a column of them for each class"
        )
