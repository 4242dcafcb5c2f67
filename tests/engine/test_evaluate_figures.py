"""Each value against the slice's own `Roc` and exact fractions; each error against an oracle."""

import math
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from jackknife import derivatives, rows_by, sample, smooth_figures
from scipy.special import ndtr, ndtri, stdtr
from small_parts import ROUTES, on_route, routes
from strategies import datasets

import fastroc
from fastroc import InputError
from fastroc.engine.slices import ranking

pytestmark = pytest.mark.kernels

ON_A_ROC = {
    "auc": lambda roc: roc.auc(),
    "average_precision": lambda roc: roc.average_precision(),
    "ks": lambda roc: roc.ks(),
    "gini": lambda roc: roc.gini(),
    "equal_error_rate": lambda roc: roc.equal_error_rate().value,
    "auc@fpr=0.3": lambda roc: roc.auc(max_fpr=0.3),
    "mcc@threshold=0.5": lambda roc: roc.confusion(0.5).mcc,
    "fnr@threshold=0.5": lambda roc: roc.confusion(0.5).fnr,
    "precision@fpr=0.25": lambda roc: roc.threshold_for(max_fpr=0.25).precision,
    "recall@fpr=0": lambda roc: roc.threshold_for(max_fpr=0).tpr,
    "accuracy@recall=0.5": lambda roc: roc.threshold_for(min_recall=0.5).accuracy,
    "fpr@recall=1": lambda roc: roc.threshold_for(min_recall=1).fpr,
}
EXACT = {
    "auc": reference.auc,
    "average_precision": reference.average_precision,
    "ks": reference.ks,
    "equal_error_rate": reference.equal_error_rate,
}


def or_none(figure, roc):
    try:
        value = figure(roc)
    except InputError:
        return None
    return None if math.isnan(value) else value


@settings(max_examples=40)
@given(datasets(["float64", "float16", "uint64"]), routes, st.sampled_from(["higher", "lower"]))
def test_a_value_is_that_of_the_slices_own_rows(data, route, direction):
    keys = np.random.default_rng(len(data.labels)).choice([0, 0, 0, 1, 2], len(data.labels))
    keywords = {"direction": direction, "weight_kind": "sampling"}
    with on_route(route):
        result = data.call(fastroc.evaluate, figures=list(ON_A_ROC), by={"k": keys}, **keywords)
        table = result.table.to_pylist()
    assert list(dict.fromkeys(row["k"] for row in table)) == [None, *sorted(set(keys))]
    for key in {row["k"] for row in table}:
        own = data if key is None else data.take(keys == key)
        roc = own.call(fastroc.roc, **keywords)
        for row in (row for row in table if row["k"] == key):
            expected = or_none(ON_A_ROC[row["figure"]], roc)
            assert row["rows"] == roc.rows
            assert row["positives"] == pytest.approx(roc.positives, rel=1e-12)
            if expected is None:
                assert (row["value"], row["low"]) == (None, None)
                assert row["note"]
                continue
            exact = data.weights is None
            assert row["value"] == (expected if exact else pytest.approx(expected, 1e-11, 1e-15))
            if row["figure"] in EXACT and direction == "higher":
                fraction = EXACT[row["figure"]](own.rows)
                assert row["value"] == pytest.approx(float(fraction), 1e-11, 1e-15)
            assert row["low"] is None or row["low"] <= row["value"] <= row["high"]


AT_ONE_PLACE = [
    "equal_error_rate",
    *(f"net_benefit@fpr={rate}" for rate in (0, 0.002, 0.1, 0.5, 1)),
    *(f"net_benefit@recall={rate}" for rate in (0, 0.3, 0.99, 1)),
    *("recall@fpr=0.25", "fpr@recall=0.5", "precision@overall_fpr=0.1"),
]


@pytest.mark.parametrize("route", ["whole", "split"])
@pytest.mark.parametrize(("shift", "share"), [(1, 0.3), (1, 0.01), (7, 0.3), (-7, 0.3)])
def test_sorting_only_near_a_threshold_gives_what_sorting_every_row_does(route, shift, share):
    random, keys = (
        np.random.default_rng(0),
        np.arange(60).repeat(np.geomspace(1, 900, 60).astype(int)),
    )
    labels = random.random(len(keys)) < share
    scores = 1 / (1 + np.exp(-shift * (labels - 0.5) - random.standard_normal(len(keys))))
    models = {"distinct": scores, "some ties": scores.round(3), "coarse": scores.round(1)}

    def tables(most_positives):
        with on_route(route, 60), mock.patch.object(ranking, "MOST_POSITIVES", most_positives):
            result = fastroc.evaluate(labels, models, figures=AT_ONE_PLACE, by={"k": keys})
        return result.table.to_pydict(), result.differences.to_pydict()

    np.testing.assert_equal(tables(1), tables(-1))


@pytest.mark.parametrize("route", ROUTES)
def test_a_mean_has_the_same_bits_for_tied_rows_together_and_one_by_one(route):
    random, keys = np.random.default_rng(0), np.arange(30).repeat(40)
    labels, scores = random.random(1200) < 0.3, random.choice(random.random(9), 1200)
    figures = ["brier", "log_loss", "mean_score"]
    with on_route(route, 3):
        table = fastroc.evaluate(labels, scores, figures=figures, by={"k": keys}).table
    for key, values in enumerate(table["value"].to_numpy().reshape(-1, 3).tolist(), -1):
        own = (keys == key) | (key < 0)
        roc, exact_sum = fastroc.roc(labels[own], scores[own]), sum(map(Fraction, scores[own]))
        assert values == [roc.brier(), roc.log_loss(), float(exact_sum / int(own.sum()))]


@pytest.mark.parametrize("score", [-np.finfo(float).max / 2, 1e-300, np.inf])
@pytest.mark.parametrize("weight", [None, 1e300, 1e-300])
def test_a_mean_of_extreme_scores_and_weights_stays_in_range(score, weight):
    how = {"sample_weight": weight and [weight] * 6, "figures": "mean_score", "level": None}
    table = fastroc.evaluate([0, 1] * 3, [score] * 6, **how).table
    assert table["value"].to_pylist() == [pytest.approx(score, rel=1e-15, abs=0)]


def variance_of(influence, labels, weights, kind, users, by_class):
    def factor(count):
        return count / (count - 1)

    sides = (labels, ~labels) if by_class else (np.ones(len(labels), bool),)
    if users is None and kind != "sampling":
        return sum(factor(weights[s].sum()) * (weights * influence**2)[s].sum() for s in sides)
    users = np.arange(len(labels)) if users is None else users
    sums = [np.bincount(users, weights * influence * side) for side in sides]
    own = sum(factor(len(set(users[side]))) * s @ s for side, s in zip(sides, sums, strict=True))
    return own + (2 * factor(len(set(users))) * sums[0] @ sums[1] if by_class else 0)


@pytest.mark.parametrize("kind", [None, "counts", "sampling"])
def test_an_error_is_that_of_the_infinitesimal_jackknife(kind):
    data = sample(130)
    weights = np.ones(130) if kind is None else data[kind]
    names = list(smooth_figures(data["y"], data["a"], weights))
    oracles = {}
    for name, rows in (("all", weights > 0), ("k=1", (weights > 0) & (data["k"] == 1))):
        columns = {m: (data["y"][rows], data[m][rows], weights[rows]) for m in "ab"}
        oracles[name] = (
            rows,
            {m: derivatives(*columns[m]) for m in "ab"},
            smooth_figures(*columns["a"]),
        )
    for route, cluster in ((r, c) for r in ROUTES for c in (None, "user")):
        how = {"cluster": cluster, "sample_weight": kind, "weight_kind": kind, "figures": names}
        with on_route(route):
            result = fastroc.evaluate("y", ["a", "b"], data=data, by="k", **how)
            table = rows_by(result.table, "slice", "model", "figure")
            gaps = rows_by(result.differences, "slice", "figure")
        for name, (rows, found, values) in oracles.items():
            design = data["y"][rows], weights[rows], kind, cluster and data["user"][rows]
            for number, figure in enumerate(names):
                own, gap = found["a"][figure], found["a"][figure] - found["b"][figure]
                errors = [variance_of(each, *design, number < 6) ** 0.5 for each in (own, gap)]
                ours = table[name, "a", figure]["std_error"], gaps[name, figure]["std_error"]
                assert table[name, "a", figure]["value"] == pytest.approx(values[figure], 1e-12)
                assert ours == pytest.approx(errors, rel=1e-5, abs=1e-9), (route, figure)


@pytest.mark.parametrize("cluster", [None, "user"])
@pytest.mark.parametrize("route", ROUTES)
def test_the_aucs_error_is_that_of_compare_at_any_memory_limit(route, cluster):
    data = sample(3000)
    data["user"] = np.minimum(np.arange(3000) % 700, 620)
    with on_route(route, scale=40):
        result = fastroc.evaluate("y", ["a", "b"], data=data, figures="auc", cluster=cluster)
    comparison = fastroc.paired("y", ["a", "b"], data=data, cluster=cluster)
    estimate, (test,) = comparison.auc_interval("a"), comparison.table().to_pylist()
    row, (gap,) = result.table.to_pylist()[0], result.differences.to_pylist()
    assert row["value"] == estimate.value
    for name in ("low", "high", "std_error"):
        assert row[name] == pytest.approx(getattr(estimate, name), rel=1e-12)
    (published,) = comparison.table(method="delong").to_pylist()
    assert gap["std_error"] == pytest.approx(published["difference"] / published["z"], rel=1e-10)
    assert gap["p_value"] == pytest.approx(test["p_value"], rel=1e-8)


def drawn(seed, clustered, rows=4000):
    random = np.random.default_rng(seed)
    labels, user = random.random(rows) < 0.4, np.arange(rows) // 8
    a = labels + random.standard_normal(rows) + random.standard_normal(rows // 8)[user] * clustered
    scores = {"a": a, "b": a + random.standard_normal(rows)}
    return {"y_true": labels, "scores": scores, "cluster": user if clustered else None}


def assert_errors_are_spreads(samples):
    """Each sample has its values and their errors. With 250, a spread is good to 4.5%."""
    values, errors = np.moveaxis(np.array(samples), 1, 0)
    spread, error = np.std(values, axis=0), np.sqrt(np.mean(np.square(errors), axis=0))
    varying = spread > 0.002  # the FPR of all rows at their own threshold hardly varies
    assert (~varying).sum() <= 3
    assert error[varying] == pytest.approx(spread[varying], rel=0.22)
    assert np.mean(error[varying] / spread[varying]) == pytest.approx(1, abs=0.06)


def values_and_errors(result, slices=1):
    tables = {"value": result.table, "difference": result.differences}
    both = [
        [t[c].to_numpy().reshape(slices, -1) for c in (n, "std_error")] for n, t in tables.items()
    ]
    return np.moveaxis(np.concatenate(both, axis=2), 1, 0)


@pytest.mark.parametrize("clustered", [False, True])
def test_an_error_at_a_quantile_is_the_spread_over_samples(clustered):
    """The jackknife fails for these."""
    figures = ["recall@fpr=0.1", "precision@fpr=0.1", "fpr@recall=0.8", "equal_error_rate"]
    by = {"sample": np.arange(500_000) // 2000}
    result = fastroc.evaluate(**drawn(0, clustered, 500_000), figures=figures, by=by)
    assert_errors_are_spreads(values_and_errors(result, 251)[1:])


@pytest.mark.parametrize(
    ("clustered", "figure"),
    [(False, "precision@overall_recall=0.8"), (True, "fpr@overall_fpr=0.1")],
)
def test_an_error_at_a_shared_threshold_is_the_spread_over_samples(clustered, figure):
    """Users lie in both slices, and move the threshold."""
    how = {"figures": figure, "by": {"k": np.arange(4000) % 4 > 0}}
    results = (fastroc.evaluate(**drawn(seed, clustered), **how) for seed in range(250))
    assert_errors_are_spreads([values_and_errors(result)[0] for result in results])


@pytest.mark.parametrize("how", [{}, {"cluster": "user"}, {"sample_weight": "counts"}])
def test_an_overall_threshold_is_the_deployed_one_on_every_route(how):
    data, figures = (
        sample(400),
        ["recall@overall_fpr=0.2", "recall@fpr=0.2", "npv@overall_recall=0.7"],
    )
    how = {**how, "weight_kind": "counts", "figures": figures, "by": "k"}
    expected = fastroc.evaluate("y", ["a", "b"], data=data, **how)
    table, weights = (
        rows_by(expected.table, "slice", "model", "figure"),
        data.get(how.get("sample_weight")),
    )
    assert table["all", "a", figures[0]] | {"figure": ""} == table["all", "a", figures[1]] | {
        "figure": ""
    }
    cut = fastroc.roc(data["y"], data["b"], sample_weight=weights).threshold_for(max_fpr=0.2)
    own = [c if c is None else c[data["k"] == 1] for c in (data["y"], data["b"], weights)]
    there = fastroc.confusion(*own[:2], cut.threshold, sample_weight=own[2])
    assert table["k=1", "b", figures[0]]["value"] == there.tpr
    for route in list(ROUTES)[1:]:
        with on_route(route, scale=4):
            found = fastroc.evaluate("y", ["a", "b"], data=data, **how)
            for ours, theirs in (
                (found.table, expected.table),
                (found.differences, expected.differences),
            ):
                assert ours["low"].to_pylist() == pytest.approx(theirs["low"].to_pylist(), rel=1e-9)


@pytest.mark.parametrize("route", ["whole", "split"])
def test_an_auc_against_the_background_is_that_of_the_rows_it_compares(route):
    data = sample(300)
    with on_route(route, scale=5):
        result = fastroc.evaluate(
            "y", ["a", "b"], data=data, figures=["bpsn", "bnsp"], by="k", cluster="user"
        )
    table, gaps = (
        rows_by(result.table, "k", "model", "figure"),
        rows_by(result.differences, "k", "figure"),
    )
    assert table[None, "a", "bpsn"]["value"] is None
    assert "outside" in table[None, "a", "bpsn"]["note"]
    for figure, used in (
        ("bpsn", (data["k"] == 2) != data["y"]),
        ("bnsp", (data["k"] == 2) == data["y"]),
    ):
        own = {name: column[used] for name, column in data.items()}
        expected = fastroc.evaluate("y", ["a", "b"], data=own, figures="auc", cluster="user")
        assert table[2, "a", figure]["value"] == fastroc.roc_auc("y", "a", data=own)
        assert table[2, "a", figure]["low"] == pytest.approx(expected.table["low"][0].as_py())
        assert gaps[2, figure]["p_value"] == pytest.approx(
            expected.differences["p_value"][0].as_py()
        )


def test_a_rocs_quick_intervals_are_those_of_evaluate():
    data = sample(500)
    for kind in (None, "counts", "sampling"):
        how = {"data": data, "sample_weight": kind, "weight_kind": kind}
        roc = fastroc.roc("y", "b", **how)
        estimates = {
            "auc": roc.auc_interval(),
            "average_precision": roc.average_precision_interval(),
            "auc@fpr=0.2": roc.partial_auc_interval((0, 0.2), standardize=True),
            "recall@fpr=0.2": roc.tpr_interval(0.2, interpolate=False),
            "fpr@recall=0.7": roc.fpr_interval(0.7, interpolate=False),
        }
        for row in fastroc.evaluate("y", "b", figures=list(estimates), **how).table.to_pylist():
            for name in ("value", "low", "high", "std_error"):
                assert getattr(estimates[row["figure"]], name) == pytest.approx(row[name], 1e-9)


@pytest.mark.parametrize(
    "ask",
    [
        lambda roc, **how: roc.partial_auc_interval((0.1, 0.4), **how),
        lambda roc, **how: roc.partial_auc_interval(tpr=(0.6, 0.9), standardize=True, **how),
        lambda roc, **how: roc.tpr_interval(0.2, **how),
        lambda roc, **how: roc.fpr_interval(0.7, **how),
    ],
)
def test_a_quick_interval_agrees_with_the_bootstrap(ask):
    roc = fastroc.roc("y", "a", data=sample(20_000))
    quick, slow = ask(roc), ask(roc, method="bootstrap")
    assert (quick.method, slow.method, quick.value) == ("influence", "bootstrap", slow.value)
    assert quick.std_error == pytest.approx(slow.std_error, rel=0.1)


@pytest.mark.parametrize(("scores", "direction"), [([-2, 3], "higher"), ([0.8, 0.3], "lower")])
def test_a_calibration_ratio_needs_probabilities_of_the_positive_class(scores, direction):
    result = fastroc.evaluate([0, 1], scores, figures="calibration_ratio", direction=direction)
    (row,) = result.table.to_pylist()
    assert row["value"] is None
    assert "not probabilities" in row["note"]


def test_the_log_loss_of_one_class_has_no_upper_bound():
    by = {"k": np.arange(40) < 10}
    table = fastroc.evaluate(
        np.arange(40) < 5, np.arange(1, 41) / 50, figures="log_loss", by=by
    ).table
    assert np.isinf(table["high"].to_numpy()).tolist() == [False, True, False]
    assert table["value"].null_count == 0


def test_a_difference_of_mean_scores_does_not_depend_on_their_zero():
    random = np.random.default_rng(0)
    labels, scores = random.random(500) < 0.3, random.standard_normal((2, 500))

    def bounds(offset):
        models = dict(zip("ab", scores + offset, strict=True))
        (row,) = fastroc.evaluate(labels, models, figures="mean_score").differences.to_pylist()
        return row["low"], row["high"], row["p_value"]

    assert bounds(1500) == pytest.approx(bounds(0))


def test_three_rows_of_constant_scores_have_their_own_mean_and_an_unsure_difference():
    result = fastroc.evaluate([0, 1, 0], {"a": [0.1] * 3, "b": [0.7] * 3}, figures="mean_score")
    assert result.table["value"].to_pylist() == [0.1, 0.7]
    assert result.table["note"][0].as_py() == "these rows show no variance"
    (row,) = result.differences.to_pylist()
    assert row["low"] < -0.6 < row["high"]
    assert row["p_value"] == pytest.approx(2 * stdtr(2, -3 * 8**0.5))  # from the unseen row alone


@pytest.mark.parametrize(
    ("positives", "negatives", "rate", "ends"),
    [
        (20, 20, "fpr", (0, 0.01)),
        (20, 200, "tpr", (0.99, 1)),
        (300, 300, "fpr", (0.1, 0.1001)),
        (200, 400, "tpr", (0.8, 0.805)),
    ],
)
def test_the_interval_of_a_narrow_partial_area_covers(positives, negatives, rate, ends):
    random, labels = np.random.default_rng(0), np.arange(positives + negatives) < positives
    rates = np.linspace(*ends, 2001)[1::2]
    truth = ndtr(1.4 + ndtri(rates) * (1 if rate == "fpr" else -1)).mean() * (ends[1] - ends[0])
    rocs = (fastroc.roc(labels, random.normal(1.4 * labels)) for _ in range(300))
    found = [roc.partial_auc_interval(**{rate: ends}) for roc in rocs]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.92


def test_a_very_narrow_partial_area_is_as_sure_as_the_curves_height_there():
    roc = fastroc.roc("y", "b", data=sample(20_000))
    area, height = roc.partial_auc_interval((0.1, 0.10001)), roc.tpr_interval(0.1)
    assert area.high - area.low == pytest.approx(1e-5 * (height.high - height.low), rel=0.02)


def test_a_ks_of_weighted_rows_does_not_pass_1():
    weights = np.random.default_rng(0).random(6000)
    how = {"sample_weight": weights, "by": {"k": np.arange(6000) // 6}, "level": None}
    labels = np.arange(6000) % 2
    table = fastroc.evaluate(labels, labels + weights / 2, figures="ks", **how).table
    assert table["value"].to_numpy().max() == 1


def test_a_wrong_number_in_a_name_is_not_called_a_flag():
    with pytest.raises(InputError) as error:
        fastroc.evaluate([0, 1], [1, 2], figures="auc@fpr=2")
    assert error.value.with_flags() == "in the figure 'auc@fpr=2', fpr must be between 0 and 1"


def test_notes_name_the_cause():
    random, rows = np.random.default_rng(0), np.arange(4000)
    labels, scores = rows % 4 == 0, random.random(4000)

    def notes(scores, figure, **more):
        return fastroc.evaluate(labels, scores, figures=figure, **more).table["note"].to_pylist()

    assert notes(scores, "auc", cluster=rows // 5) == [None]
    assert "a few large clusters" in notes(scores, "auc", cluster=np.maximum(rows, 1600))[0]
    assert notes(scores, "log_loss", by={"y": labels})[1].startswith("one class: a row of the")
    assert notes(scores, "auc@fpr=0.0001") == ["too few negatives to place this range"]
    assert notes(scores, "ks", cluster=0 * rows) == ["too few clusters for an interval"]
    assert notes(0 * scores, "precision@fpr=0.01") == ["undefined: no row is flagged"]
    assert "few clusters" in notes(scores, "auc", cluster=rows // 200)[0]
    heavy = {"sample_weight": np.where(labels, 1, 30), "weight_kind": "sampling"}
    assert "each negative weighs much" in notes(scores, "average_precision", **heavy)[0]
    assert "few negatives are flagged" in notes(scores, "f1@threshold=0.9995", **heavy)[0]
    assert notes(scores, "f1@threshold=0.5", **heavy) == [None]
    assert "point the wrong way" in notes(scores - labels, "ks")[0]
