"""Evaluation metrics for LightGBM and XGBoost, neither of which is imported here."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn, ParamSpec, TypeVar

import numpy as np

from fastroc.api import functions
from fastroc.api import groups as grouped
from fastroc.api.roc_figures import checked_max_fpr
from fastroc.errors import InputError, Option
from fastroc.inputs.columns import as_column, as_numpy
from fastroc.inputs.options import require_choice, require_share
from fastroc.kernels.jit import Array

__all__ = ["Metric", "auc_by_group", "partial_auc", "recall_at_fpr"]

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
class _Rows:
    """An evaluation set, as far as the booster shows it."""

    labels: Array
    scores: Array
    weights: Array | None
    query_sizes: Array | None = None
    dataset: Any = None


@dataclass(frozen=True)
class Metric:
    """A figure for which higher is better, in the four forms that boosters call."""

    name: str
    _figure: Callable[[_Rows], float]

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
        """For `feval=` of `lightgbm.train` and `lightgbm.cv`."""
        labels, weights, sizes = map(dataset.get_field, ("label", "weight", "group"))
        sizes = None if sizes is None else np.diff(sizes)
        return self.name, self._figure(_Rows(labels, predictions, weights, sizes, dataset)), True

    @_form("lightgbm_sklearn")
    def lightgbm_sklearn(
        self, y_true: Array, y_pred: Array, weight: Array | None, group: Array | None
    ) -> tuple[str, float, bool]:
        """For `eval_metric=` of the `fit` of LightGBM's estimators."""
        return self.name, self._figure(_Rows(y_true, y_pred, weight, group)), True

    @_form("xgboost")
    def xgboost(self, predictions: Array, matrix: Any) -> tuple[str, float]:
        """For `custom_metric=` of `xgboost.train` and `xgboost.cv`."""
        weights, sizes = matrix.get_weight(), np.diff(matrix.get_uint_info("group_ptr"))
        if len(sizes) and len(weights) == len(sizes):  # with queries, each has one weight
            weights = weights.repeat(sizes)
        weights, sizes = (array if len(array) else None for array in (weights, sizes))
        rows = _Rows(matrix.get_label(), predictions, weights, sizes, matrix)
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
    figure: Callable[[_Rows], float], y_true: Array, y_pred: Array, sample_weight: Any = None
) -> float:
    return figure(_Rows(y_true, y_pred, sample_weight))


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
    groups_of = _queries if sets is None else _KnownSets(sets).groups_of
    return Metric(f"auc_by_group_{mean}", functools.partial(_mean_auc, groups_of, mean))


def _spelled(rate: float) -> str:
    return np.format_float_positional(rate, trim="-")  # xgboost.cv splits names at a minus sign


def _partial_auc(max_fpr: float, rows: _Rows) -> float:
    return functions.roc_auc(rows.labels, rows.scores, max_fpr=max_fpr, sample_weight=rows.weights)


def _recall(max_fpr: float, rows: _Rows) -> float:
    roc = functions.roc(rows.labels, rows.scores, sample_weight=rows.weights)
    return float(roc.threshold_for(max_fpr=max_fpr).tpr)


def _mean_auc(groups_of: Callable[[_Rows], Any], mean: str, rows: _Rows) -> float:
    groups = groups_of(rows)
    aucs = grouped.auc_by_group(rows.labels, rows.scores, groups, sample_weight=rows.weights)
    return float(aucs.mean(mean))


def _queries(rows: _Rows) -> Array:
    if rows.query_sizes is None:
        raise InputError(
            "this evaluation set has no query groups: pass ",
            Option("sets"),
            "[(y_valid, groups_valid)]",
        )
    return np.arange(len(rows.query_sizes)).repeat(rows.query_sizes)


class _KnownSets:
    """Finds a set's groups by what the set is, never by its length or its turn."""

    def __init__(self, sets: Iterable[tuple[Any, Any]]) -> None:
        self.by_dataset: list[tuple[Any, Any]] = []
        self.by_labels: list[tuple[Array, Any]] = []
        for pair in sets:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InputError(
                    Option("sets"), " must list pairs, as in [(y_valid, groups_valid)]"
                )
            known, groups = pair[0], as_column(pair[1], "groups")
            if hasattr(known, "get_label"):
                self.by_dataset.append((known, groups))
                continue
            labels = as_numpy(known, "the labels").reshape(-1)
            if not len(labels) or len(labels) != len(groups):
                raise InputError(f"a set has {len(labels):,} labels and {len(groups):,} groups")
            positive = labels == max(labels.tolist())  # classifiers call the greater label 1
            if self._with_labels(positive) is not None:
                raise InputError(
                    "two sets have the same labels, row for row, and cannot be told apart: "
                    "shuffle one of them, or give each as its Dataset or DMatrix"
                )
            self.by_labels.append((positive, groups))

    def _with_labels(self, positive: Array) -> Any:
        return next((g for known, g in self.by_labels if np.array_equal(known, positive)), None)

    def groups_of(self, rows: _Rows) -> Any:
        for known, groups in self.by_dataset:
            if known is rows.dataset:
                return groups
        if (groups := self._with_labels(rows.labels == 1)) is None:
            raise InputError(
                f"the groups of an evaluation set of {len(rows.labels):,} rows are not known: "
                "add it to ",
                Option("sets"),
                ", with its rows in the same order",
            )
        return groups
