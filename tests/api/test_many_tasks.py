"""A column of labels for each column of scores."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastroc
from fastroc import InputError

LABELS = np.array([[1, 0], [0, np.nan], [1, 1], [0, 0], [np.nan, 1], [0, 1]])
SCORES = np.array([[0.9, 0.2], [0.3, 0.5], [0.4, 0.7], [0.6, 0.4], [0.8, 0.3], [0.1, 0.9]])
FRAME = pd.DataFrame(np.hstack([LABELS, SCORES]), columns=["y1", "y2", "s1", "s2"])


def figures(labels, scores, data=lambda: None, **keywords):
    keywords["missing"] = "drop"
    means = (
        fastroc.roc_auc(labels, scores, average=average, data=data(), **keywords)
        for average in ("macro", "micro")
    )
    return [*fastroc.roc_aucs(labels, scores, data=data(), **keywords), *means]


@pytest.mark.parametrize(
    "make",
    [
        np.asarray,
        np.ndarray.tolist,
        np.ma.masked_invalid,
        pd.DataFrame,
        pl.DataFrame,
        lambda matrix: pa.array(matrix.tolist()),
        lambda matrix: dict(zip("ab", matrix.T, strict=True)),
    ],
)
def test_each_task_drops_its_own_gaps(make):
    assert figures(make(LABELS), make(SCORES)) == [5 / 6, 5 / 6, 5 / 6, 0.84]


def test_tasks_by_name(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False, na_rep="NA")
    for data in lambda: FRAME, lambda: tmp_path / "a.csv", lambda: iter([FRAME[:1], FRAME[1:]]):
        assert figures(["y1", "y2"], ["s1", "s2"], data) == [5 / 6, 5 / 6, 5 / 6, 0.84]
    lists = pa.table({"y": LABELS.tolist(), "s": SCORES.tolist()})
    assert figures("y", "s", lambda: lists) == [5 / 6, 5 / 6, 5 / 6, 0.84]


def test_frames_with_the_same_names_pair_up_by_name():
    labels, scores = (pd.DataFrame(m, columns=["a", "b"]) for m in (LABELS, SCORES))
    assert figures(labels[["b", "a"]], scores) == [5 / 6, 5 / 6, 5 / 6, 0.84]


def test_weights_act_as_repeats():
    repeats = np.array([1, 2, 3, 1, 2, 1])
    expected = figures(LABELS.repeat(repeats, 0), SCORES.repeat(repeats, 0))
    assert figures(LABELS, SCORES, sample_weight=repeats) == pytest.approx(expected, rel=1e-12)


def test_masks_of_any_shape():
    random = np.random.default_rng(0)
    masks, heat = random.random((3, 4, 5)) < 0.4, np.asfortranarray(random.random((3, 4, 5)))
    expected = fastroc.roc_auc(masks.ravel(), heat.ravel())
    assert fastroc.roc_auc(masks, heat, average="micro") == expected
    with pytest.raises(InputError, match=r"\(3, 4, 5\) and y_score \(5, 4, 3\)"):
        fastroc.roc_auc(masks, heat.T, average="micro")
    for call in fastroc.roc_auc, fastroc.roc_aucs, fastroc.roc:
        with pytest.raises(InputError, match="average='micro'"):
            call(masks, heat)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (LABELS, "row 4.*label of task '0' is NaN.*missing='drop'"),
        ([[0, 1], [1, 1]] * 3, "task '1': there is only one class"),
        (np.eye(6, 3), "3 columns, but the scores have 2"),
    ],
)
def test_an_error_names_the_task(labels, message):
    with pytest.raises(InputError, match=message):
        fastroc.roc_aucs(labels, SCORES)


def test_tasks_whose_names_cross_are_refused():
    with pytest.raises(fastroc.InputError, match="'b' would be paired with the scores 'c'"):
        fastroc.roc_aucs({"a": [0, 1], "b": [1, 0]}, {"b": [2, 1], "c": [1, 2]})
