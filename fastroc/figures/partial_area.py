"""The area over a range of FPR or TPR, linear inside a tie (McClish 1989)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import checked_max_fpr, require_share
from fastroc.core.types import Array
from fastroc.figures.area import Auc, auc
from fastroc.figures.figure import (
    Caveats,
    Figure,
    Fit,
    Partial,
    added,
    fit_of,
    register,
    units_of,
)
from fastroc.figures.support import Sample, Support
from fastroc.figures.thresholds.cuts import beyond_last_row, window
from fastroc.kernels.runtime.jit import Out, kernel
from fastroc.kernels.stats.sums import add
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

ROUNDING = 1e-12  # moves an end of the range to the inner side of a vertical step

U = np.uint64


def checked_range(fpr: Any, tpr: Any) -> tuple[str, float, float]:
    """Which rate is limited, and from where to where."""
    if (fpr is None) == (tpr is None):
        raise InputError(
            "give one range: ", Option("fpr", (0, 0.1)), " or ", Option("tpr", (0.9, 1))
        )
    name, given = ("fpr", fpr) if tpr is None else ("tpr", tpr)
    if not _is_pair(given) or require_share(name, given[0]) >= require_share(name, given[1]):
        raise InputError(Option(name, given), " must be two rates, the lower first")
    return name, float(given[0]), float(given[1])


def _is_pair(given: object) -> bool:
    return (
        isinstance(given, Sequence | np.ndarray)
        and getattr(given, "ndim", 1) == 1
        and len(given) == 2
    )


def standardized(area: Any, rate: str, low: float, high: float) -> Any:
    """Rescale so that chance gives 0.5 and a perfect score 1."""
    middle = (low + high) / 2
    chance = middle if rate == "fpr" else 1 - middle
    return 0.5 * (1 + (area / (high - low) - chance) / (1 - chance))


@dataclass(frozen=True)
class PartialAuc(Figure):
    rate: str
    low: float
    high: float
    standardize: bool

    @property
    def side(self) -> int:
        """The class whose rate is limited: 0 for the positives."""
        return int(self.rate == "fpr")

    @property
    def _is_interior(self) -> bool:
        return self.low > 0 and self.high < 1

    @property
    def needs_every_score(self) -> bool:
        """A step that only negatives make is level, so they all have one influence there."""
        return self._is_interior or not self.side

    @property
    def limits(self) -> tuple[float, float]:
        return self._scaled(0.0), self._scaled(self.high - self.low)

    def _scaled(self, area: object) -> Any:
        return standardized(area, self.rate, self.low, self.high) if self.standardize else area

    def _areas(self, block: Segments, heights: Array | None = None) -> Array:
        """Each segment's area, in two parts and in the `units_of` both classes.

        `heights` gets each step's mean height: tp over fp (side 1) or tn over tp (side 0).
        """
        along, across = (block.neg, block.pos) if self.side else (block.pos, block.neg)
        ends, levels = (block.fp, block.tp) if self.side else (block.tp, block.tn)
        above, total = (
            each[:: -1 if self.side else 1].copy() for each in (block.above, block.total)
        )
        limits = np.outer((self.low, self.high), total[0])
        last = np.minimum(block.search(ends, limits[1], right=True) + 1, block.starts[1:])
        entries = np.stack([block.starts[:-1], block.search(ends, limits[0]), last])
        out = np.empty((2, block.count))
        _sum_steps(
            along,
            across,
            ends,
            levels,
            bool(self.side),
            above,
            units_of(total),
            limits,
            entries,
            heights,
            out,
        )
        return out

    def partial(self, block: Segments) -> Partial:
        """The area; the heights at the range's ends, and at those of the slope's; and its width."""
        low, high = np.outer((self.low, self.high), np.ones(block.count))
        if self._is_interior:  # a narrow range shows too little of the curve's slope
            wide = window((self.low + self.high) / 2, block.rows[self.side])
            low, high = np.minimum(low, wide[0]), np.maximum(high, wide[1])
        ends = (self.low, True), (self.high, False), (low, True), (high, False)
        return *self._areas(block), *(self._height(block, *end) for end in ends), high - low

    def _height(self, block: Segments, rate: Array | float, from_right: bool) -> Array:
        """The curve's height just inside one end of the range; NaN if that is in another block."""
        side, total = self.side, block.total
        ends, others = (block.fp, block.tp) if side else (block.tp, block.fp)
        along, across = (block.neg, block.pos) if side else (block.pos, block.neg)
        wanted = rate * total[side] * (1 + ROUNDING if from_right else 1 - ROUNDING)
        entry = np.where(wanted >= block.above[side], block.search(ends, wanted, True), -1)
        end, other, width, rise = (
            block.at(c, entry, np.nan) for c in (ends, others, along, across)
        )
        share = (other - rise * (end - wanted) / width) / total[1 - side]
        return np.asarray(share if side else 1 - share)

    def finish(self, parts: Partial, total: Array) -> Fit:
        area = added(*parts[:2]) / (total * units_of(total)).prod(axis=0)
        area = np.minimum(area, self.high - self.low)
        first, last, before, after, width = (np.fmax.reduce(each) for each in parts[2:])
        unseen_rise = (after - before) * ((self.high - self.low) / width) - (last - first)
        return Fit(self._scaled(area), (area, first, last, unseen_rise))

    @property
    def caveats(self) -> Caveats:
        rows = "negatives" if self.side else "positives"
        return Caveats((f"too few {rows} to place this range",))

    def support(self, fit: Fit, sample: Sample) -> Support:
        """Of one class, it rests on the rows from the nearer end of the curve to the far side of
        the range. Fewer than 2 count as 2, which gives an interval that spans nearly everything.
        """
        own = sample.rows[self.side]
        in_range = np.maximum(own * min(self.high, 1 - self.low), 2)
        units, rows, *_ = sample.of_smaller_class()
        is_open = beyond_last_row(self.high, own)[0] | beyond_last_row(self.low, own)[1]
        return Support(np.minimum(units, in_range), np.minimum(rows, in_range), remark=is_open)

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        """As for the AUC, with each placement held within the range."""
        side, out = self.side, np.empty((2, len(block.keys)))
        area, first, last, unseen_rise = fit.state
        state = np.array([area, first, last, unseen_rise if self._is_interior else 0 * area])
        heights = np.full(len(block.keys), np.nan)
        self._areas(block, heights)
        along, ends = (block.neg, block.fp) if side else (block.pos, block.tp)
        total = block.total[:: -1 if side else 1].astype(np.float64)
        scale = (self.limits[1] - self.limits[0]) / (self.high - self.low)
        shape = self.low, self.high, scale, bool(side)
        _place_within(along, ends, heights, block.starts, total, state, *shape, out)
        return out[side], out[1 - side]


@kernel
def _place_within(
    along: Array,
    ends: Array,
    heights: Array,
    starts: Array,
    total: Array,
    state: Array,
    low: float,
    high: float,
    scale: float,
    rising: bool,
    out: Out,
) -> None:
    """Store the influences of the class whose rate is limited, and below them the other's."""
    for s in range(len(starts) - 1):
        area, first, last, unseen_rise = state[0, s], state[1, s], state[2, s], state[3, s]
        per_own, per_other = 1 / total[0, s], 1 / total[1, s]
        mean = low * first + area + (1 - high) * last
        for i in range(starts[s], starts[s + 1]):
            end, height = ends[U(i)] / total[0, s], heights[U(i)] * per_other
            start = end - along[U(i)] / total[0, s]
            place, right = min(max(start, low), high), min(max(end, low), high)
            height = height if height == height else first if end <= low else last
            before, after = min(end, low) - min(start, low), max(end, high) - max(start, high)
            inside = right - place
            step = before + inside + after
            if step > 0:  # the mean over the step
                place = (before * low + inside * (right + place) / 2 + after * high) / step
                height = (before * first + inside * height + after * last) / step
            height += unseen_rise * ((place - low) / (high - low) - (1 - (low + high) / 2))
            out[0, U(i)] = (height - mean) * (scale * per_own)
            out[1, U(i)] = ((high - place if rising else place - low) - area) * (scale * per_other)


@kernel
def _sum_steps(
    along: Array,
    across: Array,
    ends: Array,
    levels: Array,
    rising: bool,
    above: Array,
    units: Array,
    limits: Array,
    entries: Array,
    heights: Out | None,
    out: Out,
) -> None:
    """`entries` has each segment's start, and the first entry and the end of its range."""
    for s in range(out.shape[1]):
        low, high, total, lost = limits[0, s], limits[1, s], 0.0, 0.0
        for i in range(entries[1, s], entries[2, s]):
            leading, mass = i == entries[0, s], along[i]
            if mass > 0:
                start, end = above[0, s] if leading else ends[i - 1], ends[i]
                # A whole step keeps its own width: a difference of totals would lose digits.
                width, middle = float(mass), 0.5
                if start < low or end > high:
                    width = max(min(float(end), high) - max(float(start), low), 0.0)
                    middle = min((max(low - start, 0.0) + width / 2) / mass, 1.0)
                if rising:
                    height = (above[1, s] if leading else levels[i - 1]) + across[i] * middle
                else:
                    height = levels[i] + across[i] * (1 - middle)
                total, lost = add(total, lost, width * units[0, s] * (height * units[1, s]))
                if heights is not None:
                    heights[i] = height
        out[0, s], out[1, s] = total, lost


def _up_to(max_fpr: float) -> Figure:
    return Auc() if max_fpr == 1 else PartialAuc("fpr", 0.0, checked_max_fpr(max_fpr), True)


register("auc@fpr=X", _up_to)


def partial_auc(summary: Summary, rate: str, low: float, high: float, standardize: bool) -> float:
    """Only the blocks that hold the range are read."""
    summary.require_exact("a partial AUC")
    summary.require_classes()
    if (low, high) == (0, 1):
        return auc(summary)
    figure = PartialAuc(rate, low, high, bool(standardize))
    side = figure.side
    first, last = (
        summary.block_reaching(1 - side, side, end * summary.total[side]) for end in (low, high)
    )
    return float(
        fit_of(figure, summary.map(figure, range(first, last + 1)), summary.totals).value[0]
    )
