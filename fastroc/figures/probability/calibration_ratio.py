"""The mean score over the base rate: the positives foretold for each one seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Better, Fit, register
from fastroc.figures.probability import Mean, OfProbabilities, Ratio
from fastroc.figures.probability.base_rate import BaseRate
from fastroc.figures.probability.mean_score import MeanScore
from fastroc.figures.support import POSITIVES, Sample, Support


@dataclass(frozen=True)
class _MeanProbability(OfProbabilities, MeanScore):
    """Undefined for other scores."""


@dataclass(frozen=True)
class CalibrationRatio(Ratio):
    better: ClassVar[Better] = "nearer 1"
    needs_both_classes = False

    @property
    def figures(self) -> tuple[Mean, Mean]:
        return _MeanProbability(), BaseRate()

    def allowed_by(self, total: Array) -> Array:
        return np.asarray(total[0] > 0)

    def support(self, fit: Fit, sample: Sample) -> Support:
        return sample.of(POSITIVES)


register("calibration_ratio", CalibrationRatio)
