"""Names for the types that pass between the layers, and for what callers give."""

import os
from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]


class Indexed(Protocol):
    """A frame, a mapping or a column of any library, such as Polars, DuckDB or Spark."""

    def __getitem__(self, key: Any, /) -> object: ...


# Values, or the name or position of a column in `data`.
ColumnLike: TypeAlias = ArrayLike | Indexed | Iterable[object]
# A frame, a stream of batches, or paths.
DataLike: TypeAlias = Indexed | Iterable[object] | os.PathLike[str]
# What stands for a class.
Label: TypeAlias = bool | int | float | str | bytes | np.generic
