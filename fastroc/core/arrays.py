"""Arrow arrays to and from buffers; `pa.array` and `to_numpy` would import pandas."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


def from_numpy(values: NDArray[Any], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_validity(valid), data])


def coded(
    codes: NDArray[np.int32], texts: pa.Array, valid: NDArray[np.bool_] | None = None
) -> pa.Array:
    buffers = [_validity(valid), pa.py_buffer(codes)]
    return pa.DictionaryArray.from_buffers(CODED_TEXT, len(codes), buffers, texts)


def from_texts(cells: Iterable[str | None]) -> pa.Array:
    """Dictionary-encoded strings."""
    seen: dict[str, int] = {}
    numbered = (-1 if cell is None else seen.setdefault(cell, len(seen)) for cell in cells)
    codes = np.fromiter(numbered, np.int32)
    return coded(np.maximum(codes, 0), strings_of(list(seen) or [""]), codes >= 0)


def strings_of(cells: Sequence[str | None]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") if text else b"" for text in cells]
    offsets = np.fromiter(itertools.accumulate(map(len, encoded), initial=0), np.int32)
    valid = _bits(np.array([cell is not None for cell in cells])) if None in cells else None
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def values_of(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """The stored values, whatever lies under the nulls."""
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def floats_of(column: pa.ChunkedArray) -> NDArray[np.float64]:
    """With NaN for each null. pyarrow's own conversion would import pandas."""
    array = whole(column)
    return np.where(valid_of(array), values_of(array, np.float64), np.nan)


def valid_of(array: pa.Array) -> NDArray[np.bool_]:
    if not array.null_count:
        return np.ones(len(array), bool)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def each(array: pa.Array) -> Iterator[Any]:
    """The values as Python objects, a few at a time, since those are large."""
    for start in range(0, len(array), 1024):
        yield from array.slice(start, 1024).to_pylist()


def whole(column: pa.ChunkedArray) -> pa.Array:
    """A chunked array as one array."""
    return column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks)


def _validity(valid: NDArray[np.bool_] | None) -> pa.Buffer | None:
    return None if valid is None or np.count_nonzero(valid) == len(valid) else _bits(valid)


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
