"""The gate's rules, and how often it and the intervals are right in seeded simulations."""

import numpy as np
import populations
import pytest
import simulation

import fastroc
from fastroc import InputError


def release(rows=40_000, **keywords):
    """The new model is as good as the old one, but for one country."""
    random = np.random.default_rng(0)
    labels, country = (
        random.random(rows) < 0.3,
        random.choice(4, rows, p=[0.6, 0.3, 0.0995, 0.0005]),
    )
    shared = labels + 0.9 * random.standard_normal(rows)
    new, old = shared + 0.4 * random.standard_normal((2, rows))
    new = new - 0.2 * labels * (country == 2)
    labels[country == 3] = False
    scores = {"new": 1 / (1 + np.exp(1.3 - new)), "old": 1 / (1 + np.exp(1.3 - old))}
    return fastroc.evaluate(labels, scores, each={"country": country}, baseline="old", **keywords)


def outcomes(verdict):
    return {(row["slice"], row["figure"]): row["passed"] for row in verdict.table.to_pylist()}


def test_a_slice_that_is_surely_worse_fails_and_comes_first():
    verdict = release().gate(margin=0.01)
    assert not verdict.passed
    first, second = verdict.table.to_pylist()[:2]
    assert verdict.failures.to_pylist() == [first, second]
    assert (first["slice"], second["slice"], first["check"]) == (
        "country=2",
        "country=2",
        "baseline",
    )
    assert first["value"] < second["value"] < second["high"] < second["limit"] == -0.01
    assert outcomes(verdict)["all", "auc"]
    assert outcomes(verdict)["country=3", "auc"] is None
    assert "country=2" in repr(verdict)


def test_small_slices_are_listed_as_not_judged():
    verdict = release().gate(margin=0.01, min_rows=5000)
    assert verdict.passed
    assert outcomes(verdict)["country=2", "auc"] is None
    assert verdict.table["note"][-1].as_py() == "not judged: fewer than 5,000 rows"


def test_with_confidence_each_slice_must_be_shown_to_be_good():
    result = release(figures="auc")
    verdict = result.gate(margin=0.2, confidence=0.95)
    assert verdict.failures["slice"].to_pylist() == ["country=3"]
    assert result.gate(margin=0.2, confidence=0.95, min_rows=100).passed
    bound = result.gate(minimum={"auc": 0.5}, margin={}, confidence=0.95).table.to_pylist()[1]
    assert bound["bound"] == pytest.approx(
        release(figures="auc", level=0.9).table["low"][0].as_py()
    )


def test_all_rows_are_judged_by_their_point_figures():
    labels = [0] * 5 + [1, 1]
    scores = {"new": [1, 2, 3, 4, 5, 2.5, 9], "old": [1, 2, 3, 4, 5, 3.5, 9]}
    result = fastroc.evaluate(labels, scores, figures="auc", baseline="old")
    assert [result.gate(margin=m).passed for m in (0.1, 0.099)] == [True, False]
    assert [result.gate({"AUC": m}, margin=1).passed for m in (0.7, 0.701)] == [True, False]


def test_each_figure_knows_what_is_better():
    figures = ["log_loss", "calibration_ratio", "mean_score", "fpr@threshold=0.5"]
    result = release(figures=figures)
    table = result.gate(maximum={"mean_score": 0.9}).table.to_pylist()
    rows = [row for row in table if (row["slice"], row["check"]) == ("country=2", "baseline")]
    assert {row["figure"] for row in rows} == set(figures) - {"mean_score"}
    assert {row["figure"]: row["passed"] for row in rows}["log_loss"] is False
    values = {(r["slice"], r["model"], r["figure"]): r["value"] for r in result.table.to_pylist()}
    new, old = (abs(values["country=2", model, figures[1]] - 1) for model in ("new", "old"))
    assert [r["value"] for r in rows if r["figure"] == figures[1]] == [pytest.approx(new - old)]
    assert not result.gate(maximum={"mean_score": 0.1}, margin={}).passed
    with pytest.raises(InputError, match="no margin"):
        result.gate(margin={"mean_score": 0.1})


@pytest.mark.parametrize(
    ("labels", "keywords", "asked", "message"),
    [
        ([0, 1, 0, 1], {}, {}, "nothing to check"),
        ([0, 1, 0, 1], {}, {"margin": 0.1}, "needs an evaluation with a baseline"),
        ([0, 1, 0, 1], {}, {"minimum": {"ks": 0.1}}, "was not evaluated"),
        ([0, 1, 0, 1], {}, {"minimum": {"auc": np.nan}}, "not a number"),
        ([0, 1, 0, 1], {}, {"minimum": 0.5}, "a number for each figure"),
        ([0, 1, 0, 1], {"level": None}, {"minimum": {"auc": 0.1}, "confidence": 0.9}, "level="),
        ([1, 1, 1, 1], {}, {"minimum": {"auc": 0.1}}, "cannot be judged on all rows .one class"),
    ],
)
def test_a_gate_that_cannot_judge_never_passes(labels, keywords, asked, message):
    with pytest.raises(InputError, match=message):
        fastroc.evaluate(labels, [1, 2, 3, 4], **keywords).gate(**asked)


@pytest.mark.parametrize(
    ("design", "figures"),
    [
        ("rows", ["auc", "average_precision"]),
        ("clusters", ["auc"]),
        ("rows", ["precision@threshold=0.3", "mcc@threshold=0.3"]),  # often 0/0 in a small slice
    ],
)
def test_200_slices_of_an_equally_good_model_seldom_fail(design, figures):
    """Far in the tail, where the coverage of a 95% interval proves nothing."""
    assert simulation.false_alarms(80, design, figures) <= 0.05


@pytest.mark.parametrize(
    ("population", "size"),
    [
        (populations.heavy_tails, 20),
        (populations.digits, 20),
        (populations.ratings, 20),
        (populations.uneven_clusters, 20),
        (populations.pareto_weights, 100),
        (populations.skewed, 100),
    ],
)
def test_intervals_cover_and_are_no_wider_than_they_need_be(population, size):
    """`benchmarks/simulate_coverage.py` has every cell. These samples are good to 2 points."""
    cells = simulation.cells(population, size, 800).values()
    coverage, _, width, power, plain_power, _ = np.array(list(cells)).T
    assert coverage.min() >= 0.9
    if size == 100:
        assert 0.94 <= coverage.mean() <= 0.965
        assert np.median(width) <= 1.1
        assert power.mean() >= 0.9 * plain_power.mean()


@pytest.mark.parametrize("step", [0.5, 0.2])
def test_ties_at_the_threshold_fail_no_slice_of_an_equal_model(step):
    """A tie's FPR is within noise of the target, so the threshold jumps by the whole tie."""
    random = np.random.default_rng(0)
    labels = random.random(400_000) < 0.3
    scores = {model: np.round((labels + random.standard_normal(400_000)) / step) for model in "ab"}
    by = {"k": np.arange(400_000) % 200}
    result = fastroc.evaluate(labels, scores, by=by, figures="recall@fpr=0.1", baseline="b")
    low, high = (result.differences[end].to_numpy() for end in ("low", "high"))
    assert np.mean((low <= 0) & (high >= 0)) >= 0.93
    assert set(result.gate().failures["slice"].to_pylist()) <= {"all"}


def test_rates_of_ten_positives_seldom_differ_far_in_the_tail():
    random = np.random.default_rng(0)
    labels = np.arange(400_000) % 2 == 0
    scores = {model: random.random(400_000) for model in "ab"}
    by = {"k": np.arange(400_000) // 20}
    result = fastroc.evaluate(labels, scores, by=by, figures="recall@threshold=0.5")
    assert np.mean(result.differences["p_value"].to_numpy() < 0.0025) <= 0.0025


def test_a_printed_verdict_counts_what_was_not_judged():
    result = fastroc.evaluate([0, 1, 1], [1, 2, 3], by={"k": [0, 0, 1]}, figures="auc")
    assert str(result.gate({"auc": 0.5}, min_rows=3)).split()[-3:] == ["3", "0", "2"]
