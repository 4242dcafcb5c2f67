"""The columns of a Spark DataFrame, which come through `mapInArrow`."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql.functions import col, lit, regexp_replace, unwrap_udt, when

from fastroc.core.errors import InputError, Option
from fastroc.execution.on_spark import SparkPartitions
from fastroc.execution.partitions import Reader, Task
from fastroc.inputs import frames
from fastroc.inputs.files.names import match_column
from fastroc.inputs.selecting.cells import WHOLE_FLOAT


def _checked(data: Any) -> Any:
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
    return frame


def reader(columns: Sequence[Any], titles: Sequence[str], data: object) -> Reader:
    selected = _plain(renamed(data, {f"c{i}": column for i, column in enumerate(columns)}))

    def read(task: Task) -> SparkPartitions:
        messages = selected.mapInArrow(functools.partial(_in_arrow, task), "message binary")
        return SparkPartitions(messages.rdd, unpack=True)

    return read


def renamed(data: object, columns: Mapping[str, Any]) -> Any:
    """A frame of only these columns, under new names."""
    frame = _checked(data)
    try:
        return frame.select([_column(frame, column).alias(new) for new, column in columns.items()])
    except AnalysisException as error:
        cause = str(error).partition("\n")[0]  # the query plan follows
        raise InputError(f"Spark cannot compute a column from the data: {cause}") from None


def _plain(frame: Any) -> Any:
    """ML vectors as the structs that they are stored in, which Arrow can carry."""
    vectors = [field.name for field in frame.schema if type(field.dataType).__name__ == "VectorUDT"]
    return frame.withColumns({name: unwrap_udt(name) for name in vectors}) if vectors else frame


def first_rows(data: object, name: str) -> pa.Table:
    column = _plain(renamed(data, {"c0": name}))
    return column.dropna().limit(1000).toArrow().rename_columns([name])


def repeated_id(frame: Any, ids: list[str]) -> Sequence[object] | None:
    row = frame.select(ids).dropna().groupBy(ids).count().where(col("count") > 1).first()
    return None if row is None else row[:-1]


def with_like_ids(own: Any, other: Any, name: str) -> tuple[Any, Any]:
    """Spark would compare text with numbers as numbers, and so take "007" for 7."""
    kinds = [frame.schema[name].dataType.typeName() for frame in (own, other)]
    if "string" not in kinds:
        return own, other

    def as_text(frame: Any, kind: str) -> Any:
        text = col(name).cast("string")
        if kind in ("float", "double"):  # ten million would be written as 1.0E7
            whole = col(name).try_cast("long")
            text = when(whole == col(name), whole.cast("string")).otherwise(text)
        return frame.withColumn(name, regexp_replace(text, WHOLE_FLOAT, "$1"))

    return as_text(own, kinds[0]), as_text(other, kinds[1])


def joined(own: Any, other: Any, ids: list[str], marks: list[str], how: str) -> Any:
    """A "left" or an "outer" join. Each table's mark is null in the rows that it has no part in."""
    partners = other.dropna(subset=ids).withColumn(marks[1], lit(1))
    return own.withColumn(marks[0], lit(1)).join(partners, ids, how)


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
