"""An AUC that users' own `@numba.njit` functions can call. Importing this imports numba."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numba import objmode, types
from numba.core.errors import TypingError
from numba.extending import overload, register_jitable

from fastroc.api import auc
from fastroc.core.errors import InputError
from fastroc.kernels.count.pairs import MOST_ROWS, plain_auc
from fastroc.kernels.runtime.jit import register_helpers

__all__ = ["roc_auc"]

# Stated outright, since a callee inherits its caller's: fastmath would remove the test for NaN.
_COMPILER_OPTIONS = {"fastmath": False, "error_model": "numpy"}


def roc_auc(y_true: Any, y_score: Any, on_error: float | None = None) -> float:
    """The exact AUC of two 1-D arrays. Labels are bool, 0 and 1, or -1 and 1.

    Bad input raises, unless `on_error` is given, which is then returned. On the worker threads of
    a `prange` loop, where numba would lose the exception, it gives NaN. From Python this calls
    `fastroc.roc_auc`.
    """
    try:
        return auc.roc_auc(y_true, y_score)
    except InputError:
        if on_error is None:
            raise
        return float(on_error)


def _has_python_caller() -> bool:
    return sys._getframe().f_back is not None


@register_jitable  # type: ignore[untyped-decorator]
def _can_raise() -> bool:
    """An exception on one of numba's own threads reaches nobody, and just ends their loop."""
    with objmode(heard="boolean"):
        heard = _has_python_caller()
    return heard


def _compiled_auc(y_true: Any, y_score: Any, on_error: Any = None) -> Any:
    for column in (y_true, y_score):
        plain = isinstance(column, types.Array) and column.ndim == 1
        if not (plain and isinstance(column.dtype, types.Boolean | types.Integer | types.Float)):
            raise TypingError(f"roc_auc takes 1-D arrays of numbers, not {column}")
    register_helpers()

    def of_bools(y_true: Any, y_score: Any, on_error: Any = None) -> float:
        return roc_auc(y_true, y_score.astype(np.int8), on_error)

    def checked(y_true: Any, y_score: Any, on_error: Any = None) -> float:
        auc = plain_auc(y_true, y_score)
        if auc == auc:
            return auc
        if on_error is not None:
            return float(on_error)
        if not _can_raise():
            return np.nan
        if len(y_true) != len(y_score):
            raise InputError(
                "the lengths of y_true and y_score differ: pass a label for each score"
            )
        if len(y_score) > MOST_ROWS:
            raise InputError("there are 2**32 rows or more: use fastroc.roc_auc")
        ones = zeros = minus_ones = 0
        for i in range(len(y_score)):
            if y_score[i] != y_score[i] or y_true[i] != y_true[i]:
                raise InputError("y_true or y_score holds NaN: fill it in, or leave the row out")
            ones += y_true[i] == 1
            zeros += y_true[i] == 0
            minus_ones += y_true[i] == -1
        if ones + max(zeros, minus_ones) != len(y_true):
            raise InputError("y_true must be bool, 0 and 1, or -1 and 1: pass y_true == positive")
        raise InputError("y_true is empty or holds only one class, but an AUC needs both")

    return of_bools if isinstance(y_score.dtype, types.Boolean) else checked


overload(roc_auc, jit_options=_COMPILER_OPTIONS, strict=False)(_compiled_auc)
