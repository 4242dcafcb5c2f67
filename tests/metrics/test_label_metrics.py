"""Figures of predicted labels, probabilities and lists beside scikit-learn's, on the same input."""

import functools
import re
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import sklearn.calibration
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st

from fastroc import InputError, metrics

pytestmark = pytest.mark.kernels

randoms = st.integers(0, 2**32).map(np.random.default_rng)
POOLS = [list("abcde"), [-3, 0, 2, 9, 10**9], range(5), [1, 40, 7], [True, False], [1.0, 0.0, 4.0]]
RATES = ["precision_score", "recall_score", "f1_score", "jaccard_score"]
OF_TABLES = ["accuracy_score", "balanced_accuracy_score", "matthews_corrcoef", "cohen_kappa_score"]
AVERAGES = [None, "binary", "micro", "macro", "weighted", "samples"]


def outcome(function, args, keywords):
    """The result, and of each warning the part that a filter would match."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            result = function(*args, **keywords)
        except ValueError:
            return "refused", None
    beginnings = (re.match(r".* is ill-defined.*(labels|samples)|", str(w.message)) for w in caught)
    return result, {(w.category, text[0]) for w, text in zip(caught, beginnings, strict=True)}


def assert_same(got, expected, tolerance):
    if isinstance(expected, dict):
        assert list(got) == list(expected)
        got, expected = tuple(got.values()), tuple(expected.values())
    if isinstance(expected, tuple):
        for one, other in zip(got, expected, strict=True):
            assert_same(one, other, tolerance)
    elif isinstance(expected, str | None):
        assert got == expected
    else:
        assert isinstance(got, np.ndarray if isinstance(expected, np.ndarray) else float)
        assert np.shape(got) == np.shape(expected)
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)


def agree(name, *args, tolerance=1e-11, **keywords):
    home = sklearn.calibration if name == "calibration_curve" else sklearn.metrics
    got, expected = (outcome(getattr(each, name), args, keywords) for each in (metrics, home))
    assert_same(got[0], expected[0], tolerance)
    assert got[1] == expected[1]


def some_weights(random, rows):
    weights = random.choice([0, 0.25, 1, 1, 3], rows)
    weights[0] = 1
    return weights if random.random() < 0.5 else None


def some_labels(random):
    rows, count = random.integers(1, 30), random.integers(1, 6)
    classes = np.array(POOLS[random.integers(len(POOLS))])
    truth, predicted = random.choice(classes[:count], (2, rows))
    predicted[0] = truth[0]  # with no right row, scikit-learn's counts turn into floats
    labels = random.permutation(classes)[:count] if random.random() < 0.4 else None
    return truth, predicted, labels, some_weights(random, rows)


def some_indicators(random):
    rows, count = random.integers(2, 12), random.integers(2, 6)
    marks = (random.random((2, rows, count)) < 0.4).astype(random.choice(["?", "i8", "f8"]))
    kinds = [np.asarray, np.asfortranarray, scipy.sparse.csr_matrix, scipy.sparse.coo_array]
    truth, predicted = (kinds[random.integers(4)](each) for each in marks)
    labels = random.permutation(count)[:2] if random.random() < 0.4 else None
    return truth, predicted, labels, some_weights(random, rows)


@settings(max_examples=150)
@given(randoms, st.sampled_from([some_labels, some_indicators]), st.sampled_from(AVERAGES))
def test_rates_agree(random, make, average):
    truth, predicted, labels, weights = make(random)
    keywords = {"labels": labels, "sample_weight": weights, "average": average}
    keywords["zero_division"] = ["warn", 0, 1.0][random.integers(3)]
    if average == "binary" and make is some_labels:
        keywords["pos_label"] = predicted[-1].item()
    agree(random.choice(RATES), truth, predicted, **keywords)
    if random.random() < 0.3:
        keywords["zero_division"] = np.nan
    beta = random.choice([0, 0.5, 1, 3, np.inf])
    agree("fbeta_score", truth, predicted, beta=beta, **keywords)
    agree("precision_recall_fscore_support", truth, predicted, beta=beta, **keywords)


@settings(max_examples=100)
@given(randoms, st.sampled_from([some_labels, some_indicators]))
def test_tables_and_reports_agree(random, make):
    truth, predicted, labels, weights = make(random)
    both = {"labels": labels, "sample_weight": weights}
    agree("accuracy_score", truth, predicted, sample_weight=weights, normalize=labels is None)
    agree("multilabel_confusion_matrix", truth, predicted, samplewise=random.random() < 0.5, **both)
    agree("classification_report", truth, predicted, output_dict=True, zero_division=np.nan, **both)
    agree("classification_report", truth, predicted, digits=7, **both)
    if make is some_labels:
        adjusted = len(set(truth)) > 1 and weights is None
        agree("balanced_accuracy_score", truth, predicted, sample_weight=weights, adjusted=adjusted)
        agree("matthews_corrcoef", truth, predicted, sample_weight=weights)
        costs = random.choice([None, "linear", "quadratic"])
        agree("cohen_kappa_score", truth, predicted, weights=costs, **both)


@settings(max_examples=100)
@given(randoms, st.sampled_from(["f8", "f4"]))
def test_probabilities_agree(random, kind):
    truth, _, _, weights = some_labels(random)
    classes = np.unique(truth if random.random() < 0.7 else np.append(truth, truth[0].item() * 2))
    raw = random.integers(0, 4, (len(truth), len(classes))) + np.eye(len(classes))[0]
    scores = (raw / raw.sum(axis=1, keepdims=True)).astype(kind)
    keywords = {"sample_weight": weights, "tolerance": 1e-11 if kind == "f8" else 1e-5}
    labels = {"labels": classes if len(classes) > len(set(truth)) else None}
    for given_scores in (scores, scores[:, -1], scores * 0.9, scores * 2 - 0.5):
        agree("log_loss", truth, given_scores, normalize=kind == "f8", **keywords, **labels)
        agree("brier_score_loss", truth, given_scores, **keywords, **labels)
        if len(classes) > 1:
            top = random.integers(1, 4)
            agree("top_k_accuracy_score", truth, given_scores, k=top, **keywords, **labels)
    positive = {"pos_label": truth[0].item()}
    agree("brier_score_loss", truth, scores[:, 0], scale_by_half=False, **positive, **keywords)
    for strategy in ("uniform", "quantile"):
        bins = {"strategy": strategy, "n_bins": random.integers(1, 70)}
        agree("calibration_curve", truth, scores[:, 0], **bins, **positive)


@given(randoms, st.sampled_from([None, 1, 3, 50]))
def test_lists_agree(random, top):
    shape = random.integers(1, 8), random.integers(2, 9)
    grades = random.integers(0, random.choice([1, 2, 5]), shape) * random.choice([1, 0.5])
    scores = random.integers(0, 6, shape).astype(random.choice(["i8", "f4", "f8"]))
    agree("ndcg_score", grades, scores, k=top, sample_weight=some_weights(random, shape[0]))


@pytest.mark.parametrize(("rows", "classes"), [(1_100_000, 3), (20_000, 300), (3000, 2000)])
def test_many_rows_and_many_classes_agree(rows, classes):
    random = np.random.default_rng(0)
    truth, weights = random.permutation(rows) % classes, random.random(rows)
    predicted = np.where(random.random(rows) < 0.5, truth, random.integers(0, classes, rows))
    scores = random.dirichlet(np.ones(classes), rows)
    for name in OF_TABLES:
        agree(name, truth, predicted, sample_weight=weights if classes > 3 else None)
    agree("precision_recall_fscore_support", truth, predicted, sample_weight=weights)
    agree("confusion_matrix", truth, predicted, labels=[2, 0, -7])
    for name in ("log_loss", "brier_score_loss", "top_k_accuracy_score"):
        agree(name, truth, scores, sample_weight=weights)
    agree("calibration_curve", truth == 0, scores[:, 0], n_bins=10)
    agree("f1_score", scores > 1 / classes, scores > 1.2 / classes, average="samples")


def test_probabilities_of_indicators_agree():
    truth, scores = [[0, 1, 0], [1, 0, 0], [0, 1, 1]], np.array([[0.2, 0.3, 0.5]] * 3)
    agree("log_loss", truth, scores, sample_weight=[1, 2, 3])
    agree("brier_score_loss", truth, scores)


@functools.cache
def report_of(truth, predicted):
    return sklearn.metrics.classification_report(truth, predicted, zero_division=0)


def with_unused(labels):
    return pd.Series(labels, dtype=pd.CategoricalDtype(["unused", *sorted(set(labels))[::-1]]))


def in_chunks(labels):
    return pa.chunked_array(
        [pa.array(part).dictionary_encode() for part in (labels[:2], labels[2:])]
    )


@pytest.mark.parametrize("classes", [2, 30, 2100])
@pytest.mark.parametrize(
    "kind", [list, np.array, pa.array, pd.Series, with_unused, in_chunks, pl.Series]
)
def test_labels_may_be_text_in_any_column(kind, classes):
    names = np.char.add("é", np.arange(classes).astype(str))
    truth = np.resize(names, 2500).tolist()
    predicted = truth[1200::-1] + truth[1201:]
    expected = report_of(tuple(truth), tuple(predicted))
    assert metrics.classification_report(kind(truth), kind(predicted), zero_division=0) == expected


def test_ties_are_averaged_even_if_they_may_be_ignored():
    expected = sklearn.metrics.ndcg_score([[3, 0, 1]], [[1, 1, 0]])
    assert metrics.ndcg_score([[3, 0, 1]], [[1, 1, 0]], ignore_ties=True) == pytest.approx(expected)


def test_the_bins_may_be_the_cube_root_of_the_rows():
    scores = np.linspace(0, 1, 100)
    assert len(metrics.calibration_curve(scores > 0.5, scores, n_bins="cube_root")[0]) == 5


def test_the_indicator_minus_one_means_absent():
    assert metrics.precision_score([[1, -1], [-1, 1]], [[1, 1], [-1, 1]], average="micro") == 2 / 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: metrics.f1_score([0, 1], [0.2, 0.7]), "y_pred holds continuous values"),
        (lambda: metrics.f1_score([0, 1, 2], [0, 1, 1]), "multiclass but average='binary'"),
        (lambda: metrics.f1_score([0, 1], [0, 1, 1]), "inconsistent numbers of samples"),
        (lambda: metrics.f1_score(["a", "b"], ["a", "a"]), "pos_label=1 is not a valid label"),
        (lambda: metrics.f1_score([0, 1], [0, 1], zero_division=2), "zero_division=2 must be"),
        (lambda: metrics.f1_score([0, 1], [0, 1], average="samples"), "need indicator matrices"),
        (lambda: metrics.f1_score([0, 1], [0, 1], average=None, labels=["0"]), "mixes text"),
        (lambda: metrics.f1_score(np.eye(2), np.eye(2), average=None, labels=[2]), "from 0 to 1"),
        (lambda: metrics.fbeta_score([0, 1], [0, 1], beta=-1), "beta=-1 must be"),
        (lambda: metrics.accuracy_score([0, 1], np.eye(2)), "a mix of one column"),
        (lambda: metrics.accuracy_score([0, 1], [0, 1], sample_weight=[1, -1]), "negative"),
        (lambda: metrics.matthews_corrcoef(np.eye(2), np.eye(2)), "one column of labels"),
        (lambda: metrics.classification_report([0, 1], [0, 1], target_names=["a"]), "2 classes"),
        (lambda: metrics.log_loss([0, 1], [-2.0, 0.5]), "logits"),
        (lambda: metrics.log_loss([0, 1], [np.nan, 0.5]), "NaN, first in row 0"),
        (lambda: metrics.log_loss([1, 1], [0.5, 0.5]), "only one label"),
        (lambda: metrics.log_loss([0, 1], np.eye(3)[:2]), "2 classes, but y_proba has 3"),
        (lambda: metrics.brier_score_loss([0, 1, 2], [0, 1, 1]), "suits two classes"),
        (lambda: metrics.calibration_curve([0, 1], [0.1, 7]), "greater than 1"),
        (lambda: metrics.top_k_accuracy_score([0, 1], np.eye(3)[:2]), "list all in labels="),
        (lambda: metrics.top_k_accuracy_score([0, 1, 2], np.diag([1, 1, np.inf])), "infinity"),
        (lambda: metrics.ndcg_score([[-1, 1]], [[0, 1]]), "grades must be 0 or more"),
        (lambda: metrics.ndcg_score([0, 1], [0, 1]), "a row for each query"),
    ],
)
def test_errors_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
