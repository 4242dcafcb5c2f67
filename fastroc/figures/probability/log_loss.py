"""The mean negative logarithm of the probability that was given to the true class."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, Partial, Sample, register
from fastroc.figures.probability import OfProbabilities

MANY_ROWS = 300  # effective ones, from which a sample shows most of the loss's tail


@dataclass(frozen=True)
class LogLoss(OfProbabilities):
    """Infinite if a row's own class was given probability 0: scores are never clipped."""

    limits = 0.0, math.inf
    allowance_is_bias = True
    negated = True

    def finish(self, parts: Partial, total: Array) -> Fit:
        """One unseen row of a class that is absent could outweigh all the rest: no interval."""
        return super().finish(parts, total)._replace(basis=np.ones(total.shape) * total.all(axis=0))

    def with_allowance(self, fit: Fit, sample: Sample) -> Fit:
        """A row that was missed may have been given a probability of one in all the rows."""
        rows = np.maximum(sample.units.sum(axis=0), 1)
        missed = 1.5 / (1 + (rows / MANY_ROWS) ** 4)
        return fit._replace(allowance=np.stack([0 * rows, missed * np.log(rows) / rows]))

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return np.asarray(np.log(scores) if positive else np.log1p(minus := -scores, out=minus))


register("log_loss", LogLoss)
