"""The Gini coefficient: twice the AUC, less 1."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.area import Auc
from fastroc.figures.figure import Fit, Partial, register
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class Gini(Auc):
    limits = -1.0, 1.0

    def finish(self, parts: Partial, total: Array) -> Fit:
        right, wrong = self.right_and_wrong(parts, total)
        return Fit((right - wrong) / (right + wrong))

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        pos, neg = super().influence(block, Fit((fit.value + 1) / 2))
        return 2 * pos, 2 * neg


register("gini", Gini)
