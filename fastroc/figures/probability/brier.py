"""The Brier score: the mean squared error of probabilities."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.figure import register
from fastroc.figures.probability import MeanLoss
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class Brier(MeanLoss):
    def of_rows(self, block: Segments) -> tuple[Array, Array]:
        return (1 - block.scores) ** 2, block.scores**2


register("brier", Brier)
