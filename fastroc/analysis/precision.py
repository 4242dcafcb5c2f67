"""Areas under the precision-recall curve."""

from __future__ import annotations

import numpy as np

from fastroc.analysis.sums import Part, part_sum, unit_of, whole_sum
from fastroc.kernels.jit import Array
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary


def _gains(span: Span) -> tuple[Array, Array]:
    """Where recall rises: by how much, and the precision there."""
    rows = np.flatnonzero(span.pos > 0)
    tp = span.tp[rows]
    return span.pos[rows] * unit_of(span.total.pos), tp / (tp + span.fp[rows])


def precision_steps(span: Span) -> Part:
    gain, precision = _gains(span)
    return part_sum(gain * precision)


def _share(summary: Summary, parts: list[Part]) -> float:
    return min(1.0, whole_sum(parts) / float(summary.total.pos * unit_of(summary.total.pos)))


def average_precision(summary: Summary) -> float:
    summary.require_exact("the average precision")
    summary.require_classes()
    return _share(summary, summary.parts(precision_steps))


def interpolated_area(summary: Summary) -> float:
    """Trapezoids through the best precision at each recall, from precision 1 at recall 0."""
    summary.require_exact("the precision-recall area")
    summary.require_classes()
    parts, before = list(summary.parts(precision_steps)), 1.0
    for first_gain, inner, last in filter(None, summary.map(_left_edges)):
        parts += [inner, (first_gain * before, 0.0)]
        before = last
    return _share(summary, [(total / 2, lost / 2) for total, lost in parts])


def _left_edges(span: Span) -> tuple[float, Part, float] | None:
    gain, precision = _gains(span)
    if not len(gain):
        return None
    return float(gain[0]), part_sum(gain[1:] * precision[:-1]), float(precision[-1])
