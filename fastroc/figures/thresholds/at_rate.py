"""Any measure of a confusion table, at the threshold that a rate or a budget decides."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import require_share
from fastroc.core.types import Array
from fastroc.figures.figure import Caveats, Fit, Partial, RowFigure, SumFigure, register
from fastroc.figures.shared import Dependent, Sharing
from fastroc.figures.support import Sample, Support
from fastroc.figures.thresholds.cuts import (
    SIDES,
    Cut,
    best_cut,
    beyond_last_row,
    candidate,
    nearest,
    of_side,
    rate_influences,
    reached,
    window,
)
from fastroc.figures.thresholds.measure_at import REMARKS, Measure, State, flagged_share, summed
from fastroc.inputs.scale import LEAST_KEY
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments

TIE_ERRORS = 3  # standard errors of a rate, within which the threshold may jump a whole tie
_COARSE_TIES, _BEYOND_LAST_ROW = len(REMARKS) + 1, len(REMARKS) + 2
# For each side: its name, that of its rate, and its cells that are flagged and that are not.
_ROWS, _RATES = ("positives", "negatives", "rows"), ("recall", "FPR", "flagged rows")
_CELLS = ([0], [3]), ([1], [2]), ([0, 1], [2, 3])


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
class AtRate(Measure):
    """At the slice's best threshold with at most this "fpr", or with at least this "recall"."""

    rate: str
    at: float

    needs_every_score = False

    @property
    def side(self) -> int:
        """The rows that the rate is a share of."""
        return SIDES[self.rate]

    def share(self, total: Array) -> Array:
        """The rate for each slice, from its classes' masses."""
        own = np.full(total.shape[1], float(self.at))
        return np.minimum(1, own / total.sum(axis=0)) if self.rate == "top" else own

    @property
    def caveats(self) -> Caveats:
        title, rows = _RATES[self.side], _ROWS[self.side]
        coarse = f"tied scores keep the {title} far from {self.at:g}, so models may differ in it"
        return Caveats((*REMARKS, coarse, f"too few {rows} to place this threshold"))

    def close_up(self, block: Segments) -> tuple[Array, Array]:
        low, high = window(self.share(block.total), of_side(block.rows, self.side), TIE_ERRORS)
        mass, total = reached(block, self.side), of_side(block.total, self.side)
        last = block.search(mass, high * total, right=True)
        # A threshold goes on to take in all positives that bring no further false alarm.
        false_alarms = block.at(block.fp, last, block.total[1])
        return block.search(mass, low * total), block.search(block.fp, false_alarms, right=True)

    def partial(self, block: Segments) -> Partial:
        asked, rows = self.share(block.total), of_side(block.rows, self.side)
        (low, high), far = window(asked, rows), window(asked, rows, TIE_ERRORS)
        near = nearest(block, self.rate, np.stack([asked, low, high, *far]))
        best = candidate(block, self.rate, asked)
        # The rates that thresholds reach on each side of the one that is asked for.
        mass = reached(block, self.side)
        beyond = block.search(mass, asked * of_side(block.total, self.side), right=True)
        sides = np.stack([block.at(mass, beyond - 1, 0), block.at(mass, beyond, np.inf)])
        threshold = block.scale.scores(best[1]).astype(np.float64)
        return [*best, *near, np.stack([asked - low, high - asked]), sides, threshold]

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
        gap = (sides[:, 1].min(axis=0) - sides[:, 0].max(axis=0)) / of_side(total, self.side)
        # A slope cannot describe a tie that is wider than half of the window that it is taken over.
        coarse = np.isfinite(gap) & (gap > width / 2)
        state = fit.state._replace(
            flagged=flagged_share(best),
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
        state: State = fit.state
        assert state.to_ends is not None
        found, beyond = (
            super().support(fit, sample),
            beyond_last_row(self.share(sample.mass), sample.rows[self.side]),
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
        state: State = fit.state
        on_rate = self.on_rate(state.cut.cells, rows.total)
        return state.cut.by_cell(rows, state.gradient - state.slope * on_rate)

    def on_rate(self, cells: Array, total: Array) -> Array:
        """For a row in each cell, its influence on the rate at a fixed threshold."""
        (flagged, passed), whole = _CELLS[self.side], of_side(total, self.side)
        rate, influences = cells[flagged].sum(axis=0) / whole, np.zeros(cells.shape)
        influences[flagged], influences[passed] = (1 - rate) / whole, -rate / whole
        return influences


@dataclass(frozen=True)
class AtBudget(AtRate):
    """At the lowest threshold that flags at most this share of the rows, or this number."""

    needs_both_classes = False


def _reach(moves: Array) -> Array:
    """How far down, and how far up, the furthest of these moves goes."""
    return np.asarray(np.nan_to_num(np.stack([-moves, moves])).max(axis=1).clip(0))


@dataclass(frozen=True)
class DecidingRate(AtRate):
    """The rate that decides a threshold on all rows, as it would vary if that stayed put."""

    def finish(self, parts: Partial, total: Array) -> Fit:
        found = _Candidates.of(parts)
        best, _, low, high = self.cuts(found, total)
        state = [best, low, high], found.arms.sum(axis=0), found.threshold(best)
        return Fit(of_side(best.cells[:2], self.side) / of_side(total, self.side), state)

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
        return DecidingRate("tpr", self.rate, self.at)

    def given(self, shared: Fit) -> Dependent:
        cuts, width, threshold = shared.state
        keys = tuple(cut.key.item(0) if cut.flags_any[0] else LEAST_KEY - 1 for cut in cuts)
        found = _AtSharedCut(
            self.measure, keys, width.item(0), threshold.item(0), parameters=self.parameters
        )
        return replace(found, keys=()) if math.isnan(shared.value[0]) else found


@dataclass(frozen=True)
class _AtSharedCut(Measure, SumFigure, Dependent):
    keys: tuple[int, ...]  # of it and of the ends of its window; none if all rows lack a class
    width: float
    threshold: float

    needs_both_classes = False

    def row_partial(self, rows: ScoredRows) -> Partial:
        return [rows.cells(key) for key in self.keys or (0, 0, 0)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        cells, low, high = map(summed, parts)
        key = np.full(total.shape[1], max((*self.keys, 0)[0], LEAST_KEY))
        fit = self.fitted(Cut(key, cells), self.threshold, (high - low) / (self.width or np.inf))
        return fit if self.keys else fit._replace(value=fit.value * np.nan)

    def dependence(self, fit: Fit) -> Array:
        return np.asarray(-fit.state.slope)


def at_rate(kind: type[AtRate], rate: str, measure: str, at: float) -> AtRate:
    if rate != "top":
        return kind(measure, rate, require_share(rate, at))
    if not (1 <= at < math.inf and at % 1 == 0):
        raise InputError(f"top is {at}, but must be a whole number of rows, 1 or more")
    return kind(measure, rate, at)


for _rate in ("fpr", "recall"):
    register(f"MEASURE@{_rate}=X", functools.partial(at_rate, AtRate, _rate))
    register(f"MEASURE@overall_{_rate}=X", functools.partial(at_rate, AtOverallRate, _rate))
for _rate in ("flagged", "top"):
    register(f"MEASURE@{_rate}=X", functools.partial(at_rate, AtBudget, _rate))
