"""Figures in which each row has an amount of its own: a value to be caught, or a cost of error.

The threshold goes by the rows alone. So a budget still counts rows, which as weights it would not.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Better, Caveats, Fit, Partial, SumFigure, register
from fastroc.figures.support import ALL_ROWS, POSITIVES, Sample, Support
from fastroc.figures.thresholds.at_rate import AtRate, DecidingRate, at_rate
from fastroc.figures.thresholds.cuts import SIDES, Cut
from fastroc.figures.thresholds.measure_at import AtThreshold, flagged_share
from fastroc.inputs.scale import LEAST_KEY, plain_threshold
from fastroc.summary.scored_rows import ScoredRows


class Amount(NamedTuple):
    """That of each row of one class."""

    number: float = 0
    column: int | None = None  # among those that are carried, in place of the number

    def of(self, rows: ScoredRows) -> Array | float:
        return self.number if self.column is None else rows.carried[self.column]


class _State(NamedTuple):
    cut: Cut
    slope: Array  # against the rate that decides the threshold
    whole: Array  # the denominator
    sizes: Array  # the effective number of rows that have an amount


@dataclass(frozen=True)
class OfAmounts(SumFigure):
    rule: AtThreshold | AtRate  # of which only the threshold counts
    amounts: tuple[Amount, Amount] | None = None  # of the positives, and of the negatives

    needs_both_classes = False

    @property
    def ranked(self) -> DecidingRate | None:
        rule = self.rule
        return DecidingRate("tpr", rule.rate, rule.at) if isinstance(rule, AtRate) else None

    def counted(self, cells: Array) -> Array:
        """Of the amounts in tp, fp, tn and fn, those that the figure adds up."""
        raise NotImplementedError

    def whole(self, cells: Array, total: Array) -> Array:
        """What they are divided by."""
        raise NotImplementedError

    def on_whole(self, rows: ScoredRows) -> Array | float:
        """What each row adds to that."""
        raise NotImplementedError

    def _of_rows(self, rows: ScoredRows) -> Array:
        assert self.amounts
        return rows.by_class(self.amounts, *(amount.of(rows) for amount in self.amounts))

    def _cuts(self, rows: ScoredRows) -> tuple[list[Cut], Array]:
        """The threshold, and those at the ends of its window; and the width of that."""
        if isinstance(self.rule, AtRate):
            return rows.fits[self.ranked].state[:2]  # type: ignore[no-any-return]
        last = rows.scale.last_flagged(self.rule.threshold, False)
        is_flagging = np.full((4, rows.count), last >= LEAST_KEY)
        return [Cut(np.full(rows.count, max(last, LEAST_KEY)), is_flagging)], np.zeros(rows.count)

    def row_partial(self, rows: ScoredRows) -> Partial:
        amounts, (cuts, width) = self._of_rows(rows), self._cuts(rows)
        ends = [(np.ascontiguousarray(cut.key), cut.flags_any) for cut in cuts]
        by_cut = np.stack([rows.cells_at(*end, amounts) for end in ends])
        squares = rows.sums(amounts * amounts).sum(axis=0)
        return by_cut, rows.cells_at(*ends[0]), squares, cuts[0].key, width

    def finish(self, parts: Partial, total: Array) -> Fit:
        by_cut, plain, squares = (part.sum(axis=0) for part in parts[:3])
        key, width, whole = parts[3][0], parts[4][0], self.whole(by_cut[0], total)
        values = [self.counted(cells) / whole for cells in by_cut]
        slope = np.where(width > 0, (values[-1] - values[-2]) / width, 0) if self.ranked else width
        sizes = by_cut[0].sum(axis=0) ** 2 / squares
        return Fit(values[0], _State(Cut(key, plain), slope, whole, sizes))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        cut, slope, whole, _ = fit.state
        counts = cut.by_cell(rows, self.counted(np.eye(4))[:, None] * np.ones(len(whole)))
        own = counts * self._of_rows(rows) - rows.spread(fit.value) * self.on_whole(rows)
        influences = own / rows.spread(whole)
        if self.ranked:  # the threshold moves so that the rate stays as it is
            influences -= cut.by_cell(rows, slope * self.ranked.on_rate(cut.cells, rows.total))
        return np.asarray(influences)

    def _support(self, fit: Fit, found: Support, sample: Sample) -> Support:
        units = sample.units[self.ranked.side] if self.ranked else found.units
        units = np.minimum(found.units, units)
        return found._replace(units=units, flagged=flagged_share(fit.state.cut))


@dataclass(frozen=True)
class ValueRecall(OfAmounts):
    """The share of the positives' value that is flagged."""

    limits = 0.0, 1.0
    caveats = Caveats(why_undefined="the positives have no value")

    def with_values(self, column: int) -> ValueRecall:
        return replace(self, amounts=(Amount(column=column), Amount()))

    def counted(self, cells: Array) -> Array:
        return np.asarray(cells[0])

    def whole(self, cells: Array, total: Array) -> Array:
        return np.asarray(cells[0] + cells[3])

    def on_whole(self, rows: ScoredRows) -> Array:
        return self._of_rows(rows)

    def allowed_by(self, total: Array) -> Array:
        """The labels and the values alone decide whether it is defined."""
        return np.zeros(total.shape[1], bool)

    def support(self, fit: Fit, sample: Sample) -> Support:
        """A few large values count for as little as a few rows do."""
        rows = sample.rows[POSITIVES] * fit.state.sizes / sample.mass[POSITIVES]
        return self._support(fit, Support(np.fmin(sample.units[POSITIVES], rows), rows), sample)


@dataclass(frozen=True)
class CostOfErrors(OfAmounts):
    """The mean over all rows of what their errors cost."""

    limits = 0.0, np.inf
    caveats = Caveats(by_class=False)

    @property
    def better(self) -> Better:
        return "lower"

    def counted(self, cells: Array) -> Array:
        return np.asarray(cells[1] + cells[3])

    def whole(self, cells: Array, total: Array) -> Array:
        return np.asarray(total.sum(axis=0), np.float64)

    def on_whole(self, rows: ScoredRows) -> float:
        return 1.0

    def support(self, fit: Fit, sample: Sample) -> Support:
        return self._support(fit, sample.of(ALL_ROWS), sample)


def _at_rate(rate: str, at: float) -> ValueRecall:
    return ValueRecall(at_rate(AtRate, rate, "tpr", at))


register("value_recall@threshold", lambda: ValueRecall(AtThreshold("tpr", None)))
register("value_recall@threshold=X", lambda x: ValueRecall(AtThreshold("tpr", plain_threshold(x))))
for _rate in SIDES:
    register(f"value_recall@{_rate}=X", functools.partial(_at_rate, _rate))
