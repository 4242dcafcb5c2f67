"""Summaries of unweighted rows in memory that need no sort: few distinct scores, or a sketch.

A sample suggests the table. If it misled, the tally gives up, and the rows are sorted after all.
"""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.threads import in_order
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.inputs.source import Source
from fastroc.kernels.count import tally as kernels
from fastroc.kernels.count.pairs import MOST_ROWS
from fastroc.summary import sketch
from fastroc.summary.block import Block
from fastroc.summary.builders.sample import estimated_distinct
from fastroc.summary.metadata import Metadata
from fastroc.summary.sketch import Sketch
from fastroc.summary.summary import OneBlock, Summary

FEW = 1 << 17  # distinct scores whose table stays in the last cache
ROWS_PER_SCORE = 64  # with fewer, sorting the table costs more than the tally saves
SAMPLED_LEVELS = 6  # a sample sees how many buckets are filled this many levels up


class _Full(Exception):
    pass


class _Tally:
    """One thread's counts: by score at level 0, else by bucket."""

    def __init__(self, level: int, slots: int, direction: str) -> None:
        self.level, self.direction = level, direction
        self.fields = kernels.BUCKET_SLOT if level else kernels.SCORE_SLOT
        self.table = np.zeros(self.fields * slots, np.int64)
        self.room = self.capacity = slots * 5 // 8
        self.scales: set[Scale] = set()
        self.dropped = self.filtered = 0

    def add(self, batch: Rows) -> None:
        scores, state = batch.scores[0], (self.table, self.room)
        self.dropped += batch.dropped
        self.filtered += batch.filtered
        if not len(scores):
            return
        self.scales.add(scale := Scale.of(scores, batch.types[0], self.direction))
        if self.level:
            self.room = kernels.tally_buckets(
                scores, batch.positive, self.level, scale.floats, *state
            )
        else:
            self.room = kernels.tally_scores(
                scores.view(f"i{scores.itemsize}"), batch.positive, *state
            )
        if self.room < 0:
            raise _Full

    def sketch(self, scale: Scale, dtype: np.dtype[np.generic]) -> Sketch:
        used = np.empty((self.fields, self.capacity - self.room), np.int64)
        kernels.used_slots(self.table, used)
        pos, neg = used[kernels.COUNTS] >> 32 & MOST_ROWS, used[kernels.COUNTS] & MOST_ROWS
        if not self.level:
            scores = used[kernels.TAG].astype(f"i{dtype.itemsize}").view(dtype)
            return Sketch(0, Block(scale.keys(scores), pos, neg))
        ends = used[kernels.LEAST :] ^ scale.flip
        firsts, lasts = ends[::-1] if scale.flip else ends
        return Sketch(self.level, Block(lasts, pos, neg, firsts=firsts))


def has_few_scores(sample: Array, rows: int, threads: int = 1) -> bool:
    """Whether a tally pays. Each thread has a table, and they are joined on one thread."""
    rows_per_score = ROWS_PER_SCORE * max(1, threads / 2)
    return estimated_distinct(sample) <= min(FEW, rows / rows_per_score)


def _likely_level(sample: Array, rows: int) -> int:
    """The sketch's level, or the one below it."""
    scale = Scale(sample.dtype.name, "lower")
    levels = min(SAMPLED_LEVELS, (rows // len(sample)).bit_length() - 1)
    counts = sketch.bucket_counts(scale.keys(sample), scale)
    return int((counts * 2**levels <= 1.2 * sketch.BUCKETS).argmax()) - levels


def tallied(source: Source, metadata: Metadata, sample: Array) -> Summary | None:
    rows = source.rows or 0
    threads = min(source.threads, 2 * source.budget.share // costs.TALLYING_THREAD)
    if has_few_scores(sample, rows):
        # Nearly empty, so that few scores collide.
        distinct = estimated_distinct(sample)
        level, slots = 0, min(4 * FEW, 64 * int(distinct))
        threads = min(threads, int(3 * rows / (ROWS_PER_SCORE * distinct)))
    elif metadata.approximate and (level := _likely_level(sample, rows)) > 0:
        slots = 4 * sketch.BUCKETS
    else:
        return None
    if not threads or rows > MOST_ROWS:
        return None
    start = functools.partial(
        _Tally, level, 1 << (slots - 1).bit_length(), metadata.scale.direction
    )
    try:
        tallies = source.fold(start, _Tally.add, threads)
    except _Full:
        return None
    if not (scales := {scale for each in tallies for scale in each.scales}):
        return None
    scale = functools.reduce(Scale.widened, scales)
    pieces = list(in_order(lambda each: each.sketch(scale, sample.dtype), tallies, len(tallies)))
    joined = sketch.joined(pieces, scale, None if metadata.approximate else rows)
    if joined.level == level > 0 and not sketch.is_finest(joined, scale):
        return None
    positives, negatives = int(joined.block.pos.sum()), int(joined.block.neg.sum())
    metadata = dataclasses.replace(
        metadata,
        scale=scale,
        labels=source.labels,
        rows=positives + negatives,
        dropped=sum(each.dropped for each in tallies),
        filtered=sum(each.filtered for each in tallies),
        positive_rows=positives,
        negative_rows=negatives,
    )
    return Summary(metadata, OneBlock(joined.block), source.options, source.budget, joined.level)
