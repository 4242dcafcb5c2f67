import itertools

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import check_scoring, get_scorer, make_scorer, roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB

from fastroc import InputError, metrics
from fastroc.scoring import auc_scorer, recall_scorer

X, Y = make_classification(300, 5, flip_y=0.3, random_state=0)
WEIGHTS = np.random.default_rng(0).random(300) ** 3
METHODS = ("decision_function", "predict_proba")


def recall_at_a_fifth(y_true, y_score, pos_label=1, sample_weight=None):
    fpr, tpr, _ = roc_curve(
        y_true, y_score, pos_label=pos_label, sample_weight=sample_weight, drop_intermediate=False
    )
    return tpr[fpr <= 0.2].max()


@pytest.mark.parametrize("model", [LinearDiscriminantAnalysis(), GaussianNB()], ids=METHODS)
@pytest.mark.parametrize("names", [(0, 1), (2, 1), ("well", "sick"), (True, False)], ids=str)
def test_scorers_match_scikit_learns(model, names):
    labels = pd.Series(np.array(names)[Y])
    pairs = [
        (auc_scorer(), "roc_auc"),
        (auc_scorer(pos_label=min(names)), "roc_auc"),
        (auc_scorer(max_fpr=0.2), make_scorer(roc_auc_score, response_method=METHODS, max_fpr=0.2)),
        (
            recall_scorer(0.2, pos_label=names[1]),
            make_scorer(recall_at_a_fifth, response_method=METHODS, pos_label=names[1]),
        ),
    ]
    for pair in pairs:
        got, expected = (
            cross_val_score(model, X, labels, scoring=each, cv=2, error_score="raise")
            for each in pair
        )
        assert got == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("model", [LinearDiscriminantAnalysis(), GaussianNB()], ids=METHODS)
def test_company_and_order_change_no_score(model):
    labels = np.array(["ok", "fraud"])[Y]
    model.fit(X, labels)
    ours = [auc_scorer(), auc_scorer(max_fpr=0.2, pos_label="fraud")]
    ours += [recall_scorer(0.2, pos_label=label) for label in ("fraud", "ok")]
    # Two of scikit-learn's own that disagree on pos_label spoil each other, so they come singly.
    for_fraud = make_scorer(recall_at_a_fifth, response_method=METHODS, pos_label="fraud")
    for other in (get_scorer("roc_auc"), for_fraud):
        for pair in itertools.permutations([*ours, other], 2):
            scorers = dict(zip("abc", [*pair, other], strict=True))
            alone = {name: scorer(model, X, labels) for name, scorer in scorers.items()}
            assert check_scoring(model, scorers)(model, X, labels) == alone


def test_an_outlier_detector_is_scored_toward_the_positive_label():
    labels = np.where(np.abs(X).max(axis=1) > 2, -1, 1)
    model = IsolationForest(n_estimators=5, random_state=0).fit(X)
    scores = model.decision_function(X)
    for label in (-1, 1):
        got = auc_scorer(pos_label=label)(model, X, labels)
        assert got == pytest.approx(roc_auc_score(labels, scores), rel=1e-12)
        got = recall_scorer(0.2, pos_label=label)(model, X, labels)
        assert got == pytest.approx(recall_at_a_fifth(labels, label * scores, label), rel=1e-12)


def test_a_search_passes_weights_on_without_routing():
    scoring = {"ours": auc_scorer(), "theirs": "roc_auc"}
    grid = GridSearchCV(GaussianNB(), {}, scoring=scoring, refit=False, cv=2)
    results = grid.fit(X, Y, sample_weight=WEIGHTS).cv_results_
    assert results["mean_test_ours"] == pytest.approx(results["mean_test_theirs"], rel=1e-12)


def test_a_search_in_two_processes_routes_the_weights():
    def search(scoring, jobs, weighted=True):
        model = GaussianNB().set_fit_request(sample_weight=True)
        scoring = {k: s.set_score_request(sample_weight=weighted) for k, s in scoring.items()}
        grid = GridSearchCV(
            model, {"var_smoothing": [1e-9, 1]}, scoring=scoring, refit="auc", n_jobs=jobs, cv=3
        )
        results = grid.fit(X, Y, sample_weight=WEIGHTS).cv_results_
        return np.array([results[f"mean_test_{name}"] for name in scoring])

    ours = {"auc": auc_scorer(), "recall": recall_scorer(0.2)}
    recall = make_scorer(recall_at_a_fifth, response_method=METHODS)
    with sklearn.config_context(enable_metadata_routing=True):
        expected = search({"auc": get_scorer("roc_auc"), "recall": recall}, 1)
        assert search(ours, 2) == pytest.approx(expected, rel=1e-12)
        assert (search(ours, 1, weighted=False) != expected).all()


def test_more_classes_and_bad_limits_are_refused():
    labels = np.arange(300) % 3
    three, two = GaussianNB().fit(X, labels), GaussianNB().fit(X, Y)
    advised = make_scorer(metrics.roc_auc_score, response_method="predict_proba", multi_class="ovr")
    assert advised(three, X, labels) == pytest.approx(get_scorer("roc_auc_ovr")(three, X, labels))
    for make in (auc_scorer, recall_scorer):
        for model, truth in ((three, labels), (three, Y), (two, labels)):
            with pytest.raises(InputError, match=r"two classes.*make_scorer.*multi_class='ovr'"):
                make(max_fpr=0.2)(model, X, truth)
        with pytest.raises(InputError, match="max_fpr"):
            make(max_fpr=5)


def test_ridge_classifier_cv_needs_folds_since_it_hides_the_labels_without_them():
    labels, alphas = np.array(["well", "sick"])[Y], [1e-2, 1e2, 1e4]
    with pytest.raises(InputError, match="cv=5"):
        RidgeClassifierCV(alphas, scoring=auc_scorer()).fit(X, labels)
    ours, theirs = (
        RidgeClassifierCV(alphas, scoring=scoring, cv=5).fit(X, labels)
        for scoring in (auc_scorer(), "roc_auc")
    )
    assert (ours.alpha_, ours.best_score_) == (theirs.alpha_, pytest.approx(theirs.best_score_))
