"""Keep keyed rows in buckets, on disk if need be, so that each group lies in one bucket."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastroc.kernels.jit import Array
from fastroc.summary import keyed
from fastroc.summary.keyed import PIECE_BYTES, Layout, Rows
from fastroc.summary.spill import Spilled, SpillFile


class Page(NamedTuple):
    """Rows in the order of their buckets."""

    rows: Rows
    starts: list[int]

    @classmethod
    def of(cls, rows: Rows, count: int, salt: int) -> Page:
        """Always a copy, since a stream may reuse its arrays."""
        order, starts = keyed.ordered(keyed.buckets_for(rows, count, salt), count)
        return cls(rows.take(order), starts.tolist())


class Buckets:
    def __init__(self, count: int, room: int, folder: str | os.PathLike[str] | None) -> None:
        self.count, self.room, self.folder = count, room, folder
        self.rows = np.zeros(count, np.int64)
        self.sizes = np.zeros(count, np.int64)  # in bytes
        self.held = 0
        self._pages: list[Page] = []
        self._file: SpillFile | None = None
        self._spills: list[Array] = []  # for each, where every bucket starts in the file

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

    def pieces(self, bucket: int) -> Iterator[Rows]:
        for places in self._spills:
            assert self._file
            for _, offset, length in places[places[:, 0] == bucket].tolist():
                yield restored(Spilled(self._file, offset, np.dtype(np.uint8), length))
        yield from self._in_memory(bucket)

    def _in_memory(self, bucket: int) -> Iterator[Rows]:
        for rows, starts in self._pages:
            if starts[bucket] < starts[bucket + 1]:
                yield rows.between(starts[bucket], starts[bucket + 1])


def stored(file: SpillFile, value: Any) -> Spilled:
    return file.write(np.frombuffer(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.uint8))


def restored(spilled: Spilled | Array) -> Any:
    return pickle.loads(spilled[:].data)
