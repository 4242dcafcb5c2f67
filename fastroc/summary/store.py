"""Blocks that are merged from runs when asked for, by reading one range of scores from each."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.threads import in_order, thread_count
from fastroc.kernels.count.pairs import pairs_among
from fastroc.summary import runs
from fastroc.summary.block import Block, BlockPosition
from fastroc.summary.runs import Columns, Run

T = TypeVar("T")

# Runs that together hold each class's part of a score range about once.
Layer = tuple[Run, ...]

BLOCK_ROWS = 1 << 16  # stays in the cache
READ_ROWS = 4096  # from each layer, where memory allows: smaller reads cost more than the merge
BLOCK_BYTES = 160  # a row, while its block is merged and analysed


class RunStore:
    def __init__(
        self, layers: Sequence[Layer], weighted: bool, budget: Budget, threads: int | None
    ) -> None:
        self.layers, self.asked_threads = tuple(layers), threads
        self.runs = [run for layer in layers for run in layer]
        self.entries = sum(run.length for run in self.runs)
        room = 2 * budget.for_blocks // BLOCK_BYTES  # reading is over, and its share is free
        block_rows = max(runs.FENCE, min(max(BLOCK_ROWS, READ_ROWS * len(layers)), room // 3))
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

    def block(self, number: int) -> Block:
        return runs.block_of(*self._pieces(number))

    def _pieces(self, number: int) -> tuple[list[Columns], list[Columns]]:
        """What the positive runs and the negative runs hold of one block."""
        pieces: tuple[list[Columns], list[Columns]] = [], []
        first, last = self._reach.T
        reaching = np.flatnonzero((first <= number) & (number <= last))
        for r, at in zip(reaching.tolist(), (number - first[reaching]).tolist(), strict=True):
            run, (start, stop) = self.runs[r], self._starts[r][at : at + 2].tolist()
            if start < stop:
                pieces[not run.positive].append(tuple([c[start:stop] for c in run.columns]))
        return pieces

    @property
    def is_many_plain_runs(self) -> bool:
        """Whether each key is one row, and blocks would have to be sorted from many pieces."""
        return len(self.layers) > 1 and all(len(run.columns) == 1 for run in self.runs)

    @functools.cached_property
    def twice_ordered_pairs(self) -> int:
        """For plain runs. Counting a block's pairs takes a quarter of the time of merging it."""

        def within(number: int) -> int:
            pos, neg = self._pieces(number)
            keys = np.concatenate([piece[0] for piece in pos + neg])
            return pairs_among(keys, int(self.masses[number, 0]))

        pos, neg = self.masses.astype(object).T
        mixed = np.flatnonzero(self.masses.all(axis=1)).tolist()
        across = 2 * int(neg @ (pos.cumsum() - pos))
        return across + sum(in_order(within, mixed, self._threads(self.entries)))

    def map(
        self, work: Callable[[Block, BlockPosition], T], jobs: Sequence[tuple[int, Any]]
    ) -> Iterator[T]:
        rows = self.entries * len(jobs) // max(1, len(self.firsts))
        threads = self._threads(rows) if len(jobs) > 1 else 1
        return in_order(lambda job: work(self.block(job[0]), job[1]), jobs, threads)

    def blocks(self) -> Iterator[Block]:
        return self.map(lambda block, _: block, [(i, None) for i in range(len(self.firsts))])
