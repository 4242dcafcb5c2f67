"""A metric in the four forms that LightGBM and XGBoost call."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, ParamSpec, TypeVar

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# By the module that calls a metric: the form that it needs, and the keyword that takes it.
_CALLERS = {
    "lightgbm.basic": ("lightgbm", "feval"),
    "lightgbm.sklearn": ("lightgbm_sklearn", "eval_metric"),
    "xgboost.core": ("xgboost", "custom_metric"),
    "xgboost.sklearn": ("xgboost_sklearn", "eval_metric"),
}


def _require_form(given: str | None) -> None:
    """Look at who called our caller: the arguments alone do not tell the interfaces apart."""
    caller = sys._getframe(2)
    if (module := caller.f_globals.get("__name__")) not in _CALLERS:
        return
    if module == "xgboost.sklearn" and "group_ptr" in caller.f_locals:
        raise InputError(
            "XGBRanker averages a metric over single queries, without weights and with 1 for a "
            "query of one row, which is not this figure: use xgboost.train with a rank objective "
            "and custom_metric=metric.xgboost"
        )
    if module.startswith("xgboost") and sys.modules["xgboost"].collective.is_distributed():
        raise InputError(
            "in distributed training each worker would score only its own rows, which is not the "
            "figure of the whole set: score the predictions afterwards, with fastroc.roc"
        )
    form, keyword = _CALLERS[module]
    if form != given:
        found = "the metric itself" if given is None else f"metric.{given}"
        raise InputError(f"this interface cannot use {found}: pass {keyword}=metric.{form}")


def _form(name: str) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Refuse the other interfaces, before their arguments can fail to fit."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)  # LightGBM counts the parameters
        def checked(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            _require_form(name)
            return function(*args, **keywords)

        return checked

    return decorate


@dataclass(frozen=True)
class Rows:
    """An evaluation set, as far as the booster shows it."""

    labels: Array
    scores: Array
    weights: Array | None
    query_sizes: Array | None = None
    dataset: Any = None


class Metric:
    """A figure for which higher is better, in the four forms that boosters call.

    Attributes
    ----------
    name
        What LightGBM's log calls it.

    Examples
    --------
    >>> fastroc.boosting.recall_at_fpr(0.01)
    <Metric recall_at_fpr_0.01>
    """

    def __init__(self, name: str, figure: Callable[[Rows], float]) -> None:
        self.name, self._figure = name, figure

    def __repr__(self) -> str:
        return f"<Metric {self.name}>"

    def __call__(self, *args: Any, **keywords: Any) -> NoReturn:
        """Only to refuse: LightGBM silently drops a metric that cannot be called."""
        _require_form(None)
        forms = ", ".join(f"metric.{form}" for form, _ in _CALLERS.values())
        raise InputError(f"a metric is called through one of its forms: {forms}")

    @property
    def __name__(self) -> str:  # XGBoost's estimators read it before they call
        return self.name

    @_form("lightgbm")
    def lightgbm(self, predictions: Array, dataset: Any) -> tuple[str, float, bool]:
        """Return the name, the value and True. Pass this as `feval=` to `lightgbm.train` or `cv`.

        Parameters
        ----------
        predictions, dataset
            The scores and the `Dataset` of an evaluation set, which LightGBM gives.

        Raises
        ------
        InputError
            If another interface calls it, or the set has not exactly two classes.

        Examples
        --------
        >>> import lightgbm
        >>> rows = lightgbm.Dataset(frame[["new"]], labels)
        >>> metric = fastroc.boosting.partial_auc(0.1)
        >>> settings = {"objective": "binary", "metric": "None", "verbose": -1, "num_threads": 1}
        >>> list(lightgbm.cv(settings, rows, 2, nfold=2, feval=metric.lightgbm))
        ['valid auc_to_fpr_0.1-mean', 'valid auc_to_fpr_0.1-stdv']
        """
        labels, weights, sizes = map(dataset.get_field, ("label", "weight", "group"))
        sizes = None if sizes is None else np.diff(sizes)
        return self.name, self._figure(Rows(labels, predictions, weights, sizes, dataset)), True

    @_form("lightgbm_sklearn")
    def lightgbm_sklearn(
        self, y_true: Array, y_pred: Array, weight: Array | None, group: Array | None
    ) -> tuple[str, float, bool]:
        """Return the name, the value and True. Pass this as `eval_metric=` to an estimator's `fit`.

        Parameters
        ----------
        y_true, y_pred, weight, group
            The labels, scores, weights and query sizes of an evaluation set, which LightGBM gives.

        Raises
        ------
        InputError
            If another interface calls it, or the set has not exactly two classes.

        Examples
        --------
        >>> metric = fastroc.boosting.recall_at_fpr(0)
        >>> metric.lightgbm_sklearn([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], None, None)
        ('recall_at_fpr_0', 0.5, True)
        """
        return self.name, self._figure(Rows(y_true, y_pred, weight, group)), True

    @_form("xgboost")
    def xgboost(self, predictions: Array, matrix: Any) -> tuple[str, float]:
        """Return the name and the value. Pass this as `custom_metric=` to `xgboost.train` or `cv`.

        Parameters
        ----------
        predictions, matrix
            The scores and the `DMatrix` of an evaluation set, which XGBoost gives.

        Raises
        ------
        InputError
            If another interface calls it, or the set has not exactly two classes.

        Examples
        --------
        >>> import xgboost
        >>> rows = xgboost.DMatrix(frame[["new"]], labels, nthread=1)
        >>> name, value = fastroc.boosting.partial_auc(0.1).xgboost(scores, rows)
        >>> name, round(value, 3)
        ('auc_to_fpr_0.1', 0.685)
        """
        weights, sizes = matrix.get_weight(), np.diff(matrix.get_uint_info("group_ptr"))
        if len(sizes) and len(weights) == len(sizes):  # with queries, each has one weight
            weights = weights.repeat(sizes)
        weights, sizes = (array if len(array) else None for array in (weights, sizes))
        rows = Rows(matrix.get_label(), predictions, weights, sizes, matrix)
        return self.xgboost_name, self._figure(rows)

    @property
    def xgboost_sklearn(self) -> Callable[..., float]:
        """For `eval_metric=` of `XGBClassifier`, which reads the name from the function."""
        function: Any = functools.partial(_of_arrays, self._figure)
        function.__name__ = self.xgboost_name
        return function  # type: ignore[no-any-return]

    @property
    def xgboost_name(self) -> str:
        """XGBoost would stop at the worst round, unless the name starts with "auc"."""
        return self.name if self.name.startswith("auc") else f"auc_curve_{self.name}"


@_form("xgboost_sklearn")
def _of_arrays(
    figure: Callable[[Rows], float], y_true: Array, y_pred: Array, sample_weight: Any = None
) -> float:
    return figure(Rows(y_true, y_pred, sample_weight))
