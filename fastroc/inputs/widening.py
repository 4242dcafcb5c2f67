"""Columns in the few types that kernels take, with no value changed."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.kernels.count.checks import mark_first_label
from fastroc.kernels.count.labels import as_small_wholes, mark_labels

DENSE_RANGE = 1 << 16


@functools.cache
def _kernel_type(dtype: np.dtype[np.generic]) -> tuple[np.dtype[np.generic], str]:
    if dtype.kind == "f":
        wide = np.dtype(np.float64 if dtype.itemsize >= 8 else np.float32)
        return wide, "float64" if dtype.itemsize >= 8 else dtype.name
    narrow = np.can_cast(dtype, np.int32)
    return np.dtype("i4" if narrow else "u8" if dtype.name == "uint64" else "i8"), dtype.name


def widened(data: Array, title: str) -> tuple[Array, str]:
    dtype, name = _kernel_type(data.dtype)
    if data.dtype.metadata:
        name = data.dtype.metadata.get("was", name)
    elif data.dtype is dtype and data.flags.c_contiguous and data.flags.aligned:
        return data, name
    with np.errstate(over="ignore"):
        wide = np.require(data, dtype, ("C", "A")).view(dtype)
    if data.itemsize > 8 and not np.array_equal(wide, data, equal_nan=True):
        raise InputError(f"{title} holds long doubles that float64 would round: convert it first")
    return wide, name


def widened_labels(data: Array) -> Array:
    if data.dtype.kind == "f":
        return np.require(data, _kernel_type(data.dtype)[0], ("C", "A"))
    if data.dtype.isnative and data.flags.c_contiguous and data.flags.aligned:
        return data
    return np.require(data, data.dtype.newbyteorder("="), ("C", "A"))


def distinct(labels: Array) -> tuple[list[Any], Array]:
    """The ascending values of a numeric column with rows, and each row's position among them."""
    if labels.dtype.kind == "b":
        trues = np.count_nonzero(labels)
        if 0 < trues < len(labels):
            return [False, True], labels
        return [bool(trues)], np.zeros(len(labels), bool)
    labels = widened_labels(labels)
    is_first = np.empty(len(labels), bool)
    if (other := mark_first_label(labels, is_first)) >= 0:
        first, second = labels.item(0), labels.item(other)
        if first > second:
            return [second, first], is_first
        return [first, second] if other else [first], np.logical_not(is_first, out=is_first)
    if labels.dtype.kind == "f" and as_small_wholes(labels, wholes := np.empty(len(labels), "i2")):
        found, codes = distinct(wholes)
        return list(map(float, found)), codes
    if labels.dtype.kind in "iu":
        is_seen, codes = np.zeros(DENSE_RANGE, bool), np.empty(len(labels), np.int32)
        if end := mark_labels(labels, is_seen, codes):
            (seen,) = is_seen[:end].nonzero()
            if len(seen) < end:
                codes = (is_seen[:end].cumsum(dtype=np.int32) - 1).take(codes)
            return seen.tolist(), codes
    values = np.unique(labels)
    return values.tolist(), values.searchsorted(labels)
