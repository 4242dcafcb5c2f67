"""Columns of results as Arrow tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastroc.core.types import Array


def arrow_table(columns: Mapping[str, Array]) -> Any:
    import pyarrow as pa

    return pa.Table.from_arrays(list(map(_arrow, columns.values())), list(columns))


def _arrow(column: Array) -> Any:
    import pyarrow as pa

    from fastroc.core.arrays import from_numpy

    if column.dtype != object:
        return from_numpy(column)
    # Integers past 2**53. No Arrow type holds both them and the origin's infinity.
    whole = [None if isinstance(value, float) else value for value in column.tolist()]
    return pa.array(whole, pa.decimal128(20, 0))


def thresholds_for_table(thresholds: Array) -> Array:
    """Narrow floats are widened, since not every tool reads them."""
    return thresholds.astype(np.float64, copy=False) if thresholds.dtype.kind == "f" else thresholds
