"""The mean score over the base rate: the positives foretold for each one seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from fastroc.figures.figure import Better, register
from fastroc.figures.probability import Mean, OfProbabilities, Ratio
from fastroc.figures.probability.base_rate import BaseRate
from fastroc.figures.probability.mean_score import MeanScore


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


register("calibration_ratio", CalibrationRatio)
