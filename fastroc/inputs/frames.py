"""Named columns of frames, tables and streams."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.inputs.columns import library_of, require_local
from fastroc.inputs.files.names import match_column
from fastroc.inputs.parts import Name


def is_name(value: Any) -> bool:
    return isinstance(value, str | int)


def is_table(data: Any) -> bool:
    """Whether `data` holds all its rows in memory."""
    require_local(data, Option("data"))
    if isinstance(data, Mapping) or (isinstance(data, np.ndarray) and data.dtype.names):
        return True
    if library_of(data) == "pyarrow":
        return hasattr(data, "column_names")
    import narwhals as nw

    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame) and hasattr(
        data, "shape"
    )


def select(table: Any, columns: Sequence[Any]) -> list[Any]:
    """Look up the names among `columns`. Other columns are not touched, so they may be odd."""
    if isinstance(table, Mapping | np.ndarray):
        names = list(table.dtype.names or () if isinstance(table, np.ndarray) else table)
        get = table.__getitem__
    elif library_of(table) == "pyarrow":
        names, get = table.column_names, table.column
    elif library_of(table) == "pandas":
        names, get = list(table.columns), table.__getitem__
    else:
        import narwhals as nw

        frame = nw.from_native(table, eager_only=True)
        names, get = frame.columns, lambda name: frame.get_column(name).to_native()
    # Searching for each of thousands of names would take minutes.
    spelled = Counter(map(str, names))
    exact = {str(name): name for name in names if spelled[str(name)] == 1}
    return [
        get(exact[c] if c in exact else _matched(c, names)) if is_name(c) else c for c in columns
    ]


def _matched(name: Name, names: list[Any]) -> Any:
    # pandas allows numbers as names, and they win over positions.
    asked = str(name) if name in names else name
    return names[match_column(asked, list(map(str, names)), "the data")]


def tables_of(stream: Any, columns: Sequence[Name]) -> Iterator[Any]:
    """The batches of a lazy frame, an Arrow stream or an iterable, each a table in memory."""
    import pyarrow as pa

    names = _names_of(stream)
    # Positions would shift if only some columns were read.
    if names is not None and all(isinstance(c, str) and not c.isdecimal() for c in columns):
        needed = list(dict.fromkeys(_matched(c, names) for c in columns))
        if library_of(stream) == "pyarrow":
            stream = stream.scanner(columns=needed, batch_readahead=1, fragment_readahead=1)
        else:
            import narwhals as nw

            stream = nw.from_native(stream).select(needed).to_native()
    for method in ("collect_batches", "to_batches", "fetch_record_batch"):
        if hasattr(type(stream), method) and not hasattr(stream, "__arrow_c_stream__"):
            stream = getattr(stream, method)()
            break
    if hasattr(stream, "__arrow_c_stream__") and library_of(stream) != "polars":
        stream = pa.RecordBatchReader.from_stream(stream)
    if not isinstance(stream, Iterable):
        raise _not_data(stream)
    try:
        for table in stream:
            if not is_table(table):
                raise _not_data(table)
            yield table
    except pa.ArrowInvalid as error:
        raise InputError(f"the stream broke off: {error}") from error


def _names_of(stream: Any) -> list[str] | None:
    """The columns of a source that can be asked for only some of them."""
    if library_of(stream) == "pyarrow":
        return list(stream.schema.names) if hasattr(stream, "scanner") else None
    import narwhals as nw

    frame = nw.from_native(stream, pass_through=True)
    return frame.collect_schema().names() if isinstance(frame, nw.LazyFrame) else None


def _not_data(found: Any) -> InputError:
    return InputError(
        Option("data"),
        f" got a {type(found).__name__}: pass a path, a frame, an Arrow table or stream, "
        "or an iterable of frames, record batches or dicts of columns",
    )
