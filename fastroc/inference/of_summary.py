"""A figure's interval from a summary alone: by its influences, or by the bootstrap."""

from __future__ import annotations

import functools

import numpy as np

from fastroc.core.types import Array
from fastroc.figures import area
from fastroc.figures.figure import Figure, Fit, RowFigure, fit_on
from fastroc.figures.partial_area import PartialAuc, partial_auc
from fastroc.figures.precision import AveragePrecision, average_precision
from fastroc.figures.support import Sample
from fastroc.figures.thresholds.crossing import Height
from fastroc.figures.thresholds.measure_at import AtRate
from fastroc.inference import delong, hanley
from fastroc.inference.bootstrap import stratified, walks
from fastroc.inference.estimate import Estimate
from fastroc.inference.intervals import Rule, Single
from fastroc.inference.variance import Variance, variances
from fastroc.kernels.stats.moments import SUMS
from fastroc.summary.block import Span
from fastroc.summary.scored_rows import ScoredRows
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
    value, support = np.array([area.auc(summary)]), _sample(summary, weight_kind).of_smaller_class()
    rule = AUC_RULES.get(method, "delong")
    return Single.of(value, variance, support, (0.0, 1.0), rule).estimate(level, method)


def estimate(
    summary: Summary,
    asked: walks.Figure,
    weight_kind: str | None,
    level: float,
    plan: stratified.Resampling | None,
) -> Estimate:
    """`plan` is that of a bootstrap, if one is asked for."""
    sample = _sample(summary, weight_kind)
    figure, value = _figure_and_value(summary, asked)
    if plan:
        found = stratified.bounds(summary, weight_kind, asked, plan, np.array([value]))
        low, high, error = (column.item() for column in found)
        return Estimate(value, low, high, error, level, "bootstrap")
    fit = fit_on(summary, figure)._replace(value=np.array([value]))
    with np.errstate(all="ignore"):
        variance, support = (
            _variance(summary, figure, fit, weight_kind),
            figure.support(fit, sample),
        )
    return Single.of(fit.value, variance, support, figure.limits).estimate(level)


def _sample(summary: Summary, weight_kind: str | None) -> Sample:
    sizes, mass = np.array(delong.class_rows(summary, weight_kind), float)[:, None], summary.totals
    rows = np.vstack([sizes, 1 / ((mass / mass.sum()) ** 2 / sizes).sum(axis=0)])
    return Sample(rows, rows, mass)


def _figure_and_value(summary: Summary, asked: walks.Figure) -> tuple[Figure, float]:
    if isinstance(asked, walks.Area):
        return PartialAuc(*asked), partial_auc(summary, *asked)
    if isinstance(asked, walks.AveragePrecision):
        return AveragePrecision(), average_precision(summary)
    at, value = asked.at.item(), stratified.observed(summary, asked).item()
    if asked.interpolate:
        return Height(asked.rate, at), value
    return AtRate("tpr", "fpr", at) if asked.rate == "fpr" else AtRate("fpr", "recall", at), value


def _powers(figure: Figure, fit: Fit, weight_kind: str | None, span: Span) -> Array:
    """As `kernels.stats.moments`, from a summary's masses in place of rows."""
    sums, block = np.zeros(SUMS), span.segments
    with np.errstate(all="ignore"):
        if isinstance(figure, RowFigure):  # a row of each class at each score
            spans = np.arange(3) * len(block.keys)
            rows = ScoredRows(np.tile(block.keys, 2), spans, block.total, block.scale)
            influences = list(figure.row_influence(rows, fit).reshape(2, -1))
        else:
            influences = list(figure.influence(block, fit))
        for side, influence in enumerate(influences):
            mass = (span.pos, span.neg)[side]
            present = np.flatnonzero(mass)
            mass, influence = mass[present], influence[present]
            if weight_kind == "sampling":  # as so many equal rows, of which that is the influence
                each = np.asarray(span.block[3 + side])[present] / mass
                mass, influence = mass / each, influence * each
            squares = np.nan_to_num(mass * influence**2)
            sums[[side, 2, 3]] += squares.sum(), squares.sum(), squares @ influence**2
    return sums


def _variance(summary: Summary, figure: Figure, fit: Fit, weight_kind: str | None) -> Variance:
    moments = sum(summary.map(functools.partial(_powers, figure, fit, weight_kind)), np.zeros(SUMS))
    rows = np.array([[summary.metadata.positive_rows], [summary.metadata.negative_rows]])
    rows = rows if weight_kind == "sampling" else summary.totals
    sizes = np.vstack([rows, rows.sum(axis=0)])
    return Variance(*variances(moments[None, None], sizes, False, figure.by_class)[:, 0].T)
