"""pROC's and ROCR's answers on the example data, as data/answers_from_r.R wrote them."""

import json

import pytest
from folders import DATA

import fastroc

ANSWERS = json.loads((DATA / "answers_from_r.json").read_text())


def near(expected):
    values = list(map(float, expected)) if isinstance(expected, list) else expected
    return pytest.approx(values, rel=1e-9, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("model", ANSWERS["models"])
def test_one_model(cancer_csv, model):
    roc = fastroc.roc("diagnosis", model, data=cancer_csv, pos_label="malignant")
    expected, interval = ANSWERS["models"][model], roc.auc_interval(method="delong")
    assert roc.auc() == near(expected["auc"])
    assert interval.std_error**2 == near(expected["variance"])
    assert [interval.low, interval.high] == near(expected["interval"])
    assert roc.auc(max_fpr=0.2) == near(expected["partial_fpr"])
    assert roc.partial_auc(tpr=(0.8, 1), standardize=True) == near(expected["partial_tpr"])
    assert [roc.best_threshold().tp, roc.best_threshold().fp] == expected["youden"]
    assert roc.rmse() == near(expected["rmse"])
    assert roc.convex_hull().tpr.tolist() == near(expected["hull_tpr"])
    table = roc.measures(*expected["measures"]).take(expected["points"])
    expected["measures"]["f"][0] = 0  # where no row is flagged, ROCR has NaN
    for name, values in expected["measures"].items():
        assert table[name].to_pylist() == near(values), name


def test_paired_tests(cancer_csv):
    models = list(ANSWERS["models"])
    table = fastroc.compare(
        "diagnosis", models, data=cancer_csv, pos_label="malignant", method="delong"
    )
    for found, expected in zip(table.to_pylist(), ANSWERS["paired"], strict=True):
        assert (found["model"], found["other"]) == (expected["model"], expected["other"])
        assert [found["z"], found["p_value"]] == near([expected["z"], expected["p_value"]])
