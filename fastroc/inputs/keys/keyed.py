"""Rows that carry group keys: how they are joined, numbered by group, and dealt into buckets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.keys.values import Key, Kind, bytes_of, is_coded, key_of, taken
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort import hashing

PIECE_BYTES = 1024  # what Python's objects add to some rows


class KeyedRows(NamedTuple):
    keys: list[Key]
    positive: Array
    scores: list[Array]
    weights: Array | None

    @property
    def length(self) -> int:
        return len(self.positive)

    @property
    def nbytes(self) -> int:
        weights = [] if self.weights is None else [self.weights]
        return sum(c.nbytes for c in (*self.keys, self.positive, *self.scores, *weights))

    def between(self, start: int, stop: int) -> KeyedRows:
        return KeyedRows(
            [key[start:stop] for key in self.keys],
            self.positive[start:stop],
            [column[start:stop] for column in self.scores],
            None if self.weights is None else self.weights[start:stop],
        )

    def take(self, rows: Array, empty: Callable[[int, Any], Array] = np.empty) -> KeyedRows:
        return KeyedRows(
            [taken(key, rows, empty) for key in self.keys],
            taken(self.positive, rows, empty),
            [taken(column, rows, empty) for column in self.scores],
            None if self.weights is None else taken(self.weights, rows, empty),
        )


class Layout(NamedTuple):
    """The types that hold all rows seen so far."""

    kinds: tuple[Kind, ...]
    scales: tuple[Scale, ...]

    def merged(self, other: Layout | None, titles: Sequence[str]) -> Layout:
        if other is None or other == self:
            return self
        return Layout(
            tuple(map(Kind.merged, other.kinds, self.kinds, titles)),
            tuple(map(Scale.widened, other.scales, self.scales)),
        )

    def joined(self, pieces: Sequence[KeyedRows]) -> KeyedRows:
        keys, positive, scores, weights = zip(*pieces, strict=True)
        return KeyedRows(
            list(map(Kind.joined, self.kinds, zip(*keys, strict=True))),
            np.concatenate(positive),
            list(map(_joined_scores, self.scales, zip(*scores, strict=True))),
            None if weights[0] is None else np.concatenate(weights),
        )

    def batch(self, rows: KeyedRows) -> Rows:
        """Joined rows as a `Collector` takes them."""
        types = [scale.type for scale in self.scales]
        return Rows(rows.positive, rows.scores, types, rows.weights, [], [])


def _joined_scores(scale: Scale, columns: Sequence[Array]) -> Array:
    dtype = "float32" if scale.floats and scale.dtype.itemsize < 8 else scale.family
    return np.concatenate(columns, dtype=dtype, casting="unsafe")


def keyed(batch: Rows, titles: Sequence[str], direction: str) -> tuple[KeyedRows, Layout]:
    """The rows of a batch that has some."""
    keys, kinds = zip(*map(key_of, batch.keys, titles), strict=True)
    scales = (Scale.of(*each, direction) for each in zip(batch.scores, batch.types, strict=True))
    rows = KeyedRows(list(keys), batch.positive, batch.scores, batch.weights)
    return rows, Layout(kinds, tuple(scales))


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


def buckets_for(rows: KeyedRows, count: int, salt: int) -> Array:
    """A bucket for each row: the same for equal keys, in whichever type they were read."""
    hashes = np.full(rows.length, salt * 0x9E3779B97F4A7C15 % 2**64, np.uint64)
    for key in rows.keys:
        hashing.hash_integers(_as_integers(key, salt), hashes)
    buckets = np.empty(rows.length, np.int32)
    hashing.buckets_of_hashes(hashes, count, buckets)
    return buckets


def _as_integers(key: Key, salt: int) -> Array:
    """Equal for equal keys, and seldom for others."""
    if not isinstance(key, np.ndarray):
        offsets, text, entries = bytes_of(key)
        integers = np.empty(len(offsets) - 1, np.int64)
        hashing.hash_strings(offsets, text, salt, integers)
        return integers if entries is None else integers[entries]
    if key.dtype.kind != "f":
        return key.view(np.int64)
    whole = np.where(np.abs(key) < 2.0**63, key, 0).astype(np.int64)
    return np.where(whole == key, whole, key.view(np.int64))


def spelled_sizes(rows: KeyedRows, starts: Array) -> Array:
    """The bytes between each two starts, if no key had a dictionary."""
    row_bytes = rows._replace(keys=[]).nbytes // rows.length + 8 * len(rows.keys)
    ends = starts * row_bytes
    for key in rows.keys:
        if not isinstance(key, np.ndarray):
            offsets, _, entries = bytes_of(key)
            ends += offsets[starts] if entries is None else starts * np.diff(offsets).max()
    return np.diff(ends)


def gathered(pieces: Iterator[KeyedRows], size: int) -> Iterator[list[KeyedRows]]:
    """Consecutive pieces, in lists of about `size` bytes."""
    held: list[KeyedRows] = []
    nbytes = 0
    for piece in pieces:
        held.append(piece)
        nbytes += piece.nbytes + PIECE_BYTES
        if nbytes >= size:
            yield held
            held, nbytes = [], 0
    if held:
        yield held
