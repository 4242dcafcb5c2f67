"""Any measure of a confusion table, at a threshold that is given."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.figures import measures
from fastroc.figures.figure import (
    BACKWARD,
    Better,
    Caveats,
    Fit,
    Partial,
    RowFigure,
    SumFigure,
    added,
    register,
)
from fastroc.figures.support import ALL_ROWS, NEGATIVES, POSITIVES, Sample, Support
from fastroc.figures.thresholds.cuts import (
    Cut,
)
from fastroc.inputs.scale import LEAST_KEY, plain_threshold
from fastroc.summary.scored_rows import ScoredRows

STEP = 1e-5  # relative, of the differences that give a measure's derivatives

REMARKS = (
    "undefined: no row is flagged",
    "undefined: every row is flagged",
    BACKWARD,
    "few negatives are flagged and each weighs much, so the interval may be too narrow",
)
# The places of those, counted from 1.
_NONE_FLAGGED, _ALL_FLAGGED, _BACKWARD, _HEAVY_NEGATIVES = range(1, 5)
_USUAL = measures.Parameters()
FEW_FLAGGED = 5  # negatives, for a note
# The cells of a denominator, in the order tp, fp, tn and fn, where it is a class or all rows.
_SIDES: dict[tuple[int, ...], int] = {
    (1, 0, 0, 1): POSITIVES,
    (0, 1, 1, 0): NEGATIVES,
    (1, 1, 1, 1): ALL_ROWS,
}


class State(NamedTuple):
    cut: Cut
    gradient: Array  # of the measure, by tp, fp, tn and fn
    slope: Array  # of the measure, against the rate that decides the threshold
    flagged: Array  # the share of the rows
    # The rest is for a threshold that a rate decides.
    bias: Array | float = 0
    coarse: Array | bool = False  # whether ties there are too wide for a slope
    jumps: Array | float = 0  # how far the thresholds nearby take the measure down, and up
    to_ends: Array | None = None  # how it moves if no row is flagged, and if all are


@dataclass(frozen=True)
class _Denominator(RowFigure):
    cells: tuple[int, ...]  # 1 for each of tp, fp, tn and fn that is part of it

    def mass(self, cut: Cut) -> Array:
        return np.asarray(np.array(self.cells) @ cut.cells)

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        cut: Cut = fit.state.cut
        return cut.by_cell(rows, np.array(self.cells)[:, None] / self.mass(cut))


@dataclass(frozen=True)
class Measure(RowFigure):
    measure: str  # a main name
    parameters: measures.Parameters = field(default=_USUAL, kw_only=True)

    @property
    def caveats(self) -> Caveats:
        return Caveats(REMARKS)

    def __post_init__(self) -> None:
        if self.measure == "sar":
            raise InputError("SAR needs the whole curve: ask for Roc.measures('sar')")

    @property
    def better(self) -> Better:
        if self.measure in measures.LOWER_IS_BETTER:
            return "lower"
        return "neither" if self.measure in measures.WITHOUT_DIRECTION else "higher"

    @property
    def limits(self) -> tuple[float, float]:
        if self.measure == "cost":
            return 0.0, max(self.parameters.cost_fp, self.parameters.cost_fn) or 1.0
        return measures.LIMITS.get(self.measure, (0.0, 1.0))

    def _cells(self, cells: Array, threshold: Array | float) -> measures.Cells:
        named = SimpleNamespace(**dict(zip(measures.COUNTS, cells, strict=True)))
        # Net benefit alone reads the threshold, and is undefined unless it is a probability.
        risk = np.where((threshold >= 0) & (threshold <= 1), threshold, np.nan)
        return measures.Cells(named, self.parameters, risk)

    def value_of(self, cells: Array, threshold: Array | float) -> Array:
        return np.asarray(measures.measure(self.measure, self._cells(cells, threshold)), np.float64)

    def fitted(self, cut: Cut, threshold: Array | float, change: Array | None = None) -> Fit:
        """`change` is how much the cells move with the rate that decides the threshold."""
        value = functools.partial(self.value_of, threshold=threshold)
        cells = cut.cells.astype(np.float64)
        up = STEP * np.where(cells > 0, cells, STEP * cells.sum(axis=0))
        down, units = np.minimum(up, cells), np.eye(4)[:, :, None]
        gradient = value(cells[:, None] + units * up) - value(cells[:, None] - units * down)
        gradient /= up + down
        gradient = np.where(np.isfinite(gradient), gradient, 0)
        slope = np.zeros(len(cut.key)) if change is None else (gradient * change).sum(axis=0)
        # A count grows with the rows, whose number is taken as fixed.
        gradient -= (gradient * (cells / cells.sum(axis=0))).sum(axis=0)
        own = value(cut.cells)
        return Fit(own, State(cut, gradient, slope, flagged_share(cut)), self._remark(own, cut))

    def _remark(self, value: Array, cut: Cut) -> Array:
        tp, fp, tn, fn = cut.cells.astype(np.float64)
        undefined, is_blind = np.isnan(value), self.measure in measures.BLIND_TO_DIRECTION
        backward = is_blind & (tp / (tp + fn) < fp / (fp + tn))
        causes = [undefined & (tp + fp == 0), undefined & (tn + fn == 0), backward]
        return np.select(causes, [_NONE_FLAGGED, _ALL_FLAGGED, _BACKWARD])

    def allowed_by(self, total: Array) -> Array:
        perfect = np.stack([total[0], 0 * total[0], total[1], 0 * total[1]])
        return np.asarray(super().allowed_by(total) & ~np.isnan(self.value_of(perfect, 0.5)))

    @functools.cached_property
    def _over(self) -> tuple[int, ...] | None:
        """The cells of the denominator, if the measure is a sum over some of the rows."""
        if self.measure in measures.RATES:
            whole = measures.RATES[self.measure](self._cells(np.eye(4, dtype=int), 0.5))[1]
            return tuple(whole.tolist())
        return (1, 1, 1, 1) if self.measure in measures.OF_ALL_ROWS else None

    @property
    def denominator(self) -> _Denominator | None:
        return None if self._over is None or self._over in _SIDES else _Denominator(self._over)

    def support(self, fit: Fit, sample: Sample) -> Support:
        if self.denominator:
            found = sample.of_some_rows(self.denominator.mass(fit.state.cut))
        elif self._over:
            found = sample.of(_SIDES[self._over])
        else:
            found = sample.of_smaller_class()
        if self.measure in measures.OF_MIXED_CLASSES:
            flagged = fit.state.cut.cells[1] / sample.row_weights[NEGATIVES]
            is_fragile = sample.has_heavy_negatives & (flagged < FEW_FLAGGED) & (fit.remark == 0)
            found = found._replace(remark=_HEAVY_NEGATIVES * is_fragile)
        return found._replace(flagged=fit.state.flagged)

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        state: State = fit.state
        return state.cut.by_cell(rows, state.gradient)


def flagged_share(cut: Cut) -> Array:
    return np.asarray(cut.cells[:2].sum(axis=0) / cut.cells.sum(axis=0))


def summed(cells: Array) -> Array:
    if cells.dtype.kind == "f":
        return np.stack([added(cells[:, i]) for i in range(4)])
    return np.asarray(cells.sum(axis=0))


@dataclass(frozen=True)
class AtThreshold(Measure, SumFigure):
    threshold: float | str | None  # text names an ordered category; None waits for `thresholds`

    needs_both_classes = False

    @property
    def caveats(self) -> Caveats:
        """If both errors cost 1, the cost is the error rate."""
        is_rate = self.measure in measures.RATES or (self.measure, self.parameters) == (
            "cost",
            _USUAL,
        )
        is_unbiased = self._over is not None and self.denominator is None
        return Caveats(REMARKS, is_rate=is_rate, is_unbiased=is_unbiased)

    def row_partial(self, rows: ScoredRows) -> Partial:
        last = rows.scale.last_flagged(self.threshold, False)
        return rows.cells(last), np.full(rows.count, max(last, LEAST_KEY))

    def finish(self, parts: Partial, total: Array) -> Fit:
        risk = math.nan if isinstance(self.threshold, str | None) else self.threshold
        return self.fitted(Cut(parts[1][0], summed(parts[0])), risk)


@dataclass(frozen=True)
class AtHighest(AtThreshold):
    """With many classes, a row is flagged for the class with its highest score.

    The engine gives it a score of 1 there, and of 0 elsewhere.
    """


register("MEASURE", lambda name: AtHighest(name, 0.5))
register("MEASURE@threshold", lambda name: AtThreshold(name, None))
register("MEASURE@threshold=X", lambda name, x: AtThreshold(name, plain_threshold(x)))
