"""Count rows by score, or by bucket of scores, in a hash table.

Level 0 has a bucket for each score. Each further level joins neighbouring buckets in pairs.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.jit import Array, Out, helper, kernel
from fastroc.kernels.primitives import bit_length, float_of_bits, ordered_bits, prefetch, sort_key

LEAST, MOST, NEGATIVES, POSITIVES, SLOT = range(5)  # a slot's fields, and its size
STRIP = 256
_HALF, _ONE = 0x3FE0000000000000, 0x3FF0000000000000
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

U = np.uint64


@helper
def _spread(key: Any, floats: bool) -> Any:
    """Keep the keys' order, but give floats as much room just below 1 as just above 0."""
    if not floats or key < _HALF:
        return key >> 1
    if key > _ONE:
        return _HALF + 1 + ((key - _ONE) >> 1)
    return _HALF - (ordered_bits(1.0 - float_of_bits(key)) >> 1)


@helper
def _bucket(key: Any, level: int, floats: bool) -> Any:
    return _spread(key, floats) >> (level - 1) if level else key


@kernel
def buckets_of(keys: Array, level: int, floats: bool, buckets: Out) -> None:
    for i in range(len(keys)):
        buckets[i] = _bucket(keys[i], level, floats)


@kernel
def joining_levels(keys: Array, floats: bool, counts: Out) -> None:
    """Count the neighbours among sorted keys by the first level at which they share a bucket."""
    for i in range(1, len(keys)):
        differing = _spread(keys[i], floats) ^ _spread(keys[i - 1], floats)
        counts[(keys[i] != keys[i - 1]) + bit_length(differing)] += 1


@kernel
def tally(scores: Array, positive: Array, level: int, floats: bool, table: Out, room: int) -> Any:
    """Count rows until `room` new buckets are used up. Returns the rows done and the room left.

    The table's length is a power of two. An empty slot has LEAST above MOST.
    """
    keys, homes = np.empty(STRIP, np.int64), np.empty(STRIP, np.uint64)
    mask, shift = U(len(table) - SLOT), U(65 - bit_length(len(table)))
    for start in range(0, len(scores), STRIP):
        strip, classes = scores[start : start + STRIP], positive[start : start + STRIP]
        for i in range(len(strip)):
            keys[i] = sort_key(strip[i])
            homes[i] = (U(_bucket(keys[i], level, floats)) * _GOLDEN >> shift) & mask
        if level:
            for i in range(len(strip)):
                prefetch(table, homes[i])
        for i in range(len(strip)):
            key, at = keys[i], homes[i]
            while (key < table[at]) | (key > table[at + U(MOST)]):
                least, most = table[at], table[at + U(MOST)]
                if least > most:
                    if room == 0:
                        return start + i, 0
                    room -= 1
                    table[at] = table[at + U(MOST)] = key
                elif _bucket(least, level, floats) == _bucket(key, level, floats):
                    table[at], table[at + U(MOST)] = min(least, key), max(most, key)
                else:
                    at = (at + U(SLOT)) & mask
            table[at + U(NEGATIVES) + U(classes[i])] += 1
    return len(scores), room
