"""The whole table, beside other libraries' one bare AUC of one model.

The table is 2 models, all rows and 50 slices of uneven size, the AUC and the average precision,
with every interval and difference.
"""

import json
import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fairlearn.metrics import MetricFrame
from peers import auc_peers
from processes import measured
from racing import BESIDE, FASTEST, Faster, Timed, Within
from scores import ROWS
from shapes import columns
from sklearn.metrics import average_precision_score, roc_auc_score
from test_speed_files import DUCKDB, FASTROC, MILLION, record_peak, script

import fastroc

RESAMPLES = 100 if os.environ.get("FASTROC_LONG") else 2  # 100 take over 20 minutes
FIVE_FIGURES = ["auc", "average_precision", "ks", "log_loss", "recall@fpr=0.01"]


def evaluated(data, by="country", **more):
    result = fastroc.evaluate("y", ["s", "old"], data=data, by=by, baseline="old", **more)
    assert result.differences.num_rows == result.table.num_rows // 2
    return result.table


def test_in_memory(race, record):
    data = columns(ROWS)
    others = {
        "1M clusters": ({"cluster": "user"}, Within(FASTEST, 1.5)),
        "5 figures": ({"figures": FIVE_FIGURES}, Within(FASTEST, 1.5)),
        "5,000 slices": ({"by": "shop"}, Within("50 slices", 2)),
    }
    medians = race(
        f"`evaluate`: the table of {ROWS:,} rows, beside one AUC of one model",
        lambda: evaluated(data)["value"][0].as_py(),
        Within(FASTEST, 1),
        peers=auc_peers(data["y"], data["s"]),
        yardsticks={
            f"with {name}": lambda more=more: evaluated(data, **more)
            for name, (more, _) in others.items()
        },
        rounds=5,
    )
    medians["50 slices"] = medians["fastroc"]
    for name, (_, target) in others.items():
        text, *verdict = target.judge(medians[f"with {name}"], medians[target.than])
        record("", f"with {name} {text}", *verdict)


def test_ten_times_the_rows(race):
    small, large = columns(ROWS // 2), columns(5 * ROWS)

    def ten_small():
        for _ in range(10):
            evaluated(small)

    race(
        f"`evaluate`: the table of {5 * ROWS:,} rows",
        lambda: evaluated(large),
        Within("10 tables of a tenth", 1.5),
        yardsticks={"10 tables of a tenth": ten_small},
        rounds=3,
    )


def test_beside_the_usual_ways(race):
    frame = pd.DataFrame(columns(ROWS // 10))
    figures = {"auc": roc_auc_score, "average_precision": average_precision_score}

    def looped():
        slices = [frame, *(rows for _, rows in frame.groupby("country"))]
        return [
            figure(rows["y"], rows[model])
            for rows in slices
            for model in ("s", "old")
            for figure in figures.values()
        ]

    def resampled():
        how = {
            "metrics": figures,
            "n_boot": RESAMPLES,
            "ci_quantiles": [0.025, 0.975],
            "random_state": 0,
        }
        for model in ("s", "old"):
            MetricFrame(
                y_true=frame["y"], y_pred=frame[model], sensitive_features=frame["country"], **how
            )

    race(
        f"`evaluate`: the table of {len(frame):,} rows",
        lambda: evaluated(frame)["value"].to_numpy(),
        Faster("a pandas loop without intervals", 1),
        Faster(f"fairlearn with {RESAMPLES} resamples", 1),
        peers={"a pandas loop without intervals": looped},
        once={f"fairlearn with {RESAMPLES} resamples": resampled},
    )


@pytest.fixture
def file(tmp_path):
    path, names = tmp_path / "rows.parquet", ["y", "s", "old", "country", "user"]

    def some(seed):
        data = columns(MILLION, seed, 5 * MILLION)
        return pa.table(data | {"y": data["y"].view("i1")}).select(names)

    with pq.ParquetWriter(path, some(0).schema) as writer:
        for seed in range(50):
            writer.write_table(some(seed))
    yield path
    path.unlink()


def test_from_a_file(race, record, file, checkouts):
    peaks = []

    def command(name, *flags, commit="fastroc"):
        both = ["--label", "y", "--score", "s", "--score", "old", "--baseline", "old"]
        line = [FASTROC, name, file, *both, "--memory", "512MiB", "--json", *flags]
        ran = measured(line, PYTHONPATH=str(checkouts[commit]))
        peaks.extend([ran.peak] * (commit != BESIDE))
        return Timed(json.loads(ran.output)["table"][0]["value"], ran.seconds)

    table = ["eval", "--each", "country", "--figure", "auc", "--figure", "average_precision"]
    race(
        "`eval --each country --memory 512MiB`: the table of 50M rows of Parquet",
        lambda: command(*table),
        Within("DuckDB's one AUC", 1),
        *([Faster(BESIDE, 3)] if BESIDE else []),
        peers={"DuckDB's one AUC": script(DUCKDB, file)},
        yardsticks={
            **({BESIDE: lambda: command(*table, commit=BESIDE)} if BESIDE else {}),
            "`compare`": lambda: command("compare"),
            "`compare` with 5M clusters": lambda: command("compare", "--cluster", "user"),
        },
        rounds=1,
    )
    record_peak(record, peaks)


def test_many_scores_by_group(race, record, tmp_path):
    rows, peaks, random = ROWS // 5, [], np.random.default_rng(0)
    labels = random.random(rows) < 0.2
    scores = {f"m{i:02}": random.standard_normal(rows) + labels for i in range(50)}
    table = pa.table({"y": labels, "g": random.integers(0, 1000, rows), **scores})
    pq.write_table(table, tmp_path / "a.parquet", rows // 4)

    def command(pattern):
        flags = ["--label", "y", "--score", pattern, "--by", "g", "--memory", "512MiB"]
        ran = measured([FASTROC, "eval", tmp_path / "a.parquet", *flags])
        peaks.append(ran.peak)
        return Timed(None, ran.seconds)

    race(
        f"`eval --by --memory 512MiB`: 50 scores of {rows:,} rows in 1,000 groups",
        lambda: command("m*"),
        Within("10 scores", 5),
        yardsticks={"10 scores": lambda: command("m0*")},
        rounds=1,
    )
    record_peak(record, peaks)
