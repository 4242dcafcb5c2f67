"""Short columns that need none of the usual checking, cutting and converting.

On a thousand rows those steps take ten times as long as the work. Each function here returns None
for anything unusual, and the usual way in then accepts it or says what is wrong.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.labelling.labels import Labels, plain_label
from fastroc.inputs.labelling.two_labels import two_texts
from fastroc.inputs.tensors import few_as_numpy
from fastroc.kernels.count.checks import mark_first_label

NUMBERS = frozenset(map(np.dtype, ["?", "i1", "u1", "i4", "i8", "f4", "f8"]))
SCORES = frozenset(map(np.dtype, ["f8", "f4", "i8", "i4"]))
_POLARS_NUMBERS = {"Boolean", "Int8", "UInt8", "Int32", "Int64", "Float32", "Float64"}


def are_ready(labels: Any, scores: Any, most_rows: int) -> bool:
    """Whether these are two arrays that a kernel takes as they are: the commonest call of all."""
    return (
        type(labels) is type(scores) is np.ndarray
        and labels.ndim == scores.ndim == 1
        and labels.size == scores.size <= most_rows
        and labels.dtype in NUMBERS
        and scores.dtype in SCORES
        and labels.flags.carray
        and scores.flags.carray
    )


def plain_columns(columns: list[Any], data: Any, most_rows: int) -> list[Array] | None:
    """Contiguous arrays of one length, from numpy, pandas, Polars, torch or names in a frame."""
    if data is not None:
        if not _kind_of(data.__class__).endswith(".DataFrame") or len(data) > most_rows:
            return None
        if not all(type(name) is str and name in data for name in columns):
            return None
        if len(set(columns)) < len(columns):
            return None
        columns = [data[name] for name in columns]
    arrays: list[Array] = []
    index = None
    for column in columns:
        if type(column) is not np.ndarray:
            kind = _kind_of(column.__class__)
            if kind == "pandas.Series":
                if index is not None and not index.equals(column.index):
                    return None
                column, index = column.values, column.index
            elif kind == "polars.Series" and type(column.dtype).__name__ in _POLARS_NUMBERS:
                if len(column) > most_rows or column.null_count():
                    return None
                column = column.to_numpy()
            else:
                column = few_as_numpy(column)
            if type(column) is not np.ndarray:
                return None
        if column.ndim != 1 or not 0 < len(column) <= most_rows or column.dtype.metadata:
            return None
        if arrays and len(column) != len(arrays[0]):
            return None
        arrays.append(
            column if column.flags.c_contiguous and column.flags.aligned else column.copy()
        )
    return arrays


@functools.lru_cache(maxsize=64)
def _kind_of(given: type) -> str:
    library = given.__module__.partition(".")[0]
    return f"{library}.{given.__name__}" if library in ("pandas", "polars") else ""


def plain_classes(labels: Array, pos_label: object) -> tuple[Array, Labels] | None:
    """Which rows are positive, if there are two classes and it is clear which that is."""
    if labels.dtype in NUMBERS:
        marks = np.empty(len(labels), bool)
        if (row := mark_first_label(labels, marks)) <= 0:
            return None
        first, other = labels.item(0), labels.item(row)
    elif (two := two_texts(labels)) is not None and len(two[1]) == 2:
        marks, (other, first) = two[0].view(bool), two[1]
    else:
        return None
    if (found := _two_classes(first, other, plain_label(pos_label))) is None:
        return None
    return marks if found[1] else ~marks, found[0]


@functools.lru_cache(maxsize=64, typed=True)
def _two_classes(first: object, other: object, pos_label: object) -> tuple[Labels, bool] | None:
    """The labels, and whether the first is the positive one."""
    try:
        labels = Labels(pos_label=pos_label).including(map(plain_label, (first, other)), "")
    except InputError:
        return None
    return (labels, labels.is_positive(plain_label(first))) if len(labels.seen) == 2 else None
