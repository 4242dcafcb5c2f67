"""Curves and tables of a summary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fastroc.core.choices import Bins
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import require_flag
from fastroc.core.records import CostCurve, Curve, DetCurve, PrecisionRecallCurve
from fastroc.core.tables import arrow_table, thresholds_for_table
from fastroc.curves import along, binormal, hull
from fastroc.curves import bins as binned
from fastroc.curves.along import Question
from fastroc.figures import area, probability
from fastroc.figures.measures import Parameters, main_name
from fastroc.questions.figures import Figures

_ROC = Question(("fpr", "tpr"))


@documented
class Curves(Figures):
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
        >>> roc.measures("recall", "fpr", thresholds=[0.5, 0.2]).to_pydict()
        {'threshold': [0.5, 0.2], 'recall': [0.5, 1.0], 'fpr': [0.0, 0.5]}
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

    def gains(self, bins: int = 10, *, by: Bins = "count") -> pa.Table:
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

    def calibration(self, bins: int = 10, scale: float = 1, *, by: Bins = "width") -> pa.Table:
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
        >>> fastroc.roc(labels, scores).calibration(2).to_pandas().round(4)
           bin  low  high  rows  positives  mean_score  positive_rate
        0    1  0.0   0.5   769        119      0.1765         0.1547
        1    2  0.5   1.0   231        158      0.7098         0.6840
        """
        return arrow_table(binned.calibration(self._summary, bins, by, scale))


def _table(names: Sequence[str], columns: along.Columns) -> pa.Table:
    thresholds, *others = columns
    named = dict(zip(names, others, strict=True))
    return arrow_table({"threshold": thresholds_for_table(thresholds), **named})
