"""What the AUC needs of many rows in memory, without sorting them as a whole.

Pairs in different ranges of scores follow from the ranges' sizes, and each range is dealt with in
the cache: by `kernels.pairs` or `kernels.weighted_pairs`.
"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.threads import in_order, in_turns
from fastroc.inputs.scale import MOST_KEY, Scale
from fastroc.inputs.source import Source
from fastroc.kernels.count.pairs import MOST_ROWS
from fastroc.kernels.count.weighted_pairs import weigh_pairs
from fastroc.kernels.sort.ranges import pairs_within
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Mass
from fastroc.summary.builders.scattered import Scattered
from fastroc.summary.metadata import Metadata
from fastroc.summary.runs import Run, compressed
from fastroc.summary.store import RunStore
from fastroc.summary.summary import Summary, require_classes

TASKS_EACH = 12  # for each thread, so that a slow one can leave some to the others


def fits(source: Source, sample: Array, sorting: bool) -> bool:
    """Whether the scattered rows fit in memory; if `sorting`, with a sorted copy beside them."""
    rows, size = (
        source.rows or 0,
        costs.SCATTERED_WEIGHTED_ROW if source.titles.weights else sample.itemsize,
    )
    return (
        rows <= MOST_ROWS
        and rows * (size + costs.SORTED_COPY_ROW * sorting) <= 2 * source.budget.share
    )


def ordered_pairs(source: Source, sample: Array) -> tuple[int, Mass]:
    """Twice the pairs in which the positive has the higher score, and the sizes of the classes."""
    rows = Scattered(source, sample)
    neg, pos, single = rows.sizes[0::2], rows.sizes[1::2], rows.plan.single
    total = Mass(int(pos.sum()), int(neg.sum()))
    require_classes(rows.metadata, total)

    def within(tasks: Iterable[Array]) -> int:
        pages = rows.pool, rows.page_bits, rows.cursors, rows.earlier
        return sum(pairs_within(ranges, rows.sizes, *pages) for ranges in tasks)

    mixed = np.flatnonzero((pos > 0) & (neg > 0) & ~single)
    threads = min(rows.threads, max(2, len(single) // 16))
    tasks = np.array_split(mixed, TASKS_EACH * threads if threads > 1 else 1)
    pairs = 2 * int(pos @ (neg.cumsum() - neg)) + int(pos[single] @ neg[single])
    pairs += sum(in_turns(within, tasks, threads))
    return pairs, total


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
    return list(
        in_order(functools.partial(_weigh, rows), numbers, rows.threads, len(numbers))
    ), rows.metadata


def _weigh(rows: Scattered, number: int) -> RangePairs:
    buckets = 2 * number + 1, 2 * number
    small = int(rows.sizes[buckets[1]] < rows.sizes[buckets[0]])
    # Keys ascend toward the right order: a small sum of that must keep its digits.
    flip = rows.metadata.scale.flip ^ -small
    keys, weights = zip(*(rows.keys_and_weights(bucket, flip) for bucket in buckets), strict=True)
    with np.errstate(over="ignore"):
        pos, neg = masses = [float(each.sum()) for each in weights]
    if not (0 < pos < math.inf and 0 < neg < math.inf):
        return RangePairs(pos, neg, 0, 0)
    units = list(map(unit_of, masses))
    if rows.plan.single[number]:
        return RangePairs(pos, neg, tied := pos * units[0] * (neg * units[1]), tied)
    table = *sorted_with_order(keys[small]), weights[small], units[small]
    probes = keys[1 - small], weights[1 - small], units[1 - small]
    return RangePairs(pos, neg, *weigh_pairs(*table, *probes))


def summary_up_to(source: Source, sample: Array, max_fpr: float) -> Summary:
    """A summary of unweighted rows that has their curve only as far as `max_fpr`.

    Only the ranges up to there are sorted, and the others become one tie. Its scores are integers
    in the order of the true ones.
    """
    rows = Scattered(source, sample)
    scale = Scale("int64", source.options.direction)
    numbers = np.arange(len(rows.plan.single))[:: scale.flip or 1]
    negatives = rows.sizes[2 * numbers].cumsum()
    numbers = numbers[: negatives.searchsorted(max_fpr * negatives[-1] + 1, "right") + 1]

    def fill(job: tuple[int, Array]) -> None:
        keys = rows.keys(job[0])
        keys ^= scale.flip
        keys.sort()
        job[1][:] = keys

    layer, totals = [], []
    for positive in (True, False):
        buckets = 2 * numbers + positive
        ends = rows.sizes[buckets].cumsum()
        keys = np.empty(ends[-1], np.int64)
        jobs = zip(buckets.tolist(), np.split(keys, ends[:-1]), strict=True)
        list(in_order(fill, jobs, rows.threads, len(buckets)))
        layer += [Run.of(positive, columns) for columns in compressed((keys,))]
        totals.append(int(rows.sizes[int(positive) :: 2].sum()))
        if rest := totals[-1] - len(keys):
            layer.append(Run.of(positive, (np.array([MOST_KEY]), np.array([rest]))))
    metadata = dataclasses.replace(
        rows.metadata, scale=scale, positive_rows=totals[0], negative_rows=totals[1]
    )
    store = RunStore([tuple(layer)], False, source.budget, source.options.threads)
    return Summary(metadata, store, source.options, source.budget)
