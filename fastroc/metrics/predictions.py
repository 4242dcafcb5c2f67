"""Confusion tables of predicted classes, and the figures of a whole table."""

from __future__ import annotations

import math
import warnings
from numbers import Real
from typing import Literal

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike
from fastroc.figures.all_classes import correlation
from fastroc.metrics import arguments
from fastroc.metrics.outcomes import LabelPairs, chosen_labels, label_pairs_of, outcomes_of
from fastroc.metrics.parameters import documented
from fastroc.metrics.rates import by_row
from fastroc.metrics.targets import target_of

_AXES = {"true": 1, "pred": 0, "all": None}


@documented
def confusion_matrix(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    sample_weight: ColumnLike | None = None,
    normalize: Literal["true", "pred", "all"] | None = None,
) -> Array:
    """Return the table with a row for each true class and a column for each predicted one.

    Parameters
    ----------
    normalize
        Divide by the sum of each row ("true"), of each column ("pred") or of the table ("all").

    Raises
    ------
    InputError
        If the columns differ in length, hold scores, or mix text and numbers; or if `labels` has
        no true label.

    Examples
    --------
    >>> fastroc.metrics.confusion_matrix([0, 0, 1, 1], [0, 1, 1, 1])
    array([[1, 1],
           [0, 2]])
    """
    arguments.choice("normalize", normalize, *_AXES)
    pairs = label_pairs_of(y_true, y_pred, sample_weight, whole=True)
    listed = chosen_labels(pairs, labels)
    if listed is not None and not pairs.margins_of(listed).pos.any():
        truth = target_of(y_true)  # its rows may only lack weight
        if set(listed).isdisjoint(truth.classes):
            raise InputError(Option("labels"), f" must name at least one of {truth.shown()}")
    table = pairs.table(listed)
    if normalize is not None:
        totals = table.sum(axis=_AXES[normalize], keepdims=True)
        table = table / np.where(totals == 0, 1, totals)
    if len(table) == 1:
        _warn_of_one_label()
    return table


def _warn_of_one_label() -> None:
    message = "A single label was found, so the table has one cell: list all classes in labels="
    warnings.warn(message, stacklevel=3)


@documented
def multilabel_confusion_matrix(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    sample_weight: ColumnLike | None = None,
    labels: ColumnLike | None = None,
    samplewise: bool = False,
) -> Array:
    """Return the table `[[tn, fp], [fn, tp]]` of each class against the rest.

    Parameters
    ----------
    samplewise
        For indicator matrices, give a table for each row, counted over its labels.

    Raises
    ------
    InputError
        If the columns differ in length, hold scores, or mix text and numbers.

    Examples
    --------
    >>> fastroc.metrics.multilabel_confusion_matrix([0, 1, 2, 2], [0, 2, 2, 2])[2]
    array([[1, 1],
           [0, 2]])
    """
    outcomes = outcomes_of(y_true, y_pred, sample_weight)
    listed, weights = chosen_labels(outcomes, labels), None
    if arguments.flag("samplewise", samplewise):
        (tp, pos, flagged), weights = by_row(outcomes, listed)
        total = len(listed or outcomes.classes)
    else:
        (tp, pos, flagged), total = outcomes.margins_of(listed), outcomes.total
    fp, fn = flagged - tp, pos - tp
    cells = np.array([np.maximum(0, total - pos - fp), fp, fn, tp])
    return (cells if weights is None else cells * weights).T.reshape(-1, 2, 2)


@documented
def accuracy_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    normalize: bool = True,
    sample_weight: ColumnLike | None = None,
) -> float:
    """Return the share of rows that are right. A row of indicators is right if all of them are.

    Parameters
    ----------
    normalize
        False gives the number of those rows, or their weight.

    Raises
    ------
    InputError
        If the columns differ in length, hold scores, or mix text and numbers.

    Examples
    --------
    >>> fastroc.metrics.accuracy_score([0, 1, 2, 2], [0, 2, 2, 2])
    0.75
    """
    outcomes = outcomes_of(y_true, y_pred, sample_weight)
    if isinstance(outcomes, LabelPairs):
        right = outcomes.margins.tp.sum()
    else:
        (tp, pos, flagged), weights = by_row(outcomes, None)
        right = arguments.weighted_sum((tp == pos) & (tp == flagged), weights)
    return float(right / outcomes.total if arguments.flag("normalize", normalize) else right)


@documented
def balanced_accuracy_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    sample_weight: ColumnLike | None = None,
    adjusted: bool = False,
) -> float:
    """Return the mean recall of the classes that have true rows.

    Parameters
    ----------
    adjusted
        Rescale it so that chance is 0 and a perfect result 1.

    Raises
    ------
    InputError
        If the columns differ in length, hold scores, or mix text and numbers.

    Examples
    --------
    >>> fastroc.metrics.balanced_accuracy_score([0, 0, 0, 0, 1], [0, 0, 1, 1, 1])
    0.75
    """
    tp, pos, _ = label_pairs_of(y_true, y_pred, sample_weight).margins
    if len(pos) == 1:
        _warn_of_one_label()
    if (count := np.count_nonzero(pos)) < len(pos):
        warnings.warn("y_pred contains classes not in y_true, which have no recall", stacklevel=2)
        tp, pos = tp[pos > 0], pos[pos > 0]
    mean = (tp / pos).sum() / count
    if arguments.flag("adjusted", adjusted):
        mean = (mean - 1 / count) / (1 - 1 / count)
    return float(mean)


@documented
def matthews_corrcoef(
    y_true: ColumnLike, y_pred: ColumnLike, *, sample_weight: ColumnLike | None = None
) -> float:
    """Return Matthews' correlation. It is 0 if the truth or the prediction has only one class.

    Raises
    ------
    InputError
        If the columns differ in length, hold scores, or mix text and numbers.

    Examples
    --------
    >>> fastroc.metrics.matthews_corrcoef([0, 0, 1, 1], [1, 1, 0, 0])
    -1.0
    """
    tp, pos, flagged = label_pairs_of(y_true, y_pred, sample_weight).margins
    if len(pos) == 1:
        _warn_of_one_label()
    if np.count_nonzero(pos) < 2 or np.count_nonzero(flagged) < 2:
        return 0.0
    total = pos.sum()
    value, _ = correlation(pos / total, flagged / total, tp.sum() / total)
    return max(-1.0, min(1.0, float(value)))


@documented
def cohen_kappa_score(
    y1: ColumnLike,
    y2: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: ColumnLike | None = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Return Cohen's kappa: the share of the disagreement by chance that two raters avoid.

    Parameters
    ----------
    y1, y2
        The labels that each rater gave.
    weights
        Count a disagreement by how many classes apart its labels are, or by the square of that.
    replace_undefined_by
        What to return, with a warning, where chance alone would give full agreement.

    Raises
    ------
    InputError
        If the columns differ in length, hold scores, or mix text and numbers; or if `labels` has
        none of `y1`.

    Examples
    --------
    >>> fastroc.metrics.cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    arguments.choice("weights", weights, "linear", "quadratic")
    replacement: object = replace_undefined_by
    if not isinstance(replacement, float | Real) or abs(replace_undefined_by) > 1:
        raise InputError(Option("replace_undefined_by"), " must be between -1 and 1, or NaN")
    table = confusion_matrix(y1, y2, labels=labels, sample_weight=sample_weight)
    if total := table.sum():
        shares, places = table / total, np.arange(len(table))
        apart = places[:, None] - places
        costs = apart != 0 if weights is None else abs(apart) if weights == "linear" else apart**2
        if by_chance := shares.sum(axis=1) @ costs @ shares.sum(axis=0):
            return float(1 - np.vdot(shares, costs) / by_chance)
    shown = "NaN" if math.isnan(replace_undefined_by) else replace_undefined_by
    arguments.warn_undefined(
        f"`cohen_kappa_score` is undefined, and so is {shown}: no row has two listed labels, or "
        "all rows have the same one"
    )
    return replace_undefined_by
