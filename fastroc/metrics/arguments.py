"""Arguments as scikit-learn takes them: arrays paired by position, with finite values."""

from __future__ import annotations

import sys
import warnings

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike
from fastroc.inputs.columns import as_numpy
from fastroc.kernels.count.checks import are_weights


def is_sparse(value: object) -> bool:
    return hasattr(type(value), "toarray")


def array_of(value: object, title: str) -> Array:
    """A plain array. One of shape (n, 1) becomes a column."""
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind != "V":
        return value
    if is_sparse(value):
        raise TypeError(f"{title} is sparse: make it dense with .toarray()")
    if isinstance(value, str):
        raise InputError(f"{title} is the text {value!r}: pass an array")
    array = as_numpy(value, title)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise InputError(f"{title} has masked values: fill them in, or leave those rows out")
    if array.ndim not in (1, 2):
        raise InputError(f"{title} has {array.ndim} dimensions, but must have one or two")
    array = np.asarray(array)
    return array[:, 0] if array.shape[1:] == (1,) else array


def numbers_of(value: object, title: str) -> Array:
    array = array_of(value, title)
    if array.dtype.kind == "O" and not any(isinstance(item, str) for item in array.flat):
        try:
            array = array.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{title} holds values that are not numbers: convert them") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{title} must hold numbers, but has the type {array.dtype}: convert it")
    return array


def finite(array: Array, title: str) -> Array:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        at = tuple(np.argwhere(~np.isfinite(array))[0])
        found = "NaN" if np.isnan(array[at]) else "infinity"
        raise InputError(f"{title} contains {found}, first in row {at[0]}: replace or drop it")
    return array


def one_column(array: Array, title: str) -> Array:
    if array.ndim != 1:
        hint = ": pass the positive class's, as in probabilities[:, 1]" * (
            title in ("y_score", "y_prob")
        )
        raise InputError(f"{title} has shape {array.shape}, but must be one column here{hint}")
    return array


def same_rows(array: Array, title: str, rows: int) -> Array:
    if len(array) != rows:
        raise InputError(
            f"inconsistent numbers of samples: {title} has {len(array):,} rows, not {rows:,}"
        )
    return array


def scores_of(y_score: ColumnLike, rows: int) -> Array:
    return finite(same_rows(numbers_of(y_score, "y_score"), "y_score", rows), "y_score")


def weights_of(
    sample_weight: ColumnLike | None, rows: int, keep_whole: bool = False
) -> Array | None:
    """Weights as float64 or, with `keep_whole`, integer ones as int64."""
    if sample_weight is None:
        return None
    title = "sample_weight"
    weights = same_rows(one_column(numbers_of(sample_weight, title), title), title, rows)
    is_ready = weights.dtype == np.float64 and weights.flags.carray
    if not (is_ready and are_weights(weights)) and finite(weights, title).min() < 0:
        row = int((weights < 0).argmax())
        raise InputError(f"{title} is negative ({weights[row]}) in row {row}: correct it")
    if not (weights[0] or weights.any()):
        raise InputError("every weight is zero, so there are no rows to score")
    if keep_whole and weights.dtype.kind != "f":
        if weights.sum(dtype=np.float64) >= 2.0**62:
            raise InputError(f"the sum of {title} is too large for integers: pass floats")
        return np.require(weights, np.int64, ("C", "A"))
    return np.require(weights, np.float64, ("C", "A"))


def mass(weights: Array | None, rows: int) -> float:
    return rows if weights is None else float(weights.sum())


def weighted_sum(values: Array, weights: Array | None) -> float:
    if weights is not None:
        return float((values * weights).sum())
    return float(np.count_nonzero(values) if values.dtype.kind == "b" else values.sum())


def choice(name: str, value: object, *choices: str) -> None:
    """Allow None, or one of the choices."""
    if value is not None and not (isinstance(value, str) and value in choices):
        known = ", ".join(map(repr, choices))
        raise InputError(Option(name, value), f" is not known: use {known} or None")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(Option(name, value), " must be True or False")
    return bool(value)


def warn_undefined(message: str) -> None:
    # Whoever filters scikit-learn's category has imported it. It is a kind of UserWarning.
    module = sys.modules.get("sklearn.exceptions")
    warnings.warn(message, module.UndefinedMetricWarning if module else UserWarning, stacklevel=2)
