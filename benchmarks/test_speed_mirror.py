"""The twins of scikit-learn's functions for classifiers, beside the originals."""

import functools

import numpy as np
import pandas as pd
import pytest
import sklearn.calibration
import sklearn.metrics
from racing import Faster
from scipy import sparse
from scores import ROWS

from fastroc import metrics

CLASSES = 10
NAMES = np.array([f"class {number}" for number in range(CLASSES)])
MACRO = {"average": "macro"}
# For each function: the columns that it takes, and its keywords.
CALLS = {
    "accuracy_score": ("labels", "predicted", {}),
    "balanced_accuracy_score": ("labels", "predicted", {}),
    "precision_score": ("labels", "predicted", MACRO),
    "recall_score": ("labels", "predicted", MACRO),
    "f1_score": ("is_positive", "is_flagged", {}),
    "fbeta_score": ("labels", "predicted", {"beta": 2, **MACRO}),
    "precision_recall_fscore_support": ("labels", "predicted", {}),
    "classification_report": ("labels", "predicted", {}),
    "multilabel_confusion_matrix": ("labels", "predicted", {}),
    "matthews_corrcoef": ("labels", "predicted", {}),
    "cohen_kappa_score": ("labels", "predicted", {}),
    "jaccard_score": ("labels", "predicted", MACRO),
    "log_loss": ("is_positive", "probability", {}),
    "brier_score_loss": ("is_positive", "probability", {}),
    "top_k_accuracy_score": ("labels", "matrix", {"k": 3}),
    "ndcg_score": ("grades", "lists", {"k": 5}),
    "calibration_curve": ("is_positive", "probability", {"n_bins": 10}),
}


@functools.lru_cache(maxsize=1)
def columns(rows):
    """For NDCG, the rows are items in lists of ten."""
    random = np.random.default_rng(0)
    labels, probability = random.integers(0, CLASSES, rows), random.random(rows)
    return {
        "labels": labels,
        "predicted": np.where(random.random(rows) < 0.7, labels, random.permutation(labels)),
        "is_positive": (random.random(rows) < probability).astype(int),
        "is_flagged": (probability > 0.5).astype(int),
        "probability": probability,
        "matrix": random.random((rows, CLASSES), np.float32),
        "grades": (labels // 3).reshape(-1, 10),
        "lists": probability.reshape(-1, 10),
    }


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("rows", [1000, ROWS])
def test_a_twin(race, name, rows):
    *names, keywords = CALLS[name]
    given = [columns(rows)[each] for each in names]

    def call(library):
        function = functools.partial(getattr(library, name), *given, **keywords)
        return (lambda: hash(function())) if name == "classification_report" else function

    for _ in range(100 if rows == 1000 else 0):  # so that the kernels are compiled
        call(metrics)()
    theirs = call(sklearn.calibration if name == "calibration_curve" else sklearn.metrics)
    race(
        f"`{name}`, {rows:,} rows",
        call(metrics),
        Faster("scikit-learn", 15),
        peers={"scikit-learn": theirs},
        calls=50 if rows == 1000 else 1,
        rounds=7 if rows == 1000 else 3,
    )


KINDS = {
    "numpy's text": lambda codes: NAMES[codes],
    "pandas' text": lambda codes: pd.Series(NAMES[codes]),
    "pandas' categories": lambda codes: pd.Series(pd.Categorical.from_codes(codes, NAMES)),
    "floats": lambda codes: codes.astype(float),
    "indicators": lambda codes: np.eye(CLASSES, dtype=int)[codes],
    "sparse indicators": lambda codes: sparse.csr_array(np.eye(CLASSES, dtype=int)[codes]),
}


@pytest.mark.parametrize(("name", "keywords"), [("accuracy_score", {}), ("f1_score", MACRO)])
@pytest.mark.parametrize("kind", KINDS)
def test_other_kinds_of_label(race, kind, name, keywords):
    given = [KINDS[kind](columns(ROWS // 10)[each]) for each in ("labels", "predicted")]
    race(
        f"`{name}`, {ROWS // 10:,} rows of {kind}",
        lambda: getattr(metrics, name)(*given, **keywords),
        Faster("scikit-learn", 1),
        peers={"scikit-learn": lambda: getattr(sklearn.metrics, name)(*given, **keywords)},
        rounds=3,
    )
