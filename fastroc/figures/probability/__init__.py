"""Figures that are means over the rows, and so need no ranking."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.figures.figure import Better, Caveats, Fit, Partial, SumFigure, added, units_of
from fastroc.figures.support import ALL_ROWS, Sample, Support
from fastroc.kernels.stats.rows import sum_terms
from fastroc.kernels.stats.segments import standardise
from fastroc.kernels.stats.sums import multiply
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.summary import Summary

NOT_PROBABILITIES = "undefined: the scores are not probabilities of the positive class, in [0, 1]"


@dataclass(frozen=True)
class Mean(SumFigure):
    """The mean of what each row adds."""

    better: ClassVar[Better] = "neither"
    needs_both_classes = False
    negated = False  # whether `of_rows` leaves out a minus sign, which spares a pass over the rows
    kept_as = ""  # the name under which a sketch with keys keeps its exact sum, if it does

    @property
    def caveats(self) -> Caveats:
        return Caveats(by_class=False, is_unbiased=True)

    def of_rows(self, scores: Array, positive: bool) -> Array | float:
        """What a row of this class adds at each score."""
        raise NotImplementedError

    def row_partial(self, rows: ScoredRows) -> Partial:
        sums, units = np.empty((2, rows.count)), units_of(rows.total.sum(axis=0))
        sum_terms(rows.terms(self, self.of_rows), rows.mass, rows.starts, units, sums)
        sums = 0 - sums if self.negated else sums
        if rows.sketch and (kept := rows.sketch.kept_sums.get(self.kept_as)) is not None:
            sums = np.where(np.isnan(kept), sums, [kept * units, np.zeros(rows.count)])
        return list(sums)

    def finish(self, parts: Partial, total: Array) -> Fit:
        """The mean is rounded once, so that equal rows have their own value as their mean."""
        mass, (sums, lost) = total.sum(axis=0), parts
        whole, scaled = added(sums, lost), mass * units_of(mass)
        mean, cancelling = whole / scaled, np.zeros_like(sums)
        cancelling[0] = np.where(np.isfinite(whole), -whole, 0)
        product, product_lost = multiply(mean, scaled)
        rest = ((whole - product) - product_lost + added(sums, cancelling, lost)) / scaled
        return Fit(np.where(np.isfinite(rest), mean + rest, mean))

    def support(self, fit: Fit, sample: Sample) -> Support:
        return sample.of(ALL_ROWS)

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        terms, sign = rows.terms(self, self.of_rows), -1 if self.negated else 1
        out = np.empty(len(terms))
        standardise(terms, rows.starts, sign * fit.value, sign / rows.total.sum(axis=0), out)
        return out


@dataclass(frozen=True)
class OfProbabilities(Mean):
    """A mean that is defined only for the probabilities of the positive class."""

    better: ClassVar[Better] = "lower"

    @property
    def caveats(self) -> Caveats:
        return Caveats((NOT_PROBABILITIES,), by_class=False, is_unbiased=True)

    def row_partial(self, rows: ScoredRows) -> Partial:
        return *super().row_partial(rows), are_unfit(rows)

    def finish(self, parts: Partial, total: Array) -> Fit:
        fit, unfit = super().finish(parts[:2], total), np.asarray(parts[2].any(axis=0))
        return fit._replace(value=np.where(unfit, np.nan, fit.value), remark=unfit.astype(np.int8))


def are_unfit(rows: ScoredRows) -> Array:
    """For each slice, whether its scores cannot be probabilities of the positive class."""
    rows.scale.require_numbers("a figure of probabilities")
    most, least = rows.outer_scores()
    return np.asarray((least < 0) | (most > 1) | (not rows.scale.flip))


@dataclass(frozen=True)
class Ratio(SumFigure):
    """One figure over a function of another. The influences follow by the chain rule."""

    limits = 0.0, np.inf

    @property
    def figures(self) -> tuple[Mean, Mean]:
        raise NotImplementedError

    def divisor(self, value: Array) -> tuple[Array, Array]:
        """That function of the second figure, and its derivative."""
        return value, np.ones(len(value))

    @property
    def caveats(self) -> Caveats:
        return Caveats(self.figures[0].caveats.remarks, by_class=False)

    def row_partial(self, rows: ScoredRows) -> Partial:
        """The second figure is a `Mean`, with two parts."""
        return [part for figure in self.figures for part in figure.row_partial(rows)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        upper, lower = (
            self.figures[0].finish(parts[:-2], total),
            self.figures[1].finish(parts[-2:], total),
        )
        divisor = self.divisor(lower.value)[0]
        return Fit(
            np.where(divisor > 0, upper.value / divisor, np.nan), (upper, lower), upper.remark
        )

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        divisor, slope = self.divisor(fit.state[1].value)
        upper, lower = (
            f.row_influence(rows, own) for f, own in zip(self.figures, fit.state, strict=True)
        )
        return np.asarray((upper - rows.spread(fit.value * slope) * lower) / rows.spread(divisor))


def require_probabilities(summary: Summary, figure: str, scale: float = 1) -> None:
    summary.require_mass()
    summary.scale.require_numbers(figure)
    if summary.scale.direction != "higher":
        raise InputError(
            f"{figure} needs the probability of the positive class, which a score with ",
            Option("direction", "lower"),
            " is not: make the other label positive",
        )
    least, most = summary.score_range
    if least < 0 or most > scale:
        percentages = figure == "calibration" and least >= 0 and most <= 100
        hint: list[str | Option] = [": for percentages, give ", Option("scale", 100)]
        raise InputError(
            f"{figure} needs probabilities in [0, {scale:g}], "
            f"but the scores run from {least:g} to {most:g}",
            *(hint if percentages else []),
        )
