"""A reader of the report in Chromium, for the tests of its page."""

import shutil

import pytest

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
CELLS = ("tp", "fp", "tn", "fn")
# Without these, Chromium itself calls home.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def chromium(unavailable):
    if not (program := shutil.which("chromium")):
        unavailable("there is no chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def visitor(browser):
    """Open a report. Afterwards, it must have asked for nothing else and logged nothing."""
    context, noise = None, []

    def open_page(path, fragment="", **settings):
        nonlocal context
        usual = {"viewport": {"width": 1280, "height": 1800}, "reduced_motion": "reduce"}
        context = browser.new_context(offline=True, **usual | settings)
        page = context.new_page()
        page.on(
            "request",
            lambda asked: asked.url.startswith(path.parent.as_uri()) or noise.append(asked.url),
        )
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error.stack))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    if context:
        context.close()
    assert noise == []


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
    """Where a value from 0 to 1 is, by the chart's first and last grid lines."""
    grid = "lines => lines.map(line => line.getBoundingClientRect())"
    across, up = (page.eval_on_selector_all(f"#{chart} .{axis}-tick", grid) for axis in "xy")
    left, right = across[0]["x"], across[-1]["x"]
    bottom, top = (up[0]["y"], up[-1]["y"]) if up else (across[0]["bottom"], across[0]["top"])
    return left + x * (right - left), bottom + y * (top - bottom)


def assert_cut_is_drawn_at(page, table):
    """For scores from 0 to 1."""
    for chart, x, y in [("roc", table.fpr, table.tpr), ("pr", table.tpr, table.precision)]:
        point = middle(page.locator(f"#{chart} .point"))
        assert point == pytest.approx(pixel(page, chart, x, y), abs=1.5)
    for chart in ("scores", "validation"):
        line = middle(page.locator(f"#{chart} .line"))
        assert line[0] == pytest.approx(pixel(page, chart, table.threshold)[0], abs=1.5)


def rows_of(page, table):
    return page.eval_on_selector_all(
        f"#{table} tbody tr", "rows => rows.map(row => [...row.cells].map(c => c.textContent))"
    )


def number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


def assert_rounded_outward(text, low, high):
    shown_low, shown_high = map(number, text.split(" to "))
    assert low - 1e-4 < shown_low <= low
    assert high <= shown_high < high + 1e-4


def swipe(page, start, moves, rests=True):
    """A real touch, which the browser may take over to scroll."""
    touch = page.context.new_cdp_session(page).send
    for kind, (right, down) in [("touchStart", (0, 0)), *(("touchMove", move) for move in moves)]:
        point = {"x": start[0] + right, "y": start[1] + down}
        touch("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    if rests:
        page.wait_for_timeout(100)  # a finger that rests before it lifts flings nothing
    touch("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def find(page, rate, percent):
    """Ask for the best cut, and return what the page says of it."""
    page.select_option("#target-rate", rate)
    page.fill("#target", percent)
    page.click("#find")
    return page.text_content("#target-note")


def choose_model(page, name):
    page.locator("#models").get_by_text(name, exact=True).click()


def chosen_model(page):
    return page.text_content("#models [aria-pressed=true]")
