"""Named columns of frames, tables and streams."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.inputs import nested
from fastroc.inputs.columns import as_nested, is_distributed, library_of, require_local
from fastroc.inputs.files.names import match_column, named
from fastroc.inputs.parts import Column, Name

# Streams whose first batch was looked at for its names, by id: the stream, and all its batches.
_begun: dict[int, tuple[object, Iterator[Any]]] = {}


def is_name(value: object) -> TypeGuard[Name]:
    return isinstance(value, str | int) and not isinstance(value, bool)


def are_paths(data: object) -> TypeGuard[str | os.PathLike[str] | list[str | os.PathLike[str]]]:
    items = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(item, str | os.PathLike) for item in items)


def path_of(asked: Name, names: Sequence[str]) -> nested.Path | None:
    """Where a name leads inside one of these columns, if it is not a column's own."""
    return nested.parse(asked, lambda name: named(name, names))


def has_column(asked: Name, names: Sequence[str]) -> bool:
    return bool(named(asked, names) or path_of(asked, names))


def is_table(data: object) -> bool:
    """Whether `data` holds all its rows in memory."""
    require_local(data, Option("data"))
    if isinstance(data, Mapping) or (isinstance(data, np.ndarray) and data.dtype.names):
        return True
    if _is_pandas(data):  # narwhals refuses names that repeat, even in columns that are not used
        return hasattr(type(data), "columns")
    if library_of(data) == "pyarrow":
        return hasattr(data, "column_names")
    import narwhals as nw

    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame) and hasattr(
        data, "shape"
    )


def _opened(table: Any) -> tuple[list[Any], Callable[[int], Column]]:
    """A table's names, and what gives the column at a position. Names may repeat."""
    if isinstance(table, Mapping | np.ndarray):
        names = list(table.dtype.names or () if isinstance(table, np.ndarray) else table)
        return names, lambda i: table[names[i]]
    if library_of(table) == "pyarrow":
        return table.column_names, table.column
    if _is_pandas(table):
        names = list(table.columns)
        unique = table.columns.is_unique
        return names, lambda i: table[names[i]] if unique else table.iloc[:, i]
    import narwhals as nw

    frame = nw.from_native(table, eager_only=True)
    names = frame.columns
    return names, lambda i: frame.get_column(names[i]).to_native()


def _is_pandas(table: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(table).__mro__)


def columns_of(table: object) -> list[Column]:
    names, get = _opened(table)
    return list(map(get, range(len(names))))


def select(table: object, columns: Sequence[Any]) -> list[Any]:
    """Look up the names among `columns`. Other columns are not touched, so they may be odd."""
    names, get = _opened(table)
    # Searching for each of thousands of names would take minutes.
    spelled = Counter(map(str, names))
    exact = {str(name): i for i, name in enumerate(names) if spelled[str(name)] == 1}
    holders: dict[int, Column] = {}

    def column(asked: Name) -> Column:
        if asked in exact:
            return get(exact[asked])
        position, path = located(asked, names)
        if path is None:
            return get(position)
        if position not in holders:
            holders[position] = as_nested(get(position), f"column {path.column!r}")
        return picked(get(position) if holders[position] is None else holders[position], path)

    return [column(each) if is_name(each) else each for each in columns]


def picked(column: Column, path: nested.Path) -> Column:
    holder = as_nested(column, f"column {path.column!r}")
    if holder is None:
        raise InputError(
            f"column {path.column!r} holds no lists or structs, so it has no {path.steps!r}: "
            "check the column's name"
        )
    return nested.pick(holder, path)


def located(asked: Name, names: list[Any]) -> tuple[int, nested.Path | None]:
    """The position of the column that a name means, and any path into that column."""
    texts = list(map(str, names))
    path = path_of(asked, texts)
    return match_column(path.column if path else asked, texts, "the data"), path


def names_of(data: Any) -> list[Any]:
    """The columns of a table, of a Dask or Spark frame, or of a stream, which loses no rows."""
    if is_distributed(data) and hasattr(type(data), "columns"):
        return list(data.columns)
    if is_table(data):
        return _opened(data)[0]
    names = _names_of(data)
    return _opened(_first_table(data))[0] if names is None else names


def first_rows(data: Any, asked: Name) -> Column:
    """A column of a table or, of a stream or of a Dask or Spark frame, its start."""
    if is_distributed(data):
        name = data.columns[located(asked, names_of(data))[0]]
        if library_of(data) == "dask":
            from fastroc.inputs.distributed.dask_rows import first_rows
        else:
            from fastroc.inputs.distributed.spark_rows import first_rows
        data = first_rows(data, name)
        asked = asked if isinstance(asked, str) and not asked.isdecimal() else 0
    elif not is_table(data):
        data = _first_table(data)
    return select(data, [asked])[0]


def can_restart(data: object) -> bool:
    """Whether a table or a stream gives its rows again each time that it is read."""
    return isinstance(data, Sequence) or is_table(data) or _names_of(data) is not None


def _first_table(stream: object) -> Any:
    again = can_restart(stream)
    tables = tables_of(stream, None)
    first = next(tables, None)
    if first is None:
        raise InputError("the data is empty: there are no rows to score")
    if not again:
        _begun[id(stream)] = stream, itertools.chain([first], tables)
    return first


def tables_of(stream: Any, columns: Sequence[Name] | None) -> Iterator[Any]:
    """The batches of a lazy frame, an Arrow stream or an iterable, each a table in memory."""
    from pyarrow import ArrowInvalid, RecordBatchReader

    if id(stream) in _begun:
        yield from _begun.pop(id(stream))[1]
        return
    names = _names_of(stream)
    # Positions would shift if only some columns were read.
    if names and columns and all(isinstance(c, str) and not c.isdecimal() for c in columns):
        needed = list(dict.fromkeys(names[located(c, names)[0]] for c in columns))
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
        stream = RecordBatchReader.from_stream(stream)
    if not isinstance(stream, Iterable) or isinstance(stream, str | bytes):
        raise _not_data(stream)
    try:
        for table in stream:
            if not is_table(table):
                raise _not_data(table)
            yield table
    except ArrowInvalid as error:
        raise InputError(f"the stream broke off: {error}") from error


def _names_of(stream: Any) -> list[str] | None:
    """The columns of a source that can be asked for only some of them."""
    if library_of(stream) == "pyarrow":
        return list(stream.schema.names) if hasattr(stream, "scanner") else None
    import narwhals as nw

    frame = nw.from_native(stream, pass_through=True)
    return frame.collect_schema().names() if isinstance(frame, nw.LazyFrame) else None


def _not_data(found: object) -> InputError:
    return InputError(
        "the table (",
        Option("data"),
        " or ",
        Option("join"),
        f") has the type {type(found).__name__}: pass a path, a frame, an Arrow table or stream, "
        "or an iterable of frames, record batches or dicts of columns",
    )
