"""Figures of a summary with their intervals."""

from __future__ import annotations

from collections.abc import Iterable
from typing import get_args

import numpy as np

from fastroc.core.choices import AucMethod, IntervalMethod, WeightKind
from fastroc.core.docstrings import documented
from fastroc.core.options import require_choice, require_flag, require_share
from fastroc.core.records import Band
from fastroc.curves.averaging import fpr_grid
from fastroc.engine import estimates
from fastroc.figures import partial_area
from fastroc.inference import delong
from fastroc.inference.bootstrap import stratified, walks
from fastroc.inference.bootstrap.stratified import Resampling
from fastroc.inference.estimate import Estimate
from fastroc.questions.totals import Totals


@documented
class Intervals(Totals):
    def auc_interval(
        self,
        level: float = 0.95,
        method: AucMethod = "wilson",
        *,
        weight_kind: WeightKind | None = None,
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
        require_choice("method", method, get_args(AucMethod))
        summary, plan = self._summary, Resampling.of(level, resamples, seed)
        kind = self._weight_kind(weight_kind)
        summary.require_exact("an interval or a test")
        if method == "bootstrap":
            return estimates.estimate(summary, walks.Area(), kind, plan.level, plan)
        return estimates.auc_estimate(summary, kind, plan.level, method)

    def partial_auc_interval(
        self,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardize: bool = False,
        level: float = 0.95,
        *,
        weight_kind: WeightKind | None = None,
        method: IntervalMethod | None = None,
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
        weight_kind: WeightKind | None = None,
        method: IntervalMethod | None = None,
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
        weight_kind: WeightKind | None = None,
        method: IntervalMethod | None = None,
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
        weight_kind: WeightKind | None = None,
        method: IntervalMethod | None = None,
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
        weight_kind: WeightKind | None = None,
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
        return estimates.estimate(
            self._summary, figure, self._weight_kind(weight_kind), level, plan
        )
