"""Keep keyed rows in buckets, on disk if need be, so that each group lies in one bucket."""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.spill import Spilled, SpillFile
from fastroc.inputs.keys import keyed
from fastroc.inputs.keys.keyed import PIECE_BYTES, KeyedRows, Layout

SLAB_BYTES = 32 << 20


class Page(NamedTuple):
    """Rows in the order of their buckets."""

    rows: KeyedRows
    starts: list[int]


class _Slabs:
    """Arrays cut from large blocks, which the system maps in huge pages.

    Thousands of small pages, each mapped on first touch, would make the threads wait in turn.
    """

    def __init__(self, largest: int) -> None:
        self._largest, self._size = largest, 0
        self._free, self._lock = np.empty(0, np.uint8), threading.Lock()

    def empty(self, length: int, dtype: np.dtype[Any]) -> Array:
        size = length * dtype.itemsize
        with self._lock:
            if size > len(self._free):
                self._size = max(size, min(4 * self._size, self._largest))
                self._free = np.empty(self._size, np.uint8)
            array, self._free = self._free[:size], self._free[size + -size % 64 :]
        return array.view(dtype)


class Buckets:
    def __init__(
        self, count: int, salt: int, room: int, folder: str | os.PathLike[str] | None
    ) -> None:
        self.count, self.salt, self.room, self.folder = count, salt, room, folder
        self.rows = np.zeros(count, np.int64)
        self.sizes = np.zeros(count, np.int64)  # in bytes
        self.held = 0
        self._pages: list[Page] = []
        self._file: SpillFile | None = None
        self._spills: list[Array] = []  # for each, where every bucket starts in the file
        self._slabs = _Slabs(min(SLAB_BYTES, room // 8))

    def page(self, rows: KeyedRows) -> Page:
        """A copy of the rows, ready to be added. Safe from threads."""
        order, starts = keyed.ordered(keyed.buckets_for(rows, self.count, self.salt), self.count)
        return Page(rows.take(order, self._slabs.empty), starts.tolist())

    def add(self, page: Page, layout: Layout) -> None:
        starts = np.array(page.starts)
        self.rows += np.diff(starts)
        self.sizes += keyed.spelled_sizes(page.rows, starts)
        self._pages.append(page)
        self.held += page.rows.nbytes + PIECE_BYTES + 40 * self.count
        if self.held > self.room:
            self.spill(layout)

    def spill(self, layout: Layout) -> None:
        """Move all rows to disk."""
        if not self._pages:
            return
        self._file = self._file or SpillFile(self.folder)
        places = []
        for bucket in range(self.count):
            # A bucket may hold every row, and joining it whole would double the memory.
            lists = keyed.gathered(self._in_memory(bucket), self.room // 16)
            written = [stored(self._file, layout.joined(pieces)) for pieces in lists]
            places += [(bucket, each.offset, each.length) for each in written]
        self._spills.append(np.array(places, np.int64))
        self._pages, self.held = [], 0

    def pieces(self, bucket: int) -> Iterator[KeyedRows]:
        for places in self._spills:
            assert self._file
            for _, offset, length in places[places[:, 0] == bucket].tolist():
                yield restored(Spilled(self._file, offset, np.dtype(np.uint8), length))
        yield from self._in_memory(bucket)

    def _in_memory(self, bucket: int) -> Iterator[KeyedRows]:
        for rows, starts in self._pages:
            if starts[bucket] < starts[bucket + 1]:
                yield rows.between(starts[bucket], starts[bucket + 1])


def stored(file: SpillFile, value: Any) -> Spilled:
    return file.write(np.frombuffer(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.uint8))


def restored(spilled: Spilled | Array) -> Any:
    return pickle.loads(spilled[:].data)
