"""A partition's rows as a `Source`, so that they pass the same checks as any others."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.execution.budget import Budget
from fastroc.execution.partitions import Messages, Task, guarded
from fastroc.inputs.labels import Labels
from fastroc.inputs.rows import ColumnTitles
from fastroc.inputs.source import Request, Source


class Reading(NamedTuple):
    """What every task knows of the call."""

    titles: ColumnTitles
    options: Options
    budget: Budget

    def task(self, work: Callable[[Source], Messages]) -> Task:
        return guarded(functools.partial(self._run, work))

    def _run(
        self, work: Callable[[Source], Messages], number: int, batches: Iterable[Sequence[Any]]
    ) -> Messages:
        try:
            yield from work(self.source(batches))
        except InputError as error:
            raise InputError(f"partition {number}: ", *error.parts) from None

    def source(self, batches: Iterable[Sequence[Any]]) -> Source:
        """A batch holds the scores, any weights, the labels and any keys, in that order."""
        titles = self.titles
        scores = {f"score {i}": f"score {i}" for i in range(len(titles.scores))}
        keys = [f"key {i}" for i in range(len(titles.keys))]
        request = Request("label", scores, titles.weights and "weight", keys)
        names = request.numbers + request.categories
        tables = (dict(zip(names, columns, strict=True)) for columns in batches)
        source = Source(request._replace(data=tables), self.options)
        source.titles = titles  # messages name the caller's columns
        return source

    def labels(self, one: Labels, other: Labels) -> Labels:
        """The labels of two sets of partitions, which must still make two classes."""
        return one.including(other.seen, self.titles.label or "")
