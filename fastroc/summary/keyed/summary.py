"""`KeyedSummary`: one model's summary for each slice, in pieces that may wait on disk."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.local import LocalExecutor
from fastroc.inputs.scale import LEAST_KEY, MOST_KEY
from fastroc.summary import sketch
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.slice_block import COUNTS, Buckets, SliceBlock
from fastroc.summary.metadata import Metadata

SLICE_BUCKETS = 1024  # in each slice of an approximate summary


@dataclasses.dataclass
class KeyedSummary:
    """Only `metadata` changes, when saving gives the summary its id."""

    metadata: Metadata
    directory: Directory
    thresholds: tuple[Any, ...]  # at which an approximate summary stays exact
    parts: LocalExecutor  # each holds one `SliceBlock.as_piece`
    options: Options
    budget: Budget

    def __getstate__(self) -> dict[str, Any]:
        # Folders and callbacks mean nothing in another process.
        return {**vars(self), "options": Options()}

    @functools.cached_property
    def indexes(self) -> list[SliceBlock]:
        """For each part, all but its entries."""
        return [index for (index,) in self.parts.tags()]

    @functools.cached_property
    def counts(self) -> Array:
        """For each slice, those of `COUNTS`."""
        counts = np.zeros((self.directory.length, len(COUNTS)), np.int64)
        for index in self.indexes:
            np.add.at(counts, index.numbers, index.counts)
        return counts

    @property
    def exact(self) -> bool:
        return not any(index.levels.any() for index in self.indexes)

    def with_weight_kind(self, kind: str | None) -> KeyedSummary:
        metadata = dataclasses.replace(self.metadata, weight_kind=kind)
        return self if kind is None else dataclasses.replace(self, metadata=metadata)

    def blocks(self) -> Iterator[SliceBlock]:
        return (SliceBlock.of_piece(self.parts.read(part)) for part in range(self.parts.count))

    def buckets(self, stored: bool) -> Buckets:
        """Slices that are merged to answer a question get more room than stored ones."""
        room = SLICE_BUCKETS if stored and self.directory.names else sketch.BUCKETS
        return buckets_for(self.metadata, self.thresholds, room)


def buckets_for(metadata: Metadata, thresholds: tuple[Any, ...], room: int) -> Buckets:
    scale = metadata.scale
    lasts = {scale.last_flagged(each, False) for each in thresholds if metadata.rows}
    cuts = np.array(sorted(key for key in lasts if LEAST_KEY <= key < MOST_KEY), np.int64)
    return Buckets(scale, room if metadata.approximate else None, cuts)
