"""Rows in memory, scattered into ranges of scores that each fit in the cache."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.parts import Part
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Source
from fastroc.kernels.sort import ranges as kernels
from fastroc.summary.build.range_plan import plan_of
from fastroc.summary.metadata import Metadata

RANGE_ROWS = 80_000
MOST_RANGES = 1024  # more would scatter to more places than the cache holds
LEAST_RANGES = 32
LEAST_PAGE = 64


@dataclasses.dataclass
class _Share:
    cursors: Array
    free_page: int
    dropped: int = 0


class Scattered:
    """Bucket `2 * r` holds the negatives of range `r`, and the next its positives."""

    def __init__(self, source: Source, sample: Array) -> None:
        rows, weighted = source.rows or 0, source.titles.weights is not None
        self.plan = plan_of(sample, min(MOST_RANGES, max(LEAST_RANGES, rows // RANGE_ROWS)))
        buckets = 2 * len(self.plan.single)
        # Half-filled pages may waste a sixteenth of the pool, which limits their size and number.
        self.threads = max(1, min(source.threads, int(rows / (16 * LEAST_PAGE * buckets))))
        self.page_bits = min(10, max(1, (rows // (16 * buckets * self.threads)).bit_length() - 1))
        pages = (rows >> self.page_bits) + self.threads * (buckets + 1)
        size = pages << self.page_bits
        self.pool = (
            np.empty(2 * size, np.int64) if weighted else np.empty(size, self.plan.cuts.dtype)
        )
        self.earlier = np.full(pages, -1, np.int64)
        self._unclaimed, self._claiming = 0, threading.Lock()

        shares = source.fold(self._start, self._add, self.threads)
        self.cursors = np.stack([share.cursors for share in shares])
        self.sizes = np.zeros(buckets, np.int64)
        kernels.bucket_sizes(self.cursors, self.earlier, self.page_bits, self.sizes)
        self.metadata = dataclasses.replace(
            Metadata.blank(source.options),
            labels=source.labels,
            weighted=weighted,
            rows=int(self.sizes.sum()),
            dropped=sum(share.dropped for share in shares),
        )

    def _start(self, parts: Sequence[Part]) -> _Share:
        buckets, rows = 2 * len(self.plan.single), sum(part.progress for part in parts)
        with self._claiming:
            first = self._unclaimed
            self._unclaimed += (rows >> self.page_bits) + buckets + 1
        cursors = np.arange(first, first + buckets, dtype=np.uint64) << np.uint64(self.page_bits)
        return _Share(cursors, first + buckets)

    def _add(self, share: _Share, batch: Rows) -> None:
        share.dropped += batch.dropped
        grid, table, cuts, _ = self.plan
        share.free_page = kernels.scatter(
            batch.scores[0],
            batch.positive,
            None if batch.weights is None else batch.weights.view(np.int64),
            grid,
            table,
            cuts,
            self.pool,
            self.page_bits,
            share.cursors,
            self.earlier,
            share.free_page,
        )

    def keys(self, bucket: int) -> Array:
        """Of rows without weights: `ordered_bits`, in the scores' width."""
        keys = np.empty(self.sizes[bucket], self.pool.dtype)
        kernels.gather_keys(self.pool, self.page_bits, self.cursors, bucket, self.earlier, keys)
        return keys

    def keys_and_weights(self, bucket: int, flip: int) -> tuple[Array, Array]:
        keys, weights = np.empty(self.sizes[bucket], np.int64), np.empty(self.sizes[bucket])
        place = self.page_bits, self.cursors, bucket, self.earlier
        kernels.gather_weighted(self.pool, *place, flip, keys, weights)
        return keys, weights
