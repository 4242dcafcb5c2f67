"""Weigh the pairs that two sets of keys put in order, with only the smaller set sorted."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.count.pairs import STRIP, WINDOW, bisect, cell_of, grid_of
from fastroc.kernels.runtime.jit import Array, kernel
from fastroc.kernels.runtime.primitives import count_above, count_below
from fastroc.kernels.stats.sums import add

U = np.uint64


@kernel
def weigh_pairs(
    table: Array,
    order: Array,
    table_weights: Array,
    table_unit: float,
    probes: Array,
    weights: Array,
    unit: float,
) -> Any:
    """Sum each probe's weight times twice the table's mass below it, and twice that above it.

    `table` ascends, and `order` puts its weights in that order. Ties count half each way.
    """
    size, before = len(table), np.empty(len(table) + 1)  # the mass of the first so many keys
    before[0] = total = lost = 0.0
    for i in range(size):
        total, lost = add(total, lost, table_weights[U(order[i])] * table_unit)
        before[i + 1] = total + lost
    twice_all, homes = 2 * before[size], np.empty(STRIP, np.uint32)
    grid = grid_of(table[0], table[-1], max(size, len(probes) >> 3))
    starts = np.zeros(np.int64(cell_of(table[-1], grid)) + 2, np.uint32)
    for i in range(size):
        starts[cell_of(table[i], grid) + U(1)] += 1
    end: Any = 0
    for cell in range(len(starts)):
        end += starts[cell]
        starts[cell] = end
    below = below_lost = above = above_lost = 0.0
    for first in range(0, len(probes), STRIP):
        strip, masses = probes[first : first + STRIP], weights[first : first + STRIP]
        strip_below = strip_above = 0.0  # too few terms to lose digits that matter
        for i in range(len(strip)):  # apart, so that it vectorises
            homes[i] = cell_of(strip[i], grid)
        for i in range(len(strip)):
            key, home = strip[i], U(homes[i])
            at, end = np.int64(starts[home]), np.int64(starts[home + U(1)])
            if (end <= at + WINDOW) & (at + WINDOW <= size):
                low = at + count_below(table, at, key, WINDOW)
                high = at + WINDOW - count_above(table, at, key, WINDOW)
            else:
                low, high = bisect(table, at, end, key, False), bisect(table, at, end, key, True)
            twice, weight = before[U(low)] + before[U(high)], masses[i] * unit
            strip_below += weight * twice
            strip_above += weight * (twice_all - twice)
        below, below_lost = add(below, below_lost, strip_below)
        above, above_lost = add(above, above_lost, strip_above)
    return below + below_lost, above + above_lost
