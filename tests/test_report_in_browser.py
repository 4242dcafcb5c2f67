"""The report in Chromium: what a reader does, and whether the page agrees with the library."""

import json
import shutil
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from strategies import on_path

import fastroc
from fastroc import cli

CELLS = ("tp", "fp", "tn", "fn")
MODELS = ["logistic", "forest", "neighbours"]
# Without these, Chromium itself calls home.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser(unavailable):
    if not (chromium := shutil.which("chromium")):
        unavailable("there is no chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a report. Afterwards, it must have asked for nothing else and logged nothing."""
    context, noise = None, []

    def open_page(path, **settings):
        nonlocal context
        usual = {"viewport": {"width": 1280, "height": 1800}, "reduced_motion": "reduce"}
        context = browser.new_context(offline=True, **usual | settings)
        page = context.new_page()
        page.on("request", lambda asked: asked.url == path.as_uri() or noise.append(asked.url))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error.stack))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert noise == []


@pytest.fixture(scope="module")
def cancer(tmp_path_factory, cancer_csv):
    path = tmp_path_factory.mktemp("cancer") / "report.html"
    keywords = {"data": cancer_csv, "pos_label": "malignant"}
    fastroc.report("diagnosis", MODELS, path, **keywords)
    return path, fastroc.paired("diagnosis", MODELS, **keywords)


def texts(page, *ids):
    return page.evaluate("ids => ids.map(id => document.getElementById(id).textContent)", list(ids))


def cells(page):
    """The exact counts. Those on show are the same, but for the rounding of sums of weights."""
    exact = page.evaluate("ids => ids.map(id => +document.getElementById(id).title)", list(CELLS))
    shown = [float(text.replace(",", "")) for text in texts(page, *CELLS)]
    for short, count in zip(shown, exact, strict=True):
        assert short == (count if count % 1 == 0 else pytest.approx(count, rel=5.01e-4))
        assert short % 1 == 0 or short == float(f"{short:.4g}")
    return exact


def table_shown(page, roc):
    """The library's table at the page's cut, with which all of the page's figures must agree."""
    table = roc.confusion(float(page.input_value("#cut")))
    assert cells(page) == [getattr(table, cell) for cell in CELLS]
    shares = {"selected": table.flagged, "wrong": table.fdr}
    shares |= {name: getattr(table, name) for name in ("tpr", "fpr", "precision")}
    shown = [float(text.rstrip("%").replace("–", "nan")) / 100 for text in texts(page, *shares)]
    assert shown == pytest.approx(list(shares.values()), abs=0.000501, nan_ok=True)
    tp, fp, tn, fn = texts(page, *CELLS)
    assert texts(page, "tpr-formula", "fpr-formula", "precision-formula") == [
        f"TP / (TP + FN) = {tp} / ({tp} + {fn})",
        f"FP / (FP + TN) = {fp} / ({fp} + {tn})",
        f"TP / (TP + FP) = {tp} / ({tp} + {fp})",
    ]
    return table


def type_cut(page, text):
    page.fill("#cut", text)
    page.press("#cut", "Enter")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pixel(page, chart, x, y=0.5):
    """Where a value from 0 to 1 is, by the grid lines that the charting library drew."""
    grid = "lines => lines.map(line => line.getBoundingClientRect())"
    across, up = (page.eval_on_selector_all(f"#{chart} .{a}grid", grid) for a in "xy")
    left, right = across[0]["x"], across[-1]["x"]
    bottom, top = (up[0]["y"], up[-1]["y"]) if up else (across[0]["bottom"], across[0]["top"])
    return left + x * (right - left), bottom + y * (top - bottom)


def test_every_way_of_moving_the_cut_gives_the_librarys_figures(visit, cancer):
    path, paired = cancer
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    roc = paired.rocs["logistic"]
    assert table_shown(page, roc).flagged == roc.best_threshold().flagged
    assert page.input_value("#cut") == "0.487"  # for the score 0.4871970590019188

    page.mouse.move(*pixel(page, "scores", 0.5))
    page.mouse.down()
    for score in (0.3, 0.9):
        page.mouse.move(*pixel(page, "scores", score))
        table = table_shown(page, roc)  # before the button is let go
        assert table.threshold == pytest.approx(score, abs=0.02)
    page.mouse.up()
    for chart, x, y in [("roc", table.fpr, table.tpr), ("pr", table.tpr, table.precision)]:
        point = middle(page.locator(f"#{chart} .point"))
        assert point == pytest.approx(pixel(page, chart, x, y), abs=1.5)
    for chart in ("scores", "validation"):
        line = middle(page.locator(f"#{chart} .overlay > .line"))
        assert line[0] == pytest.approx(pixel(page, chart, table.threshold)[0], abs=1.5)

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
    path, paired = cancer
    page = visit(path, reduced_motion="no-preference")
    dots = page.locator("#scores .plot .point")
    assert dots.count() == 569
    type_cut(page, "0.5")
    for name in [*MODELS[1:], MODELS[0], MODELS[2]]:
        page.get_by_role("button", name=name).click()
        assert page.text_content("[aria-pressed=true]") == name
        assert page.input_value("#cut") == "0.5"
        roc = paired.rocs[name]
        assert table_shown(page, roc).flagged == roc.confusion(0.5).flagged
    page.wait_for_function(  # until the dots have come to rest on the six scores of this model
        "new Set(document.querySelector('#scores .plot').data.flatMap(dots => dots.x)).size === 6"
    )
    assert dots.count() == 569

    for row, (name, roc) in zip(
        page.locator("#aucs tbody tr").all(), paired.rocs.items(), strict=True
    ):
        found = roc.auc_interval()
        assert row.locator("th, td").all_text_contents() == [
            name,
            f"{found.value:.4f}",
            f"{found.low:.4f} to {found.high:.4f}",
            f"{roc.average_precision():.4f}",
        ]
    test = paired.table().to_pylist()[0]
    assert page.locator("#tests tbody tr").first.locator("th, td").all_text_contents() == [
        "logistic − forest",
        f"{test['difference']:.4f}",
        f"{test['low']:.4f} to {test['high']:.4f}".replace("-", "−"),
        f"{test['p_adjusted']:.4f}",
    ]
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
    assert page.locator("#scores .plot .point").count() == 0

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
        page.get_by_role("button", name=name).click()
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
    page.get_by_role("button", name="narrow").click()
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
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
    page = visit(tmp_path / "a.html", color_scheme="dark", **phone)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for button, roc in zip(page.locator("#models button").all(), [sketch, weighted], strict=True):
        button.tap()
        page.touchscreen.tap(*pixel(page, "scores", 0.3))
        assert table_shown(page, roc).threshold == pytest.approx(0.3, abs=0.05)
    assert "{:.4f} to {:.4f}".format(*sketch.auc_bounds()) in page.text_content("#aucs")
    assert page.inner_text("main").count("“weight kind”") == 1
    assert "weight_kind" not in page.inner_text("main")
    assert len(page.input_value("#cut")) <= 8
    for cell in CELLS:
        assert page.eval_on_selector(f"#{cell}", "cell => cell.scrollWidth <= cell.clientWidth")
    interval = page.locator("#aucs tbody td").nth(1)
    assert interval.evaluate("cell => parseFloat(getComputedStyle(cell).paddingLeft)") >= 12
    for score in (0.05, 0.9):
        type_cut(page, str(score))
        line = middle(page.locator("#scores .overlay > .line"))[0]
        for box in (name.bounding_box() for name in page.locator(".lane").all()):
            assert not box["x"] <= line <= box["x"] + box["width"]
    assert "saved summaries" in page.text_content("#tests-reading")

    tick = page.locator("#roc .xtick text").first
    assert tick.evaluate("tick => tick.style.fill") == "rgb(163, 173, 187)"
    page.emulate_media(color_scheme="light")
    page.wait_for_function(
        "document.querySelector('#roc .xtick text').style.fill === 'rgb(86, 96, 112)'"
    )
