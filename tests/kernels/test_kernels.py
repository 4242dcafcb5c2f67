"""The tuned kernels against numpy, at sizes and shapes that fill their cells, pages and tables."""

from fractions import Fraction
from unittest import mock

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastroc
from fastroc.inputs.keys import numbering
from fastroc.inputs.keys.numbering import numbered
from fastroc.kernels.count import pairs
from fastroc.kernels.sort import searching, sorting
from fastroc.summary.builders import ranged, rare_class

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


@pytest.mark.parametrize("shape", SHAPES)
def test_rows_are_ranked_against_a_rare_class_whatever_the_first_rows_suggest(shape):
    random = np.random.default_rng(3)
    labels = random.random(ROWS) < np.where(np.arange(ROWS) < ROWS // 2, 0.001, 0.7)
    scores = SHAPES[shape](random.standard_normal(ROWS) + labels)
    with (
        mock.patch.object(rare_class, "MOST_TIED", np.inf),
        mock.patch.object(rare_class, "MOST_CROWDED", 1),
        mock.patch("fastroc.engine.bare_auc.has_few_scores", return_value=False),
        mock.patch.object(ranged, "ordered_pairs", side_effect=AssertionError),
    ):
        assert fastroc.roc_auc(labels, scores) == searched_auc(labels, scores)
        assert fastroc.roc_auc(~labels, scores, direction="lower") == searched_auc(labels, scores)


@pytest.mark.parametrize("positives", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_way_to_rank_a_slice_gives_the_figures_and_errors_of_its_summary(shape, positives):
    random = np.random.default_rng(4)
    labels = random.random(ROWS) < positives
    scores = SHAPES[shape](random.standard_normal(ROWS) + labels)
    roc = fastroc.roc(labels, scores)
    expected = {
        "auc": roc.auc_interval(),
        "average_precision": roc.average_precision_interval(),
        "recall@fpr=0.1": roc.tpr_interval(0.1, interpolate=False),
        "fpr@recall=0.9": roc.fpr_interval(0.9, interpolate=False),
    }
    for figures, memory in [(["auc"], None), (list(expected), None), (list(expected), "64MiB")]:
        for row in fastroc.evaluate(
            labels, scores, figures=figures, memory=memory
        ).table.to_pylist():
            own = expected[row["figure"]]
            assert row["value"] == own.value
            assert row["std_error"] == pytest.approx(own.std_error, rel=1e-8, abs=1e-12)


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 63, 64, 65, 512, 5000])
def test_the_tree_finds_what_searchsorted_does(count):
    ends, random = [-(2**63), 2**63 - 1], np.random.default_rng(count)
    keys = np.append(random.integers(-3000, 3000, 700), ends)
    cuts, found = np.sort(random.choice(keys, count)), np.empty(len(keys), np.int32)
    searching.find_ranges(keys, cuts, found)
    assert np.array_equal(found, cuts.searchsorted(keys))


@pytest.mark.parametrize("step", [1, 2**47])
def test_many_keys_are_numbered_in_order_of_appearance_however_far_apart(step):
    keys = np.random.default_rng(5).integers(-(2**15), 2**15, 50_000) * step
    places = {key: number for number, key in enumerate(dict.fromkeys(keys.tolist()))}
    numbers, count = numbered([keys])
    assert (numbers.tolist(), count) == ([places[key] for key in keys.tolist()], len(places))


@pytest.mark.parametrize("words", [["7", "07", "x"], ["ann", "bo", "", "anne"]])
def test_many_strings_are_told_apart_even_where_their_hashes_are_equal(words, monkeypatch):
    monkeypatch.setattr(numbering, "MANY_STRINGS", 2)
    places = np.arange(100) % len(words)
    numbers, count = numbered([pa.array(words, pa.large_string()).take(places)], 2)
    assert (numbers.tolist(), count) == (places.tolist(), len(words))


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
