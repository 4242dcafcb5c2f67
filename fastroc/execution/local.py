"""The executor of one machine: tasks run on threads, and pieces spill once memory is full."""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.executor import Column, Page, Piece, Task, cut, selected
from fastroc.execution.progress import progress_bar
from fastroc.execution.spill import Spilled, SpilledField, SpilledIntegers, SpilledText, SpillFile
from fastroc.execution.threads import in_order

T = TypeVar("T")

SHORT_READ = 2048  # rows, below which a read for each column costs more than the bytes do
AHEAD = 8  # tasks for each thread, whose answers may wait for an earlier one


class Machine:
    """The threads and the memory that all the steps of one call share."""

    def __init__(self, options: Options, budget: Budget, threads: int) -> None:
        self.options, self.budget, self.threads = options, budget, threads
        self.held, self._counting = 0, threading.RLock()
        self._idle: list[weakref.ref[SpillFile]] = []

    @contextlib.contextmanager
    def spill_file(self) -> Iterator[SpillFile]:
        """One that no other thread is writing to, so that none waits."""
        file = None
        with self._counting:
            # After a fork, parent and child would write to the same place.
            while self._idle and not (file and file.owner == os.getpid()):
                file = self._idle.pop(0)()
        file = file if file and file.owner == os.getpid() else SpillFile(self.options.temp_dir)
        yield file
        with self._counting:
            self._idle.append(weakref.ref(file))

    def reserve(self, size: int) -> bool:
        """Whether this many more bytes may wait in memory. A negative size gives bytes back."""
        with self._counting:
            fits = size <= 0 or self.held + size <= self.budget.share
            self.held += size * fits
        return fits

    def __reduce__(self) -> tuple[object, ...]:
        # Folders and callbacks mean nothing in another process.
        return Machine, (Options(), self.budget, self.threads)


class LocalExecutor:
    def __init__(self, machine: Machine, pages: Sequence[Page] = (), count: int = 0) -> None:
        self._machine = machine
        self._reserved: list[int] = []
        self._owner: LocalExecutor | None = None  # of a snapshot's memory
        weakref.finalize(self, _give_back, machine, self._reserved)
        self._arrange(pages, count)

    @classmethod
    def of(cls, machine: Machine, parts: Iterable[Iterable[Piece]]) -> LocalExecutor:
        """Keep pieces as they come, such as those of a stream."""
        new, pages, count = cls(machine), [], 0
        for count, pieces in enumerate(parts, 1):
            pages += [new._stored(Page(piece, count - 1)) for piece in pieces]
        new._arrange(pages, count)
        return new

    def __reduce__(self) -> tuple[object, ...]:
        return LocalExecutor, (self._machine, self._pages, self.count)

    def _arrange(self, pages: Sequence[Page], count: int) -> None:
        self._pages, self.count = list(pages), count
        self._firsts = np.array([page.first for page in pages], np.int64)
        self._ends = self._firsts + [1 if p.starts is None else len(p.starts) - 1 for p in pages]

    def append(self, piece: Piece) -> None:
        """Add a part that holds this piece."""
        self._pages.append(self._stored(Page(piece, self.count)))
        self._firsts = np.append(self._firsts, self.count)
        self.count += 1
        self._ends = np.append(self._ends, self.count)

    def snapshot(self) -> LocalExecutor:
        """The parts so far, whatever is appended later. Nothing is copied."""
        new = LocalExecutor(self._machine, self._pages, self.count)
        new._owner = self
        return new

    def read(self, number: int, rows: slice = slice(None)) -> Piece:
        """Some rows of a part that holds one whole piece."""
        ((piece, _),) = self._addressed(number)
        return _read(piece, rows)

    def pieces(self) -> Iterator[Piece]:
        """All of them whole, in the order in which they came."""
        return (_read(page.piece, slice(None)) for page in self._pages)

    def beside(self, pieces: Iterable[Piece]) -> LocalExecutor:
        """One new part, which shares this machine's memory."""
        return LocalExecutor.of(self._machine, [pieces])

    def _stored(self, page: Page, sources: _Sources | None = None) -> Page:
        """A column that a task hands on as it was read stays where it is."""
        tag, columns = page.piece
        kept = [sources and sources.of(column) for column in columns]
        new = [None if old is not None else each for old, each in zip(kept, columns, strict=True)]
        size = sum(column.nbytes for column in new if column is not None)
        if self._machine.reserve(size):
            self._reserved.append(size)
        else:
            with self._machine.spill_file() as file:
                new = _spilled(file, new, page.starts)
        stored = [each if old is None else old for old, each in zip(kept, new, strict=True)]
        return page._replace(piece=Piece(tag, stored))

    def _addressed(self, number: int) -> Iterator[tuple[Piece, slice]]:
        for i in np.flatnonzero((self._firsts <= number) & (number < self._ends)).tolist():
            piece, first, starts = self._pages[i]
            if starts is None:
                yield piece, slice(None)
            elif (start := starts.item(number - first)) < (stop := starts.item(number - first + 1)):
                yield piece, slice(start, stop)

    def map(
        self, task: Task[T], numbers: Sequence[int] | None = None, task_bytes: int = 0
    ) -> Iterator[T]:
        def run(number: int) -> list[T]:
            return list(task(number, (_read(*each) for each in self._addressed(number))))

        return self._answers(run, numbers, task_bytes)

    def _answers(
        self, run: Callable[[int], list[T]], numbers: Sequence[int] | None, task_bytes: int
    ) -> Iterator[T]:
        numbers = range(self.count) if numbers is None else numbers
        fitting = self._machine.budget.for_tasks // max(1, task_bytes)
        threads = max(1, min(self._machine.threads, len(numbers), fitting))
        ahead = min(fitting, AHEAD * threads)
        with progress_bar(self._machine.options.progress is True, "Scoring") as show:
            for done, answers in enumerate(in_order(run, numbers, threads, ahead), 1):
                show(done, len(numbers))
                yield from answers

    def keep(self, task: Task[Piece], task_bytes: int = 0) -> LocalExecutor:
        def in_place(number: int, pieces: Iterator[Piece]) -> Iterator[Page]:
            return (Page(piece, number) for piece in task(number, pieces))

        return self.shuffle(in_place, self.count, task_bytes)

    def shuffle(self, task: Task[Page], count: int, task_bytes: int = 0) -> LocalExecutor:
        new = LocalExecutor(self._machine)

        def run(number: int) -> list[Page]:
            sources = _Sources()
            pieces = itertools.starmap(sources.read, self._addressed(number))
            return [new._stored(page, sources) for page in task(number, pieces)]

        new._arrange(list(self._answers(run, None, task_bytes)), count)
        return new

    def select(self, columns: Sequence[int]) -> LocalExecutor:
        """Nothing is copied or read. Keep this executor too, since it accounts for the memory."""
        pages = [page._replace(piece=selected(page.piece, columns)) for page in self._pages]
        return LocalExecutor(self._machine, pages, self.count)

    def tags(self) -> list[list[Any]]:
        found: list[list[Any]] = [[] for _ in range(self.count)]
        for page in self._pages:
            for number, _ in page.addresses() if page.piece.tag is not None else ():
                found[number].append(page.piece.tag)
        return found


class _Sources:
    """Where on disk the arrays lie that one task has read whole."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[weakref.ref[Array], Column]] = {}

    def read(self, piece: Piece, rows: slice) -> Piece:
        found = _read(piece, rows)
        for stored, column in zip(piece.columns, found.columns, strict=True):
            if isinstance(stored, Spilled | SpilledIntegers) and len(column) == len(stored):
                self._known[id(column)] = weakref.ref(column), stored
        return found

    def of(self, column: Column) -> Column:
        read, stored = self._known.get(id(column), (None, None))
        return stored if read and read() is column else None


def _spilled(file: SpillFile, columns: Sequence[Column], starts: Array | None) -> list[Column]:
    arrays = [column for column in columns if isinstance(column, np.ndarray)]
    parts = 0 if starts is None else np.count_nonzero(np.diff(starts))
    written: Iterator[Column] = map(file.write_compactly, arrays)
    if len(arrays) > 1 and len(arrays[0]) < SHORT_READ * parts:
        written = iter(SpilledField.of_each(file, arrays))
    return [
        next(written)
        if isinstance(column, np.ndarray)
        else None
        if column is None
        else SpilledText(file, column)
        for column in columns
    ]


def _read(piece: Piece, rows: slice) -> Piece:
    fields = [column for column in piece.columns if type(column) is SpilledField]
    if not fields:
        return cut(piece, rows)
    records = fields[0].records[rows]
    columns = [
        column.of(records)
        if type(column) is SpilledField
        else None
        if column is None
        else column[rows]
        for column in piece.columns
    ]
    return Piece(piece.tag, columns)


def _give_back(machine: Machine, sizes: list[int]) -> None:
    machine.reserve(-sum(sizes))
