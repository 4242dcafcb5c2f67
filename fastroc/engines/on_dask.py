"""Dask: a partition is a delayed list of messages, and the shuffle is its DataFrame's."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import dask
import dask.array as da
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa

from fastroc.engines.partitions import FAN_IN, Messages, Reader, Route, Task
from fastroc.errors import InputError, Option
from fastroc.inputs import frames
from fastroc.inputs.columns import require_same_index

T = TypeVar("T")


def reader(columns: Sequence[Any], data: Any) -> Reader:
    if isinstance(data, dd.DataFrame):
        # The empty frame that Dask keeps tells which column a name means.
        found = zip(columns, frames.select(data._meta, columns), strict=True)
        columns = [data[each.name] if frames.is_name(c) else c for c, each in found]
    elif isinstance(data, Mapping):
        columns = frames.select(data, columns)
    elif data is not None:
        raise InputError("with Dask, ", Option("data"), " must be a Dask DataFrame or left out")
    if all(isinstance(column, dd.Series) for column in columns):
        parts = _frame_parts(columns)
    elif any(isinstance(c, dd.Series | dd.DataFrame) or frames.is_name(c) for c in columns):
        raise InputError("with Dask, pass only columns of Dask DataFrames, or only arrays")
    else:
        parts = _array_parts(list(map(da.asanyarray, columns)))
    return lambda task: DaskPartitions(_each(functools.partial(_read, task), parts))


def _frame_parts(columns: Sequence[Any]) -> list[Any]:
    if len({column.npartitions for column in columns}) > 1:
        raise InputError("the Dask columns have different partitions: put them in one DataFrame")
    meta = _side_by_side(*(column._meta for column in columns))
    frame = dd.map_partitions(
        _side_by_side, *columns, meta=meta, enforce_metadata=False, align_dataframes=False
    )
    return list(frame.to_delayed())


def _side_by_side(*columns: Any) -> Any:
    require_same_index(list(columns), ["the first column"] + ["another"] * (len(columns) - 1))
    return pd.DataFrame({i: column.array for i, column in enumerate(columns)}, copy=False)


def _array_parts(arrays: list[Any]) -> list[Any]:
    for array in arrays:
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise InputError(f"a Dask array has shape {array.shape}, but must be one column")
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


def _read(task: Task, number: int, part: Any) -> list[bytes]:
    columns = part if isinstance(part, list) else [part[name] for name in part.columns]
    return list(task(number, [columns]))


def _each(work: Callable[[int, Any], Any], parts: Iterable[Any]) -> list[Any]:
    delayed = dask.delayed(work, name="fastroc", pure=False)
    return [delayed(number, part) for number, part in enumerate(parts)]


def _messages(part: Any) -> Messages:
    if isinstance(part, list):
        return iter(part)
    return (scalar.as_py() for scalar in pa.array(part["message"]))


def _routed(route: Route, number: int, part: Any) -> Any:
    return _addressed(route(number, _messages(part)))


def _addressed(routed: Iterator[tuple[int, bytes]] | tuple[()]) -> Any:
    pairs = list(routed)
    messages = pa.array([message for _, message in pairs], pa.large_binary())
    places = pd.array([place for place, _ in pairs], "int64")
    return pd.DataFrame({"place": places, "message": pd.arrays.ArrowExtensionArray(messages)})


class DaskPartitions:
    def __init__(self, parts: Sequence[Any]) -> None:
        self._parts = parts

    def mapped(self, task: Task) -> DaskPartitions:
        return DaskPartitions(_each(lambda i, part: list(task(i, _messages(part))), self._parts))

    def kept(self) -> DaskPartitions:
        return DaskPartitions(dask.persist(*self._parts))

    def release(self) -> None:
        self._parts = ()

    def shuffled(self, route: Route, count: int) -> DaskPartitions:
        routed = _each(functools.partial(_routed, route), self._parts)
        frame = dd.from_delayed(routed, meta=_addressed(()), verify_meta=False)
        frame = frame.set_index("place", divisions=list(range(count + 1)))
        return DaskPartitions(frame.to_delayed()).kept()

    def reduce(self, work: Callable[[Messages], T], combine: Callable[[T, T], T]) -> T | None:
        results = _each(lambda _, part: work(_messages(part)), self._parts)
        while len(results) > 1:
            groups = (results[i : i + FAN_IN] for i in range(0, len(results), FAN_IN))
            results = _each(lambda _, some: functools.reduce(combine, some), groups)
        return results[0].compute() if results else None

    def ask(self, work: Callable[[Any, Messages], T], arguments: Mapping[int, Any]) -> list[T]:
        pairs = ([argument, self._parts[number]] for number, argument in arguments.items())
        return list(dask.compute(*_each(lambda _, pair: work(pair[0], _messages(pair[1])), pairs)))
