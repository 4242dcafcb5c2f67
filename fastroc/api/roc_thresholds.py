"""The confusion tables of a `Roc`."""

from __future__ import annotations

from typing import Any

from fastroc.analysis import points, thresholds
from fastroc.analysis.confusion import Confusion
from fastroc.analysis.measures import Parameters
from fastroc.api.roc_base import Totals


class Thresholds(Totals):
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
        confidence: float | None = None,
        weight_kind: str | None = None,
    ) -> Confusion:
        """The table with the most recall that meets the constraints.

        With `min_recall`, it is the one with the fewest false positives. With `confidence`,
        `max_fpr` or `min_recall` holds that surely for new rows, not just for these.
        """
        limits = (max_fpr, min_recall, min_precision, max_flagged)
        asked = {n: x for n, x in zip(thresholds.CONSTRAINTS, limits, strict=True) if x is not None}
        kind = None if confidence is None else self._weight_kind(weight_kind)
        return thresholds.threshold_for(self._summary, asked, confidence, kind)
