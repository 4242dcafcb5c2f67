"""The report in Chromium: what a reader does, and whether the page agrees with the library."""

import json
import shlex
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from report_reader import (
    CELLS,
    PHONE,
    assert_cut_is_drawn_at,
    assert_rounded_outward,
    cells,
    chromium,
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
from strategies import on_path

import fastroc
from fastroc import cli

MODELS = ["logistic", "forest", "neighbours"]
browser, visit = pytest.fixture(chromium, scope="module"), pytest.fixture(visitor)


@pytest.fixture(scope="module")
def cancer(tmp_path_factory, cancer_csv):
    path = tmp_path_factory.mktemp("cancer") / "report.html"
    keywords = {"data": cancer_csv, "pos_label": "malignant"}
    fastroc.report("diagnosis", MODELS, path, **keywords)
    return path, fastroc.evaluate("diagnosis", MODELS, keep_rocs="all", **keywords)


def test_every_way_of_moving_the_cut_gives_the_librarys_figures(visit, cancer):
    path, found = cancer
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    roc = found.rocs["logistic"]
    assert table_shown(page, roc).flagged == roc.best_threshold().flagged
    assert page.input_value("#cut") == "0.487"  # for the score 0.4871970590019188

    page.mouse.move(*pixel(page, "scores", 0.5))
    page.mouse.down()
    for score in (0.3, 0.9):
        page.mouse.move(*pixel(page, "scores", score))
        table = table_shown(page, roc)  # before the button is let go
        assert table.threshold == pytest.approx(score, abs=0.02)
    page.mouse.up()
    assert_cut_is_drawn_at(page, table)

    page.mouse.click(*pixel(page, "validation", 0.1))
    assert table_shown(page, roc).threshold == pytest.approx(0.1, abs=0.01)
    page.mouse.click(*pixel(page, "roc", 0.6, 1))
    assert table_shown(page, roc).fpr == pytest.approx(0.6, abs=0.01)
    page.mouse.click(*pixel(page, "pr", 0.4, 1))
    assert table_shown(page, roc).recall == pytest.approx(0.4, abs=0.01)

    for typed in ("0.5", " 0,5", "5e-1"):
        type_cut(page, typed)
        assert table_shown(page, roc).flagged == roc.confusion(0.5).flagged
        assert (page.input_value("#cut"), page.text_content("#message")) == ("0.5", "")
    selected = sum(cells(page)[:2])
    for target, key, change in [
        ("#scores", "ArrowRight", -1),
        ("#slider", "ArrowLeft", 1),
        ("#roc", "Shift+ArrowRight", 10),
        ("#cut", "ArrowUp", -1),
    ]:
        page.press(target, key)
        table, selected = table_shown(page, roc), selected + change
        assert table.tp + table.fp == selected
    page.click("#copy")
    assert float(page.evaluate("navigator.clipboard.readText()")) == table.threshold

    type_cut(page, "half")
    assert "Type a number" in page.text_content("#message")
    assert sum(cells(page)[:2]) == selected
    page.press("#slider", "End")
    assert table_shown(page, roc).flagged == 0
    assert page.is_hidden("#pr .point")
    page.press("#slider", "Home")
    assert table_shown(page, roc).flagged == 1


def test_switching_models_moves_the_dots_and_keeps_the_cut(visit, cancer):
    path, found = cancer
    page = visit(path, reduced_motion="no-preference")
    dots = page.locator("#scores .dot")
    assert dots.count() == 569
    type_cut(page, "0.5")
    for name in [*MODELS[1:], MODELS[0], MODELS[2]]:
        page.locator("#models").get_by_text(name).click()
        assert page.text_content("#models [aria-pressed=true]") == name
        assert page.input_value("#cut") == "0.5"
        roc = found.rocs[name]
        assert table_shown(page, roc).flagged == roc.confusion(0.5).flagged
    page.wait_for_function(  # until the dots have come to rest on the six scores of this model
        "() => new Set([...document.querySelectorAll('.dot')].map(d => d.offsetLeft)).size === 6"
    )
    assert dots.count() == 569

    for row, (name, roc) in zip(rows_of(page, "aucs"), found.rocs.items(), strict=True):
        auc = roc.auc_interval()
        assert_rounded_outward(row.pop(2), auc.low, auc.high)
        assert row == [name, f"{auc.value:.4f}", f"{roc.average_precision():.4f}"]
    test, row = found.differences.to_pylist()[0], rows_of(page, "tests")[0]
    assert row[:2] == ["logistic − forest", f"{test['difference']:.4f}"]
    assert_rounded_outward(row[2], test["low"], test["high"])
    assert 0 <= number(row[3]) - test["p_adjusted"] < 1e-4
    for chart in ("scores", "validation", "roc", "pr"):
        assert "“malignant”" in page.text_content(f"#{chart}-reading")


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_flags_give_the_same_table_in_eval(visit, direction, tmp_path, monkeypatch, capfd):
    random = np.random.default_rng(0)
    y = random.random(5000) < 0.3
    scores = {
        "narrow": random.normal(y).astype(np.float32),
        "large": random.binomial(50, 0.4 + 0.1 * y) + 2**62,
        "infinite": np.append([np.inf, -np.inf], random.normal(y[2:]) * 1e-30),
    }
    rows, path = tmp_path / "rows.parquet", tmp_path / "report.html"
    pq.write_table(pa.table({"y": y, **scores}), rows)
    fastroc.report("y", list(scores), path, data=rows, direction=direction)
    page = visit(path)
    assert page.locator("#scores .dot").count() == 0

    def agrees(name):
        flags = page.text_content("#flags").split()
        assert flags[1] == page.input_value("#cut")
        command = ["fastroc", "eval", str(rows), "--label", "y", "--score", name, "--json"]
        monkeypatch.setattr(sys, "argv", [*command, "--only", "auc", *flags])
        with pytest.raises(SystemExit):
            cli.main()
        table = json.loads(capfd.readouterr().out)["scores"][0]["confusion"]
        return cells(page) == [table[cell] for cell in CELLS]

    for name, typed in zip(scores, ["0.3", str(2**62 + 21), "-1e-30"], strict=True):
        page.locator("#models").get_by_text(name).click()
        type_cut(page, typed)
        exact = fastroc.confusion(y, scores[name], json.loads(typed), direction=direction)
        assert cells(page) == [getattr(exact, cell) for cell in CELLS]
        assert page.input_value("#cut") == typed
        assert agrees(name)
        for key in ("PageUp", "End", "Home"):
            page.press("#roc", key)
            assert agrees(name)
        assert cells(page)[:2] == [0, 0]

    # Just past a float32 score, a typed value still rounds to that score.
    page.locator("#models").get_by_text("narrow").click()
    narrow = fastroc.roc(y, scores["narrow"], direction=direction)
    edge = float(narrow.curve().thresholds[1])
    for typed in (edge * (1 + 1e-9), edge * (1 - 1e-9)):
        type_cut(page, repr(typed))
        assert table_shown(page, narrow) == narrow.confusion(typed)


def test_names_stay_text_and_a_reason_is_given_once(visit, tmp_path):
    names = ["</script><b id=odd>$title", '<!-- <a href="x">&amp; ${1} \\', "__proto__"]
    classes = ["<i id=odd>no</i>", "é\"'`\u2028<br>"]
    scores = dict.fromkeys(names, (1, 2, 3, 4))
    keywords = {"pos_label": classes[1], "title": names[0], "sample_weight": [1, 2, 3, 4]}
    fastroc.report(classes * 2, scores, tmp_path / "a.html", **keywords)
    page = visit(tmp_path / "a.html")
    assert page.locator("#models button").all_text_contents() == names
    assert page.locator("#aucs tbody th").all_text_contents() == names
    assert texts(page, "negative-name", "positive-name") == classes
    assert page.inner_text("main").count("“weight kind”") == 1
    assert "No intervals or paired tests" in page.text_content("#aucs-reading")
    assert page.title() == page.text_content("h1") == names[0]
    assert page.locator("#odd, a, br").count() == 0


def test_summaries_on_a_phone_in_the_dark(visit, tmp_path):
    random = np.random.default_rng(0)
    y = random.random(3000) < 0.3
    scores = random.beta(2 + y, 3)
    with on_path("default", buckets=50):
        sketch = fastroc.roc(y, scores, approximate=True)
    weighted = fastroc.roc(y, scores, sample_weight=random.integers(1, 9, len(y)) / 4)
    fastroc.report(None, {"sketch": sketch, "weighted " + "x" * 90: weighted}, tmp_path / "a.html")
    page = visit(tmp_path / "a.html", color_scheme="dark", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for button, roc in zip(page.locator("#models button").all(), [sketch, weighted], strict=True):
        button.tap()
        page.locator("#scores").scroll_into_view_if_needed()
        page.touchscreen.tap(*pixel(page, "scores", 0.3))
        assert table_shown(page, roc).threshold == pytest.approx(0.3, abs=0.05)
    (row,) = (row for row in rows_of(page, "aucs") if row[0] == "sketch")
    assert_rounded_outward(row[1], *sketch.auc_bounds())
    assert row[3] == "not known"
    assert "no average precision" in page.text_content("#aucs-reading")
    assert "of all weight is selected" in page.text_content("#selected-words")
    assert "no paired test" in page.text_content("#answer")
    assert page.inner_text("main").count("“weight kind”") == 1
    assert "weight_kind" not in page.inner_text("main")
    assert len(page.input_value("#cut")) <= 8
    for cell in CELLS:
        assert page.eval_on_selector(f"#{cell}", "cell => cell.scrollWidth <= cell.clientWidth")
    assert page.eval_on_selector(
        "#aucs", "table => table.offsetWidth <= table.parentNode.clientWidth"
    )
    for score in (0.05, 0.9):
        type_cut(page, str(score))
        line = middle(page.locator("#scores .line"))[0]
        for box in (name.bounding_box() for name in page.locator(".lane").all()):
            assert not box["x"] <= line <= box["x"] + box["width"]
    assert "saved summaries" in page.text_content("#tests-reading")

    ink = "tick => getComputedStyle(tick).color"
    assert page.eval_on_selector("#roc .x-tick span", ink) == "rgb(163, 173, 187)"
    page.emulate_media(color_scheme="light")
    assert page.eval_on_selector("#roc .x-tick span", ink) == "rgb(86, 96, 112)"


def test_typed_text_is_never_dropped_or_passed_over(visit, cancer):
    path, found = cancer
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('before')")
    page.fill("#cut", "0.5x")
    page.click("#copy")
    page.press("#cut", "ArrowUp")
    assert texts(page, "copy") == ["Copy"]
    assert "Type a number" in page.text_content("#message")
    assert page.input_value("#cut") == "0.5x"
    assert page.evaluate("navigator.clipboard.readText()") == "before"

    roc = found.rocs["logistic"]
    for step, change in [
        (lambda: page.press("#cut", "ArrowUp"), -1),
        (lambda: page.click("#step-up"), -1),
        (lambda: page.click("#step-down"), 1),
    ]:
        page.fill("#cut", "0.9")
        step()
        table, typed = table_shown(page, roc), roc.confusion(0.9)
        assert table.tp + table.fp == typed.tp + typed.fp + change
    page.fill("#cut", "0.25")
    page.click("#copy")
    page.wait_for_selector("#copy:text-is('Copied')")
    assert page.evaluate("navigator.clipboard.readText()") == "0.25"


def test_a_finger_scrolls_past_the_cut_or_drags_it_with_the_counts_in_view(visit, cancer):
    path, found = cancer
    page = visit(path, **PHONE)
    for target in ("#scores", "#roc", "#slider"):
        page.eval_on_selector(target, "each => each.scrollIntoView({block: 'center'})")
        before, (x, y) = page.evaluate("scrollY"), middle(page.locator(target))
        swipe(page, (x - 60, y), [(2, 0), (3, 8), (3, 30), (3, 60), (3, 90)])
        assert page.evaluate("scrollY") < before
        assert page.input_value("#cut") == "0.487"

    page.eval_on_selector("#scores", "each => each.scrollIntoView({block: 'center'})")
    start, end = pixel(page, "scores", 0.2), pixel(page, "scores", 0.9)
    swipe(page, start, [(20, 1), (40, 2), (end[0] - start[0], 3)])
    table = table_shown(page, found.rocs["logistic"])
    assert table.threshold == pytest.approx(0.9, abs=0.02)
    assert texts(page, *(f"brief-{cell}" for cell in CELLS)) == texts(page, *CELLS)
    assert f"cut={page.input_value('#cut')}" in page.evaluate("location.hash")
    page.locator("#aucs").scroll_into_view_if_needed()
    bar = page.locator(".controls").bounding_box()
    assert (bar["y"], bar["height"]) == (0, pytest.approx(90, abs=15))
    assert page.is_visible("#brief-tp")


def test_paper_shows_the_cut_and_the_model_as_the_screen_does(visit, cancer):
    path, found = cancer
    page = visit(path, "#model=forest&cut=0.3", color_scheme="dark")
    # No script runs between the screen's layout and the paper's.
    page.context.new_cdp_session(page).send("Emulation.setScriptExecutionDisabled", {"value": True})
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert_cut_is_drawn_at(page, found.rocs["forest"].confusion(0.3))
    for drawing in page.locator(".area > svg").all():
        inner, card = drawing.bounding_box(), drawing.locator("../../..").bounding_box()
        assert card["x"] < inner["x"] < inner["x"] + inner["width"] < card["x"] + card["width"]
    assert page.inner_text("#printed-cut") == "Cut: score ≥ 0.3"
    look = "each => ['color', 'fontWeight'].map(name => getComputedStyle(each)[name])"
    assert page.eval_on_selector("#models [aria-pressed=true]", look) == ["rgb(91, 63, 196)", "700"]
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 2


def test_the_choice_survives_a_reload_back_and_a_link(visit, cancer):
    path, found = cancer
    page = visit(path)
    page.click("#roc-legend :text('forest')")
    page.check("#log-fpr")
    page.check("#log-scores")
    page.locator("#slider").fill("40")
    assert "log scale" in page.text_content("#roc .x-title")
    assert "log scale" in page.text_content("#scores .x-title")

    def shown():
        table_shown(page, found.rocs["forest"])
        switches = [page.is_checked(each) for each in ("#log-fpr", "#log-scores")]
        return page.input_value("#slider"), page.inner_text("body"), switches

    before, link = shown(), page.evaluate("location.href")
    page.reload()
    assert shown() == before
    path.with_name("other.html").write_text("<!doctype html><link rel=icon href=data:,>")
    page.goto(path.with_name("other.html").as_uri())
    page.go_back()
    assert shown() == before

    page.goto(path.as_uri() + "#model=<b>gone&cut=half&slice=x&sort=__proto__")
    page.wait_for_selector("#message:has-text('no model “<b>gone”')")
    assert page.input_value("#cut") == "0.487"
    page.goto(link)
    page.wait_for_selector("#log-fpr:checked")
    assert shown() == before


def test_a_target_finds_the_librarys_cut_among_rare_positives(visit, tmp_path):
    random = np.random.default_rng(1)
    y = random.random(200_003) < 0.004
    scores = {"a": random.normal(3.0 * y), "b": random.normal(3.0 * y) * 7}
    fastroc.report(y, scores, tmp_path / "a.html", threshold=2.34567)
    page = visit(tmp_path / "a.html")
    for name in ("b", "a"):
        page.locator("#models").get_by_text(name).click()
        roc = fastroc.roc(y, scores[name])
        assert table_shown(page, roc) == roc.confusion(2.34567)

    def find(rate, percent):
        page.select_option("#target-rate", rate)
        page.fill("#target", percent)
        page.press("#target", "Enter")
        return page.text_content("#message") or page.text_content("#target-note")

    for rate, keyword, percents in [
        ("precision", "min_precision", ["50", "90%"]),
        ("tpr", "min_recall", ["80", "99"]),
        ("fpr", "max_fpr", ["0.01", "0,05", "1", "5", "0.1"]),
    ]:
        for percent in percents:
            assert find(rate, percent).startswith("The best cut is")
            best = roc.threshold_for(**{keyword: number(percent.replace(",", ".")) / 100})
            assert cells(page) == [getattr(best, cell) for cell in CELLS]
    page.focus("#slider")
    for _ in range(12):  # across the limit
        page.keyboard.press("ArrowLeft")
        table = table_shown(page, roc)
        assert (number(page.text_content("#fpr")) < 0.1) == (table.fpr < 0.001)
    assert table.fpr > 0.001

    assert "in this page" in find("fpr", "0.123")
    table = table_shown(page, roc)
    assert 0.001 < table.fpr <= 0.00123
    assert "Type a percentage" in find("fpr", "120")
    assert table_shown(page, roc) == table

    page.check("#log-fpr")
    tick = page.locator("#roc .x-tick", has_text="0.01%").bounding_box()
    page.mouse.click(tick["x"], pixel(page, "roc", 0, roc.threshold_for(max_fpr=1e-4).tpr)[1])
    assert table_shown(page, roc).fpr == pytest.approx(1e-4, rel=0.15)


def test_twelve_long_names_stay_apart_and_the_answer_leads(visit, tmp_path):
    random = np.random.default_rng(2)
    y = random.random(2000) < 0.3
    strengths = [0.5, -0.6, 2.5, *np.linspace(0.6, 1.4, 9)]
    name = "gradient_boosting_with_all_features_depth_{}_seed_17_final_candidate".format
    scores = {name(i): random.normal(strength * y) for i, strength in enumerate(strengths)}
    fastroc.report(y, scores, tmp_path / "a.html")
    page = visit(tmp_path / "a.html", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("#models button").all_text_contents() == [f"…{i}…" for i in range(12)]
    looks = "paths => new Set(paths.map(path => path.getAttribute('style'))).size"
    assert page.eval_on_selector_all("#roc .curve", looks) == 12

    ranking = sorted(scores, key=lambda each: -fastroc.roc_auc(y, scores[each]))
    assert [row[0] for row in rows_of(page, "aucs")] == ranking
    gap = fastroc.roc_auc(y, scores[ranking[0]]) - fastroc.roc_auc(y, scores[ranking[1]])
    answer = page.text_content("#answer")
    assert answer.startswith("“…2…” is better than every other model")
    assert (
        f"“…{list(scores).index(ranking[1])}…”, its AUC is higher by {gap:.4f} (95% interval"
        in answer
    )
    assert "“…1…” is below 0.5" in page.text_content("#warning")
    assert "11 of 66 pairs" in page.text_content("#tests-reading")
    page.locator("#aucs tbody td").nth(3).tap()
    assert page.text_content("#outcome-card h2") == f"At this cut {ranking[1]}"


def test_the_answer_admits_when_the_rows_cannot_tell(visit, cancer):
    page = visit(cancer[0])
    answer, warning = texts(page, "answer", "warning")
    assert answer.startswith("These rows cannot tell whether “logistic” is better than “forest”")
    assert answer.endswith("“logistic” is surely better than “neighbours”.")
    assert warning == ""


def test_an_open_answer_names_its_pair_and_explains_an_interval_above_zero(visit, tmp_path):
    y, random = np.arange(400) % 2, np.random.default_rng(19)
    best = random.normal(y)
    scores = {"best": best, "close": best - 0.12 * y}
    scores |= {name: random.normal(0.7 * y) for name in ("c", "d")}
    fastroc.report(y, scores, tmp_path / "open.html")
    answer = visit(tmp_path / "open.html").text_content("#answer")
    assert "than “c” and “d”: the AUCs of “best” and “c” differ by" in answer
    assert answer.endswith("p allows for all 6 pairs. “best” is surely better than “close”.")


def test_no_small_figure_reads_as_zero_and_no_large_one_as_perfect(visit, tmp_path):
    y = np.arange(100_000) >= 99_998
    nearly = np.arange(100_000.0)
    nearly[-1] = 99_996.5
    fastroc.report(y, {"nearly": nearly, "reversed": -nearly}, tmp_path / "a.html")
    best, worst = rows_of(visit(tmp_path / "a.html"), "aucs")
    assert (best[1], worst[1], worst[3]) == ("0.9999950", "0.0000050", "0.000015")


@pytest.mark.parametrize("weighted", [False, True])
def test_slices_are_ranked_and_sorted_and_follow_the_cut(visit, tmp_path, weighted):
    random = np.random.default_rng(3)
    names = np.array([*(f"k{i:02}" for i in range(14)), "<b id=odd>&#%", "lone"])
    keys = names[random.integers(0, 16, 16_000)]
    y = (random.random(len(keys)) < 0.3) & (keys != "lone")
    rows = {"y": y, "k": keys, "old": random.normal(y), "w": random.integers(1, 9, len(y)) / 4}
    rows["new"] = rows["old"] + y * np.where(keys == names[14], -0.8, 0.3)
    keywords = {"data": rows, "each": ["k"]}
    keywords |= {"sample_weight": "w", "weight_kind": "sampling"} if weighted else {}
    fastroc.report("y", ["new", "old"], tmp_path / "a.html", threshold=0.5, **keywords)
    found = fastroc.evaluate("y", ["new", "old"], figures="auc", keep_rocs=True, **keywords)
    rocs = {name: roc for name, model, roc in found.iter_rocs() if model == "new"}
    figures = {row["slice"]: row for row in found.table.to_pylist() if row["model"] == "new"}
    page, odd = visit(tmp_path / "a.html", **PHONE), f"k={names[14]}"
    assert page.text_content("#slice-answer").startswith(
        f"“new” is surely worse than “old” in “{odd}”,"
    )
    assert page.text_content("#slices-shown") == "12 of 16 slices are shown."
    page.tap("#all-slices")
    page.tap("[data-sort=value]")
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    page.locator("#scores").scroll_into_view_if_needed()
    before = rows_of(page, "slices")[0]
    page.mouse.move(*pixel(page, "scores", 0.3))
    page.mouse.down()  # the table follows once the pointer rests, before it is let go
    page.wait_for_selector(f"#slices tbody tr:first-child:not(:has-text('{''.join(before[5:])}'))")
    page.mouse.up()
    type_cut(page, "1")
    *scored, lone = rows_of(page, "slices")
    assert lone[:3] == ["k=lone", "one class: there are no positives", "–"]
    assert [row[0] for row in scored] == sorted(
        set(rocs) - {"all", "k=lone"}, key=lambda name: figures[name]["value"]
    )
    for name, _, auc, interval, count, *rates in scored:
        own, table = figures[name], rocs[name].confusion(1)
        assert (auc, number(count)) == (f"{own['value']:.4f}", own["rows"])
        assert_rounded_outward(interval, own["low"], own["high"])
        shares = [table.flagged, table.tpr, table.fpr, table.precision]
        assert [number(rate) / 100 for rate in rates] == pytest.approx(shares, abs=0.000501)
    marks = page.eval_on_selector_all(".estimate", "marks => marks.map(mark => mark.offsetLeft)")
    assert marks == sorted(marks)
    assert marks[0] < page.eval_on_selector(".reference", "line => line.offsetLeft") < marks[-1]

    page.check("#differences")
    (test,) = (row for row in found.differences.to_pylist() if row["slice"] == odd)
    assert_rounded_outward(rows_of(page, "slices")[0][3], test["low"], test["high"])
    page.locator("#slices tbody tr").first.tap()
    for _ in range(2):
        page.tap("[data-sort=fpr]")
    page.reload()
    assert table_shown(page, rocs[odd]) == rocs[odd].confusion(1)
    assert page.text_content("#outcome-subject") == f"new, on {odd}"
    assert page.locator("#odd").count() == 0
    rates = [number(row[7]) for row in rows_of(page, "slices")]
    assert rates == sorted(rates, reverse=True)

    page.select_option("#slice", label="k=lone")
    assert table_shown(page, rocs["k=lone"]).tp == 0
    assert "no curve" in page.text_content("#roc-reading")


def test_ordered_categories_are_shown_and_typed_by_name(visit, tmp_path):
    order = ["no", "it's $(doubtful)", "likely", "sure"]
    y, ratings = [1, 0, 1, 0, 0, 1, 0, 1], [order[i] for i in (3, 0, 2, 2, 2, 3, 0, 1)]
    scores = pd.Series(pd.Categorical(ratings, order, ordered=True))
    fastroc.report(y, scores, tmp_path / "a.html", threshold="likely")
    page = visit(tmp_path / "a.html")
    assert (page.input_value("#cut"), cells(page)) == ("likely", [3, 2, 2, 1])
    page.click("#step-down")
    page.reload()
    assert shlex.split(page.text_content("#flags")) == ["--threshold", order[1]]
    type_cut(page, "2")
    assert "Type a category" in page.text_content("#message")
    type_cut(page, "sure")
    assert cells(page) == [2, 0, 4, 2]
