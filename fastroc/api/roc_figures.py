"""The single figures of a `Roc`."""

from __future__ import annotations

import math

from fastroc.analysis import area, partial_area, precision, probability, separation
from fastroc.api.roc_base import Totals
from fastroc.errors import InputError, Option
from fastroc.inputs.options import require_choice, require_share


def checked_max_fpr(max_fpr: float) -> float:
    if not require_share("max_fpr", max_fpr):
        raise InputError(Option("max_fpr", max_fpr), " must be above 0")
    return float(max_fpr)


class Figures(Totals):
    def auc(self, max_fpr: float | None = None) -> float:
        """The area under the curve; with `max_fpr`, the standardised area up to that FPR."""
        if max_fpr is None:
            return area.auc(self._summary)
        return self.partial_auc(fpr=(0, checked_max_fpr(max_fpr)), standardize=True)

    def auc_bounds(self) -> tuple[float, float]:
        """Limits that are sure to hold the exact AUC. They are equal unless this is a sketch."""
        return area.auc_bounds(self._summary)

    def partial_auc(
        self,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardize: bool = False,
    ) -> float:
        """The area over a range of one rate. Standardised, chance is 0.5 and perfect is 1."""
        rate, low, high = partial_area.checked_range(fpr, tpr)
        return partial_area.partial_auc(self._summary, rate, low, high, standardize)

    def average_precision(self, method: str = "steps") -> float:
        """The area under the precision-recall curve, by "steps" or by "trapezoid" as in ROCR."""
        require_choice("method", method, ("steps", "trapezoid"))
        if method == "steps":
            return precision.average_precision(self._summary)
        return precision.interpolated_area(self._summary)

    def ks(self) -> float:
        """The Kolmogorov-Smirnov statistic: the largest gap between TPR and FPR."""
        return separation.ks(self._summary)

    def gini(self) -> float:
        """Twice the AUC, less 1."""
        return area.gini(self._summary)

    def break_even(self) -> separation.Crossing:
        """Where precision equals recall: that `value`, and the `threshold`."""
        return separation.break_even(self._summary)

    def equal_error_rate(self) -> separation.Crossing:
        """Where FPR equals FNR: that `value`, and the `threshold`."""
        return separation.equal_error_rate(self._summary)

    def brier(self) -> float:
        """The mean squared error of scores that are probabilities."""
        return probability.brier(self._summary)

    def rmse(self) -> float:
        """The square root of the Brier score."""
        return math.sqrt(self.brier())

    def log_loss(self) -> float:
        """The mean negative natural logarithm of the probability given to the true class."""
        return probability.log_loss(self._summary)
