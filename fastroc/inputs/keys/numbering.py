"""The one place where keys are told apart: numbered by value, or hashed."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import each_of, stretches
from fastroc.inputs.keys.values import Key, bytes_of, decoded, is_coded, taken
from fastroc.kernels.sort import hashing

MANY_STRINGS = 1 << 20  # from here, Arrow's table of them leaves the cache, and hashes are quicker


def numbered(keys: Sequence[Key], threads: int = 1) -> tuple[Array, int]:
    """Each row's group, numbered in order of first appearance, and the number of groups."""
    numbers, count = _numbered(keys[0], threads)
    for key in keys[1:]:
        more, more_count = _numbered(key, threads)
        numbers, count = _numbered(numbers.astype(np.int64) * more_count + more)
    return numbers, count


def number_if_few(keys: Sequence[Key], threads: int, numbers: Array) -> Array:
    """Store what `numbered` gives, on threads, for groups that are likely few.

    Returns a row of each group.
    """

    def alone(some: slice) -> Array:
        numbers[some], count = numbered([key[some] for key in keys])
        return np.asarray(one_row_each(numbers[some], count) + some.start)

    places = stretches(len(numbers))
    found = each_of(alone, places, threads)
    if len(found) == 1:
        return found[0]
    rows = np.concatenate(found)
    merged, count = numbered([taken(key, rows) for key in keys])
    new = np.split(merged, np.cumsum(list(map(len, found))))
    each_of(lambda i: hashing.renumber(new[i], numbers[places[i]]), range(1, len(found)), threads)
    return rows[one_row_each(merged, count)]


def _numbered(key: Key, threads: int = 1) -> tuple[Array, int]:
    if isinstance(key, np.ndarray):
        numbers = np.empty(len(key), np.int32)
        return numbers, hashing.number_integers(key.view(f"i{key.itemsize}"), numbers)

    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.core.arrays import values_of

    if is_coded(key):  # a dictionary may repeat a string, or list one that no row has
        (entries, count), codes = _numbered(key.dictionary), values_of(key.indices, np.int32)
        return _numbered(codes if count == len(entries) else taken(entries, codes))
    if len(key) >= MANY_STRINGS and (found := _numbered_by_hash(key, threads)):
        return found
    coded = pc.dictionary_encode(key, memory_pool=pa.system_memory_pool())
    return values_of(coded.indices, np.int32), len(coded.dictionary)


def _numbered_by_hash(strings: Key, threads: int) -> tuple[Array, int] | None:
    """None if two different strings have one hash."""
    (offsets, text, _), places = bytes_of(strings), stretches(len(strings))
    hashes = np.empty(len(strings), np.int64)

    def ends_of(some: slice) -> Array:
        return offsets[some.start : some.stop + 1]

    each_of(lambda some: hashing.hash_strings(ends_of(some), text, hashes[some]), places, threads)
    numbers, count = _numbered(hashes)
    bounds, examples, _ = bytes_of(taken(strings, one_row_each(numbers, count)))

    def is_right(some: slice) -> bool:
        return hashing.are_as_their_examples(ends_of(some), text, numbers[some], examples, bounds)

    return (numbers, count) if all(each_of(is_right, places, threads)) else None


def changes_in(keys: Sequence[Key]) -> Array:
    """The first row, and those that differ in some key from the row before."""
    is_new = np.zeros(len(keys[0]), bool)
    is_new[0] = True
    for key in keys:
        if not isinstance(key, np.ndarray):
            import pyarrow.compute as pc

            key = decoded(key)
            is_new[1:] |= np.from_dlpack(pc.not_equal(key[1:], key[:-1]).cast("uint8")).view(bool)
        else:
            is_new[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(is_new)


def one_row_each(groups: Array, count: int) -> Array:
    rows = np.empty(count, np.int64)
    hashing.note_rows(groups, rows)
    return rows


def ordered(buckets: Array, count: int) -> tuple[Array, Array]:
    """The stable order that brings each bucket's rows together, and where each bucket starts."""
    order, starts = np.empty(len(buckets), np.int64), np.zeros(count + 1, np.int64)
    hashing.order_by_bucket(buckets, starts, order)
    return order, starts


def parted(
    buckets: Array, count: int, columns: Sequence[Key | None]
) -> tuple[list[Any], Array, Array]:
    """The columns in the order of `ordered`, each row's new place, and where each bucket starts.

    For a few hundred buckets, putting rows in their places is twice as quick as taking them.
    """
    places, starts = np.empty(len(buckets), np.int32), np.zeros(count + 1, np.int64)
    hashing.place_by_bucket(buckets, starts, places)

    order = functools.cache(lambda: ordered(buckets, count)[0])

    def moved(column: Key) -> Key:
        if not isinstance(column, np.ndarray):
            return taken(column, order())
        out, bits = np.empty(len(column), column.dtype), f"u{column.itemsize}"
        hashing.put(np.ascontiguousarray(column).view(bits), places, out.view(bits))
        return out

    return (
        [None if each is None else moved(each) for each in columns],
        places,
        starts.astype(np.int32),
    )


def buckets_for(keys: Sequence[Key], count: int) -> Array:
    """A bucket for each row: the same for equal keys, in whichever type they were read."""
    hashes = np.zeros(len(keys[0]), np.uint64)
    for key in keys:
        hashing.hash_integers(_as_integers(key), hashes)
    buckets = np.empty(len(hashes), np.int32)
    hashing.buckets_of_hashes(hashes, count, buckets)
    return buckets


def _as_integers(key: Key) -> Array:
    """Equal for equal keys, and seldom for others."""
    if not isinstance(key, np.ndarray):
        offsets, text, entries = bytes_of(key)
        integers = np.empty(len(offsets) - 1, np.int64)
        hashing.hash_strings(offsets, text, integers)
        return integers if entries is None else integers[entries]
    if key.dtype.kind != "f":
        return key.view(np.int64)
    whole = np.where(np.abs(key) < 2.0**63, key, 0).astype(np.int64)
    return np.where(whole == key, whole, key.view(np.int64))
