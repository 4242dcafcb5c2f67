"""The one place where keys are told apart: numbered by value, or hashed."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.keys.values import Key, bytes_of, is_coded, taken
from fastroc.kernels.sort import hashing


def numbered(keys: Sequence[Key]) -> tuple[Array, int]:
    """Each row's group, numbered in order of first appearance, and the number of groups."""
    numbers, count = _numbered(keys[0])
    for key in keys[1:]:
        more, more_count = _numbered(key)
        numbers, count = _numbered(numbers.astype(np.int64) * more_count + more)
    return numbers, count


def _numbered(key: Key) -> tuple[Array, int]:
    if isinstance(key, np.ndarray):
        numbers, distinct = np.empty(len(key), np.int32), np.empty(len(key), np.int64)
        return numbers, hashing.number_integers(key.view(np.int64), numbers, distinct)

    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.core.arrays import values_of

    if is_coded(key):  # a dictionary may repeat a string, or list one that no row has
        entries = _numbered(key.dictionary)[0].astype(np.int64)
        return _numbered(entries[values_of(key.indices, np.int32)])
    coded = pc.dictionary_encode(key, memory_pool=pa.system_memory_pool())
    return values_of(coded.indices, np.int32), len(coded.dictionary)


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
