"""Evaluation metrics for LightGBM and XGBoost, neither of which is imported here."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastroc.api import functions
from fastroc.api import groups as grouped
from fastroc.boosting.forms import Metric, Rows
from fastroc.boosting.sets import KnownSets, queries
from fastroc.core.options import checked_max_fpr, require_choice, require_share

__all__ = ["Metric", "auc_by_group", "partial_auc", "recall_at_fpr"]


def partial_auc(max_fpr: float) -> Metric:
    """The standardised area up to this false positive rate: 0.5 is chance, and 1 is perfect."""
    limit = checked_max_fpr(max_fpr)
    return Metric(f"auc_to_fpr_{_spelled(limit)}", functools.partial(_partial_auc, limit))


def recall_at_fpr(max_fpr: float) -> Metric:
    """The most recall that any threshold reaches with at most this false positive rate."""
    limit = require_share("max_fpr", max_fpr)
    return Metric(f"recall_at_fpr_{_spelled(limit)}", functools.partial(_recall, limit))


def auc_by_group(sets: Iterable[tuple[Any, Any]] | None = None, *, mean: str = "rows") -> Metric:
    """The mean AUC of the groups that have both classes, by "rows", "pairs" or "equal".

    `sets` pairs each evaluation set with its rows' groups. A set is given as its `Dataset` or
    `DMatrix`, or else as its labels. Without `sets`, the groups are the booster's own queries.
    """
    require_choice("mean", mean, ("rows", "pairs", "equal"))
    groups_of = queries if sets is None else KnownSets(sets).groups_of
    return Metric(f"auc_by_group_{mean}", functools.partial(_mean_auc, groups_of, mean))


def _spelled(rate: float) -> str:
    return np.format_float_positional(rate, trim="-")  # xgboost.cv splits names at a minus sign


def _partial_auc(max_fpr: float, rows: Rows) -> float:
    return functions.roc_auc(rows.labels, rows.scores, max_fpr=max_fpr, sample_weight=rows.weights)


def _recall(max_fpr: float, rows: Rows) -> float:
    roc = functions.roc(rows.labels, rows.scores, sample_weight=rows.weights)
    return float(roc.threshold_for(max_fpr=max_fpr).tpr)


def _mean_auc(groups_of: Callable[[Rows], Any], mean: str, rows: Rows) -> float:
    groups = groups_of(rows)
    aucs = grouped.auc_by_group(rows.labels, rows.scores, groups, sample_weight=rows.weights)
    return float(aucs.mean(mean))
