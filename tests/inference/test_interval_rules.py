"""Each interval and test, rebuilt from `docs/uncertainty.md`; and one answer by every route."""

import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from commands import CANCER, run_fixture  # noqa: F401
from folders import INPUTS
from jackknife import derivatives, rows_by, sample, smooth_figures
from scipy import stats
from small_parts import on_route

import fastroc
from fastroc import InputError
from fastroc.inference import student

SMALL_STUDY = INPUTS / "small_study.csv"
ROWS = {"data": CANCER, "pos_label": "malignant"}


@pytest.mark.parametrize("copies", [1, student.FEW_VALUES])
def test_students_distribution_is_scipys(copies):
    degrees = np.tile([1, 1.5, 2, 7.3, 9.99, 10, 12.5, 40, 1e3, 1e9, np.inf], copies)
    for level in 0.5, 0.95, 0.9999, 1 - 1e-12:
        expected = stats.t.isf((1 - level) / 2, degrees)
        assert student.quantile(level, degrees) == pytest.approx(expected, rel=1e-6)
    for t in -2, 0, 0.01, 2, 5, 12, 30:
        found = student.upper_tail(np.full(len(degrees), float(t)), degrees)
        assert found == pytest.approx(stats.t.sf(t, degrees), rel=1e-5, abs=0)


def kish(masses):
    return masses.sum() ** 2 / (masses**2).sum()


def wilson(p, n, t):
    reach = t * np.sqrt(p * (1 - p) / n + t**2 / 4 / n**2)
    return [(p + t**2 / 2 / n + side * reach) / (1 + t**2 / n) for side in (-1, 1)]


def degrees_of(u, w, m, e=0):
    return max(1, min(m - 1, 2 * w**2 / ((u**4).sum() - (u @ u) ** 2 / len(u) + e**2)))


@pytest.mark.parametrize("route", ["whole", "split"])
@pytest.mark.parametrize("cluster", [None, "user"])
@pytest.mark.parametrize("kind", [None, "sampling"])
def test_the_intervals_are_those_of_the_documented_rules(kind, cluster, route):
    data = sample(130)
    y, units = data["y"], np.unique(data["user"] if cluster else range(130), return_inverse=True)[1]
    w = np.ones(130) if kind is None else data["sampling"] * np.where(y, 1, 3)
    precision = "precision@threshold=0.6"
    values = {m: smooth_figures(y, data[m], w) for m in "ab"}
    slopes = {m: derivatives(y, data[m], w) for m in "ab"}
    flagged = {m: data[m] >= 0.6 for m in "ab"}
    for m in "ab":
        values[m][precision] = w @ (y & flagged[m]) / (w @ flagged[m])
        slopes[m][precision] = flagged[m] * (y - values[m][precision]) / (w @ flagged[m])
    heavier = max(w[own] @ w[own] / w[own].sum() for own in (y, ~y))

    def sizes(figure, model):
        among = {precision: [flagged[model]], "brier": [y | ~y], "log_loss": [y | ~y]}
        rows = among.get(figure, [y, ~y])
        m = min(kish(np.bincount(units, w * own)) for own in rows)
        r = min(kish(w * own) for own in rows)
        if figure == precision:
            return m, min(w @ flagged[model] / heavier, np.inf if cluster else r)
        return m, min(r, w @ y / heavier) if figure == "average_precision" else r

    figures = ["auc", "average_precision", "f1@threshold=0.6", "brier", precision, "log_loss"]
    how = {"sample_weight": kind and "w", "weight_kind": kind, "cluster": cluster}
    with on_route(route):
        result = fastroc.evaluate("y", ["a", "b"], data=data | {"w": w}, figures=figures, **how)
    table, gaps = rows_by(result.table, "model", "figure"), rows_by(result.differences, "figure")
    for figure in figures:
        u, other = (np.bincount(units, w * slopes[m][figure]) for m in "ab")
        (p, q), (m, r) = (values[m][figure] for m in "ab"), sizes(figure, "a")
        if figure == "log_loss":
            variance = u @ u * m / (m - 1)
            reach = stats.t.ppf(0.975, degrees_of(u, variance, m)) * variance**0.5
            expected = [p * np.exp(-reach / p), p * np.exp(reach / p)]
        elif figure == precision and not (kind or cluster):
            expected = wilson(p, m, stats.norm.ppf(0.975))
        else:
            n = (p * (1 - p) + 1 / (4 * r)) / (u @ u + 1 / (4 * r**2))
            expected = wilson(p, n, stats.t.ppf(0.975, m - 1))
        assert [table["a", figure][end] for end in ("low", "high")] == pytest.approx(expected, 1e-5)

        (m, r), u = np.minimum((m, r), sizes(figure, "b")), u - other
        e = ((max(p, q) if figure == "log_loss" else 1) / r) ** 2 / 8
        variance = u @ u * m / (m - 1) + e
        t = stats.t(degrees_of(u, variance, m, e), p - q, variance**0.5)
        found = [gaps[figure,][name] for name in ("low", "high", "p_value")]
        assert found == pytest.approx([*t.interval(0.95), 2 * min(t.cdf(0), t.sf(0))], 1e-4), figure


@pytest.mark.parametrize(("hits", "rows"), [(0, 9), (1, 1), (17, 20), (500, 100_000)])
def test_a_plain_rate_gets_wilsons_textbook_interval(hits, rows):
    labels, flags = np.ones(rows, bool), np.arange(rows) < hits
    (row,) = fastroc.evaluate(labels, flags, figures="recall@threshold=1").table.to_pylist()
    expected = stats.binomtest(hits, rows).proportion_ci(0.95, "wilson")
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected), rel=1e-12, abs=1e-15)


def test_a_model_that_is_worse_in_all_40_clusters_is_found():
    random = np.random.default_rng(0)
    y = random.random(40_000) < 0.3
    first = 4 * y + random.normal(size=40_000)
    scores = {"a": first, "b": first + 0.5 * random.normal(size=40_000)}
    result = fastroc.evaluate(y, scores, cluster=np.arange(40_000) // 1000)
    assert result.differences["p_value"].to_numpy().max() < 1e-10


@pytest.mark.parametrize("cluster", [None, np.arange(100_000) % 5000])
def test_the_cost_has_the_interval_of_the_error_rate(cluster):
    y, figures = np.arange(100_000) < 100, ["cost@threshold=3", "error@threshold=3"]
    scores = np.random.default_rng(0).normal(3 * y)
    result = fastroc.evaluate(y, scores, figures=figures, cluster=cluster)
    cost, error = ((row["low"], row["high"]) for row in result.table.to_pylist())
    assert cost == pytest.approx(error, rel=1e-8)


def test_precision_covers_with_negatives_sampled_one_in_ten():
    random, sample_of = np.random.default_rng(0), np.arange(440_000) // 220
    y, figure = random.random(440_000) < 1 / 11, "precision@threshold=2.5"
    how = {"sample_weight": np.where(y, 1, 10), "weight_kind": "sampling", "by": {"k": sample_of}}
    table = fastroc.evaluate(y, random.normal(2.3 * y), figures=figure, **how).table
    truth = stats.norm.sf(0.2) / (stats.norm.sf(0.2) + 100 * stats.norm.sf(2.5))
    low, high = (table[end].drop_null().to_numpy()[1:] for end in ("low", "high"))
    assert len(low) > 1900
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93


@pytest.mark.parametrize("method", ["influence", "delong"])
@pytest.mark.parametrize("where", [None, {"nuclei": "large"}])
def test_one_question_has_one_p_value(run, where, method):
    models = ["logistic", "forest", "neighbours"]
    rows = {**ROWS, "where": where, "method": method}
    expected = fastroc.compare("diagnosis", models, **rows).to_pylist()[0]
    facts = {name: expected[name] for name in ("low", "high", "p_value", "p_adjusted", "test")}
    assert facts["test"] == {"influence": "paired t", "delong": "paired DeLong"}[method]
    line = f"compare CANCER --score {' --score '.join(models)} --method {method}"
    line += " --where nuclei=large" * bool(where)
    comparison = fastroc.paired("diagnosis", models, **ROWS, where=where)
    document = run(f"{line} --json").json
    for row in (
        comparison.table(method=method).to_pylist()[0],
        fastroc.evaluate("diagnosis", models, each="nuclei", **rows).differences.to_pylist()[0],
        document["comparisons"][0],
        document["differences"][0],
    ):
        assert {name: row[name] for name in facts} == facts
    printed = next(csv.DictReader(io.StringIO(run(f"{line} --format csv").out)))
    assert float(printed["p_adjusted"]) == pytest.approx(facts["p_adjusted"], rel=1e-12)
    assert printed["test"] == facts["test"]
    for flags in "", "--each nuclei", "--format markdown":
        text = run(f"{line} {flags}").out
        assert f"{facts['p_adjusted']:.4f}" in text
        assert f"P{facts['test'][1:]} test of auc" in text
    fastroc.report("diagnosis", models, "page.html", **rows)
    page = Path("page.html").read_text(encoding="utf-8")
    *_, p_adjusted, name = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["tests"][0]
    assert (p_adjusted, name) == (pytest.approx(facts["p_adjusted"], rel=1e-12), facts["test"])


def test_the_published_test_can_be_had_at_any_size(run):
    line = f"compare {SMALL_STUDY} --label case --score new --score old"
    assert "Paired t test" in run(line).out
    assert "DeLong" not in run(line).out
    published = run(f"{line} --method delong").out
    assert all(text in published for text in ("DeLong", "+0.006652 to +0.553533", "0.0447"))


def test_delong_is_for_the_auc_alone_and_needs_a_variance(run):
    data = sample(200) | {"same": sample(200)["a"] * 2}
    how = {"data": data, "method": "delong", "baseline": "a"}
    result = fastroc.evaluate("y", ["b", "same", "a"], **how)
    assert result.differences["test"].to_pylist() == ["paired DeLong", *["paired t"] * 3]
    published = fastroc.roc("y", "b", data=data).auc_interval(method="delong")
    assert result.table["low"][0].as_py() == pytest.approx(published.low, rel=1e-12)
    clustered = fastroc.compare("y", ["b", "a"], cluster="user", **how)
    assert clustered["test"].to_pylist() == ["paired DeLong-Obuchowski"]
    with pytest.raises(InputError, match="is for the AUC"):
        fastroc.evaluate("y", ["b", "a"], figures="brier", **how)
    with pytest.raises(InputError, match="tests the AUC"):
        fastroc.compare("y", ["b", "a"], figure="average_precision", **how)
    expected = fastroc.roc("diagnosis", "forest", **ROWS).auc_interval(method="delong")
    for flags in "", "--each nuclei":
        found = run(f"eval CANCER --score forest --method delong --json {flags}").json
        lows = found["scores"][0]["interval"]["low"], found["table"][0]["low"]
        assert lows == pytest.approx((expected.low, expected.low), rel=1e-12)


@pytest.mark.parametrize("method", ["influence", "delong"])
@pytest.mark.parametrize("figure", ["auc", "ks", "log_loss", "tpr@threshold=0.5", "tpr@fpr=0.2"])
@pytest.mark.parametrize("cluster", [None, "user"])
def test_a_slice_fails_just_where_its_printed_interval_leaves_the_limit(figure, cluster, method):
    """With one check of one slice, that is one-sided at 0.05: the end of a 90% interval."""
    data = sample(2000) | {"one": np.ones(2000, int), "user": np.arange(2000) // 4}
    how = {"by": "one", "cluster": cluster, "level": 0.9, "baseline": "a", "method": method}
    result = fastroc.evaluate("y", ["b", "a"], data=data, figures=list({figure, "auc"}), **how)
    value, gap = (
        rows_by(table, "slice", "model", "figure")["one=1", "b", figure]
        for table in (result.table, result.differences)
    )
    for asked in (
        {"minimum": {figure: value["high"]}, "margin": {}},
        {"maximum": {figure: value["low"]}, "margin": {}},
        {"margin": {figure: gap["low"] if figure == "log_loss" else -gap["high"]}},
    ):
        row = rows_by(result.gate(**asked).table, "slice")["one=1",]
        assert row["p_adjusted"] == pytest.approx(0.05, rel=1e-6)


def test_one_error_among_five_rows_does_not_refute_a_low_rate():
    labels, scores = np.zeros(1000, bool), np.arange(1000) % 250 == 0
    figure = "fpr@threshold=1"
    result = fastroc.evaluate(labels, scores, figures=figure, by={"k": np.arange(1000) // 5})
    assert result.gate(maximum={figure: 0.01}).passed
