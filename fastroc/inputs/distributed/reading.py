"""A partition's rows as a `Source`, so that they pass the same checks as any others."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.execution.budget import Budget
from fastroc.execution.partitions import Messages, Task, guarded
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.parts import Part
from fastroc.inputs.rows import ColumnTitles
from fastroc.inputs.source import Source


class Reading(NamedTuple):
    """What every task knows of the call."""

    titles: ColumnTitles
    options: Options
    budget: Budget

    def task(self, work: Callable[[Source], Messages]) -> Task:
        return guarded(functools.partial(self._run, work))

    def _run(
        self, work: Callable[[Source], Messages], number: int, batches: Iterable[Part]
    ) -> Messages:
        try:
            yield from work(self.source(batches))
        except InputError as error:
            raise InputError(f"partition {number}: ", *error.parts) from None

    def source(self, parts: Iterable[Part], hold: bool = False) -> Source:
        return Source.of_parts(parts, self.titles, self.options, hold)

    def labels(self, one: Labels, other: Labels) -> Labels:
        """The labels of two sets of partitions, which must still make two classes."""
        return one.including(other.seen, self.titles.label or "")
