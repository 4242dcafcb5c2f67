"""Real engines, each started once, on loopback only and without a web page."""

import contextlib
import importlib.util
import os
import pickle
import re
import shutil
import subprocess
import sys
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from local_clusters import dask_client, spark_session
from pyarrow import feather
from simulated_search import equal_models, spoil

import fastroc
from fastroc import InputError, metrics
from fastroc.engine.slices import dealing, row_order
from fastroc.execution import costs
from fastroc.inputs.source import list_items
from fastroc.summary import cluster_store
from fastroc.summary.builders import on_cluster

pytestmark = [
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
]


def written(tables, folders):
    folder = folders.mktemp("partitions")
    paths = [str(folder / f"{number}.arrow") for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        feather.write_feather(table, path, compression="uncompressed")
    return paths


class OnDask(NamedTuple):
    client: Any
    folders: Any

    def frame(self, tables):
        """A partition for each table."""
        import dask.dataframe as dd

        paths, meta = written(tables, self.folders), tables[0][:0].to_pandas()
        return dd.from_map(pd.read_feather, paths, meta=meta, enforce_metadata=False)


class OnSpark(NamedTuple):
    session: Any
    folders: Any

    def frame(self, tables):
        from pyspark.sql.pandas.types import from_arrow_schema

        paths = written(tables, self.folders)

        def rows(batches):
            for batch in batches:
                for number in batch["id"].to_pylist():
                    yield from feather.read_table(paths[number]).to_batches(10_000)

        numbers = self.session.range(len(tables), numPartitions=len(tables))
        return numbers.mapInArrow(rows, from_arrow_schema(tables[0].schema))


@pytest.fixture(scope="module")
def on_dask(unavailable, tmp_path_factory):
    if not importlib.util.find_spec("distributed"):
        unavailable("Dask is not installed")
    with dask_client(tmp_path_factory.mktemp("dask")) as client:
        yield OnDask(client, tmp_path_factory)


@pytest.fixture(scope="module")
def on_spark(unavailable, tmp_path_factory):
    if not importlib.util.find_spec("pyspark"):
        unavailable("PySpark is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        unavailable("Spark needs Java, which is not installed")
    # Java's optimising compiler costs such short jobs more than it saves them.
    quick = {"spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    with spark_session(tmp_path_factory.mktemp("spark"), quick) as session:
        yield OnSpark(session, tmp_path_factory)


@pytest.fixture(params=["on_dask", "on_spark"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def small_tasks():
    """The driver plans with these, so that thousands of rows make several ranges and blocks."""
    with (
        mock.patch.object(on_cluster, "RANGE_ENTRIES", 60_000),
        mock.patch.object(dealing, "PART_ROWS", 90_000),
        mock.patch.object(dealing, "WHOLE_ROWS", 0),
        mock.patch.object(cluster_store, "LEAST_ENTRIES", 25_000),
    ):
        yield


def awkward_rows(rows=320_000):
    """Sorted by score, with half of all rows tied, and some missing."""
    random = np.random.default_rng(0)
    labels = random.random(rows) < 0.3
    scores = np.where(random.random(rows) < 0.5, 0.25, random.standard_normal(rows) + labels)
    scores[:4] = np.inf, -np.inf, 0.0, -0.0
    scores[4:9] = np.nan
    columns = {
        "y": pa.array(np.where(labels, "yes", "no"), mask=np.arange(rows) % 50_000 == 11),
        "s": pa.array(scores, mask=np.arange(rows) % 70_000 == 12),
        "w": random.choice([0, 0.1, 3, 1234.567], rows),
        "g": np.where(random.random(rows) < 0.6, -1, random.integers(0, 30_000, rows)),
    }
    return pa.table(columns).sort_by("s")


def awkward_partitions(table):
    """An empty one, one of each class alone, and two with the rest."""
    start = table[:2000].to_pandas()["y"] == "yes"
    classes = [table[:2000].filter(pa.array(side)) for side in (start, ~start)]
    return [table[:0], *classes, table[2000:100_000], table[100_000:]]


AWKWARD = awkward_rows()
KEYWORDS = {"pos_label": "yes", "missing": "drop"}


def assert_same_curve(one, other, rtol=0):
    for mine, theirs in zip(one, other, strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=rtol)


def test_a_shuffled_summary_gives_the_figures_of_one_machine(engine, tmp_path):
    ours = fastroc.roc("y", "s", data=engine.frame(awkward_partitions(AWKWARD)), **KEYWORDS)
    local = fastroc.roc("y", "s", data=AWKWARD, **KEYWORDS)
    assert isinstance(ours._summary.store, cluster_store.ClusterStore)
    assert len(ours._summary) > 6
    for name in ("positives", "negatives", "rows", "dropped", "classes", "name"):
        assert getattr(ours, name) == getattr(local, name)
    mine, theirs = ours.overview(), local.overview()
    assert (mine.auc, mine.interval, mine.ks) == (theirs.auc, theirs.interval, theirs.ks)
    assert mine.average_precision == pytest.approx(theirs.average_precision, 1e-12)
    assert ours.partial_auc(fpr=(0.1, 0.9)) == pytest.approx(
        local.partial_auc(fpr=(0.1, 0.9)), 1e-12
    )
    assert ours.confusion(0.25, strict=True) == local.confusion(0.25, strict=True)
    assert ours.best_threshold() == local.best_threshold()
    assert_same_curve(ours.curve(200), local.curve(200))
    with mock.patch.object(costs, "DRIVER_WAVE", 1 << 20):
        ours.save(tmp_path / "all.roc")
    assert_same_curve(fastroc.load(tmp_path / "all.roc").curve(), local.curve())
    with pytest.raises(TypeError, match="lives on its cluster"):
        pickle.dumps(ours)


def test_weights_and_direction_hold_when_tasks_spill(on_dask):
    keywords = {**KEYWORDS, "sample_weight": "w", "direction": "lower", "weight_kind": "sampling"}
    table = AWKWARD.set_column(2, "w", pa.array(AWKWARD["w"].to_numpy() + 0.5))
    frame = on_dask.frame(awkward_partitions(table))
    ours = fastroc.roc("y", "s", data=frame, memory="8MiB", **keywords)
    assert isinstance(ours._summary.store, cluster_store.ClusterStore)
    mine, theirs = ours.overview(), fastroc.roc("y", "s", data=table, **keywords).overview()
    assert mine.auc == pytest.approx(theirs.auc, 1e-12)
    assert mine.interval.std_error == pytest.approx(theirs.interval.std_error, 1e-12)


def test_small_summaries_merge_in_a_tree(engine):
    table = AWKWARD[::16].select(["y", "s"])
    frame = engine.frame([table[i : i + 2000] for i in range(0, len(table), 2000)])
    ours = fastroc.roc("y", "s", data=frame, **KEYWORDS)
    local = fastroc.roc("y", "s", data=table, **KEYWORDS)
    assert_same_curve(pickle.loads(pickle.dumps(ours)).curve(), local.curve())


def test_a_sketch_has_the_bounds_of_one_machine(engine):
    frame = engine.frame(awkward_partitions(AWKWARD))
    ours = fastroc.roc("y", "s", data=frame, approximate=True, **KEYWORDS)
    assert not ours.exact
    local = fastroc.roc("y", "s", data=AWKWARD, approximate=True, **KEYWORDS)
    assert ours.auc_bounds() == local.auc_bounds()


def test_a_confusion_table_has_the_counts_of_one_machine(engine):
    ours = fastroc.confusion(
        "y", "s", 0.25, data=engine.frame(awkward_partitions(AWKWARD)), **KEYWORDS
    )
    assert ours == fastroc.confusion("y", "s", 0.25, data=AWKWARD, **KEYWORDS)


def test_one_huge_group_and_many_small_ones_have_the_bits_of_one_machine(engine):
    frame = engine.frame(awkward_partitions(AWKWARD))
    ours = fastroc.auc_by_group("y", "s", "g", data=frame, **KEYWORDS)
    local = fastroc.auc_by_group("y", "s", "g", data=AWKWARD, **KEYWORDS)
    assert len(ours._sliced._held) == 1  # the huge group was split
    assert ours.head(3) == local.head(3)
    assert ours.table == local.table
    assert (ours.rows, ours.dropped, ours.skipped) == (local.rows, local.dropped, local.skipped)
    assert ours.mean("pairs") == pytest.approx(local.mean("pairs"), 1e-12)


def test_an_evaluation_is_that_of_one_machine(engine):
    random, table = np.random.default_rng(1), AWKWARD[::80]
    more = {
        "t": random.random(len(table)),
        "k": random.choice(["a", "b", "c", None], len(table), p=[0.9, 0.04, 0.04, 0.02]),
    }
    table = pa.table({**dict(zip(table.column_names, table.columns, strict=True)), **more})
    keywords = {"by": "k", "cluster": "g", "sample_weight": "w", "weight_kind": "counts"}
    keywords["figures"] = ["auc", "average_precision", "recall@fpr=0.2", lambda roc: roc.ks()]
    if isinstance(engine, OnSpark):  # each step takes it seconds, and slices add no kind of step
        del keywords["by"]
    frame = engine.frame([table[:0], table[:1500], table[1500:]])
    with mock.patch.object(dealing, "PART_ROWS", 1500):
        ours = fastroc.evaluate("y", ["s", "t"], data=frame, **keywords, **KEYWORDS)
    local = fastroc.evaluate("y", ["s", "t"], data=table, **keywords, **KEYWORDS)
    for mine, theirs in ((ours.table, local.table), (ours.differences, local.differences)):
        assert (mine["slice"], mine["note"]) == (theirs["slice"], theirs["note"])
        for name in (
            "low",
            "high",
            "std_error",
            "difference" if mine is ours.differences else "value",
        ):
            np.testing.assert_allclose(mine[name].to_numpy(), theirs[name].to_numpy(), 1e-9)


def test_classes_tasks_queries_and_money_are_those_of_one_machine(engine):
    random = np.random.default_rng(0)
    truth, user = random.integers(0, 2, 900), random.integers(0, 90, 900)
    columns = {"y": truth, "user": user, "guess": user % 3, "amount": random.random(900)}
    for c in range(2):
        columns |= {f"is_{c}": truth == c, f"p_{c}": (truth == c) + random.standard_normal(900)}
    table = pa.table(columns)
    frame = engine.frame([table[:300], table[300:]])
    calls = [
        {"y_true": "is_*", "scores": "p_*", "figures": "auc"},
        {"y_true": "y", "scores": "p_1", "query": "user", "figures": "mrr"},
        {"y_true": "y", "scores": "p_*", "classes": [0, 1], "figures": ["f1", "accuracy"]},
        {"y_true": "y", "scores": "p_1", "value": "amount", "figures": "value_recall@top=90"},
    ]
    for call in calls[: 2 if isinstance(engine, OnSpark) else None]:  # each takes Spark seconds
        with mock.patch.object(dealing, "PART_ROWS", 600):
            ours = fastroc.evaluate(**call, data=frame).table.to_pylist()
        local = fastroc.evaluate(**call, data=table).table.to_pylist()
        assert ours == list(map(pytest.approx, local))
    ours, local = (fastroc.confusion_table("y", "guess", data=data) for data in (frame, table))
    assert ours.table == local.table


def test_a_search_finds_what_one_machine_does(on_dask):
    data, random = equal_models(6000, 1)
    spoil(data, data["country"] == "C", random)
    table = pa.table(data)
    frame = on_dask.frame([table[:2000], table[2000:]])
    ours, local = (
        fastroc.find_slices("y", ["new", "old"], data=rows, baseline="old").table
        for rows in (frame, table)
    )
    assert ours["slice"].to_pylist() == ["country=C"]
    assert ours.to_pylist() == list(map(pytest.approx, local.to_pylist()))


def test_the_docs_example_runs(engine, cancer_csv):
    root = cancer_csv.parent.parent
    page = (root / "docs" / "clusters.md").read_text()
    on_dask, on_spark = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    example, names = on_dask if isinstance(engine, OnDask) else on_spark, {}
    # The engine's processes were started in another folder.
    exec(example.replace('"examples/breast_cancer.csv"', repr(str(cancer_csv))), names)
    local = fastroc.roc_auc("diagnosis", "forest", data=cancer_csv, pos_label="malignant")
    assert names["roc"].auc() == local


def test_summaries_with_keys_are_those_of_one_machine(engine):
    table, keywords = AWKWARD[::40], {"by": "g:0", "approximate": True, **KEYWORDS}
    frame = engine.frame([table[:0], table[:3000], table[3000:]])
    with mock.patch.object(dealing, "PART_ROWS", 3000):
        ours = pickle.loads(pickle.dumps(fastroc.summaries("y", "s", data=frame, **keywords)))
    local = fastroc.summaries("y", "s", data=table, **keywords)
    assert ours.evaluate(by="g:0").table == local.evaluate(by="g:0").table
    assert (ours.exact, ours.roc().dropped) == (False, local.roc().dropped)


def test_kept_rocs_take_no_second_read(on_dask, tmp_path):
    def noted(rows):
        with (tmp_path / "reads").open("a") as file:
            file.write("read\n")
        return rows

    frame = on_dask.frame([pa.table(SMALL[:150]), pa.table(SMALL[150:])])
    frame = frame.map_partitions(noted, meta=SMALL[:0])
    result = fastroc.evaluate("y", "s", data=frame, figures="auc", keep_rocs="all")
    assert result.rocs["s"].auc() == fastroc.roc_auc(SMALL.y, SMALL.s)
    assert (tmp_path / "reads").read_text().count("read") == 2


def test_drift_by_slice_is_that_of_one_machine(on_dask):
    before, now = pa.table(SMALL[:150]), pa.table(SMALL[150:])
    ours = fastroc.drift(on_dask.frame([before[:70], before[70:]]), now, score="s", by="y")
    assert ours.to_dict() == fastroc.drift(before, now, score="s", by="y").to_dict()


def test_paired_tests_and_multiclass_aucs_are_those_of_one_machine(on_dask):
    frame = on_dask.frame([pa.table(SMALL[:150]), pa.table(SMALL[150:])])
    for ask in (
        lambda data: fastroc.compare("y", ["s", "t"], data=data, cluster="id")["z"].to_pylist(),
        lambda data: [fastroc.multiclass_auc("y", ["t", "s"], classes=[0, 1], data=data)],
    ):
        assert ask(frame) == pytest.approx(ask(SMALL), rel=1e-12)


def labelled(*partitions):
    return [pa.table({"y": labels, "s": np.arange(len(labels)) / 2}) for labels in partitions]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (labelled([0, 1], [1, -1]), "column 'y' holds the labels -1, 0 and 1, but there must be"),
        (labelled([0, 1], [1, None], [None, 0]), r"partition 1: row 1 .*'y' is .*missing='drop'"),
        ([table[:0] for table in labelled([1], [0])], "the data is empty"),
        ([pa.table({"y": [0], "score": [1]})], "no column 's': its columns are 'y', 'score'"),
    ],
)
def test_bad_input_reaches_the_caller_as_an_input_error(engine, tables, message):
    with pytest.raises(InputError, match=message):
        fastroc.roc_auc("y", "s", data=engine.frame(tables))


def test_spark_takes_expressions_odd_names_and_frames_without_partitions(on_spark):
    frame = on_spark.frame([pa.table({"a.`b": [0, 1, 1, 0], "s": [[1.0], [2.0], [3.0], [2.0]]})])
    assert fastroc.roc_auc("a.`b", frame["s"][0], data=frame) == 0.875
    nothing = on_spark.session.range(0)
    assert fastroc.roc("id", nothing["id"] / 2, data=nothing).rows == 0
    with pytest.raises(InputError, match="pass column names"):
        fastroc.roc_auc("id", np.zeros(3), data=nothing)
    with pytest.raises(InputError, match="pass a DataFrame as data="):
        fastroc.roc_auc(nothing["id"], nothing["id"])


def test_dask_arrays_and_series_are_columns(on_dask, tmp_path):
    import dask.array as da
    import dask.dataframe as dd

    random = np.random.default_rng(0)
    labels, scores = random.random(1000) < 0.5, random.random(1000)
    expected = fastroc.roc_auc(labels, scores)
    y, s = da.from_array(labels, 300), da.from_array(scores, 170)
    assert fastroc.roc_auc(y, s[:, None]) == fastroc.roc_auc(labels, s) == expected
    frame = dd.from_pandas(pd.DataFrame({"y": labels, "s": scores}), npartitions=3)
    frame.to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    assert fastroc.roc_auc(frame.y, 2 * frame.s) == expected
    assert fastroc.roc_auc("y", 2 * frame.s, data=frame) == expected
    for columns, message in [
        ((y, s[1:]), "lengths differ"),
        ((y, da.stack([s, s], axis=1)), "must be one column"),
        ((y, frame.s), "only columns of Dask DataFrames, or only arrays"),
        ((frame.y, frame.s[frame.s > 0.5]), "y_score and y_true have different indexes.*one Dask"),
    ]:
        with pytest.raises(InputError, match=message):
            fastroc.roc_auc(*columns)


def small_rows():
    random = np.random.default_rng(0)
    y, k = random.integers(0, 2, (2, 400))
    scores = {"s": random.random(400) + y / 2, "t": random.random(400)}
    return pd.DataFrame({"id": np.arange(400), "y": y, "k": k, **scores})


SMALL = small_rows()


@pytest.mark.parametrize("method", ["disk", "tasks", "p2p"])
def test_shuffled_series_pair_up_and_shuffled_arrays_are_refused(on_dask, method):
    import dask
    import dask.dataframe as dd

    whole = dd.from_pandas(SMALL, npartitions=3)
    for columns in ((whole.y, whole.s), (whole.y.values, whole.s.values)):
        with pytest.raises(InputError, match="y_true is on Dask"):
            metrics.roc_auc_score(*columns)
    with dask.config.set({"dataframe.shuffle.method": method}):
        merged = whole[["id", "y"]].merge(whole[["id", "s"]], on="id")
        for frame in (merged, whole.shuffle("id")):
            for labels in (frame.y.values, SMALL.y.to_numpy()):
                with pytest.raises(InputError, match=r"y_score .* no fixed order.*data="):
                    fastroc.roc_auc(labels, frame.s.values)
            with pytest.raises(InputError, match="no fixed order"):
                fastroc.roc_auc(SMALL.y, frame.s.to_dask_array(lengths=True).rechunk(50))
            # Left to itself, Dask would shuffle once for each of these two.
            found = fastroc.roc_auc(frame.rename(columns={"y": "q"}).q, frame.s)
            assert found == fastroc.roc_auc(SMALL.y, SMALL.s)


def test_columns_that_share_a_shuffle_pair_up(on_dask):
    import dask
    import dask.dataframe as dd

    whole, expected = dd.from_pandas(SMALL, npartitions=3), fastroc.roc_auc(SMALL.y, SMALL.s)
    with dask.config.set(scheduler="threads", **{"dataframe.shuffle.method": "disk"}):
        frame = whole[["id", "y"]].merge(whole[["id", "s"]], on="id")
        assert fastroc.roc_auc(frame.y, frame.s - whole.shuffle("k").s.max()) == expected
        assert fastroc.roc_auc("y", "s", data={"y": frame.y, "s": frame.s}) == expected
        kept = frame.persist()
        assert fastroc.roc_auc(kept.y.values, kept.s.values) == expected


def test_calls_without_cluster_support_say_so(engine):
    frame = engine.frame([pa.table(SMALL)])
    y, s = frame["y"], frame["s"]
    for call in [
        lambda: fastroc.Accumulator().update(y, s),
        lambda: metrics.roc_auc_score(frame[["y"]], frame[["s"]]),
        lambda: metrics.roc_curve(SMALL.y, [s, s]),
        lambda: fastroc.roc_auc("y", "s", data=iter([frame])),
    ]:
        with pytest.raises(InputError, match=r"does not run on a cluster: collect .* in one step"):
            call()


def test_a_dask_frame_holds_scores_or_keys(on_dask):
    import dask.dataframe as dd

    def figures(frame):
        several = frame[["s", "t"]]
        return [
            fastroc.roc_aucs(frame.y, several).tolist(),
            fastroc.roc_aucs("y", -several, data=frame).tolist(),
            fastroc.roc_auc(frame[["y"]], frame[["s"]]),
            fastroc.auc_by_group(frame.y, frame.s, frame[["k"]]).table,
            fastroc.auc_by_group(frame.y, frame.s, frame.k).table,
        ]

    ours = figures(dd.from_pandas(SMALL, npartitions=2))
    assert ours == figures(SMALL)
    assert np.add(ours[0], ours[1]) == pytest.approx(1)


def test_spark_takes_a_list_of_key_expressions_and_explains_bad_ones(on_spark):
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql.functions import array, col, lit

    frame = on_spark.frame([pa.table(SMALL)])
    ours = fastroc.auc_by_group("y", "s", [(col("k") + 0).alias("side"), lit(1)], data=frame)
    assert ours.keys == ("side", "1")
    assert ours.table["auc"] == fastroc.auc_by_group("y", "s", "k", data=SMALL).table["auc"]
    for score, message in [
        (col("nope"), "Spark cannot compute .*`nope`"),
        (array_to_vector(array("s", "t")), r"y_score holds a list in each row.*\[1\]"),
    ]:
        with pytest.raises(InputError, match=message):
            fastroc.roc_auc("y", score, data=frame)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_list_of_tensors_that_need_gradients_is_a_column(unavailable, dtype):
    if not importlib.util.find_spec("torch"):
        unavailable("PyTorch is not installed")
    import torch

    labels = [0, 1, 0, 1]
    scores = torch.tensor([0.1, 0.7, 0.8, 0.9], dtype=getattr(torch, dtype), requires_grad=True)
    assert fastroc.roc_auc(labels, list(scores)) == 0.75
    assert fastroc.confusion(labels, list(scores), 0.7) == fastroc.confusion(labels, scores, 0.7)
    with pytest.raises(InputError, match="join it into one array"):
        fastroc.roc_auc(labels, [[score] for score in scores])


def test_partitions_may_differ_in_type_and_several_scores_share_their_rows(on_dask):
    random = np.random.default_rng(0)
    tables = [
        pa.table(
            {"y": random.random(len(a)) < 0.5, "a": a, "b": -a % 7, "w": random.random(len(a))}
        )
        for a in (random.permutation(90_000), random.random(90_000) * 90_000)
    ]
    tables = [
        t.append_column("g", pa.array(np.minimum(random.zipf(3, 90_000), 9).astype(str)))
        for t in tables
    ]
    frame, keywords = on_dask.frame(tables), {"sample_weight": "w", "overall": True}
    local = fastroc.aucs_by_group("y", ["a", "b"], "g", data=iter(tables), **keywords)
    for name, ours in fastroc.aucs_by_group("y", ["a", "b"], "g", data=frame, **keywords).items():
        assert ours.overall.auc() == pytest.approx(local[name].overall.auc(), 1e-12)
        assert ours.table["group"] == local[name].table["group"]
        assert_same_curve(ours.table.columns[1:], local[name].table.columns[1:], 1e-12)


def test_the_driver_refuses_what_it_cannot_hold_or_trust(on_dask):
    frame = on_dask.frame(awkward_partitions(AWKWARD))
    with (
        mock.patch.object(cluster_store, "MOST_BLOCKS", 10),
        pytest.raises(InputError, match="are past the"),
    ):
        fastroc.roc("y", "s", data=frame, memory="8MiB", **KEYWORDS)
    ours = fastroc.roc("y", "s", data=frame, memory="8MiB", **KEYWORDS)
    with pytest.raises(InputError, match=r"does not fit.*max_points"):
        ours.measures("tpr", "fpr", "precision", "npv")
    ours._summary.store.masses[1, 0] += 1  # as if a lost range had come back different
    with pytest.raises(InputError, match="the rows changed"):
        ours.auc()


def test_a_killed_worker_changes_nothing(on_dask, tmp_path):
    frame = on_dask.frame(awkward_partitions(AWKWARD))

    def die_once(part, partition_info):
        with contextlib.suppress(FileExistsError):
            if partition_info["number"] == 3:
                (tmp_path / "died").mkdir()
                os._exit(1)
        return part

    ours = fastroc.roc("y", "s", data=frame.map_partitions(die_once, meta=frame), **KEYWORDS)
    assert (tmp_path / "died").exists()
    # Now the shuffled ranges are lost as well.
    on_dask.client.wait_for_workers(2)
    held = on_dask.client.has_what()
    on_dask.client.restart_workers([max(held, key=lambda worker: len(held[worker]))])
    local = fastroc.roc("y", "s", data=AWKWARD, **KEYWORDS)
    assert (ours.rows, ours.positives, ours.auc()) == (local.rows, local.positives, local.auc())


def test_dask_needs_no_cluster(on_dask):
    import dask

    frame = on_dask.frame(awkward_partitions(AWKWARD))
    with dask.config.set(scheduler="threads", **{"dataframe.shuffle.method": "disk"}):
        auc = fastroc.roc_auc("y", "s", data=frame, **KEYWORDS)
    assert auc == fastroc.roc_auc("y", "s", data=AWKWARD, **KEYWORDS)


def test_other_inputs_import_no_engine():
    code = (
        "import sys; from fastroc.engine.choice import *;"
        "from fastroc.inputs.source import Request;"
        "assert distributed_job(Request([0], {'s': [1]}), None) is None;"
        "assert not {'dask', 'pyspark', 'fastroc.engine.distributed'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def assert_explained_after(close, engine, cause):
    scores = np.arange(on_cluster.SMALL + 1.0)
    frame = engine.frame([pa.table({"y": scores % 2, "s": scores})])
    roc = fastroc.roc("y", "s", data=frame)
    groups = fastroc.auc_by_group("y", "s", "k", data=engine.frame([pa.table(SMALL)]))
    close()
    for question in (roc.ks, lambda: groups.table):
        with pytest.raises(InputError, match=rf"{cause}.*save\(\)"):
            question()


def test_results_explain_that_their_client_has_closed(on_dask):
    from distributed import Client

    with Client(on_dask.client.cluster) as second:
        assert_explained_after(second.close, on_dask, "Client has closed")


# Filters, joins, made keys and nested names.
FEW_LABELS = [1, 0, 1, 0, 0, 1, 0, 1]
FEW_SCORES = [0.91, 0.12, 0.47, 0.47, 0.66, 0.83, 0.05, 0.38]
FEW_AUC = 0.78125
FEW_ROWS = pa.table({"id": range(11), "m_s": [*FEW_SCORES, 0.0, 0.0, 0.0], "k": [1] * 9 + [0] * 2})
FEW_KEYS = pa.table({"id": list("76543210"), "y": FEW_LABELS[::-1], "age": [10, 30] * 4})


@pytest.mark.parametrize("local", [True, False])
def test_a_filter_and_a_join_on_dask(on_dask, local):
    def call(function, *columns, keys=FEW_KEYS, **keywords):
        data, join = (
            on_dask.frame([FEW_ROWS[:9], FEW_ROWS[9:]]),
            keys if local else on_dask.frame([keys]),
        )
        return function("y", *columns, data=data, join=join, on="id", where={"k": 1}, **keywords)

    roc = call(fastroc.rocs, "m_*", missing="drop")["m_s"]
    assert (roc.auc(), roc.rows, roc.dropped, roc.filtered) == (FEW_AUC, 8, 1, 2)
    by_age = call(fastroc.auc_by_group, "m_s", "age:18", missing="drop")
    assert by_age.table["group"].to_pylist() == ["under 18", "18 and over"]
    with pytest.raises(InputError, match=r"1 row has no partner.*'8'"):
        call(fastroc.roc_auc, "m_s")
    with pytest.raises(InputError, match="'7' more than once"):
        call(fastroc.roc_auc, "m_s", keys=pa.concat_tables([FEW_KEYS, FEW_KEYS[:1]]))


def test_a_filter_and_a_join_on_spark(on_spark):
    """Only the join itself is Spark's own: what a task does with its rows is the same."""
    data, keys = (on_spark.session.createDataFrame(t).coalesce(1) for t in (FEW_ROWS, FEW_KEYS))
    keywords = {"data": data, "on": "id", "where": {"k": 1}, "missing": "drop"}
    table = fastroc.confusion("y", "m_s", 0.5, join=keys, **keywords)
    assert (table.tp, table.fp, table.dropped, table.filtered) == (2, 1, 1, 2)
    with pytest.raises(InputError, match="more than once"):
        fastroc.roc_auc("y", "m_s", join=keys.union(keys), **keywords)


def test_partitions_that_come_back_in_another_order_give_the_same_test(on_dask):
    from fastroc.execution.on_dask import DaskPartitions

    random = np.random.default_rng(0)
    y, noise = random.random(3000) < 0.3, random.normal(size=(2, 3000))
    table = pa.table({"y": y, "s": y + noise[0], "t": y + noise[0] + noise[1] / 3})
    frame = on_dask.frame([table]).map_partitions(lambda rows: rows.sample(frac=1))
    expected = fastroc.compare("y", ["s", "t"], data=table)["p_value"].to_pylist()
    with (
        mock.patch.object(DaskPartitions, "kept", lambda partitions: partitions),  # all are lost
        mock.patch.object(dealing, "PART_ROWS", 1500),
    ):
        found = fastroc.compare("y", ["s", "t"], data=frame)["p_value"].to_pylist()
        assert found == pytest.approx(expected)
        with (
            mock.patch.object(row_order, "_SORTING_BYTES", 1 << 40),
            pytest.raises(InputError, match="another order"),
        ):
            fastroc.compare("y", ["s", "t"], data=frame)


def test_ids_meet_and_labels_are_mended_as_on_one_machine(engine):
    scores = pa.table({"id": [17, 18, 19, 20], "s": [0.9, 0.1, 0.5, 0.3], "t": [1, 4, 2, 3]})
    labels = pa.table({"id": ["17.0", "18", "019", "20.0"], "y": [2, 0, 1, 1]})
    how = {"on": "id", "pos_label": [1, 2], "missing_label": 0, "direction": {"t": "lower"}}
    if isinstance(engine, OnSpark):  # frames that need no Python to be made are far quicker
        data, join = (engine.session.createDataFrame(t).coalesce(1) for t in (scores, labels))
    else:
        data, join = engine.frame([scores]), engine.frame([labels])
    assert fastroc.roc_aucs("y", ["s", "t"], data=data, join=join, **how).tolist() == [0.75, 0.75]


def gate_lacking_an_age(data, join):
    """The scores of everyone under 18 are lacking."""
    result = fastroc.evaluate("y", "m_s", data=data, join=join, on="id", each="age", figures="auc")
    assert (result.unscored, result.slices, result.dropped) == ({"m_s": 4}, 2, 0)
    return set(result.gate({"auc": 0}, max_unscored=0.6).failures["slice"].to_pylist())


@pytest.mark.parametrize("local", [True, False])
def test_a_gate_counts_the_labels_with_no_score_on_dask(on_dask, local):
    data = on_dask.frame([FEW_ROWS.take([0, 2]), FEW_ROWS.take([4, 6])])
    assert gate_lacking_an_age(data, FEW_KEYS if local else on_dask.frame([FEW_KEYS])) == {"age=10"}
    with pytest.raises(InputError, match="'7' in column 'k'"):
        fastroc.evaluate(
            "k", "m_s", data=on_dask.frame([FEW_ROWS]), where={"k": [0, 1, "7"]}
        ).gate()


def test_a_gate_counts_the_labels_with_no_score_on_spark(on_spark):
    tables = FEW_ROWS.take([0, 2, 4, 6]), FEW_KEYS
    frames = (on_spark.session.createDataFrame(table).coalesce(1) for table in tables)
    assert gate_lacking_an_age(*frames) == {"age=10"}


def test_items_fields_and_tasks_on_dask(on_dask):
    import dask

    rows = {
        "y": FEW_LABELS,
        "z": FEW_LABELS,
        "p": [[1 - s, s] for s in FEW_SCORES],
        "r": [{"score": s} for s in FEW_SCORES],
    }
    with dask.config.set({"dataframe.convert-string": False}):  # else lists become text
        frame = on_dask.frame([pa.table(rows)])
    assert fastroc.roc_aucs(["y", "z"], ["p[1]", "r.score"], data=frame).tolist() == [
        FEW_AUC,
        FEW_AUC,
    ]
    assert fastroc.multiclass_auc("y", "p", classes=[0, 1], data=frame) == FEW_AUC


def test_sparks_own_vectors(on_spark):
    from pyspark.ml.linalg import Vectors

    vectors = [Vectors.dense(1 - s, s) for s in FEW_SCORES]
    vectors[0], vectors[6] = Vectors.sparse(2, {1: 1.0}), Vectors.sparse(2, {0: 1.0})
    frame = on_spark.session.createDataFrame(
        zip(FEW_LABELS, vectors, strict=True), ["y", "probability"]
    )
    assert fastroc.roc_auc("y", "probability[1]", data=frame.coalesce(1)) == FEW_AUC
    assert list(list_items("probability", frame)) == ["probability[0]", "probability[1]"]
    assert fastroc.roc_auc("y", "probability[1]", data=frame.toPandas()) == FEW_AUC


@pytest.mark.parametrize("scheduler", ["threads", "distributed"])
def test_dask_columns_persisted_apart_are_refused(on_dask, scheduler):
    import dask
    import dask.array as da
    import dask.dataframe as dd

    whole = dd.from_pandas(
        pd.DataFrame({"id": range(8), "y": FEW_LABELS, "s": FEW_SCORES}), npartitions=2
    )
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
        assert fastroc.roc_auc(whole.y.persist(), whole.s.persist()) == FEW_AUC
        assert (
            fastroc.roc_auc(
                *((da.from_array(np.array(c), 3) + 0).persist() for c in (FEW_LABELS, FEW_SCORES))
            )
            == FEW_AUC
        )


def test_results_explain_that_their_session_has_stopped(on_spark):
    """This ends the module's session, so it comes last."""
    assert_explained_after(on_spark.session.stop, on_spark, "SparkSession has stopped")
