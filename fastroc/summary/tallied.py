"""Summaries of unweighted rows in memory that need no sort: few distinct scores, or a sketch."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from fastroc.inputs.batches import Batch
from fastroc.inputs.scale import Scale
from fastroc.inputs.source import Source
from fastroc.kernels import tally as kernels
from fastroc.kernels.jit import Array
from fastroc.summary import sketch
from fastroc.summary.block import Block
from fastroc.summary.facts import Facts
from fastroc.summary.sample import estimated_distinct
from fastroc.summary.sketch import Sketch
from fastroc.summary.summary import OneBlock, Summary

FEW = 1 << 14  # distinct scores whose table stays in the cache
TABLE_BYTES = 16 << 20  # the largest table, of which each thread has one


class _TooManyScores(Exception):
    pass


class _Tally:
    """One thread's counts."""

    def __init__(self, approximate: bool, direction: str, column: int) -> None:
        self.approximate, self.direction, self.column = approximate, direction, column
        self.scales: set[Scale] = set()
        self.level = self.dropped = 0
        self.done: Sketch | None = None
        self._clear()

    def _clear(self) -> None:
        # A sketch starts small, since its first table only finds the level.
        self.room = (
            (2 * sketch.BUCKETS if self.level else sketch.BUCKETS + 1) if self.approximate else FEW
        )
        self.table = np.zeros(kernels.SLOT << (2 * self.room).bit_length(), np.int64)
        self.table[kernels.LEAST :: kernels.SLOT] = 1

    def add(self, batch: Batch) -> None:
        scores, positive = batch.scores[self.column], batch.positive
        self.dropped += batch.dropped
        while len(scores):
            scale = Scale.of(scores, batch.types[self.column], self.direction)
            self.scales.add(scale)
            counted, self.room = kernels.tally(
                scores, positive, self.level, scale.floats, self.table, self.room
            )
            scores, positive = scores[counted:], positive[counted:]
            if len(scores):
                if not self.approximate:
                    raise _TooManyScores
                self.done = sketch.joined(self.sketches(scale), scale)
                self.level = self.done.level
                self._clear()

    def sketches(self, scale: Scale) -> list[Sketch]:
        slots = self.table.reshape(-1, kernels.SLOT)
        used = slots.take(np.flatnonzero(slots[:, kernels.LEAST] <= slots[:, kernels.MOST]), axis=0)
        ends = [used[:, end] ^ scale.flip for end in (kernels.LEAST, kernels.MOST)]
        firsts, lasts = ends[::-1] if scale.flip else ends
        block = Block(lasts, used[:, kernels.POSITIVES], used[:, kernels.NEGATIVES], firsts=firsts)
        return [*filter(None, [self.done]), Sketch(self.level, block)]


def has_few_scores(sample: Array) -> bool:
    return estimated_distinct(sample) <= FEW * 0.75


def tallied(source: Source, column: int, facts: Facts, sample: Array) -> Summary | None:
    """The summary, or None if the scores are too many for an exact tally."""
    if not facts.approximate and not has_few_scores(sample):
        return None
    threads = min(source.threads, source.budget.share // (2 * TABLE_BYTES))
    if not threads:
        return None
    start = functools.partial(_Tally, facts.approximate, facts.scale.direction, column)
    try:
        tallies: Sequence[_Tally] = source.fold(lambda parts: start(), _Tally.add, threads)
    except _TooManyScores:
        return None
    scale = functools.reduce(
        Scale.widened, {scale for each in tallies for scale in each.scales} or [facts.scale]
    )
    pieces = [piece for each in tallies for piece in each.sketches(scale)]
    level, block = sketch.joined(pieces, scale, None if facts.approximate else FEW * threads)
    positives, negatives = int(block.pos.sum()), int(block.neg.sum())
    facts = dataclasses.replace(
        facts,
        scale=scale,
        labels=source.labels,
        rows=positives + negatives,
        dropped=sum(each.dropped for each in tallies),
        positive_rows=positives,
        negative_rows=negatives,
    )
    return Summary(facts, OneBlock(block), source.options, source.budget, level)
