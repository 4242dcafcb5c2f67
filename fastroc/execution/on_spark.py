"""Spark: messages are an RDD of bytes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pyspark import StorageLevel

from fastroc.execution.partitions import FAN_IN, Messages, Route, Task, closed

T = TypeVar("T")


class SparkPartitions:
    def __init__(self, stored: Any, unpack: bool = False) -> None:
        # A DataFrame's rows are kept as they are, which spares a trip through Python.
        self._stored, self._rdd = stored, stored.map(lambda row: row[0]) if unpack else stored

    @property
    def count(self) -> int:
        return int(self._rdd.getNumPartitions())

    def mapped(self, task: Task) -> SparkPartitions:
        return SparkPartitions(self._rdd.mapPartitionsWithIndex(task))

    def kept(self) -> SparkPartitions:
        self._stored.persist(StorageLevel.DISK_ONLY)
        return self

    def release(self) -> None:
        self._stored.unpersist()

    def shuffled(self, route: Route, count: int) -> SparkPartitions:
        # Spark keeps a shuffle's files for as long as the RDD is in use.
        routed = self._rdd.mapPartitionsWithIndex(route)
        return SparkPartitions(routed.partitionBy(count, int).values())

    def reduce(self, work: Callable[[Messages], T], combine: Callable[[T, T], T]) -> T | None:
        if not (count := self.count):
            return None
        results = self._rdd.mapPartitions(lambda messages: [work(messages)])
        result: T = results.treeReduce(combine, max(1, math.ceil(math.log(count, FAN_IN))))
        return result

    def ask(self, work: Callable[[Any, Messages], T], arguments: Mapping[int, Any]) -> list[T]:
        if self._rdd.context._jsc is None:  # PySpark has no public sign of this
            raise closed("SparkSession has stopped")
        asked = self._rdd.mapPartitionsWithIndex(lambda i, messages: [work(arguments[i], messages)])
        return list(asked.context.runJob(asked, iter, list(arguments)))
