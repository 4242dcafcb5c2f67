"""The curves and tables of a `Roc`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fastroc.analysis import area, averaging, binormal, curves, hull, probability
from fastroc.analysis import bins as binned
from fastroc.analysis.curves import Curve, DetCurve, PrecisionRecallCurve, Question
from fastroc.analysis.measures import Parameters, main_name
from fastroc.analysis.tables import arrow_table, thresholds_for_table
from fastroc.api.roc_base import Totals, summaries_of
from fastroc.errors import InputError, Option
from fastroc.inputs.options import require_share

if TYPE_CHECKING:
    import pyarrow as pa

_ROC = Question(("fpr", "tpr"))


class Curves(Totals):
    def _columns(self, question: Question, max_points: int | None) -> curves.Columns:
        self._summary.require_classes()
        thresholds, *rates = curves.whole(self._summary, question, max_points)
        return [*rates, thresholds]

    def curve(self, max_points: int | None = None) -> Curve:
        """The origin and a point for each distinct score, or at most `max_points` of them."""
        return Curve(*self._columns(_ROC, max_points))

    def iter_curve(self) -> Iterator[Curve]:
        """The whole curve in consecutive pieces, for one that does not fit in memory."""
        self._summary.require_classes()
        return (Curve(fpr, tpr, cuts) for cuts, fpr, tpr in curves.in_pieces(self._summary, _ROC))

    def precision_recall_curve(self, max_points: int | None = None) -> PrecisionRecallCurve:
        """At the points of `curve`. The origin's precision is 0/0, so NaN."""
        return PrecisionRecallCurve(*self._columns(Question(("precision", "tpr")), max_points))

    def det_curve(self, max_points: int | None = None) -> DetCurve:
        """The two error rates at the points of `curve`."""
        return DetCurve(*self._columns(Question(("fpr", "fnr")), max_points))

    def convex_hull(self) -> Curve:
        """The points of the curve that are best for some costs and prevalence."""
        cuts, fpr, tpr = curves.of_points(self._summary, _ROC, hull.hull_points(self._summary))
        return Curve(fpr, tpr, cuts)

    def cost_curve(self) -> hull.CostCurve:
        """The corners of the least normalised cost, over the probability cost."""
        return hull.cost_curve(self._summary)

    def binormal(self) -> binormal.Binormal:
        """The smooth curve `probit(tpr) = a + b * probit(fpr)`."""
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
        """`threshold` and a column for each measure: along the curve, or at `thresholds`."""
        question = self._question(names, beta, cost_fp, cost_fn)
        if thresholds is None:
            if strict:
                raise InputError(Option("strict", True), " needs ", Option("thresholds"))
            return _table(names, curves.whole(self._summary, question, max_points))
        if max_points is not None:
            raise InputError(
                "give ", Option("thresholds"), " or ", Option("max_points"), ", not both"
            )
        if hasattr(thresholds, "to_pylist"):
            thresholds = thresholds.to_pylist()
        given = list(thresholds) if np.iterable(thresholds) else [thresholds]
        return _table(names, curves.at_thresholds(self._summary, question, given, strict))

    def iter_measures(
        self, *names: str, beta: float = 1, cost_fp: float = 1, cost_fn: float = 1
    ) -> Iterator[pa.Table]:
        """`measures` along the whole curve, in consecutive pieces."""
        question = self._question(names, beta, cost_fp, cost_fn)
        return (_table(names, piece) for piece in curves.in_pieces(self._summary, question))

    def _question(self, names: Sequence[str], *given: float) -> Question:
        summary, main = self._summary, tuple(map(main_name, names))
        if not names or len(set(names)) < len(names):
            raise InputError("name at least one measure, and each only once, as in 'tpr', 'fpr'")
        if "net_benefit" in main:
            probability.require_probabilities(summary, "net benefit")
        if "sar" in main:
            given = (*given, area.auc(summary), probability.brier(summary) ** 0.5)
        return Question(main, Parameters(*given))

    def gains(self, bins: int = 10, *, by: str = "count") -> pa.Table:
        """Bins of equal "count" or "width", the most positive first, with gain and lift."""
        return arrow_table(binned.gains(self._summary, bins, by))

    def calibration(self, bins: int = 10, scale: float = 1, *, by: str = "width") -> pa.Table:
        """The mean score and the share of positives in each bin. `scale=100` is for percentages."""
        return arrow_table(binned.calibration(self._summary, bins, by, scale))


def _table(names: Sequence[str], columns: curves.Columns) -> pa.Table:
    thresholds, *others = columns
    named = dict(zip(names, others, strict=True))
    return arrow_table({"threshold": thresholds_for_table(thresholds), **named})


def average_curves(
    rocs: Iterable[Totals], fpr: Iterable[float] | None = None, *, method: str = "height"
) -> averaging.MeanCurve:
    """The mean TPR of several curves, and its spread, at each FPR (by default 0, 0.01, ..., 1)."""
    grid = np.arange(101) / 100 if fpr is None else np.array([require_share("fpr", x) for x in fpr])
    return averaging.mean_curve(list(summaries_of(rocs)), grid, method)
