"""Budgets, values and costs; the calibration error; and the best that any threshold gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jackknife import rows_by, sample
from small_parts import on_route, routes

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels


def definitions(y, s, w, amount):
    """A budget flags whole ties, and never more than it allows."""

    def within(budget):
        return s >= min((t for t in s if w @ (s >= t) <= budget + 1e-9), default=np.inf)

    def best(merit):
        return max(merit(w @ (y & (s >= t)), w @ (~y & (s >= t))) for t in [*s, np.inf])

    pos, neg, cut, share = w @ y, w @ ~y, s >= 0.6, within(0.3 * w.sum())
    gaps = np.bincount((s * 15).astype(int), w * (y - s))
    return {
        "recall@flagged=0.3": w @ (y & share) / pos,
        "recall@top=7": w @ (y & within(7)) / pos,
        "value_recall@flagged=0.3": w @ (amount * y * share) / (w @ (amount * y)),
        "cost@flagged=0.3": w @ (amount * y * ~share + 5 * (~y & share)) / w.sum(),
        "value_recall@threshold=0.6": w @ (amount * y * cut) / (w @ (amount * y)),
        "cost@threshold=0.6": w @ (amount * y * ~cut + 5 * (~y & cut)) / w.sum(),
        "ece": np.abs(gaps).sum() / w.sum(),
        "best_f1": best(lambda tp, fp: 2 * tp / (tp + fp + pos)),
        "min_dcf@prior=0.2": -best(lambda tp, fp: -(0.2 * (1 - tp / pos) + 0.8 * fp / neg) / 0.2),
    }


def with_amounts(rows, seed=0):
    return sample(rows, seed) | {"amount": np.random.default_rng(seed).exponential(9, rows)}


MONEY = {"value": "amount", "cost_fn": "amount", "cost_fp": 5}


@settings(max_examples=15)
@given(routes, st.integers(0, 99), st.booleans())
def test_values_follow_their_definitions(route, seed, is_weighted):
    data = with_amounts(50, seed)
    weights = data["counts"] if is_weighted else np.ones(50)
    slices = {"all": weights, "k=0": weights * (data["k"] == 0)}
    expected = {
        name: definitions(data["y"], data["a"], w, data["amount"]) for name, w in slices.items()
    }
    given = {"sample_weight": "counts", "weight_kind": "counts"} if is_weighted else {}
    with on_route(route):
        result = fastroc.evaluate(
            "y", "a", data=data, by="k", figures=list(expected["all"]), **MONEY, **given
        )
    rows = rows_by(result.table, "slice", "figure")
    for name, own in expected.items():
        assert {figure: rows[name, figure]["value"] for figure in own} == pytest.approx(own)


@pytest.mark.parametrize("route", ["whole", "split"])
def test_errors_are_a_jackknifes(route):
    data = with_amounts(60)
    weights, columns = data["sampling"], (data["y"], data["b"])
    figures = list(definitions(*columns, weights, data["amount"]))[4:]
    up, down = (
        [
            definitions(*columns, weights + sign * step, data["amount"])
            for step in 1e-6 * np.diag(weights)
        ]
        for sign in (1, -1)
    )
    with on_route(route):
        result = fastroc.evaluate(
            "y",
            "b",
            data=data,
            figures=figures,
            sample_weight="sampling",
            weight_kind="sampling",
            **MONEY,
        )
    for row in result.table.to_pylist():
        slopes = (
            np.array([u[row["figure"]] - d[row["figure"]] for u, d in zip(up, down, strict=True)])
            / 2e-6
        )
        # The small-sample factors go by all rows or by a class, which has about 25.
        assert 1.008 < row["std_error"] / np.sqrt(slopes @ slopes) < 1.025, row["figure"]


def test_errors_at_a_budget_are_those_between_samples():
    """The threshold moves with the sample, which a jackknife of such a step cannot show."""
    random, count = np.random.default_rng(0), 400
    y = random.random(4000 * count) < 0.1
    data = {"y": y, "s": 1.5 * y + random.standard_normal(len(y)), "k": np.arange(len(y)) % count}
    data["amount"] = random.exponential(9, len(y))
    figures = ["precision@flagged=0.05", "value_recall@flagged=0.05", "cost@flagged=0.05"]
    table = (
        fastroc.evaluate("y", "s", data=data, by="k", figures=figures, **MONEY)
        .table[3:]
        .to_pandas()
    )
    by_figure = table.groupby("figure")
    np.testing.assert_allclose(by_figure["std_error"].mean(), by_figure["value"].std(), 0.1)


def test_each_model_takes_its_own_threshold_from_rows_and_from_summaries():
    data, thresholds = sample(200), {"a": 0.4, "b": 0.7}
    given = {
        "figures": ["recall@threshold", "cost@threshold"],
        "thresholds": thresholds,
        "cost_fn": 4,
    }
    expected = []
    for model, threshold in thresholds.items():
        table = fastroc.confusion(data["y"], data[model], threshold)
        expected += [table.recall, (table.fp + 4 * table.fn) / 200]
    kept = fastroc.summaries("y", ["a", "b"], data=data, by="k")
    for result in fastroc.evaluate("y", ["a", "b"], data=data, **given), kept.evaluate(**given):
        assert result.table["value"].to_pylist() == pytest.approx(expected)


def test_new_figures_of_a_summary_are_those_of_its_rows():
    data, figures = sample(300), ["ece", "best_f1", "min_dcf@prior=0.1", "precision@top=40"]
    ours = (
        fastroc.summaries("y", "a", data=data, by="k").evaluate(figures, by="k").table.to_pylist()
    )
    theirs = fastroc.evaluate("y", "a", data=data, by="k", figures=figures).table.to_pylist()
    assert ours == [pytest.approx(row) for row in theirs]


def test_a_function_may_say_what_is_better():
    def missed(roc):
        return 1 - roc.auc()

    data = sample(300) | {"noise": np.arange(300) % 7}
    missed.better = "lower"
    result = fastroc.evaluate("y", ["noise", "a"], data=data, figures=[missed], baseline="a")
    assert result.ranking("missed")["model"].to_pylist() == ["a", "noise"]
    assert (result.gate().outcome, result.gate(margin=0.5).outcome) == ("failed", "passed")
    assert "at most 0" in result.gate().to_markdown()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"figures": "value_recall@flagged=0.1"}, "give value="),
        ({"figures": "recall@threshold"}, "needs a threshold"),
        ({"figures": "recall@threshold", "thresholds": {"b": 1}}, "none for the model 'a'"),
        ({"figures": "cost@threshold=0.5", "cost_fp": -1}, "0 or more"),
        ({"figures": "cost@threshold=0.5", "cost_fp": "refund"}, "row 0 .* 0 or more"),
        ({"figures": "cost@overall_fpr=0.1", "cost_fp": "counts"}, "one cost for all rows"),
    ],
)
def test_what_does_not_fit_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        fastroc.evaluate("y", "a", data=sample(40) | {"refund": -np.ones(40)}, **given)


@pytest.mark.parametrize("missing", ["raise", "drop"])
def test_an_amount_may_be_blank_for_the_class_that_does_not_use_it(missing):
    y, s, amount = np.arange(200) % 5 == 0, *np.random.default_rng(0).random((2, 200))
    given = {"figures": ["value_recall@flagged=0.1", "cost@threshold=0.5"], "missing": missing}
    of_pos, of_neg = np.where(y, amount, np.nan), np.where(y, np.nan, amount)
    found = fastroc.evaluate(y, s, value=of_pos, cost_fn=of_pos, cost_fp=of_neg, **given)
    expected = fastroc.evaluate(y, s, value=amount, cost_fn=amount, cost_fp=amount, **given)
    assert found.table.equals(expected.table)
    with pytest.raises(InputError, match="NaN"):
        fastroc.evaluate(y, s, value=of_neg, figures="value_recall@flagged=0.1")


@pytest.mark.parametrize("keyword", ["value", "cost_fp", "cost_fn", "thresholds"])
def test_a_keyword_that_no_figure_uses_is_refused(keyword):
    with pytest.raises(InputError, match=f"{keyword}.* no figure uses it"):
        fastroc.evaluate([0, 1], [0, 1], **{keyword: 5})
