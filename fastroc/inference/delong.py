"""The variance of one AUC (DeLong, DeLong and Clarke-Pearson 1988).

A row's placement is the share of the other class above it. The variance of the AUC is the sum,
over the two classes, of the variance of the mean placement.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inference.variance import Variance
from fastroc.kernels.stats.sums import rank_moments
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


def _doubled_ranks(segment: Segments, side: int) -> tuple[int, int]:
    """For one class (0 is positive), sum twice the other class's rows above each of its rows.

    Returns that sum and the sum of the squares; both are exact.
    """
    counts, others = (segment.neg, segment.pos) if side else (segment.pos, segment.neg)
    rows, other_rows = int(counts.sum()), int(others.sum())
    if rows * (2 * other_rows) ** 2 < 2**63:
        first, second = rank_moments(counts, others)
    else:
        first, second = rank_moments.function(counts.astype(object), others.astype(object))
    offset = 2 * segment.above.item(1 - side)
    return first + rows * offset, second + 2 * offset * first + rows * offset**2


def placement_moments(segment: Segments) -> list[Any]:
    """For each class: exact sums or, with weights, moments by weight and by squared weight."""
    if not segment.weighted:
        return [_doubled_ranks(segment, side) for side in (0, 1)]
    placements = (
        (segment.fp - segment.neg / 2) / segment.whole.neg,
        (segment.tp - segment.pos / 2) / segment.whole.pos,
    )
    moments = []
    for side, total in enumerate(segment.whole):
        squares: Any = segment.block[3 + side]
        with np.errstate(all="ignore"):  # squares may be out of range; `class_rows` says so
            shares = (segment.pos, segment.neg)[side] / total, squares / total / total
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


def effective_rows(squared_shares: float) -> float:
    """As many equal rows would give a mean of the same variance (Kish 1965)."""
    if not 0 < squared_shares < math.inf:
        raise InputError(
            "the weights are too large or too small to square: multiply them all by a constant"
        )
    return 1 / squared_shares


def require_two(sizes: tuple[float, float], unit: str) -> None:
    for name, size in zip(("positive", "negative"), sizes, strict=True):
        if size < 2 - 1e-9:
            raise InputError(
                f"uncertainty needs at least 2 {unit} of each class, and the {name} class has "
                f"only {size:.3g}"
            )


def class_rows(summary: Summary, weight_kind: str | None) -> tuple[float, float]:
    """The independent rows of each class. Refuses a summary that cannot show its uncertainty."""
    summary.require_exact("an interval or a test")
    summary.require_classes()
    if weight_kind != "sampling":
        require_two(summary.total, "rows")
        return summary.total
    parts = summary.parts(placement_moments)
    pos, neg = (effective_rows(sum(part[side][1][0] for part in parts)) for side in (0, 1))
    require_two((pos, neg), "effective rows (the squared sum of weights over the sum of squares)")
    return pos, neg


def class_variances(summary: Summary, weight_kind: str | None) -> tuple[float, float]:
    """What the positives and the negatives add to the variance."""
    class_rows(summary, weight_kind)
    parts = summary.parts(placement_moments)
    rows = summary.metadata.positive_rows, summary.metadata.negative_rows
    variances = []
    for side, size in enumerate(summary.total):
        own = [part[side] for part in parts]
        if not summary.metadata.weighted:
            first, second = map(sum, zip(*own, strict=True))
            divisor = size**2 * (size - 1) * (2 * summary.total[1 - side]) ** 2
            variances.append((size * second - first**2) / divisor)
            continue
        by_weight, by_square = zip(*own, strict=True)
        origin = max(by_weight)[1]
        mean = origin + math.fsum(weight * (m - origin) for weight, m, _ in by_weight)
        used = by_weight if weight_kind == "counts" else by_square
        squares = math.fsum(inner + weight * (m - mean) ** 2 for weight, m, inner in used)
        variances.append(squares * correction(weight_kind, size, rows[side]))
    return variances[0], variances[1]


def correction(weight_kind: str | None, mass: float, rows: int) -> float:
    """Turns squared deviations into the variance of their mean.

    They are summed by each row's share of the mass or, for sampling weights, by its square.
    """
    return rows / (rows - 1) if weight_kind == "sampling" else 1 / (mass - 1)


def variance_of(summary: Summary, weight_kind: str | None) -> Variance:
    """Its `noise` is left out, since no interval of one AUC needs it."""
    metadata, (pos, neg) = summary.metadata, class_variances(summary, weight_kind)
    is_sampled = weight_kind == "sampling"
    rows = (metadata.positive_rows, metadata.negative_rows) if is_sampled else summary.total
    squares = pos * (1 - 1 / rows[0]) + neg * (1 - 1 / rows[1])
    return Variance(*np.array([[squares], [math.nan], [pos + neg], [pos]]))
