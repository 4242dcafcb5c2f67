"""The mean score."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import register
from fastroc.figures.probability import Mean
from fastroc.inputs.scale import Scale
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class MeanScore(Mean):
    def require_fitting(self, scale: Scale) -> None:
        scale.require_numbers("the mean score")

    def of_rows(self, block: Segments) -> tuple[Array, Array]:
        return np.where(block.pos > 0, block.scores, 0), np.where(block.neg > 0, block.scores, 0)


register("mean_score", MeanScore)
