"""Evaluation metrics for LightGBM and XGBoost, neither of which is imported here."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, get_args

import numpy as np

from fastroc.api import functions
from fastroc.api import groups as grouped
from fastroc.api.auc import roc_auc
from fastroc.boosting.forms import Metric, Rows
from fastroc.boosting.sets import KnownSets, queries
from fastroc.core.choices import GroupMean
from fastroc.core.options import checked_max_fpr, require_choice, require_share

__all__ = ["Metric", "auc_by_group", "partial_auc", "recall_at_fpr"]


def partial_auc(max_fpr: float) -> Metric:
    """Return a metric of the standardised partial AUC: 0.5 is chance, and 1 is perfect.

    Parameters
    ----------
    max_fpr
        The false positive rate up to which the area is taken.

    Raises
    ------
    InputError
        If `max_fpr` is not above 0 and at most 1.

    Examples
    --------
    >>> metric = fastroc.boosting.partial_auc(0.1)  # then feval=metric.lightgbm, for one
    >>> metric.name
    'auc_to_fpr_0.1'
    """
    limit = checked_max_fpr(max_fpr)
    return Metric(f"auc_to_fpr_{_spelled(limit)}", functools.partial(_partial_auc, limit))


def recall_at_fpr(max_fpr: float) -> Metric:
    """Return a metric of the most recall that a threshold reaches within a false positive rate.

    Parameters
    ----------
    max_fpr
        The highest false positive rate allowed.

    Raises
    ------
    InputError
        If `max_fpr` is not between 0 and 1.

    Examples
    --------
    >>> metric = fastroc.boosting.recall_at_fpr(0.01)  # then custom_metric=metric.xgboost, for one
    >>> metric.xgboost_name
    'auc_curve_recall_at_fpr_0.01'
    """
    limit = require_share("max_fpr", max_fpr)
    return Metric(f"recall_at_fpr_{_spelled(limit)}", functools.partial(_recall, limit))


def auc_by_group(
    sets: Iterable[tuple[Any, Any]] | None = None,
    *,
    mean: GroupMean = "rows",
) -> Metric:
    """Return a metric of the mean AUC of the groups that have both classes.

    Parameters
    ----------
    sets
        Pairs of an evaluation set and its rows' groups. A set is given as its `Dataset` or
        `DMatrix`, or else as its labels. By default, the groups are the booster's own queries.
    mean
        Weigh each group by its "rows", by its "pairs" of a positive and a negative, by its
        "positives", or as "equal".

    Raises
    ------
    InputError
        If two sets cannot be told apart. The metric raises it on a set whose groups are not known.

    Examples
    --------
    >>> metric = fastroc.boosting.auc_by_group([(labels, frame["user"])])
    >>> round(metric.xgboost_sklearn(labels, scores), 3)
    0.855
    """
    require_choice("mean", mean, get_args(GroupMean))
    groups_of = queries if sets is None else KnownSets(sets).groups_of
    return Metric(f"auc_by_group_{mean}", functools.partial(_mean_auc, groups_of, mean))


def _spelled(rate: float) -> str:
    return np.format_float_positional(rate, trim="-")  # xgboost.cv splits names at a minus sign


def _partial_auc(max_fpr: float, rows: Rows) -> float:
    return roc_auc(rows.labels, rows.scores, max_fpr=max_fpr, sample_weight=rows.weights)


def _recall(max_fpr: float, rows: Rows) -> float:
    roc = functions.roc(rows.labels, rows.scores, sample_weight=rows.weights)
    return float(roc.threshold_for(max_fpr=max_fpr).tpr)


def _mean_auc(groups_of: Callable[[Rows], Any], mean: GroupMean, rows: Rows) -> float:
    groups = groups_of(rows)
    aucs = grouped.auc_by_group(rows.labels, rows.scores, groups, sample_weight=rows.weights)
    return float(aucs.mean(mean))
