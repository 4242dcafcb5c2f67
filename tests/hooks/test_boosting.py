"""The hooks inside the real LightGBM and XGBoost, through all four interfaces."""

import importlib
import pickle
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from fastroc import InputError, boosting

ROUNDS, PATIENCE = 200, 5
LIGHTGBM = {"objective": "binary", "metric": "None", "verbose": -1, "n_jobs": 1, "num_leaves": 4}
XGBOOST = {"objective": "binary:logistic", "max_depth": 2, "nthread": 1, "learning_rate": 0.2}


class Rows(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    groups: np.ndarray


def rows(seed, weighted=False):
    random = np.random.default_rng(seed)
    x = random.standard_normal((400, 6))
    y = (x.sum(axis=1) + random.standard_normal(400) > 0).astype(int)
    return Rows(x, y, random.integers(1, 9, 400) / 4 if weighted else None, random.choice(5, 400))


@pytest.fixture(scope="module")
def libraries(unavailable):
    try:
        return importlib.import_module("lightgbm"), importlib.import_module("xgboost")
    except ImportError as error:
        return unavailable(f"{error.name} is not installed")


# Each gives the values on the last set, the best round from 0, and that round's predictions.
def lightgbm_native(lgb, xgb, metric, train, valid):
    sets, history = [lgb.Dataset(r.x, r.y, weight=r.weights) for r in (train, valid)], {}
    callbacks = [lgb.early_stopping(PATIENCE, verbose=False), lgb.record_evaluation(history)]
    model = lgb.train(LIGHTGBM, sets[0], ROUNDS, sets, feval=metric.lightgbm, callbacks=callbacks)
    return history["valid_1"][metric.name], model.best_iteration - 1, model.predict(valid.x)


def lightgbm_sklearn(lgb, xgb, metric, train, valid):
    model = lgb.LGBMClassifier(n_estimators=ROUNDS, **LIGHTGBM).fit(
        train.x,
        train.y,
        eval_X=valid.x,  # here the training set would count for early stopping too
        eval_y=valid.y,
        eval_sample_weight=[valid.weights],
        eval_metric=metric.lightgbm_sklearn,
        callbacks=[lgb.early_stopping(PATIENCE, verbose=False)],
    )
    values = model.evals_result_["valid_0"][metric.name]
    return values, model.best_iteration_ - 1, model.booster_.predict(valid.x)


def xgboost_native(lgb, xgb, metric, train, valid):
    sets, history = [xgb.DMatrix(r.x, r.y, weight=r.weights) for r in (train, valid)], {}
    model = xgb.train(
        XGBOOST,
        sets[0],
        ROUNDS,
        evals=[(sets[0], "train"), (sets[1], "valid")],
        custom_metric=metric.xgboost,
        early_stopping_rounds=PATIENCE,
        evals_result=history,
        verbose_eval=False,
    )
    best = model.best_iteration
    return history["valid"][metric.xgboost_name], best, model[: best + 1].predict(sets[1])


def xgboost_sklearn(lgb, xgb, metric, train, valid):
    model = xgb.XGBClassifier(
        n_estimators=ROUNDS,
        eval_metric=metric.xgboost_sklearn,
        early_stopping_rounds=PATIENCE,
        **XGBOOST,
    )
    model = pickle.loads(pickle.dumps(model)).fit(
        train.x,
        train.y,
        eval_set=[train[:2], valid[:2]],
        sample_weight_eval_set=[train.weights, valid.weights],
        verbose=False,
    )
    values = model.evals_result()["validation_1"][metric.xgboost_name]
    return values, model.best_iteration, model.predict_proba(valid.x)[:, 1]


INTERFACES = [lightgbm_native, lightgbm_sklearn, xgboost_native, xgboost_sklearn]


def mean_by_group(valid, scores):
    weights = np.ones(len(scores)) if valid.weights is None else valid.weights
    members = [valid.groups == group for group in np.unique(valid.groups)]
    aucs = [roc_auc_score(valid.y[m], scores[m], sample_weight=weights[m]) for m in members]
    return np.average(aucs, weights=[weights[m].sum() for m in members])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("figure", ["partial", "recall", "groups"])
@pytest.mark.parametrize("fit", INTERFACES)
def test_early_stopping_keeps_the_highest_value(libraries, fit, figure, weighted):
    train, valid = rows(0, weighted), rows(1, weighted)  # equally long, with different groups
    metric = {
        "partial": boosting.partial_auc(0.2),
        "recall": boosting.recall_at_fpr(0.2),
        "groups": boosting.auc_by_group([(valid.y, valid.groups), (train.y, train.groups)]),
    }[figure]
    values, best, scores = fit(*libraries, metric, train, valid)
    fpr, tpr, _ = roc_curve(valid.y, scores, sample_weight=valid.weights, drop_intermediate=False)
    expected = {
        "partial": roc_auc_score(valid.y, scores, sample_weight=valid.weights, max_fpr=0.2),
        "recall": tpr[fpr <= 0.2].max(),
        "groups": mean_by_group(valid, scores),
    }[figure]
    assert best == np.argmax(values) > 0
    assert len(values) == best + 1 + PATIENCE
    assert values[best] == pytest.approx(expected, abs=1e-6)  # XGBoost keeps six decimals


@pytest.mark.parametrize("fit", INTERFACES)
def test_a_set_with_unknown_groups_is_refused(libraries, fit):
    train, valid = rows(0), rows(1)
    with pytest.raises(InputError, match="400 rows are not known"):
        fit(*libraries, boosting.auc_by_group([(train.y, train.groups)]), train, valid)
    with pytest.raises(InputError, match="no query groups"):
        fit(*libraries, boosting.auc_by_group(), train, valid)


FORMS = ["lightgbm", "lightgbm_sklearn", "xgboost", "xgboost_sklearn"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("fit", "right"), list(zip(INTERFACES, FORMS, strict=True)))
def test_a_wrong_form_is_refused_with_the_right_one(libraries, fit, right, weighted):
    metric = boosting.partial_auc(0.2)
    for wrong in [metric, *(getattr(metric, form) for form in FORMS if form != right)]:
        mixed_up = SimpleNamespace(**{right: wrong})
        with pytest.raises(InputError, match=rf"=metric\.{right}$"):
            fit(*libraries, mixed_up, rows(0, weighted), rows(1, weighted))
    with pytest.raises(InputError, match="one of its forms"):
        metric([0, 1], [0.2, 0.4])


def test_xgboosts_ranker_is_refused_and_its_native_twin_is_right(libraries):
    xgb, train = libraries[1], rows(0)._replace(groups=np.arange(400) // 40)
    evaluation = {"eval_set": [train[:2]], "eval_qid": [train.groups], "verbose": False}
    by_query = boosting.auc_by_group()
    for metric in (boosting.partial_auc(0.1), boosting.recall_at_fpr(0.1), by_query):
        for form in (metric.xgboost_sklearn, metric.xgboost, metric):
            ranker = xgb.XGBRanker(eval_metric=form, n_estimators=1, n_jobs=1)
            with pytest.raises(InputError, match=r"XGBRanker.*custom_metric=metric\.xgboost"):
                ranker.fit(train.x, train.y, qid=train.groups, **evaluation)
    matrix, history = xgb.DMatrix(train.x, train.y, qid=train.groups), {}
    settings = {**XGBOOST, "objective": "rank:pairwise"}
    watch = {"evals": [(matrix, "train")], "evals_result": history, "verbose_eval": False}
    model = xgb.train(settings, matrix, 2, custom_metric=by_query.xgboost, **watch)
    expected = mean_by_group(train, model.predict(matrix))
    assert history["train"][by_query.xgboost_name][-1] == pytest.approx(expected, abs=1e-6)


def test_queries_are_the_groups(libraries):
    lgb, xgb = libraries
    valid = rows(2)._replace(groups=np.repeat([0, 1, 2], [50, 150, 200]))
    sizes, scores, metric = [50, 150, 200], valid.x[:, 0], boosting.auc_by_group()
    expected = pytest.approx(mean_by_group(valid, scores), rel=1e-12)
    dataset = lgb.Dataset(valid.x, valid.y, group=sizes, params={"verbose": -1}).construct()
    assert metric.lightgbm(scores, dataset)[1] == expected
    assert metric.xgboost(scores, xgb.DMatrix(valid.x, valid.y, qid=valid.groups))[1] == expected
    weighted = xgb.DMatrix(valid.x, valid.y, group=sizes, weight=[4, 1, 2])
    expected = mean_by_group(valid._replace(weights=np.repeat([4, 1, 2], sizes)), scores)
    assert metric.xgboost(scores, weighted)[1] == pytest.approx(expected, rel=1e-12)

    ranker = lgb.LGBMRanker(n_estimators=2, metric="None", verbose=-1, n_jobs=1)
    evaluation = {"eval_X": valid.x, "eval_y": valid.y, "eval_group": [sizes]}
    ranker.fit(valid.x, valid.y, group=sizes, eval_metric=metric.lightgbm_sklearn, **evaluation)
    (history,) = ranker.evals_result_.values()
    expected = mean_by_group(valid, ranker.booster_.predict(valid.x))
    assert history[metric.name][-1] == pytest.approx(expected, rel=1e-12)


def test_sets_with_the_same_labels_are_told_apart_only_as_objects(libraries):
    one = rows(3)
    other = one._replace(groups=rows(4).groups)
    with pytest.raises(InputError, match="cannot be told apart"):
        boosting.auc_by_group([(r.y, r.groups) for r in (one, other)])
    matrices = [libraries[1].DMatrix(r.x, r.y) for r in (one, other)]
    metric = boosting.auc_by_group(zip(matrices, [one.groups, other.groups], strict=True))
    for matrix, each in zip(matrices, (one, other), strict=True):
        expected = mean_by_group(each, one.x[:, 0])
        assert metric.xgboost(one.x[:, 0], matrix)[1] == pytest.approx(expected, rel=1e-12)


def test_text_labels_are_known_after_a_classifier_encodes_them():
    valid = rows(5)
    metric = boosting.auc_by_group([(np.array(["no", "yes"])[valid.y], valid.groups)])
    value = metric.xgboost_sklearn(valid.y.astype("f4"), valid.x[:, 0])
    assert value == pytest.approx(mean_by_group(valid, valid.x[:, 0]), rel=1e-12)


def test_cross_validation_takes_a_tiny_rate(libraries):
    (lgb, xgb), train, metric = libraries, rows(0), boosting.partial_auc(1e-5)
    table = xgb.cv(XGBOOST, xgb.DMatrix(train.x, train.y), 2, custom_metric=metric.xgboost)
    assert table["test-auc_to_fpr_0.00001-mean"].min() > 0.49
    history = lgb.cv(LIGHTGBM, lgb.Dataset(train.x, train.y), 2, nfold=2, feval=metric.lightgbm)
    assert min(history["valid auc_to_fpr_0.00001-mean"]) > 0.49


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: boosting.partial_auc(0), "max_fpr"),
        (lambda: boosting.recall_at_fpr(2), "max_fpr"),
        (lambda: boosting.auc_by_group(mean="median"), "mean"),
        (lambda: boosting.auc_by_group(np.arange(4)), "must list pairs"),
        (lambda: boosting.auc_by_group([([0, 1], [7])]), "2 labels and 1 groups"),
    ],
)
def test_bad_settings_are_refused_before_training(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_xgboosts_distributed_training_is_refused(libraries, monkeypatch):
    xgb, train = libraries[1], rows(0)
    matrix = xgb.DMatrix(train.x, train.y)
    booster = xgb.train(XGBOOST, matrix, 1)
    monkeypatch.setattr(xgb.collective, "is_distributed", lambda: True)
    with pytest.raises(InputError, match="only its own rows"):
        booster.eval_set([(matrix, "train")], feval=boosting.partial_auc(0.1).xgboost)
