"""From an AUC and its variance to an interval."""

from __future__ import annotations

import math
from statistics import NormalDist

from fastroc.inference.delong import Spread
from fastroc.inference.estimate import Estimate

METHODS = ("wilson", "logit", "delong")

# The prior of the "wilson" method: this much squared deviation that the sample has not shown.
# One row whose placement is off by a half adds twice as much. See benchmarks/simulate_coverage.py.
UNSEEN_SQUARES = 1 / 8


def normal_quantile(level: float) -> float:
    """The standard errors on each side of an interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def unseen_share(rows: float, level: float) -> float:
    """The largest share of a class that a sample of this size may have missed altogether."""
    return -math.expm1(math.log((1 - level) / 2) / rows)


def implied_error(value: float, low: float, high: float, level: float) -> float:
    """A standard error for an interval that was found without one."""
    quantile = normal_quantile(level)
    return max(value - low, high - value) / quantile if quantile else math.inf


def auc_estimate(auc: float, spread: Spread, level: float, method: str) -> Estimate:
    """Any method but "wilson" and "logit" is symmetric."""
    if spread.unknown or not 0 < auc < 1:
        unseen = unseen_share(spread.rows, level)
        low, high = auc - unseen * auc, auc + unseen * (1 - auc)
        return Estimate(auc, low, high, implied_error(auc, low, high, level), level, "unseen rows")
    error, quantile = math.sqrt(spread.variance), normal_quantile(level)
    if method == "wilson":
        low, high = _wilson(auc, spread, quantile)
    elif method == "logit":
        shrink = math.exp(-min(700, quantile * error / (auc * (1 - auc))))
        low, high = auc * shrink / (auc * shrink + (1 - auc)), auc / (auc + (1 - auc) * shrink)
    else:
        low, high = max(0.0, auc - quantile * error), min(1.0, auc + quantile * error)
    return Estimate(auc, min(low, auc), max(high, auc), error, level, method)


def _wilson(auc: float, spread: Spread, quantile: float) -> tuple[float, float]:
    """Wilson's (1927) interval, for as many coin tosses as would vary as much as the AUC.

    Where the sample holds few errors, that number falls toward the rows of the smaller class,
    which is the worst case for any scores.
    """
    prior = UNSEEN_SQUARES / spread.rows
    pull = quantile**2 * (spread.variance + prior / spread.rows) / (auc * (1 - auc) + prior)
    reach = pull / 2 + math.sqrt(pull * auc * (1 - auc) + pull**2 / 4)

    def lower(share: float) -> float:  # the smaller root, in a form that does not cancel
        return share * share / (share + reach)

    return lower(auc), 1 - lower(1 - auc)
