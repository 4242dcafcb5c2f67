"""The rules for intervals and tests, for many slices at once. Every call and command uses them.

`docs/uncertainty.md` states them with the same letters. V is the sum of the squared influences. m
is the effective sample size of a figure's denominator, and r is the same number counted in rows.

A small sample that happens to lack the rare rows that matter most has too small a variance. So
each rule adds a fraction of one unseen row, in the manner of Agresti and Coull (1998).

NaN marks what is undefined, so callers silence numpy's warnings.
"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.support import Support
from fastroc.inference import student
from fastroc.inference.estimate import Estimate
from fastroc.inference.variance import Variance

# "influence" is the default, and "binomial" its form for a plain rate of equal rows. "delong" is
# the published normal interval and test, and "logit" the same interval on the log odds.
Rule: TypeAlias = Literal["influence", "binomial", "delong", "logit"]
Limits: TypeAlias = tuple[float, float]

NORMAL_RULES = ("delong", "logit")
NO_VARIANCE = 1e-26  # of the squared range: less is nothing but rounding
LEAST_UNITS = 2 - 1e-9  # two equal weights count as 2, however they round
LEAST_EXPECTED = 5  # Cochran's (1954) least expected count for a normal approximation


@dataclasses.dataclass(frozen=True)
class Uncertain:
    """Values or differences, with a distribution that gives both their intervals and tests."""

    value: Array
    variance: Variance
    support: Support
    limits: Limits  # the least and the greatest that they can be
    rule: Rule = "influence"

    @functools.cached_property
    def usable(self) -> Array:
        return np.asarray(
            ~self.too_few & np.isfinite(self.value) & np.isfinite(self.variance.squares)
        )

    @property
    def _is_sound(self) -> Array:
        return np.asarray(self.usable & np.isfinite(self.support.slack))

    @property
    def _further(self) -> tuple[Array | float, Array | float]:
        """How far down, and up, the truth may lie beyond what the variance shows."""
        return self.support.below + self.support.slack, self.support.above + self.support.slack

    @functools.cached_property
    def too_few(self) -> Array:
        return np.asarray(~(self.support.units >= (1 if self.rule == "binomial" else LEAST_UNITS)))

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.limits[1] - self.limits[0])

    @functools.cached_property
    def without_variance(self) -> Array:
        """Where the rows show none, so that only the unseen row gives the interval."""
        scale = self.limits[1] - self.limits[0] if self.bounded else self.value
        variance = self.variance.unbiased if self.rule in NORMAL_RULES else self.variance.squares
        return np.asarray(variance <= NO_VARIANCE * scale**2)

    @functools.cached_property
    def is_normal(self) -> Array:
        """Where the published rule is used. With no variance it would claim certainty."""
        if self.rule not in NORMAL_RULES:
            return np.zeros(self.value.shape, bool)
        return ~self.without_variance

    @functools.cached_property
    def std_error(self) -> Array:
        return np.where(self.usable, np.sqrt(self.variance.unbiased), np.nan)

    def bounds(self, level: float) -> tuple[Array, Array]:
        """The interval, which always holds the value itself."""
        low, high = self._ends(self._centre, student.quantile(level, self.degrees))
        if self.is_normal.any():
            low, high = np.where(self.is_normal, self._normal_ends(level), (low, high))
        low = np.minimum(low - self._further[0], self.value).clip(*self.limits)
        high = np.maximum(high + self._further[1], self.value).clip(*self.limits)
        return np.where(self._is_sound, low, np.nan), np.where(self._is_sound, high, np.nan)

    def p_value_past(self, limit: Array | float, below: Array | bool) -> Array:
        """The one-sided p-value for the truth lying below the limit, or else above it.

        It is the tail that `bounds` leave out when they just reach the limit.
        """
        sign = np.where(below, -1, 1)
        reached = limit + np.where(below, -self._further[1], self._further[0])
        t = sign * self._t(self._centre, reached)
        if self.rule in NORMAL_RULES:
            t = np.where(self.is_normal, sign * (self.value - limit) / self.std_error, t)
        is_past = (sign * (self.value - limit) > 0) & (t == t)
        tail = student.upper_tail(np.where(is_past, t, 0), self.degrees)
        return np.where(self._is_sound, np.where(is_past, tail, 1), np.nan)

    def p_value(self) -> Array:
        """The two-sided p-value for the truth being 0."""
        return np.asarray(np.minimum(1, 2 * self.p_value_past(0.0, self.value < 0)))

    @functools.cached_property
    def degrees(self) -> Array:
        """Of freedom, for Student's t. They are infinite where the distribution is normal."""
        own = np.fmax(1, np.fmin(self.support.units - 1, self._satterthwaite()))
        return np.where(self.is_normal | ~self.usable | (self.rule == "binomial"), np.inf, own)

    @property
    def _centre(self) -> Array:
        return np.asarray(self.value - self.support.bias).clip(*self.limits)

    @property
    def _unseen(self) -> Array | float:
        """The variance that stands for an unseen row."""
        return 0.0

    @functools.cached_property
    def _widened(self) -> Array:
        units = self.support.units
        return np.asarray(self.variance.squares * units / (units - 1) + self._unseen)

    def _satterthwaite(self) -> Array:
        """Twice the squared variance over its own variance (Satterthwaite 1946)."""
        return np.asarray(2 * self._widened**2 / (self.variance.noise + self._unseen**2))

    def _ends(self, centre: Array, quantile: Array) -> tuple[Array, Array]:
        reach = quantile * np.sqrt(self._widened)
        return centre - reach, centre + reach

    def _t(self, centre: Array, truth: Array) -> Array:
        """The quantile at which `_ends` reach the truth: positive if that lies below."""
        return np.asarray((centre - truth) / np.sqrt(self._widened))

    def _normal_ends(self, level: float) -> tuple[Array, Array]:
        value, reach = self.value, student.normal_quantile(level) * self.std_error
        if self.rule != "logit":
            return value - reach, value + reach
        shrink = np.exp(-np.minimum(700, reach / (value * (1 - value))))
        return (
            value * shrink / (value * shrink + (1 - value)),
            value / (value + (1 - value) * shrink),
        )


class Single(Uncertain):
    """Values of one figure. One with no lower limit, such as a mean score, gets a plain t."""

    @staticmethod
    def of(
        value: Array, variance: Variance, support: Support, limits: Limits, rule: Rule = "influence"
    ) -> Single:
        is_bounded = math.isfinite(limits[1] - limits[0])
        kind = _Bounded if is_bounded else _Positive if limits[0] == 0 else Single
        return kind(value, variance, support, limits, rule)

    def shown_error(self, level: float) -> Array:
        """`std_error`. Where there is no variance, the interval's longer arm stands in for it."""
        if not (implied := self.without_variance & self.bounded).any():
            return self.std_error
        return np.where(
            implied, implied_error(self.value, *self.bounds(level), level), self.std_error
        )

    def estimate(self, level: float, method: str = "influence") -> Estimate:
        """Of one value."""
        with np.errstate(all="ignore"):
            numbers = self.value, *self.bounds(level), self.shown_error(level)
            method = "unseen rows" if self.without_variance.item() else method
        value, low, high, error = (each.item() for each in numbers)
        return Estimate(value, low, high, error, level, method)


class _Bounded(Single):
    """Wilson's (1927) interval, on an effective number of trials (Korn and Graubard 1998)."""

    def _share(self, value: Array | float) -> Array:
        least, most = self.limits
        return np.asarray((value - least) / (most - least)).clip(0, 1)

    @functools.cached_property
    def _trials(self) -> Array:
        rows, share = self.support.rows, self._share(self.value)
        if self.rule == "binomial":
            return rows
        variance = self.variance.squares / (self.limits[1] - self.limits[0]) ** 2
        return np.asarray((share * (1 - share) + 1 / (4 * rows)) / (variance + 1 / (4 * rows**2)))

    def _satterthwaite(self) -> Array:
        """Wilson's interval allows for a long tail by its shape, and so takes all the degrees."""
        return np.full(self.value.shape, np.inf)

    def _ends(self, centre: Array, quantile: Array) -> tuple[Array, Array]:
        share, pull, (least, most) = self._share(centre), quantile**2 / self._trials, self.limits
        reach = pull / 2 + np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        # These are the two roots, in a form that does not cancel.
        low, high = share**2 / (share + reach), 1 - (1 - share) ** 2 / (1 - share + reach)
        return least + low * (most - least), least + high * (most - least)

    def _t(self, centre: Array, truth: Array) -> Array:
        share, truth = self._share(centre), self._share(truth)
        return np.asarray((share - truth) * np.sqrt(self._trials / (truth * (1 - truth))))

    def p_value_past(self, limit: Array | float, below: Array | bool) -> Array:
        """Where the limit expects only a few errors, the binomial's own tail must agree.

        Else one false alarm among five negatives would refute an FPR of 0.01 with p = 0.00001.
        """
        p_value, trials = super().p_value_past(limit, below), self._trials
        seen, expected = (
            np.where(below, 1 - self._share(each), self._share(each))
            for each in (self.value, limit)
        )
        if (few := (p_value < 0.5) & (trials * expected < LEAST_EXPECTED) & ~self.is_normal).any():
            from scipy.special import betainc

            exact = betainc(seen * trials, (1 - seen) * trials + 1, expected)
            return np.where(few, np.maximum(p_value, exact), p_value)
        return p_value


class _Positive(Single):
    """Student's t on the log scale, for a loss or a ratio, whose errors grow with it."""

    def _ends(self, centre: Array, quantile: Array) -> tuple[Array, Array]:
        factor = np.exp(quantile * np.sqrt(self._widened) / centre)
        return np.where(centre > 0, centre / factor, 0), np.where(
            centre > 0, centre * factor, np.inf
        )

    def _t(self, centre: Array, truth: Array) -> Array:
        return np.asarray(centre * np.log(centre / np.maximum(truth, 0)) / np.sqrt(self._widened))


@dataclasses.dataclass(frozen=True)
class Paired(Uncertain):
    """Differences between two models' values of one figure."""

    range: Array | float = 1.0  # how far apart two such values can be, or are likely to be

    @staticmethod
    def of(one: Single, other: Single, variance: Variance, shares_doubt: bool = False) -> Paired:
        """`variance` is that of the differences between the two models' influences."""
        ours, theirs, difference = one.support, other.support, one.value - other.value
        units, rows = np.minimum(ours.units, theirs.units), np.minimum(ours.rows, theirs.rows)
        support = Support(units, rows, ours.bias - theirs.bias)
        if not shares_doubt:
            support = support._replace(
                below=np.hypot(ours.below, theirs.above), above=np.hypot(ours.above, theirs.below)
            )
        span, rule = (
            one.limits[1] - one.limits[0],
            one.rule if one.rule == "delong" else "influence",
        )
        # A figure with no limits has no natural zero either, so it can only go by the difference.
        usual = np.maximum(one.value, other.value) if one.limits[0] == 0 else np.abs(difference)
        reach = span if one.bounded else usual
        return Paired(difference, variance, support, (-span, span), rule, reach)

    @property
    def _unseen(self) -> Array:
        return np.asarray((self.range / self.support.rows) ** 2 / 8)


class Unpaired(Uncertain):
    """A difference between separate samples: Welch's (1947) t on DeLong's variances, as in pROC."""

    @staticmethod
    def of(one: Estimate, other: Estimate, rows: Sequence[float]) -> Unpaired:
        parts = np.array([[one.std_error], [other.std_error]]) ** 2
        total, sizes = parts.sum(axis=0), np.array(rows, float)[:, None]
        variance = Variance(total, (2 * parts**2 / (sizes - 1)).sum(axis=0), total, total)
        support = Support(sizes.sum(axis=0), sizes.sum(axis=0))
        return Unpaired(np.array([one.value - other.value]), variance, support, (-1.0, 1.0))

    @functools.cached_property
    def _widened(self) -> Array:
        return self.variance.unbiased


def implied_error(value: Array, low: Array, high: Array, level: float) -> Array:
    """A standard error for an interval that was found without one."""
    return np.asarray(np.maximum(value - low, high - value) / student.normal_quantile(level))
