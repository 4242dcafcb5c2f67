"""The executor of one machine: tasks run on threads, and pieces spill once memory is full."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from fastroc.core.options import Options
from fastroc.execution.budget import Budget
from fastroc.execution.executor import Column, Page, Piece, Task, cut, selected
from fastroc.execution.progress import progress_bar
from fastroc.execution.spill import SpilledField, SpilledText, SpillFile
from fastroc.execution.threads import in_order

T = TypeVar("T")

SHORT_READ = 4096  # rows, below which a read for each column costs more than the bytes do
AHEAD = 8  # tasks for each thread, whose answers may wait for an earlier one


class Machine:
    """The threads and the memory that all the steps of one call share."""

    def __init__(self, options: Options, budget: Budget, threads: int) -> None:
        self.options, self.budget, self.threads = options, budget, threads
        self.held, self._counting = 0, threading.RLock()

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
        # One for each thread, so that none waits to write.
        self._files: dict[tuple[int, int], SpillFile] = {}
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

    def _stored(self, page: Page) -> Page:
        tag, columns = page.piece
        size = sum(column.nbytes for column in columns if column is not None)
        if self._machine.reserve(size):
            self._reserved.append(size)
            return page
        # After a fork, parent and child would append to the same place.
        if (thread := (os.getpid(), threading.get_ident())) not in self._files:
            self._files[thread] = SpillFile(self._machine.options.temp_dir)
        return page._replace(piece=Piece(tag, _spilled(self._files[thread], page)))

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
        pages = self.map(lambda *part: map(new._stored, task(*part)), None, task_bytes)
        new._arrange(list(pages), count)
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


def _spilled(file: SpillFile, page: Page) -> list[Column]:
    arrays = [column for column in page.piece.columns if isinstance(column, np.ndarray)]
    parts = 0 if page.starts is None else np.count_nonzero(np.diff(page.starts))
    written: Iterator[Column] = map(file.write, arrays)
    if len(arrays) > 1 and len(arrays[0]) < SHORT_READ * parts:
        written = iter(SpilledField.of_each(file, arrays))
    return [
        next(written)
        if isinstance(column, np.ndarray)
        else None
        if column is None
        else SpilledText(file, column)
        for column in page.piece.columns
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
