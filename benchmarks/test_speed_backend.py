"""The scikit-learn mirror, many classes and many score columns."""

import numpy as np
import pytest
import sklearn.metrics
from peers import auc_peers
from racing import FASTEST, Faster
from scores import scored, sigmoid

import fastroc
from fastroc import metrics

ROWS = 10_000_000
CLASS_ROWS, CLASSES = 1_000_000, 10
COLUMN_ROWS, COLUMNS = 100_000, 1000


def twins(name, *args, **keywords):
    """The mirror's call, and scikit-learn's as its peer."""
    ours, theirs = getattr(metrics, name), getattr(sklearn.metrics, name)
    return lambda: ours(*args, **keywords), {"scikit-learn": lambda: theirs(*args, **keywords)}


def test_small_roc_auc_score(race):
    labels, scores = scored(1000)
    ours, peers = twins("roc_auc_score", labels.astype(np.int64), scores)
    work = "`metrics.roc_auc_score`, 1,000 rows"
    race(work, ours, Faster("scikit-learn", 50), peers=peers, calls=100)


@pytest.mark.parametrize(
    ("name", "times"), [("roc_auc_score", 25), ("average_precision_score", 10)]
)
def test_area(race, name, times):
    ours, peers = twins(name, *scored(ROWS))
    race(f"`metrics.{name}`, 10M rows", ours, Faster("scikit-learn", times), peers=peers, rounds=3)


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve"])
def test_curve(race, name):
    ours, peers = twins(name, *scored(ROWS))
    # A race compares one array, and these may differ in length.
    for got, expected in zip(ours(), peers["scikit-learn"](), strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-9)
    race(
        f"`metrics.{name}`, 10M rows", ours, Faster("scikit-learn", 10), yardsticks=peers, rounds=3
    )


@pytest.mark.parametrize("method", ["ovr", "ovo"])
def test_multiclass(race, method):
    random = np.random.default_rng(0)
    labels = random.integers(0, CLASSES, CLASS_ROWS)
    scores = np.exp(random.standard_normal((CLASS_ROWS, CLASSES)) + np.eye(CLASSES)[labels])
    scores /= scores.sum(axis=1, keepdims=True)
    ours, peers = twins("roc_auc_score", labels, scores, multi_class=method)
    keywords = {"classes": range(CLASSES), "method": method}
    race(
        f"`metrics.roc_auc_score`, {method}, 1M rows and 10 classes",
        ours,
        Faster("scikit-learn", 15),
        peers=peers,
        yardsticks={"multiclass_auc": lambda: fastroc.multiclass_auc(labels, scores, **keywords)},
        rounds=3,
    )


@pytest.mark.parametrize(("order", "kind"), [("C", "scores"), ("F", "scores"), ("F", "logits")])
def test_many_columns(race, order, kind):
    random = np.random.default_rng(0)
    labels = random.random(COLUMN_ROWS) < 0.5
    columns = random.standard_normal((COLUMNS, COLUMN_ROWS))
    for column in columns:
        column += labels * random.random()
        if kind == "scores":
            column[:] = sigmoid(column)
    matrix = np.asarray(columns.T, order=order)
    # The peers get contiguous columns in either case. The two slowest would add minutes.
    names = ["scors", "polars-ds"]
    calls = [auc_peers(labels, column, only=names) for column in columns]
    race(
        f"`roc_aucs`, 1,000 columns of 100k {kind}, {order} order",
        lambda: fastroc.roc_aucs(labels, matrix),
        Faster(FASTEST, 10),
        peers={name: lambda name=name: [call[name]() for call in calls] for name in names},
        rounds=3,
        rtol=1e-6,
    )
