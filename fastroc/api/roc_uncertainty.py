"""The intervals of a `Roc`. `docs/uncertainty.md` has the definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fastroc.analysis import area, bootstrap, delong, hanley, intervals, partial_area, precision
from fastroc.analysis.bootstrap import Plan
from fastroc.analysis.estimate import Estimate
from fastroc.analysis.figures import Area, AveragePrecision, Figure, Heights
from fastroc.api.roc_base import Totals
from fastroc.errors import InputError, Option
from fastroc.inputs.options import require_choice, require_share
from fastroc.kernels.jit import Array


class Band(NamedTuple):
    """The curve's height at each FPR, with an interval that holds for that FPR alone."""

    fpr: Array
    tpr: Array
    low: Array
    high: Array


class Uncertainty(Totals):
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
            return self._estimate(Area(), plan, kind, lambda: area.auc(summary))
        summary.prepare(area.pair_sums, delong.placement_moments)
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
        resamples: int = 2000,
        seed: int = 0,
    ) -> Estimate:
        """`partial_auc`, with its bootstrap interval."""
        figure = Area(*partial_area.checked_range(fpr, tpr), bool(standardize))
        plan = Plan.of(level, resamples, seed)
        return self._estimate(
            figure, plan, weight_kind, lambda: partial_area.partial_auc(self._summary, *figure)
        )

    def average_precision_interval(
        self,
        level: float = 0.95,
        *,
        weight_kind: str | None = None,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Estimate:
        """`average_precision`, with its bootstrap interval at this share of positives."""
        figure, plan = AveragePrecision(), Plan.of(level, resamples, seed)
        return self._estimate(
            figure, plan, weight_kind, lambda: precision.average_precision(self._summary)
        )

    def tpr_interval(
        self,
        fpr: float,
        level: float = 0.95,
        *,
        interpolate: bool = True,
        weight_kind: str | None = None,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Estimate:
        """The curve's height at this FPR, with its bootstrap interval.

        Without `interpolate`, it is the best TPR that a threshold reaches at this FPR or less.
        """
        figure = Heights("fpr", np.array([require_share("fpr", fpr)]), bool(interpolate))
        return self._height(figure, Plan.of(level, resamples, seed), weight_kind)

    def fpr_interval(
        self,
        tpr: float,
        level: float = 0.95,
        *,
        interpolate: bool = True,
        weight_kind: str | None = None,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Estimate:
        """The least FPR at which the curve reaches this TPR, as `tpr_interval`."""
        figure = Heights("tpr", np.array([require_share("tpr", tpr)]), bool(interpolate))
        return self._height(figure, Plan.of(level, resamples, seed), weight_kind)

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
        figure, plan = Heights("fpr", distinct), Plan.of(level, resamples, seed)
        kind = self._usable(weight_kind)
        heights = bootstrap.observed(self._summary, figure)
        low, high, _ = bootstrap.bounds(self._summary, kind, figure, plan, heights)
        return Band(*(column[places] for column in (distinct, heights, low, high)))

    def _usable(self, weight_kind: str | None) -> str | None:
        kind = self._weight_kind(weight_kind)
        delong.class_rows(self._summary, kind)
        return kind

    def _height(self, figure: Heights, plan: Plan, weight_kind: str | None) -> Estimate:
        return self._estimate(
            figure, plan, weight_kind, lambda: bootstrap.observed(self._summary, figure).item()
        )

    def _estimate(
        self, figure: Figure, plan: Plan, weight_kind: str | None, measure: Callable[[], float]
    ) -> Estimate:
        kind, value = self._usable(weight_kind), measure()
        found = bootstrap.bounds(self._summary, kind, figure, plan, np.array([value]))
        low, high, error = (column.item() for column in found)
        return Estimate(value, low, high, error, plan.level, "bootstrap")
