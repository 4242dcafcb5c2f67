"""Dask: a partition is a delayed list of messages, and the shuffle is its DataFrame's."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from distributed import futures_of

from fastroc.execution.partitions import FAN_IN, Messages, Route, Task, closed

T = TypeVar("T")


def delayed_each(work: Callable[[int, Any], Any], parts: Iterable[Any]) -> list[Any]:
    delayed = dask.delayed(work, name="fastroc", pure=False)
    return [delayed(number, part) for number, part in enumerate(parts)]


def _messages(part: Any) -> Messages:
    if isinstance(part, list):
        return iter(part)
    return (scalar.as_py() for scalar in pa.array(part["message"]))


def _routed(route: Route, number: int, part: object) -> Any:
    return _addressed(route(number, _messages(part)))


def _addressed(routed: Iterator[tuple[int, bytes]] | tuple[()]) -> Any:
    pairs = list(routed)
    messages = pa.array([message for _, message in pairs], pa.large_binary())
    places = pd.array([place for place, _ in pairs], "int64")
    return pd.DataFrame({"place": places, "message": pd.arrays.ArrowExtensionArray(messages)})


class DaskPartitions:
    def __init__(self, parts: Sequence[Any]) -> None:
        self._parts = parts

    @property
    def count(self) -> int:
        return len(self._parts)

    def mapped(self, task: Task) -> DaskPartitions:
        return DaskPartitions(
            delayed_each(lambda i, part: list(task(i, _messages(part))), self._parts)
        )

    def kept(self) -> DaskPartitions:
        return DaskPartitions(dask.persist(*self._parts))

    def release(self) -> None:
        self._parts = ()

    def shuffled(self, route: Route, count: int) -> DaskPartitions:
        routed = delayed_each(functools.partial(_routed, route), self._parts)
        frame = dd.from_delayed(routed, meta=_addressed(()), verify_meta=False)
        frame = frame.set_index("place", divisions=list(range(count + 1)))
        return DaskPartitions(frame.to_delayed()).kept()

    def reduce(self, work: Callable[[Messages], T], combine: Callable[[T, T], T]) -> T | None:
        results = delayed_each(lambda _, part: work(_messages(part)), self._parts)
        while len(results) > 1:
            groups = (results[i : i + FAN_IN] for i in range(0, len(results), FAN_IN))
            results = delayed_each(lambda _, some: functools.reduce(combine, some), groups)
        return results[0].compute() if results else None

    def ask(self, work: Callable[[Any, Messages], T], arguments: Mapping[int, Any]) -> list[T]:
        pairs = ([argument, self._parts[number]] for number, argument in arguments.items())
        asked = delayed_each(lambda _, pair: work(pair[0], _messages(pair[1])), pairs)
        return list(dask.compute(*asked, scheduler=self._client()))

    def _client(self) -> Any:
        """The one that keeps the parts, whichever is current by now; None if they are local."""
        futures = futures_of(list(self._parts))
        if futures and futures[0].client.status != "running":
            raise closed("Dask Client has closed")
        if any(future.cancelled() for future in futures):
            raise closed("Dask Client has restarted or dropped it")
        return futures[0].client if futures else None
