"""Loops over arrays that are cut into segments: `starts` holds each one's start, then the end."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.stats.sums import add

U = np.uint64


@kernel
def totals_through(mass: Array, starts: Array, before: Array, out: Out) -> None:
    """For each entry, its segment's mass from `before` up to and with that entry."""
    for s in range(len(before)):
        total, lost = before[s], before[s] * 0
        for i in range(starts[s], starts[s + 1]):
            total, lost = add(total, lost, mass[U(i)])
            out[U(i)] = total + lost


@kernel
def totals_after(mass: Array, starts: Array, beyond: Array, out: Out) -> None:
    """For each entry, its segment's mass after that entry, and `beyond`."""
    for s in range(len(beyond)):
        total, lost = beyond[s], beyond[s] * 0
        for i in range(starts[s + 1] - 1, starts[s] - 1, -1):
            out[U(i)] = total + lost
            total, lost = add(total, lost, mass[U(i)])


@kernel
def split_sums(values: Array, starts: Array, out: Out) -> None:
    """Store each segment's sum in `out[0]`, and what its rounding lost in `out[1]`."""
    for s in range(len(starts) - 1):
        total = lost = 0.0
        for i in range(starts[s], starts[s + 1]):
            total, lost = add(total, lost, values[U(i)])
        out[0, s], out[1, s] = total, lost if np.isfinite(total) else 0.0


@kernel
def search_segments(ascending: Array, starts: Array, wanted: Array, right: bool, out: Out) -> None:
    """As `searchsorted`, for a value in each segment, and then for the next such row of values."""
    for i in range(len(wanted)):
        s = i % (len(starts) - 1)
        low, high = starts[s], starts[s + 1]
        while low < high:
            middle = (low + high) >> 1
            if ascending[middle] < wanted[i] or (right and ascending[middle] == wanted[i]):
                low = middle + 1
            else:
                high = middle
        out[i] = low


@kernel
def find_largest(values: Array, starts: Array, out: Out) -> None:
    """Store where each segment's largest value first stands, or the start of an empty one."""
    for s in range(len(out)):
        best: Any = starts[s]
        for i in range(starts[s] + 1, starts[s + 1]):
            if values[U(i)] > values[U(best)]:
                best = i
        out[s] = best


@kernel
def standardise(values: Array, starts: Array, centres: Array, factors: Array, out: Out) -> None:
    for s in range(len(centres)):
        centre, factor = centres[s], factors[s]
        for i in range(starts[s], starts[s + 1]):
            out[U(i)] = (values[U(i)] - centre) * factor
