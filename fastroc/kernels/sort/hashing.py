"""Tell group keys apart: hash them, deal their rows into buckets, and number them."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import bit_length, prefetch

U = np.uint64
_MINUS, _ZERO = ord("-"), ord("0")
DENSE = 8  # integers in their range for each row, up to which a table of them all is quickest
MANY_KEYS = 1 << 13  # from which a hash table leaves the cache
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@helper
def mixed(value: Any) -> Any:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014): every bit moves every other."""
    value = (value ^ (value >> U(30))) * U(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> U(27))) * U(0x94D049BB133111EB)
    return value ^ (value >> U(31))


@helper
def _digits(text: Array, start: int, stop: int) -> Any:
    """How many digits follow the sign (0 unless there are only digits), and their value."""
    first = start + (start < stop and text[start] == _MINUS)
    value = U(0)
    for i in range(first, stop):
        digit = U(text[i]) - U(_ZERO)
        if digit > U(9):
            return 0, value
        value = value * U(10) + digit
    return stop - first, value if first == start else U(0) - value


@kernel
def read_integers(offsets: Array, text: Array, integers: Out) -> bool:
    """Whether every string is an int64 as Python prints it, so that nothing is lost by reading."""
    for row in range(len(integers)):
        start, stop = offsets[row], offsets[row + 1]
        digits, value = _digits(text, start, stop)
        if not 0 < digits < 20 or (text[stop - digits] == _ZERO and stop - start > 1):
            return False
        integers[row] = np.int64(value)
        if (integers[row] < 0) != (text[start] == _MINUS):
            return False
    return True


@kernel
def hash_integers(integers: Array, hashes: Out) -> None:
    for row in range(len(hashes)):
        hashes[row] = mixed(hashes[row] + U(integers[row]))


@kernel
def hash_strings(offsets: Array, text: Array, hashes: Out) -> None:
    """Digits give their integer, since one file may spell a key that another stores."""
    for row in range(len(hashes)):
        start, stop = offsets[row], offsets[row + 1]
        digits, value = _digits(text, start, stop)
        if not 0 < digits <= 20:
            value = mixed(GOLDEN + U(stop - start))
            for i in range(start, stop):
                value = (value ^ U(text[U(i)])) * GOLDEN
        hashes[row] = np.int64(value)


@kernel
def buckets_of_hashes(hashes: Array, count: int, buckets: Out) -> None:
    for row in range(len(hashes)):
        buckets[row] = (hashes[row] >> U(32)) * U(count) >> U(32)


@kernel
def spread_over_parts(slices: Array, firsts: Array, widths: Array, turns: Array, out: Out) -> None:
    """A slice has `widths` parts from `firsts` on, which its rows take by their turns."""
    for row in range(len(slices)):
        own = U(slices[row])
        # Floats hold such numbers exactly, and can be divided several at a time.
        turn, width = np.float64(turns[row]), np.float64(widths[own])
        out[row] = firsts[own] + np.int32(turn - np.floor(turn / width) * width)


@helper
def _count_buckets(buckets: Array, starts: Out) -> Array:
    """Fill `starts`, which holds zeros: one for each bucket, and one for the end. Gives a copy."""
    for row in range(len(buckets)):
        starts[U(buckets[row]) + U(1)] += 1
    for end in range(1, len(starts)):
        starts[end] += starts[end - 1]
    return starts.copy()


@kernel
def order_by_bucket(buckets: Array, starts: Out, order: Out) -> None:
    """A stable counting sort."""
    free = _count_buckets(buckets, starts)
    for row in range(len(buckets)):
        bucket = U(buckets[row])
        order[U(free[bucket])] = row
        free[bucket] += 1


@kernel
def place_by_bucket(buckets: Array, starts: Out, places: Out) -> None:
    """Where `order_by_bucket` would put each row."""
    free = _count_buckets(buckets, starts)
    for row in range(len(buckets)):
        bucket = U(buckets[row])
        places[row] = free[bucket]
        free[bucket] += 1


@kernel
def put(values: Array, places: Array, out: Out) -> None:
    for row in range(len(values)):
        out[U(places[row])] = values[row]
        prefetch(out, places[row] + 16)


@helper
def _slot(key: Any, slots: Array, distinct: Array) -> Any:
    """Where the key is in the table, or where it belongs."""
    mask = U(len(slots) - 1)
    at: Any = (U(key) ^ U(key) >> U(32)) * GOLDEN >> U(65 - bit_length(len(slots)))
    while slots[at] >= 0 and distinct[U(slots[at])] != key:
        at = (at + U(1)) & mask
    return at


@helper
def _number_dense(keys: Array, numbers: Out) -> int:
    """Give each key a place of its own, which takes no branch. Returns 0 if that is too many."""
    least = most = keys[0]
    for row in range(len(keys)):
        least, most = min(least, keys[row]), max(most, keys[row])
    if U(most) - U(least) >= U(DENSE * len(keys)):
        return 0
    known, count = np.full(most - least + 1, -1, np.int32), 0
    for row in range(len(keys)):
        prefetch(known, keys[U(min(row + 32, len(keys) - 1))] - least)
        at = U(keys[row] - least)
        is_new = int(known[at] < 0)
        numbers[row] = known[at] = known[at] + (count + 1 & -is_new)
        count += is_new
    return count


@kernel
def number_integers(keys: Array, numbers: Out, distinct: Out) -> int:
    """Number the keys in order of first appearance, and return how many there are."""
    count, row, size = 0, 0, 1 << 10
    while row < len(keys):
        found = _number_dense(keys, numbers) if count == MANY_KEYS else 0
        if found:
            return found
        slots = np.full(size, -1, np.int32)
        for number in range(count):
            slots[_slot(distinct[number], slots, distinct)] = number
        # A sparse table keeps the branches predictable, but only pays while it is in the cache.
        room = size // 8 if size < 1 << 17 else size // 2
        while row < len(keys) and count < room:
            at = _slot(keys[U(row)], slots, distinct)
            if slots[at] < 0:
                slots[at], distinct[count] = count, keys[row]
                count += 1
            numbers[U(row)] = slots[at]
            row += 1
        size *= 4
    return count


@kernel
def note_rows(numbers: Array, rows: Out) -> None:
    """For each number, store a row that has it."""
    for row in range(len(numbers)):
        rows[U(numbers[row])] = row
