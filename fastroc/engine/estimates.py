"""A figure's interval from a summary alone: by its influences, or by the bootstrap."""

from __future__ import annotations

import numpy as np

from fastroc.engine.keyed.one_model import findings_in
from fastroc.engine.slices.job import Job
from fastroc.figures import area
from fastroc.figures.figure import Figure
from fastroc.figures.partial_area import PartialAuc, partial_auc
from fastroc.figures.precision import AveragePrecision, average_precision
from fastroc.figures.support import Support
from fastroc.figures.thresholds.at_rate import AtRate
from fastroc.figures.thresholds.crossing import Height
from fastroc.inference import delong, hanley
from fastroc.inference.bootstrap import stratified, walks
from fastroc.inference.estimate import Estimate
from fastroc.inference.intervals import Rule, Single
from fastroc.inference.variance import Design, Variance
from fastroc.summary.keyed.merged import merged_of
from fastroc.summary.summary import Summary

# The methods of the AUC's interval that rest on DeLong's variance.
AUC_RULES: dict[str, Rule] = {"wilson": "influence", "logit": "logit", "delong": "delong"}


def auc_estimate(summary: Summary, weight_kind: str | None, level: float, method: str) -> Estimate:
    """Hanley and McNeil's methods are DeLong's interval with another variance."""
    summary.prepare(area.Auc(), delong.placement_moments)
    if method in hanley.METHODS:
        variance = hanley.variance_of(summary, weight_kind, method)
    else:
        variance = delong.variance_of(summary, weight_kind)
    value, smaller = np.array([[area.auc(summary)], [min(delong.class_rows(summary, weight_kind))]])
    rule = AUC_RULES.get(method, "delong")
    return Single.of(value, variance, Support(smaller, smaller), (0.0, 1.0), rule).estimate(
        level, method
    )


def estimate(
    summary: Summary,
    asked: walks.Figure,
    weight_kind: str | None,
    level: float,
    plan: stratified.Resampling | None,
) -> Estimate:
    """`plan` is that of a bootstrap, if one is asked for."""
    delong.class_rows(summary, weight_kind)
    figure, value = _figure_and_value(summary, asked)
    if plan:
        bounds = stratified.bounds(summary, weight_kind, asked, plan, np.array([value]))
        low, high, error = (column.item() for column in bounds)
        return Estimate(value, low, high, error, level, "bootstrap")
    found = findings_in(Job(1, [[figure]], Design(weight_kind)), merged_of(summary))
    assert found.variance is not None
    assert found.support is not None
    variance, support = Variance(*found.variance[0, 0].T), Support(*found.support[0, 0].T)
    return Single.of(np.array([value]), variance, support, figure.limits).estimate(level)


def _figure_and_value(summary: Summary, asked: walks.Figure) -> tuple[Figure, float]:
    if isinstance(asked, walks.Area):
        return PartialAuc(*asked), partial_auc(summary, *asked)
    if isinstance(asked, walks.AveragePrecision):
        return AveragePrecision(), average_precision(summary)
    at, value = asked.at.item(), stratified.observed(summary, asked).item()
    if asked.interpolate:
        return Height(asked.rate, at), value
    return AtRate("tpr", "fpr", at) if asked.rate == "fpr" else AtRate("fpr", "recall", at), value
