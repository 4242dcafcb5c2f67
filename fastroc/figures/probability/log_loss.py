"""The mean negative logarithm of the probability that was given to the true class."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, Partial, register
from fastroc.figures.probability import OfProbabilities


@dataclass(frozen=True)
class LogLoss(OfProbabilities):
    """Infinite if a row's own class was given probability 0: scores are never clipped."""

    @property
    def limits(self) -> tuple[float, float]:
        return 0.0, math.inf

    def finish(self, parts: Partial, total: Array) -> Fit:
        """One unseen row of a class that is absent could outweigh all the rest: no interval."""
        return super().finish(parts, total)._replace(basis=np.ones(total.shape) * total.all(axis=0))

    def of_rows(self, scores: Array, positive: bool) -> Array:
        logs: Array = np.log(scores) if positive else np.log1p(negated := -scores, out=negated)
        return np.negative(logs, out=logs)


register("log_loss", LogLoss)
