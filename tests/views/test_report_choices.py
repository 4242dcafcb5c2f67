"""The report keeps its reader's choice, and leads to the slice that matters."""

import json
import sys
import time

import numpy as np
import pytest
from report_reader import (
    PHONE,
    assert_rounded_outward,
    cells,
    choose_model,
    chosen_model,
    chromium,
    find,
    middle,
    number,
    pixel,
    rows_of,
    swipe,
    table_shown,
    texts,
    type_cut,
    visitor,
)

import fastroc
from fastroc import cli

browser, visit = pytest.fixture(chromium, scope="module"), pytest.fixture(visitor)
MODELS = ["old", "copy", "new"]


@pytest.fixture(scope="module")
def rows():
    """`new` and its near copy are better than `old`, except in XX. Three slices are tiny."""
    random = np.random.default_rng(0)
    country = np.array([f"C{i:02}" for i in range(39)] + ["XX"])[random.integers(0, 40, 60_000)]
    country[:36] = np.repeat(["T1", "T2", "T3"], 12)
    y, noise = random.random(len(country)) < 0.3, random.standard_normal((3, len(country)))
    y[:36] = np.arange(36) % 2
    strength = np.where(country < "C20", 0.9, 1.9)
    old = strength * y + noise[0]
    new = old + y * np.where(country == "XX", -0.5, 0.3) + 0.3 * noise[1]
    old[:36], new[:36] = noise[0, :36] - y[:36], noise[0, :36] - y[:36]
    scores = {"old": old, "copy": new + 0.2 * noise[2], "new": new}
    return {"y": y, "country": country, "side": np.arange(len(y)) // 2 % 2} | {
        name: 1 / (1 + np.exp(-own + 4 * (name == "old"))) for name, own in scores.items()
    }


@pytest.fixture(scope="module")
def report(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("choices") / "report.html"
    fastroc.report("y", MODELS, path, data=rows, each="country")
    return path


def roc_of(rows, model, **where):
    return fastroc.roc("y", model, data=rows, where=where or None)


def test_a_saved_copy_opens_as_the_page_was(visit, report):
    page = visit(report)
    assert page.is_hidden("#copy-link")
    for model, rate in [("copy", "1"), ("old", "5")]:  # the second is a copy of the copy
        choose_model(page, model)
        page.select_option("#slice", label="country=XX")
        find(page, "fpr", rate)
        page.check("#log-fpr")
        before = page.inner_text("body"), page.input_value("#cut"), page.input_value("#target")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(copy := report.with_name(f"for {model}.html"))
        page.goto(copy.as_uri())
        assert (
            page.inner_text("body"),
            page.input_value("#cut"),
            page.input_value("#target"),
        ) == before
        assert (chosen_model(page), page.is_checked("#log-fpr")) == (model, True)
    assert copy.stat().st_size == pytest.approx(report.stat().st_size, abs=2000)


def test_a_served_page_gives_a_link(browser, report):
    with browser.new_context(
        offline=True, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        context.route("**/*", lambda route: route.fulfill(path=report))
        page = context.new_page()
        page.goto("https://reports.test/a.html")
        choose_model(page, "old")
        type_cut(page, "0.03")
        before = cells(page)
        page.click("#copy-link")
        page.wait_for_selector("#copy-link:text-is('Link copied')")
        other = context.new_page()
        other.goto(page.evaluate("navigator.clipboard.readText()"))
        assert (chosen_model(other), cells(other)) == ("old", before)


def test_a_target_holds_for_each_model_until_the_cut_is_moved(visit, report, rows):
    page = visit(report)
    find(page, "fpr", "0.1")
    for model in MODELS:
        choose_model(page, model)
        roc = roc_of(rows, model)
        assert table_shown(page, roc).tp == roc.threshold_for(max_fpr=0.001).tp
        assert number(page.text_content("#fpr")) <= 0.1
    page.reload()
    choose_model(page, "old")
    assert cells(page)[0] == roc_of(rows, "old").threshold_for(max_fpr=0.001).tp
    page.emulate_media(media="print")
    assert "for FPR at most 0.1%" in page.inner_text("header")
    page.emulate_media(media="screen")

    place = page.locator("#scores").bounding_box()
    page.mouse.click(*pixel(page, "scores", 0.2))
    assert page.locator("#scores").bounding_box() == place
    assert page.input_value("#target") == ""
    assert "0.1%" not in page.inner_text("header")
    assert "target" not in page.evaluate("location.hash")


def test_a_target_in_a_slice_says_what_it_means_for_all_rows(visit, report, rows):
    page = visit(report)
    page.select_option("#slice", label="country=XX")
    note = find(page, "tpr", "0.95")
    assert page.input_value("#target") == "95"
    table = table_shown(page, roc_of(rows, "new", country="XX"))
    assert 0.95 <= table.tpr < 0.96
    assert "The target is met for “country=XX” alone. On all rows, the recall is " in note
    overall = roc_of(rows, "new").confusion(table.threshold).tpr
    assert number(note.split()[-1][:-1]) == pytest.approx(100 * overall, abs=0.05)
    assert "recall at least 0.95%" in find(page, "tpr", "0.95%")


def test_a_cut_that_is_useless_for_the_next_model_is_pointed_out(visit, report):
    page = visit(report)
    type_cut(page, "0.4")
    choose_model(page, "copy")
    assert page.text_content("#message") == ""
    recall = page.text_content("#tpr")
    choose_model(page, "old")
    assert number(page.text_content("#tpr")) < 10
    assert f"where “copy” had recall {recall[:2]}" in page.text_content("#message")


def test_the_answer_checks_every_model_and_leads_to_the_slice(visit, report):
    page = visit(report, viewport={"width": 1280, "height": 700})
    assert chosen_model(page) == "new"
    assert page.text_content("#slice-answer").startswith(
        "“new” is surely worse than “old” in “country=XX”"
    )
    assert "country=T" not in page.text_content("#slice-answer")
    first = rows_of(page, "slices")
    assert first[0][:2] == ["country=XX", "▼ worse than old"]
    assert first[1][1] == "▲ better than old"
    assert not any(row[0].startswith("country=T") for row in first)

    choose_model(page, "old")
    page.click("#slice-answer >> text=country=XX")
    row = page.locator("#slices tr.current")
    assert 110 < row.bounding_box()["y"] < 650
    assert (chosen_model(page), page.is_checked("#differences")) == ("new", True)
    assert rows_of(page, "slices")[0][2].startswith("−0.0")
    page.click("#all-slices")
    assert {row[0] for row in rows_of(page, "slices")[-3:]} == {f"country=T{i}" for i in "123"}
    page.select_option("#rival", label="copy")
    page.reload()
    assert page.locator("#slices .loss").count() == 0


def run(monkeypatch, capfd, *words):
    monkeypatch.setattr(sys, "argv", ["fastroc", *map(str, words)])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    printed = capfd.readouterr()
    assert stop.value.code == 0, printed.err
    return printed.out


def assert_shown(row, test):
    difference, interval, p = row
    assert number(difference) == pytest.approx(test["difference"], abs=5e-5)
    assert_rounded_outward(interval, test["low"], test["high"])
    assert (
        p == "< 0.0001" if test["p_adjusted"] < 1e-4 else 0 <= number(p) - test["p_adjusted"] < 1e-4
    )


@pytest.mark.parametrize(
    ("method", "name"), [("influence", "paired t"), ("delong", "paired DeLong")]
)
def test_the_figures_are_those_of_compare(visit, rows, tmp_path, monkeypatch, capfd, method, name):
    np.savez(file := tmp_path / "rows.npz", **rows)
    flags = [file, "--label", "y", "--score", "old", "--score", "copy", "--baseline", "new"]
    flags += ["--by", "country", "--by", "side", "--level", "0.9", "--method", method]
    run(monkeypatch, capfd, "report", *flags, "--output", tmp_path / "a.html")
    tests = json.loads(run(monkeypatch, capfd, "compare", *flags, "--json"))["differences"]
    tests = {(t["slice"], t["model"]): t for t in tests if t["figure"] == "auc"}
    page = visit(tmp_path / "a.html", "#differences=1")
    answer, reading = texts(page, "answer", "tests-reading")
    assert answer.startswith("“copy” is worse than the baseline “new”: its AUC is lower by")
    assert f"{name} test" in answer
    assert f"The {name} test" in reading
    assert "under 0.1," in reading
    assert "0.05" not in reading + page.text_content("#slices-reading")
    for pair, *figures in rows_of(page, "tests"):
        assert_shown(figures, tests["all", pair.removesuffix(" − new")])
    for slice_name, _, _, interval, *_ in rows_of(page, "slices"):
        assert_rounded_outward(
            interval, *(tests[slice_name, "copy"][end] for end in ("low", "high"))
        )


def test_summaries_of_different_rows_get_the_unpaired_test(visit, rows, tmp_path):
    arms = {"old": roc_of(rows, "old", side=0), "new": roc_of(rows, "new", side=1)}
    fastroc.report(None, arms, tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    assert "of different rows" in page.text_content("#warning")
    assert "unpaired DeLong test" in page.text_content("#answer")
    assert "on all rows" not in page.text_content("#ranking-rows")
    (test,) = fastroc.compare_unpaired(arms["new"], arms["old"]).to_pylist()
    assert_shown(rows_of(page, "tests")[0][1:], test)


def fling_and_stop(page, touch, across):
    """Whether the finger came down while the page was coasting, which a busy machine may miss."""
    page.eval_on_selector("#scores", "chart => chart.scrollIntoView()")
    start, began = page.evaluate("scrollY"), time.time()
    for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": 100, "y": 800 - 60 * step}]
        event = {"type": kind, "touchPoints": points, "timestamp": began + 0.016 * step}
        touch("Input.dispatchTouchEvent", event)
    page.wait_for_timeout(100)
    is_flung = page.evaluate("seen = []; scrollY") > start + 250
    page.touchscreen.tap(across, 500)
    page.wait_for_timeout(300)
    # The browser makes no click of a touch that stops a scroll.
    return is_flung and page.evaluate("seen") == ["pointerup"]


def test_a_finger_that_stops_a_scroll_or_pans_leaves_the_cut(visit, report):
    page = visit(report, **PHONE | {"viewport": {"width": 360, "height": 900}})
    touch, kept = page.context.new_cdp_session(page).send, []
    page.add_style_tag(content="#scores { height: 20000px }")  # so that a fling stays over it
    page.evaluate("seen = []; onpointerup = onclick = ({ type }) => { seen.push(type); }; null")
    for attempt in range(30):
        cut = page.input_value("#cut")
        if fling_and_stop(page, touch, 60 + 8 * attempt):
            kept.append(page.input_value("#cut") == cut)
        if len(kept) == 2:
            break
    assert kept == [True, True]

    touch("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    page.wait_for_selector("body.zoomed")
    swipe(page, (150, 300), [(-20, 0), (-60, 0), (-100, 0)])
    assert page.evaluate("visualViewport.offsetLeft") > 0
    assert page.input_value("#cut") == cut


def test_a_message_can_be_closed_and_typing_does_not_scroll(visit, report):
    page = visit(report, **PHONE)
    find(page, "fpr", "1")
    assert page.is_hidden("#close-message")
    note, bar = (page.locator(each).bounding_box() for each in ("#target-note", ".controls"))
    assert note["y"] + note["height"] <= bar["y"]

    page.eval_on_selector("#roc", "chart => chart.scrollIntoView({block: 'end'})")
    top, counts = page.evaluate("scrollY"), cells(page)
    page.touchscreen.tap(*middle(page.locator("#cut")))
    page.keyboard.type("half\n")
    assert page.evaluate("scrollY") == top
    page.touchscreen.tap(*middle(page.locator("#message")))
    page.tap("#close-message")
    assert (page.text_content("#message"), cells(page)) == ("", counts)


def test_piles_of_dots_are_as_high_as_they_are_many(visit, tmp_path):
    scores = np.repeat([0.2, 0.5, 0.8, 0.1], [8, 32, 300, 10])
    fastroc.report(scores > 0.1, scores, tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    tops = page.eval_on_selector_all(".positive .dot", "ds => ds.map(d => parseFloat(d.style.top))")
    assert np.ptp(tops[8:40]) / np.ptp(tops[:8]) == pytest.approx(31 / 7, rel=0.01)


def test_a_slice_s_rate_does_not_read_as_a_round_limit(visit, tmp_path):
    scores, y = np.repeat([1.0, 0, 1, 0], [3, 2896, 50, 50]), np.arange(2999) >= 2899
    fastroc.report(y, scores, tmp_path / "a.html", each={"k": 0 * y}, threshold=1)
    page = visit(tmp_path / "a.html")
    assert rows_of(page, "slices")[0][7] == page.text_content("#fpr") == "0.103%"


def test_long_names_leave_room_for_the_charts(visit, tmp_path):
    random, y = np.random.default_rng(0), np.arange(400) % 2
    scores = {random.bytes(70).hex(): random.normal(y) for _ in range(12)}
    fastroc.report(y, scores, tmp_path / "a.html")
    page = visit(tmp_path / "a.html", viewport={"width": 1280, "height": 720})
    assert middle(page.locator("#scores"))[1] < 600
    chosen = page.locator("#models [aria-pressed=true]").bounding_box()
    assert 0 <= chosen["x"] <= 1280 - chosen["width"]
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_page_on_its_side_is_filled(visit, report):
    page = visit(report, "#target-fpr=0.01")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 1040, "height": 710})  # A4 within its margins
    scores, validation = (
        page.locator(f"#{name}-card").bounding_box() for name in ("scores", "validation")
    )
    assert scores["y"] == validation["y"]
    assert scores["y"] + scores["height"] < 710
    assert page.pdf(format="A4", landscape=True).count(b"/Type /Page\n") <= 3
