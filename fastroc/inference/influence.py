"""Intervals and tests from variances of influences, for many slices at once.

A small sample that happens to lack the rare rows that matter most has too small a variance. Two
things allow for that. The quantile is Student's, with as many degrees of freedom as the fourth
powers show the variance to have. And a little variance is added for rows that were not seen.
`benchmarks/simulate_coverage.py` is what the constants were chosen by.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure
from fastroc.inference.delong import NO_VARIANCE
from fastroc.inference.estimate import Estimate
from fastroc.inference.intervals import (
    WEIGHTED_SHARE,
    normal_quantile,
    unseen_share,
    wilson,
    wilson_pull,
)
from fastroc.inference.variance import Design, Variance

# For unseen rows, a variance grows by this times (the figure's range / its rows) ** 2.
UNSEEN_DIFFERENCE, UNSEEN_WEIGHTED_DIFFERENCE = 1 / 16, 1 / 4
# That of an unbounded figure grows by a share: this over its degrees of freedom, and with sampling
# weights also the last over their square.
UNSEEN_TAIL, UNSEEN_CLUSTERED_TAIL, UNSEEN_WEIGHTED_TAIL = 2, 5, 40
MANY_UNITS = 100  # clusters or weighted rows, from which a difference has twice those degrees
SLIGHT_DOUBT = 0.15  # of a difference's standard error: so much of an allowance it covers already
LEAST_FREEDOM = 2
FEW_ROWS = 5  # in a class, below which a variance means little


def _unseen_squares(design: Design) -> float:
    return UNSEEN_WEIGHTED_DIFFERENCE if design.sampled else UNSEEN_DIFFERENCE


def _freedom(variance: Variance) -> Array:
    """Satterthwaite's: twice the squared variance over its own variance."""
    return np.asarray(
        np.fmax(LEAST_FREEDOM, np.fmin(3 * variance.total**2 / variance.fourths, 1e15))
    )


def _as_normal(t: Array, freedom: Array) -> Array:
    """The normal deviate that is as rare as this t (Wallace 1959)."""
    return np.asarray(
        np.sign(t)
        * (8 * freedom + 1)
        / (8 * freedom + 3)
        * np.sqrt(freedom * np.log1p(t * t / freedom))
    )


def _as_student(z: float, freedom: Array) -> Array:
    return np.asarray(
        np.sqrt(freedom * np.expm1((z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom))
    )


def _upper_tail(z: Array) -> Array:
    return np.asarray(np.frompyfunc(math.erfc, 1, 1)(z / 2**0.5), np.float64) / 2


class Single(NamedTuple):
    """Values of one figure. Callers silence numpy's warnings, since NaN marks what is undefined."""

    value: Array
    variance: Variance
    basis: Array  # the independent units that each value rests on
    allowance: Array  # a last axis of two: see `Fit.allowance`
    limits: tuple[float, float]
    design: Design

    @property
    def usable(self) -> Array:
        return np.asarray(
            (self.basis >= 2 - 1e-9) & np.isfinite(self.value) & np.isfinite(self.variance.total)
        )

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.limits[1] - self.limits[0])

    @property
    def _as_share(self) -> tuple[Array, Array]:
        """The value and its variance, with the figure's range as the unit."""
        span = self.limits[1] - self.limits[0]
        return ((self.value - self.limits[0]) / span).clip(0, 1), self.variance.total / span**2

    @property
    def unseen(self) -> Array:
        """Where the rows show no variance, so that only those not seen give the interval."""
        if not self.bounded:
            return np.asarray(self.variance.total <= NO_VARIANCE * self.value**2)
        share, variance = self._as_share
        return np.asarray((variance < NO_VARIANCE) | (share <= 0) | (share >= 1))

    def bounds(self, level: float) -> tuple[Array, Array]:
        (least, most), z = self.limits, normal_quantile(level)
        unseen = unseen_share(self.basis, level, self.design.sampled)
        if self.bounded:
            share, variance = self._as_share
            pull = wilson_pull(share, variance, self.basis, self.design.sampled)
            low, high = np.where(
                self.unseen,
                (share - unseen * share, share + unseen * (1 - share)),
                wilson(share, z * z * pull),
            )
            low, high = least + low * (most - least), least + high * (most - least)
        else:
            reach = _as_student(z, self._freedom) * np.sqrt(self._widened)
            low, high = self.value - reach, self.value + reach
            if least == 0:  # a ratio or a loss, whose errors grow with it
                factor = np.exp(np.minimum(reach / self.value, 700))
                low, high = np.where(
                    self.value > 0,
                    (self.value / factor, self.value * factor),
                    (0 * reach, reach + np.inf),
                )
        low = np.minimum(low - self.allowance[..., 0], self.value).clip(least, most)
        high = np.maximum(high + self.allowance[..., 1], self.value).clip(least, most)
        return np.where(self.usable, low, np.nan), np.where(self.usable, high, np.nan)

    @property
    def _freedom(self) -> Array:
        """The influences of a few units are of much the same size, which would overstate it."""
        return np.asarray(np.fmin(_freedom(self.variance), np.fmax(1, self.basis - 1)))

    @property
    def _widened(self) -> Array:
        """A long tail shows as few degrees of freedom, and is mostly unseen."""
        freedom = _freedom(self.variance)
        tail = UNSEEN_CLUSTERED_TAIL if self.design.clustered else UNSEEN_TAIL
        share = (tail + self.design.sampled * UNSEEN_WEIGHTED_TAIL / freedom) / freedom
        return np.asarray(self.variance.total * (1 + share))

    def std_error(self, level: float) -> Array:
        """Where there is no variance, the longer arm of the interval stands in for it."""
        low, high = self.bounds(level)
        implied = np.maximum(self.value - low, high - self.value) / normal_quantile(level)
        return np.where(
            self.usable,
            np.where(self.unseen & self.bounded, implied, np.sqrt(self.variance.total)),
            np.nan,
        )

    def chance_if_at(self, limit: float, below: bool) -> Array:
        """The chance of a value as far below, or above, as this one if the truth is `limit`."""
        from scipy.special import betainc, ndtri

        # An allowance suits two standard errors, and a test among hundreds looks twice as far out.
        allowance = self.allowance[..., int(below)]
        value = self.value + np.maximum(allowance, 2 * allowance) * (1 if below else -1)
        least, most = self.limits
        if self.bounded:  # the binomial's own tail: the normal one is too thin far out
            share, variance = self._as_share
            pull = wilson_pull(share, variance, self.basis, self.design.sampled)
            trials = np.where(
                self.unseen, self.basis * WEIGHTED_SHARE**self.design.sampled, 1 / pull
            )
            share, truth = (np.clip((x - least) / (most - least), 0, 1) for x in (value, limit))
            share, truth = (1 - share, 1 - truth) if below else (share, truth)
            chance = np.where(
                share > 0, betainc(share * trials, (1 - share) * trials + 1, truth), 1
            )
            # The number of trials is itself only an estimate. Far fewer trials than units mean that
            # a moving threshold makes most of the variance, and its slope rests on few rows.
            freedom = np.fmax(_freedom(self.variance), self.basis / 3)
            slopes = np.fmin(freedom, LEAST_FREEDOM + 2 * np.sqrt(trials))
            freedom = np.where(trials < self.basis / 2, slopes, freedom)
            z = -ndtri(np.clip(chance, 1e-300, 1 - 1e-16))
            chance = _upper_tail(_as_normal(z, freedom))
        else:
            gap = (
                np.where(value > 0, value * np.log(value / limit), 0)
                if least == 0 < limit
                else value - limit
            )
            t = np.nan_to_num(gap / np.sqrt(self._widened), posinf=1e100, neginf=-1e100)
            chance = _upper_tail(_as_normal(-t if below else t, self._freedom))
        return np.where(self.usable, chance, np.nan)


class Paired(NamedTuple):
    """Differences between two models' values of one figure."""

    difference: Array
    variance: Variance
    basis: Array
    span: Array | float  # how far apart two such values can be, or usually are
    design: Design
    allowance: Array = np.zeros(2)
    share_of_error: Array | float = 1  # see `Figure.share_of_error`

    @classmethod
    def of(cls, one: Single, other: Single, variance: Variance, figure: Figure) -> Paired:
        span = one.limits[1] - one.limits[0]
        usual = np.maximum(np.abs(one.value), np.abs(other.value))
        basis = np.minimum(one.basis, other.basis)
        if one.limits == (-math.inf, math.inf):  # its zero is arbitrary, so go by the rows' spread
            usual = 4 * np.sqrt(np.maximum(one.variance.total, other.variance.total) * basis)
            usual = np.where(usual > 0, usual, np.abs(one.value - other.value))
        # Each has a shift, which is subtracted, and some doubt on both sides of that.
        doubts = one.allowance.sum(axis=-1) / 2, other.allowance.sum(axis=-1) / 2
        if figure.allowance_is_bias:
            doubt = np.abs(doubts[0] - doubts[1])
        else:
            doubt = np.fmax(0, np.hypot(*doubts) - SLIGHT_DOUBT * np.sqrt(variance.total))
        spared = np.nan_to_num(doubts[0] + doubts[1] - doubt, posinf=0)
        allowance = one.allowance + other.allowance[..., ::-1] - spared[..., None]
        reach = span if math.isfinite(span) else usual
        share = figure.share_of_error(basis)
        return cls(one.value - other.value, variance, basis, reach, one.design, allowance, share)

    @property
    def usable(self) -> Array:
        return np.asarray(
            (self.basis >= 2 - 1e-9)
            & np.isfinite(self.difference)
            & np.isfinite(self.variance.total)
        )

    @property
    def std_error(self) -> Array:
        return np.where(self.usable, np.sqrt(self.variance.total), np.nan)

    @property
    def unseen(self) -> Array:
        return np.asarray(self.variance.total <= NO_VARIANCE * self.span**2)

    @property
    def _error(self) -> Array:
        seen = self.variance.total * self.share_of_error**2
        return np.asarray(
            np.sqrt(seen + _unseen_squares(self.design) * (self.span / self.basis) ** 2)
        )

    @property
    def _freedom(self) -> Array:
        """Influences of few distinct sizes, as of a rate, would overstate it.

        Heavy clusters and weights understate it once there are many, since they pull both ways.
        """
        freedom = _freedom(self.variance)
        if not self.design.has_equal_units:
            freedom = freedom * (1 + np.minimum(1, self.basis / MANY_UNITS) ** 2)
        return np.asarray(freedom.clip(None, np.fmax(LEAST_FREEDOM, self.basis * 2 / 3)))

    def bounds(self, level: float, cautious: bool = False) -> tuple[Array, Array]:
        """Cautious ones are never narrower than they would be with no variance at all."""
        gap, span, unseen = self.difference, self.span, unseen_share(self.basis, level)
        reach = _as_student(normal_quantile(level), self._freedom) * self._error
        reach = np.where(self.unseen, 0, reach)
        wary = self.unseen | cautious | (self.basis < FEW_ROWS)
        low = gap - np.maximum(reach, wary * unseen * (span + gap))
        high = gap + np.maximum(reach, wary * unseen * (span - gap))
        low, high = (
            np.minimum(low - self.allowance[..., 0], gap),
            np.maximum(high + self.allowance[..., 1], gap),
        )
        if np.ndim(span) == 0:
            low, high = low.clip(-span, span), high.clip(-span, span)
        return np.where(self.usable, low, np.nan), np.where(self.usable, high, np.nan)

    def chance_if_at(self, limit: float, below: bool | Array, cautious: bool = False) -> Array:
        """As `Single.chance_if_at`. It is the tail at which `bounds` reach the limit."""
        gap = np.where(below, limit - self.difference, self.difference - limit)
        gap = np.minimum(
            gap - np.where(below, self.allowance[..., 1], self.allowance[..., 0]),
            np.where(gap > 0, np.inf, 0),
        ).clip(-1e100)
        by_variance = _upper_tail(_as_normal(gap / self._error, self._freedom))
        room = self.span + np.where(below, -limit, limit)
        by_unseen = np.where(gap > 0, np.exp(-self.basis * np.log1p(gap / np.maximum(room, 0))), 1)
        wary = self.unseen | cautious | (self.basis < FEW_ROWS)
        chance = np.maximum(np.where(self.unseen, 0, by_variance), wary * by_unseen)
        return np.where(self.usable, chance, np.nan)

    def p_value(self, cautious: bool = False) -> Array:
        return np.asarray(np.minimum(1, 2 * self.chance_if_at(0.0, self.difference < 0, cautious)))


def estimate_of(single: Single, level: float) -> Estimate:
    """Of one value."""
    with np.errstate(all="ignore"):
        (low, high), error = single.bounds(level), single.std_error(level)
    method = "unseen rows" if single.unseen.item() else "influence"
    return Estimate(single.value.item(), low.item(), high.item(), error.item(), level, method)
