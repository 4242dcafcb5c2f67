"""What the engine asks of a place where work runs: one machine, Dask or Spark.

Data waits in numbered parts, each of which one task can take. A task is a picklable function of a
part's number and its pieces. It has no side effects, so it may run anywhere, and more than once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from fastroc.core.types import Array

T = TypeVar("T")
# A numpy array, an Arrow array of text, or None for a column that is not in use.
Column: TypeAlias = Any


class Piece(NamedTuple):
    """Some columns, which may wait on disk, and a small tag that says what they are."""

    tag: Any
    columns: Sequence[Column] = ()


class Page(NamedTuple):
    """A piece to be cut up and sent: rows `starts[i]` to `starts[i + 1]` go to part `first + i`."""

    piece: Piece
    first: int
    starts: Array | None = None  # None sends the whole piece to part `first`

    def addresses(self) -> Iterator[tuple[int, slice]]:
        """Each part that gets rows, and those rows."""
        if self.starts is None:
            yield self.first, slice(None)
            return
        for i in np.flatnonzero(np.diff(self.starts)).tolist():
            yield self.first + i, slice(self.starts.item(i), self.starts.item(i + 1))


def cut(piece: Piece, rows: slice) -> Piece:
    return Piece(piece.tag, [None if column is None else column[rows] for column in piece.columns])


def selected(piece: Piece, columns: Sequence[int]) -> Piece:
    return Piece(piece.tag, [piece.columns[place] for place in columns if piece.columns])


Task: TypeAlias = Callable[[int, Iterator[Piece]], Iterable[T]]


class Executor(Protocol):
    """Parts, with the means to work on them. `task_bytes` is the most memory that a task takes."""

    count: int

    def map(
        self, task: Task[T], numbers: Sequence[int] | None = None, task_bytes: int = 0
    ) -> Iterator[T]:
        """Bring the task's answers here, for all parts or those numbered, in order."""

    def keep(self, task: Task[Piece], task_bytes: int = 0) -> Executor:
        """New parts, each of which holds what the task made of the old one."""

    def shuffle(self, task: Task[Page], count: int, task_bytes: int = 0) -> Executor:
        """`count` new parts, which hold the rows sent to them. Pieces may come in any order."""

    def select(self, columns: Sequence[int]) -> Executor:
        """The same parts, with only the columns at these places."""

    def tags(self) -> list[list[Any]]:
        """For each part, its pieces' tags other than None, without reading their columns."""
