"""Choose few enough points to draw, with no visible change on linear or log axes.

The curve is cut into stretches of equal length, measured on both kinds of axis at once. Each
keeps its first and last point, so every jump and every corner beside one stays exact.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.curves.points import Points
from fastroc.summary.block import Mass
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


class _Ruler(NamedTuple):
    most: int
    total: Mass
    rows: Mass

    def stretches(self, points: Segments | Points, rows: Any = slice(None)) -> Array:
        length = np.zeros(len(points.keys[rows]))
        sides = (points.tp, points.fn), (points.fp, points.tn)
        for (done, left), total, count in zip(sides, self.total, self.rows, strict=True):
            if total:
                rate, step = done[rows] / total, 1 / count
                logit = np.log((rate + step) / (left[rows] / total + step)) / np.log1p(count)
                length += 0.35 * rate + 0.075 * (logit + 1)
        count = self.most // 2
        return np.maximum.accumulate(np.clip(length * count, 0, count - 1).astype(np.int64))

    def thinned(self, points: Segments | Points) -> Points:
        ends = self.stretches(points, [0, -1])
        if ends[0] == ends[1]:
            return Points.of(points, np.unique([0, len(points.keys) - 1]))
        changes = np.diff(self.stretches(points)) > 0
        return Points.of(points, np.append(True, changes) | np.append(changes, True))


def thinned_points(summary: Summary, most: int) -> Points:
    """At most `most` points, from the origin to the end; all of them if they are that few."""
    metadata = summary.metadata
    ruler = _Ruler(most, summary.total, Mass(metadata.positive_rows, metadata.negative_rows))
    parts, held, count = [Points.origin(summary)], 1, 1
    for entries, points in summary.map(functools.partial(_thinned, ruler)):
        parts.append(points)
        held, count = held + len(points.keys), count + entries
        if held > 2 * most:
            parts = [ruler.thinned(Points.joined(parts))]
            held = len(parts[0].keys)
    return Points.joined(parts) if count <= most else ruler.thinned(Points.joined(parts))


def _thinned(ruler: _Ruler, segment: Segments) -> tuple[int, Points]:
    return len(segment.keys), Points.of(segment) if len(
        segment.keys
    ) <= ruler.most else ruler.thinned(segment)
