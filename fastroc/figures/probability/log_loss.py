"""The mean negative logarithm of the probability that was given to the true class."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import register
from fastroc.figures.probability import MeanLoss
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class LogLoss(MeanLoss):
    """Infinite if a row's own class was given probability 0: scores are never clipped."""

    @property
    def limits(self) -> tuple[float, float]:
        return 0.0, math.inf

    def of_rows(self, block: Segments) -> tuple[Array, Array]:
        # Where a class has no rows, its probability counts as 1. `np.where` is five times slower.
        on_pos = np.log(np.maximum(block.scores, block.pos == 0))
        return -on_pos, -np.log1p(-block.scores * (block.neg > 0))


register("log_loss", LogLoss)
