"""Tests of the difference between two figures, and their table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.tables import arrow_table, readable
from fastroc.core.types import Array
from fastroc.inference.influence import Paired
from fastroc.inference.intervals import normal_quantile

FEW_ROWS = 30  # in a class, below which DeLong's test finds a difference too often


class Difference(NamedTuple):
    auc: float
    other_auc: float
    difference: float
    low: float
    high: float
    z: float
    p_value: float


def of_paired(value: float, other: float, test: Paired, level: float, cautious: bool) -> Difference:
    """`z` is the normal deviate that has the test's p-value."""
    with np.errstate(all="ignore"):
        (low, high), p_value = test.bounds(level, cautious), test.p_value(cautious).item()
    z = NormalDist().inv_cdf(max(p_value / 2, 5e-324)) if p_value < 1 else 0.0
    gap = value - other
    return Difference(
        value, other, gap, low.item(), high.item(), math.copysign(z, gap) if z else 0.0, p_value
    )


def z_test(value: float, other: float, test: Paired, level: float, cautious: bool) -> Difference:
    """DeLong's test as pROC has it, where there are enough rows for it to hold.

    A cautious one is never surer than it would be with no variance at all.
    """
    if test.unseen.item() or test.basis.item() < FEW_ROWS:
        return of_paired(value, other, test, level, cautious)
    gap, error, span = value - other, test.std_error.item(), float(test.span)
    reach = normal_quantile(level) * error
    low, high, z = max(-span, gap - reach), min(span, gap + reach), gap / error
    plain = Difference(value, other, gap, low, high, z, math.erfc(abs(z) / 2**0.5))
    if not cautious:
        return plain
    without = test._replace(variance=test.variance._replace(total=np.zeros(1)))
    wary = of_paired(value, other, without, level, True)
    return max(plain, wary, key=lambda each: each.p_value)._replace(
        low=min(low, wary.low), high=max(high, wary.high)
    )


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


class Holm:
    """P-values that allow for all the tests of a family (Holm 1979)."""

    def __init__(self, p_values: Array) -> None:
        self._sorted = np.sort(p_values)
        stepped = np.maximum.accumulate(self._sorted * np.arange(len(p_values), 0, -1))
        self._adjusted = np.append(np.minimum(stepped, 1), np.nan)

    def adjusted(self, p_values: Array) -> Array:
        """Of some of the family. NaN stays NaN."""
        return np.asarray(self._adjusted.take(self._sorted.searchsorted(p_values)))


def holm(p_values: Array) -> Array:
    return Holm(p_values).adjusted(p_values)


def table_of(pairs: Sequence[tuple[str, str]], tests: Sequence[Difference]) -> pa.Table:
    from fastroc.core.arrays import from_texts

    columns = dict(zip(Difference._fields, np.array(tests).T.copy(), strict=True))
    table = arrow_table({**columns, "p_adjusted": holm(columns["p_value"])})
    for i, name in enumerate(("model", "other")):
        table = table.add_column(i, name, from_texts(pair[i] for pair in pairs).cast(pa.string()))
    return readable(table, "Differences: each model less the other")
