"""`Roc`: build once, ask many times."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from fastroc.core.display import amount, html_table
from fastroc.core.errors import InputError, Option
from fastroc.core.options import checked_max_fpr, require_choice, require_share
from fastroc.core.records import Band, Crossing
from fastroc.core.tables import arrow_table, thresholds_for_table
from fastroc.curves import along, binormal, hull, points, thresholds
from fastroc.curves import bins as binned
from fastroc.curves.along import Curve, DetCurve, PrecisionRecallCurve, Question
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
from fastroc.inference import delong, hanley, intervals, of_summary
from fastroc.inference.bootstrap import stratified, walks
from fastroc.inference.bootstrap.stratified import Plan
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.summary import storage
from fastroc.summary.summary import Summary

if TYPE_CHECKING:
    import pyarrow as pa
    from matplotlib.axes import Axes

    from fastroc.views.plots.options import PlotKeywords

_ROC = Question(("fpr", "tpr"))


class Overview(NamedTuple):
    auc: float
    interval: Estimate | None
    average_precision: float
    ks: float
    no_interval: InputError | None  # why there is none


class Roc:
    """How much of each class sits at each score, and all that follows from it. Immutable.

    Make one with `roc`, `rocs`, `Accumulator`, `merge` or `load`.
    """

    # Totals

    _summary: Summary

    def __init__(self, summary: Summary) -> None:
        vars(self)["_summary"] = summary

    def __setattr__(self, name: str, value: Any) -> None:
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
        return self._summary.metadata.weighted

    @property
    def classes(self) -> tuple[Any, Any]:
        """The negative and the positive label; None for one that was not seen."""
        return self._summary.metadata.labels.classes

    @property
    def direction(self) -> str:
        return self._summary.scale.direction

    @property
    def name(self) -> str | None:
        """The score column's name, if it had one."""
        return self._summary.metadata.name

    def _weight_kind(self, asked: str | None) -> str | None:
        return known_weight_kind(self.weighted, self._summary.metadata.weight_kind, asked)

    # Figures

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
        return self._ranking_figure(Ks(), "KS")

    def gini(self) -> float:
        """Twice the AUC, less 1."""
        return self._ranking_figure(Gini(), "the Gini coefficient")

    def break_even(self) -> Crossing:
        """Where precision equals recall: that `value`, and the `threshold`."""
        return Crossing(*crossing_on(self._summary, BreakEven(), "the break-even point"))

    def equal_error_rate(self) -> Crossing:
        """Where FPR equals FNR: that `value`, and the `threshold`."""
        return Crossing(*crossing_on(self._summary, EqualErrorRate(), "the equal error rate"))

    def brier(self) -> float:
        """The mean squared error of scores that are probabilities."""
        return self._loss(Brier(), "the Brier score")

    def rmse(self) -> float:
        """The square root of the Brier score."""
        return math.sqrt(self.brier())

    def log_loss(self) -> float:
        """The mean negative natural logarithm of the probability given to the true class."""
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
        """The origin and a point for each distinct score, or at most `max_points` of them."""
        return Curve(*self._columns(_ROC, max_points))

    def iter_curve(self) -> Iterator[Curve]:
        """The whole curve in consecutive pieces, for one that does not fit in memory."""
        self._summary.require_classes()
        return (Curve(fpr, tpr, cuts) for cuts, fpr, tpr in along.in_pieces(self._summary, _ROC))

    def precision_recall_curve(self, max_points: int | None = None) -> PrecisionRecallCurve:
        """At the points of `curve`. The origin's precision is 0/0, so NaN."""
        return PrecisionRecallCurve(*self._columns(Question(("precision", "tpr")), max_points))

    def det_curve(self, max_points: int | None = None) -> DetCurve:
        """The two error rates at the points of `curve`."""
        return DetCurve(*self._columns(Question(("fpr", "fnr")), max_points))

    def convex_hull(self) -> Curve:
        """The points of the curve that are best for some costs and prevalence."""
        cuts, fpr, tpr = along.of_points(self._summary, _ROC, hull.hull_points(self._summary))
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
            return _table(names, along.whole(self._summary, question, max_points))
        if max_points is not None:
            raise InputError(
                "give ", Option("thresholds"), " or ", Option("max_points"), ", not both"
            )
        if hasattr(thresholds, "to_pylist"):
            thresholds = thresholds.to_pylist()
        given = list(thresholds) if np.iterable(thresholds) else [thresholds]
        return _table(names, along.at_thresholds(self._summary, question, given, strict))

    def iter_measures(
        self, *names: str, beta: float = 1, cost_fp: float = 1, cost_fn: float = 1
    ) -> Iterator[pa.Table]:
        """`measures` along the whole curve, in consecutive pieces."""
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
        """Bins of equal "count" or "width", the most positive first, with gain and lift."""
        return arrow_table(binned.gains(self._summary, bins, by))

    def calibration(self, bins: int = 10, scale: float = 1, *, by: str = "width") -> pa.Table:
        """The mean score and the share of positives in each bin. `scale=100` is for percentages."""
        return arrow_table(binned.calibration(self._summary, bins, by, scale))

    # Thresholds

    def confusion(self, threshold: Any, strict: bool = False) -> Confusion:
        """The table when `score >= threshold` is predicted positive (`>` if strict)."""
        return points.confusion_at(self._summary, threshold, bool(strict))

    def best_threshold(
        self,
        rule: str = "youden",
        *,
        beta: float = 1,
        cost_fp: float = 1,
        cost_fn: float = 1,
        prevalence: float | None = None,
    ) -> Confusion:
        """The table at the best threshold by "youden", "closest_topleft", "f" or "cost".

        `beta` is for "f". The costs and `prevalence` (by default the data's) are for "cost".
        Among equally good thresholds, the one that flags the fewest rows is given.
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
        """The table with the most recall that meets the constraints.

        With `min_recall`, it is the one with the fewest false positives. With `confidence`,
        `max_fpr` or `min_recall` holds that surely for new rows, not just for these.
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
        """The AUC with its interval.

        "wilson", "logit" and "delong" (symmetric, as in pROC) use DeLong's variance; the first
        covers best. The others are "bootstrap", "hanley_mcneil" and "exponential".
        """
        require_choice("method", method, (*intervals.METHODS, "bootstrap", *hanley.METHODS))
        summary, plan = self._summary, Plan.of(level, resamples, seed)
        kind = self._weight_kind(weight_kind)
        summary.require_exact("an interval or a test")
        if method == "bootstrap":
            return of_summary.estimate(summary, walks.Area(), kind, plan.level, plan)
        summary.prepare(Auc(), delong.placement_moments)
        if method in hanley.METHODS:
            spread = hanley.spread_of(summary, kind, method)
        else:
            spread = delong.spread_of(summary, kind)
        return intervals.auc_estimate(area.auc(summary), spread, plan.level, method)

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
        """`partial_auc`, with its interval."""
        figure = walks.Area(*partial_area.checked_range(fpr, tpr), bool(standardize))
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
        """`average_precision`, with its interval."""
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
        """The curve's height at this FPR, with its interval.

        Without `interpolate`, it is the best TPR that a threshold reaches at this FPR or less.
        """
        figure = walks.Heights("fpr", np.array([require_share("fpr", fpr)]), bool(interpolate))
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
        """The least FPR at which the curve reaches this TPR, as `tpr_interval`."""
        figure = walks.Heights("tpr", np.array([require_share("tpr", tpr)]), bool(interpolate))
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
        """`tpr_interval` at each FPR (by default 0, 0.01, ..., 1), from one set of resamples."""
        given = np.arange(101) / 100 if fpr is None else fpr
        if not np.iterable(given) or not (rates := [require_share("fpr", x) for x in given]):
            raise InputError(Option("fpr"), " must list at least one rate, as in [0.01, 0.1]")
        distinct, places = np.unique(rates, return_inverse=True)
        figure, plan = walks.Heights("fpr", distinct), Plan.of(level, resamples, seed)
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
        plan = Plan.if_asked(method, level, resamples, seed)
        return of_summary.estimate(
            self._summary, figure, self._weight_kind(weight_kind), level, plan
        )

    # Plots

    def plot(
        self,
        kind: str | Sequence[str] = "roc",
        ax: Axes | None = None,
        label: str | None = None,
        colorize: bool = False,
        **keywords: Unpack[PlotKeywords],
    ) -> Axes:
        """Draw one kind of plot, on `ax` or on a new figure.

        The kinds are "roc", "pr", "det", "gains", "lift", "hull", "binormal", "cost_curve",
        "calibration", "scores" and "confusion".

        Any other `kind` is a measure or a list of them, drawn against the threshold or against
        the measure `against`. `threshold` marks a cut, and `band` adds a ROC curve's confidence
        band. All keywords are in `docs/plots.md`.
        """
        from fastroc.views.plots import plotting

        model = self.name if label is None else str(label), self
        return plotting.draw([model], kind, ax, {"colorize": colorize, **keywords})

    # All at once

    def overview(self, level: float = 0.95, *, weight_kind: str | None = None) -> Overview:
        """The usual figures, from one pass over a summary that may be on disk."""
        require_share("level", level, ends=False)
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
        """Write the summary as Parquet, for `load`. The file appears whole or not at all."""
        storage.save(self._summary, path)

    def _shown(self) -> dict[str, str]:
        shown = {"positives": amount(self.positives), "negatives": amount(self.negatives)}
        if self.dropped:
            shown["dropped"] = amount(self.dropped)
        if self.positives and self.negatives:
            low, high = self.auc_bounds()
            shown["AUC"] = f"{low:.6f}" if self.exact else f"{low:.6f} to {high:.6f}"
        return shown

    def _title(self) -> str:
        kind = "Roc" if self.exact else "approximate Roc"
        return kind if self.name is None else f"{kind} of {self.name!r}"

    def __repr__(self) -> str:
        return f"<{self._title()}: {', '.join(map(' '.join, self._shown().items()))}>"

    def _repr_html_(self) -> str:
        shown = self._shown()
        return html_table(self._title(), [["", *shown], ["", *shown.values()]])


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
