"""The variance of one AUC (DeLong, DeLong and Clarke-Pearson 1988).

A row's placement is the share of the other class above it. The variance of the AUC is the sum,
over the two classes, of the variance of the mean placement.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fastroc.analysis.area import doubled_ranks
from fastroc.kernels.jit import Array
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary


def placement_moments(span: Span) -> list[Any]:
    """For each class: exact sums or, with weights, moments by weight and by squared weight."""
    if not span.weighted:
        return [doubled_ranks(span, side, 2) for side in (0, 1)]
    placements = (
        (span.fp - span.neg / 2) / span.total.neg,
        (span.tp - span.pos / 2) / span.total.pos,
    )
    moments = []
    for side, total in enumerate(span.total):
        squares: Any = span.block[3 + side]
        with np.errstate(all="ignore"):  # squares may be out of range; `class_variances` says so
            shares = (span.pos, span.neg)[side] / total, squares / total / total
            moments.append([_moments(share, placements[side]) for share in shares])
    return moments


def _moments(weights: Array, values: Array) -> tuple[float, float, float]:
    """The weight, the mean, and the weighted squares about that mean."""
    weight = float(weights.sum())
    if not weight:
        return 0.0, 0.0, 0.0
    origin = values[weights.argmax()]  # so that equal values give exactly 0
    mean = float(origin + (weights * (values - origin)).sum() / weight)
    return weight, mean, float((weights * (values - mean) ** 2).sum())


def class_variances(summary: Summary, weight_kind: str | None) -> tuple[float, float]:
    """What the positives and the negatives add to the variance; NaN where that is undefined."""
    parts = summary.parts(placement_moments)
    rows = summary.facts.positive_rows, summary.facts.negative_rows
    variances = []
    for side, size in enumerate(summary.total):
        own = [part[side] for part in parts]
        if not summary.facts.weighted:
            first, second = map(sum, zip(*own, strict=True))
            divisor = size**2 * (size - 1) * (2 * summary.total[1 - side]) ** 2
            variances.append((size * second - first**2) / divisor if divisor else math.nan)
            continue
        by_weight, by_square = zip(*own, strict=True)
        origin = max(by_weight)[1]
        mean = origin + math.fsum(weight * (m - origin) for weight, m, _ in by_weight)
        used, count = (by_weight, size) if weight_kind == "counts" else (by_square, rows[side])
        spread = math.fsum(inner + weight * (m - mean) ** 2 for weight, m, inner in used)
        usable = count > 1 and 0 < math.fsum(weight for weight, _, _ in used) < math.inf
        factor = 1 if weight_kind == "counts" else count
        variances.append(spread * factor / (count - 1) if usable else math.nan)
    return variances[0], variances[1]
