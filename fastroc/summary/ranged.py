"""What the AUC needs of many rows in memory, without sorting them as a whole.

Pairs in different ranges of scores follow from the ranges' sizes, and each range is dealt with in
the cache: by `kernels.pairs` or, with weights, as one block.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from fastroc.inputs.source import Source
from fastroc.kernels.jit import Array
from fastroc.kernels.pairs import MOST_ROWS
from fastroc.kernels.ranges import pairs_within
from fastroc.kernels.runs import count_distinct
from fastroc.kernels.sorting import sorted_with_order
from fastroc.kernels.threads import in_order, in_shares
from fastroc.summary.block import Block, Mass, Place
from fastroc.summary.runs import summed, tie_bounds
from fastroc.summary.scattered import Scattered
from fastroc.summary.summary import Summary, require_classes

T = TypeVar("T")

WEIGHTED_ROW_BYTES = 80  # if one tie makes all rows one block


def fits(source: Source, sample: Array) -> bool:
    rows, size = source.rows or 0, WEIGHTED_ROW_BYTES if source.titles.weights else sample.itemsize
    return rows <= MOST_ROWS and rows * size <= 2 * source.budget.share


def ordered_pairs(source: Source, sample: Array) -> tuple[int, Mass]:
    """Twice the correctly ordered pairs of unweighted rows, and the sizes of the classes."""
    rows = Scattered(source, sample)
    neg, pos, single = rows.sizes[0::2], rows.sizes[1::2], rows.plan.single
    total = Mass(int(pos.sum()), int(neg.sum()))
    require_classes(rows.facts, total)

    def within(some: Any) -> int:
        return pairs_within(some, rows.sizes, rows.keys, rows.page_bits, rows.cursors, rows.earlier)

    mixed: Any = np.flatnonzero((pos > 0) & (neg > 0) & ~single)
    pairs = 2 * int(pos @ (neg.cumsum() - neg)) + int(pos[single] @ neg[single])
    pairs += sum(in_shares(within, mixed, min(rows.threads, max(2, len(single) // 32))))
    higher = source.options.direction == "higher"
    return pairs if higher else 2 * total.pos * total.neg - pairs, total


def weighted_summary(source: Source, sample: Array) -> Summary:
    """A summary for the AUC only: its keys give just the order, and it has no squares."""
    rows = Scattered(source, sample)
    return Summary(rows.facts, _RangeStore(rows), source.options, source.budget)


class _RangeStore:
    def __init__(self, rows: Scattered) -> None:
        self.rows, self.entries, self.flip = rows, rows.facts.rows, rows.facts.scale.flip
        self.ranges = np.flatnonzero(rows.sizes[0::2] + rows.sizes[1::2])[:: self.flip or 1]
        self.firsts = np.arange(len(self.ranges))
        masses = list(in_order(self._masses, self.ranges, rows.threads))
        self.masses = np.array(masses, np.float64).reshape(-1, 2)

    def _masses(self, number: int) -> list[float]:
        with np.errstate(over="ignore"):  # `Summary` refuses an infinite total
            return [self.rows.gathered(self.rows.weights, [2 * number + c]).sum() for c in (1, 0)]

    def _block(self, index: int) -> Block:
        rows, number = self.rows, self.ranges[index]
        if rows.plan.single[number]:
            return Block(self.firsts[:1], *self.masses[index, :, None])
        buckets = 2 * number, 2 * number + 1
        keys = rows.gathered(rows.keys, buckets).astype(np.int64, copy=False)
        keys, order = sorted_with_order(keys ^ self.flip)
        weights = rows.gathered(rows.weights, buckets).take(order)
        pos = weights * (order >= rows.sizes[buckets[0]])
        if (distinct := count_distinct(keys)) == len(keys):
            return Block(keys, pos, weights - pos)
        starts = tie_bounds(keys, distinct)
        return Block(keys[starts[:-1]], summed(pos, starts), summed(weights - pos, starts))

    def map(
        self, work: Callable[[Block, Place], T], jobs: Sequence[tuple[int, Place]]
    ) -> Iterator[T]:
        return in_order(lambda job: work(self._block(job[0]), job[1]), jobs, self.rows.threads)
