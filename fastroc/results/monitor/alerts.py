"""Whether a window is surely worse than its slice's reference. `docs/monitor.md` has the rule.

Arrays have an axis for the slices, one for the periods and one for the models. NaN marks what is
undefined, so callers silence numpy's warnings.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure
from fastroc.figures.support import Support
from fastroc.inference.intervals import Paired, Single
from fastroc.inference.variance import Variance
from fastroc.results.monitor.periods import LEAST_REFERENCE


class Spans(NamedTuple):
    """For each period, some periods: from `firsts`, and before `stops`."""

    firsts: Array
    stops: Array

    def sums(self, values: Array) -> Array:
        totals = np.concatenate([np.zeros_like(values[:, :1]), values.cumsum(axis=1)], axis=1)
        return np.asarray(totals[:, self.stops] - totals[:, self.firsts])


class Timeline(NamedTuple):
    windows: Spans
    references: Spans


class Judged(NamedTuple):
    reference: Array
    p_value: Array  # one-sided, for being worse by more than the margin
    is_new: Array  # where the reference has too few periods


def judged(
    figure: Figure,
    margin: float,
    timeline: Timeline,
    periods: Single,
    windows: Single,
    reference: Single | None,
) -> Judged:
    """`reference` is the figure of a fixed reference's rows, if there is one."""
    units = np.nan_to_num(periods.support.units)
    reference = reference or _earlier_windows(timeline.references, periods, windows)
    # Each period's own shift moves a figure by that period's share of it.
    own, others = (spans.sums(units**2) / spans.sums(units) ** 2 for spans in timeline)
    by_periods = _excess_variance(timeline.references, periods)
    # A shift may last for many periods. Windows show that, but are few, so they count half.
    by_windows = _excess_variance(timeline.references, windows) / own
    between = np.fmax(by_periods, (by_periods + by_windows) / 2) * (own + others)
    count = timeline.references.sums((units > 0).astype(np.int64))
    squares = windows.variance.squares + reference.variance.squares + between
    variance = Variance(
        squares, windows.variance.noise + reference.variance.noise, squares, squares
    )
    test = Paired.of(windows, reference, variance, figure.caveats.shares_doubt)
    change = windows.value - reference.value
    if figure.better == "nearer 1":
        change = np.abs(windows.value - 1) - np.abs(reference.value - 1)
    # The variance between periods is known only as well as their number allows.
    support = test.support._replace(units=np.minimum(test.support.units, count))
    test = Paired(change, variance, support, test.limits, "influence", test.range)
    below = change < 0 if figure.better == "neither" else figure.better == "higher"
    p_value = test.p_value_past(np.where(below, -margin, margin), below)
    p_value = np.minimum(1, 2 * p_value) if figure.better == "neither" else p_value
    # A loss that has become infinite has no interval, and needs none.
    is_lost = np.isposinf(change) & np.isfinite(reference.value) & (figure.better != "higher")
    is_new = count < LEAST_REFERENCE
    p_value = np.where(is_new, np.nan, np.where(is_lost, 0, p_value))
    return Judged(np.broadcast_to(reference.value, change.shape), p_value, is_new)


def _weights(values: Single) -> Array:
    return np.where(values.usable, values.support.units, 0)


def _weighted(spans: Spans, weights: Array, values: Array | float) -> Array:
    return spans.sums(np.where(weights > 0, weights * values, 0))


def _earlier_windows(spans: Spans, periods: Single, windows: Single) -> Single:
    """The mean of the windows that end in the reference. Unlike the figure of all their rows, it
    has the same bias as the window that is judged.
    """
    weights = _weights(windows)

    def mean(values: Array | float) -> Array:
        return np.asarray(_weighted(spans, weights, values) / spans.sums(weights))

    units, rows = (spans.sums(np.nan_to_num(each)) for each in periods.support[:2])
    squares = mean(windows.variance.squares * windows.support.units) / units
    variance = Variance(squares, 0 * squares, squares, squares)
    support = Support(units, rows, mean(windows.support.bias))
    return Single.of(mean(windows.value), variance, support, windows.limits)


def _excess_variance(spans: Spans, periods: Single) -> Array:
    """The variance between periods, or between windows, that sampling does not explain.

    This is the method of moments of DerSimonian and Kacker (2007).
    """
    weights, sampling = _weights(periods), periods.variance.unbiased
    total, mean = spans.sums(weights), _weighted(spans, weights, periods.value)
    spread = _weighted(spans, weights, periods.value**2) - mean**2 / total
    explained = _weighted(spans, weights, sampling) - _weighted(spans, weights**2, sampling) / total
    excess = (spread - explained) / (total - spans.sums(weights**2) / total)
    return np.where(spans.sums((weights > 0).astype(np.int64)) > 1, np.maximum(excess, 0), 0)
