"""Count rows by score, or by bucket of scores, in a hash table."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.count.buckets import spread
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import (
    bit_length,
    prefetch,
    sort_key,
)
from fastroc.kernels.sort.hashing import GOLDEN

# A slot's fields. COUNTS holds the negatives in its low half and the positives in its high half,
# and is 0 in an empty slot. A table has a power of two of slots.
COUNTS, TAG, LEAST, MOST = range(4)
SCORE_SLOT, BUCKET_SLOT = 2, 4
STRIP, AHEAD = 1024, 24

U = np.uint64


@helper
def _one_row(positive: Any) -> Any:
    return 1 + np.int64(positive) * (2**32 - 1)


@kernel
def tally_scores(bits: Array, positive: Array, table: Out, room: int) -> int:
    """Count rows by their score's bits. Returns the room left for new scores, or -1 past it."""
    mask, shift = U(len(table) - SCORE_SLOT), U(65 - bit_length(len(table)))
    homes, ones = np.empty(STRIP, np.uint32), np.empty(STRIP, np.int64)
    for start in range(0, len(bits), STRIP):
        strip, classes = bits[start : start + STRIP], positive[start : start + STRIP]
        for i in range(len(strip)):
            homes[i] = (U(np.int64(strip[i])) * GOLDEN >> shift) & mask
            ones[i] = _one_row(classes[i])
        for i in range(len(strip)):
            tag, at = np.int64(strip[i]), U(homes[i])
            while table[at + U(TAG)] != tag or table[at] == 0:
                if table[at] == 0:
                    if room == 0:
                        return -1
                    room -= 1
                    table[at + U(TAG)] = tag
                    break
                at = (at + U(SCORE_SLOT)) & mask
            table[at] += ones[i]
    return room


@kernel
def tally_buckets(
    scores: Array, positive: Array, level: int, floats: bool, table: Out, room: int
) -> int:
    """As `tally_scores`, by bucket, at a level above 0.

    Neighbouring buckets get neighbouring slots, so that the busy ones share the cache and do not
    collide. Only those that do collide are hashed.
    """
    keys, tags = np.empty(STRIP, np.int64), np.empty(STRIP + AHEAD, np.int64)
    mask = U(len(table) - BUCKET_SLOT)
    for start in range(0, len(scores), STRIP):
        strip, classes = scores[start : start + STRIP], positive[start : start + STRIP]
        for i in range(len(strip)):
            keys[i] = sort_key(strip[i])
            tags[i] = 2 * (spread(keys[i], floats) >> (level - 1)) + 1  # never 0
        for i in range(min(AHEAD, len(strip))):
            prefetch(table, U(2 * tags[i]) & mask)
        for i in range(len(strip)):
            prefetch(table, U(2 * tags[i + AHEAD]) & mask)
            key, tag = keys[i], tags[i]
            at = U(2 * tag) & mask
            while table[at + U(TAG)] != tag:
                if table[at] == 0:
                    if room == 0:
                        return -1
                    room -= 1
                    table[at + U(TAG)], table[at + U(LEAST)], table[at + U(MOST)] = tag, key, key
                else:
                    at = (at + U(BUCKET_SLOT) * (U(tag) * GOLDEN >> U(40) | U(1))) & mask
            table[at] += _one_row(classes[i])
            table[at + U(LEAST)] = min(table[at + U(LEAST)], key)
            table[at + U(MOST)] = max(table[at + U(MOST)], key)
    return room


@kernel
def used_slots(table: Array, fields: Out) -> None:
    """Copy each field of the slots in use to a row of `fields`."""
    found, size = 0, len(fields)
    for at in range(0, len(table), size):
        if table[at]:
            for field in range(size):
                fields[field, found] = table[at + field]
            found += 1
