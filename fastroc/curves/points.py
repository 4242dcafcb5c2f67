"""Points of the curve: the confusion tables that chosen thresholds give."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.curves.confusion import Confusion, Setting
from fastroc.inputs.scale import LEAST_KEY, plain_threshold
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


class Points(NamedTuple):
    keys: Array
    tp: Array
    fp: Array
    tn: Array
    fn: Array

    @classmethod
    def of(cls, source: Segments | Points, rows: object = slice(None)) -> Points:
        return cls(*(getattr(source, name)[rows] for name in cls._fields))

    @classmethod
    def joined(cls, parts: Iterable[Points]) -> Points:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def origin(cls, summary: Summary) -> Points:
        """The point at which nothing is flagged. Its key means nothing."""
        zero, (pos, neg) = np.zeros(1, summary.above.dtype), summary.total
        return cls(np.zeros(1, np.int64), zero, zero, zero + neg, zero + pos)

    def confusion(self, summary: Summary, row: int, threshold: object, strict: bool) -> Confusion:
        tp, fp, tn, fn = (column.item(row) for column in self[1:])
        shares = not len(summary) or all(0 <= end <= 1 for end in summary.score_range)
        shares = shares and not summary.scale.categories
        return Confusion(threshold, strict, tp, fp, tn, fn, Setting.of(summary.metadata, shares))


def points_at(summary: Summary, thresholds: Sequence[Any], strict: bool) -> Points:
    """A point for each threshold, in their order. Only the blocks that hold them are read."""
    lasts = [summary.scale.last_flagged(threshold, strict) for threshold in thresholds]
    keys = np.array([max(last, LEAST_KEY) for last in lasts], np.int64)
    blocks = summary.store.firsts.searchsorted(keys, "right") - 1
    blocks[[last < LEAST_KEY for last in lasts]] = -1
    inside = np.flatnonzero(blocks >= 0)
    distinct, places = np.unique(keys[inside], return_inverse=True)
    wanted = np.unique(blocks[inside])
    limits = np.append(distinct.searchsorted(summary.store.firsts[wanted]), len(distinct))
    question = functools.partial(_points_at, distinct, summary.store.firsts[wanted], limits)
    found = Points.joined([Points.origin(summary), *summary.map(question, wanted.tolist())])
    rows = np.zeros(len(keys), np.int64)
    rows[inside] = places + 1
    return Points.of(found, rows)


def _points_at(keys: Array, firsts: Array, limits: Array, segment: Segments) -> Points:
    block = firsts.searchsorted(segment.keys[0], "right") - 1
    keys = keys[limits[block] : limits[block + 1]]
    rows = segment.keys.searchsorted(keys, "right")
    if (starts := segment.block.firsts) is not None:
        split = rows[starts.searchsorted(keys, "right") > rows]
        if len(split):
            raise InputError(
                "an approximate summary has no exact counts at this threshold: use the nearby ",
                Option("threshold", segment.scale.score(segment.keys[split[0]])),
                ", or build it without ",
                Option("approximate", True),
            )
    return Points.of(segment, rows - 1)


def confusion_at(summary: Summary, threshold: object, strict: bool) -> Confusion:
    threshold = plain_threshold(threshold)
    return points_at(summary, [threshold], strict).confusion(summary, 0, threshold, strict)
