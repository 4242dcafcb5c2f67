"""The Brier score: the mean squared error of probabilities."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, Sample, register
from fastroc.figures.probability import OfProbabilities


@dataclass(frozen=True)
class Brier(OfProbabilities):
    limits = 0.0, 1.0
    allowance_is_bias = True

    def with_allowance(self, fit: Fit, sample: Sample) -> Fit:
        """A heavy row that was missed may have been given a probability near 0."""
        if not sample.weighted:
            return fit
        rows = np.maximum(sample.units.sum(axis=0), 1)
        return fit._replace(allowance=np.stack([0 * rows, 1 / rows / 2]))

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return (1 - scores) ** 2 if positive else scores**2


register("brier", Brier)
