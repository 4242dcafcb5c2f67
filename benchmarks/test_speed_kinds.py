"""Classes, tasks and queries: the table of two models, with every interval and difference."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ranx
from processes import measured
from racing import Faster, Timed, Within, duration
from scores import ROWS, SIZE
from sklearn.metrics import roc_auc_score
from test_speed_files import FASTROC, MILLION, record_peak

import fastroc

THEIR_AUC = "scikit-learn's one macro AUC"
OF_QUERIES = ["group_auc", "ndcg@top=10", "mrr"]
QUERY_ROWS = 20


def macro_auc(labels, scores, **more):
    result = fastroc.evaluate(labels, scores, baseline="old", **more)
    assert result.differences.num_rows == result.table.num_rows // 2
    rows = result.table.select(["slice", "target", "model", "figure", "value"]).to_pylist()
    return next(r["value"] for r in rows if (r["target"], r["figure"]) == ("macro", "auc"))


def test_classes(race):
    random = np.random.default_rng(0)
    labels = random.permutation(max(2000, int(50_000 * SIZE))) % 1000

    def model():
        odds = np.exp(random.standard_normal((len(labels), 1000)) + 2 * np.eye(1000)[labels])
        return odds / odds.sum(axis=1, keepdims=True)

    scores, figures = {"new": model(), "old": model()}, ["auc", "average_precision", "f1"]
    race(
        "50,000 × 1,000 classes: AUC, average precision and F1",
        lambda: macro_auc(labels, scores, classes=range(1000), figures=figures),
        Within(THEIR_AUC, 0.2),
        peers={THEIR_AUC: lambda: roc_auc_score(labels, scores["new"], multi_class="ovr")},
        rounds=3,
    )


def test_tasks(race):
    random = np.random.default_rng(0)
    labels = random.random((MILLION, 14)) < np.linspace(0.02, 0.3, 14)
    scores = {model: labels + random.standard_normal(labels.shape) for model in ("new", "old")}
    keys = {"by": random.integers(0, 3, MILLION), "cluster": np.arange(MILLION) // 3}
    race(
        "1M × 14 tasks, clustered, in 3 slices",
        lambda: macro_auc(labels, scores, **keys),
        Within(THEIR_AUC, 0.5),
        peers={THEIR_AUC: lambda: roc_auc_score(labels, scores["new"])},
        rounds=3,
    )


@pytest.mark.parametrize(("rows", "tasks", "holes"), [(455_000, 919, 0), (44_000, 128, 0.4)])
def test_an_auc_along_an_axis(race, rows, tasks, holes):
    random, shape = np.random.default_rng(0), (max(2000, int(rows * SIZE)), tasks)
    labels = random.random(shape, np.float32) < np.geomspace(0.005, 0.2, tasks, dtype=np.float32)
    scores = random.standard_normal(shape, np.float32)
    scores += labels
    if holes:
        labels = np.where(random.random(shape) < holes, np.float32("nan"), labels)

    def of_column(y, s):
        return roc_auc_score(y[y == y], s[y == y]) if holes else roc_auc_score(y, s)

    race(
        f"{rows:,} × {tasks} along an axis" + (", with holes" if holes else ""),
        lambda: fastroc.roc_auc(labels, scores, axis=0, missing="drop"),
        Faster("a loop over scikit-learn", 20),
        peers={"a loop over scikit-learn": lambda: list(map(of_column, labels.T, scores.T))},
        rounds=5,
    )


def lists(rows, seed=0):
    """Every query has a click, since ranx counts one that has none as 0."""
    random = np.random.default_rng(seed)
    clicked = random.random(rows) < 0.1
    clicked[::QUERY_ROWS] = True
    scores = {model: clicked + random.standard_normal(rows) for model in ("new", "old")}
    return {"y": clicked, "user": (np.arange(rows) + seed * rows) // QUERY_ROWS, **scores}


def as_ranx_likes(data):
    items = [f"d{place}" for place in range(QUERY_ROWS)]
    clicked, scores = (data[name].reshape(-1, QUERY_ROWS).tolist() for name in ("y", "new"))
    judged = ({i: 1 for i, hit in zip(items, row, strict=True) if hit} for row in clicked)
    ranked = (dict(zip(items, row, strict=True)) for row in scores)
    return [
        kind({f"q{number}": query for number, query in enumerate(queries)})
        for kind, queries in ((ranx.Qrels, judged), (ranx.Run, ranked))
    ]


def test_queries(race, record):
    """ranx gets its own objects ready made, and gives two figures of one model."""
    data = lists(ROWS)
    order = np.random.default_rng(1).permutation(ROWS)
    shuffled, ready = {name: column[order] for name, column in data.items()}, as_ranx_likes(data)

    def evaluated(rows):
        result = fastroc.evaluate("y", ["new", "old"], data=rows, query="user", figures=OF_QUERIES)
        assert result.differences.num_rows == 3
        return result.table["value"].to_pylist()[1:3]

    medians = race(
        "10M rows in 500,000 queries: `group_auc`, `ndcg@top=10` and `mrr`",
        lambda: evaluated(data),
        Faster("ranx", 10),
        peers={"ranx": lambda: list(ranx.evaluate(*ready, ["ndcg@10", "mrr"]).values())},
        yardsticks={"in any order": lambda: evaluated(shuffled)},
        rounds=3,
    )
    record("", duration(medians["fastroc"]), "1 s", medians["fastroc"] <= 1)


@pytest.fixture
def written(tmp_path):
    def write(millions):
        path = tmp_path / f"{millions}.parquet"
        with pq.ParquetWriter(path, pa.table(lists(QUERY_ROWS)).schema) as writer:
            for seed in range(millions):
                writer.write_table(pa.table(lists(MILLION, seed)))
        return path

    yield write
    for file in tmp_path.iterdir():
        file.unlink()


def test_queries_from_a_file(race, record, written):
    small, large, peaks = written(10), written(100), []

    def command(file, times=1):
        columns = ["--label", "y", "--score", "new", "--score", "old", "--query", "user"]
        figures = [f"--figure={figure}" for figure in OF_QUERIES]
        ran = measured([FASTROC, "eval", file, *columns, *figures, "--memory=512MiB", "--json"])
        peaks.append(ran.peak)
        return Timed(json.loads(ran.output)["table"][0]["value"], times * ran.seconds)

    command(small)  # so that compiling is not measured
    peaks.clear()
    race(
        "`eval --query --memory 512MiB`: 100M such rows of Parquet",
        lambda: command(large),
        Within("10 times 10M rows", 1.5),
        yardsticks={"10 times 10M rows": lambda: command(small, 10)},
        rounds=1,
    )
    record_peak(record, peaks)
