"""Single figures of a summary."""

from __future__ import annotations

import math
from typing import Literal

from fastroc.core.docstrings import documented
from fastroc.core.options import checked_max_fpr, require_choice, require_flag
from fastroc.core.records import Crossing
from fastroc.figures import area, partial_area, precision, probability
from fastroc.figures.figure import Figure, value_on
from fastroc.figures.gini import Gini
from fastroc.figures.ks import Ks
from fastroc.figures.probability.brier import Brier
from fastroc.figures.probability.log_loss import LogLoss
from fastroc.figures.thresholds.crossing import BreakEven, EqualErrorRate, crossing_on
from fastroc.questions.totals import Totals


@documented
class Figures(Totals):
    def auc(self, max_fpr: float | None = None) -> float:
        """Return the area under the curve: the chance that a positive outranks a negative.

        A tie counts one half. An approximate summary gives the middle of `auc_bounds`.

        Parameters
        ----------
        max_fpr
            Give the standardised partial area up to this false positive rate.

        Raises
        ------
        InputError
            If a class has no rows.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).auc()
        0.75
        """
        if max_fpr is None:
            return area.auc(self._summary)
        return self.partial_auc(fpr=(0, checked_max_fpr(max_fpr)), standardize=True)

    def auc_bounds(self) -> tuple[float, float]:
        """Return limits that are sure to hold the exact AUC. They differ only for a sketch.

        Raises
        ------
        InputError
            If a class has no rows.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], approximate=True).auc_bounds()
        (0.75, 0.75)
        """
        return area.auc_bounds(self._summary)

    def partial_auc(
        self,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardize: bool = False,
    ) -> float:
        """Return the area over a range of the false or of the true positive rate.

        Parameters
        ----------
        fpr, tpr
            The range of one of the two rates, as in `fpr=(0, 0.1)`.
        standardize
            Rescale the area (McClish 1989) so that chance is 0.5 and perfect is 1.

        Raises
        ------
        InputError
            Unless exactly one range is given; if a class has no rows, or the summary is
            approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).partial_auc(fpr=(0, 0.5))
        0.25
        """
        rate, low, high = partial_area.checked_range(fpr, tpr)
        standardize = require_flag("standardize", standardize)
        return partial_area.partial_auc(self._summary, rate, low, high, standardize)

    def average_precision(self, method: Literal["steps", "trapezoid"] = "steps") -> float:
        """Return the area under the precision-recall curve.

        Parameters
        ----------
        method
            "steps" is the mean precision at the positive rows, as in scikit-learn. "trapezoid"
            interpolates, as ROCR does.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> round(fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).average_precision(), 4)
        0.8333
        """
        require_choice("method", method, ("steps", "trapezoid"))
        if method == "steps":
            return precision.average_precision(self._summary)
        return precision.interpolated_area(self._summary)

    def ks(self) -> float:
        """Return the largest gap between the two classes' distributions of scores.

        This is the Kolmogorov-Smirnov statistic: 0 for no separation, 1 for a perfect one.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).ks()
        0.5
        """
        return self._ranking_figure(Ks(), "KS")

    def gini(self) -> float:
        """Return the Gini coefficient: twice the AUC, less 1.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).gini()
        0.5
        """
        return self._ranking_figure(Gini(), "the Gini coefficient")

    def break_even(self) -> Crossing:
        """Return the `value` at which precision equals recall, and its `threshold`.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).break_even().value
        0.5
        """
        return Crossing(*crossing_on(self._summary, BreakEven(), "the break-even point"))

    def equal_error_rate(self) -> Crossing:
        """Return the `value` at which the two error rates are equal, and its `threshold`.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).equal_error_rate()
        Crossing
           value  threshold
          0.5000        0.4
        """
        return Crossing(*crossing_on(self._summary, EqualErrorRate(), "the equal error rate"))

    def brier(self) -> float:
        """Return the Brier score: the mean squared error of scores that are probabilities.

        Raises
        ------
        InputError
            If a score is outside [0, 1], there are no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 1], [0.5, 1.0]).brier()
        0.125
        """
        return self._loss(Brier(), "the Brier score")

    def rmse(self) -> float:
        """Return the square root of the Brier score.

        Raises
        ------
        InputError
            If a score is outside [0, 1], there are no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 1], [0.5, 0.5]).rmse()
        0.5
        """
        return math.sqrt(self.brier())

    def log_loss(self) -> float:
        """Return the mean negative natural logarithm of the probability given to the true class.

        Raises
        ------
        InputError
            If a score is outside [0, 1], there are no rows, or the summary is approximate.

        Examples
        --------
        >>> round(fastroc.roc([0, 1], [0.5, 0.5]).log_loss(), 4)
        0.6931
        """
        return self._loss(LogLoss(), "the log loss")

    def _ranking_figure(self, figure: Figure, title: str) -> float:
        self._summary.require_exact(title)
        self._summary.require_classes()
        return value_on(self._summary, figure)

    def _loss(self, figure: Figure, title: str) -> float:
        self._summary.require_exact(title)
        probability.require_probabilities(self._summary, title)
        return value_on(self._summary, figure)
