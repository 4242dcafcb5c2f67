"""`roc_auc` along axes, and NaN where a class is lacking."""

import math

import numpy as np
import pandas as pd
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels


def in_a_loop(labels, scores, axes, weights=None, max_fpr=None):
    weights = np.ones(scores.shape) if weights is None else weights
    ends = range(-len(axes), 0)
    moved = [np.moveaxis(each, axes, ends) for each in np.broadcast_arrays(labels, scores, weights)]
    aucs = np.full(moved[0].shape[: -len(axes)], np.nan)
    for lane in np.ndindex(aucs.shape):
        y, s, w = (each[lane].ravel() for each in moved)
        kept = (y == y) & (s == s) & (y != 255)
        if len(set(y[kept])) == 2:
            aucs[lane] = roc_auc_score(y[kept], s[kept], sample_weight=w[kept], max_fpr=max_fpr)
    return aucs


@settings(max_examples=60)
@given(st.integers(0, 2**32).map(np.random.default_rng))
def test_any_axes_of_any_layout_give_what_a_loop_gives(random):
    shape = tuple(random.integers(1, 5, random.integers(1, 4)))
    axes = tuple(random.permutation(len(shape))[: random.integers(1, len(shape) + 1)].tolist())
    labels = random.choice([0, 1, 0, 1, 255, np.nan], shape)
    labels = labels if random.random() < 0.5 else np.nan_to_num(labels).astype("u1")
    scores = random.choice([0, 1, 2, 3, 4, np.nan], shape).astype(random.choice(["f8", "f2"]))
    labels, scores = (np.asarray(a, order=random.choice(["C", "F"])) for a in (labels, scores))
    weights = random.random(shape) if random.random() < 0.3 else None
    max_fpr = 0.4 if random.random() < 0.3 else None
    found = fastroc.roc_auc(
        labels,
        scores,
        axis=axes,
        max_fpr=max_fpr,
        sample_weight=weights,
        undefined="nan",
        missing="drop",
        ignore_label=255,
    )
    expected = in_a_loop(labels, scores, axes, weights, max_fpr)
    np.testing.assert_allclose(found, expected, atol=1e-12, strict=True)


@pytest.mark.parametrize("shape", [(70_000, 37), (9, 40_000), (3, 500, 200)])
def test_large_arrays_have_the_bits_of_single_calls(shape):
    random = np.random.default_rng(0)
    labels, scores = random.choice(np.int8([-1, 1]), shape), random.random(shape, np.float32)
    keywords = {"axis": -2, "undefined": "nan", "direction": "lower"}
    found = fastroc.roc_auc(labels, scores, **keywords)
    np.testing.assert_array_equal(found, fastroc.roc_auc(labels, scores, pos_label=1, **keywords))
    last = labels.reshape(-1, *shape[-2:])[-1, :, -1], scores.reshape(-1, *shape[-2:])[-1, :, -1]
    assert found.flat[-1] == fastroc.roc_auc(*last, direction="lower")


def test_one_column_of_labels_lies_along_the_axis_even_if_the_scores_are_square():
    labels, scores = np.array([0, 1, 1]), np.array([[1, 9, 5], [2, 8, 7], [3, 7, 1]])
    assert fastroc.roc_auc(labels, scores, axis=0).tolist() == [1, 0, 0.5]
    assert fastroc.roc_auc(labels, scores.T, axis=1).tolist() == [1, 0, 0.5]
    words = np.ma.array(["no", "yes", "yes"], mask=[0, 0, 1])
    found = fastroc.roc_auc(words, scores, axis=0, pos_label="yes", missing="drop")
    assert found.tolist() == [1, 0, 1]


def test_xarray_is_matched_by_names_and_keeps_its_coordinates():
    random = np.random.default_rng(0)
    coords = {"model": ["a", "b"], "time": range(30), "place": [10, 20, 30]}
    scores = xarray.DataArray(random.random((2, 30, 3)), coords)
    labels = (scores.sum("model") > 1).transpose("place", "time")
    found = fastroc.roc_auc(labels, scores, axis="time")
    expected = in_a_loop(labels.to_numpy().T, scores.to_numpy(), (1,))
    xarray.testing.assert_allclose(found, scores.mean("time").copy(data=expected))
    assert fastroc.roc_auc(labels, scores, axis=["time", "place"]).dims == ("model",)
    with pytest.raises(InputError, match="differ in their coordinates"):
        fastroc.roc_auc(labels.sortby("place", ascending=False), scores, axis="time")
    with pytest.raises(InputError, match="names 'day'"):
        fastroc.roc_auc(labels, scores, axis="day")


@pytest.mark.parametrize(
    ("labels", "keywords"),
    [
        ([1, 1], {}),
        ([0, 0], {"max_fpr": 0.5}),
        (["no", "no"], {"pos_label": "yes"}),
        ([0, 1], {"sample_weight": [0, 1]}),
        ([None, None], {"missing": "drop"}),
    ],
)
def test_a_group_that_lacks_a_class_is_nan_only_if_that_is_asked_for(labels, keywords):
    assert math.isnan(fastroc.roc_auc(labels, [1, 2], undefined="nan", **keywords))
    assert np.isnan(fastroc.roc_aucs(labels, {"a": [1, 2]}, undefined="nan", **keywords)).all()
    assert np.isnan(fastroc.roc_auc(labels, [[1, 2]], axis=1, undefined="nan", **keywords)).all()
    with pytest.raises(InputError):
        fastroc.roc_auc(labels, [1, 2], **keywords)


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
def test_a_task_that_lacks_a_class(kind):
    labels, scores = kind([[0, 1], [1, 1]]), kind([[1, 2], [3, 4]])
    np.testing.assert_array_equal(fastroc.roc_aucs(labels, scores, undefined="nan"), [1, np.nan])
    assert math.isnan(fastroc.roc_auc(labels, scores, average="macro", undefined="nan"))
    with pytest.raises(InputError, match="task '1'"):
        fastroc.roc_aucs(labels, scores)


@pytest.mark.parametrize(
    ("labels", "keywords", "cause"),
    [
        ([[0, 1], [1, 1]], {}, r"1 of the 2 AUCs lack a class, first at \[1\]"),
        ([[0, -1], [1, 1]], {"undefined": "nan"}, "label"),
        ([[0, 2], [1, 1]], {"undefined": "nan"}, "label"),
        ([[0, np.nan], [1, 1]], {"undefined": "nan"}, r"the cell \[0, 1\].*missing='drop'"),
        ([0, 1, 1], {}, "shapes do not fit"),
        ([0, 1], {"axis": 2}, "some of the 2 axes"),
        ([0, 1], {"axis": (0, -2)}, "each once"),
        ([0, 1], {"average": "macro"}, "neither average="),
        ([0, 1], {"undefined": "zero"}, "is not known"),
        (pd.DataFrame([[0, 1], [1, 0]]), {}, "use roc_aucs"),
    ],
)
def test_bad_input_is_refused(labels, keywords, cause):
    with pytest.raises(InputError, match=cause):
        fastroc.roc_auc(
            np.array(labels) if isinstance(labels, list) else labels,
            np.eye(2),
            **{"axis": 0, **keywords},
        )
