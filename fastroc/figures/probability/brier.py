"""The Brier score: the mean squared error of probabilities."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.figure import register
from fastroc.figures.probability import OfProbabilities


@dataclass(frozen=True)
class Brier(OfProbabilities):
    limits = 0.0, 1.0
    kept_as = "brier"

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return (1 - scores) ** 2 if positive else scores**2


register("brier", Brier)
