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
from fastroc.figures.figure import Figure, Fit, Partial, added, fit_of, register, units_of
from fastroc.summary.segments import Segments, split_sums
from fastroc.summary.summary import Summary

ROUNDING = 1e-12  # moves an end of the range to the inner side of a vertical step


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
    def limits(self) -> tuple[float, float]:
        return self._scaled(0.0), self._scaled(self.high - self.low)

    def _scaled(self, area: Any) -> Any:
        return standardized(area, self.rate, self.low, self.high) if self.standardize else area

    def _steps(self, block: Segments) -> tuple[Array, Array, Array, Array, Array]:
        """The entries that are steps along the range, and each one's segment, start, width within
        the range, and mean height there: tp over fp (side 1) or tn over tp (side 0).
        """
        along, across = (block.neg, block.pos) if self.side else (block.pos, block.neg)
        ends, total = block.fp if self.side else block.tp, block.total[self.side]
        first = block.search(ends, self.low * total)
        lengths = (
            np.minimum(block.search(ends, self.high * total, right=True) + 1, block.starts[1:])
            - first
        )
        lengths = np.maximum(lengths, 0)
        segment = np.arange(block.count).repeat(lengths)
        at = np.arange(len(segment)) + (first - lengths.cumsum() + lengths).take(segment)
        steps = np.flatnonzero(along.take(at) > 0)
        segment, at = segment.take(steps), at.take(steps)
        leading = at == block.starts.take(segment)
        starts = np.where(leading, block.above[self.side].take(segment), ends.take(at - 1))
        low, high = (end * total.take(segment) for end in (self.low, self.high))
        along, across, ends = along.take(at), across.take(at), ends.take(at)
        # A whole step keeps its own width: a difference of running totals would lose digits.
        whole = (starts >= low) & (ends <= high)
        width = np.where(
            whole, along, np.maximum(np.minimum(ends, high) - np.maximum(starts, low), 0)
        )
        middle = np.minimum((np.maximum(low - starts, 0) + width / 2) / along, 1)
        if self.side:
            height = (
                np.where(leading, block.above[0].take(segment), block.tp.take(at - 1))
                + across * middle
            )
        else:
            height = block.tn.take(at) + across * (1 - middle)
        return at, segment, starts, width, height

    def partial(self, block: Segments) -> Partial:
        _, segment, _, width, height = self._steps(block)
        along, across = units_of(block.total[:: -1 if self.side else 1]).take(segment, axis=1)
        areas = split_sums(
            width * along * (height * across), segment.searchsorted(np.arange(block.count + 1))
        )
        return *areas, *(
            self._height(block, end, inner) for end, inner in ((self.low, True), (self.high, False))
        )

    def _height(self, block: Segments, rate: float, from_right: bool) -> Array:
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
        first, last = (np.fmax.reduce(heights) for heights in parts[2:])
        return Fit(self._scaled(area), (area, first, last))

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        """As for the AUC, with each placement held within the range."""
        side, low, high = self.side, self.low, self.high
        area, first, last = map(block.spread, fit.state)
        along, across = (block.spread(block.total[s]) for s in (side, 1 - side))
        end = (block.fp if side else block.tp) / along
        start = end - (block.neg if side else block.pos) / along
        before, after = (
            np.minimum(end, low) - np.minimum(start, low),
            np.maximum(end, high) - np.maximum(start, high),
        )
        left, right = start.clip(low, high), end.clip(low, high)
        step = before + (right - left) + after
        place = np.where(
            step > 0, (before * low + (right**2 - left**2) / 2 + after * high) / step, left
        )
        at, segment, _, _, height = self._steps(block)
        heights = np.where(end <= low, first, last)
        heights[at] = height / block.total[1 - side].take(segment)
        heights = np.where(
            step > 0, (before * first + (right - left) * heights + after * last) / step, heights
        )
        scale = (self.limits[1] - self.limits[0]) / (high - low)
        own = (heights - (low * first + area + (1 - high) * last)) * (scale / along)
        other = ((high - place if side else place - low) - area) * (scale / across)
        return (other, own) if side else (own, other)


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
