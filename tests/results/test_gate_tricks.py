"""Ways in which a bad candidate might get past the gate, and the gate's three outcomes."""

import numpy as np
import pandas as pd
import pytest
from commands import run_fixture  # noqa: F401
from small_parts import ROUTES, on_route

import fastroc
from fastroc import InputError

NEW = "rows.csv --label y --score new"
BOTH = f"{NEW} --baseline old"


@pytest.fixture
def rows():
    """The new model is a little better. One country has under 1% of the rows."""
    random = np.random.default_rng(0)
    y, noise = random.random(20_000) < 0.3, random.normal(size=(2, 20_000))
    country = random.choice(["US", "FR", "DE"], 20_000, p=[0.892, 0.1, 0.008])
    new, old = (1 / (1 + np.exp(1.5 - 2 * y - x)) for x in (noise[0], noise[0] + noise[1] / 2))
    columns = {"y": y, "new": new, "old": old, "country": country}
    return pd.DataFrame({"id": np.arange(20_000), **columns})


def evaluated(rows, models=("new", "old"), **keywords):
    baseline = "old" if "old" in models else None
    how = {"figures": "auc", "each": "country", "baseline": baseline, **keywords}
    return fastroc.evaluate("y", list(models), data=rows, **how)


def faults(verdict):
    return [(row["slice"], row["check"], row["outcome"]) for row in verdict.failures.to_pylist()]


@pytest.mark.parametrize("measure", ["f1", "precision", "mcc", "lift", "fdr"])
@pytest.mark.parametrize("models", [["new", "old"], ["new"]])
def test_flagging_nothing_in_a_country_fails(rows, measure, models):
    figure = f"{measure}@threshold=0.5"
    limit = {"maximum": {figure: 0.6}} if measure == "fdr" else {"minimum": {figure: 0.3}}
    asked = {"margin": 0.05} if "old" in models else limit
    assert evaluated(rows, models, figures=figure).gate(**asked).passed
    rows.loc[rows.country == "DE", "new"] /= 10
    verdict = evaluated(rows, models, figures=figure).gate(**asked)
    assert (verdict.outcome, verdict.failures["slice"].to_pylist()) == ("failed", ["country=DE"])


def test_f1_is_0_where_positives_go_unflagged():
    assert fastroc.confusion([1, 0], [0.1, 0.2], 0.5).f1 == 0
    assert np.isnan(fastroc.confusion([0, 0], [0.1, 0.7], 0.5).f1)


def test_a_figure_that_the_candidate_loses_on_all_rows_fails(rows):
    rows["new"] -= 1
    for figure, why in ("brier", "not probabilities"), ("precision@threshold=0.5", "no row is"):
        verdict = evaluated(rows, figures=figure, each=None).gate()
        assert faults(verdict) == [("all", "baseline", "failed")]
        assert why in verdict.failures["note"][0].as_py()


def test_flagging_nothing_is_no_fault_where_there_is_nothing_to_find(rows):
    rows.loc[rows.country == "DE", ["y", "new"]] = False, 0.01
    assert evaluated(rows, figures="precision@threshold=0.2").gate(margin=0.02).passed


def test_a_slice_of_one_class_is_judged_on_its_loss(rows):
    rows.loc[rows.country == "DE", ["y", "new"]] = False, 0.9
    verdict = evaluated(rows, figures="log_loss").gate(margin=0.02)
    assert faults(verdict) == [("country=DE", "baseline", "failed")]


def test_a_candidate_with_few_scores_fails(run, rows):
    rows.assign(new=rows.new.where(rows.id % 100 == 0)).to_csv("rows.csv")
    line = f"gate {BOTH} --missing drop --margin 0.05"
    for flags in "", "--approximate":
        found = run(f"{line} {flags} --json")
        facts = [found.json[name] for name in ("outcome", "rows", "dropped", "unscored")]
        assert (found.status, facts) == (1, ["failed", 200, 19_800, {"new": 19_800}])
    assert "no score for 19,800 of 20,000 labelled rows" in run(line).out
    assert run(f"{line} --max-unscored 1").status == 0
    run(f"eval {NEW} --missing drop --save new.roc")
    saved = run("gate new.roc --min-auc 0.6 --json")
    assert (saved.status, saved.json["outcome"]) == (1, "inconclusive")
    assert run("gate new.roc --min-auc 0.6 --max-unscored 1").status == 0


@pytest.mark.parametrize("route", ROUTES)
def test_unscored_rows_are_counted_by_slice_and_class(rows, route):
    def found(**blanks):
        blanked = rows.astype({"y": float})
        blanked = blanked.assign(**{name: blanked[name].mask(x) for name, x in blanks.items()})
        with on_route(route, scale=300):
            return faults(evaluated(blanked, missing="drop").gate(margin=0.05))

    in_de, at_random = rows.country == "DE", rows.id % 150 == 0
    assert found(new=at_random) == []
    assert found(new=rows.id % 50 == 0) == [("all", "unscored", "failed")]
    assert found(new=in_de) == found(new=in_de & rows.y) == [("country=DE", "unscored", "failed")]
    in_fr = rows.country == "FR"
    assert found(old=in_fr) == found(new=in_fr, old=in_fr) == found(new=in_fr, y=in_fr) == []


@pytest.mark.parametrize("route", ["whole", "spilled"])
@pytest.mark.parametrize("labels_are", ["join", "data"])
@pytest.mark.parametrize("models", [["new", "old"], ["new"]])
def test_a_country_that_the_candidates_file_lacks_fails(rows, models, labels_are, route):
    tables = [rows.loc[rows.country != "DE", ["id", "new"]], rows.drop(columns="new")]
    data, join = tables if labels_are == "join" else tables[::-1]
    how = {"join": join, "on": "id", "missing": "raise" if labels_are == "join" else "drop"}
    with on_route(route, scale=300):
        result = evaluated(data, models, keep_rocs=True, **how)
        filtered = evaluated(data, models, where={"country": ["US", "FR"]}, **how)
    assert result.unscored == {"new": (rows.country == "DE").sum()}
    assert faults(result.gate({"auc": 0.6})) == [("country=DE", "unscored", "failed")]
    assert result.gate({"auc": 0.6}, max_unscored=1).passed
    assert filtered.gate({"auc": 0.6}).passed
    listed = {"all", "country=FR", "country=US"}
    assert set(result.table["slice"].to_pylist()) == {x[0] for x in result.iter_rocs()} == listed
    assert result.slices == 3


def test_labels_that_the_baseline_lacks_too_do_not_count(rows):
    scores = rows.loc[rows.country != "FR", ["id", "new", "old"]]
    assert evaluated(scores, join=rows[["id", "y", "country"]], on="id").gate().passed


def test_labels_in_a_joined_file_count_on_the_command_line(run, rows):
    scores = rows.loc[rows.country != "FR", ["id", "new", "country"]]
    scores.assign(time="2027-01-01").to_csv("rows.csv", index=False)
    rows[["id", "y"]].to_csv("labels.csv", index=False)
    line = f"gate {NEW} --join labels.csv --on id --min-auc 0.5 --json"
    checks = run(f"{line} --each country --each id:9000 --each time:month").json["checks"]
    # The labels do not say which slice such a row is in.
    assert [check["slice"] for check in checks if not check["passed"]] == ["all"]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("share", [0.5, 0.8, 1])
def test_one_large_cluster_cannot_hide_an_inverted_slice(rows, share, route):
    anonymous = np.where(rows.country == "DE", rows.id % 10 < 10 * share, rows.id % 2)
    rows["user"] = np.where(anonymous, "anonymous", rows.id.astype(str))
    with on_route(route, scale=300):
        assert evaluated(rows, cluster="user").gate(margin=0.01).passed
        rows.loc[rows.country == "DE", "new"] *= -1
        (row,) = evaluated(rows, cluster="user").gate(margin=0.01).failures.to_pylist()
    assert row["slice"] == "country=DE"
    assert row["outcome"] == ("failed" if share == 0.5 else "inconclusive")
    assert share == 0.5 or "the cluster 'anonymous' holds" in row["note"]


@pytest.mark.parametrize("route", ROUTES)
def test_a_cluster_with_most_positives_of_a_large_slice_is_named(rows, route):
    rows["user"] = np.where(rows.y & (rows.id % 10 > 0), 7, rows.id + 10)
    rows = rows[~rows.y | (rows.id % 3 == 0)].copy()
    rows.loc[rows.country == "US", "new"] *= -1
    with on_route(route, scale=300):
        failures = evaluated(rows, cluster="user").gate(margin=0.01).failures.to_pylist()
    (row,) = (row for row in failures if row["slice"] != "all")
    assert (row["slice"], row["outcome"]) == ("country=US", "inconclusive")
    assert "the cluster '7' holds 90%" in row["note"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{NEW} --min-auc 0.99 --min-auc 0.5", "--min-auc takes one value"),
        (f"{NEW} --baseline old --baseline id", "--baseline takes one value"),
        (f"{NEW} --minimum bpsn=0.99", "no slice can be judged"),
        (f"{NEW} --minimum bpsn=0.99 --each country --min-rows 50000", "no slice can be judged"),
        (f"{NEW} --maximum fpr@threshold=0.5=5", "could never fail"),
        (f"{BOTH} --margin 2", "could never fail"),
        (f"{BOTH} --where country=De,FR", "'De' in column 'country'"),
        (f"{BOTH} --where country=De,FR --approximate", "'De' in column 'country'"),
        (f"{BOTH} --where country=US,FR --where id=0,1,2,3,99999", "'99999' in column 'id'"),
    ],
)
def test_a_check_that_would_never_be_made_is_an_error(run, rows, line, message):
    rows.to_csv("rows.csv")
    ran = run(f"gate {line}")
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_python_refuses_checks_that_would_never_be_made(rows):
    def own(roc):
        return roc.auc()

    with pytest.raises(InputError, match="own is not known to be better"):
        evaluated(rows, figures=["auc", own]).gate(margin=0.008)
    with pytest.raises(InputError, match="differences=False"):
        evaluated(rows, differences=False).gate({"auc": 0.5})
    with pytest.raises(InputError, match="names auc twice"):
        evaluated(rows).gate({"auc": 0.99, "AUC": 0.5})
    with pytest.warns(fastroc.UnmatchedValueWarning, match="'De'"):
        result = evaluated(rows, where={"country": ["De", "FR"]})
    with pytest.raises(InputError, match="'De' in column 'country'"):
        result.gate()
    rows.loc[rows.country == "DE", "new"] *= -1
    verdict = evaluated(rows, ["new"], figures=own).gate({"own": 0.8})
    assert faults(verdict) == [("country=DE", "minimum", "inconclusive")]


@pytest.mark.filterwarnings("error::fastroc.UnmatchedValueWarning")
def test_values_that_match_in_another_spelling_are_not_called_unmatched(run, rows):
    rows = rows.assign(
        rate=np.where(rows.id % 2, 0.1, 0.7).astype("f4"),
        flag=rows.id % 3 == 0,
        time=pd.to_datetime(rows.id % 90, unit="D"),
    )
    where = "--where rate=0.1,0.7 --where flag=TRUE,false --where time:month=1970-01,1970-03"
    rows.to_csv("rows.csv")
    rows.to_parquet("rows.parquet")
    for file in "rows.csv", "rows.parquet":
        assert run(f"gate {file} --label y --score new --min-auc 0.6 {where}").status == 0
    assert evaluated(rows, where={"rate": [0.1, 0.7], "id": ["1", 2.0, 3]}).rows == 3


@pytest.mark.parametrize("figure", ["ks", "mi@threshold=0.5", "chi2@threshold=0.5"])
@pytest.mark.parametrize("country", ["DE", "FR|US|DE"])
def test_a_figure_that_is_blind_to_direction_fails_an_inverted_model(rows, figure, country):
    rows["new"] = np.where(rows.country.str.match(country), 1 - rows.old, rows.new)
    verdict = evaluated(rows, figures=figure).gate()
    assert ("country=DE", "baseline", "failed") in faults(verdict)
    assert "point the wrong way" in verdict.failures["note"][0].as_py()


def test_models_that_both_point_backward_are_still_compared_by_ks(rows):
    rows["new"], rows["old"] = -rows.old, -rows.new
    assert evaluated(rows, figures="ks", each=None).gate().outcome == "failed"


def test_a_country_that_has_vanished_fails_the_drift_check(run, rows):
    rows.loc[0, "country"] = "tiny"
    rows[::2].to_csv("before.csv")
    rows[1::2].to_csv("same.csv")
    rows[1::2].query("country != 'DE'").to_csv("now.csv")
    flags = "--score new --by country --max-psi 0.3"
    assert run(f"drift before.csv same.csv {flags}").status == 0
    ran = run(f"drift before.csv now.csv {flags}")
    assert (ran.status, "no current rows in country=DE." in ran.out) == (1, True)
    assert run(f"drift before.csv same.csv {flags} --where country=De,FR").status == 2


def test_an_equal_model_is_inconclusive_and_seldom_fails_at_a_margin_of_0():
    random, outcomes = np.random.default_rng(0), []
    y = np.arange(1000) % 3 == 0
    for _ in range(150):
        scores = {name: random.normal(y) for name in ("new", "old")}
        result = fastroc.evaluate(y, scores, figures="auc", baseline="old")
        outcomes.append((verdict := result.gate()).outcome)
        if verdict.outcome == "inconclusive":
            assert not verdict
            margin = float(verdict.failures["note"][0].as_py().rpartition(" ")[2])
            assert result.gate(margin=margin, confidence=0.975).passed
            assert not result.gate(margin=0.9 * margin, confidence=0.975).passed
    assert outcomes.count("failed") <= 7
    assert outcomes.count("inconclusive") >= 60


@pytest.mark.parametrize(
    ("flags", "asked", "heading"),
    [
        ("--margin 0.02", {"margin": 0.02}, "The gate passed"),
        ("", {}, "The gate is inconclusive"),
        ("--min-auc 0.999", {"minimum": {"auc": 0.999}}, "The gate failed"),
    ],
)
def test_a_verdicts_markdown_is_the_commands(run, cancer_csv, flags, asked, heading):
    line = "gate CANCER --score forest --baseline logistic --each nuclei --format markdown"
    ran, models = run(f"{line} {flags}"), ["forest", "logistic"]
    how = {"data": cancer_csv, "pos_label": "malignant", "each": "nuclei", "baseline": "logistic"}
    verdict = fastroc.evaluate("diagnosis", models, figures="auc", **how).gate(**asked)
    assert (ran.out, ran.status) == (verdict.to_markdown(), int(not verdict.passed))
    assert ran.out.startswith(f"### {heading}\n")
    assert "paired t test" in ran.out
    assert repr(verdict).startswith(heading)


def test_labels_that_neither_model_scores_are_told(rows):
    scores, labels = rows[rows.country != "FR"][["id", "new", "old"]], rows[["id", "y", "country"]]
    verdict = evaluated(scores, join=labels, on="id").gate(margin=0.05)
    assert verdict.passed
    assert (
        f"old has no score for {(rows.country == 'FR').sum():,} labelled" in verdict.to_markdown()
    )


@pytest.mark.parametrize("figure", ["calibration_ratio", "tp@threshold=0.5"])
def test_a_ratio_or_count_of_0_fails_its_minimum(rows, figure):
    assert evaluated(rows, ["new"], figures=figure).gate({figure: 0.5}).passed
    rows.loc[rows.country == "DE", "new"] = 0.0
    verdict = evaluated(rows, ["new"], figures=figure).gate({figure: 0.5})
    assert faults(verdict) == [("country=DE", "minimum", "failed")]


def test_unscored_rows_count_by_their_counts(rows):
    rows["n"] = np.where(rows.id < 5, 10_000, 1)
    rows.loc[rows.id < 5, "new"] = np.nan
    result = evaluated(rows, each=None, sample_weight="n", weight_kind="counts", missing="drop")
    assert result.unscored == {"new": 50_000}
    assert faults(result.gate()) == [("all", "unscored", "failed")]


def test_one_unscored_row_of_a_tiny_slice_is_chance(rows):
    rows["country"] = rows.country.where(rows.id >= 5, rows.id.astype(str))
    rows.loc[0, "new"] = np.nan
    assert evaluated(rows, missing="drop").gate(margin=0.05).passed


def test_an_infinite_baseline_passes_nothing(rows):
    rows.loc[rows.y.idxmax(), "old"], rows["new"] = 0.0, 1 - rows.new
    assert evaluated(rows, figures="log_loss", each=None).gate().outcome == "inconclusive"


def test_a_margin_that_judges_no_figure_is_refused(rows):
    def area(roc):
        return roc.auc()

    with pytest.raises(InputError, match="no margin"):
        evaluated(rows, figures=[area], each=None).gate({"area": 0.5}, margin=0.008)
