"""Rows in memory, scattered into ranges of scores that each fit in the cache."""

from __future__ import annotations

import dataclasses
import threading

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Source
from fastroc.kernels.sort import ranges as kernels
from fastroc.summary.builders.range_plan import plan_of
from fastroc.summary.metadata import Metadata

RANGE_ROWS = 80_000
MOST_RANGES = 1024  # more would scatter to more places than the cache holds
LEAST_RANGES = 32
LEAST_PAGE = 64


@dataclasses.dataclass
class _Share:
    cursors: Array
    spare_pages: Array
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
        assert source.parts is not None
        # The most that one part can fill. Each thread keeps so many in hand.
        self._spare = (max(part.progress for part in source.parts) >> self.page_bits) + buckets
        pages = (rows >> self.page_bits) + self.threads * (buckets + self._spare)
        size = pages << self.page_bits
        self.pool = (
            np.empty(2 * size, np.int64) if weighted else np.empty(size, self.plan.cuts.dtype)
        )
        self.earlier = np.full(pages, -1, np.int64)
        self._unclaimed, self._claiming = 0, threading.Lock()

        # The last bit of a sum of weights depends on their order.
        shares = source.fold(self._start, self._add, self.threads, consecutive=weighted)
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

    def _claimed(self, pages: int) -> Array:
        with self._claiming:
            self._unclaimed += pages
            return np.arange(self._unclaimed - pages, self._unclaimed, dtype=np.uint64)

    def _start(self) -> _Share:
        first_pages = self._claimed(2 * len(self.plan.single))
        return _Share(first_pages << np.uint64(self.page_bits), self._claimed(0))

    def _add(self, share: _Share, batch: Rows) -> None:
        share.dropped += batch.dropped
        grid, table, cuts, _ = self.plan
        spare = np.append(share.spare_pages, self._claimed(self._spare - len(share.spare_pages)))
        used = kernels.scatter(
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
            spare,
        )
        share.spare_pages = spare[used:]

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
