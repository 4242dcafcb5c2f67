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
from fastroc.kernels.threads import in_shares
from fastroc.summary.block import Mass
from fastroc.summary.facts import Facts
from fastroc.summary.summary import require_classes

RANGE_ROWS = 40_000
MOST_RANGES = 1024  # more would scatter to more places than the cache holds
LEAST_RANGES = 32
LEAST_PAGE = 64
TABLE_BITS = (12, 15, 18)  # the smallest table that spreads the sample evenly is used
CELL_RANGES = 4  # a cell of the largest table may hold this many ranges' rows


class Plan(NamedTuple):
    """How keys map to ranges: see `kernels.scatter`."""

    grid: Array
    table: Array
    cuts: Array  # each range's largest key
    single: Array  # for each range, whether it can hold only one score


def _plan(keys: Array, ranges: int) -> Plan:
    each, limits = max(1, len(keys) // ranges), np.iinfo(keys.dtype)
    least, most = int(keys[each // 4]), int(keys[-1 - each // 4])  # outliers share the end cells
    cuts = keys[each::each]
    gaps = _gaps(cuts, least, most)
    for bits in TABLE_BITS:
        shift = max(0, (most - least).bit_length() - bits)
        cells = gaps >> np.uint64(shift)
        crowd = 1 if bits < TABLE_BITS[-1] else CELL_RANGES
        if spread := not (cells[crowd:] == cells[:-crowd]).any():
            break
    single, steps = np.zeros(len(cuts) + 1, bool), 0
    if not spread:
        # A score that fills a range gets one to itself, whose pairs all tie.
        heavy = cuts[1:][cuts[1:] == cuts[:-1]]
        cuts = np.unique(np.concatenate([cuts, heavy[heavy > limits.min] - 1]))
        cells = _gaps(cuts, least, most) >> np.uint64(shift)
        steps = int(np.unique(cells, return_counts=True)[1].max()).bit_length()
        single = np.concatenate([[False], cuts[1:] - 1 == cuts[:-1], [False]])
    sizes = np.diff(cells.astype(np.int64), prepend=-1, append=(most - least) >> shift)
    table = np.arange(len(sizes), dtype=np.uint16).repeat(sizes)
    padded = np.append(cuts, np.full(1 << steps, limits.max, keys.dtype))
    return Plan(np.array([least, most, shift, steps], keys.dtype), table, padded, single)


def _gaps(keys: Array, least: int, most: int) -> Array:
    wide: Array = keys.clip(least, most).astype(np.int64).view(np.uint64)
    return wide - np.uint64(least % 2**64)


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
    pool, earlier = np.empty(pages << page_bits, plan.cuts.dtype), np.full(pages, -1, np.int64)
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
