"""Columns of results as Arrow tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array


def arrow_table(columns: Mapping[str, Array]) -> pa.Table:
    return pa.Table.from_arrays(list(map(_arrow, columns.values())), list(columns))


def records_table(records: Sequence[Mapping[str, Any]]) -> pa.Table:
    """At least one row of plain values."""
    return pa.table({name: _plain_column([each[name] for each in records]) for name in records[0]})


def _plain_column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except OverflowError:  # a threshold among unsigned 64-bit scores
        return pa.array(values, pa.decimal128(20, 0))


def _arrow(column: Array) -> Any:
    from fastroc.core.arrays import from_numpy

    if column.dtype != object:
        return from_numpy(column)
    # Categories, or integers past 2**53. No Arrow type holds both them and the origin's infinity.
    values = [None if value in (np.inf, -np.inf) else value for value in column.tolist()]
    whole = all(isinstance(value, int | None) for value in values)
    return pa.array(values, pa.decimal128(20, 0) if whole else None)


def thresholds_for_table(thresholds: Array) -> Array:
    """Narrow floats are widened, since not every tool reads them."""
    return thresholds.astype(np.float64, copy=False) if thresholds.dtype.kind == "f" else thresholds
