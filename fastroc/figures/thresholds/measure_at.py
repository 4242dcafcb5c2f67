"""Any measure of a confusion table, at a threshold that is given or that a rate decides."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import require_share
from fastroc.core.types import Array
from fastroc.figures import measures
from fastroc.figures.figure import (
    BACKWARD,
    Better,
    Caveats,
    Figure,
    Fit,
    Partial,
    RowFigure,
    SumFigure,
    added,
    register,
)
from fastroc.figures.shared import Dependent, Sharing
from fastroc.figures.support import ALL_ROWS, NEGATIVES, POSITIVES, Sample, Support
from fastroc.figures.thresholds.cuts import (
    Cut,
    best_cut,
    beyond_last_row,
    candidate,
    nearest,
    rate_influences,
    window,
)
from fastroc.inputs.scale import LEAST_KEY, plain_threshold
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments

TIE_ERRORS = 3  # standard errors of a rate, within which the threshold may jump a whole tie
STEP = 1e-5  # relative, of the differences that give a measure's derivatives

_REMARKS = (
    "undefined: no row is flagged",
    "undefined: every row is flagged",
    BACKWARD,
    "few negatives are flagged and each weighs much, so the interval may be too narrow",
)
# The places of those, counted from 1, and of the two that `AtRate` adds.
_NONE_FLAGGED, _ALL_FLAGGED, _BACKWARD, _HEAVY_NEGATIVES = range(1, 5)
_COARSE_TIES, _BEYOND_LAST_ROW = 5, 6
FEW_FLAGGED = 5  # negatives, for a note
# The cells of a denominator, in the order tp, fp, tn and fn, where it is a class or all rows.
_SIDES: dict[tuple[int, ...], int] = {
    (1, 0, 0, 1): POSITIVES,
    (0, 1, 1, 0): NEGATIVES,
    (1, 1, 1, 1): ALL_ROWS,
}


class _State(NamedTuple):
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
class _Measure(RowFigure):
    measure: str  # a main name

    @property
    def caveats(self) -> Caveats:
        return Caveats(_REMARKS)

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
        return measures.LIMITS.get(self.measure, (0.0, 1.0))

    def _cells(self, cells: Array, threshold: Array | float) -> measures.Cells:
        named = SimpleNamespace(**dict(zip(measures.COUNTS, cells, strict=True)))
        # Net benefit alone reads the threshold, and is undefined unless it is a probability.
        risk = np.where((threshold >= 0) & (threshold <= 1), threshold, np.nan)
        return measures.Cells(named, measures.Parameters(), risk)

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
        return Fit(own, _State(cut, gradient, slope, _flagged(cut)), self._remark(own, cut))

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
        state: _State = fit.state
        return state.cut.by_cell(rows, state.gradient)


def _flagged(cut: Cut) -> Array:
    return np.asarray(cut.cells[:2].sum(axis=0) / cut.cells.sum(axis=0))


def _summed(cells: Array) -> Array:
    if cells.dtype.kind == "f":
        return np.stack([added(cells[:, i]) for i in range(4)])
    return np.asarray(cells.sum(axis=0))


@dataclass(frozen=True)
class AtThreshold(_Measure, SumFigure):
    threshold: float | str  # text names an ordered category

    needs_both_classes = False

    @property
    def caveats(self) -> Caveats:
        """Both errors cost 1 here, which makes the cost the error rate."""
        return Caveats(_REMARKS, is_rate=self.measure in measures.RATES or self.measure == "cost")

    def row_partial(self, rows: ScoredRows) -> Partial:
        last = rows.scale.last_flagged(self.threshold, False)
        return rows.cells(last), np.full(rows.count, max(last, LEAST_KEY))

    def finish(self, parts: Partial, total: Array) -> Fit:
        risk = math.nan if isinstance(self.threshold, str) else self.threshold
        return self.fitted(Cut(parts[1][0], _summed(parts[0])), risk)


register("MEASURE@threshold=X", lambda name, x: AtThreshold(name, plain_threshold(x)))


class _Candidates(NamedTuple):
    """What the blocks offer for a threshold at a rate. Each array has a row for each block."""

    best: Partial  # each of these six is a cut: whether there is one, its key and its cells
    near: Partial  # nearest to the rate itself
    low: Partial  # nearest to the ends of the rate's window
    high: Partial
    far_low: Partial  # nearest to the ends of the wider window, to which a tie may make it jump
    far_high: Partial
    arms: Array  # of the window, which are the same in every block
    sides: Array  # the masses that thresholds reach on each side of the rate
    scores: Array  # of the best cuts

    @classmethod
    def of(cls, parts: Partial) -> _Candidates:
        *cuts, arms, sides, scores = parts
        best, near, low, high, *far = (cuts[i : i + 3] for i in range(0, len(cuts), 3))
        return cls(best, near, low, high, far[0], far[1], arms[0], sides, scores)

    def threshold(self, best: Cut) -> Array:
        """As a score, for net benefit."""
        _, keys, _ = self.best
        scores = np.where(keys == best.key, self.scores, -np.inf).max(axis=0)
        return np.where(best.flags_any, scores, 1)


@dataclass(frozen=True)
class AtRate(_Measure):
    """At the slice's best threshold with at most this "fpr", or with at least this "recall"."""

    rate: str
    at: float

    needs_every_score = False

    @property
    def side(self) -> int:
        """The class whose rate is given: 0 for the positives."""
        return int(self.rate == "fpr")

    @property
    def caveats(self) -> Caveats:
        title, rows = ("FPR", "negatives") if self.side else ("recall", "positives")
        coarse = f"tied scores keep the {title} far from {self.at:g}, so models may differ in it"
        return Caveats((*_REMARKS, coarse, f"too few {rows} to place this threshold"))

    def close_up(self, block: Segments) -> tuple[Array, Array]:
        low, high = window(self.at, block.rows[self.side], TIE_ERRORS)
        mass, total = block.fp if self.side else block.tp, block.total[self.side]
        last = block.search(mass, high * total, right=True)
        # A threshold goes on to take in all positives that bring no further false alarm.
        false_alarms = block.at(block.fp, last, block.total[1])
        return block.search(mass, low * total), block.search(block.fp, false_alarms, right=True)

    def partial(self, block: Segments) -> Partial:
        low, high = window(self.at, block.rows[self.side])
        asked = np.full(block.count, self.at)
        far = window(self.at, block.rows[self.side], TIE_ERRORS)
        near = nearest(block, self.rate, np.stack([asked, low, high, *far]))
        best = candidate(block, self.rate, asked)
        # The rates that thresholds reach on each side of the one that is asked for.
        mass = block.fp if self.side else block.tp
        beyond = block.search(mass, self.at * block.total[self.side], right=True)
        sides = np.stack([block.at(mass, beyond - 1, 0), block.at(mass, beyond, np.inf)])
        threshold = block.scale.scores(best[1]).astype(np.float64)
        return [*best, *near, np.stack([self.at - low, high - self.at]), sides, threshold]

    def cuts(self, found: _Candidates, total: Array) -> list[Cut]:
        """The best; then the nearest to the rate itself, and to the two ends of its window."""
        nearest_cuts = (best_cut(each, total) for each in (found.near, found.low, found.high))
        return [best_cut(found.best, total, self.rate), *nearest_cuts]

    def finish(self, parts: Partial, total: Array) -> Fit:
        """The best threshold spares the rows that gain nothing, which makes its measures a little
        better than the true ones. So the interval is built around the nearest threshold.
        """
        found = _Candidates.of(parts)
        best, near, low, high = self.cuts(found, total)
        threshold, width, sides = found.threshold(best), found.arms.sum(axis=0), found.sides
        fit = self.fitted(near, threshold, np.where(width > 0, (high.cells - low.cells) / width, 0))
        nothing = np.zeros_like(total)
        ends = np.concatenate([nothing, total[::-1]]), np.concatenate([total, nothing])
        far = (best_cut(each, total).cells for each in (found.far_low, found.far_high))
        value = self.value_of(best.cells, threshold)
        moves = self.value_of(np.stack([*ends, *far], axis=1), threshold) - fit.value
        gap = (sides[:, 1].min(axis=0) - sides[:, 0].max(axis=0)) / total[self.side]
        # A slope cannot describe a tie that is wider than half of the window that it is taken over.
        coarse = np.isfinite(gap) & (gap > width / 2)
        state = fit.state._replace(
            flagged=_flagged(best),
            bias=np.nan_to_num(value - fit.value),
            coarse=coarse,
            jumps=_reach(moves[2:]),
            to_ends=moves[:2],
        )
        remark = self._remark(value, best)
        return Fit(value, state, np.where((remark == 0) & coarse, _COARSE_TIES, remark))

    def support(self, fit: Fit, sample: Sample) -> Support:
        """With coarse ties or few rows there is no slope, and the threshold may jump instead.

        One that may lie beyond the last row of its class leaves that side open.
        """
        state: _State = fit.state
        assert state.to_ends is not None
        found, beyond = (
            super().support(fit, sample),
            beyond_last_row(self.at, sample.rows[self.side]),
        )
        reach = np.where(state.coarse | beyond.any(axis=0), state.jumps, 0)
        for is_open, move in zip(beyond, state.to_ends, strict=True):
            to_end = np.nan_to_num(np.stack([-move, move]), nan=np.inf, posinf=np.inf)
            reach = np.where(is_open, np.maximum(reach, to_end), reach)
        units = np.minimum(found.units, sample.units[self.side])
        says_so = beyond.any(axis=0) & np.isin(fit.remark, (0, _COARSE_TIES))
        remark = np.where(says_so, _BEYOND_LAST_ROW, found.remark)
        return found._replace(
            units=units, bias=state.bias, below=reach[0], above=reach[1], remark=remark
        )

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        """The threshold moves so that the rate stays as it is."""
        state: _State = fit.state
        (cut, gradient, slope, *_), total = state, rows.total[self.side]
        flagged, passed = ((0, 3), (1, 2))[self.side]
        rate, influences = cut.cells[flagged] / total, gradient.copy()
        influences[flagged] -= slope * (1 - rate) / total
        influences[passed] += slope * rate / total
        return cut.by_cell(rows, influences)


def _reach(moves: Array) -> Array:
    """How far down, and how far up, the furthest of these moves goes."""
    return np.asarray(np.nan_to_num(np.stack([-moves, moves])).max(axis=1).clip(0))


@dataclass(frozen=True)
class _DecidingRate(AtRate):
    """The rate that decides a threshold on all rows, as it would vary if that stayed put."""

    def finish(self, parts: Partial, total: Array) -> Fit:
        found = _Candidates.of(parts)
        best, _, low, high = self.cuts(found, total)
        state = [best, low, high], found.arms.sum(axis=0), found.threshold(best)
        return Fit(best.cells[self.side] / total[self.side], state)

    def support(self, fit: Fit, sample: Sample) -> Support:
        return sample.of(self.side)

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        cut: Cut = fit.state[0][0]
        factors = np.eye(2)[:, self.side, None] * cut.flags_any
        return rate_influences(rows, cut.key, fit.value, factors)


@dataclass(frozen=True)
class AtOverallRate(AtRate, Sharing):
    """On all rows it is `AtRate`. Slices take the threshold that was found there."""

    @property
    def shared(self) -> RowFigure:
        return _DecidingRate("tpr", self.rate, self.at)

    def given(self, shared: Fit) -> Dependent:
        cuts, width, threshold = shared.state
        keys = tuple(cut.key.item(0) if cut.flags_any[0] else LEAST_KEY - 1 for cut in cuts)
        found = _AtSharedCut(self.measure, keys, width.item(0), threshold.item(0))
        return replace(found, keys=()) if math.isnan(shared.value[0]) else found


@dataclass(frozen=True)
class _AtSharedCut(_Measure, SumFigure, Dependent):
    keys: tuple[int, ...]  # of it and of the ends of its window; none if all rows lack a class
    width: float
    threshold: float

    needs_both_classes = False

    def row_partial(self, rows: ScoredRows) -> Partial:
        return [rows.cells(key) for key in self.keys or (0, 0, 0)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        cells, low, high = map(_summed, parts)
        key = np.full(total.shape[1], max((*self.keys, 0)[0], LEAST_KEY))
        fit = self.fitted(Cut(key, cells), self.threshold, (high - low) / (self.width or np.inf))
        return fit if self.keys else fit._replace(value=fit.value * np.nan)

    def dependence(self, fit: Fit) -> Array:
        return np.asarray(-fit.state.slope)


def _at_rate(kind: type[AtRate], rate: str, measure: str, at: float) -> Figure:
    return kind(measure, rate, require_share(rate, at))


for _rate in ("fpr", "recall"):
    register(f"MEASURE@{_rate}=X", functools.partial(_at_rate, AtRate, _rate))
    register(f"MEASURE@overall_{_rate}=X", functools.partial(_at_rate, AtOverallRate, _rate))
