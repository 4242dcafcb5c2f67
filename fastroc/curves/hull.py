"""The ROC convex hull, and its dual, the cost curve (Drummond and Holte 2006)."""

from __future__ import annotations

import numpy as np

from fastroc.core.records import CostCurve
from fastroc.curves.points import Points
from fastroc.kernels.stats.hull import upper_hull
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Mass
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


def _corners(points: Segments | Points, total: Mass) -> Points:
    x, y = points.fp, points.tp
    if x.dtype.kind == "f" or total.pos * total.neg >= 2**63:
        x, y = x * unit_of(total.neg), y * unit_of(total.pos)
    rows = np.empty(len(x), np.int64)
    return Points.of(points, rows[: upper_hull(x, y, rows)])


def _segment_corners(segment: Segments) -> Points:
    return _corners(segment, segment.whole)


def hull_points(summary: Summary) -> Points:
    summary.require_exact("the convex hull")
    summary.require_classes()
    points = Points.joined([Points.origin(summary), *summary.map(_segment_corners)])
    return _corners(points, summary.total)


def cost_curve(summary: Summary) -> CostCurve:
    """Each edge of the hull is the operating condition at which its two ends cost the same."""
    points = hull_points(summary)
    fpr, fnr = points.fp / summary.total.neg, points.fn / summary.total.pos
    run, rise = np.diff(fpr), -np.diff(fnr)
    sloped = np.flatnonzero((run > 0) & (rise > 0))
    x = run[sloped] / (run[sloped] + rise[sloped])
    cost = x * fnr[sloped] + (1 - x) * fpr[sloped]
    return CostCurve(np.concatenate([[0], x, [1]]), np.concatenate([[0], cost, [0]]))
