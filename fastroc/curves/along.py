"""Measures along the curve, as columns: the threshold first, then one for each measure."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import Option
from fastroc.core.options import require_count
from fastroc.core.types import Array
from fastroc.curves.points import Points, points_at
from fastroc.curves.thinning import thinned_points
from fastroc.execution import costs
from fastroc.execution.threads import in_order, thread_count
from fastroc.figures.measures import Cells, Parameters, measure
from fastroc.inputs.scale import Scale, plain_threshold
from fastroc.kernels.count.tracing import trace_roc
from fastroc.summary.block import Block, Mass
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

Columns = list[Array]
LEAST_CHECKED = 1 << 15  # points: fewer fit in any memory limit
_NOTHING = Mass(0, 0)


class Question(NamedTuple):
    names: tuple[str, ...]  # main names
    parameters: Parameters = Parameters()

    def answer(self, source: Segments | Points, thresholds: Array, total: Mass) -> Columns:
        cells = Cells(source, self.parameters, thresholds, total)
        return [thresholds, *(measure(name, cells) for name in self.names)]


def _thresholds(scale: Scale, keys: Array) -> Array:
    return scale.shown(keys).astype(scale.threshold_dtype, copy=False)


def _can_trace(block: Block, scale: Scale, total: Mass) -> bool:
    """Whether one kernel gives the usual curve, in a third of the time of any other measures."""
    return bool(block.pos.dtype.kind == "i" and total.pos and total.neg and scale.floats)


def _traced(block: Block, scale: Scale, above: Mass, total: Mass, origin: bool) -> Columns:
    points = len(block.keys) + origin
    scores, fpr, tpr = np.empty(points), np.empty(points), np.empty(points)
    trace_roc(block.keys, block.pos, block.neg, scale.flip, *above, *total, scores, fpr, tpr)
    return [scores if scale.plain == "d" else scores.astype(scale.threshold_dtype), fpr, tpr]


def small_roc(summary: Summary) -> Columns | None:
    """The usual curve at once, if the summary is one small block."""
    block, scale, total = summary.only_block, summary.scale, summary.total
    if block is None or len(block.keys) >= LEAST_CHECKED or not _can_trace(block, scale, total):
        return None
    return _traced(block, scale, _NOTHING, total, True)


def _of_segment(question: Question, segment: Segments) -> Columns:
    if question.names == ("fpr", "tpr") and _can_trace(segment.block, segment.scale, segment.whole):
        return _traced(
            segment.block,
            segment.scale,
            Mass(*segment.above[:, 0].tolist()),
            segment.whole,
            origin=False,
        )
    return question.answer(segment, _thresholds(segment.scale, segment.keys), segment.whole)


def of_points(summary: Summary, question: Question, points: Points) -> Columns:
    """The columns of points that begin with the origin."""
    thresholds = _thresholds(summary.scale, points.keys)
    thresholds[0] = summary.scale.origin
    return question.answer(points, thresholds, summary.total)


def in_pieces(summary: Summary, question: Question) -> Iterator[Columns]:
    origin = of_points(summary, question, Points.origin(summary))
    pieces = summary.map(functools.partial(_of_segment, question))
    first = next(pieces, None)
    yield origin if first is None else list(map(np.append, origin, first))
    yield from pieces


def whole(summary: Summary, question: Question, max_points: int | None = None) -> Columns:
    budget, most = summary.budget, summary.store.entries + 1
    if max_points is not None:
        require_count("max_points", max_points, 2)
        if max_points < most:
            budget.require(
                max_points * costs.THINNED_POINT, "the curve", " or lower ", Option("max_points")
            )
            return of_points(summary, question, thinned_points(summary, max_points))
    size = 8 * len(question.names) + (costs.LARGE_THRESHOLD if summary.scale.large else 8)
    columns: Columns = []
    filled = 0

    def placed() -> Iterator[tuple[slice, Columns]]:
        nonlocal columns, filled
        for piece in in_pieces(summary, question):
            start, filled = filled, filled + len(piece[0])
            budget.require(
                filled * size,
                "the whole curve",
                ", thin it with ",
                Option("max_points"),
                ", take it in pieces with iter_curve or iter_measures, or save the summary",
            )
            # Pages that ties leave unused are never touched, and cost nothing.
            columns = columns or [np.empty(min(most, budget.room // size), c.dtype) for c in piece]
            yield slice(start, filled), piece

    def copy(job: tuple[slice, Columns]) -> None:
        for column, values in zip(columns, job[1], strict=True):
            column[job[0]] = values

    # Filling fresh pages takes as long as the measures do.
    threads = min(
        thread_count(summary.options.threads, most), 1 + budget.share // costs.COPYING_THREAD
    )
    list(in_order(copy, placed(), threads))
    for column in columns:
        column.resize(filled, refcheck=False)
    return columns


def at_thresholds(
    summary: Summary, question: Question, thresholds: Sequence[Any], strict: bool
) -> Columns:
    given = list(map(plain_threshold, thresholds))
    points = points_at(summary, given, strict)
    exact = all(isinstance(t, int) for t in given) and summary.scale.large
    shown = np.array(given, object if exact or summary.scale.categories else np.float64)
    return question.answer(points, shown, summary.total)
