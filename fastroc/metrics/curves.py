"""Curves in scikit-learn's order and types."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import Options
from fastroc.core.types import Array, ColumnLike, Label
from fastroc.engine.columnwise import summary_of
from fastroc.metrics.arguments import flag, one_column, scores_of, warn_undefined, weights_of
from fastroc.metrics.parameters import documented
from fastroc.metrics.points import beside_positives, columns_of, turns
from fastroc.metrics.targets import Target, positives_of, target_of
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


def _summary(
    target: Target, y_score: ColumnLike, pos_label: object, sample_weight: ColumnLike | None
) -> Summary:
    positive = positives_of(target, pos_label)
    scores = one_column(scores_of(y_score, len(positive)), "y_score")
    return summary_of(positive, scores, weights_of(sample_weight, len(positive)), Options())


def _rate(mass: Array, total: float, undefined: float = np.nan) -> Array:
    return mass / total if total else np.full(len(mass), undefined)


def _thresholds(segment: Segments, kept: Any, dtype: Any = None) -> Array:
    return segment.scale.scores(segment.keys[kept]).astype(dtype or segment.scale.dtype, copy=False)


def _warn_of_empty_classes(summary: Summary) -> None:
    for mass, side in zip(summary.total, ("positive", "negative"), strict=True):
        if not mass:
            warn_undefined(f"No {side} samples have weight, so the rate among them is NaN")


def warn_of_no_recall() -> None:
    message = "No positive class found in y_true, or it has no weight: recall counts as 1"
    warnings.warn(message, stacklevel=2)


@documented
def roc_curve(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ColumnLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """Return `fpr, tpr, thresholds`, from a threshold of infinity down.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite, or the positive class
        is not clear.

    Examples
    --------
    >>> fpr, tpr, thresholds = fastroc.metrics.roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    rule = turns if flag("drop_intermediate", drop_intermediate) else None
    summary = _summary(target_of(y_true), y_score, pos_label, sample_weight)
    _warn_of_empty_classes(summary)
    pos, neg = summary.total

    def values(segment: Segments, kept: Any) -> list[Array]:
        return [
            _rate(segment.fp[kept], neg),
            _rate(segment.tp[kept], pos),
            _thresholds(segment, kept, "f8"),
        ]

    origin = (0 if neg else np.nan, 0 if pos else np.nan, np.inf)
    fpr, tpr, thresholds = columns_of(summary, values, rule, origin)
    return fpr, tpr, thresholds


@documented
def precision_recall_curve(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ColumnLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Return `precision, recall, thresholds`, from the lowest score up.

    The last point, with a precision of 1 and a recall of 0, has no threshold.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite, or the positive class
        is not clear.

    Examples
    --------
    >>> curve = fastroc.metrics.precision_recall_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> precision, recall, thresholds = curve
    >>> recall
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    rule = beside_positives if flag("drop_intermediate", drop_intermediate) else None
    summary = _summary(target_of(y_true), y_score, pos_label, sample_weight)
    if not summary.total.pos:
        warn_of_no_recall()

    def values(segment: Segments, kept: Any) -> list[Array]:
        tp = segment.tp[kept]
        return [
            tp / (tp + segment.fp[kept]),
            _rate(tp, segment.whole.pos, 1.0),
            _thresholds(segment, kept),
        ]

    precision, recall, thresholds = columns_of(summary, values, rule, (1, 0), ascending=True)
    return precision, recall, thresholds[:-1]


@documented
def det_curve(
    y_true: ColumnLike,
    y_score: ColumnLike,
    pos_label: Label | None = None,
    sample_weight: ColumnLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Return `fpr, fnr, thresholds`, from the last threshold that misses nothing upward.

    The curve ends at the first threshold with no false alarm.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite, or there are not exactly
        two classes.

    Examples
    --------
    >>> fpr, fnr, thresholds = fastroc.metrics.det_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> fnr
    array([0. , 0.5, 0.5])
    """
    rule = beside_positives if flag("drop_intermediate", drop_intermediate) else None
    target = target_of(y_true)
    if len(target.classes) != 2:
        few = len(target.classes) < 2
        cause = (
            "Only one class is present in y_true" if few else "multiclass format is not supported"
        )
        raise InputError(f"{cause}: a DET curve needs two classes, not {target.shown()}")
    summary = _summary(target, y_score, pos_label, sample_weight)
    _warn_of_empty_classes(summary)
    pos, neg = summary.total

    def values(segment: Segments, kept: Any) -> list[Array]:
        return [
            segment.fp[kept].astype("f8"),
            segment.fn[kept].astype("f8"),
            _thresholds(segment, kept, "f8"),
        ]

    fp, fn, thresholds = columns_of(summary, values, rule, (0, pos, np.inf), ascending=True)
    # Here the origin is the first point, so the highest score may be dropped like any other.
    if rule is not None and len(fp) > 2 and _starts_without_positives(summary):
        fp, fn, thresholds = (np.delete(column, -2) for column in (fp, fn, thresholds))
    kept = slice(len(fn) - np.count_nonzero(fn) - 1, np.count_nonzero(fp) + 1)
    return _rate(fp[kept], neg), _rate(fn[kept], pos), thresholds[kept]


def _starts_without_positives(summary: Summary) -> bool:
    """Whether the two highest scores belong to negatives alone."""
    tops = summary.map(lambda segment: segment.pos[:2], range(min(2, len(summary))))
    return not np.concatenate(list(tops))[:2].any()


@documented
def confusion_matrix_at_thresholds(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ColumnLike | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """Return `tns, fps, fns, tps, thresholds` at each distinct score, from the highest down.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite, or the positive class
        is not clear.

    Examples
    --------
    >>> cells = fastroc.metrics.confusion_matrix_at_thresholds([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> tns, fps, fns, tps, thresholds = cells
    >>> tps
    array([1., 1., 2., 2.])
    """

    def values(segment: Segments, kept: object) -> list[Array]:
        cells = (segment.tn, segment.fp, segment.fn, segment.tp)
        return [*(cell.astype("f8", copy=False) for cell in cells), _thresholds(segment, kept)]

    summary = _summary(target_of(y_true), y_score, pos_label, sample_weight)
    tns, fps, fns, tps, thresholds = columns_of(summary, values)
    return tns, fps, fns, tps, thresholds
