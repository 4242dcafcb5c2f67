"""Exact binomial statements about a rate (Clopper and Pearson 1934)."""

from __future__ import annotations

import bisect
import math

from fastroc.core.errors import InputError, Option
from fastroc.inference.estimate import Estimate


def require_counts(weight_kind: str | None) -> None:
    if weight_kind == "sampling":
        raise InputError(
            "exact binomial bounds need counted rows, so they do not hold with ",
            Option("weight_kind", "sampling"),
        )


def upper_bound(part: float, whole: float, confidence: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(part + 1, whole - part, confidence)) if part < whole else 1.0


def rate_interval(part: float, whole: float, level: float) -> Estimate:
    from scipy.special import betaincinv

    if not whole:
        return Estimate(math.nan, 0.0, 1.0, math.nan, level, "exact binomial")
    rate, tail = part / whole, (1 - level) / 2
    low = float(betaincinv(part, whole - part + 1, tail)) if part else 0.0
    error = math.sqrt(rate * (1 - rate) / whole)
    return Estimate(rate, low, upper_bound(part, whole, 1 - tail), error, level, "exact binomial")


def most_errors(rows: float, rate: float, confidence: float) -> int:
    """The most errors that still show the true rate to be at most `rate`; -1 if none do.

    This is the order-statistic rule of Tong, Feng and Li (2018).
    """
    counts = range(int(rows) + 1)
    return bisect.bisect_right(counts, rate, key=lambda k: upper_bound(k, rows, confidence)) - 1
