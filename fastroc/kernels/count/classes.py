"""Loops for several score columns, and for more than two classes."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import prefetch
from fastroc.kernels.stats.sums import add

ROWS_AHEAD = 16

U = np.uint64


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
def sum_by_class(values: Array, homes: Array, codes: Array, mass: Array | None, sums: Out) -> None:
    """Add each row's mass times the value of its home to `sums[code]`, a total and its loss."""
    for i in range(len(codes)):
        code, value = U(codes[i]), values[U(homes[i])]
        if mass is None:
            sums[code, 0] += value
        else:
            sums[code, 0], sums[code, 1] = add(sums[code, 0], sums[code, 1], value * mass[i])


@kernel
def weigh_codes(codes: Array, weights: Array, sums: Out) -> None:
    """Add each weight to `sums[code]`, a total and what its rounding lost."""
    for i in range(len(codes)):
        c = codes[i]
        sums[c, 0], sums[c, 1] = add(sums[c, 0], sums[c, 1], weights[i])
