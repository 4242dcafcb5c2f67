"""The questions that the public functions put to rows on a cluster."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.execution.budget import Budget
from fastroc.execution.distributed import DistributedExecutor, message_of
from fastroc.execution.executor import Piece
from fastroc.execution.partitions import Reader, header, total
from fastroc.inputs.distributed.reading import Reading
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Request, Source
from fastroc.summary.builders import building, on_cluster
from fastroc.summary.summary import Summary

T = TypeVar("T")


class DistributedJob:
    """`memory` bounds each task, and the driver."""

    def __init__(self, reader: Reader, request: Request, options: Options) -> None:
        options = request.settled(options)
        self.options, self.budget = options, Budget.of(options.memory or STREAM_MEMORY)
        self.labels = Labels.of(options)
        self._names = request.names
        # The engine has its own display of progress, and already runs a task on every core.
        self.task_options = dataclasses.replace(
            options, progress=False, threads=options.threads or 1
        )
        self._reader, self._reading = (
            reader,
            Reading(request.titles, self.task_options, self.budget),
        )

    def reduce(self, work: Callable[[Rows], T], combine: Callable[[T, T], T], start: T) -> T:
        """As `Source.reduce`, for functions that can be pickled."""
        reading = self._reading
        partitions = self._reader(reading.task(functools.partial(_reduced, work, combine, start)))
        found = total(partitions, functools.partial(_with_labels, reading, combine))
        result, self.labels = found or (start, self.labels)
        return result

    def summarise(self, approximate: bool) -> list[Summary]:
        task = functools.partial(_summarised, approximate)
        # Sketches always merge in the tree, so their partitions are used only once.
        parts = self.parts(task) if approximate else self.kept(task)
        title = self._reading.titles.label or ""
        made = on_cluster.summaries_on(parts, self.task_options, self.budget, title)
        made = made or building.summarise(self._reading.source([]), approximate)  # no partitions
        return [
            Summary(
                dataclasses.replace(each.metadata, name=name),
                each.store,
                self.options,
                self.budget,
                each.level,
            )
            for name, each in zip(self._names, made, strict=True)
        ]

    def parts(self, pieces: Callable[[Source], Iterator[Piece]]) -> DistributedExecutor:
        """What a picklable function makes of each partition's rows."""
        task = self._reading.task(functools.partial(_as_messages, pieces))
        return DistributedExecutor(self._reader(task))

    def kept(self, pieces: Callable[[Source], Iterator[Piece]]) -> DistributedExecutor:
        """As `parts`, but made only once however often they are used."""
        return self.parts(pieces).kept()


def _summarised(approximate: bool, source: Source) -> Iterator[Piece]:
    return on_cluster.pieces_of(building.summarise(source, approximate))


def _as_messages(pieces: Callable[[Source], Iterator[Piece]], source: Source) -> Iterator[bytes]:
    return map(message_of, pieces(source))


def _reduced(work: Any, combine: Any, start: Any, source: Source) -> Iterator[bytes]:
    result = source.reduce(work, combine, start)
    yield header((result, source.labels))


def _with_labels(reading: Reading, combine: Any, one: Any, other: Any) -> tuple[Any, Labels]:
    return combine(one[0], other[0]), reading.labels(one[1], other[1])
