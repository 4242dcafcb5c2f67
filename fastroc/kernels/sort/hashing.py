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
def are_as_their_examples(
    offsets: Array, text: Array, numbers: Array, examples: Array, bounds: Array
) -> bool:
    """Whether each string is that of its number. `examples` has those, within their `bounds`."""
    differing = 0
    for row in range(len(numbers)):
        prefetch(bounds, numbers[U(min(row + 48, len(numbers) - 1))])
        prefetch(examples, bounds[U(numbers[U(min(row + 24, len(numbers) - 1))])])
        start, length, number = offsets[row], offsets[row + 1] - offsets[row], U(numbers[row])
        first = bounds[number]
        if bounds[number + U(1)] - first != length:
            return False
        for i in range(length):
            differing |= int(text[U(start + i)] != examples[U(first + i)])
    return differing == 0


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


@order_by_bucket.twin
def _order_by_bucket(buckets: Array, starts: Out, order: Out) -> None:
    starts[1:] = np.bincount(buckets, minlength=len(starts) - 1).cumsum()
    order[:] = buckets.argsort(kind="stable")


@kernel
def place_by_bucket(buckets: Array, starts: Out, places: Out) -> None:
    """Where `order_by_bucket` would put each row."""
    free = _count_buckets(buckets, starts)
    for row in range(len(buckets)):
        bucket = U(buckets[row])
        places[row] = free[bucket]
        free[bucket] += 1


@kernel
def count_spans(positive: Array, idle: Array | None, spans: Out, sizes: Out) -> None:
    """Turn each row's slice into its span, and count the rows of each. The last is for idle ones.

    If there is only one slice, `spans` may hold anything.
    """
    factor, negatives = 2 * int(len(sizes) > 3), 0
    for row in range(len(spans)):
        span = factor * spans[row] + 1 - np.int32(positive[row])
        spans[row] = span if idle is None else len(sizes) - 1 if idle[row] else span
        negatives += span
    if idle is None and not factor:
        sizes[0], sizes[1] = len(spans) - negatives, negatives
        return
    for row in range(len(spans)):
        sizes[U(spans[row])] += 1


@count_spans.twin
def _count_spans(positive: Array, idle: Array | None, spans: Out, sizes: Out) -> None:
    spans[:] = 2 * (len(sizes) > 3) * spans + ~positive
    if idle is not None:
        spans[idle] = len(sizes) - 1
    sizes += np.bincount(spans, minlength=len(sizes))


@kernel
def place_from(free: Out, buckets: Out) -> None:
    """Put in place of each row's bucket the next place that is free in it."""
    for row in range(len(buckets)):
        bucket = U(buckets[row])
        buckets[row] = free[bucket]
        free[bucket] += 1


@place_from.twin
def _place_from(free: Out, buckets: Out) -> None:
    sizes = np.bincount(buckets, minlength=len(free))
    order = buckets.astype(np.min_scalar_type(len(free))).argsort(kind="stable")
    buckets[order] = np.arange(len(order)) + (free + sizes - sizes.cumsum()).repeat(sizes)
    free += sizes


@kernel
def put(values: Array, places: Array, out: Out) -> None:
    for row in range(len(values)):
        out[U(places[row])] = values[row]
        prefetch(out, places[row] + 16)


@put.twin
def _put(values: Array, places: Array, out: Out) -> None:
    out[places] = values


@kernel
def renumber(new: Array, numbers: Out) -> None:
    for row in range(len(numbers)):
        numbers[row] = new[U(numbers[row])]


@renumber.twin
def _renumber(new: Array, numbers: Out) -> None:
    numbers[:] = new.take(numbers)


@helper
def _first_slot(key: Any, table: Array) -> Any:
    bits = U(np.int64(key))
    return (bits ^ bits >> U(32)) * GOLDEN >> U(65 - bit_length(len(table))) & ~U(1)


@helper
def _slot(key: Any, table: Array) -> Any:
    """Where the key is in the table, or where it belongs."""
    at: Any = _first_slot(key, table)
    while table[at + U(1)] and table[at] != key:
        at = (at + U(2)) & U(len(table) - 1)
    return at


@kernel
def number_integers(keys: Array, numbers: Out) -> int:
    """Number the keys in order of first appearance, and return how many there are."""
    if not len(keys):
        return 0
    least = most = keys[0]
    falls = False
    for row in range(1, len(keys)):
        least, most = min(least, keys[row]), max(most, keys[row])
        falls |= keys[row] < keys[row - 1]
    if not falls:
        count = numbers[0] = 0
        for row in range(1, len(keys)):
            count = numbers[row] = count + int(keys[row] != keys[row - 1])
        return count + 1
    width = U(np.int64(most)) - U(np.int64(least))
    if width < U(min(MANY_KEYS, DENSE * len(keys))):
        return _number_few(keys, least, np.full(np.int64(width) + 1, -1, np.int32), numbers)
    count = _number_hashed(keys, MANY_KEYS if width < U(DENSE * len(keys)) else -1, numbers)
    return count or _number_dense(keys, least, np.full(np.int64(width) + 1, -1, np.int32), numbers)


@number_integers.twin
def _number_integers(keys: Array, numbers: Out) -> int:
    if len(keys) and int(keys.max()) - int(keys.min()) < 2**16:  # which numpy sorts far quicker
        keys = (keys - keys.min()).astype(np.uint16)
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    numbers[:] = firsts.argsort().argsort().take(places)
    return len(firsts)


@helper
def _number_few(keys: Array, least: int, known: Out, numbers: Out) -> int:
    count = 0
    for row in range(len(keys)):
        at = U(keys[row] - least)
        if known[at] < 0:
            known[at] = count
            count += 1
        numbers[row] = known[at]
    return count


@helper
def _number_dense(keys: Array, least: int, known: Out, numbers: Out) -> int:
    """As `_number_few`, with no branch, since new keys keep coming."""
    count = 0
    for row in range(len(keys)):
        prefetch(known, keys[U(min(row + 32, len(keys) - 1))] - least)
        at = U(keys[row] - least)
        is_new = int(known[at] < 0)
        numbers[row] = known[at] = known[at] + (count + 1 & -is_new)
        count += is_new
    return count


@helper
def _number_hashed(keys: Array, enough: int, numbers: Out) -> int:
    """Gives up, and returns 0, at `enough` distinct keys."""
    count, row, table = 0, 0, np.zeros(0, np.int64)
    while row < len(keys):
        if count == enough:
            return 0
        old, size = table, max(1 << 10, 2 * len(table))
        table = np.zeros(2 * size, np.int64)  # each key, and beside it its number plus 1
        for slot in range(0, len(old), 2):
            if old[slot + 1]:
                at = _slot(old[slot], table)
                table[at], table[at + U(1)] = old[slot], old[slot + 1]
        # A sparse table keeps the branches predictable, but only pays while it is in the cache.
        room = size // 8 if size < 1 << 17 else size // 2
        while row < len(keys) and count < room:
            prefetch(table, _first_slot(keys[U(min(row + 24, len(keys) - 1))], table))
            at = _slot(keys[U(row)], table)
            if not table[at + U(1)]:
                count += 1
                table[at], table[at + U(1)] = keys[row], count
            numbers[U(row)] = table[at + U(1)] - 1
            row += 1
    return count


@kernel
def note_rows(numbers: Array, rows: Out) -> None:
    """For each number, store a row that has it. They must be in order of first appearance."""
    count = 0
    for row in range(len(numbers)):
        if count == len(rows):
            return
        rows[U(count)] = row
        count += int(numbers[row] == count)


@note_rows.twin
def _note_rows(numbers: Array, rows: Out) -> None:
    rows[:] = np.maximum.accumulate(numbers).searchsorted(np.arange(len(rows)))
