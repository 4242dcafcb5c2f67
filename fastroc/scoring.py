"""Scorers for scikit-learn's `cross_val_score`, `GridSearchCV` and their like. Two classes only."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from fastroc.api.auc import roc_auc
from fastroc.api.functions import roc
from fastroc.core.choices import Direction
from fastroc.core.errors import InputError, Option
from fastroc.core.options import checked_max_fpr, require_share
from fastroc.core.types import ColumnLike, Label
from fastroc.inputs.columns import as_numpy
from fastroc.inputs.widening import distinct

__all__ = ["auc_scorer", "recall_scorer"]


def auc_scorer(*, max_fpr: float | None = None, pos_label: Label | None = None) -> Any:
    """Return a scorer of the AUC, the twin of `scoring="roc_auc"`.

    Parameters
    ----------
    max_fpr
        Score the standardised partial AUC up to this false positive rate.
    pos_label
        The label of the positive class. By default, the greater of the two.

    Raises
    ------
    InputError
        If `max_fpr` is not above 0 and at most 1. The scorer raises it on a fold that has not
        exactly two classes.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import cross_val_score
    >>> scorer = fastroc.scoring.auc_scorer()
    >>> cross_val_score(LogisticRegression(), frame[["new"]], labels, scoring=scorer).round(2)
    array([0.92, 0.81, 0.89, 0.83, 0.79])
    """
    return _Scorer(_auc, None if max_fpr is None else checked_max_fpr(max_fpr), pos_label)


def recall_scorer(max_fpr: float, *, pos_label: Label | None = None) -> Any:
    """Return a scorer of the most recall that a threshold reaches within a false positive rate.

    Parameters
    ----------
    max_fpr
        The highest false positive rate allowed.
    pos_label
        The label of the positive class. By default, the greater of the two.

    Raises
    ------
    InputError
        If `max_fpr` is not between 0 and 1. The scorer raises it on a fold that has not exactly
        two classes.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import cross_val_score
    >>> scorer = fastroc.scoring.recall_scorer(max_fpr=0.1)
    >>> cross_val_score(LogisticRegression(), frame[["new"]], labels, scoring=scorer).round(2)
    array([0.73, 0.44, 0.67, 0.55, 0.43])
    """
    return _Scorer(_recall, require_share("max_fpr", max_fpr), pos_label)


class _Scorer:
    """A scikit-learn scorer in all but its type, which keeps it out of their shared predictions.

    Scorers that run together share whatever the first one asked for, turned toward that one's
    `pos_label`. So sharing could reverse our scores, and ours could reverse theirs.
    """

    def __init__(
        self, figure: Callable[..., float], max_fpr: float | None, pos_label: object
    ) -> None:
        from sklearn.metrics import make_scorer

        methods = ("decision_function", "predict_proba")
        make = functools.partial(
            make_scorer, figure, response_method=methods, max_fpr=max_fpr, pos_label=pos_label
        )
        self._inner, self._reversed, self._pos_label = make(), make(direction="lower"), pos_label

    def __call__(self, estimator: Any, X: Any, y_true: Any, **metadata: Any) -> Any:
        from sklearn.base import is_classifier

        if len(getattr(estimator, "classes_", ())) == 1:
            raise InputError(
                "the model knows only one class, so it cannot be scored. RidgeClassifierCV hides "
                "the classes in this way when it leaves one row out: give it ",
                Option("cv", 5),
            )
        # scikit-learn turns only a classifier's scores toward `pos_label`, not an outlier
        # detector's. Those stay high for the greater label.
        turned = is_classifier(estimator) or self._pos_label is None
        lesser = not turned and [self._pos_label] != _classes(y_true)[-1:]
        return (self._reversed if lesser else self._inner)(estimator, X, y_true, **metadata)

    def set_score_request(self, **requests: Any) -> _Scorer:
        self._inner.set_score_request(**requests)
        return self

    def __getattr__(self, name: str) -> Any:
        # Not `self._inner`, which would recurse while a copy is still empty.
        return getattr(object.__getattribute__(self, "_inner"), name)

    def __repr__(self) -> str:
        return repr(self._inner)


def _classes(y_true: object) -> list[Any]:
    labels = as_numpy(y_true, "y_true").reshape(-1)
    if len(labels) and labels.dtype.kind in "biuf":
        return list(distinct(labels)[0])
    return sorted(set(labels.tolist()))


def _keywords(
    y_true: object, y_score: object, pos_label: object, weights: object
) -> dict[str, Any]:
    classes = _classes(y_true)
    if len(classes) > 2 or as_numpy(y_score, "y_score").shape[1:] not in ((), (1,)):
        raise InputError(
            "this scorer is for one target of two classes. For the AUC of more, use make_scorer("
            "fastroc.metrics.roc_auc_score, response_method='predict_proba', multi_class='ovr')"
        )
    return {
        "pos_label": classes[-1] if pos_label is None and classes else pos_label,
        # scikit-learn pairs weights with rows by position, whatever their pandas index.
        "sample_weight": None if weights is None else as_numpy(weights, "sample_weight"),
    }


def _auc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    max_fpr: float | None = None,
    pos_label: Label | None = None,
    direction: Direction = "higher",
    sample_weight: ColumnLike | None = None,
) -> float:
    keywords = _keywords(y_true, y_score, pos_label, sample_weight)
    return float(roc_auc(y_true, y_score, max_fpr=max_fpr, direction=direction, **keywords))


def _recall(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    max_fpr: float = 1,
    pos_label: Label | None = None,
    direction: Direction = "higher",
    sample_weight: ColumnLike | None = None,
) -> float:
    keywords = _keywords(y_true, y_score, pos_label, sample_weight)
    curve = roc(y_true, y_score, direction=direction, **keywords)
    return float(curve.threshold_for(max_fpr=max_fpr).tpr)
