"""Whether a window is surely worse than its slice's reference. `docs/monitor.md` has the rule.

Arrays have an axis for the slices, one for the periods and one for the models. NaN marks what is
undefined, so callers silence numpy's warnings.
"""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.figures.figure import Figure
from fastroc.figures.support import Support
from fastroc.inference.intervals import Paired, Single
from fastroc.inference.variance import Variance
from fastroc.results.gate import broken
from fastroc.results.gate.checks import MAX_UNSCORED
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


class Series(NamedTuple):
    """One figure of each period, of each window, and of a fixed reference if there is one."""

    periods: Single
    windows: Single
    reference: Single | None


class Judged(NamedTuple):
    reference: Array
    p_value: Array  # one-sided, for being worse by more than the margin
    is_new: Array  # where the reference has too few periods


def judged(
    figure: Figure, margin: float, timeline: Timeline, series: Series, windows: Findings
) -> Judged:
    """A figure that has become undefined or infinite has no interval, and needs none."""
    found = _compared(figure.better, figure.caveats.shares_doubt, margin, timeline, series)
    value, flagged = series.windows.value, series.periods.support.flagged
    is_infinite = np.isposinf(value) & (figure.better != "higher")
    is_lost = (np.isnan(value) | is_infinite).reshape(len(windows.rows), -1)
    is_lost &= figure.allowed_by(windows.masses.T)[:, None]
    if windows.own_sizes is not None:  # a model is not to blame for rows that it was never given
        is_lost &= figure.allowed_by(windows.own_sizes.T[1:]).T
    known = np.isfinite(flagged)
    usual = _weighted(timeline.references, known, flagged) / timeline.references.sums(known)
    now, usual, is_infinite = (
        np.reshape(each, is_lost.shape)
        for each in (series.windows.support.flagged, usual, is_infinite)
    )
    by_chance = broken.by_chance(now, usual, is_infinite, windows)
    # A slice that has never had a row on the other side of the threshold has not changed.
    by_chance = np.where(by_chance < 1, by_chance, np.nan).reshape(value.shape)
    return found._replace(p_value=np.where(is_lost.reshape(value.shape), by_chance, found.p_value))


def unscored_share(found: Findings, slices: int) -> Single:
    """The share of the labelled rows that have no score."""
    assert found.scored is not None
    assert found.unscored is not None
    lacking = found.unscored.sum(axis=1).reshape(slices, -1, found.unscored.shape[-1])
    rows = lacking + found.scored.sum(axis=1).reshape(slices, -1, 1)
    share = lacking / rows
    squares = share * (1 - share) / rows
    variance = Variance(squares, 0 * squares, squares, squares)
    return Single.of(share, variance, Support(rows, rows, 0 * share), (0, 1))


def more_unscored(timeline: Timeline, shares: Series) -> Array:
    """The p-value for more rows lacking a score than used to, by over what a gate allows."""
    return _compared("lower", False, MAX_UNSCORED, timeline, shares).p_value


def _compared(
    better: str, shares_doubt: bool, margin: float, timeline: Timeline, series: Series
) -> Judged:
    periods, windows, reference = series
    units = np.where(np.isfinite(periods.value), np.nan_to_num(periods.support.units), 0)
    reference = reference or _mean_of(timeline.references, periods, windows)
    if np.isinf(periods.value).any():
        # One infinite loss must not leave the slice without a reference.
        reference = _or_else(reference, _mean_of(timeline.references, periods, periods))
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
    test = Paired.of(windows, reference, variance, shares_doubt)
    change = windows.value - reference.value
    if better == "nearer 1":
        change = np.abs(windows.value - 1) - np.abs(reference.value - 1)
    # The variance between periods is known only as well as their number allows.
    support = test.support._replace(units=np.minimum(test.support.units, count))
    test = Paired(change, variance, support, test.limits, "influence", test.range)
    below = change < 0 if better == "neither" else better == "higher"
    p_value = test.p_value_past(np.where(below, -margin, margin), below)
    p_value = np.minimum(1, 2 * p_value) if better == "neither" else p_value
    is_new = count < LEAST_REFERENCE
    p_value = np.where(is_new, np.nan, p_value)
    return Judged(np.broadcast_to(reference.value, change.shape), p_value, is_new)


def _weights(values: Single) -> Array:
    return np.where(values.usable, values.support.units, 0)


def _weighted(spans: Spans, weights: Array, values: Array | float) -> Array:
    return spans.sums(np.where(weights > 0, weights * values, 0))


def _or_else(first: Single, second: Single) -> Single:
    def chosen(one: Array | float, other: Array | float) -> Array:
        return np.where(first.usable, one, other)

    variance = Variance(*map(chosen, first.variance, second.variance))
    support = Support(*map(chosen, first.support, second.support))
    value = chosen(first.value, second.value)
    return dataclasses.replace(first, value=value, variance=variance, support=support)


def _mean_of(spans: Spans, periods: Single, windows: Single) -> Single:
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
