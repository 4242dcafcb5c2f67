"""Filters, joins, made keys and nested names on Dask and Spark; and columns persisted apart."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from test_clusters import on_dask, on_spark, pytestmark  # noqa: F401

import fastroc
from fastroc import InputError
from fastroc.inputs.source import list_items

Y = [1, 0, 1, 0, 0, 1, 0, 1]
S = [0.91, 0.12, 0.47, 0.47, 0.66, 0.83, 0.05, 0.38]
AUC = 0.78125
ROWS = pa.table({"id": range(11), "m_s": [*S, 0.0, 0.0, 0.0], "k": [1] * 9 + [0] * 2})
KEYS = pa.table({"id": list("76543210"), "y": Y[::-1], "age": [10, 30] * 4})


@pytest.mark.parametrize("local", [True, False])
def test_a_filter_and_a_join_on_dask(on_dask, local):  # noqa: F811
    def call(function, *columns, keys=KEYS, **keywords):
        data, join = on_dask.frame([ROWS[:9], ROWS[9:]]), keys if local else on_dask.frame([keys])
        return function("y", *columns, data=data, join=join, on="id", where={"k": 1}, **keywords)

    roc = call(fastroc.rocs, "m_*", missing="drop")["m_s"]
    assert (roc.auc(), roc.rows, roc.dropped, roc.filtered) == (AUC, 8, 1, 2)
    by_age = call(fastroc.auc_by_group, "m_s", "age:18", missing="drop")
    assert by_age.table["group"].to_pylist() == ["under 18", "18 and over"]
    with pytest.raises(InputError, match=r"1 row has no partner.*'8'"):
        call(fastroc.roc_auc, "m_s")
    with pytest.raises(InputError, match="'7' more than once"):
        call(fastroc.roc_auc, "m_s", keys=pa.concat_tables([KEYS, KEYS[:1]]))


def test_a_filter_and_a_join_on_spark(on_spark):  # noqa: F811
    """Only the join itself is Spark's own: what a task does with its rows is the same."""
    data, keys = (on_spark.session.createDataFrame(t).coalesce(1) for t in (ROWS, KEYS))
    keywords = {"data": data, "on": "id", "where": {"k": 1}, "missing": "drop"}
    table = fastroc.confusion("y", "m_s", 0.5, join=keys, **keywords)
    assert (table.tp, table.fp, table.dropped, table.filtered) == (2, 1, 1, 2)
    with pytest.raises(InputError, match="more than once"):
        fastroc.roc_auc("y", "m_s", join=keys.union(keys), **keywords)


def test_items_fields_and_tasks_on_dask(on_dask):  # noqa: F811
    import dask

    rows = {"y": Y, "z": Y, "p": [[1 - s, s] for s in S], "r": [{"score": s} for s in S]}
    with dask.config.set({"dataframe.convert-string": False}):  # else lists become text
        frame = on_dask.frame([pa.table(rows)])
    assert fastroc.roc_aucs(["y", "z"], ["p[1]", "r.score"], data=frame).tolist() == [AUC, AUC]
    assert fastroc.multiclass_auc("y", "p", classes=[0, 1], data=frame) == AUC


def test_sparks_own_vectors(on_spark):  # noqa: F811
    from pyspark.ml.linalg import Vectors

    vectors = [Vectors.dense(1 - s, s) for s in S]
    vectors[0], vectors[6] = Vectors.sparse(2, {1: 1.0}), Vectors.sparse(2, {0: 1.0})
    frame = on_spark.session.createDataFrame(zip(Y, vectors, strict=True), ["y", "probability"])
    assert fastroc.roc_auc("y", "probability[1]", data=frame.coalesce(1)) == AUC
    assert list(list_items("probability", frame)) == ["probability[0]", "probability[1]"]
    assert fastroc.roc_auc("y", "probability[1]", data=frame.toPandas()) == AUC


@pytest.mark.parametrize("scheduler", ["threads", "distributed"])
def test_dask_columns_persisted_apart_are_refused(on_dask, scheduler):  # noqa: F811
    import dask
    import dask.array as da
    import dask.dataframe as dd

    whole = dd.from_pandas(pd.DataFrame({"id": range(8), "y": Y, "s": S}), npartitions=2)
    with dask.config.set(scheduler=scheduler, **{"dataframe.shuffle.method": "tasks"}):
        merged = whole[["id", "y"]].merge(whole[["id", "s"]], on="id")
        for persist in [
            lambda column: column.persist(),
            lambda column: column.persist().values,
            lambda column: column.values.persist(),
            lambda column: column.to_dask_array(lengths=True).persist(),
        ]:
            with pytest.raises(InputError, match="persisted separately"):
                fastroc.roc_auc(persist(merged.y), persist(merged.s))
        # A sorted index that names each row shows that they pair up, and arrays have no shuffles.
        assert fastroc.roc_auc(whole.y.persist(), whole.s.persist()) == AUC
        assert (
            fastroc.roc_auc(*((da.from_array(np.array(c), 3) + 0).persist() for c in (Y, S))) == AUC
        )
