"""Areas under the precision-recall curve."""

from __future__ import annotations

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary
from fastroc.summary.sums import Part, part_sum, whole_sum


def precision_steps(span: Span) -> Part:
    rows = np.flatnonzero(span.pos > 0)
    tp = span.tp[rows]
    return part_sum(span.pos[rows] * unit_of(span.total.pos) * (tp / (tp + span.fp[rows])))


def average_precision(summary: Summary) -> float:
    summary.require_exact("the average precision")
    summary.require_classes()
    positives = float(summary.total.pos * unit_of(summary.total.pos))
    return min(1.0, whole_sum(summary.parts(precision_steps)) / positives)


def interpolated_area(summary: Summary) -> float:
    """Trapezoids through the best precision at each recall, from precision 1 at recall 0.

    A step of more than two positives gets a point for each (Davis and Goadrich 2006).
    """
    summary.require_exact("the precision-recall area")
    summary.require_classes()
    if summary.metadata.weighted and summary.metadata.weight_kind != "counts":
        raise InputError("this area steps row by row, so needs ", Option("weight_kind", "counts"))
    parts, before = [], np.zeros(2)
    for first, inner, last in filter(None, summary.map(_inner_trapezoids)):
        parts += [inner, _trapezoids(*np.stack([before, first], axis=1))]
        before = last
    return min(1.0, whole_sum(parts) / float(summary.total.pos))


def _inner_trapezoids(span: Span) -> tuple[Array, Part, Array] | None:
    points = np.stack([span.tp, span.fp], dtype=np.float64)[:, span.pos > 0]
    return (points[:, 0], _trapezoids(*points), points[:, -1]) if points.size else None


def _trapezoids(tp: Array, fp: Array) -> Part:
    precision = np.divide(tp, tp + fp, out=np.ones(len(tp)), where=tp > 0)
    gain, before, after = np.diff(tp), precision[:-1], precision[1:]
    areas = gain * (before + after) / 2
    if len(wide := np.flatnonzero(gain > 2)):
        # The x-th positive has the precision (tp + x) / (rate * (start + x)).
        gain, rate = gain[wide], 1 + np.diff(fp)[wide] / gain[wide]
        start = (tp + fp)[wide] / rate
        precisions = (gain + (tp[wide] - start) * _harmonic(start + 1, gain)) / rate
        areas[wide] = precisions + (before - after)[wide] / 2
    return part_sum(areas)


def _harmonic(first: Array, count: Array) -> Array:
    """1 / first + 1 / (first + 1) + ..., for `count` terms."""
    from scipy.special import digamma

    end = first + count
    far = np.log1p(count / first) + count / (2 * first * end) + (first**-2 - end**-2) / 12
    near = digamma(end) - digamma(first)  # which cancels far out
    return np.asarray(np.where(first > 1000, far, near))
