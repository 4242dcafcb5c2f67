"""Dask columns as delayed partitions in which the rows pair up.

A shuffle gives its rows in another order each time it runs, and Dask runs it once for each column
unless it can see that they share it. Such columns look aligned, so they are found by their graphs.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd

from fastroc.core.errors import InputError, Option
from fastroc.execution.on_dask import DaskPartitions, delayed_each
from fastroc.execution.partitions import Reader, Task
from fastroc.inputs import frames
from fastroc.inputs.parts import Name
from fastroc.inputs.selecting.cells import WHOLE_FLOAT

# In the names of a DataFrame's steps and tasks. An array's own shuffles keep their order.
_SHUFFLE = re.compile(
    "(disk|task|simple|p2p)shuffle|zpartd|shuffle-transfer|hash-?join|broadcastjoin", re.IGNORECASE
)


def reader(columns: Sequence[Any], titles: Sequence[str], data: object) -> Reader:
    parts = parts_of(columns, titles, data)
    return lambda task: DaskPartitions(delayed_each(functools.partial(_read, task), parts))


def _read(task: Task, number: int, part: Any) -> list[bytes]:
    columns = part if isinstance(part, list) else [part[name] for name in part.columns]
    return list(task(number, [columns]))


def parts_of(columns: Sequence[Any], titles: Sequence[str], data: object) -> list[Any]:
    """Each part is a frame of these columns, or a list of them."""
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
    apart = len({frozenset(_persisted(column.expr)) for column in columns}) > 1
    if apart and not all(column.known_divisions for column in columns):
        raise _persisted_apart()
    join = functools.partial(_side_by_side, titles, apart)
    meta = join(*(column._meta for column in columns))
    frame = dd.map_partitions(
        join, *columns, meta=meta, enforce_metadata=False, align_dataframes=False
    )
    # The optimiser may split a shuffle, as it drops the columns that each branch does not use.
    shuffles = list(map(_shuffles, frame.optimize(fuse=False).expr.dependencies()))
    for own, title in zip(shuffles, titles, strict=True):
        if own != shuffles[0]:
            raise _shuffled_apart(f"{titles[0]} and {title}")
    # The plan that runs is fused, which hides the branches, and need not repeat the one above.
    fused = frame.optimize()
    if len(_shuffles(fused.expr)) > len(shuffles[0]):
        raise _shuffled_apart("the columns")
    return list(fused.to_delayed(optimize_graph=False))


def _persisted(column: object) -> set[str]:
    """The persisted collections that this expression's rows come from."""
    return {name for name, step in _steps(column).items() if type(step).__name__ == "FromGraph"}


def _persisted_apart() -> InputError:
    return InputError(
        "the columns were persisted separately, so after a merge, sort or shuffle their rows "
        "would not pair up, and nothing shows whether there was one: call persist() on the "
        "DataFrame or array that holds them all, and take them from the result"
    )


def _shuffled_apart(columns: str) -> InputError:
    return InputError(
        f"Dask would shuffle {columns} separately, so their rows would not pair up: "
        "call persist() on the merged, sorted or shuffled DataFrame, and take them from the result"
    )


def _shuffles(column: object) -> set[str]:
    """The names of the shuffles that decide the order of this expression's rows."""
    return {name for name, step in _steps(column).items() if _SHUFFLE.search(type(step).__name__)}


def _steps(column: Any) -> dict[str, Any]:
    steps, pending = {}, [column]
    while pending:
        step = pending.pop()
        if step._name not in steps and not _is_scalar(step):
            steps[step._name] = step
            pending += step.dependencies()
    return steps


def _is_scalar(step: Any) -> bool:
    return bool(pd.api.types.is_number(step._meta))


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
        tasks = {key[0] if isinstance(key, tuple) else key for key in array.__dask_graph__()}
        if any(_SHUFFLE.search(str(task)) for task in tasks):
            raise InputError(
                f"{title} is a Dask array from a merged, sorted or shuffled DataFrame, so its rows "
                "come in no fixed order: pass that frame as ",
                Option("data"),
                ", or call persist() on the frame before you take arrays from it",
            )
    if len({_persisted_blocks(array) for array in arrays if _is_from_frame(array)}) > 1:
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


def _is_from_frame(array: Any) -> bool:
    """Persisting keeps only an array's name and chunks; a frame's are unknown or uneven."""
    *chunks, last = array.chunks[0]
    uneven = last != last or len(set(chunks)) > 1 or any(last > chunk for chunk in chunks)
    return uneven or any("values-" in str(key) for key in array.__dask_graph__())


def _persisted_blocks(array: Any) -> frozenset[object]:
    """The names under which an array's graph holds finished results."""
    graph = dict(array.__dask_graph__())
    return frozenset(
        key[0]
        for key, task in graph.items()
        if isinstance(key, tuple)
        and not key[0].startswith("array-")  # as `from_array` cuts it
        and (isinstance(task, np.ndarray | pd.Series | pd.DataFrame) or hasattr(task, "client"))
    )
