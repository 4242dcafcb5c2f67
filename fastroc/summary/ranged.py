"""Count the ordered pairs of unweighted rows in memory, without sorting them.

Rows are scattered into ranges of scores. Pairs in different ranges follow from the ranges'
sizes, and each range is small enough to be dealt with in the cache (`kernels.pairs`).
"""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.batches import Batch
from fastroc.inputs.parts import Part
from fastroc.inputs.source import Source
from fastroc.kernels import ranges as kernels
from fastroc.kernels.jit import Array
from fastroc.kernels.pairs import MOST_ROWS
from fastroc.kernels.ranges import FAN_OUT
from fastroc.kernels.threads import in_shares
from fastroc.summary.block import Mass
from fastroc.summary.facts import Facts
from fastroc.summary.summary import require_classes

RANGE_ROWS = 40_000
MOST_RANGES = 1024  # more would scatter to more places than the cache holds
LEAST_RANGES = 32
LEAST_PAGE = 64
TABLE_BITS = (12, 15, 18)  # the smallest table that spreads the sample evenly is used


class Plan(NamedTuple):
    """How keys map to ranges: see `kernels.scatter`."""

    tree: Array
    grid: Array
    table: Array
    single: Array  # for each range, whether it can hold only one score


def _plan(keys: Array, ranges: int) -> Plan:
    each = max(1, len(keys) // ranges)
    least, most = int(keys[each // 4]), int(keys[-1 - each // 4])  # outliers share the end cells
    gaps = np.clip(keys, least, most).astype(np.int64).view(np.uint64) - np.uint64(least % 2**64)
    for bits in TABLE_BITS:
        shift = max(0, (most - least).bit_length() - bits)
        cells = (gaps >> np.uint64(shift)).astype(np.int64)
        if not (cells[each:] == cells[:-each]).any():
            sizes = np.diff(cells[each::each], prepend=0, append=cells[-1] + 1)
            table = np.repeat(np.arange(0, 2 * len(sizes), 2, dtype=np.uint16), sizes)
            return Plan(
                keys[:0],
                np.array([least, most, shift], keys.dtype),
                table,
                np.zeros(len(sizes), bool),
            )
    # A score that fills a range gets one to itself, whose pairs all tie.
    cuts, limits = keys[each::each][: ranges - 1], np.iinfo(keys.dtype)
    heavy = cuts[1:][cuts[1:] == cuts[:-1]]
    cuts = np.unique(np.concatenate([cuts, heavy[heavy > limits.min] - 1]))
    leaves = np.full(FAN_OUT ** (2 if len(cuts) < FAN_OUT**2 else 3), limits.max, keys.dtype)
    leaves[: len(cuts)] = cuts
    steps = [FAN_OUT**depth for depth in (2, 1, 0) if FAN_OUT**depth < len(leaves)]
    tree = np.concatenate([leaves[step - 1 :: step] for step in steps])
    single = np.zeros(len(cuts) + 1, bool)
    single[1:-1] = cuts[1:] - 1 == cuts[:-1]
    return Plan(tree, np.zeros(3, keys.dtype), np.zeros(0, np.uint16), single)


def _keys_of(sample: Array) -> Array:
    keys = np.empty(len(sample), f"i{sample.itemsize}")
    kernels.native_keys(sample, keys)
    return keys


@dataclasses.dataclass
class _Share:
    cursors: Array
    free_page: int
    dropped: int = 0


def ordered_pairs(source: Source, sample: Array) -> tuple[int, Mass] | None:
    """Twice the correctly ordered pairs, and the class sizes; None if they need too much memory."""
    assert source.parts is not None
    rows = source.rows or 0
    if rows > MOST_ROWS or rows * sample.itemsize > 2 * source.budget.share:
        return None
    plan = _plan(_keys_of(sample), min(MOST_RANGES, max(LEAST_RANGES, rows // RANGE_ROWS)))
    buckets = 2 * len(plan.single)
    # Half-filled pages may waste a sixteenth of the pool, which limits their size and number.
    threads = max(1, min(source.threads, int(rows / (16 * LEAST_PAGE * buckets))))
    page_bits = min(10, max(1, (rows // (16 * buckets * threads)).bit_length() - 1))
    pages = (rows >> page_bits) + threads * (buckets + 1)
    pool, earlier = np.empty(pages << page_bits, plan.tree.dtype), np.full(pages, -1, np.int64)
    unclaimed, claiming = 0, threading.Lock()

    def start(parts: Sequence[Part]) -> _Share:
        nonlocal unclaimed
        with claiming:
            first = unclaimed
            unclaimed += (sum(part.progress for part in parts) >> page_bits) + buckets + 1
        cursors = np.arange(first, first + buckets, dtype=np.uint64) << np.uint64(page_bits)
        return _Share(cursors, first + buckets)

    def add(share: _Share, batch: Batch) -> None:
        share.dropped += batch.dropped
        share.free_page = kernels.scatter(
            batch.scores[0],
            batch.positive,
            *plan[:3],
            pool,
            page_bits,
            share.cursors,
            earlier,
            share.free_page,
        )

    shares = source.fold(start, add, threads)
    cursors, sizes = np.stack([share.cursors for share in shares]), np.zeros(buckets, np.int64)
    kernels.bucket_sizes(cursors, earlier, page_bits, sizes)
    neg, pos = sizes[0::2], sizes[1::2]
    total = Mass(int(pos.sum()), int(neg.sum()))
    dropped = sum(share.dropped for share in shares)
    facts = Facts.blank(source.options)
    require_classes(
        dataclasses.replace(facts, labels=source.labels, rows=sum(total), dropped=dropped), total
    )

    def within(mixed: Any) -> int:
        return kernels.pairs_within(mixed, sizes, pool, page_bits, cursors, earlier)

    mixed: Any = np.flatnonzero((pos > 0) & (neg > 0) & ~plan.single)
    pairs = 2 * int(pos @ (neg.cumsum() - neg)) + int(pos[plan.single] @ neg[plan.single])
    pairs += sum(in_shares(within, mixed, min(threads, max(2, buckets // 64))))
    higher = source.options.direction == "higher"
    return pairs if higher else 2 * total.pos * total.neg - pairs, total
