"""Paired, clustered and unpaired tests, and power, against slow twins and known answers."""

import math

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from strategies import datasets, on_path, paths

import fastroc
from fastroc import InputError, paired
from fastroc.inference.holm import holm

pytestmark = pytest.mark.kernels

COLUMNS = "model other auc other_auc difference low high z p_value p_adjusted test"
FIGURES = [{}, {"figure": "average_precision"}, {"figure": "partial_auc", "fpr": (0, 0.3)}]


def models(rows=300, seed=0):
    random = np.random.default_rng(seed)
    labels, user = np.arange(rows) % 3 == 0, random.integers(0, rows // 5, rows)
    a = labels + random.standard_normal(rows) + labels * random.standard_normal(rows)[user]
    b, c = (a + k * random.standard_normal(rows) for k in (0.5, 2))
    weights = {"counts": random.integers(0, 4, rows), "sampling": random.lognormal(0, 0.7, rows)}
    return {"y": labels, "a": a.round(1), "b": b, "c": c, "user": user, **weights}


def row_of(data, names=("a", "b"), **keywords):
    return fastroc.compare("y", list(names), data=pa.table(data), **keywords).to_pylist()[0]


def numbers(row):
    return [row[name] for name in COLUMNS.split()[2:-1]]


def error_of(row):
    return (row["high"] - row["low"]) / 2 / stats.norm.ppf(0.975)


def slow_deviations(labels, scores, weights):
    """Each row's placement less the AUC, in fractions, for the rows that weigh something."""
    rows = reference.rows_of(labels, scores, weights)
    auc, (pos, neg) = reference.auc(rows), reference.totals(rows)
    return [
        sum(v * reference.win(*(s, t)[:: 1 if y else -1]) for z, t, v in rows if z != y)
        / (neg if y else pos)
        - auc
        for y, s, _ in rows
    ]


def slow_variance(rows, deviations, kind, clusters):
    """The formulas as the papers give them; None where a class has too few units."""
    units = range(len(rows)) if clusters is None else clusters
    variance, sums = 0, []
    for label, mass in zip((True, False), reference.totals(rows), strict=True):
        own = [
            (u, w, d) for (y, _, w), u, d in zip(rows, units, deviations, strict=True) if y == label
        ]
        names = {u for u, _, _ in own}
        if clusters is None and kind != "sampling":
            if mass < 2:
                return None
            variance += sum(w * d * d for _, w, d in own) / mass / (mass - 1)
            continue
        squares = sum(sum(w for u, w, _ in own if u == name) ** 2 for name in names)
        if mass**2 / squares < 2 - 1e-9:  # two equal units must count, however they round
            return None
        sums.append({name: sum(w * d for u, w, d in own if u == name) / mass for name in names})
        variance += sum(x * x for x in sums[-1].values()) * len(names) / (len(names) - 1)
    if clusters is not None:
        count = len(set(clusters))
        variance += 2 * sum(x * sums[1].get(u, 0) for u, x in sums[0].items()) * count / (count - 1)
    return variance


@settings(max_examples=120)
@given(
    datasets(["float64", "int64"], most=30),
    st.sampled_from(["counts", "sampling"]),
    st.booleans(),
    st.sampled_from(["higher", "lower"]),
    paths,
)
def test_paired_variance_is_that_of_the_papers(data, kind, clustered, direction, path):
    random = np.random.default_rng(len(data.labels))
    other = np.where(random.random(len(data.labels)) < 0.5, data.scores, data.scores[::-1])
    user = random.integers(0, 9, len(other)) if clustered else None
    kept = slice(None) if data.weights is None else data.weights > 0
    first, second = (slow_deviations(data.labels, s, data.weights) for s in (data.scores, other))
    gaps = [a - b for a, b in zip(first, second, strict=True)]
    how = None if data.weights is None else kind, user[kept].tolist() if clustered else None
    expected, own = (slow_variance(data.rows, d, *how) for d in (gaps, first))
    keywords = {"sample_weight": data.weights, "weight_kind": kind, "direction": direction}
    with on_path(path):
        comparison = paired(data.labels, {"a": data.scores, "b": other}, cluster=user, **keywords)
        if expected is None:
            with pytest.raises(InputError, match="at least 2"):
                comparison.table()
            return
        (row,) = comparison.table(method="delong").to_pylist()
        interval = comparison.auc_interval("a")
        assert row["auc"] == interval.value == comparison.rocs["a"].auc()
    auc = reference.auc(data.rows)
    assert row["auc"] == pytest.approx(float(auc if direction == "higher" else 1 - auc), abs=1e-15)
    assert row["low"] < row["high"]
    if expected > 1e-12:
        reach = stats.norm.ppf(0.975) * math.sqrt(expected)
        arms = min(reach, 1 + row["difference"]), min(reach, 1 - row["difference"])
        found = row["difference"] - row["low"], row["high"] - row["difference"]
        assert found == pytest.approx(arms, rel=5e-9, abs=1e-15)
    if own > 1e-12:
        assert interval.std_error**2 == pytest.approx(float(own), rel=1e-8, abs=0)


@pytest.mark.parametrize("share", [0.02, 0.5, 0.98])
@pytest.mark.parametrize("decimals", [1, 9])
def test_ranks_by_row_agree_with_the_summary(share, decimals):
    random = np.random.default_rng(0)
    labels = random.random(5000) < share
    scores = (random.standard_normal(5000) + 2 * labels).round(decimals)
    found = fastroc.clustered_auc_interval(labels, scores, np.arange(5000))
    expected = fastroc.roc(labels, scores).auc_interval()
    assert found.value == expected.value
    assert (found.low, found.std_error) == pytest.approx((expected.low, expected.std_error), 1e-12)


def test_the_table_has_each_pair_or_each_model_against_the_baseline():
    data = pa.table(models())
    table = fastroc.compare("y", ["a", "b", "c"], data=data)
    assert table.column_names == COLUMNS.split()
    rows = {(row["model"], row["other"]): row for row in table.to_pylist()}
    assert list(rows) == [("a", "b"), ("a", "c"), ("b", "c")]
    first, second = fastroc.compare("y", ["a", "b", "c"], data=data, baseline="b").to_pylist()
    assert [(row["model"], row["other"]) for row in (first, second)] == [("a", "b"), ("c", "b")]
    assert (second["low"], second["z"]) == (-rows["b", "c"]["high"], -rows["b", "c"]["z"])
    assert table["p_adjusted"].to_pylist() == holm(table["p_value"].to_numpy()).tolist()


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6, 0.7])) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize(
    "how", [{}, {"cluster": "user"}, {"sample_weight": "sampling", "weight_kind": "sampling"}]
)
def test_models_that_rank_alike_do_not_differ_but_are_not_certain(figure, how):
    data = models()
    row = row_of({**data, "b": 2 * data["a"]}, resamples=50, **figure, **how)
    assert (row["difference"], row["z"], row["p_value"]) == (0, 0, 1)
    assert -0.1 < row["low"] == -row["high"] < -0.005


@pytest.mark.parametrize(("rows", "significant"), [(6, False), (60, True)])
def test_a_difference_without_variance_needs_enough_rows(rows, significant):
    labels = np.arange(rows) % 2 == 0
    row = row_of({"y": labels, "a": 1.0 * labels, "b": np.zeros(rows)})
    assert row["low"] < row["difference"] == 0.5 < row["high"]
    assert (row["p_value"] < 0.05) == (row["low"] > 0) == (row["z"] > 1.96) == significant
    perfect, constant = (fastroc.roc(labels, s) for s in (1.0 * labels, np.zeros(rows)))
    assert (fastroc.compare_unpaired(perfect, constant)["p_value"][0].as_py() < 0.05) == significant


@pytest.mark.parametrize("cluster", [None, "user"])
@pytest.mark.parametrize("kind", [None, "counts", "sampling"])
def test_paired_bootstrap_of_the_whole_area_agrees_with_delong(kind, cluster):
    data, how = models(900), {"cluster": cluster, "sample_weight": kind, "weight_kind": kind}
    expected = row_of(data, **how)
    found = row_of(data, figure="partial_auc", tpr=(0, 1), method="bootstrap", **how)
    assert found["difference"] == expected["difference"]
    assert error_of(found) == pytest.approx(error_of(expected), rel=0.07)


def test_paired_average_precision_agrees_with_a_plain_bootstrap():
    data, random = models(150), np.random.default_rng(0)
    classes, gaps = [np.flatnonzero(data["y"] == label) for label in (True, False)], []
    for _ in range(500):
        rows = np.concatenate([random.choice(own, len(own)) for own in classes])
        a, b = (fastroc.roc(data["y"][rows], data[m][rows]).average_precision() for m in "ab")
        gaps.append(a - b)
    row = row_of(data, figure="average_precision", method="bootstrap")
    assert row["auc"] == fastroc.roc(data["y"], data["a"]).average_precision()
    unseen_row = 1 / 50 / 8**0.5
    assert error_of(row) == pytest.approx(np.hypot(np.std(gaps), unseen_row), rel=0.1)


@pytest.mark.parametrize("figure", FIGURES)
def test_threads_do_not_change_a_comparison(figure):
    with on_path("threads and blocks"):
        one, three = (row_of(models(60), threads=n, resamples=64, **figure) for n in (1, 3))
    assert one == three


def test_copies_within_a_cluster_add_nothing():
    data = {**models(), "user": np.arange(300)}
    copied = {name: np.tile(column, 3) for name, column in data.items()}
    assert numbers(row_of(copied, cluster="user", method="delong")) == pytest.approx(
        numbers(row_of(data, method="delong")), rel=1e-12
    )


def test_clusters_may_be_of_any_type_and_come_from_files(tmp_path):
    data = models()
    expected, names = row_of(data, cluster="user"), [f"u{user}" for user in data["user"]]
    scores = {name: data[name] for name in "ab"}
    for cluster in (
        names,
        np.array(names),
        pl.Series(names, dtype=pl.Categorical),
        data["user"] / 2,
    ):
        assert fastroc.compare(data["y"], scores, cluster=cluster).to_pylist() == [expected]
    frame = pl.DataFrame({**data, "user": names})
    frame[:100].write_csv(tmp_path / "1.csv")
    frame[100:].write_csv(tmp_path / "2.csv")
    found = fastroc.compare("y", ["a", "b"], cluster="user", data=tmp_path)
    assert numbers(found.to_pylist()[0]) == pytest.approx(numbers(expected), rel=1e-12)


def test_one_pass_over_a_stream_gives_the_rocs_and_the_tests():
    data = models()
    data["b"][7] = math.nan
    batches = pa.table(data).to_batches(70)
    comparison = paired("y", ["a", "b"], data=iter(batches), missing="drop")
    roc, kept = comparison.rocs["a"], np.arange(300) != 7
    assert (roc.name, roc.rows, roc.dropped) == ("a", 299, 1)
    assert roc.auc_interval() == fastroc.roc(data["y"][kept], data["a"][kept]).auc_interval()
    assert comparison.table().to_pylist() == [row_of({k: v[kept] for k, v in data.items()})]


def test_a_comparison_does_not_follow_later_changes_to_the_columns():
    data = models()
    expected = row_of(data)
    comparison = paired(data["y"], {name: data[name] for name in "ab"})
    data["a"][:] = 0
    assert comparison.table().to_pylist() == [expected]
    assert comparison.rocs["a"].auc() == expected["auc"]


@pytest.mark.parametrize("cluster", [None, "user"])
def test_a_stream_past_the_memory_limit_gives_the_same_test(cluster):
    table = pa.table(models(100_000))
    stream, how = iter(table.to_batches(5000)), {"memory": "8MiB", "cluster": cluster}
    (found,) = fastroc.compare("y", ["a", "b"], data=stream, **how).to_pylist()
    assert numbers(found) == pytest.approx(numbers(row_of(table, cluster=cluster)), rel=1e-9)
    with pytest.raises(InputError, match=r"bootstrap.*8 MiB: raise memory='\d+MiB'.*'influence'"):
        row_of(table, figure="average_precision", method="bootstrap", **how)


@pytest.mark.parametrize(
    ("changes", "keywords", "message"),
    [
        ({}, {"names": ["a"]}, "at least two scores"),
        ({}, {"baseline": "c"}, "use 'a' or 'b'"),
        ({}, {"figure": "ks"}, "not known"),
        ({}, {"fpr": (0, 0.1)}, "needs figure='partial_auc'"),
        ({}, {"figure": "partial_auc"}, "one range"),
        ({}, {"figure": "average_precision", "resamples": 5}, "resamples=5"),
        ({}, {"level": 1}, "level=1"),
        ({}, {"sample_weight": "counts"}, "weight_kind"),
        ({"w": np.full(300, 1e308)}, {"sample_weight": "w", "weight_kind": "counts"}, "not finite"),
        ({"y": np.ones(300, bool)}, {}, "one class"),
        ({"y": np.arange(300) < 1}, {}, "at least 2 rows"),
        ({"a": np.full(300, np.nan)}, {"missing": "drop"}, "all 300 were dropped"),
        ({}, {"cluster": "y"}, "at least 2 effective clusters"),
        ({"user": [None, *range(299)]}, {"cluster": "user"}, "'user' is null"),
    ],
)
def test_bad_comparisons_are_refused(changes, keywords, message):
    with pytest.raises(InputError, match=message):
        row_of({**models(), **changes}, **keywords)


def test_unpaired_interval_ends_where_the_p_value_meets_the_level():
    one, other = (fastroc.roc(d["y"], d[m]) for d, m in ((models(60), "a"), (models(90, 1), "c")))
    (row,) = fastroc.compare_unpaired(one, other).to_pylist()
    (edge,) = fastroc.compare_unpaired(one, other, level=1 - row["p_value"]).to_pylist()
    assert list(row) == COLUMNS.split()
    assert min(abs(edge["low"]), abs(edge["high"])) < 1e-9
    with pytest.raises(InputError, match="expected a Roc"):
        fastroc.compare_unpaired(0.7, other)


@pytest.mark.parametrize("alternative", ["two-sided", "one-sided"])
@pytest.mark.parametrize(("aucs", "correlation"), [([0.7], None), ([0.8, 0.85], 0.6)])
def test_the_sample_size_has_the_power_asked_for(aucs, correlation, alternative):
    how = {"correlation": correlation, "alpha": 0.01, "alternative": alternative}
    size = fastroc.sample_size(*aucs, power=0.85, ratio=4, **how)
    assert size.negatives == 4 * size.positives
    assert fastroc.power(*aucs, **size._asdict(), **how) == pytest.approx(0.85, rel=1e-12)


def test_counts_plan_as_repeated_rows_do():
    data = models()
    repeated = pa.table({name: column.repeat(data["counts"]) for name, column in data.items()})
    counted = paired("y", ["c", "a"], data=pa.table(data), sample_weight="counts")
    expected = fastroc.sample_size(paired("y", ["c", "a"], data=repeated))
    assert fastroc.sample_size(counted, weight_kind="counts") == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: fastroc.power(0.7), "positives="),
        (lambda: fastroc.power(0.7, positives=10), "negatives="),
        (lambda: fastroc.sample_size(0.7, 0.8), "correlation="),
        (lambda: fastroc.sample_size(0.7, correlation=0), "second curve"),
        (lambda: fastroc.sample_size(0.5), "no sample is large enough"),
        (lambda: fastroc.sample_size(1), "no variance"),
        (lambda: fastroc.sample_size(70), "between 0 and 1"),
        (lambda: fastroc.sample_size(0.7, power=0.001), "any sample"),
        (lambda: fastroc.sample_size(0.99, 0.6, correlation=0.9), "varies more first"),
        (lambda: fastroc.power(paired("y", list("abc"), data=pa.table(models()))), "two scores"),
    ],
)
def test_studies_that_cannot_be_planned_are_refused(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_six_rows_are_no_surer_than_their_permutations_allow():
    scores = {"a": [6, 5, 4, 3, 2, 1], "b": [1, 2, 4, 3, 5, 6]}
    (row,) = fastroc.compare([1, 1, 1, 0, 0, 0], scores).to_pylist()
    assert row["low"] < 0.05 < row["high"] == 1
    assert row["p_value"] > 2 / 2**6
