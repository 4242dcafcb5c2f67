"""From an AUC and its variance to an interval."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np

from fastroc.core.types import Array
from fastroc.inference.delong import Spread
from fastroc.inference.estimate import Estimate

METHODS = ("wilson", "logit", "delong")

# The prior of the "wilson" method: this much squared deviation that the sample has not shown.
# One row whose placement is off by a half adds twice as much. See benchmarks/simulate_coverage.py.
UNSEEN_SQUARES = 1 / 8
# A weighted sample may also have missed its heaviest rows. So its prior is larger, its variance
# grows by WEIGHTED_DOUBT over its rows, and where it shows none, only a share of its rows count.
UNSEEN_WEIGHTED_SQUARES, WEIGHTED_DOUBT, WEIGHTED_SHARE = 0.6, 9, 2 / 3

Numbers = TypeVar("Numbers", float, Array)


def normal_quantile(level: float) -> float:
    """The standard errors on each side of an interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def unseen_share(rows: Numbers, level: float, sampled: bool = False) -> Numbers:
    """The largest share of a class that a sample of this size may have missed altogether."""
    share: Any = -np.expm1(math.log((1 - level) / 2) / (rows * WEIGHTED_SHARE if sampled else rows))
    return share if isinstance(rows, np.ndarray) else float(share)  # type: ignore[no-any-return]


def implied_error(value: float, low: float, high: float, level: float) -> float:
    """A standard error for an interval that was found without one."""
    quantile = normal_quantile(level)
    return max(value - low, high - value) / quantile if quantile else math.inf


def auc_estimate(auc: float, spread: Spread, level: float, method: str) -> Estimate:
    """Any method but "wilson" and "logit" is symmetric."""
    if spread.unknown or not 0 < auc < 1:
        unseen = unseen_share(spread.rows, level, spread.sampled)
        low, high = auc - unseen * auc, auc + unseen * (1 - auc)
        return Estimate(auc, low, high, implied_error(auc, low, high, level), level, "unseen rows")
    error, quantile = math.sqrt(spread.variance), normal_quantile(level)
    if method == "wilson":
        low, high = wilson(
            auc, quantile**2 * wilson_pull(auc, spread.variance, spread.rows, spread.sampled)
        )
    elif method == "logit":
        shrink = math.exp(-min(700, quantile * error / (auc * (1 - auc))))
        low, high = auc * shrink / (auc * shrink + (1 - auc)), auc / (auc + (1 - auc) * shrink)
    else:
        low, high = max(0.0, auc - quantile * error), min(1.0, auc + quantile * error)
    return Estimate(auc, min(low, auc), max(high, auc), error, level, method)


def wilson_pull(share: Numbers, variance: Numbers, rows: Numbers, sampled: bool) -> Numbers:
    """One over the number of coin tosses that would vary as much as this share.

    Where the sample holds few errors, that number falls toward `rows`, which is the worst case.
    """
    prior = (UNSEEN_WEIGHTED_SQUARES if sampled else UNSEEN_SQUARES) / rows
    pull: Numbers = (variance + prior / rows) / (share * (1 - share) + prior)
    return pull * (1 + sampled * WEIGHTED_DOUBT / rows)


def wilson(share: Numbers, pull: Numbers) -> tuple[Numbers, Numbers]:
    """Wilson's (1927) interval. `pull` is the squared quantile over the number of tosses."""
    reach = pull / 2 + (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    # The smaller roots, in a form that does not cancel.
    return share * share / (share + reach), 1 - (1 - share) * (1 - share) / (1 - share + reach)
