"""Scatter rows into score ranges that fit in the cache, and count the pairs within each.

A bucket is one class of one range: a chain of pages from a shared pool, so that nothing has to
be counted in advance. Each thread has its own buckets, and some spare pages.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.count.pairs import WINDOW, twice_ordered_pairs
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import float_of_bits, ordered_bits, prefetch

STRIP = 256  # rows that go through each step together

U = np.uint64


@kernel
def native_keys(scores: Array, keys: Out) -> None:
    for i in range(len(scores)):
        keys[i] = ordered_bits(scores[i])


@kernel
def scatter(
    scores: Array,
    positive: Array,
    weights: Array | None,
    grid: Array,
    table: Array,
    cuts: Array,
    pool: Out,
    page_bits: int,
    cursors: Out,
    earlier: Out,
    spare_pages: Array,
) -> int:
    """Append each row's key to its bucket, and return how many spare pages that took.

    `table` gives the first range of each cell of `grid` (least, most, shift, steps). Where cells
    hold several ranges, that many steps of binary search in `cuts` follow. `earlier` links each
    page to the one before it. With `weights`, as bits, each key is followed by its weight.
    """
    keys, where = np.empty(STRIP, cuts.dtype), np.empty(STRIP, np.uint32)
    least, most, shift, steps = grid[0], grid[1], U(grid[2]), grid[3]
    within_page, used = (U(1) << U(page_bits)) - U(1), 0
    for start in range(0, len(scores), STRIP):
        strip, classes = scores[start : start + STRIP], positive[start : start + STRIP]
        # A loop for each lookup: stores are slow to go when their addresses hang on many loads.
        for i in range(len(strip)):
            keys[i] = ordered_bits(strip[i])
            where[i] = (U(np.int64(min(max(keys[i], least), most))) - U(np.int64(least))) >> shift
        for i in range(len(strip)):
            where[i] = table[where[i]]
        for step in range(steps - 1, -1, -1):
            ahead = cuts[(1 << step) - 1 :]
            for i in range(len(strip)):
                where[i] += np.uint32(keys[i] > ahead[where[i]]) << step
        for i in range(len(strip)):
            where[i] = 2 * where[i] + classes[i]
        for i in range(len(strip)):
            bucket = where[i]
            at = cursors[bucket]
            if weights is None:
                pool[at] = keys[i]
                prefetch(pool, at + U(16))
            else:
                pool[U(2) * at], pool[U(2) * at + U(1)] = keys[i], weights[U(start + i)]
                prefetch(pool, U(2) * at + U(16))
            at += U(1)
            if at & within_page == 0:
                earlier[spare_pages[used]] = (at - U(1)) >> U(page_bits)
                at = spare_pages[used] << U(page_bits)
                used += 1
            cursors[bucket] = at
    return used


@kernel
def bucket_sizes(cursors: Array, earlier: Array, page_bits: int, sizes: Out) -> None:
    """Add up each bucket's rows over the threads."""
    for thread in range(cursors.shape[0]):
        for bucket in range(cursors.shape[1]):
            end = np.int64(cursors[thread, bucket])
            page = end >> page_bits
            sizes[bucket] += end - (page << page_bits)
            while earlier[page] >= 0:
                page = earlier[page]
                sizes[bucket] += 1 << page_bits


@helper
def _gather(pool: Array, page_bits: int, ends: Array, earlier: Array, out: Out) -> None:
    """Copy a bucket to `out` in the order of its rows, which is the same for any thread count."""
    unfilled = len(out)
    for cursor in ends[::-1]:
        end = np.int64(cursor)
        page = end >> page_bits
        while page >= 0:
            source = pool[page << page_bits : end]
            unfilled -= len(source)
            page, target = earlier[page], out[unfilled:]
            for line in range(0, len(source), 8):
                prefetch(pool, (page << page_bits) + line)
            for i in range(len(source)):
                target[i] = source[i]
            end = (page + 1) << page_bits


@kernel
def gather_keys(
    pool: Array, page_bits: int, cursors: Array, bucket: int, earlier: Array, keys: Out
) -> None:
    _gather(pool, page_bits, cursors[:, bucket], earlier, keys)


@kernel
def gather_weighted(
    pool: Array,
    page_bits: int,
    cursors: Array,
    bucket: int,
    earlier: Array,
    flip: int,
    keys: Out,
    weights: Out,
) -> None:
    """As `gather_keys`, from a pool of keys and the bits of their weights."""
    unfilled = len(keys)
    for cursor in cursors[::-1, bucket]:
        end = np.int64(cursor)
        page = end >> page_bits
        while page >= 0:
            source = pool[2 * (page << page_bits) : 2 * end]
            unfilled -= len(source) // 2
            page, own_keys, own_weights = earlier[page], keys[unfilled:], weights[unfilled:]
            for i in range(len(source) // 2):
                own_keys[i], own_weights[i] = source[2 * i] ^ flip, float_of_bits(source[2 * i + 1])
            end = (page + 1) << page_bits


@kernel
def pairs_within(
    ranges: Array, sizes: Array, pool: Array, page_bits: int, cursors: Array, earlier: Array
) -> int:
    """Twice the correctly ordered pairs inside each of these ranges, ties counting half."""
    room = 0
    for r in ranges:
        room = max(room, sizes[2 * r] + sizes[2 * r + 1])
    keys, spare = np.empty(room, pool.dtype), np.empty(room + WINDOW, pool.dtype)
    starts = np.empty(room + 2, np.uint32)
    total = 0
    for r in ranges:
        negatives, rows = sizes[2 * r], sizes[2 * r] + sizes[2 * r + 1]
        _gather(pool, page_bits, cursors[:, 2 * r], earlier, keys[:negatives])
        _gather(pool, page_bits, cursors[:, 2 * r + 1], earlier, keys[negatives:rows])
        total += twice_ordered_pairs(keys[:rows], negatives, spare, starts)
    return total
