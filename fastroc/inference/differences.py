"""Tests of the difference between two figures, and their table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.tables import arrow_table
from fastroc.core.types import Array
from fastroc.inference.delong import Spread
from fastroc.inference.intervals import normal_quantile, unseen_share

FEW_ROWS = 5  # in a class, below which a variance means little


class Difference(NamedTuple):
    auc: float
    other_auc: float
    difference: float
    low: float
    high: float
    z: float
    p_value: float


def paired_test(
    value: float, other: float, spread: Spread, level: float, span: float, cautious: bool
) -> Difference:
    """A z test. `span` is how far apart two such figures can be.

    A cautious one is never surer than it would be with no variance at all.
    """
    gap = value - other
    low, high, z, p_value = _without_variance(gap, spread.rows, level, span)
    if not spread.unknown:
        error = math.sqrt(spread.variance)
        reach, allowing = normal_quantile(level) * error, cautious or spread.rows < FEW_ROWS
        low = max(-span, min(gap - reach, low if allowing else gap))
        high = min(span, max(gap + reach, high if allowing else gap))
        if not allowing or abs(gap / error) < abs(z):
            z, p_value = gap / error, math.erfc(abs(gap / error) / 2**0.5)
    return Difference(value, other, gap, low, high, z, p_value)


def _without_variance(
    gap: float, rows: float, level: float, span: float
) -> tuple[float, float, float, float]:
    """Every row tells the same story, but rows that the sample missed may tell the opposite.

    The p-value is that of the level at which the interval reaches 0.
    """
    unseen = unseen_share(rows, level)
    p_value = min(1.0, 2 * math.exp(-rows * math.log1p(abs(gap) / span)))
    z = math.copysign(NormalDist().inv_cdf(max(p_value / 2, 5e-324)), gap) if p_value < 1 else 0.0
    return gap - unseen * (span + gap), gap + unseen * (span - gap), z, p_value


def welch_freedom(variances: Sequence[float], rows: Sequence[float]) -> float:
    return 1 / sum(
        (v / sum(variances)) ** 2 / (n - 1) for v, n in zip(variances, rows, strict=True)
    )


def unpaired_test(
    values: Sequence[float], errors: Sequence[float], rows: Sequence[float], level: float
) -> Difference:
    """Welch's t test."""
    from scipy.special import stdtr, stdtrit

    freedom = welch_freedom([error**2 for error in errors], rows)
    gap, error = values[0] - values[1], math.hypot(*errors)
    reach = -float(stdtrit(freedom, (1 - level) / 2)) * error
    p_value = 2 * float(stdtr(freedom, -abs(gap) / error))
    low, high = max(-1.0, gap - reach), min(1.0, gap + reach)
    return Difference(values[0], values[1], gap, low, high, gap / error, p_value)


def holm(p_values: Array) -> Array:
    """P-values that allow for all the tests made (Holm 1979)."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def table_of(pairs: Sequence[tuple[str, str]], tests: Sequence[Difference]) -> Any:
    import pyarrow as pa

    columns = dict(zip(Difference._fields, np.array(tests).T.copy(), strict=True))
    table = arrow_table({**columns, "p_adjusted": holm(columns["p_value"])})
    for i, name in enumerate(("model", "other")):
        table = table.add_column(i, name, pa.array([pair[i] for pair in pairs], pa.string()))
    return table
