"""Columns in memory: the public calls, with their checks."""

import functools
import tracemalloc

import numpy as np
import pytest
from peers import auc_peers
from racing import FASTEST, Faster, Within
from scores import ROWS, scored
from sklearn.metrics import roc_curve

import fastroc

# The share of positives, what is done to the scores, and the targets against np.sort and peers.
CASES = {
    "float64, 50% positives": (0.5, np.asarray, 0.3, 20),
    "float64, 2% positives": (0.02, np.asarray, 0.33, 20),
    "float32": (0.5, np.float32, 0.4, 20),
    "0.1% positives": (0.001, np.asarray, 0.2, 8),
    "rounded to 3 decimals": (0.5, lambda scores: scores.round(3), 0.25, 8),
}


@pytest.mark.parametrize("case", CASES)
def test_auc(race, case):
    positives, shape, share, times = CASES[case]
    labels, scores = scored(ROWS, positives)
    scores = shape(scores)
    race(
        f"`roc_auc`, 10M rows, {case}",
        lambda: fastroc.roc_auc(labels, scores),
        Faster(FASTEST, times),
        Within("np.sort", share),
        peers=auc_peers(labels, scores),
        yardsticks={
            "one thread": lambda: fastroc.roc_auc(labels, scores, threads=1),
            "np.sort": lambda: np.sort(scores),
        },
        rounds=5,
        rtol=1e-6,
    )


def test_weighted_auc(race):
    (labels, scores), weights = scored(ROWS), np.random.default_rng(1).random(ROWS)
    race(
        "`roc_auc`, 10M rows, float weights",
        lambda: fastroc.roc_auc(labels, scores, sample_weight=weights),
        Faster(FASTEST, 5),
        peers=auc_peers(labels, scores, weights),
        rounds=3,
    )


@pytest.mark.parametrize(("rows", "times"), [(100, 1), (1000, 2), (5000, 3), (100_000, 4)])
def test_few_rows(race, rows, times):
    # Several sets in turn, or the processor would learn one set's branches by heart.
    sets = [scored(rows, seed=seed) for seed in range(20)]
    ours = [functools.partial(fastroc.roc_auc, *each) for each in sets]
    theirs = [auc_peers(*each)["scors"] for each in sets]
    race(
        f"`roc_auc`, 20 calls on {rows:,} rows",
        lambda: [call() for call in ours],
        Faster("scors", times),
        peers={"scors": lambda: [call() for call in theirs]},
        calls=max(1, 20_000 // rows),
        rounds=15,
    )


def test_100_million_rows(race):
    labels, scores = scored(10 * ROWS)
    tenths = list(zip(np.split(labels, 10), np.split(scores, 10), strict=True))
    race(
        "`roc_auc`, 100M rows",
        lambda: fastroc.roc_auc(labels, scores),
        Within("10 calls on 10M", 1.25),
        yardsticks={"10 calls on 10M": lambda: [fastroc.roc_auc(*each) for each in tenths]},
        rounds=5,
    )


def test_curve(race):
    labels, scores = scored(ROWS)
    race(
        "`roc(...).curve()`, 10M rows",
        lambda: fastroc.roc(labels, scores).curve(),
        Faster("scikit-learn", 10),
        peers={"scikit-learn": lambda: roc_curve(labels, scores, drop_intermediate=False)},
        rounds=3,
    )


def test_confusion(race):
    labels, scores = scored(ROWS)
    assert fastroc.confusion(labels, scores, 0.5).tp == (labels & (scores >= 0.5)).sum()
    race(
        "`confusion`, 10M rows",
        lambda: fastroc.confusion(labels, scores, 0.5),
        Within("scores.sum()", 3),
        yardsticks={"scores.sum()": scores.sum},
        rounds=21,
    )


def test_sketch(race):
    labels, scores = scored(ROWS)
    low, high = fastroc.roc(labels, scores, approximate=True).auc_bounds()
    assert low <= fastroc.roc_auc(labels, scores) <= high
    race(
        "`approximate=True`, 10M rows",
        lambda: fastroc.roc(labels, scores, approximate=True).auc(),
        Within("np.sort", 0.33),
        yardsticks={"np.sort": lambda: np.sort(scores)},
        rounds=11,
    )


def test_small_batches(race, record):
    count = 10_000
    labels, scores = scored(256 * count)
    batches = list(zip(np.split(labels, count), np.split(scores, count), strict=True))

    def accumulate():
        accumulator = fastroc.Accumulator()
        for batch in batches:
            accumulator.update(*batch)
        return accumulator.result().auc()

    peers = {"one call": lambda: fastroc.roc_auc(labels, scores)}
    times = race("`Accumulator`, 10,000 batches of 256 rows, and the AUC", accumulate, peers=peers)
    each = times["fastroc"] / count * 1e6
    record("", f"{each:.1f} µs a batch", "10 µs", each <= 10)


def test_extra_memory(record):
    labels, scores = scored(ROWS)
    fastroc.roc_auc(labels, scores)
    tracemalloc.start()  # numba allocates through Python's raw allocator, so it is counted too
    fastroc.roc_auc(labels, scores)
    share = tracemalloc.get_traced_memory()[1] / scores.nbytes
    tracemalloc.stop()
    record(
        "Extra memory of `roc_auc`, 10M rows", f"{share:.2f}× the scores", "1.25×", share <= 1.25
    )
