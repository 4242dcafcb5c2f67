"""The figures that a bootstrap can follow, each as a walk over the curves of many resamples.

`add` takes a piece of those curves: `masses`, `before` and `totals` each hold the positives,
then the negatives. `reach` is how far rows that the sample missed could move the figure toward
its worst value and toward its best, as shares of the way there.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.partial_area import standardized
from fastroc.kernels.stats.resampling import add_areas, add_precisions, find_heights

ROUNDING = 1e-12


def _along(rate: str, masses: Sequence[Array], before: Array, totals: Array) -> tuple[Array, ...]:
    """The arguments of a kernel, with this rate's class first."""
    step = -1 if rate == "fpr" else 1
    return *masses[::step], np.ascontiguousarray(before[::step]), totals[::step].copy()


class Area(NamedTuple):
    rate: str = "fpr"
    low: float = 0.0
    high: float = 1.0
    standardize: bool = False

    def start(self, resamples: int) -> Array:
        return np.zeros((resamples, 1))

    def add(self, masses: Sequence[Array], before: Array, totals: Array, out: Array) -> None:
        along, across, before, totals = _along(self.rate, masses, before, totals)
        add_areas(along, across, before, totals, self.low, self.high, out)

    def finish(self, out: Array) -> Any:
        width = self.high - self.low
        return self._scaled(np.clip(out if self.rate == "fpr" else width - out, 0, width))

    def _scaled(self, area: Array) -> Any:
        return standardized(area, self.rate, self.low, self.high) if self.standardize else area

    def limits(self) -> Any:
        return self._scaled(np.array([0, self.high - self.low]))

    def reach(self, pos: float, neg: float) -> tuple[Any, Any]:
        along, across = (neg, pos) if self.rate == "fpr" else (pos, neg)
        gaps = (self.low, 1 - self.high)[:: 1 if self.rate == "fpr" else -1]
        worse, better = (min(1, max(across, (along - g) / (self.high - self.low))) for g in gaps)
        return worse, better


class AveragePrecision:
    def start(self, resamples: int) -> Array:
        return np.zeros((resamples, 1))

    def add(self, masses: Sequence[Array], before: Array, totals: Array, out: Array) -> None:
        add_precisions(masses[0], masses[1], before, totals, out)

    def finish(self, out: Array) -> Array:
        return np.minimum(out, 1)

    def limits(self) -> Any:
        return 0.0, 1.0

    def reach(self, pos: float, neg: float) -> tuple[Any, Any]:
        return max(pos, neg), max(pos, neg)


class Heights(NamedTuple):
    """The best value of one rate at each ascending value of the other, which `rate` names."""

    rate: str
    at: Array
    interpolate: bool = True

    def start(self, resamples: int) -> Array:
        out = np.full((resamples, len(self.at)), math.nan)
        if self.rate == "tpr":
            out[:, self.at == 0] = 0
        return out

    def add(self, masses: Sequence[Array], before: Array, totals: Array, out: Array) -> None:
        along, across, before, totals = _along(self.rate, masses, before, totals)
        nudge, inside = (1 + ROUNDING, 0.0) if self.rate == "fpr" else (1 - ROUNDING, 1.0)
        inside = math.nan if self.interpolate else inside
        find_heights(along, across, before, totals, self.at, nudge, inside, out)

    def finish(self, out: Array) -> Array:
        out[np.isnan(out)] = 1
        return out

    def limits(self) -> Any:
        return (0.0, 1.0) if self.rate == "fpr" else (1.0, 0.0)

    def reach(self, pos: float, neg: float) -> tuple[Any, Any]:
        """A threshold that may lie beyond the class's last row leaves that side open."""
        along, across = (neg, pos) if self.rate == "fpr" else (pos, neg)
        # Every curve starts at (0, 0) and ends at (1, 1).
        certain = self.at == (1 if self.rate == "fpr" else 0)
        gaps = (self.at, 1 - self.at)[:: 1 if self.rate == "fpr" else -1]
        worse, better = (np.where(gap < along, 1, across) * ~certain for gap in gaps)
        return worse, better


Figure: TypeAlias = Area | AveragePrecision | Heights


def cell_starts(figure: Figure, has_pos: Array, has_neg: Array) -> Array:
    """Where a new cell must start. Neighbours of one class alone lie on one line of the curve."""
    joined = ~has_pos[1:] & ~has_pos[:-1]
    if not isinstance(figure, AveragePrecision):  # precision changes with each positive
        joined |= ~has_neg[1:] & ~has_neg[:-1]
    return np.append(True, ~joined)
