"""Figures that are means over the rows, and so need no ranking."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.figures.figure import Better, Fit, Partial, RowFigure, Sample, added
from fastroc.inputs.scale import Scale
from fastroc.kernels.runtime.jit import Out, kernel
from fastroc.kernels.stats.sums import add
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

LANES = 128  # separate totals, which the processor adds to several at a time


@dataclass(frozen=True)
class Mean(RowFigure):
    """The mean of what each row adds."""

    better: ClassVar[Better] = "neither"
    needs_both_classes = False
    by_class = False
    negated = False  # whether `of_rows` leaves out a minus sign, which spares a pass over the rows

    def of_rows(self, scores: Array, positive: bool) -> Array | float:
        """What a row of this class adds at each score."""
        raise NotImplementedError

    def partial(self, block: Segments) -> Partial:
        sums, rows = np.empty((2, block.count)), block.total.sum(axis=0).astype(np.float64)
        on_pos, on_neg = (
            np.ascontiguousarray(np.broadcast_to(each, len(block.pos)), np.float64)
            for each in (self.of_rows(block.scores, True), self.of_rows(block.scores, False))
        )
        _sum_shares(block.pos, block.neg, on_pos, on_neg, block.starts, rows, sums)
        return list(0 - sums if self.negated else sums)

    def finish(self, parts: Partial, total: Array) -> Fit:
        return Fit(added(*parts), basis=np.ones(total.shape))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        return rows.from_mean(self.of_rows, fit.value, -1 if self.negated else 1)


@kernel
def _sum_shares(
    pos: Array, neg: Array, on_pos: Array, on_neg: Array, starts: Array, rows: Array, out: Out
) -> None:
    """As `Segments.sums`, of what the entries add to each segment's mean.

    What a class would add where it has no rows is left out, since that may be infinite.
    """
    totals, losses = np.empty(LANES), np.empty(LANES)
    for s in range(len(rows)):
        count, width = rows[s], min(LANES, starts[s + 1] - starts[s])
        for k in range(width):
            totals[k] = losses[k] = 0.0
        for first in range(starts[s], starts[s + 1], LANES):
            for k in range(min(LANES, starts[s + 1] - first)):
                i = np.uint64(first + k)
                up, down = pos[i] / count * on_pos[i], neg[i] / count * on_neg[i]
                term = (up if pos[i] > 0 else 0.0) + (down if neg[i] > 0 else 0.0)
                totals[k], losses[k] = add(totals[k], losses[k], term)
        total = lost = 0.0
        for k in range(width):
            total, lost = add(total, lost + losses[k], totals[k])
        out[0, s], out[1, s] = total, lost if np.isfinite(total) else 0.0


@dataclass(frozen=True)
class OfProbabilities(Mean):
    """A mean that is defined only for the probabilities of the positive class."""

    better: ClassVar[Better] = "lower"
    remarks = ("undefined: the scores are not probabilities of the positive class, in [0, 1]",)

    def require_fitting(self, scale: Scale) -> None:
        scale.require_numbers("a figure of probabilities")

    def partial(self, block: Segments) -> Partial:
        most = block.at(block.scores, block.starts[:-1], 0)
        least = block.at(block.scores, block.starts[1:] - 1, 0)
        return *super().partial(block), (least < 0) | (most > 1) | (not block.scale.flip)

    def finish(self, parts: Partial, total: Array) -> Fit:
        unfit = np.asarray(parts[2].any(axis=0))
        value = np.where(unfit, np.nan, added(*parts[:2]))
        return Fit(value, remark=unfit.astype(np.int8), basis=np.ones(total.shape))


@dataclass(frozen=True)
class Ratio(RowFigure):
    """One figure over a function of another. The influences follow by the chain rule."""

    limits = 0.0, np.inf
    by_class = False

    @property
    def figures(self) -> tuple[Mean, Mean]:
        raise NotImplementedError

    def divisor(self, value: Array) -> tuple[Array, Array]:
        """That function of the second figure, and its derivative."""
        return value, np.ones(len(value))

    @property
    def remarks(self) -> tuple[str, ...]:
        return self.figures[0].remarks

    def require_fitting(self, scale: Scale) -> None:
        self.figures[0].require_fitting(scale)

    def partial(self, block: Segments) -> Partial:
        """The second figure is a `Mean`, with two parts."""
        return [part for figure in self.figures for part in figure.partial(block)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        upper, lower = (
            self.figures[0].finish(parts[:-2], total),
            self.figures[1].finish(parts[-2:], total),
        )
        divisor = self.divisor(lower.value)[0]
        return Fit(
            np.where(divisor > 0, upper.value / divisor, np.nan), (upper, lower), upper.remark
        )

    @property
    def allowance_is_bias(self) -> bool:
        return self.figures[0].allowance_is_bias

    def with_allowance(self, fit: Fit, sample: Sample) -> Fit:
        upper = self.figures[0].with_allowance(fit.state[0], sample).allowance
        divisor = self.divisor(fit.state[1].value)[0]
        return fit if upper is None else fit._replace(allowance=upper / divisor)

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
