"""The buckets of a sketch.

Level 0 has a bucket for each score. Each further level joins neighbouring buckets in pairs. A
bucket is found from a score's `sort_key`, which is a block's key with its `flip` undone.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import bit_length, float_of_bits, ordered_bits

LEVELS = 66
_HALF, _ONE = 0x3FE0000000000000, 0x3FF0000000000000

U = np.uint64


@helper
def spread(key: Any, floats: bool) -> Any:
    """Keep the keys' order, but give floats as much room just below 1 as just above 0."""
    beyond = _HALF + 1 + ((key - _ONE) >> 1)
    mirrored = _HALF - (ordered_bits(1.0 - float_of_bits(key)) >> 1)
    upper = beyond if key > _ONE else mirrored
    return upper if floats & (key >= _HALF) else key >> 1


@helper
def _bucket(key: Any, level: int, floats: bool) -> Any:
    return spread(key, floats) >> (level - 1) if level else key


@helper
def _least_key(bucket: Any, level: int, floats: bool) -> Any:
    """The least key in this bucket or in a later one, at a level above 0."""
    place = bucket << (level - 1)
    if not floats or place <= _HALF >> 1:
        return place << 1
    if place > _HALF:
        return _ONE + max(1, 2 * (place - _HALF - 1))
    # Floats from 0.5 to 1 lie 2**-53 apart.
    return _ONE - math.floor(float_of_bits(2 * (_HALF - place) + 1) * 2.0**53)


@kernel
def buckets_of(keys: Array, level: int, floats: bool, buckets: Out) -> None:
    for i in range(len(keys)):
        buckets[i] = _bucket(keys[i], level, floats)


@helper
def _count_joins(keys: Array, flip: int, floats: bool, counts: Out) -> None:
    for i in range(1, len(keys)):
        differing = spread(keys[i] ^ flip, floats) ^ spread(keys[i - 1] ^ flip, floats)
        counts[(keys[i] != keys[i - 1]) + bit_length(differing)] += 1


@kernel
def joining_levels(keys: Array, floats: bool, counts: Out) -> None:
    """Count the neighbours among sorted keys by the first level at which they share a bucket."""
    _count_joins(keys, 0, floats, counts)


@kernel
def raise_levels(
    keys: Array, starts: Array, flip: int, floats: bool, room: int, levels: Out
) -> None:
    """Raise each segment's level until its sorted keys fill at most `room` buckets."""
    joins = np.empty(LEVELS, np.int64)
    for s in range(len(levels)):
        if starts[s + 1] - starts[s] > room:
            joins[:] = 0
            _count_joins(keys[starts[s] : starts[s + 1]], flip, floats, joins)
            level, buckets = 0, starts[s + 1] - starts[s] - joins[0]
            while buckets > room:
                level += 1
                buckets -= joins[level]
            levels[s] = max(levels[s], level)


@kernel
def find_buckets(
    keys: Array, levels: Array, flip: int, floats: bool, cuts: Array, starts: Out, bounds: Out
) -> None:
    """Store in `bounds` where each bucket's entries start, and make `starts` count buckets.

    A bucket also ends at each of the ascending `cuts`.
    """
    count = first = 0
    for s in range(len(levels)):
        stop, level, cut, last = starts[s + 1], levels[s], 0, 0
        for i in range(first, stop):
            bucket = _bucket(keys[U(i)] ^ flip, level, floats)
            is_new = (bucket != last) | (i == first)
            while cut < len(cuts) and cuts[cut] < keys[U(i)]:
                cut, is_new = cut + 1, True
            bounds[U(count)], last = i, bucket
            count += int(is_new)
        first, starts[s + 1] = stop, count
    bounds[count] = first


@kernel
def widen_to_buckets(
    starts: Array,
    levels: Array,
    flip: int,
    floats: bool,
    cuts: Array,
    step: int,
    firsts: Out,
    lasts: Out,
) -> None:
    """Move each entry's ends out to those of its bucket, but not a segment's two outer ends.

    The scores' type has only the `sort_key`s that are multiples of `step`, a power of two.
    """
    for s in range(len(levels)):
        level, cut = levels[s], 0
        for i in range(starts[s] + 1, starts[s + 1] if level else 0):
            one, other = lasts[i - 1] ^ flip, firsts[i] ^ flip
            lower, upper = min(one, other), max(one, other)
            top = _least_key(_bucket(lower, level, floats) + 1, level, floats) - 1
            bottom = _least_key(_bucket(upper, level, floats), level, floats)
            last, first = (bottom ^ flip, top ^ flip) if flip else (top, bottom)
            while cut < len(cuts) and cuts[cut] < firsts[i]:
                if cuts[cut] >= lasts[i - 1]:
                    last, first = min(last, cuts[cut]), max(first, cuts[cut] + 1)
                cut += 1
            if _bucket(lower, level, floats) == _bucket(upper, level, floats):
                continue  # only a cut parts them
            top, bottom = (first ^ flip, last ^ flip) if flip else (last, first)
            top, bottom = top & -step, -(-bottom & -step)
            lasts[i - 1], firsts[i] = (bottom ^ flip, top ^ flip) if flip else (top, bottom)


@kernel
def untie(
    firsts: Array,
    lasts: Array,
    early: Array,
    late: Array,
    starts: Out,
    keys: Out,
    early_out: Out,
    late_out: Out,
) -> None:
    """Give each bucket's `early` mass its first key, and its `late` mass its last one.

    `starts` becomes those of the new entries. The outputs have two places for each bucket.
    """
    count = first = 0
    for s in range(1, len(starts)):
        for i in range(first, starts[s]):
            at, is_wide = U(count), firsts[U(i)] != lasts[U(i)]
            keys[at], early_out[at], late_out[at] = (
                firsts[U(i)],
                early[U(i)],
                late[U(i)] * (1 - int(is_wide)),
            )
            keys[at + U(1)], early_out[at + U(1)], late_out[at + U(1)] = lasts[U(i)], 0, late[U(i)]
            count += 1 + int(is_wide)
        first, starts[s] = starts[s], count
