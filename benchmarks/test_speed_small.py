"""Small calls, where the time is in Python and in starting up."""

import statistics
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scors
from processes import measured
from racing import Faster, Timed, Within, duration
from scores import SIZE, scored
from shapes import columns

import fastroc
from fastroc import metrics

ROWS = 1000
WEIGHTS = np.random.default_rng(1).random(ROWS)


def as_given(labels, scores):
    return labels, scores


# What the labels and scores are turned into beforehand, and the call that is timed.
CALLS = {
    "`roc_auc` with `threads=1`": (as_given, lambda y, s: fastroc.roc_auc(y, s, threads=1)),
    "`roc_auc` with `pos_label`": (
        lambda y, s: (y + 1, s),
        lambda y, s: fastroc.roc_auc(y, s, pos_label=2),
    ),
    "`roc_auc` of pandas columns": (lambda y, s: (pd.Series(y), pd.Series(s)), fastroc.roc_auc),
    "`roc_auc` of Polars columns": (lambda y, s: (pl.Series(y), pl.Series(s)), fastroc.roc_auc),
    "`roc_auc` with weights": (as_given, lambda y, s: fastroc.roc_auc(y, s, sample_weight=WEIGHTS)),
    "`roc(...).average_precision()`": (
        as_given,
        lambda y, s: fastroc.roc(y, s).average_precision(),
    ),
    "`roc(...).curve()`": (as_given, lambda y, s: fastroc.roc(y, s).curve()),
    "`metrics.average_precision_score`": (as_given, metrics.average_precision_score),
}


@pytest.mark.parametrize("work", CALLS)
def test_small_call(race, work):
    convert, call = CALLS[work]
    # Several sets in turn, or the processor would learn one set's branches by heart.
    sets = [scored(ROWS, seed=seed) for seed in range(20)]
    converted = [convert(*each) for each in sets]
    race(
        f"{work}, 20 calls on 1,000 rows",
        lambda: [call(*each) for each in converted],
        Faster("scors' AUC", 1.5),
        yardsticks={"scors' AUC": lambda: [scors.roc_auc(*each) for each in sets]},
        calls=10,
        rounds=15,
    )


FIRST_CALL = """
import numpy as np
from {0} import {1} as auc
random = np.random.default_rng(0)
print(auc(random.random({2}) < 0.5, random.random({2})))
"""
FIRST_FILE = """
import sys, pandas
from sklearn.metrics import roc_auc_score
rows = pandas.read_csv(sys.argv[1])
print(roc_auc_score(rows["diagnosis"] == "malignant", rows["logistic"]))
"""
FILE = Path(__file__).parent.parent / "examples" / "breast_cancer.csv"
EVAL = [Path(sys.executable).with_name("fastroc"), "eval", FILE, "--score", "logistic"]
EVAL += ["--label", "diagnosis", "--pos-label", "malignant"]


@pytest.fixture
def process(tmp_path_factory):
    """A contender that is a whole process, with no compiled kernels from earlier."""

    def contender(*command, read=lambda output: None):
        def run():
            ran = measured(command, NUMBA_CACHE_DIR=str(tmp_path_factory.mktemp("kernels")))
            return Timed(read(ran.output), ran.seconds)

        return run

    return contender


@pytest.mark.parametrize("rows", [1000, 1_000_000, 10_000_000, 40_000_000])
def test_first_call(race, process, rows):
    ours, theirs = (
        process(
            sys.executable, "-c", FIRST_CALL.format(*names, max(100, int(rows * SIZE))), read=float
        )
        for names in [("fastroc", "roc_auc"), ("sklearn.metrics", "roc_auc_score")]
    )
    race(
        f"The first `roc_auc` of {rows:,} rows in a new environment, as a whole process",
        ours,
        Faster("scikit-learn", 1),
        peers={"scikit-learn": theirs},
        rounds=3,
    )


def test_first_gate(record, process, tmp_path):
    pl.DataFrame(columns(int(1_000_000 * SIZE))).write_parquet(file := tmp_path / "rows.parquet")
    flags = ["--label", "y", "--score", "s", "--baseline", "old", "--each", "country"]
    seconds = statistics.median(process(EVAL[0], "gate", file, *flags)().seconds for _ in range(3))
    record("`fastroc gate` by slice on 1M rows in a new environment", "as a whole process")
    record("", duration(seconds), "3 s", seconds <= 3)


def test_small_file(race, record, process):
    imports = "importing numpy and pyarrow"
    medians = race(
        "`fastroc eval` of 569 rows in a new environment, as a whole process",
        process(*EVAL),
        Faster("pandas and scikit-learn", 1),
        yardsticks={
            "pandas and scikit-learn": process(sys.executable, "-c", FIRST_FILE, FILE),
            imports: process(sys.executable, "-c", "import numpy, pyarrow"),
        },
        rounds=3,
    )
    warm = statistics.median(measured(EVAL).seconds for _ in range(7))
    ratio, _, near = Within(imports, 1.5).judge(warm, medians[imports])
    record("The same, warm", duration(warm))
    record("", ratio, "0.5 s, or 1.5×", near or warm <= 0.5)
