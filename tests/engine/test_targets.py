"""Many classes and tasks: values against scikit-learn, and errors against a jackknife."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jackknife import rows_by, smooth_figures
from sklearn import metrics
from small_parts import ROUTES, on_route, routes

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels

ANIMALS = ["cat", "dog", "owl"]
AVERAGES = ["macro", "weighted", "micro"]


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


def classes(rows, count=3, seed=0):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(rows) % (count + 1) % count)
    logits = 1.5 * np.eye(count)[truth] + random.standard_normal((rows, count))
    noise = random.standard_normal((rows, count))
    return truth, softmax(logits.round()), softmax(logits + noise), random


def cells(result, name="value"):
    table = result.table if name != "difference" else result.differences
    return {
        key: row[name] for key, row in rows_by(table, "slice", "target", "model", "figure").items()
    }


@settings(max_examples=12)
@given(routes, st.integers(0, 99), st.integers(3, 5), st.booleans())
def test_classes_have_scikit_learns_values(route, seed, count, is_weighted):
    truth, new, _, random = classes(40, count, seed)
    weights = random.integers(1, 4, 40) if is_weighted else None
    figures = [
        "auc",
        "average_precision",
        "precision",
        "recall",
        "f1",
        "accuracy",
        "log_loss",
        "mcc",
    ]
    with on_route(route):
        result = fastroc.evaluate(
            truth,
            new,
            classes=range(count),
            figures=figures,
            averages=AVERAGES,
            sample_weight=weights,
            weight_kind="counts",
        )
    ours, given = cells(result), {"sample_weight": weights}
    hot, said = np.eye(count)[truth], new.argmax(axis=1)
    for average in [*AVERAGES, None]:
        theirs = {
            "auc": metrics.roc_auc_score(hot, new, average=average, **given),
            "average_precision": metrics.average_precision_score(
                hot, new, average=average, **given
            ),
        }
        rates = metrics.precision_recall_fscore_support(
            truth, said, average=average, zero_division=0 if average else np.nan, **given
        )
        theirs |= zip(("precision", "recall", "f1"), rates, strict=False)
        for figure, expected in theirs.items():
            found = [
                ours["all", str(t), "score", figure]
                for t in ([average] if average else range(count))
            ]
            np.testing.assert_allclose(np.array(found, float), expected, 1e-12)
    assert [ours["all", "all", "score", name] for name in figures[5:]] == pytest.approx(
        [
            metrics.accuracy_score(truth, said, **given),
            metrics.log_loss(truth, new, **given),
            metrics.matthews_corrcoef(truth, said, **given),
        ]
    )


def test_top_accuracy_is_the_mean_over_the_orders_of_ties():
    truth, _, distinct, _ = classes(200, 5)
    scores = {"distinct": distinct, "tied": np.ones((200, 5))}
    found = cells(fastroc.evaluate(truth, scores, classes=range(5), figures="accuracy@top=2"))
    assert list(found.values()) == pytest.approx(
        [metrics.top_k_accuracy_score(truth, distinct), 0.4]
    )


SMOOTH = ["auc", "average_precision", "brier", "f1@threshold=0.6"]


def smooth_averages(labels, scores, weights):
    """`labels` has -1 for a hole."""
    each = [
        smooth_figures(y == 1, s, weights * (y >= 0))
        for y, s in zip(labels.T, scores.T, strict=True)
    ]
    flat = labels.T.ravel()
    micro = smooth_figures(flat == 1, scores.T.ravel(), np.tile(weights, len(each)) * (flat >= 0))
    values = np.array([[own[figure] for figure in SMOOTH] for own in each])
    weighted = np.average(values, 0, weights @ (labels == 1))
    return np.array([values.mean(axis=0), weighted, [micro[figure] for figure in SMOOTH]])


@pytest.fixture(scope="module")
def tasks():
    """With each row's influence on each average, for the rows of all and of one slice."""
    random = np.random.default_rng(1)
    shared = random.standard_normal((48, 1))
    labels = (random.standard_normal((48, 3)) + shared > [0.6, 0, 0.3]).astype(int)
    new, old = (1 / (1 + np.exp(-labels - shared - random.standard_normal((48, 3)))) for _ in "ab")
    labels[random.random(labels.shape) < 0.1] = -1
    rows = {
        "y": labels,
        "new": new.round(2).clip(0.01, 0.99),
        "old": old,
        "k": np.arange(48) % 4 > 0,
    }
    rows |= {"w": random.random(48) + 0.5, "user": random.integers(0, 20, 48)}

    def influences(model, weights):
        steps = 1e-5 * np.diag(weights)[weights > 0]
        up, down = (
            [smooth_averages(labels, rows[model], weights + s * d) for d in steps] for s in (1, -1)
        )
        return (np.array(up) - down) / 2e-5

    slices = {"all": rows["w"], "k=True": rows["w"] * rows["k"]}
    return rows, {
        name: (w, [influences(m, w) for m in ("new", "old")]) for name, w in slices.items()
    }


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("route", ROUTES)
def test_averages_over_tasks_with_holes_have_a_jackknifes_errors(tasks, route, clustered):
    rows, jackknife = tasks
    with on_route(route):
        result = fastroc.evaluate(
            rows["y"],
            {model: rows[model] for model in ("new", "old")},
            figures=SMOOTH,
            averages=AVERAGES,
            by={"k": rows["k"]},
            ignore_label=-1,
            sample_weight=rows["w"],
            weight_kind="sampling",
            cluster=rows["user"] if clustered else None,
        )
    table, differences = (
        rows_by(t, "slice", "target", "model", "figure") for t in (result.table, result.differences)
    )
    for name, (weights, (new, old)) in jackknife.items():
        units = (rows["user"] if clustered else np.arange(48))[weights > 0]

        def errors(influences, units=units):
            sums = np.array([influences[units == unit].sum(axis=0) for unit in set(units)])
            return np.sqrt((sums**2).sum(axis=0) * len(sums) / (len(sums) - 1))

        def ours(records, column, name=name):
            return [[records[name, a, "new", f][column] for f in SMOOTH] for a in AVERAGES]

        np.testing.assert_allclose(
            ours(table, "value"), smooth_averages(rows["y"], rows["new"], weights), 1e-12
        )
        np.testing.assert_allclose(ours(table, "std_error"), errors(new), 1e-5)
        np.testing.assert_allclose(ours(differences, "std_error"), errors(new - old), 1e-5)


@pytest.mark.parametrize("route", ["whole", "split"])
def test_figures_of_all_classes_have_a_jackknifes_errors(route):
    truth, new, _, _ = classes(45)
    said = new.argmax(axis=1)
    theirs = {
        "accuracy": lambda w: np.average(truth == said, weights=w),
        "log_loss": lambda w: np.average(-np.log(new[np.arange(45), truth]), weights=w),
        "mcc": lambda w: metrics.matthews_corrcoef(truth, said, sample_weight=w),
        "f1": lambda w: metrics.f1_score(truth, said, average="macro", sample_weight=w),
    }
    with on_route(route):
        found = cells(
            fastroc.evaluate(truth, new, classes=range(3), figures=list(theirs)), "std_error"
        )
    for figure, value in theirs.items():
        slopes = np.array([value(1 + d) - value(1 - d) for d in 1e-5 * np.eye(45)]) / 2e-5
        ours = found["all", "macro" if figure == "f1" else "all", "score", figure]
        assert ours == pytest.approx(np.sqrt(slopes @ slopes * 45 / 44), 1e-5)


def spread(roc):
    return roc.auc() - 0.5


@pytest.mark.parametrize("route", ["whole", "dealt", "spilled"])
def test_each_class_has_the_table_that_it_has_alone(route):
    truth, new, old, random = classes(60)
    figures = [
        "auc",
        "ks",
        "recall@fpr=0.2",
        "recall@overall_fpr=0.2",
        "ece",
        "cost@flagged=0.3",
        spread,
    ]
    shared = {
        "figures": figures,
        "by": {"k": random.integers(0, 2, 60)},
        "cluster": np.arange(60) // 2,
    }
    shared["cost_fn"] = random.random(60)
    with on_route(route):
        result = fastroc.evaluate(
            truth, {"new": new, "old": old}, classes=range(3), averages="micro", **shared
        )
    for target in range(3):
        alone = fastroc.evaluate(
            truth == target, {"new": new[:, target], "old": old[:, target]}, **shared
        )
        ours = result.table.to_pandas().query(f"target == '{target}'").drop(columns="target")
        pd.testing.assert_frame_equal(
            ours.reset_index(drop=True), alone.table.to_pandas(), check_dtype=False
        )
    flat = fastroc.evaluate(np.eye(3)[truth].ravel(), new.ravel(), figures=figures[3])
    (row,) = flat.table.to_pylist()
    micro = rows_by(result.table, "slice", "target", "model", "figure")[
        "all", "micro", "new", figures[3]
    ]
    assert (micro["value"], micro["low"], micro["note"][:11]) == (row["value"], None, "no interval")


def test_a_class_that_a_slice_lacks_is_left_out_of_its_mean():
    truth, new, _, _ = classes(300)
    result = fastroc.evaluate(
        truth, new, classes=range(3), by={"k": (truth < 2) & (np.arange(300) < 200)}, figures="auc"
    )
    rows = rows_by(result.table, "slice", "target")
    assert rows["k=True", "2"]["value"] is None
    assert rows["k=True", "macro"]["value"] == pytest.approx(
        (rows["k=True", "0"]["value"] + rows["k=True", "1"]["value"]) / 2
    )
    assert "left out of the mean" in rows["k=True", "macro"]["note"]
    assert rows["k=True", "macro"]["low"] is not None
    assert rows["all", "macro"]["note"] is None


def test_a_mean_of_biased_figures_has_no_interval_but_its_difference_has():
    random = np.random.default_rng(0)
    labels = random.random((600, 50)) < 0.05
    scores = {model: labels + random.standard_normal(labels.shape) for model in ("new", "old")}
    result = fastroc.evaluate(labels, scores, figures=["auc", "average_precision", "ks"])
    means = result.table[:3].to_pylist()
    assert [row["low"] is None for row in means] == [False, True, True]
    assert "biased" in means[1]["note"]
    assert result.differences[:3]["p_value"].null_count == 0


def test_every_way_to_give_a_model_means_the_same(tmp_path):
    truth, new, old, _ = classes(50)
    labels = np.array(ANIMALS)[truth]
    columns = {
        f"{m}_{c}": s[:, ANIMALS.index(c)]
        for m, s in (("new", new), ("old", old))
        for c in ANIMALS[::-1]
    }
    table = pa.table({"y": labels, "new": new.tolist(), "old": old.tolist(), **columns})
    pq.write_table(table, tmp_path / "rows.parquet")
    table.drop(["new", "old"]).to_pandas().to_csv(tmp_path / "rows.csv", index=False)
    patterns, names = {"new": "new_*", "old": "old_*"}, [f"new_{c}" for c in ANIMALS]
    expected = fastroc.evaluate(labels, {"new": new, "old": old}, classes=ANIMALS).table
    for data in table, table.to_pandas(), tmp_path / "rows.parquet", tmp_path / "rows.csv":
        ways = [patterns, patterns | {"new": names}]
        for scores in ways + [["new", "old"]] * (data is not None and "csv" not in str(data)[-4:]):
            assert fastroc.evaluate("y", scores, data=data, classes=ANIMALS).table == expected
    by_name = pd.DataFrame(new, columns=ANIMALS)[ANIMALS[::-1]]
    for one in new, new.tolist(), by_name, dict(by_name), pa.array(new.tolist()):
        found = fastroc.evaluate(labels, one, classes=ANIMALS).table["value"]
        assert (
            found.to_pylist()
            == expected.filter(pa.compute.field("model") == "new")["value"].to_pylist()
        )
    assert fastroc.evaluate("y", names, data=table, classes=ANIMALS).table["value"] == found


def test_every_way_to_give_tasks_means_the_same(tasks, tmp_path):
    rows, names = tasks[0], ["edema", "mass", "hernia"]
    labels = np.where(rows["y"] < 0, np.nan, rows["y"])
    frame = pd.DataFrame(labels, columns=[f"y_{name}" for name in names])
    frame[[f"p_{name}" for name in names[::-1]]] = rows["new"][:, ::-1]
    frame.to_csv(tmp_path / "rows.csv", index=False)
    lists = pa.table({"y": rows["y"].tolist(), "p": rows["new"].tolist()})
    pq.write_table(lists, tmp_path / "lists.parquet")
    found = [
        fastroc.evaluate(rows["y"], rows["new"], ignore_label=-1),
        fastroc.evaluate(labels, np.where(rows["y"] < 0, np.nan, rows["new"]), missing="drop"),
        fastroc.evaluate("y_*", "p_*", data=tmp_path / "rows.csv", missing="drop"),
        fastroc.evaluate(list(frame)[:3], {"m": "p_*"}, data=frame, missing="drop"),
        fastroc.evaluate("y", "p", data=lists, ignore_label=-1),
        fastroc.evaluate("y[*]", "p", data=tmp_path / "lists.parquet", ignore_label=-1),
    ]
    columns = ["value", "low", "high", "rows", "positives"]
    assert all(each.table.select(columns) == found[0].table.select(columns) for each in found)
    assert found[2].targets == ("y_edema", "y_mass", "y_hernia")


TRUTH, NEW, OLD, _ = classes(30)
HOT = np.eye(3, dtype=int)[TRUTH]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": NEW[:, :2]}, "3 classes, but 'score' has 2 column"),
        ({"scores": NEW.T}, "3 classes, but 'score' has 30 column"),
        ({"scores": {"a": NEW, "b": NEW[:, 0]}}, "3 classes, but 'b' has 1 column"),
        ({"scores": NEW[:-1]}, "lengths differ"),
        ({"scores": NEW[:, :, None]}, r"shape \(30, 3, 1\)"),
        ({"classes": [0, 1, 3]}, "label 2, which is not among classes"),
        ({"classes": [0, 1, "macro"]}, "need the name 'macro'"),
        ({"scores": np.log(NEW), "figures": "log_loss"}, "logits"),
        ({"scores": np.log(NEW), "figures": "brier"}, "logits"),
        ({"scores": pd.DataFrame(NEW, columns=["p_2", "p_1", "p_0"])}, "another order"),
        ({"y_true": HOT}, "one column that holds each row's class"),
        ({"y_true": HOT, "classes": None, "figures": "f1"}, "needs a threshold"),
        ({"y_true": HOT - np.eye(30, 3, dtype=int) * 2, "classes": None}, "-"),
        ({"y_true": np.where(np.eye(30, 3), np.nan, HOT), "classes": None}, "missing='drop'"),
        ({"pos_label": 1}, "each class takes its turn"),
        ({"averages": "mean"}, "not known"),
        ({"query": TRUTH}, "one column of labels"),
    ],
)
def test_what_does_not_fit_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        fastroc.evaluate(**{"y_true": TRUTH, "scores": NEW, "classes": range(3)} | change)


def test_a_gate_judges_each_class_as_a_slice():
    random = np.random.default_rng(0)
    truth = random.integers(0, 6, 6000)
    hot, noise = np.eye(6)[truth], random.standard_normal((6000, 6))
    scores = {"new": hot * [1.4, 1.4, 1.4, 1.4, 1.4, 0.6] + noise, "old": hot + noise}
    result = fastroc.evaluate(
        truth, scores, classes=range(6), baseline="old", figures=["auc", "accuracy"]
    )
    verdict = result.gate()
    assert [(row["target"], row["figure"]) for row in verdict.failures.to_pylist()] == [
        ("5", "auc")
    ]
    assert "| all | 5 | new | AUC minus old's |" in verdict.to_markdown()
    assert result.gate(margin=0.2).passed
    assert result.ranking()["model"][0].as_py() == "new"
    assert result.ranking(target=5)["model"][0].as_py() == "old"
    assert [label.get_text() for label in result.plot().get_yticklabels()] == ["macro", *"012345"]


def test_a_gate_fails_a_model_that_leaves_a_task_unscored():
    random = np.random.default_rng(0)
    labels = random.random((500, 4)) < 0.3
    old = labels + random.standard_normal(labels.shape)
    new = np.where((np.arange(500) < 50)[:, None] & (np.arange(4) == 2), np.nan, old + labels)
    result = fastroc.evaluate(labels, {"new": new, "old": old}, baseline="old", missing="drop")
    assert result.gate().failures["check"].to_pylist() == ["unscored"]
    assert result.table["rows"].to_pylist()[4::4] == [500, 500, 450, 500]


def test_gaps_are_those_of_each_target_alone():
    truth, new, _, random = classes(400)
    key = {"target": random.integers(0, 3, 400)}
    result = fastroc.evaluate(truth, new, classes=range(3), by=key, figures="auc")
    gaps = rows_by(result.gaps(), "target")
    (alone,) = fastroc.evaluate(truth == 1, new[:, 1], by=key, figures="auc").gaps().to_pylist()
    assert list(gaps) == [("macro",), ("0",), ("1",), ("2",)]
    assert gaps["1",] == pytest.approx(alone | {"target": "1"})
    assert result.keys == ("key_target",)


@pytest.mark.parametrize("blank", [slice(None), 0])
def test_a_gate_fails_a_model_that_leaves_a_rare_class_unscored(blank):
    truth = np.append(np.arange(3000) % 2, [2] * 25)
    old = softmax(np.eye(3)[truth] + np.random.default_rng(0).standard_normal((3025, 3)))
    new = old.copy()
    new[-25:, blank] = np.nan
    given = {"classes": range(3), "missing": "drop", "baseline": "old"}
    (row,) = fastroc.evaluate(truth, {"new": new, "old": old}, **given).gate().failures.to_pylist()
    assert (row["target"], row["note"]) == ("2", "it has no score for 25 of 25 positives")
    with pytest.raises(InputError, match="figure of each class"):
        fastroc.evaluate(truth, {"new": new, "old": old}, figures="accuracy", **given).gate()


def test_kappa_and_balanced_accuracy_are_those_of_many_classes():
    truth, new, _, _ = classes(150)
    result = fastroc.evaluate(truth, new, classes=range(3), figures=["kappa", "balanced_accuracy"])
    said, values = new.argmax(axis=1), cells(result)
    assert values["all", "all", "score", "kappa"] == pytest.approx(
        metrics.cohen_kappa_score(truth, said)
    )
    assert values["all", "macro", "score", "balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, said)
    )
    moved = [
        metrics.cohen_kappa_score(truth, said, sample_weight=1 + 1e-6 * row) for row in np.eye(150)
    ]
    slopes = (np.array(moved) - values["all", "all", "score", "kappa"]) / 1e-6
    error = cells(result, "std_error")["all", "all", "score", "kappa"]
    assert error == pytest.approx(np.sqrt(slopes @ slopes * 150 / 149), 1e-4)


def test_each_file_may_be_one_model_with_classes_or_amounts(tmp_path):
    truth, new, old, random = classes(90)
    shared = {"id": range(90), "y": truth, "is_0": truth == 0, "amount": random.random(90)}
    for name, scores in {"new": new, "old": old}.items():
        pd.DataFrame(shared | {f"p_{k}": scores[:, k] for k in range(3)}).to_parquet(
            tmp_path / f"{name}.parquet"
        )
    files = fastroc.model_files([tmp_path / "new.parquet", tmp_path / "old.parquet"], on="id")
    expected = fastroc.evaluate(truth, {"new": new, "old": old}, classes=range(3))
    assert cells(fastroc.evaluate("y", "p_*", data=files, classes=range(3))) == pytest.approx(
        cells(expected)
    )
    figure = "value_recall@flagged=0.2"
    found = fastroc.evaluate("is_0", "p_0", data=files, value="amount", figures=figure)
    alone = fastroc.evaluate(truth == 0, old[:, 0], value=shared["amount"], figures=figure)
    assert found.table["value"][1].as_py() == pytest.approx(alone.table["value"][0].as_py())
