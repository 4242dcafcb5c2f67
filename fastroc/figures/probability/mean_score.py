"""The mean score."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.figure import register
from fastroc.figures.probability import Mean
from fastroc.inputs.scale import Scale


@dataclass(frozen=True)
class MeanScore(Mean):
    def require_fitting(self, scale: Scale) -> None:
        scale.require_numbers("the mean score")

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return scores


register("mean_score", MeanScore)
