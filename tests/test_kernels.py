"""The tuned kernels against numpy, at sizes and shapes that fill their cells, pages and tables."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastroc
from fastroc.kernels.count import pairs
from fastroc.kernels.sort import sorting

pytestmark = pytest.mark.kernels

ROWS = 300_000
SHAPES = {
    "normal": lambda z: z,
    "float32": lambda z: z.astype(np.float32),
    "sorted": np.sort,
    "equal": np.zeros_like,
    "half tied": lambda z: z.clip(0),
    "many ties": lambda z: z.round(4),
    "few ties": lambda z: z.round(1),
    "few, then distinct": lambda z: np.where(np.arange(len(z)) < 0.9 * len(z), z.round(), z),
    "near 0": lambda z: np.exp(30 * z - 200),
    "near 1": lambda z: 1 / (1 + np.exp(-4 * z - 20)),
    "clusters": lambda z: z.round() + z * 1e-13,
    "heavy tails": lambda z: 1 / z**3,
    "infinite": lambda z: np.where(abs(z) > 2, z * np.inf, z),
    "int64": lambda z: (z * 2.0**60).astype(np.int64) | 1,
    "int64 ends": lambda z: np.select(
        [z > 2, z < -1], [2**63 - 1, -(2**63)], (z * 1e9).astype("i8")
    ),
    "uint64": lambda z: (abs(z) * 2.0**61).astype(np.uint64),
    "int32": lambda z: (z * 1e5).astype(np.int32),
}


def searched_auc(labels, scores):
    pos, neg = scores[labels], np.sort(scores[~labels])
    twice = int(neg.searchsorted(pos).sum()) + int(neg.searchsorted(pos, "right").sum())
    return twice / (2 * len(pos) * len(neg))


@pytest.mark.parametrize("positives", [0.5, 0.002, 0.98])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_way_gives_the_same_bits_on_many_rows(shape, positives):
    random = np.random.default_rng(1)
    labels = random.random(ROWS) < positives
    scores = SHAPES[shape](random.standard_normal(ROWS) + labels)
    auc = searched_auc(labels, scores)
    assert fastroc.roc_auc(labels, scores, threads=1) == auc
    assert fastroc.roc_auc(labels, scores, threads=3) == auc
    assert fastroc.roc(labels, scores).auc() == auc
    for max_fpr, direction in [(0.03, "higher"), (0.6, "lower")]:
        partial = fastroc.roc(labels, scores, direction=direction).auc(max_fpr)
        assert fastroc.roc_auc(labels, scores, max_fpr=max_fpr, direction=direction) == partial
    assert fastroc.roc_auc(labels, scores, memory="8MiB") == auc
    assert fastroc.roc_auc(labels, scores, sample_weight=np.full(ROWS, 2.0)) == auc
    assert fastroc.roc(labels, scores, sample_weight=np.full(ROWS, 2.0)).auc() == auc
    weights = random.exponential(size=ROWS) ** 8
    weighted = pytest.approx(fastroc.roc(labels, scores, sample_weight=weights).auc(), rel=1e-13)
    assert fastroc.roc_auc(labels, scores, sample_weight=weights) == weighted
    low, high = fastroc.roc(labels, scores, approximate=True).auc_bounds()
    assert low <= auc <= high
    few = slice(0, None, 31)
    assert fastroc.roc_auc(labels[few].copy(), scores[few].copy()) == searched_auc(
        labels[few], scores[few]
    )


@pytest.mark.parametrize("shape", ["normal", "clusters", "few ties", "heavy tails"])
def test_the_packed_sort_is_a_stable_argsort(shape):
    keys = SHAPES[shape](np.random.default_rng(2).standard_normal(50_000)).view(np.int64)
    ascending, order = sorting.sorted_with_order(keys)
    assert np.array_equal(order, keys.argsort(kind="stable"))
    assert np.array_equal(ascending, keys[order])


@given(st.integers(1, 2**63 - 1), st.fractions(0, 1))
def test_a_ratio_of_large_integers_is_rounded_once(whole, share):
    part = int(whole * share)
    assert pairs.rounded_ratio(part, whole) == float(Fraction(part, whole))


def test_ten_million_equal_weights_sum_without_drift():
    labels = np.arange(10_000_000) % 2 == 0
    weights = np.full(len(labels), 0.1)
    exact = pytest.approx(float(Fraction(0.1) * 5_000_000), rel=1e-15)
    assert fastroc.confusion(labels, labels, 1, sample_weight=weights).tp == exact
    assert fastroc.roc(labels, labels, sample_weight=weights).positives == exact
