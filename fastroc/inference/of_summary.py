"""A figure's interval from a summary alone: by its influences, or by the bootstrap."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit, RowFigure, Sample, fit_on
from fastroc.figures.partial_area import PartialAuc, partial_auc
from fastroc.figures.precision import AveragePrecision, average_precision
from fastroc.figures.thresholds.crossing import Height
from fastroc.figures.thresholds.measure_at import AtRate
from fastroc.inference import delong
from fastroc.inference.bootstrap import stratified, walks
from fastroc.inference.estimate import Estimate
from fastroc.inference.influence import Single, estimate_of
from fastroc.inference.intervals import unseen_share
from fastroc.inference.variance import Design, Variance, basis_of, variances
from fastroc.kernels.stats.moments import SUMS
from fastroc.summary.block import Span
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.summary import Summary


def estimate(
    summary: Summary,
    asked: walks.Figure,
    weight_kind: str | None,
    level: float,
    plan: stratified.Plan | None,
) -> Estimate:
    """`plan` is that of a bootstrap, if one is asked for."""
    sizes = delong.class_rows(summary, weight_kind)
    figure, value = _figure_and_value(summary, asked)
    if plan:
        found = stratified.bounds(summary, weight_kind, asked, plan, np.array([value]))
        low, high, error = (column.item() for column in found)
        return Estimate(value, low, high, error, level, "bootstrap")
    quick = estimate_of(
        _single(summary, figure, weight_kind)._replace(value=np.array([value])), level
    )
    if not isinstance(asked, walks.Heights):
        return quick
    # A threshold that may lie beyond the last row of its class leaves that side open.
    reaches = asked.reach(*(unseen_share(float(size), level) for size in sizes))
    ends = [limit for reach, limit in zip(reaches, asked.limits(), strict=True) if reach == 1]
    return dataclasses.replace(quick, low=min([quick.low, *ends]), high=max([quick.high, *ends]))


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
            sums[[side, 3]] += squares.sum(), squares @ influence**2
    return sums


def _single(summary: Summary, figure: Figure, weight_kind: str | None) -> Single:
    effective = np.array(delong.class_rows(summary, weight_kind), np.float64)[:, None]
    fit, metadata = fit_on(summary, figure), summary.metadata
    moments = sum(summary.map(functools.partial(_powers, figure, fit, weight_kind)), np.zeros(SUMS))
    rows = (
        np.array([[metadata.positive_rows], [metadata.negative_rows]])
        if weight_kind == "sampling"
        else effective
    )
    sizes = np.vstack([rows, rows.sum(axis=0)])
    variance = Variance(*variances(moments[None, None], sizes, False, figure.by_class)[:, 0].T)
    squares = moments[:2, None] if weight_kind == "sampling" else None
    with np.errstate(all="ignore"):
        fit = figure.with_allowance(fit, Sample(effective, squares, weight_kind == "sampling"))
    basis = basis_of(fit, effective, sizes, False)
    allowance = np.zeros((1, 2)) if fit.allowance is None else fit.allowance.T
    return Single(fit.value, variance, basis, allowance, figure.limits, Design(weight_kind))
