"""The report of many classes, of a keyed summary, of a search, and of a trend."""

import sys

import numpy as np
import pandas as pd
import pytest
from report_reader import (
    PHONE,
    assert_rounded_outward,
    choose_model,
    chromium,
    find,
    number,
    rows_of,
    table_shown,
    visitor,
)

import fastroc
from fastroc import InputError, cli

browser, visit = pytest.fixture(chromium, scope="module"), pytest.fixture(visitor)
CLASSES = ["cat", "<b id=odd>", "owl", "unseen"]


def run(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["fastroc", *map(str, words)])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    assert stop.value.code == 0


def test_many_classes(visit, tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    codes = random.integers(0, 3, 3000)
    rows = pd.DataFrame({"y": np.array(CLASSES)[codes], "site": random.choice(["a", "b"], 3000)})
    for model, strengths in {"old": [1, 1, 1.5, 0], "new": [2, 2, 1, 0]}.items():
        for c, strength in enumerate(strengths):
            rows[f"{model}_{c}"] = random.normal(strength * (codes == c))
    rows.loc[5, "new_1"] = np.nan
    rows.to_parquet(file := tmp_path / "rows.parquet")
    flags = ["--label", "y", "--score", "old=old_*", "--score", "new=new_*", "--missing", "drop"]
    run(
        monkeypatch,
        "report",
        file,
        *flags,
        "--classes",
        ",".join(CLASSES),
        "--each",
        "site",
        "-o",
        tmp_path / "a.html",
    )
    page, rows = visit(tmp_path / "a.html", **PHONE), rows.dropna()
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    found = fastroc.evaluate(
        "y", {"new": "new_*", "old": "old_*"}, data=rows, classes=CLASSES, figures="auc"
    )
    tests = {row["target"]: row for row in found.differences.to_pylist()}
    gain = f"{tests['macro']['difference']:.4f}"
    assert page.text_content("#answer").startswith(
        f"“new” is better than “old”: its macro AUC is higher by {gain}"
    )
    for model in ("new", "old"):
        choose_model(page, model)
        table = fastroc.confusion_table("y", f"{model}_*", CLASSES, data=rows)
        assert [
            list(map(number, row[1:5])) for row in rows_of(page, "classes")
        ] == table.matrix.tolist()

    find(page, "fpr", "5")
    page.locator("#classes").get_by_role("button", name=CLASSES[1]).tap()
    page.reload()
    roc = fastroc.roc(rows["y"] == CLASSES[1], rows["old_1"])
    assert 0.048 < table_shown(page, roc).fpr <= 0.05
    assert page.locator("#odd").count() == 0

    page.locator("#slice-answer button", has_text="the class “owl”").tap()
    page.select_option("#slice", label="site=b")
    assert page.inner_text("#brief .subject") == "new, on site=b"
    own = rows[rows["site"] == "b"]
    table_shown(page, fastroc.roc(own["y"] == "owl", own["new_2"]))
    assert "“new” is worse than “old”" in page.text_content("#class-answer")
    assert_rounded_outward(
        rows_of(page, "tests")[0][2], -tests["owl"]["high"], -tests["owl"]["low"]
    )


def test_of_very_many_classes_the_table_shows_those_that_are_mixed_up(visit, tmp_path):
    labels = np.arange(300) % 30
    scores = np.eye(30)[np.where((labels == 0) & (np.arange(300) < 90), 29, labels)]
    fastroc.report(labels, {"m": scores}, tmp_path / "a.html", classes=range(30))
    table = rows_of(visit(tmp_path / "a.html"), "classes")
    assert (len(table), table[-1][0], table[0][1], table[0][20]) == (20, "29", "7", "3")


@pytest.fixture(scope="module")
def days():
    """In the last five days, `new` breaks in FR. It is always worse for the young in DE."""
    random, count = np.random.default_rng(1), 60_000
    rows = pd.DataFrame(
        {
            "y": random.random(count) < 0.3,
            "day": np.datetime64("2026-01-01") + random.integers(0, 40, count),
            "country": random.choice(["DE", "FR", "JP"], count),
            "age": random.choice(["young", "old", "middle"], count, p=[0.1, 0.4, 0.5]),
        }
    )
    rows["day"], rows["old"] = rows["day"].dt.date, random.normal(1.2 * rows["y"])
    is_late = (rows["country"] == "FR") & (rows["day"].astype(str) > "2026-02-04")
    is_young = (rows["country"] == "DE") & (rows["age"] == "young")
    rows["new"] = rows["old"] + rows["y"] * np.select([is_late, is_young], [-0.8, -0.7], 0.3)
    return rows


def test_a_search_s_findings_are_shown_and_are_no_all_clear(visit, days, tmp_path, monkeypatch):
    days.to_parquet(file := tmp_path / "rows.parquet")
    flags = ["--label", "y", "--score", "new", "--baseline", "old", "--each", "country"]
    run(monkeypatch, "report", file, *flags, "--search", "country,age", "-o", tmp_path / "a.html")
    page = visit(tmp_path / "a.html", **PHONE)
    found = fastroc.find_slices(
        "y", ["new", "old"], data=days, baseline="old", columns=["country", "age"]
    )
    (expected,), (row,) = found.table.to_pylist(), rows_of(page, "found")
    assert row[:2] == ["country=DE, age=young", f"{expected['value']:.4f}"]
    assert_rounded_outward(row[4], expected["low"], expected["high"])
    assert "No slice shows" not in page.text_content("#slice-answer")
    page.tap("#slice-answer >> text=age=young")
    assert 0 < page.locator("#found").bounding_box()["y"] < 640
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("source", ["rows", "store", "sketch"])
def test_the_trend_has_the_monitor_s_alerts(visit, days, tmp_path, monkeypatch, source):
    kept = fastroc.summaries("y", "new", data=days, by=["day", "country"])
    path, watching = tmp_path / "a.html", {"time": "day", "window": "3d", "margin": 0.02}
    if source == "store":
        kept.save(store := tmp_path / "days.roc")
        run(monkeypatch, "report", store, *(f"--{k}={v}" for k, v in watching.items()), "-o", path)
    else:
        fastroc.report(
            "y", "new", path, data=days, each="country", approximate=source == "sketch", **watching
        )
    page, watch = visit(path), kept.monitor(each="country", **watching)
    assert len(rows_of(page, "slices")) == 3
    assert "In the last period, 2026-02-09, “new” has surely become worse in " in page.text_content(
        "#slice-answer"
    )
    alerts = watch.alerts.to_pylist()[::-1][:10]
    for row, alert in zip(rows_of(page, "alerts"), alerts, strict=True):
        assert row[0].startswith(str(alert["day"]))
        assert number(row[1]) == pytest.approx(alert["value"], abs=2e-4)

    page.locator("#alerts").get_by_text("country=FR").first.click()
    table_shown(page, kept.roc(where={"country": "FR"}))
    spots = page.get_attribute("#trend .alert:not(.faint)", "d").count("M")
    assert spots == watch.alerts["slice"].to_pylist().count("country=FR") > 0
    line = page.get_attribute("#trend .curve", "d")[1:].split("L")
    values = [row["value"] for row in watch.table.to_pylist() if row["slice"] == "country=FR"]
    assert np.corrcoef([int(point.split()[1]) for point in line], values)[0, 1] < -0.9999


def test_keyed_summaries_of_two_arms_are_tested_in_each_slice(visit, days, tmp_path):
    days = days.assign(
        new=days["new"].where(days["country"] != "JP", days["old"] - 0.5 * days["y"])
    )
    for name, arm in {"new": days[:25_000], "old": days[25_000:]}.items():
        fastroc.summaries("y", name, data=arm, by="country").save(tmp_path / f"{name}.roc")
    fastroc.report(None, fastroc.load_summaries(tmp_path), tmp_path / "a.html", baseline="old")
    page = visit(tmp_path / "a.html")
    assert "“new” is surely worse than “old” in “country=JP”," in page.text_content("#slice-answer")
    assert "unpaired DeLong test" in page.text_content("#slices-reading")


def test_one_model_is_searched_against_all_rows(visit, days, tmp_path):
    fastroc.report("y", "new", tmp_path / "a.html", data=days, search=["country", "age"])
    found = fastroc.find_slices("y", "new", data=days, columns=["country", "age"]).table
    shown = rows_of(visit(tmp_path / "a.html"), "found")
    assert [row[0] for row in shown] == found["slice"].to_pylist() != []


def test_a_store_s_answer_names_a_loss_and_any_model_s_alert(visit, days, tmp_path):
    days = days.assign(best=days["old"] + days["y"] * np.where(days["country"] == "JP", -0.4, 0.9))
    days["day"] = pd.to_datetime(days["day"])
    kept = fastroc.summaries("y", ["new", "best"], data=days, by=["day", "country"])
    fastroc.report(None, kept, tmp_path / "a.html", time="day", window="3d")
    page = visit(tmp_path / "a.html", **PHONE)
    answer = page.text_content("#slice-answer")
    assert answer.startswith("“best” is surely worse than “new” in “country=JP”")
    assert "In the last period, 2026-02-09, “new” has surely become worse" in answer
    assert "worst-case t test" in page.text_content("#answer")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    verdict = (
        fastroc.evaluate(None, kept, figures="auc", baseline="new").gate().table.to_pylist()[0]
    )
    assert_rounded_outward(rows_of(page, "tests")[0][2], verdict["low"], verdict["high"])


def test_what_was_not_scored_or_judged_is_no_all_clear(visit, days, tmp_path):
    late = days[days["day"].astype(str) > "2026-02-07"]
    late = late.assign(holes=(late["old"] + late["y"]).where(late["country"] != "JP"))
    fastroc.report(
        "y",
        ["old", "holes"],
        tmp_path / "a.html",
        data=late,
        each="country",
        missing="drop",
        time="day",
    )
    page, lacking = visit(tmp_path / "a.html"), late["holes"].isna().sum()
    assert page.text_content("#warning").startswith(
        f"“holes” has no score for {lacking:,} labelled"
    )
    assert "No row is left in “country=JP”" in page.text_content("#warning")
    assert "No slice shows" not in page.text_content("#slice-answer")
    assert "no alert" not in page.text_content("#slice-answer")
    assert "0 of 2 periods could be judged" in page.text_content("#trend-reading")


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"window": "7d"}, "window= needs time="),
        ({"margin": 0.1}, "margin= needs time= or search="),
        ({"depth": 3}, "depth= needs search="),
        ({"search": "*"}, "baseline="),
        ({"baseline": "older"}, "older"),
        ({"search": "*", "approximate": True}, "needs exact figures"),
        ({"time": "day", "classes": [False, True]}, "one binary label"),
    ],
)
def test_what_cannot_be_shown_is_refused(days, tmp_path, keywords, cause):
    with pytest.raises(InputError, match=cause):
        fastroc.report("y", ["new", "old"], tmp_path / "a.html", data=days[:2000], **keywords)
    assert not list(tmp_path.iterdir())
