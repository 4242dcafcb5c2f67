"""`fastroc.metrics` beside `sklearn.metrics`, on the same input."""

import inspect
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import sklearn.calibration
import sklearn.metrics as theirs
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import UndefinedMetricWarning
from strategies import on_path, paths

import fastroc.metrics as ours
from fastroc import InputError

CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]
SPELLINGS = [(0, 1), (-1, 1), (False, True), (0.0, 1.0), (1, 2), ("no", "yes"), (7, 3)]
randoms = st.integers(0, 2**32).map(np.random.default_rng)


def outcome(function, args, keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **keywords)
        except (ValueError, NotImplementedError) as error:
            return isinstance(error, ValueError), None
    return result, bool(caught)


def agree(name, *args, **keywords):
    """The same values, shapes and types, with a warning from both or neither; or both refuse."""
    got, expected = (outcome(getattr(each, name), args, keywords) for each in (ours, theirs))
    assert got[1] == expected[1]
    results = [r if isinstance(r, tuple) else (r,) for r in (got[0], expected[0])]
    for one, other in zip(*results, strict=True):
        if isinstance(other, np.ndarray):
            np.testing.assert_allclose(one, other, rtol=1e-9, atol=1e-12, strict=True)
        else:
            assert isinstance(one, bool if isinstance(other, bool) else float)
            assert one == pytest.approx(other, rel=1e-9, abs=1e-12, nan_ok=True)
    return got[0]


def some_weights(random, rows):
    """Sums of these are exact, so that scikit-learn drops the same points."""
    return random.choice([0, 0.25, 1, 1, 3], rows) if random.random() < 0.5 else None


def binary_rows(random):
    rows = random.integers(1, 40)
    spelling = np.array(SPELLINGS[random.integers(len(SPELLINGS))])
    labels = spelling[(random.random(rows) < random.choice([0.1, 0.5, 0.9])).astype(int)]
    scores = random.integers(-5, random.choice([-3, 5, 100]), rows)
    scores = [scores, scores / 7, (scores / 7).astype("f4"), scores > 0][random.integers(4)]
    return labels, scores, some_weights(random, rows), spelling.tolist()


def probabilities(random, rows, classes):
    raw = random.integers(1, 5, (rows, classes))
    return np.asarray(raw / raw.sum(axis=1, keepdims=True), order=random.choice(["C", "F"]))


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures_are_the_same(name):
    def shape(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    home = sklearn.calibration if name == "calibration_curve" else theirs
    assert shape(getattr(ours, name)) == shape(getattr(home, name))


@settings(max_examples=120)
@given(randoms, paths, st.booleans())
def test_curves_agree(random, path, drop):
    labels, scores, weights, spelling = binary_rows(random)
    keywords = {"sample_weight": weights, "pos_label": [None, *spelling][random.integers(3)]}
    with on_path(path if path != "spill" else "threads and blocks"):
        agree("confusion_matrix_at_thresholds", labels, scores, **keywords)
        for name in CURVES:
            agree(name, labels, scores, drop_intermediate=drop, **keywords)


@given(randoms, paths, st.sampled_from([None, 0.05, 0.5, 1]))
def test_binary_areas_agree(random, path, max_fpr):
    labels, scores, weights, spelling = binary_rows(random)
    with on_path(path):
        agree("average_precision_score", labels, scores, sample_weight=weights)
        agree("average_precision_score", labels, scores, pos_label=spelling[0])
        agree("roc_auc_score", labels, scores, sample_weight=weights)
        agree("roc_auc_score", labels, scores, max_fpr=max_fpr)


@given(randoms, st.sampled_from([None, "macro", "weighted", "micro", "samples"]), st.booleans())
def test_multiclass_areas_agree(random, average, listed):
    rows, count = random.integers(6, 30), random.integers(3, 6)
    classes = np.array([list("abcde"), [-3, 0, 2, 9, 10**9], range(5)][random.integers(3)][:count])
    labels, scores = random.choice(classes, rows), probabilities(random, rows, count)
    keywords = {"average": average, "sample_weight": some_weights(random, rows)}
    agree("average_precision_score", labels, scores, **keywords)
    for method in ("ovr", "ovo"):
        given_labels = classes if listed else None
        agree("roc_auc_score", labels, scores, multi_class=method, labels=given_labels, **keywords)


@settings(max_examples=60)
@given(randoms, st.sampled_from([None, "macro", "weighted", "micro", "samples"]))
def test_multilabel_areas_agree(random, average):
    rows, count = random.integers(2, 10), random.integers(2, 6)
    labels = (random.random((rows, count)) < 0.5).astype(random.choice(["?", "i8", "f8"]))
    scores, weights = probabilities(random, rows, count), some_weights(random, rows)
    if weights is not None:
        weights[0] = 1
    agree("average_precision_score", labels, scores, average=average, sample_weight=weights)
    agree("roc_auc_score", labels, scores, average=average, sample_weight=weights)
    agree("roc_auc_score", labels, scores, average=average, max_fpr=0.3)


@given(randoms, st.sampled_from([None, "true", "pred", "all"]))
def test_confusion_matrices_agree(random, normalize):
    rows, count = random.integers(1, 30), random.integers(1, 6)
    pool = [list("abcde"), [-3, 0, 2, 9, 10**9], range(5), [True, False], [1.0, 0.0, 4.0]]
    classes = np.array(pool[random.integers(len(pool))])
    truth, predicted = random.choice(classes[:count], (2, rows))
    labels = random.permutation(classes)[:count] if random.random() < 0.5 else None
    weights = some_weights(random, rows) if random.random() < 0.7 else random.integers(0, 9, rows)
    keywords = {"labels": labels, "sample_weight": weights, "normalize": normalize}
    agree("confusion_matrix", truth, predicted, **keywords)


@given(randoms)
def test_the_metric_sees_the_same_rows_at_each_threshold(random):
    labels, scores, weights, _ = binary_rows(random)

    def fingerprint(y_true, y_pred, sample_weight=1, power=1):
        marks = (y_true == labels[0]) + 2 * y_pred
        return (marks * sample_weight) @ np.arange(len(y_pred)) ** power

    keywords = {"sample_weight": weights, "metric_params": {"power": 2}}
    agree("metric_at_thresholds", labels, scores, fingerprint, **keywords)


@given(randoms)
def test_trapezoids_agree(random):
    x, y = random.integers(0, 9, (2, random.integers(1, 8)))
    for points in (x, np.sort(x), np.sort(x)[::-1] / 3):
        agree("auc", points, y)


def test_many_rows_agree():
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 140_000)
    scores = random.random((len(labels), 3)) + 0.3 * np.eye(3)[labels]
    scores /= scores.sum(axis=1, keepdims=True)
    for name in [*CURVES, "roc_auc_score", "average_precision_score"]:
        assert agree(name, labels == 1, scores[:, 1]) is not True
    for method in ("ovr", "ovo"):
        assert agree("roc_auc_score", labels, scores, multi_class=method) > 0.7


@pytest.mark.parametrize(
    "column",
    [
        list,
        tuple,
        pl.Series,
        lambda values: np.array(values)[:, None],
        lambda values: np.ma.array(values),
        lambda values: np.array(values).astype(np.array(values).dtype.newbyteorder()),
        lambda values: np.array(values, "f2"),
        lambda values: pd.Series(values).convert_dtypes(),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pd.Series(values, index=np.argsort(values)),
        pd.DataFrame,
    ],
)
def test_columns_of_any_kind_pair_by_position(column):
    labels, scores = column([0, 1, 1, 0, 1]), column([0.125, 0.5, 0.25, 0.375, 0.375])
    assert ours.roc_auc_score(labels, scores) == 0.75
    assert ours.roc_curve(labels, scores)[2].tolist() == [np.inf, 0.5, 0.375, 0.25, 0.125]
    assert ours.confusion_matrix(labels, labels).tolist() == [[2, 0], [0, 3]]


Y, S = [0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8]
THREE, P = [0, 1, 2, 2], [[0.5, 0.25, 0.25]] * 4
OVR = {"multi_class": "ovr"}
REFUSALS = [
    ("roc_auc_score", (Y, S), {"sample_weight": [1, -1, 1, 1]}, "negative .* row 1"),
    ("confusion_matrix", (Y, Y), {"sample_weight": [1, 1, -1, 1]}, "negative .* row 2"),
    ("roc_curve", (Y, np.ma.array(S, mask=Y)), {}, "y_score has masked"),
    ("roc_auc_score", (np.ma.array(Y, mask=Y), S), {}, "y_true has masked"),
    ("roc_auc_score", (Y, [0, 1, np.nan, 2]), {}, "NaN, first in row 2"),
    ("roc_auc_score", (np.array(Y), np.array([0, np.inf, 1, 2])), {}, "infinity, first in row 1"),
    ("roc_auc_score", ([0, 1, np.nan, 1], S), {}, "y_true contains NaN"),
    ("roc_auc_score", (["a", None, "b", "a"], S), {}, "missing in row 1"),
    ("roc_auc_score", (["a", 1, "a", 1], S), {}, "mixes text and numbers"),
    ("roc_auc_score", (Y, list("1234")), {}, "must hold numbers"),
    ("roc_auc_score", (np.array(Y, "m8[D]"), S), {}, "numbers or text"),
    ("roc_auc_score", (np.array(Y, "m8[D]").astype(object), S), {}, "numbers or text"),
    ("roc_auc_score", (S, Y), {}, "continuous"),
    ("roc_auc_score", ([], []), {}, "empty"),
    ("roc_auc_score", (Y, S[:3]), {}, "inconsistent numbers of samples: y_score has 3 rows"),
    ("roc_auc_score", (Y, S), {"sample_weight": [0] * 4}, "every weight is zero"),
    ("roc_auc_score", (Y, [[0.5, 0.5]] * 4), {}, "must be one column"),
    ("roc_auc_score", (Y, S), {"max_fpr": 0}, "max_fpr=0"),
    ("roc_auc_score", (Y, S), {"average": "mean"}, "average='mean'"),
    ("roc_auc_score", (THREE, P), {}, "multi_class='ovr'"),
    ("roc_auc_score", (THREE, S), OVR, "a column for each of 3"),
    ("roc_auc_score", (Y, P), OVR, "a column for each of 2"),
    ("roc_auc_score", (THREE, np.ones((4, 3))), OVR, "add up to 1"),
    ("roc_auc_score", (THREE, P), {**OVR, "max_fpr": 0.5}, "max_fpr= is for two"),
    ("roc_auc_score", (THREE, P), {**OVR, "average": "samples"}, "average='samples'"),
    ("roc_auc_score", (THREE, P), {**OVR, "labels": [0, 2, 1]}, "must ascend"),
    ("roc_auc_score", (THREE, P), {**OVR, "labels": [0, 1, 1]}, "only once"),
    ("roc_auc_score", (THREE, P), {**OVR, "labels": [0, 1, 3]}, "holds 2, which is not in"),
    ("roc_auc_score", (THREE, P), {"multi_class": "ovo", "sample_weight": S}, "with 'ovo'"),
    ("roc_auc_score", (np.eye(4), P), {}, "a column for each of 4"),
    ("roc_auc_score", (np.eye(4) + 1, np.eye(4)), {}, "must hold indicators"),
    ("roc_auc_score", (2 * np.eye(4) - 1, np.eye(4)), {"average": "weighted"}, "not -1"),
    ("average_precision_score", (Y, S), {"pos_label": 2}, r"pos_label=2 is not among \[0, 1\]"),
    ("average_precision_score", (THREE, P), {"pos_label": 2}, "pos_label= is for two"),
    ("roc_curve", (THREE, S), {}, r"labels \[0, 1, 2\]: say which is positive"),
    ("roc_curve", (list("abab"), S), {}, "pos_label='b'"),
    ("roc_curve", (np.eye(4), S), {}, "a curve needs one"),
    ("roc_curve", (Y, S), {"drop_intermediate": "no"}, "True or False"),
    ("det_curve", ([1] * 4, S), {}, "needs two classes"),
    ("auc", ([0, 2, 1], [1, 1, 1]), {}, "rises and falls"),
    ("auc", ([0], [1]), {}, "two points"),
    ("confusion_matrix", (Y, list("abab")), {}, "mixes text and numbers"),
    ("confusion_matrix", (Y, Y), {"labels": [5]}, "at least one of"),
    ("metric_at_thresholds", (Y, S, "f1"), {}, "must be a function"),
]


@pytest.mark.parametrize(("name", "args", "keywords", "cause"), REFUSALS)
def test_a_refusal_names_its_cause(name, args, keywords, cause):
    with pytest.raises(InputError, match=cause):
        getattr(ours, name)(*args, **keywords)


def test_sparse_labels_are_a_type_error():
    with pytest.raises(TypeError, match="sparse"):
        ours.roc_auc_score(scipy.sparse.eye_array(3), np.eye(3))


def test_undefined_figures_warn_in_scikit_learns_category():
    with pytest.warns(UndefinedMetricWarning, match="Only one class"):
        assert np.isnan(ours.roc_auc_score([1, 1], [0.2, 0.3]))
    with pytest.warns(UndefinedMetricWarning, match="No negative"):
        assert np.isnan(ours.roc_curve([1, 1], [0.2, 0.3])[0]).all()
    with pytest.warns(UserWarning, match="No positive"):
        assert ours.average_precision_score([0, 0], [0.2, 0.3]) == 0


@pytest.mark.parametrize(
    ("scores", "dtype"),
    [
        (pd.Series(Y, dtype="Int64"), "i8"),
        (pd.Series(Y, dtype="Float32"), "f4"),
        (pd.Series(Y, dtype="boolean"), "?"),
        (np.array(Y, object), "f8"),
        (np.array(Y, np.longdouble), "f8"),
        (np.array(Y, ">f4"), "f4"),
    ],
)
def test_thresholds_have_the_documented_types(scores, dtype):
    for name in ("precision_recall_curve", "confusion_matrix_at_thresholds"):
        got, expected = (getattr(each, name)(Y, scores)[-1] for each in (ours, theirs))
        assert got.dtype == dtype
        assert got.tolist() == expected.tolist()


def test_a_det_curve_warns_of_a_class_without_weight():
    with pytest.warns(UndefinedMetricWarning, match="No negative"):
        assert np.isnan(ours.det_curve(Y, S, sample_weight=Y)[0]).all()


def test_a_numpy_matrix_is_read_as_an_array():
    labels, scores = (np.array(column)[:, None].view(np.matrix) for column in (Y, S))
    assert ours.roc_auc_score(labels, scores) == 0.75


def test_the_size_of_the_weights_does_not_matter():
    labels, scores = np.eye(3)[THREE], np.array([[3, 1, 2], [1, 1, 3], [2, 2, 2], [4, 0, 5]])
    expected = ours.roc_auc_score(labels, scores, average="weighted")
    for size in (1e-300, 1e-12, 1e300):
        got = ours.roc_auc_score(labels, scores, average="weighted", sample_weight=[size] * 4)
        assert got == pytest.approx(expected, rel=1e-12)


def test_unsigned_points_may_fall():
    assert ours.auc(np.array([2, 1, 0], "u1"), np.array([200, 200, 200], "u1")) == 400


WITHOUT_SKLEARN = """
import sys, warnings
sys.modules["sklearn"] = None  # any import of it now fails
from fastroc import boosting, metrics, scoring
y, s = [0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8]
assert metrics.roc_auc_score(y, s) == metrics.auc(*metrics.roc_curve(y, s)[:2]) == 0.75
assert abs(metrics.average_precision_score(y, s) - 5 / 6) < 1e-12
assert metrics.precision_recall_curve(y, s)[1].tolist() == [1, 1, 0.5, 0.5, 0]
assert metrics.det_curve(y, s)[0].tolist() == [0.5, 0.5, 0]
assert metrics.confusion_matrix_at_thresholds(y, s)[3].tolist() == [1, 1, 2, 2]
assert metrics.metric_at_thresholds(y, s, metrics.confusion_matrix)[0].shape == (4, 2, 2)
with warnings.catch_warnings(record=True) as caught:
    metrics.roc_auc_score([1, 1], [0.1, 0.2])
assert [w.category for w in caught] == [UserWarning]
assert not {"lightgbm", "xgboost", "pandas"} & set(sys.modules)
"""


def test_it_works_without_scikit_learn():
    done = subprocess.run([sys.executable, "-c", WITHOUT_SKLEARN], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
