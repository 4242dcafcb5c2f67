"""Blocks that are merged from runs when asked for, by reading one range of scores from each."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.threads import in_order, thread_count
from fastroc.kernels.count.pairs import pairs_among
from fastroc.summary import runs
from fastroc.summary.block import Block
from fastroc.summary.runs import Columns, Run

T = TypeVar("T")
A = TypeVar("A")

# Runs that together hold each class's part of a score range about once.
Layer = tuple[Run, ...]
Pieces = tuple[list[Columns], list[Columns]]  # of one block: the positives', and the negatives'

BLOCK_ROWS = 1 << 16  # stays in the cache
READ_ROWS = 4096  # from each layer, where memory allows: smaller reads cost more than the merge
MOST_SPARE = 24  # layers for which a block may pass its room, so that no read is of a few rows
READ_TOGETHER = 8  # columns of blocks: threads with many small reads mostly wait for each other


class RunStore:
    def __init__(
        self, layers: Sequence[Layer], weighted: bool, budget: Budget, threads: int | None
    ) -> None:
        self.layers, self.asked_threads = tuple(layers), threads
        self.runs = [run for layer in layers for run in layer]
        self.entries = sum(run.length for run in self.runs)
        room = 2 * budget.for_blocks // costs.BLOCK_ROW  # reading is over, and its share is free
        least = runs.FENCE * max(1, min(len(layers), MOST_SPARE) // 2)
        block_rows = max(least, min(max(BLOCK_ROWS, READ_ROWS * len(layers)), room // 3))
        self.most_threads = max(
            1, room // (block_rows + len(layers) * runs.FENCE) - 1, min(2, room // BLOCK_ROWS)
        )
        fences = np.concatenate([np.zeros(0, np.int64), *(run.fences for run in self.runs)])
        fences.sort()
        firsts = fences[:: block_rows // runs.FENCE]
        self.firsts = firsts[np.append(True, firsts[1:] != firsts[:-1])[: len(firsts)]]
        self.masses = np.zeros((len(self.firsts), 2), np.float64 if weighted else np.int64)
        self._starts: list[Array] = []  # for each run, where its blocks start
        self._reach = np.zeros((len(self.runs), 2), np.int64)  # its first block, and its last
        self._together = READ_TOGETHER // max([len(run.columns) for run in self.runs], default=1)
        spilled = sum(run.length for run in self.runs if not run.held)
        indexes = in_order(self._index, self.runs, self._threads(spilled))
        for r, (first, starts, masses) in enumerate(indexes):
            self._starts.append(starts)
            self._reach[r] = first, first + len(masses) - 1
            with np.errstate(over="ignore"):
                self.masses[first : first + len(masses), 1 - self.runs[r].positive] += masses

    def _threads(self, rows: int) -> int:
        return min(self.most_threads, thread_count(self.asked_threads, rows))

    def _index(self, run: Run) -> tuple[int, Array, Array]:
        """The run's first block, and where each of its blocks starts and what it weighs."""
        keys = run.columns[0]
        ends = np.concatenate([keys[:1], keys[run.length - 1 :]])
        first, last = self.firsts.searchsorted(ends, "right") - 1
        cuts = self.firsts[first + 1 : last + 1]
        starts = np.zeros(len(cuts) + 2, np.int64)
        masses = np.zeros(len(cuts) + 1, self.masses.dtype)
        step = run.length if run.held and isinstance(keys, np.ndarray) else 2 * BLOCK_ROWS
        for start in range(0, run.length, step):
            chunk = keys[start : start + step]
            within = np.concatenate([[0], chunk.searchsorted(cuts), [len(chunk)]])
            starts += within
            if len(run.columns) == 1:
                masses += np.diff(within)
            else:
                with np.errstate(over="ignore"):
                    masses += runs.summed(run.columns[1][start : start + step], within)
        return int(first), starts, masses

    def _pieces(self, numbers: Sequence[int]) -> list[Pieces]:
        """What the runs hold of each of some consecutive blocks, from one read of each run."""
        found: list[Pieces] = [([], []) for _ in numbers]
        first, last = self._reach.T
        reaching = np.flatnonzero((first <= numbers[-1]) & (numbers[0] <= last))
        for r, own_first in zip(reaching.tolist(), first[reaching].tolist(), strict=True):
            run, at = self.runs[r], numbers[0] - own_first
            bounds = self._starts[r][max(at, 0) : at + len(numbers) + 1].tolist()
            columns = [column[bounds[0] : bounds[-1]] for column in run.columns]
            spans = itertools.pairwise([bound - bounds[0] for bound in bounds])
            for pieces, (start, stop) in zip(found[max(-at, 0) :], spans, strict=False):
                if start < stop:
                    pieces[not run.positive].append(tuple([c[start:stop] for c in columns]))
        return found

    def _map_pieces(
        self, work: Callable[[Pieces, A], T], jobs: Sequence[tuple[int, A]], together: int
    ) -> Iterator[T]:
        """Each task takes up to `together` consecutive blocks."""
        rows = self.entries * len(jobs) // max(1, len(self.firsts))
        threads = self._threads(rows) if len(jobs) > 1 else 1
        together = max(1, min(together, len(jobs) // (4 * threads)))
        tasks: list[list[tuple[int, A]]] = []
        for job in jobs:
            if not tasks or len(tasks[-1]) == together or tasks[-1][-1][0] + 1 != job[0]:
                tasks.append([])
            tasks[-1].append(job)

        def run(task: list[tuple[int, A]]) -> list[T]:
            numbers, given = zip(*task, strict=True)
            return list(map(work, self._pieces(numbers), given))

        return itertools.chain.from_iterable(in_order(run, tasks, threads))

    @property
    def is_many_plain_runs(self) -> bool:
        """Whether each key is one row, and blocks would have to be sorted from many pieces."""
        return len(self.layers) > 1 and all(len(run.columns) == 1 for run in self.runs)

    @functools.cached_property
    def twice_ordered_pairs(self) -> int:
        """For plain runs. Counting a block's pairs takes a quarter of the time of merging it."""

        def within(pieces: Pieces, positives: int) -> int:
            keys = np.concatenate([piece[0] for piece in pieces[0] + pieces[1]])
            return pairs_among(keys, positives)

        pos, neg = self.masses.astype(object).T
        mixed = [(n, pos[n]) for n in np.flatnonzero(self.masses.all(axis=1)).tolist()]
        across = 2 * int(neg @ (pos.cumsum() - pos))
        return across + sum(self._map_pieces(within, mixed, self._together))

    def map(
        self, work: Callable[[Block, int], T], numbers: Sequence[int], small: bool = False
    ) -> Iterator[T]:
        def on_block(pieces: Pieces, number: int) -> T:
            return work(runs.block_of(*pieces), number)

        jobs = [(number, number) for number in numbers]
        return self._map_pieces(on_block, jobs, self._together if small else 1)

    def blocks(self) -> Iterator[Block]:
        return self.map(lambda block, _: block, range(len(self.firsts)))
