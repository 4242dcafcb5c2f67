"""Sort int64 keys with numpy's SIMD sort, so that other columns can follow."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import bit_length, prefetch

SHORT = 48  # the longest stretch that an insertion sort repairs
LONG = 512  # keys of a segment, from which a call to sort it alone pays

U = np.uint64


def sorted_with_order(keys: Array, starts: Array | None = None) -> tuple[Array, Array]:
    """The sorted keys, and the stable order that sorts them: several times quicker than argsort.

    Each key's leading bits are packed with its row number and sorted as one value. The few
    keys whose leading bits agree are put in order afterwards. With `starts`, each segment
    between two of them is sorted on its own.
    """
    order, ascending = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    if len(keys):
        row_bits = _pack(keys, np.array([0, len(keys)]) if starts is None else starts, order)
        order.sort()
        stretches = np.empty((len(keys) // SHORT + 1, 2), np.int64)
        for start, stop in stretches[: _unpack(keys, row_bits, order, ascending, stretches)]:
            ascending[start:stop], inner = sorted_with_order(ascending[start:stop])
            order[start:stop] = order[start:stop][inner]
    return ascending, order


def sorted_within(keys: Array, starts: Array) -> Array:
    """The keys with each segment sorted, which may be done in place."""
    if LONG * (len(starts) - 2) > len(keys):
        return sorted_with_order(keys, starts)[0]
    for start, stop in itertools.pairwise(starts.tolist()):
        keys[start:stop].sort()
    return keys


@kernel
def _pack(keys: Array, starts: Array, packed: Out) -> int:
    least = most = keys[0]
    for i in range(len(keys)):
        least, most = min(least, keys[i]), max(most, keys[i])
    row_bits = bit_length(len(keys))
    own_bits = 63 - bit_length(len(starts) - 2)  # the others hold the segment
    shift = U(max(0, bit_length(U(most) - U(least)) + row_bits - own_bits))
    for segment in range(len(starts) - 1):
        first = starts[segment]
        own, out = keys[first : starts[segment + 1]], packed[first:]
        lead = (U(segment) << U(own_bits)) + U(first)
        for i in range(len(own)):
            out[i] = ((U(own[i]) - U(least)) >> shift << U(row_bits)) + lead + U(i)
    return row_bits


@kernel
def _unpack(keys: Array, row_bits: int, order: Out, ascending: Out, stretches: Out) -> Any:
    """Turn packed values into row numbers; list the long stretches that are still unsorted."""
    mask, rows = (1 << row_bits) - 1, len(keys)
    found, start, lead = 0, 0, -1
    for i in range(rows):
        prefetch(keys, order[min(i + 32, rows - 1)] & mask)
        if order[i] >> row_bits != lead:
            start, lead = i, order[i] >> row_bits
        row, at = order[i] & mask, i
        key = keys[U(row)]
        if i - start < SHORT:
            while at > start and ascending[at - 1] > key:
                ascending[at], order[at] = ascending[at - 1], order[at - 1]
                at -= 1
        elif found and stretches[found - 1, 0] == start:
            stretches[found - 1, 1] = i + 1
        elif ascending[i - 1] > key:
            stretches[found, 0], stretches[found, 1] = start, i + 1
            found += 1
        ascending[U(at)], order[U(at)] = key, row
    return found
