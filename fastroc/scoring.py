"""Scorers for scikit-learn's `cross_val_score`, `GridSearchCV` and their like. Two classes only."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fastroc.analysis.multiclass import distinct
from fastroc.api.functions import roc, roc_auc
from fastroc.api.roc_figures import checked_max_fpr
from fastroc.inputs.columns import as_numpy
from fastroc.inputs.options import require_share

__all__ = ["auc_scorer", "recall_scorer"]


def auc_scorer(*, max_fpr: float | None = None, pos_label: Any = None) -> Any:
    """The twin of `scoring="roc_auc"`; with `max_fpr`, the standardised partial AUC."""
    return _scorer(_auc, None if max_fpr is None else checked_max_fpr(max_fpr), pos_label)


def recall_scorer(max_fpr: float, *, pos_label: Any = None) -> Any:
    """The most recall that any threshold reaches with at most this false positive rate."""
    return _scorer(_recall, require_share("max_fpr", max_fpr), pos_label)


def _scorer(figure: Callable[..., float], max_fpr: float | None, pos_label: Any) -> Any:
    from sklearn.metrics import make_scorer

    # scikit-learn turns the scores toward `pos_label`, and without one toward the greater label.
    methods = ("decision_function", "predict_proba")
    return make_scorer(figure, response_method=methods, max_fpr=max_fpr, pos_label=pos_label)


def _positive(y_true: Any, pos_label: Any) -> Any:
    labels = as_numpy(y_true, "y_true").reshape(-1)
    if pos_label is not None or not len(labels):
        return pos_label
    return distinct(labels)[0][-1] if labels.dtype.kind in "biuf" else max(labels.tolist())


def _by_position(weights: Any) -> Any:
    """scikit-learn pairs weights with rows by position, whatever their pandas index."""
    return None if weights is None else as_numpy(weights, "sample_weight")


def _auc(
    y_true: Any,
    y_score: Any,
    *,
    max_fpr: float | None = None,
    pos_label: Any = None,
    sample_weight: Any = None,
) -> float:
    weights, pos_label = _by_position(sample_weight), _positive(y_true, pos_label)
    return roc_auc(y_true, y_score, max_fpr=max_fpr, sample_weight=weights, pos_label=pos_label)


def _recall(
    y_true: Any,
    y_score: Any,
    *,
    max_fpr: float = 1,
    pos_label: Any = None,
    sample_weight: Any = None,
) -> float:
    weights, pos_label = _by_position(sample_weight), _positive(y_true, pos_label)
    curve = roc(y_true, y_score, sample_weight=weights, pos_label=pos_label)
    return float(curve.threshold_for(max_fpr=max_fpr).tpr)
