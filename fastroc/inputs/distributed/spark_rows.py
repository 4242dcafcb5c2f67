"""The columns of a Spark DataFrame, which come through `mapInArrow`."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql.functions import col

from fastroc.core.errors import InputError, Option
from fastroc.execution.on_spark import SparkPartitions
from fastroc.execution.partitions import Reader, Task
from fastroc.inputs import frames
from fastroc.inputs.files.names import match_column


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
