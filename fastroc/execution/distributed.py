"""The executor of Dask and Spark: a part is a partition, and a piece one of its messages."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, TypeVar

from fastroc.execution.executor import Page, Piece, Task, cut, selected
from fastroc.execution.partitions import (
    Messages,
    Partitions,
    bodies,
    body,
    guarded,
    guarded_route,
    header,
    in_waves,
    total,
)

T = TypeVar("T")


class DistributedExecutor:
    """The engine decides how many tasks run at once, so `task_bytes` is not needed here."""

    def __init__(self, partitions: Partitions) -> None:
        self._partitions, self.count = partitions, partitions.count

    def kept(self) -> DistributedExecutor:
        return DistributedExecutor(self._partitions.kept())

    def map(
        self, task: Task[T], numbers: Sequence[int] | None = None, task_bytes: int = 0
    ) -> Iterator[T]:
        jobs = [(number, number) for number in (range(self.count) if numbers is None else numbers)]
        return in_waves(self._partitions, functools.partial(_answers, task), jobs)

    def keep(self, task: Task[Piece], task_bytes: int = 0) -> DistributedExecutor:
        made = self._partitions.mapped(guarded(functools.partial(_messages, task)))
        return DistributedExecutor(made.kept())

    def shuffle(self, task: Task[Page], count: int, task_bytes: int = 0) -> DistributedExecutor:
        route = guarded_route(functools.partial(_routed, task))
        return DistributedExecutor(self._partitions.shuffled(route, count))

    def select(self, columns: Sequence[int]) -> DistributedExecutor:
        return self.keep(functools.partial(_selected, columns))

    def tags(self) -> list[list[Any]]:
        return list(self.map(_tags))

    def reduce(self, task: Task[T], combine: Callable[[T, T], T]) -> T | None:
        """Combine the parts' answers in a tree, on the cluster. Each gives one at most."""
        return total(self._partitions.mapped(guarded(functools.partial(_headers, task))), combine)

    def release(self) -> None:
        self._partitions.release()

    def __reduce__(self) -> NoReturn:
        raise TypeError("this result lives on its cluster and cannot be pickled: use its table")


def message_of(piece: Piece) -> bytes:
    return body(Piece(piece.tag, list(map(_compact, piece.columns))))


def _compact(column: object) -> Any:
    """A slice of an Arrow array would be pickled with all of its buffers."""
    if not hasattr(column, "buffers"):
        return column
    import pyarrow as pa

    return pa.concat_arrays([column])


def _answers(task: Task[T], number: int, done: int, messages: Messages) -> Iterator[T]:
    return itertools.islice(task(number, bodies(messages)), done, None)


def _messages(task: Task[Piece], number: int, messages: Messages) -> Messages:
    return map(message_of, task(number, bodies(messages)))


def _headers(task: Task[object], number: int, messages: Messages) -> Messages:
    return map(header, task(number, bodies(messages)))


def _routed(task: Task[Page], number: int, messages: Messages) -> Iterator[tuple[int, bytes]]:
    for page in task(number, bodies(messages)):
        for part, rows in page.addresses():
            yield part, message_of(cut(page.piece, rows))


def _tags(_: int, pieces: Iterator[Piece]) -> list[list[Any]]:
    return [[piece.tag for piece in pieces if piece.tag is not None]]


def _selected(columns: Sequence[int], _: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
    return (selected(piece, columns) for piece in pieces)
