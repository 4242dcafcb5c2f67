"""`Roc`: build once, ask many times."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from fastroc.core import display
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import mpl_axes, pa
from fastroc.core.options import checked_max_fpr, require_choice, require_flag, require_share
from fastroc.core.plot_keywords import PlotKeywords, documented_plot
from fastroc.core.records import Band, CostCurve, Crossing, Curve, DetCurve, PrecisionRecallCurve
from fastroc.core.result import Printout, Record
from fastroc.core.tables import arrow_table, thresholds_for_table
from fastroc.curves import along, binormal, hull, points, thresholds
from fastroc.curves import bins as binned
from fastroc.curves.along import Question
from fastroc.curves.averaging import fpr_grid
from fastroc.curves.confusion import Confusion
from fastroc.figures import area, partial_area, precision, probability
from fastroc.figures.area import Auc
from fastroc.figures.figure import Figure, value_on
from fastroc.figures.gini import Gini
from fastroc.figures.ks import Ks
from fastroc.figures.measures import Parameters, main_name
from fastroc.figures.probability.brier import Brier
from fastroc.figures.probability.log_loss import LogLoss
from fastroc.figures.thresholds.crossing import BreakEven, EqualErrorRate, crossing_on
from fastroc.inference import delong, hanley, of_summary
from fastroc.inference.bootstrap import stratified, walks
from fastroc.inference.bootstrap.stratified import Resampling
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.results.overview import Overview
from fastroc.summary import storage
from fastroc.summary.summary import Summary

_ROC = Question(("fpr", "tpr"))


@documented
class Roc(Record):
    """How much of each class sits at each score, and all that follows from it. Immutable.

    Make one with `roc`, `rocs`, `Accumulator`, `merge` or `load`. It converts to a row of its
    totals and its AUC; for points, convert its `curve()`.

    Examples
    --------
    >>> roc = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> roc
    <Roc: positives 2, negatives 2, AUC 0.750000>
    >>> roc.auc(), roc.best_threshold().threshold
    (0.75, 0.8)
    """

    # Totals

    _summary: Summary

    def __init__(self, summary: Summary) -> None:
        vars(self)["_summary"] = summary

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Roc cannot be changed")

    @property
    def positives(self) -> Any:
        """The number of positive rows, or the sum of their weights."""
        return self._summary.total.pos

    @property
    def negatives(self) -> Any:
        """The number of negative rows, or the sum of their weights."""
        return self._summary.total.neg

    @property
    def rows(self) -> int:
        """The rows used."""
        return self._summary.metadata.rows

    @property
    def dropped(self) -> int:
        """The rows left out as missing."""
        return self._summary.metadata.dropped

    @property
    def filtered(self) -> int:
        """The rows that `where` left out."""
        return self._summary.metadata.filtered

    @property
    def exact(self) -> bool:
        """False for a sketch that has joined different scores."""
        return not self._summary.level

    @property
    def weighted(self) -> bool:
        """Whether the rows have weights."""
        return self._summary.metadata.weighted

    @property
    def classes(self) -> tuple[Any, Any]:
        """The negative and the positive label; None for one that was not seen."""
        return self._summary.metadata.labels.classes

    @property
    def direction(self) -> str:
        """Whether a "higher" or a "lower" score means more likely positive."""
        return self._summary.scale.direction

    @property
    def name(self) -> str | None:
        """The score column's name, if it had one."""
        return self._summary.metadata.name

    def _weight_kind(self, asked: str | None) -> str | None:
        return known_weight_kind(self.weighted, self._summary.metadata.weight_kind, asked)

    # Figures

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

    def average_precision(self, method: str = "steps") -> float:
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

    # Curves and tables

    def _columns(self, question: Question, max_points: int | None) -> along.Columns:
        self._summary.require_classes()
        thresholds, *rates = along.whole(self._summary, question, max_points)
        return [*rates, thresholds]

    def curve(self, max_points: int | None = None) -> Curve:
        """Return the ROC curve: the origin, and then a point for each distinct score.

        Raises
        ------
        InputError
            If a class has no rows, or the curve would not fit in `memory`: thin it with
            `max_points`.

        Examples
        --------
        >>> fpr, tpr, thresholds = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
        >>> tpr
        array([0. , 0.5, 0.5, 1. , 1. ])
        """
        if max_points is None and (few := along.small_roc(self._summary)):
            return Curve(few[1], few[2], few[0])
        return Curve(*self._columns(_ROC, max_points))

    def iter_curve(self) -> Iterator[Curve]:
        """Return the whole curve in consecutive pieces, for one that does not fit in memory.

        Raises
        ------
        InputError
            If a class has no rows.

        Examples
        --------
        >>> roc = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> sum(len(piece.fpr) for piece in roc.iter_curve())
        5
        """
        self._summary.require_classes()
        return (Curve(fpr, tpr, cuts) for cuts, fpr, tpr in along.in_pieces(self._summary, _ROC))

    def precision_recall_curve(self, max_points: int | None = None) -> PrecisionRecallCurve:
        """Return precision and recall at the points of `curve`. The origin's precision is NaN.

        Raises
        ------
        InputError
            If a class has no rows, or the curve would not fit in `memory`: thin it with
            `max_points`.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).precision_recall_curve()
        PrecisionRecallCurve
        precision  recall  thresholds
        undefined  0.0000         inf
           1.0000  0.5000         0.8
           0.5000  0.5000         0.4
           0.6667  1.0000        0.35
           0.5000  1.0000         0.1
        """
        return PrecisionRecallCurve(*self._columns(Question(("precision", "tpr")), max_points))

    def det_curve(self, max_points: int | None = None) -> DetCurve:
        """Return the two error rates at the points of `curve`.

        Raises
        ------
        InputError
            If a class has no rows, or the curve would not fit in `memory`: thin it with
            `max_points`.

        Examples
        --------
        >>> fpr, fnr, thresholds = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).det_curve()
        >>> fnr
        array([1. , 0.5, 0.5, 0. , 0. ])
        """
        return DetCurve(*self._columns(Question(("fpr", "fnr")), max_points))

    def convex_hull(self) -> Curve:
        """Return the points of the curve that are best for some costs and prevalence.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).convex_hull().fpr
        array([0. , 0. , 0.5, 1. ])
        """
        cuts, fpr, tpr = along.of_points(self._summary, _ROC, hull.hull_points(self._summary))
        return Curve(fpr, tpr, cuts)

    def cost_curve(self) -> CostCurve:
        """Return the corners of the least normalised cost, over the probability cost.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).cost_curve().cost
        array([0.  , 0.25, 0.  ])
        """
        return hull.cost_curve(self._summary)

    def binormal(self) -> binormal.Binormal:
        """Return the smooth curve `probit(tpr) = a + b * probit(fpr)`, fitted by least squares.

        Raises
        ------
        InputError
            If fewer than two points lie inside the unit square, or the summary is approximate.

        Examples
        --------
        >>> round(fastroc.roc(labels, scores).binormal().auc, 2)
        0.85
        """
        return binormal.binormal(self._summary)

    def measures(
        self,
        *names: str,
        thresholds: Iterable[Any] | None = None,
        strict: bool = False,
        max_points: int | None = None,
        beta: float = 1,
        cost_fp: float = 1,
        cost_fn: float = 1,
    ) -> pa.Table:
        """Return a table with `threshold` and a column for each measure.

        Parameters
        ----------
        *names
            Measures such as "tpr", "precision", "f" or "cost", under any of their common names.
        thresholds
            Where to measure. By default, at the points of `curve`.

        Raises
        ------
        InputError
            If a measure is not known, or the table would not fit in `memory`.

        Examples
        --------
        >>> roc = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> roc.measures("recall", "f1", thresholds=[0.5, 0.2])
        threshold  recall      f1
              0.5  0.5000  0.6667
              0.2  1.0000  0.8000
        """
        question = self._question(names, beta, cost_fp, cost_fn)
        strict = require_flag("strict", strict)
        if thresholds is None:
            if strict:
                raise InputError(Option("strict", True), " needs ", Option("thresholds"))
            return _table(names, along.whole(self._summary, question, max_points))
        if max_points is not None:
            raise InputError(
                "give ", Option("thresholds"), " or ", Option("max_points"), ", not both"
            )
        if hasattr(thresholds, "to_pylist"):
            thresholds = thresholds.to_pylist()
        several = np.iterable(thresholds) and not isinstance(thresholds, str | bytes | Mapping)
        given = list(thresholds) if several else [thresholds]
        return _table(names, along.at_thresholds(self._summary, question, given, strict))

    def iter_measures(
        self, *names: str, beta: float = 1, cost_fp: float = 1, cost_fn: float = 1
    ) -> Iterator[pa.Table]:
        """Return `measures` along the whole curve, in consecutive pieces.

        Parameters
        ----------
        *names
            Measures such as "tpr", "precision", "f" or "cost", under any of their common names.

        Raises
        ------
        InputError
            If a measure is not known.

        Examples
        --------
        >>> pieces = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).iter_measures("tpr", "fpr")
        >>> sum(piece.num_rows for piece in pieces)
        5
        """
        question = self._question(names, beta, cost_fp, cost_fn)
        return (_table(names, piece) for piece in along.in_pieces(self._summary, question))

    def _question(self, names: Sequence[str], *given: float) -> Question:
        summary, main = self._summary, tuple(map(main_name, names))
        if not names or len(set(names)) < len(names):
            raise InputError("name at least one measure, and each only once, as in 'tpr', 'fpr'")
        if "net_benefit" in main:
            probability.require_probabilities(summary, "net benefit")
        if "sar" in main:
            given = (*given, area.auc(summary), self.brier() ** 0.5)
        return Question(main, Parameters(*given))

    def gains(self, bins: int = 10, *, by: str = "count") -> pa.Table:
        """Return a table of bins, the most positive first, with each one's gain and lift.

        A tie always stays in one bin, and a bin with no rows is left out.

        Parameters
        ----------
        bins
            How many bins.
        by
            Bins of equal "count" of rows, or of equal "width" of scores.

        Raises
        ------
        InputError
            If there are no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc(labels, scores).gains(4).to_pandas()[["rows", "gain", "lift"]].round(2)
           rows  gain  lift
        0   250  0.60  2.40
        1   250  0.84  0.98
        2   250  0.97  0.52
        3   250  1.00  0.10
        """
        return arrow_table(binned.gains(self._summary, bins, by))

    def calibration(self, bins: int = 10, scale: float = 1, *, by: str = "width") -> pa.Table:
        """Return a table of bins, the lowest first, with the mean score and the share of positives.

        Parameters
        ----------
        bins
            How many bins. One with no rows is left out.
        scale
            The score that stands for certainty: 100 for percentages.
        by
            Bins of equal "width" of scores, or of equal "count" of rows.

        Raises
        ------
        InputError
            If a score is outside [0, `scale`], or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc(labels, scores).calibration(2)
        bin     low    high  rows  positives  mean_score  positive_rate
          1  0.0000  0.5000   769        119      0.1765         0.1547
          2  0.5000  1.0000   231        158      0.7098         0.6840
        """
        return arrow_table(binned.calibration(self._summary, bins, by, scale))

    # Thresholds

    def confusion(self, threshold: float | str, strict: bool = False) -> Confusion:
        """Return the confusion table when `score >= threshold` is predicted positive.

        Parameters
        ----------
        threshold
            Any number, or one of the scores' ordered categories.

        Raises
        ------
        InputError
            If the threshold is NaN, or falls inside a bucket of an approximate summary.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).confusion(0.5).recall
        0.5
        """
        return points.confusion_at(self._summary, threshold, require_flag("strict", strict))

    def best_threshold(
        self,
        rule: str = "youden",
        *,
        beta: float = 1,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float | None = None,
    ) -> Confusion:
        """Return the confusion table at the best threshold.

        Among equally good thresholds, the one that flags the fewest rows is given.

        Parameters
        ----------
        rule
            "youden" for the greatest TPR less FPR, "closest_topleft", "f" or "cost".
        prevalence
            For "cost": the share of positives to expect. By default, that of these rows.

        Raises
        ------
        InputError
            If the rule is not known, or a class has no rows.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).best_threshold("f").threshold
        0.35
        """
        parameters = Parameters(beta, cost_fp, cost_fn)
        return thresholds.best_threshold(self._summary, rule, parameters, prevalence)

    def threshold_for(
        self,
        *,
        max_fpr: float | None = None,
        min_recall: float | None = None,
        min_precision: float | None = None,
        max_flagged: float | None = None,
        min_specificity: float | None = None,
        confidence: float | None = None,
        weight_kind: str | None = None,
    ) -> Confusion:
        """Return the confusion table with the most recall that meets the constraints.

        With `min_recall`, it is the one with the fewest false positives.

        Parameters
        ----------
        max_fpr, min_recall, min_precision, max_flagged, min_specificity
            Limits on these rates. `max_flagged` is a share of all rows.
        confidence
            Such as 0.95: the limit on the FPR or on recall then holds that surely for new rows,
            and not just for these.

        Raises
        ------
        InputError
            If no constraint is given, or no threshold meets them all.

        Examples
        --------
        >>> fastroc.roc(labels, scores).threshold_for(max_fpr=0.05)
        Predicted positive: score >= 0.629
                             predicted positive  predicted negative
        actual positive (1)              TP 123              FN 154
        actual negative (0)               FP 34              TN 689
        """
        limits = (max_fpr, min_recall, min_precision, max_flagged)
        asked = {n: x for n, x in zip(thresholds.CONSTRAINTS, limits, strict=True) if x is not None}
        if min_specificity is not None:
            asked["min_specificity"] = min_specificity
        kind = None if confidence is None else self._weight_kind(weight_kind)
        return thresholds.threshold_for(self._summary, asked, confidence, kind)

    # Intervals

    def auc_interval(
        self,
        level: float = 0.95,
        method: str = "wilson",
        *,
        weight_kind: str | None = None,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Estimate:
        """Return the AUC with its interval.

        Parameters
        ----------
        method
            "wilson", "logit" and "delong" (symmetric, as in pROC) use DeLong's variance; the first
            covers best. The others are "bootstrap", "hanley_mcneil" and "exponential".

        Raises
        ------
        InputError
            If a class has fewer than two rows, there are weights of an unknown kind, or the
            summary is approximate.

        Examples
        --------
        >>> print(fastroc.roc(labels, scores).auc_interval())
        0.8480 (95% interval 0.8201 to 0.8722)
        """
        require_choice("method", method, (*of_summary.AUC_RULES, "bootstrap", *hanley.METHODS))
        summary, plan = self._summary, Resampling.of(level, resamples, seed)
        kind = self._weight_kind(weight_kind)
        summary.require_exact("an interval or a test")
        if method == "bootstrap":
            return of_summary.estimate(summary, walks.Area(), kind, plan.level, plan)
        return of_summary.auc_estimate(summary, kind, plan.level, method)

    def partial_auc_interval(
        self,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardize: bool = False,
        level: float = 0.95,
        *,
        weight_kind: str | None = None,
        method: str | None = None,
        resamples: int | None = None,
        seed: int | None = None,
    ) -> Estimate:
        """Return `partial_auc` with its interval.

        Parameters
        ----------
        fpr, tpr
            The range of one of the two rates, as in `fpr=(0, 0.1)`.
        standardize
            Rescale the area (McClish 1989) so that chance is 0.5 and perfect is 1.
        method
            "influence" is quick at any size, and the default. "bootstrap" resamples the rows, and
            is also chosen by giving `resamples` or `seed`.

        Raises
        ------
        InputError
            If a class has fewer than two rows, there are weights of an unknown kind, or the
            summary is approximate.

        Examples
        --------
        >>> print(fastroc.roc(labels, scores).partial_auc_interval(fpr=(0, 0.1), standardize=True))
        0.685... (95% interval 0.6... to 0.7...)
        """
        figure = walks.Area(
            *partial_area.checked_range(fpr, tpr), require_flag("standardize", standardize)
        )
        return self._estimate(figure, level, weight_kind, method, resamples, seed)

    def average_precision_interval(
        self,
        level: float = 0.95,
        *,
        weight_kind: str | None = None,
        method: str | None = None,
        resamples: int | None = None,
        seed: int | None = None,
    ) -> Estimate:
        """Return `average_precision` with its interval.

        Parameters
        ----------
        method
            "influence" is quick at any size, and the default. "bootstrap" resamples the rows, and
            is also chosen by giving `resamples` or `seed`.

        Raises
        ------
        InputError
            If a class has fewer than two rows, there are weights of an unknown kind, or the
            summary is approximate.

        Examples
        --------
        >>> found = fastroc.roc(labels, scores).average_precision_interval()
        >>> found.low < found < found.high
        True
        """
        return self._estimate(walks.AveragePrecision(), level, weight_kind, method, resamples, seed)

    def tpr_interval(
        self,
        fpr: float,
        level: float = 0.95,
        *,
        interpolate: bool = True,
        weight_kind: str | None = None,
        method: str | None = None,
        resamples: int | None = None,
        seed: int | None = None,
    ) -> Estimate:
        """Return the curve's height at a false positive rate, with its interval.

        Parameters
        ----------
        fpr
            The false positive rate.
        interpolate
            If False, it is the best TPR that a threshold reaches at this FPR or less.
        method
            "influence" is quick at any size, and the default. "bootstrap" resamples the rows, and
            is also chosen by giving `resamples` or `seed`.

        Raises
        ------
        InputError
            If a class has fewer than two rows, there are weights of an unknown kind, or the
            summary is approximate.

        Examples
        --------
        >>> round(fastroc.roc(labels, scores).tpr_interval(0.1), 2)
        0.57
        """
        figure = walks.Heights(
            "fpr", np.array([require_share("fpr", fpr)]), require_flag("interpolate", interpolate)
        )
        return self._estimate(figure, level, weight_kind, method, resamples, seed)

    def fpr_interval(
        self,
        tpr: float,
        level: float = 0.95,
        *,
        interpolate: bool = True,
        weight_kind: str | None = None,
        method: str | None = None,
        resamples: int | None = None,
        seed: int | None = None,
    ) -> Estimate:
        """Return the least FPR at which the curve reaches a true positive rate, with its interval.

        Parameters
        ----------
        tpr
            The true positive rate.
        interpolate
            If False, it is the least FPR of a threshold that reaches this TPR or more.
        method
            "influence" is quick at any size, and the default. "bootstrap" resamples the rows, and
            is also chosen by giving `resamples` or `seed`.

        Raises
        ------
        InputError
            If a class has fewer than two rows, there are weights of an unknown kind, or the
            summary is approximate.

        Examples
        --------
        >>> round(fastroc.roc(labels, scores).fpr_interval(0.9), 2)
        0.44
        """
        figure = walks.Heights(
            "tpr", np.array([require_share("tpr", tpr)]), require_flag("interpolate", interpolate)
        )
        return self._estimate(figure, level, weight_kind, method, resamples, seed)

    def band(
        self,
        fpr: Iterable[float] | None = None,
        level: float = 0.95,
        *,
        weight_kind: str | None = None,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Band:
        """Return the curve's height at each FPR with a bootstrap interval, for that FPR alone.

        Parameters
        ----------
        fpr
            The false positive rates. By default 0, 0.01, ..., 1.

        Raises
        ------
        InputError
            If a class has fewer than two rows, there are weights of an unknown kind, or the
            summary is approximate.

        Examples
        --------
        >>> fpr, tpr, low, high = fastroc.roc(labels, scores).band([0.1, 0.5], resamples=200)
        >>> tpr.round(2)
        array([0.57, 0.95])
        """
        distinct, places = np.unique(fpr_grid(fpr), return_inverse=True)
        figure, plan = walks.Heights("fpr", distinct), Resampling.of(level, resamples, seed)
        kind = self._usable(weight_kind)
        heights = stratified.observed(self._summary, figure)
        low, high, _ = stratified.bounds(self._summary, kind, figure, plan, heights)
        return Band(*(column[places] for column in (distinct, heights, low, high)))

    def _usable(self, weight_kind: str | None) -> str | None:
        kind = self._weight_kind(weight_kind)
        delong.class_rows(self._summary, kind)
        return kind

    def _estimate(
        self,
        figure: walks.Figure,
        level: float,
        weight_kind: str | None,
        method: str | None,
        resamples: int | None,
        seed: int | None,
    ) -> Estimate:
        level = require_share("level", level, ends=False)
        plan = Resampling.if_asked(method, level, resamples, seed)
        return of_summary.estimate(
            self._summary, figure, self._weight_kind(weight_kind), level, plan
        )

    # Plots

    @documented_plot
    def plot(
        self,
        kind: str | Sequence[str] = "roc",
        ax: mpl_axes.Axes | None = None,
        label: str | None = None,
        colorize: bool = False,
        **keywords: Unpack[PlotKeywords],
    ) -> mpl_axes.Axes:
        """Return matplotlib axes with one kind of plot of this model.

        Parameters
        ----------
        label
            The model's name in the legend. By default, that of its score column.

        Raises
        ------
        InputError
            If the kind is not known or has no use for a keyword, or matplotlib is not installed.

        Examples
        --------
        >>> roc = fastroc.roc(labels, scores)
        >>> ax = roc.plot(colorize=True, threshold=roc.best_threshold())
        >>> ax = roc.plot(["precision", "recall"])
        """
        from fastroc.views.plots import plotting

        model = self.name if label is None else str(label), self
        return plotting.draw([model], kind, ax, {"colorize": colorize, **keywords})

    # All at once

    def overview(self, level: float = 0.95, *, weight_kind: str | None = None) -> Overview:
        """Return the usual figures, from one pass over a summary that may be on disk.

        Raises
        ------
        InputError
            If a class has no rows, or the summary is approximate.

        Examples
        --------
        >>> fastroc.roc(labels, scores).overview()
        figure              value      95% interval
        AUC                0.8480  0.8201 to 0.8722
        average precision  0.7093
        KS                 0.5264
        """
        require_share("level", level, ends=False)
        known_weight_kind(False, None, weight_kind)  # a wrong word is no reason for no interval
        self._summary.require_exact("more than the AUC")
        self._summary.require_classes()
        self._summary.prepare(
            Auc(),
            delong.placement_moments,
            precision.AveragePrecision(),
            Ks(),
        )
        interval = reason = None
        try:
            interval = self.auc_interval(level, weight_kind=weight_kind)
        except InputError as error:
            reason = error
        return Overview(self.auc(), interval, self.average_precision(), self.ks(), reason)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the summary as Parquet, for `load`. The file appears whole or not at all.

        Parameters
        ----------
        path
            The file to write, such as "model.roc".

        Raises
        ------
        InputError
            If the file cannot be written.

        Examples
        --------
        >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).save("model.roc")
        >>> fastroc.load("model.roc").auc()
        0.75
        """
        storage.save(self._summary, path)

    def to_dict(self) -> dict[str, Any]:
        """Return the name, the totals and the AUC, which is None if a class has no rows."""
        names = "name", "rows", "positives", "negatives", "dropped", "filtered", "exact"
        auc = self.auc() if self.positives and self.negatives else None
        return {**{name: getattr(self, name) for name in names}, "auc": auc}

    def _printout(self) -> Printout:
        shown = {"positives": self.positives, "negatives": self.negatives}
        shown |= {name: n for name in ("dropped", "filtered") if (n := getattr(self, name))}
        shown = {name: display.amount(mass) for name, mass in shown.items()}
        if self.positives and self.negatives:
            low, high = self.auc_bounds()
            shown["AUC"] = display.figure(low, 6) if self.exact else display.interval(low, high, 6)
        title = "Roc" if self.exact else "approximate Roc"
        title += "" if self.name is None else f" of {self.name!r}"
        return Printout(title, [["", *shown], ["", *shown.values()]])

    def __repr__(self) -> str:
        """One line, since a `Roc` is often one of several in a dict."""
        title, (names, values), *_ = self._printout()
        return f"<{title}: {', '.join(map(' '.join, zip(names[1:], values[1:], strict=True)))}>"


def _table(names: Sequence[str], columns: along.Columns) -> pa.Table:
    thresholds, *others = columns
    named = dict(zip(names, others, strict=True))
    return arrow_table({"threshold": thresholds_for_table(thresholds), **named})


def summaries_of(rocs: Iterable[Roc]) -> Iterator[Summary]:
    if not isinstance(rocs, Iterable):
        raise InputError(f"expected a list of Rocs, not a {type(rocs).__name__}")
    for each in rocs.values() if isinstance(rocs, Mapping) else rocs:
        if not isinstance(each, Roc):
            raise InputError(f"expected a Roc, not a {type(each).__name__}: see roc() and load()")
        yield each._summary
