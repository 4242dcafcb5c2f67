"""Dask columns as delayed partitions in which the rows pair up.

A shuffle gives its rows in another order each time it runs. So columns must come from one run of
it, and those that cannot be made to are refused. They are found by the shape of their task graphs.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.core import get_dependencies
from distributed import futures_of

from fastroc.core.errors import InputError, Option
from fastroc.execution.on_dask import DaskPartitions, delayed_each
from fastroc.execution.partitions import Reader, Task
from fastroc.inputs import frames
from fastroc.inputs.parts import Name
from fastroc.inputs.selecting.cells import WHOLE_FLOAT

_RESULTS = (np.ndarray, pd.Series, pd.DataFrame)


def reader(columns: Sequence[Any], titles: Sequence[str], data: object) -> Reader:
    parts = parts_of(columns, titles, data)
    return lambda task: DaskPartitions(delayed_each(functools.partial(_read, task), parts))


def _read(task: Task, number: int, part: Any) -> list[bytes]:
    columns = part if isinstance(part, list) else [part[name] for name in part.columns]
    return list(task(number, [columns]))


def parts_of(columns: Sequence[Any], titles: Sequence[str], data: object) -> list[Any]:
    """Each part is a frame of these columns, or a list of them."""
    if isinstance(data, dd.DataFrame) and all(map(frames.is_name, columns)):
        names = [_named(data, column).name for column in columns]
        parts = data[list(dict.fromkeys(names))].to_delayed()
        return delayed_each(lambda _, rows: [rows[name] for name in names], parts)
    if isinstance(data, dd.DataFrame):
        columns = [_named(data, c) if frames.is_name(c) else c for c in columns]
    elif isinstance(data, Mapping):
        columns = frames.select(data, columns)
    elif data is not None:
        raise InputError("with Dask, ", Option("data"), " must be a Dask DataFrame or left out")
    columns = list(map(_one_column, columns, titles))
    if all(isinstance(column, dd.Series) for column in columns):
        return _frame_parts(columns, titles)
    if any(isinstance(column, dd.Series) or frames.is_name(column) for column in columns):
        raise InputError("with Dask, pass only columns of Dask DataFrames, or only arrays")
    return _array_parts(list(map(da.asanyarray, columns)), titles)


def _named(frame: Any, asked: Name) -> Any:
    names = list(frame.columns)
    name = names[frames.located(asked, names)[0]]
    if names.count(name) > 1:
        raise InputError(f"the Dask DataFrame has several columns named {name!r}: rename them")
    return frame[name]


def renamed(frame: object, columns: Mapping[str, Name]) -> Any:
    """A frame of only these columns, under new names."""
    if not isinstance(frame, dd.DataFrame):
        raise InputError(
            "with Dask, ", Option("data"), " and ", Option("join"), " must be DataFrames"
        )
    old = {new: _named(frame, asked).name for new, asked in columns.items()}
    return frame[list(dict.fromkeys(old.values()))].map_partitions(_under_new_names, old)


def _under_new_names(rows: Any, old: Mapping[str, Name]) -> Any:
    """A merge makes floats of integers that it cannot fill, so they get a type that has nulls."""
    columns = {new: rows[name].reset_index(drop=True) for new, name in old.items()}
    return pd.DataFrame(
        {new: c.convert_dtypes() if c.dtype.kind in "biu" else c for new, c in columns.items()}
    )


def first_rows(data: Any, name: str) -> Any:
    """Some values of a column, if it takes them to tell how long its lists are."""
    if data[name].dtype.kind in "biufM":
        return data._meta[[name]]
    for partition in data[[name]].dropna().partitions:
        if len(rows := partition.compute()):
            return rows
    return data._meta[[name]]


def repeated_id(frame: Any, ids: list[str]) -> Sequence[object] | None:
    together = frame[ids].dropna().shuffle(ids)
    again = together.map_partitions(_first_repeat).compute()
    return again.iloc[0].tolist() if len(again) else None


def _first_repeat(rows: Any) -> Any:
    return rows[rows.duplicated()].head(1)


def with_like_ids(own: Any, other: Any, name: str) -> tuple[Any, Any]:
    """Dask hashes each id in its own type, so equal ids of different types would not meet."""
    kinds = {own[name].dtype.kind, other[name].dtype.kind}
    if own[name].dtype == other[name].dtype and not kinds & set("OUT"):
        return own, other
    common = "Int64" if kinds <= set("iu") else "Float64" if kinds <= set("iuf") else "string"

    def converted(frame: Any) -> Any:
        ids = frame[name].astype(common)
        if common == "string":
            ids = ids.str.replace(WHOLE_FLOAT, r"\1", regex=True).str.normalize("NFC")
        return frame.assign(**{name: ids.astype(common)})

    return converted(own), converted(other)


def joined(own: Any, other: Any, ids: list[str], marks: list[str], how: str) -> Any:
    """A "left" or an "outer" join. Each table's mark is null in the rows that it has no part in."""
    partners = other.dropna(subset=ids).assign(**{marks[1]: 1.0})  # pandas would pair null ids
    return own.assign(**{marks[0]: 1.0}).merge(partners, on=ids, how=how)


def _one_column(column: object, title: str) -> Any:
    if not isinstance(column, dd.DataFrame):
        return column
    if len(column.columns) != 1:
        raise InputError(f"{title} is a frame of {len(column.columns)} columns: pass one of them")
    return column[column.columns[0]]


def _frame_parts(columns: Sequence[Any], titles: Sequence[str]) -> list[Any]:
    for column, title in zip(columns, titles, strict=True):
        if column.npartitions != columns[0].npartitions:
            raise _unpaired(titles[0], title, "have different partitions")
    apart = len(set(map(_persisted, columns))) > 1
    if apart and not all(column.known_divisions for column in columns):
        raise _persisted_apart()
    join = functools.partial(_side_by_side, titles, apart)
    meta = join(*(column._meta for column in columns))
    frame = dd.map_partitions(
        join, *columns, meta=meta, enforce_metadata=False, align_dataframes=False
    )
    # The optimiser would run a shuffle once for each column, to drop those that it does not use.
    plain = frame.to_delayed(optimize_graph=False)
    is_partitionwise = not _shared_tasks(plain[0].dask, plain[0].key, plain[-1].key)
    return list(frame.to_delayed() if is_partitionwise else plain)


def _shared_tasks(graph: Mapping[Any, Any], one: object, other: object) -> set[Any]:
    """The tasks that both of these rest on."""
    graph, found = dict(graph), []
    for key in one, other:
        seen, pending = set(), {key}
        while pending:
            seen |= pending
            pending = {
                needed for task in pending for needed in get_dependencies(graph, task)
            } - seen
        found.append(seen)
    return found[0] & found[1]


def _persisted(column: Any) -> frozenset[object]:
    """The names under which a column's graph holds finished results."""
    graph = dict(column.__dask_graph__())
    held = [key for key, task in graph.items() if isinstance(task, _RESULTS)]
    held += [future.key for future in futures_of(graph)]
    return frozenset(key[0] for key in held if isinstance(key, tuple))


def _persisted_apart() -> InputError:
    return InputError(
        "the columns were persisted separately, so after a merge, sort or shuffle their rows "
        "would not pair up, and nothing shows whether there was one: call persist() on the "
        "DataFrame or array that holds them all, and take them from the result"
    )


def _side_by_side(titles: Sequence[str], apart: bool, *columns: Any) -> Any:
    if apart and not columns[0].index.is_unique:  # a sort leaves rows that tie in any order
        raise _persisted_apart()
    for column, title in zip(columns, titles, strict=True):
        if not column.index.equals(columns[0].index):
            raise _unpaired(titles[0], title, "have different indexes")
    return pd.DataFrame({i: column.array for i, column in enumerate(columns)}, copy=False)


def _unpaired(one: str, other: str, cause: str) -> InputError:
    return InputError(
        f"{one} and {other} {cause}, so their rows do not pair up: "
        "take both from one Dask DataFrame, after any filter, sort or merge"
    )


def _array_parts(arrays: list[Any], titles: Sequence[str]) -> list[Any]:
    for array, title in zip(arrays, titles, strict=True):
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise InputError(f"{title} has shape {array.shape}, but must be one column")
        if _is_from_mixed_partitions(array):
            raise InputError(
                f"{title} is a Dask array from a DataFrame whose partitions were mixed, as by a "
                "merge or a sort, so its rows may come in no fixed order: pass that frame as ",
                Option("data"),
                ", or call persist() on the frame before you take arrays from it",
            )
    if len({_persisted(array) for array in arrays if _may_be_from_frame(array)}) > 1:
        raise _persisted_apart()
    lengths = {array.shape[0] for array in arrays}
    if any(length != length for length in lengths):  # unknown, as after a filter
        if len({array.npartitions for array in arrays}) > 1:
            raise InputError("the Dask arrays' chunks are unknown: call compute_chunk_sizes()")
    elif len(lengths) > 1:
        raise InputError(f"the lengths differ: {min(lengths):,} and {max(lengths):,} rows")
    else:
        chunks = max((array.chunks[0] for array in arrays), key=len)
        arrays = [array.rechunk({0: chunks}) for array in arrays]
    # Unoptimised, so that work which the arrays share stays shared.
    blocks = (array.to_delayed(optimize_graph=False).ravel() for array in arrays)
    return list(map(list, zip(*blocks, strict=True)))


def _is_from_mixed_partitions(array: Any) -> bool:
    """A frame's whole graph becomes one layer of an array's, and that layer needs no other."""
    graph, blocks = array.__dask_graph__(), array.to_delayed(optimize_graph=False).ravel()
    shared = _shared_tasks(graph, blocks[0].key, blocks[-1].key)
    for name, layer in graph.layers.items():
        own = set() if graph.dependencies[name] else shared & layer.keys()
        # One block rests on all its own tasks, so there it takes one that joins several.
        if len(own) > 1 and (
            len(blocks) > 1 or any(len(get_dependencies(layer, k)) > 1 for k in own)
        ):
            return True
    return False


def _may_be_from_frame(array: Any) -> bool:
    """Persisting keeps only an array's chunks. A frame's are unknown or uneven."""
    *chunks, last = array.chunks[0]
    return last != last or len(set(chunks)) > 1 or any(last > chunk for chunk in chunks)
