"""The mean negative logarithm of the probability that was given to the true class."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, register
from fastroc.figures.probability import OfProbabilities
from fastroc.figures.support import Sample, Support


@dataclass(frozen=True)
class LogLoss(OfProbabilities):
    """Infinite if a row's own class was given probability 0: scores are never clipped."""

    limits = 0.0, math.inf
    shares_doubt = True
    negated = True

    @property
    def remarks(self) -> tuple[str, ...]:
        return *super().remarks, "one class: a row of the other could bring any loss"

    def support(self, fit: Fit, sample: Sample) -> Support:
        above = np.where(sample.mass.all(axis=0), 0, np.inf)
        return super().support(fit, sample)._replace(above=above)

    def remark(self, fit: Fit, sample: Sample) -> Array:
        return np.where(sample.mass.all(axis=0) | (fit.remark > 0), fit.remark, 2)

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return np.asarray(np.log(scores) if positive else np.log1p(minus := -scores, out=minus))


register("log_loss", LogLoss)
