"""The share of the rows that is positive."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.figure import Caveats, Fit, Partial, register
from fastroc.figures.probability import Mean


@dataclass(frozen=True)
class BaseRate(Mean):
    limits = 0.0, 1.0
    caveats = Caveats(by_class=False, is_rate=True)

    def of_rows(self, scores: Array, positive: bool) -> float:
        return float(positive)

    def finish(self, parts: Partial, total: Array) -> Fit:
        return super().finish(parts, total)._replace(value=total[0] / total.sum(axis=0))


register("base_rate", BaseRate)
