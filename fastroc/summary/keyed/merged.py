"""`Merged`: whole slices of one model, as figures take them."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.summary.block import Mass
from fastroc.summary.keyed.slice_block import (
    CLASS_ROWS,
    DROPPED_ROWS,
    KEPT_SUMS,
    ROWS,
    SliceBlock,
    counts_of,
)
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Origins
from fastroc.summary.runs import summed
from fastroc.summary.segments import Position, Segments
from fastroc.summary.summary import OneBlock, Summary, require_finite

T = TypeVar("T")


@dataclasses.dataclass
class Together:
    """Slices that lie whole in one block, each with one segment."""

    slices: SliceBlock
    metadata: Metadata  # of the summary that they are from
    options: Options
    budget: Budget

    @property
    def counts(self) -> Array:
        return self.slices.counts

    @property
    def totals(self) -> Array:
        return self.segments.total

    @functools.cached_property
    def segments(self) -> Segments:
        block, starts = self.slices.wide_block, self.slices.starts
        total = rows = np.ascontiguousarray(self.counts[:, CLASS_ROWS].T)
        if self.metadata.weighted:
            total = np.zeros(rows.shape)
            with np.errstate(over="ignore"):
                total[:] = [summed(mass, starts) for mass in block[1:3]] if starts[-1] else 0
                require_finite([total.sum(axis=0).max()])
        rows = total if self.metadata.weight_kind == "counts" else rows
        position = Position(0 * total, 0 * total, total, rows.astype(np.float64))
        if not self.slices.levels.any():
            return Segments(block._replace(firsts=None), starts, position, self.metadata.scale)
        sums = dict(zip(KEPT_SUMS, self.slices.sums.T, strict=True))
        return Segments(block, starts, position, self.metadata.scale, sums)

    def parts(self, question: Callable[[Segments], T]) -> list[T]:
        return [question(self.segments)]

    map = parts

    def summaries(self) -> Iterator[Summary]:
        """One for each slice."""
        for s, (start, stop) in enumerate(itertools.pairwise(self.slices.starts.tolist())):
            block, level = self.segments.block.take(slice(start, stop)), self.slices.levels.item(s)
            block = block if level else block._replace(firsts=None)
            store = OneBlock(block, Mass(*self.totals[:, s].tolist()))
            metadata = with_counts(self.metadata, self.counts[s])
            yield Summary(metadata, store, self.options, self.budget, level)


@dataclasses.dataclass
class Alone:
    """One exact slice, which may have many blocks."""

    summary: Summary
    counts: Array

    @property
    def totals(self) -> Array:
        return self.summary.totals

    def parts(self, question: Callable[[Segments], T]) -> list[T]:
        return self.summary.parts(question)

    def map(self, question: Callable[[Segments], T]) -> Iterator[T]:
        return self.summary.map(question, small=True)

    def summaries(self) -> Iterator[Summary]:
        yield self.summary


Merged = Together | Alone


def merged_of(summary: Summary) -> Merged:
    """A summary without keys, as one slice."""
    metadata = summary.metadata
    if len(summary) and not summary.level:
        return Alone(summary, counts_of(metadata))
    slices = SliceBlock.empty(np.zeros(1, np.int64), metadata)
    if summary.only_block is not None:
        slices = SliceBlock.of_one(summary.only_block, metadata, summary.level)
    slices = slices._replace(counts=counts_of(metadata))
    return Together(slices, metadata, summary.options, summary.budget)


def with_counts(metadata: Metadata, counts: Array) -> Metadata:
    """Of a part of a summary. It keeps the ids, so that no merge counts it with the whole."""
    positive_rows, negative_rows = counts[CLASS_ROWS].tolist()
    return dataclasses.replace(
        metadata,
        rows=counts.item(ROWS),
        dropped=counts.item(DROPPED_ROWS),
        positive_rows=positive_rows,
        negative_rows=negative_rows,
        filtered=0,
        origins=Origins(metadata.origins.ids),
    )
