"""The mean negative logarithm of the probability that was given to the true class."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Caveats, Fit, register
from fastroc.figures.probability import OfProbabilities
from fastroc.figures.support import Sample, Support


@dataclass(frozen=True)
class LogLoss(OfProbabilities):
    """Infinite if a row's own class was given probability 0: scores are never clipped."""

    limits = 0.0, math.inf
    negated = True
    kept_as = "log_loss"

    @property
    def caveats(self) -> Caveats:
        usual, one_class = super().caveats, "one class: a row of the other could bring any loss"
        return usual._replace(remarks=(*usual.remarks, one_class), shares_doubt=True)

    def support(self, fit: Fit, sample: Sample) -> Support:
        one_class = ~sample.mass.all(axis=0)
        above, remark = (
            np.where(one_class, np.inf, 0),
            np.where(one_class & (fit.remark == 0), 2, 0),
        )
        return super().support(fit, sample)._replace(above=above, remark=remark)

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return np.asarray(np.log(scores) if positive else np.log1p(minus := -scores, out=minus))


register("log_loss", LogLoss)
