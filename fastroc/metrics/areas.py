"""Areas under curves, with scikit-learn's averages over classes, labels and rows."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import DEFAULTS, Options, checked_max_fpr, require_choice
from fastroc.core.types import Array, ColumnLike, Label
from fastroc.engine import multiclass
from fastroc.engine.columnwise import Columns, auc_of, classes_present, summary_of
from fastroc.figures import precision
from fastroc.inputs.widening import distinct, widened
from fastroc.metrics import arguments
from fastroc.metrics.averages import AVERAGES, Figure, averaged, column_codes, require_shape
from fastroc.metrics.curves import warn_of_no_recall
from fastroc.metrics.parameters import Average, documented
from fastroc.metrics.targets import Target, require_label, target_of
from fastroc.summary.builders.small import small_block
from fastroc.summary.sums import part_sum, whole_sum


def _auc(
    max_fpr: float | None, positive: Array, scores: Array, weights: Array | None, options: Options
) -> float | None:
    if not all(classes_present(positive, weights)):
        return None
    return auc_of(positive, scores, weights, options, max_fpr)


def _no_auc() -> float:
    arguments.warn_undefined(
        "Only one class is present in y_true among the rows that count: the AUC is NaN"
    )
    return math.nan


CACHED_ROWS = 1 << 17  # up to here, one sort of a column is the quickest way


def _precision(
    positive: Array, scores: Array, weights: Array | None, options: Options
) -> float | None:
    positives, negatives = classes_present(positive, weights)
    if not (positives and negatives):
        return 1.0 if positives else None
    given = [positive, scores] if weights is None else [positive, scores, weights]
    if few := small_block(given, None, DEFAULTS, CACHED_ROWS):
        return precision.average_precision_of(few.block, few.total)
    return precision.average_precision(summary_of(positive, scores, weights, options))


def _no_precision() -> float:
    warn_of_no_recall()
    return 0.0


def _binary(
    figure: Figure,
    undefined: Callable[[], float],
    positive: Array,
    scores: Array,
    weights: Array | None,
) -> float:
    column = widened(arguments.one_column(scores, "y_score"), "y_score")[0]
    value = figure(np.ascontiguousarray(positive), column, weights, DEFAULTS)
    return undefined() if value is None else value


@documented
def roc_auc_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    average: Average = "macro",
    sample_weight: ColumnLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ColumnLike | None = None,
) -> Any:
    """Return the area under the ROC curve. Of two labels, the greater is positive.

    With only one class it is NaN, with a warning.

    Parameters
    ----------
    y_true
        The true labels, or a column of indicators for each label.
    y_score
        The scores: one column for two classes, else a column for each class or label.
    max_fpr
        Give the standardised partial area up to this false positive rate.
    multi_class
        For more than two classes: each against the rest ("ovr") or against each other ("ovo").
    labels
        The classes of the columns of `y_score`, in sorted order.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite, or the keywords do not
        suit the number of classes.

    Examples
    --------
    >>> fastroc.metrics.roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    arguments.choice("average", average, *AVERAGES)
    require_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None and (max_fpr := checked_max_fpr(max_fpr)) == 1:
        max_fpr = None
    target, figure = target_of(y_true), functools.partial(_auc, max_fpr)
    scores = arguments.scores_of(y_score, len(target.codes))
    weights = arguments.weights_of(sample_weight, len(scores))
    if target.multilabel:
        return averaged(figure, _no_auc, target, scores, weights, average)
    if len(target.classes) <= 2 and (scores.ndim == 1 or scores.shape[1] <= 2):
        return _binary(figure, _no_auc, target.codes, scores, weights)
    if max_fpr is not None:
        raise InputError(Option("max_fpr"), " is for two classes: leave it out for more")
    if multi_class == "raise":
        raise InputError(
            "there are more than two classes: say how to compare them, with ",
            Option("multi_class", "ovr"),
            " or 'ovo'",
        )
    require_choice("average", average or "macro", AVERAGES[: 3 if multi_class == "ovr" else 2])
    if average is None and multi_class == "ovo":
        raise NotImplementedError("for the AUC of each pair of classes, use fastroc.multiclass_auc")
    target = column_codes(target, scores, labels)
    if multi_class == "ovr":
        return averaged(figure, _no_auc, target, scores, weights, average)
    if weights is not None:
        raise InputError(Option("sample_weight"), " with 'ovo' needs fastroc.multiclass_auc")
    return _one_against_one(target, scores, average)


def _one_against_one(target: Target, scores: Array, average: str | None) -> float:
    """Classes without rows are left out."""
    present, codes = distinct(target.codes)
    if len(present) == 1:
        return _no_auc()
    if len(present) < scores.shape[1]:
        scores = scores[:, present]
    masses = multiclass.class_masses(codes, len(present), None)
    aucs = multiclass.Pairs(codes, masses, None).hand_till(Columns.of_matrix(scores), DEFAULTS)
    shares = multiclass.pair_masses(masses) if average == "weighted" else None
    return np.float64(multiclass.mean(aucs, shares))


@documented
def average_precision_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    average: Average = "macro",
    pos_label: Label = 1,
    sample_weight: ColumnLike | None = None,
) -> Any:
    """Return the mean precision at the positive rows' scores.

    Parameters
    ----------
    y_true
        The true labels, or a column of indicators for each label.
    y_score
        The scores: one column for two classes, else a column for each class or label.
    pos_label
        The label of the positive class, where there are two.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite, or `pos_label` is not
        among the labels.

    Examples
    --------
    >>> round(fastroc.metrics.average_precision_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), 4)
    0.8333
    """
    arguments.choice("average", average, *AVERAGES)
    is_plain = sample_weight is None and type(pos_label) is int and pos_label == 1
    if is_plain and (few := small_block([y_true, y_score], None, DEFAULTS)) and few.is_finite:
        return precision.average_precision_of(few.block, few.total)
    require_label(pos_label)
    target = target_of(y_true)
    scores = arguments.scores_of(y_score, len(target.codes))
    weights = arguments.weights_of(sample_weight, len(scores))
    if target.multilabel or len(target.classes) > 2:
        if pos_label != 1:
            raise InputError(Option("pos_label"), " is for two classes in one column: leave it out")
        require_shape(target, scores)
        return averaged(_precision, _no_precision, target, scores, weights, average)
    if len(target.classes) == 2 and pos_label not in target.classes:
        raise InputError(Option("pos_label", pos_label), f" is not among {target.shown()}")
    return _binary(_precision, _no_precision, target.rows_of(pos_label), scores, weights)


@documented
def auc(x: ColumnLike, y: ColumnLike) -> float:
    """Return the area under the line through some points, by the trapezoid rule.

    Parameters
    ----------
    x, y
        The points. `x` must rise throughout, or fall throughout.

    Raises
    ------
    InputError
        If there are fewer than two points, or `x` both rises and falls.

    Examples
    --------
    >>> fastroc.metrics.auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    x, y = (
        arguments.one_column(arguments.numbers_of(value, title), title).astype("f8", copy=False)
        for value, title in ((x, "x"), (y, "y"))
    )
    if len(arguments.same_rows(y, "y", len(x))) < 2:
        raise InputError(f"an area needs two points or more, not {len(x)}")
    widths = np.diff(x)
    falls = (widths < 0).any()
    if falls and not (widths <= 0).all():
        raise InputError("x both rises and falls: sort the points by x")
    area = whole_sum([part_sum(widths * (y[:-1] + y[1:]))]) / 2
    return -area if falls else area
