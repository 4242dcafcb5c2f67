"""A part's columns as plain Arrow arrays, and some of their rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.parts import Column, Part, TextCells

if TYPE_CHECKING:
    import pyarrow as pa

WHOLE_FLOAT = r"^(-?[0-9]+)\.0$"


def as_arrow(column: Column, title: str) -> pa.Array:
    """The same values, in a type that Arrow's functions take: no views, runs or extensions."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(column, TextCells):
        column = column.strings
    if isinstance(column, np.ndarray):
        column = _from_numpy(column, title)
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return as_arrow(column.storage, title)
    if pa.types.is_run_end_encoded(kind):
        return as_arrow(pc.run_end_decode(column), title)
    if pa.types.is_dictionary(kind):
        entries = as_arrow(column.dictionary, title)
        if entries.type == kind.value_type:
            return column
        return pa.DictionaryArray.from_arrays(column.indices, entries, ordered=kind.ordered)
    if pa.types.is_string_view(kind):
        return column.cast(pa.large_string())
    return column.cast(pa.large_binary()) if pa.types.is_binary_view(kind) else column


def decoded(column: pa.Array) -> pa.Array:
    return column.dictionary.take(column.indices) if hasattr(column, "dictionary") else column


def is_text(kind: pa.DataType) -> bool:
    return str(kind) in ("string", "large_string")


def normalised(texts: pa.Array) -> pa.Array:
    """Text in Unicode's composed form, so that a word is the same however it was typed."""
    import pyarrow.compute as pc

    is_ascii = pc.all(pc.string_is_ascii(texts)).as_py() is not False
    return texts if is_ascii else pc.utf8_normalize(texts, "NFC")


def without_zero_fraction(texts: pa.Array) -> pa.Array:
    """Write "17.0" as "17", since pandas makes floats of integers with gaps."""
    import pyarrow.compute as pc

    if not pc.any(pc.ends_with(texts, ".0")).as_py():
        return texts
    return pc.replace_substring_regex(texts, WHOLE_FLOAT, r"\1")


def sliced(part: Part, start: int, stop: int) -> Part:
    """Consecutive rows of a part, without a copy."""

    def cut(column: Column) -> Column:
        if isinstance(column, TextCells):
            return TextCells(column.strings[start:stop])
        return column[start:stop]

    numbers, categories = list(map(cut, part.numbers)), list(map(cut, part.categories))
    return Part(numbers, categories, lambda row: part.locate(start + row), stop - start)


def _from_numpy(column: Array, title: str) -> pa.Array:
    import pyarrow as pa

    from fastroc.core import arrays

    data, valid = np.asarray(column), ~np.ma.getmaskarray(column)
    if data.dtype.kind in "biuf" and data.itemsize <= 8:
        return arrays.from_numpy(data.astype(data.dtype.newbyteorder("="), copy=False), valid)
    if data.dtype.kind in "mM" and np.datetime_data(data.dtype)[0] in "YMWhm":
        data = data.astype(f"{data.dtype.kind}8[s]")  # Arrow lacks the coarse units
    try:
        data = data.astype(object) if data.dtype.kind in "SUT" else data
        array = pa.array(data, mask=None if valid.all() else ~valid, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError) as error:
        raise InputError(
            f"{title} holds values that have no common type ({error}): convert them to one type"
        ) from None
    return arrays.whole(array) if isinstance(array, pa.ChunkedArray) else array


def rows_of(part: Part, kept: Array) -> Part:
    """The marked rows of a part. Messages still name their places in the source."""
    if kept.all():
        return part
    rows = np.flatnonzero(kept)
    return part._replace(
        numbers=[_taken(column, rows) for column in part.numbers],
        categories=[_taken(column, rows) for column in part.categories],
        locate=lambda row: part.locate(int(rows[row])),
    )


def blanked(part: Part, marks: Callable[[Column], Array]) -> Part:
    """A part in which the cells that `marks` finds are missing."""

    def blank(column: Column) -> Column:
        found = marks(column)
        return _taken(column, np.arange(len(found)), ~found) if found.any() else column

    numbers, categories = list(map(blank, part.numbers)), list(map(blank, part.categories))
    return part._replace(numbers=numbers, categories=categories)


def _taken(column: Column, rows: Array, valid: Array | None = None) -> Column:
    if isinstance(column, TextCells):
        return TextCells(_taken(column.strings, rows, valid))
    if isinstance(column, np.ndarray) and valid is None:
        return column[rows]
    from fastroc.core import arrays

    return as_arrow(column, "").take(arrays.from_numpy(rows, valid))
