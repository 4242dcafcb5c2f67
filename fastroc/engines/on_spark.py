"""Spark: the rows come through `mapInArrow`, and messages are an RDD of bytes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql.functions import col

from fastroc.engines.partitions import FAN_IN, Messages, Reader, Route, Task, closed
from fastroc.errors import InputError, Option
from fastroc.inputs import frames
from fastroc.inputs.files.names import match_column

T = TypeVar("T")


def reader(columns: Sequence[Any], titles: Sequence[str], data: Any) -> Reader:
    frame = data.to_spark() if hasattr(type(data), "to_spark") else data  # pandas on Spark
    if not isinstance(frame, DataFrame):
        raise InputError(
            "with Spark, pass a DataFrame as ", Option("data"), " and name its columns"
        )
    if type(frame).__module__.startswith("pyspark.sql.connect"):
        raise InputError("Spark Connect has no RDDs, which fastroc needs: use a classic session")
    if frame.isStreaming:
        raise InputError("a streaming DataFrame has no end: score its batches with foreachBatch")
    if frame.sparkSession.sparkContext._jsc is None:
        raise InputError("the DataFrame's SparkSession has stopped: read it again in a new one")
    selected = _selected(frame, columns, titles)

    def read(task: Task) -> SparkPartitions:
        messages = selected.mapInArrow(functools.partial(_in_arrow, task), "message binary")
        return SparkPartitions(messages.rdd, unpack=True)

    return read


def _selected(frame: Any, columns: Sequence[Any], titles: Sequence[str]) -> Any:
    try:
        selected = frame.select([_column(frame, c).alias(f"c{i}") for i, c in enumerate(columns)])
    except AnalysisException as error:
        cause = str(error).partition("\n")[0]  # the query plan follows
        raise InputError(f"Spark cannot compute a column from the data: {cause}") from None
    for field, title in zip(selected.schema, titles, strict=True):
        if type(field.dataType).__name__ == "VectorUDT":
            raise InputError(
                f"{title} holds ML vectors: pass the positive class's entry, as in "
                "pyspark.ml.functions.vector_to_array('probability')[1]"
            )
    return selected


def _column(frame: Any, column: Any) -> Any:
    if isinstance(column, Column):
        return column
    if not frames.is_name(column):
        raise InputError("with a Spark DataFrame, pass column names or Spark Column expressions")
    name = frame.columns[match_column(column, frame.columns, "the data")]
    return col("`" + name.replace("`", "``") + "`")


def _in_arrow(task: Task, batches: Iterator[Any]) -> Iterator[Any]:
    for message in task(TaskContext.get().partitionId(), (batch.columns for batch in batches)):
        yield pa.record_batch([pa.array([message], pa.binary())], ["message"])


class SparkPartitions:
    def __init__(self, stored: Any, unpack: bool = False) -> None:
        # A DataFrame's rows are kept as they are, which spares a trip through Python.
        self._stored, self._rdd = stored, stored.map(lambda row: row[0]) if unpack else stored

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
        if not (count := self._rdd.getNumPartitions()):
            return None
        results = self._rdd.mapPartitions(lambda messages: [work(messages)])
        result: T = results.treeReduce(combine, max(1, math.ceil(math.log(count, FAN_IN))))
        return result

    def ask(self, work: Callable[[Any, Messages], T], arguments: Mapping[int, Any]) -> list[T]:
        if self._rdd.context._jsc is None:  # PySpark has no public sign of this
            raise closed("SparkSession has stopped")
        asked = self._rdd.mapPartitionsWithIndex(lambda i, messages: [work(arguments[i], messages)])
        return list(asked.context.runJob(asked, iter, list(arguments)))
