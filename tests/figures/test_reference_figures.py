"""The answers of pROC, ROCR and scikit-learn in ../shared/reference, other than uncertainty."""

import json
import re

import numpy as np
import pyarrow.csv
import pytest

import fastroc

# Covered by the tests of uncertainty and of multiclass, or left out on purpose.
ELSEWHERE = r"delong|power|bootstrap|multiclass|mcneil\.se|venkatraman|^cal$"
LABELS = {
    "asah": ("outcome", "Poor"),
    "rocr_simple": ("label", 1),
    "rocr_xval": ("label", 1),
    "sampson": ("tie", 1),
}
CELLS = ("tp", "fp", "tn", "fn")


def roc_of(folder, name, score, **keywords):
    label, positive = LABELS[name]
    return fastroc.roc(label, score, data=folder / f"{name}.csv", pos_label=positive, **keywords)


def folds_of(folder):
    rows = pyarrow.csv.read_csv(folder / "rocr_xval.csv").to_pandas()
    return [fastroc.roc("label", "score", data=fold) for _, fold in rows.groupby("fold")]


def check_all(folder, name, answer):
    entries = json.loads((folder / f"{name}.json").read_text())["entries"]
    checked = [key for key in entries if not re.search(ELSEWHERE, key)]
    assert checked
    for key in checked:
        expected = entries[key]["value"]
        found = answer(key, expected)
        pairs = (
            [(found[k], expected[k]) for k in expected]
            if isinstance(expected, dict)
            else [(found, expected)]
        )
        for ours, theirs in pairs:
            np.testing.assert_allclose(ours, np.array(theirs, float), 1e-9, 1e-12, err_msg=key)


def as_coords(roc, table):
    """pROC lists points upward, at the midpoints between scores."""
    cuts = roc.curve().thresholds[1:].tolist()
    middles = dict(
        zip(
            [np.inf, *cuts], [np.inf, *np.convolve(cuts, [0.5, 0.5], "valid"), -np.inf], strict=True
        )
    )
    columns = table.to_pydict()
    columns["threshold"] = [middles[cut] for cut in columns["threshold"]]
    return {name: values[::-1] for name, values in columns.items()}


@pytest.mark.parametrize("name", ["asah", "sampson"])
def test_proc(shared_reference, name):
    def answer(key, expected):
        score, figure = key.split(".", 1)
        roc, names = roc_of(shared_reference, name, score), ("sensitivity", "specificity", *CELLS)
        if match := re.fullmatch(r"partial_(\w+?)_([\d.]+)_([\d.]+)\.(\w+)", figure):
            rate, low, high, form = match[1], float(match[2]), float(match[3]), match[4]
            limits = {"tpr": (low, high)} if rate == "sensitivity" else {"fpr": (1 - high, 1 - low)}
            return roc.partial_auc(**limits, standardize=form == "mcclish")
        if figure.startswith("best_"):
            weighted = {"rule": "cost", "cost_fn": 3, "prevalence": 0.2}
            best = roc.best_threshold(**weighted if "weighted" in figure else {"rule": figure[5:]})
            return as_coords(roc, roc.measures(*names, thresholds=[best.threshold]))
        if figure == "binormal":
            fit = roc.binormal()
            return {**fit._asdict(), "intercept": fit.a / fit.b, "slope": -1 / fit.b}
        return {
            "auc": roc.auc,
            "coords_all": lambda: as_coords(roc, roc.measures(*names)),
            "confusion_at_0.5": lambda: vars(roc.confusion(0.5)),
        }[figure]()

    check_all(shared_reference, name, answer)


def test_rocr(shared_reference):
    roc = roc_of(shared_reference, "rocr_simple", "score")
    special = {
        "cutoffs": roc.curve().thresholds,
        "rch": dict(zip("xy", roc.convex_hull(), strict=False)),
        "ecost": dict(zip("xy", roc.cost_curve(), strict=True)),
        "prbe": dict(zip("yx", roc.break_even(), strict=True)),
        "auc": roc.auc(),
        "aucpr": roc.average_precision("trapezoid"),
        "mxe": roc.log_loss(),
        "rmse": roc.rmse(),
    }

    def answer(key, expected):
        values = special[key] if key in special else roc.measures(key)[key].to_pylist()
        if key == "f":  # where no row is flagged it is 0, and ROCR has NaN
            assert values[0] == 0
            return [np.nan, *values[1:]]
        return values

    check_all(shared_reference, "rocr_simple", answer)


def test_rocr_folds(shared_reference):
    folds = folds_of(shared_reference)

    def answer(key, expected):
        if key == "fold_auc":
            return [fold.auc() for fold in folds]
        return dict(
            zip(
                ("fpr", "tpr", "sd"),
                fastroc.average_curves(folds, expected["fpr"], method="rocr"),
                strict=True,
            )
        )

    check_all(shared_reference, "rocr_xval", answer)


def test_scikit_learn(shared_reference):
    def answer(key, expected):
        name, score, figure = key.split(".", 2)
        figure, weighted, _ = figure.partition("_weighted_by_age")

        def of(roc):
            method = figure.removeprefix("fold_")
            return roc.auc(0.1) if method == "auc_max_fpr_0.1" else getattr(roc, method)()

        if figure.startswith("fold_"):
            return list(map(of, folds_of(shared_reference)))
        return of(roc_of(shared_reference, name, score, sample_weight="age" if weighted else None))

    check_all(shared_reference, "sklearn", answer)


def test_published(shared_reference):
    entries = json.loads((shared_reference / "published.json").read_text())["entries"]
    ratings = entries["hanley_mcneil.table"]["value"]
    counts = ratings["normal"] + ratings["abnormal"]
    roc = fastroc.roc([0] * 5 + [1] * 5, ratings["rating"] * 2, sample_weight=counts)
    textbook = fastroc.confusion(
        [0, 1, 0, 1], [0, 0, 1, 1], 1, sample_weight=[2536, 896, 1214, 2854]
    )

    def answer(key, expected):
        if key == "hanley_mcneil.table":
            table = roc.gains(5, by="width").to_pydict()
            columns = {"rating": "threshold", "normal": "negatives", "abnormal": "positives"}
            return {theirs: table[ours][::-1] for theirs, ours in columns.items()}
        if key == "textbook.table":
            return vars(textbook)
        return roc.auc() if key == "hanley_mcneil.auc" else textbook.measure(key.split(".")[1])

    check_all(shared_reference, "published", answer)
