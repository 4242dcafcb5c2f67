"""What the AUC needs of many rows in memory, without sorting them as a whole.

Pairs in different ranges of scores follow from the ranges' sizes, and each range is dealt with in
the cache: by `kernels.pairs` or `kernels.weighted_pairs`.
"""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import in_order, in_shares
from fastroc.inputs.source import Source
from fastroc.kernels.count.pairs import MOST_ROWS
from fastroc.kernels.count.weighted_pairs import weigh_pairs
from fastroc.kernels.sort.ranges import pairs_within
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Mass, running
from fastroc.summary.build.scattered import Scattered
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import require_classes

WEIGHTED_ROW_BYTES = 64  # if most rows fall in one range


def fits(source: Source, sample: Array) -> bool:
    rows, size = source.rows or 0, WEIGHTED_ROW_BYTES if source.titles.weights else sample.itemsize
    return rows <= MOST_ROWS and rows * size <= 2 * source.budget.share


def ordered_pairs(source: Source, sample: Array) -> tuple[int, Mass]:
    """Twice the correctly ordered pairs of unweighted rows, and the sizes of the classes."""
    rows = Scattered(source, sample)
    neg, pos, single = rows.sizes[0::2], rows.sizes[1::2], rows.plan.single
    total = Mass(int(pos.sum()), int(neg.sum()))
    require_classes(rows.metadata, total)

    def within(some: Any) -> int:
        return pairs_within(some, rows.sizes, rows.keys, rows.page_bits, rows.cursors, rows.earlier)

    mixed: Any = np.flatnonzero((pos > 0) & (neg > 0) & ~single)
    pairs = 2 * int(pos @ (neg.cumsum() - neg)) + int(pos[single] @ neg[single])
    pairs += sum(in_shares(within, mixed, min(rows.threads, max(2, len(single) // 32))))
    higher = source.options.direction == "higher"
    return pairs if higher else 2 * total.pos * total.neg - pairs, total


class RangePairs(NamedTuple):
    """One range's masses, and twice its pairs in each order, in the `unit_of` each mass."""

    pos: float
    neg: float
    right: float
    wrong: float


def weighted_ranges(source: Source, sample: Array) -> tuple[list[RangePairs], Metadata]:
    """The ranges of weighted rows, the most positive first."""
    rows = Scattered(source, sample)
    numbers = range(len(rows.plan.single))[:: rows.metadata.scale.flip or 1]
    return list(in_order(functools.partial(_weigh, rows), numbers, rows.threads)), rows.metadata


def _weigh(rows: Scattered, number: int) -> RangePairs:
    buckets = 2 * number + 1, 2 * number
    weights = [rows.gathered(rows.weights, bucket) for bucket in buckets]
    with np.errstate(over="ignore"):
        pos, neg = masses = [float(each.sum()) for each in weights]
    if not (0 < pos < math.inf and 0 < neg < math.inf):
        return RangePairs(pos, neg, 0, 0)
    units = list(map(unit_of, masses))
    if rows.plan.single[number]:
        return RangePairs(pos, neg, tied := pos * units[0] * (neg * units[1]), tied)
    small = int(len(weights[1]) < len(weights[0]))
    # Keys ascend toward the right order: a small sum of that must keep its digits.
    flip = rows.metadata.scale.flip ^ -small
    keys = [
        rows.gathered(rows.keys, bucket).astype(np.int64, copy=False) ^ flip for bucket in buckets
    ]
    table, order = sorted_with_order(keys[small])
    before = running(np.append(0.0, weights[small].take(order)) * units[small])
    probes = keys[1 - small], weights[1 - small], units[1 - small]
    return RangePairs(pos, neg, *weigh_pairs(table, before, *probes))
