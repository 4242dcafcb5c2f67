"""Figures of predicted classes."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike
from fastroc.engine.multiclass import class_masses, label_pairs
from fastroc.inputs.plain import plain_columns
from fastroc.metrics import arguments
from fastroc.metrics.parameters import documented
from fastroc.metrics.targets import listed_labels, require_one_kind, target_of

MANY_ROWS = 1 << 13
_AXES = {"true": 1, "pred": 0, "all": None}


@documented
def confusion_matrix(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    normalize: str | None = None,
) -> Array:
    """Return the table with a row for each true class and a column for each predicted one.

    Parameters
    ----------
    y_pred
        The predicted labels.
    labels
        The classes to show, in this order. By default all, sorted.
    normalize
        Divide by the sum of each row ("true"), of each column ("pred") or of the table ("all").

    Raises
    ------
    InputError
        If the columns differ in length or mix text and numbers, or `labels` has no true label.

    Examples
    --------
    >>> fastroc.metrics.confusion_matrix([0, 0, 1, 1], [0, 1, 1, 1])
    array([[1, 1],
           [0, 2]])
    """
    arguments.choice("normalize", normalize, *_AXES)
    if sample_weight is None and (counted := _counted(y_true, y_pred)):
        y_true, y_pred, sample_weight = counted
    truth, predicted = target_of(y_true), target_of(y_pred, "y_pred")
    if truth.multilabel or predicted.multilabel:
        raise InputError("a confusion matrix needs one column of labels: pass each in turn")
    rows = len(arguments.same_rows(predicted.codes, "y_pred", len(truth.codes)))
    weights = arguments.weights_of(sample_weight, rows, keep_whole=True)
    require_one_kind(truth.classes + predicted.classes, "y_true with y_pred")
    if labels is None:
        classes = sorted({*truth.classes, *predicted.classes})
    elif set(classes := listed_labels(labels)).isdisjoint(truth.classes):
        raise InputError(Option("labels"), f" must name at least one of {truth.shown()}")
    side = len(classes) + 1  # the last row and column take the labels that are not listed
    cells = truth.recoded(classes) * side + predicted.recoded(classes)
    table = class_masses(cells, side**2, weights).reshape(side, side)[:-1, :-1].copy()
    if normalize is not None:
        totals = table.sum(axis=_AXES[normalize], keepdims=True)
        table = table / np.where(totals == 0, 1, totals)
    if len(classes) == 1:
        message = "A single label gives a table of one cell: list all the classes in labels="
        warnings.warn(message, stacklevel=2)
    return table


def _counted(y_true: ColumnLike, y_pred: ColumnLike) -> tuple[Array, Array, Array] | None:
    """Each pair of labels once, with its rows as its weight, if that is quick to find."""
    columns = plain_columns([y_true, y_pred], None, sys.maxsize)
    if columns is None or len(columns[0]) < MANY_ROWS or (cells := label_pairs(*columns)) is None:
        return None
    truth, predicted = cells.nonzero()
    return truth, predicted, cells[truth, predicted]


@documented
def metric_at_thresholds(
    y_true: ColumnLike,
    y_score: ColumnLike,
    metric_func: Callable[..., Any],
    *,
    sample_weight: ColumnLike | None = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Return a metric's value at each distinct score from the highest down, and those scores.

    Parameters
    ----------
    metric_func
        A function of `y_true` and `y_pred`. It is called once for each distinct score, so the time
        is mostly its own.
    metric_params
        Further keywords for that function.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite.

    Examples
    --------
    >>> def accuracy(y_true, y_pred):
    ...     return (y_true == y_pred).mean()
    >>> fastroc.metrics.metric_at_thresholds([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], accuracy)
    (array([0.75, 0.5 , 0.75, 0.5 ]), array([0.8 , 0.4 , 0.35, 0.1 ]))
    """
    if not callable(metric_func):
        raise InputError(Option("metric_func"), " must be a function of y_true and y_pred")
    truth = arguments.one_column(arguments.array_of(y_true, "y_true"), "y_true")
    if not len(arguments.finite(truth, "y_true")):
        raise InputError("y_true is empty: there are no rows to score")
    scores = arguments.one_column(arguments.scores_of(y_score, len(truth)), "y_score")
    weights, keywords = arguments.weights_of(sample_weight, len(truth)), dict(metric_params or {})
    # The function sees the rows by falling score, with ties in their own order.
    order = len(scores) - 1 - scores[::-1].argsort(kind="stable")[::-1]
    if weights is not None:
        order = order[weights[order] > 0]
        keywords["sample_weight"] = weights[order]
    truth, scores = truth[order], scores[order]
    thresholds = scores[np.append(scores[:-1] != scores[1:], True)]
    values = [metric_func(truth, (scores >= t).astype(np.int32), **keywords) for t in thresholds]
    return np.asarray(values), thresholds
