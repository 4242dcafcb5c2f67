"""Merge a keyed summary's slices into groups, within the memory limit.

Each piece is first put in the order of the groups. Any range of groups is then one read from each.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.executor import Piece
from fastroc.execution.threads import in_order, thread_count
from fastroc.summary.block import Block
from fastroc.summary.builders.collector import Collector
from fastroc.summary.keyed.merged import Alone, Merged, Together, with_counts
from fastroc.summary.keyed.slice_block import COUNTS, SliceBlock
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.keyed.windows import Windows

T = TypeVar("T")

MOST_ENTRIES = 1 << 19  # of a piece or a task
BLOCK_ENTRIES = 1 << 17  # that figures take at a time: more would leave the cache
GROUP_ENTRIES = 16  # what a group's own numbers take, counted in entries


def task_entries(budget: Budget) -> int:
    """So many entries leave room for two threads."""
    return max(2, min(MOST_ENTRIES, budget.for_tasks // (2 * costs.KEYED_ENTRY)))


class Grouped:
    def __init__(
        self,
        summary: KeyedSummary,
        groups: Array,
        count: int,
        stored: bool = False,
        tidy: Callable[[SliceBlock], SliceBlock] | None = None,
    ) -> None:
        """`groups` has a number below `count` for each slice, or -1 to leave it out.

        `stored` says that the groups will be kept as slices. `tidy` first changes each piece.
        """
        self._summary, self.count, self._buckets = summary, count, summary.buckets(stored)
        self._limit = task_entries(summary.budget)

        def regrouped(part: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
            numbers = groups[summary.indexes[part].numbers]
            for slices in map(SliceBlock.of_piece, pieces) if (numbers >= 0).any() else ():
                slices = tidy(slices) if tidy else slices
                yield slices._replace(numbers=numbers).merged(self._buckets).as_piece()

        self._parts = summary.parts.keep(regrouped, self._limit * costs.KEYED_ENTRY)
        self._indexes = {part: own[0] for part, own in enumerate(self._parts.tags()) if own}
        sizes = np.full(count, GROUP_ENTRIES)
        for index in self._indexes.values():
            sizes[index.numbers] += np.diff(index.starts)
        self._before = np.append(0, sizes.cumsum())  # at most so many entries, for each group

    def map(self, work: Callable[[Merged], T], windows: Windows | None = None) -> Iterator[T]:
        """The answers for all groups in order, some at a time; or for windows of groups."""
        entries = int(self._before[-1])
        fitting = self._summary.budget.for_tasks // (self._limit * costs.KEYED_ENTRY)
        threads = max(1, min(fitting, thread_count(self._summary.options.threads, entries)))

        def run(some: Windows) -> list[T]:
            return list(map(work, self._merged(some)))

        # Windows share work within a batch, so theirs are as large as memory allows.
        limit = self._limit if windows else min(self._limit, BLOCK_ENTRIES)
        batches = (windows or Windows.each_alone(self.count)).batches(self._before, limit)
        return (answer for answers in in_order(run, batches, threads) for answer in answers)

    def in_turn(self) -> Iterator[Merged]:
        """As `map`, for a caller that keeps each only until the next."""
        for some in Windows.each_alone(self.count).batches(self._before, self._limit):
            yield from self._merged(some)

    def _merged(self, windows: Windows) -> Iterator[Merged]:
        summary, (first, stop) = self._summary, windows.reach
        together = functools.partial(
            Together, metadata=summary.metadata, options=summary.options, budget=summary.budget
        )
        if self._before[stop] - self._before[first] <= self._limit:
            listed = SliceBlock.empty(np.arange(first, stop), summary.metadata)
            groups = SliceBlock.joined([listed, *self._between(first, stop)]).merged(self._buckets)
            yield from map(
                together, windows.summed(groups, self._buckets, min(self._limit, BLOCK_ENTRIES))
            )
        elif summary.metadata.approximate:
            whole = SliceBlock.empty(np.zeros(1, np.int64), summary.metadata)
            for more in self._as_one(first, stop):
                whole = SliceBlock.joined([whole, more]).merged(self._buckets)
            yield together(whole)
        else:
            yield self._alone(first, stop)

    def _alone(self, first: int, stop: int) -> Alone:
        summary, counts = self._summary, np.zeros((1, len(COUNTS)), np.int64)
        blank = with_counts(summary.metadata, counts[0])
        collector = Collector(blank, summary.options, summary.budget.divided(4))
        for slices in self._as_one(first, stop):
            counts += slices.counts
            blocks = [slices.wide_block] if slices.entries else []
            collector.add_blocks(with_counts(summary.metadata, slices.counts[0]), blocks)
        found = collector.summary()
        found.metadata = dataclasses.replace(found.metadata, origins=blank.origins)
        return Alone(found, counts)

    def _as_one(self, first: int, stop: int) -> Iterator[SliceBlock]:
        """Pieces of these groups together, each of which is in order."""
        for slices in self._between(first, stop):
            yield slices._replace(numbers=0 * slices.numbers).merged(self._buckets)

    def _between(self, first: int, stop: int) -> Iterator[SliceBlock]:
        for part, index in self._indexes.items():
            low, high = index.numbers.searchsorted([first, stop]).tolist()
            if low < high:
                starts = index.starts[low : high + 1]
                block = Block(*self._parts.read(part, slice(starts[0], starts[-1])).columns)
                levels, counts, sums = (column[low:high] for column in index[2:5])
                numbers = index.numbers[low:high]
                yield SliceBlock(numbers, starts - starts[0], levels, counts, sums, block)


def in_slice_order(summary: KeyedSummary) -> Iterator[SliceBlock]:
    """Each slice with its pieces merged. A large one goes on over several blocks."""
    count, done = summary.directory.length, 0
    for merged in Grouped(summary, np.arange(count), count, stored=True).in_turn():
        numbers = done + np.arange(len(merged.counts))
        done += len(numbers)
        if isinstance(merged, Together):
            yield merged.slices._replace(numbers=numbers)
            continue
        yield SliceBlock.empty(numbers, summary.metadata)._replace(counts=merged.counts)
        for block in merged.summary.blocks():
            yield SliceBlock.of_one(block, summary.metadata)._replace(numbers=numbers)


def whole_of(summary: KeyedSummary, kept: Array | None = None) -> Merged:
    """All slices as one, or those that are marked."""
    groups = np.zeros(summary.directory.length, np.int64) if kept is None else kept - 1
    (merged,) = Grouped(summary, groups, 1).in_turn()
    return merged
