"""Cut the scores into ranges of about equal size, from a sorted sample."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.sort.ranges import native_keys

TABLE_BITS = (12, 15, 18)  # the smallest table that spreads the sample evenly is used
CELL_RANGES = 4  # a cell of the largest table may hold this many ranges' rows


class RangePlan(NamedTuple):
    """How keys map to ranges: see `kernels.scatter`."""

    grid: Array
    table: Array
    cuts: Array  # each range's largest key
    single: Array  # for each range, whether it can hold only one score


def plan_of(sample: Array, ranges: int) -> RangePlan:
    keys = np.empty(len(sample), f"i{sample.itemsize}")
    native_keys(sample, keys)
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
    sizes: Array = np.diff(cells.astype(np.int64), prepend=-1, append=(most - least) >> shift)
    table = np.arange(len(sizes), dtype=np.uint16).repeat(sizes)
    padded = np.append(cuts, np.full(1 << steps, limits.max, keys.dtype))
    return RangePlan(np.array([least, most, shift, steps], keys.dtype), table, padded, single)


def _gaps(keys: Array, least: int, most: int) -> Array:
    wide: Array = keys.clip(least, most).astype(np.int64).view(np.uint64)
    return wide - np.uint64(least % 2**64)
