"""Loops for several score columns, and for more than two classes."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import prefetch
from fastroc.kernels.stats.sums import add

ROWS_AHEAD = 16


@kernel
def copy_columns(cells: Array, width: int, first: int, columns: Out) -> None:
    """Copy neighbouring columns of a flat row-major matrix, reading each cache line once."""
    count, rows = columns.shape
    for i in range(rows):
        start = i * width + first
        # The processor does not foresee steps that are longer than a page.
        prefetch(cells, start + ROWS_AHEAD * width)
        prefetch(cells, start + ROWS_AHEAD * width + count - 1)
        for c in range(count):
            columns[c, i] = cells[np.uint64(start + c)]


@kernel
def doubled_wins(
    keys: Array, mass: Array, bounds: Array, own: int, before: Array, out: Out
) -> None:
    """For each class, sum twice the pairs in which class `own` has the smaller key; a tie gives 1.

    Class `c` has the ascending keys from `bounds[c]` to `bounds[c + 1]`. `before[i]` is the mass
    of the first `i` rows of `own`.
    """
    mine = keys[bounds[own] : bounds[own + 1]]
    for c in range(len(out)):
        low = high = 0
        total: Any = before[0]
        lost: Any = before[0]
        for i in range(bounds[c], bounds[c + 1]):
            while low < len(mine) and mine[low] < keys[i]:
                low += 1
            high = max(low, high)
            while high < len(mine) and mine[high] == keys[i]:
                high += 1
            total, lost = add(total, lost, mass[i] * (before[low] + before[high]))
        out[c] = total + lost


@kernel
def weigh_codes(codes: Array, weights: Array, sums: Out) -> None:
    """Add each weight to `sums[code]`, a total and what its rounding lost."""
    for i in range(len(codes)):
        c = codes[i]
        sums[c, 0], sums[c, 1] = add(sums[c, 0], sums[c, 1], weights[i])
