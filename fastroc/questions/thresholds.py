"""Confusion tables of a summary, at thresholds that are given or chosen."""

from __future__ import annotations

from fastroc.core.choices import ThresholdRule, WeightKind
from fastroc.core.docstrings import documented
from fastroc.core.options import require_flag
from fastroc.curves import points, thresholds
from fastroc.curves.confusion import Confusion
from fastroc.figures.measures import Parameters
from fastroc.questions.totals import Totals


@documented
class Thresholds(Totals):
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
        rule: ThresholdRule = "youden",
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
        weight_kind: WeightKind | None = None,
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
