"""What the plots draw, read back from their axes."""

import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from strategies import on_path

import fastroc
from fastroc import InputError
from fastroc.views.pictures import save_plot

LABELS, SCORES = [1, 1, 0, 1, 0, 0], [0.9, 0.7, 0.7, 0.4, 0.2, 0.1]
LINES = ["roc", "pr", "det", "gains", "lift", "odds_ratio"]


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def roc():
    return fastroc.roc(LABELS, SCORES)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def corners(line):
    return line.get_path().vertices


def test_a_tie_is_a_diagonal(roc, ax):
    assert roc.plot(ax=ax) is ax
    thirds = [[0, 0], [0, 1], [1, 2], [1, 3], [2, 3], [3, 3]]
    assert corners(ax.lines[0]) == pytest.approx(np.array(thirds) / 3)
    assert legend(ax) == ["AUC 0.833", "chance"]


def test_the_area_under_the_steps_is_the_average_precision(roc, ax):
    recall, precision = corners(roc.plot("pr", ax).lines[0]).T
    assert ((np.diff(recall) == 0) | (np.diff(precision) == 0)).all()
    assert np.trapezoid(precision, recall) == pytest.approx(roc.average_precision())


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_measure_is_right_between_the_scores_too(direction, ax):
    roc = fastroc.roc(LABELS, SCORES, direction=direction)
    path = corners(roc.plot("accuracy", ax).lines[0])
    level = [(a, b) for a, b in pairwise(path) if abs(a[0] - b[0]) > 0]
    assert len(level) == 4
    for start, end in level:
        assert start[1] == end[1] == roc.confusion((start[0] + end[0]) / 2).accuracy


def test_any_measure_against_any_other(roc, ax):
    roc.plot(["cost", "lift"], ax, against="specificity", cost_fn=5)
    table = roc.measures("specificity", "cost", "lift", cost_fn=5).to_pydict()
    for line, name in zip(ax.lines, ["cost", "lift"], strict=True):
        np.testing.assert_array_equal(line.get_data(), [table["specificity"], table[name]])
    assert (ax.get_xlabel(), legend(ax)) == ("Specificity", ["Cost", "Lift"])


@pytest.mark.parametrize(
    ("kind", "x", "y"),
    [
        ("roc", "fpr", "tpr"),
        ("pr", "recall", "precision"),
        ("det", "fpr", "fnr"),
        ("gains", "flagged", "tpr"),
        ("lift", "flagged", "lift"),
        ("npv", "threshold", "npv"),
    ],
)
def test_the_mark_is_at_the_thresholds_table(roc, ax, kind, x, y):
    table = roc.confusion(0.4, strict=True)
    (mark,) = [m for m in roc.plot(kind, ax, threshold=table).lines if m.get_marker() == "o"]
    assert mark.get_label() == "score > 0.4"
    assert mark.get_xydata()[0] == pytest.approx([getattr(table, x), getattr(table, y)])


def test_a_tie_stays_on_its_diagonal_on_bent_axes(ax):
    x, y = fastroc.roc([1, 0], [5, 5]).plot("det", ax).lines[0].get_data()
    assert len(x) > 50
    assert x + y == pytest.approx(np.ones(len(x)))


def test_colours_follow_the_threshold_and_share_one_bar(roc, ax):
    roc.plot(ax=ax, colorize=True)
    fastroc.roc(LABELS, np.array(SCORES) * 10).plot(ax=ax, colorize=True)
    first, second = ax.collections
    assert first.get_array().tolist() == [0.9, 0.7, 0.4, 0.2, 0.1]
    assert first.norm is second.norm
    assert (first.norm.vmin, first.norm.vmax) == (0.1, 9)
    assert [each.get_ylabel() for each in ax.figure.axes[1:]] == ["Threshold"]


def test_the_band_is_the_librarys(roc, ax):
    outline = roc.plot(ax=ax, band=0.8).collections[0].get_paths()[0].vertices
    band = roc.band([0.25], 0.8)
    assert set(outline[outline[:, 0] == 0.25, 1]) == {band.low[0], band.high[0]}
    assert "80% confidence band" in legend(ax)


def test_folds_show_their_mean_and_spread(roc, ax):
    folds = [roc, fastroc.roc([1, 0], [1, 0])]
    fastroc.plot_folds(folds, ax)
    assert legend(ax)[0] == "mean of 2 folds (AUC 0.917 ± 0.118)"
    mean = fastroc.average_curves(folds, [0.2])
    assert np.interp(0.2, *ax.lines[2].get_data()) == pytest.approx(mean.tpr[0])
    outline = ax.collections[0].get_paths()[0].vertices
    assert outline[np.isclose(outline[:, 0], 0.2), 1].min() == pytest.approx(mean.tpr - mean.std)


def test_the_mean_of_perfect_folds_rises_from_the_origin_to_the_corner(ax):
    fastroc.plot_folds([fastroc.roc([1, 0], [1, 0])] * 2, ax, each=False)
    assert corners(ax.lines[0])[:2].tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(("rows", "explained"), [(100, True), (4000, False)])
def test_a_band_says_where_it_has_no_lower_limit(rows, explained, ax):
    labels = np.arange(rows) % 2
    fastroc.roc(labels, np.random.default_rng(0).normal(2 * labels)).plot(ax=ax, band=True)
    assert ("too few rows for a lower limit" in legend(ax)) == explained


def test_the_hull_the_binormal_fit_and_the_cost_curve_are_the_librarys():
    labels = np.arange(60) % 2
    roc = fastroc.roc(labels, np.random.default_rng(0).normal(labels))
    left, middle, right = Figure().subplots(1, 3)
    curve, hull, _ = roc.plot("hull", left).lines
    np.testing.assert_array_equal(curve.get_data(), roc.curve()[:2])
    np.testing.assert_array_equal(hull.get_data(), roc.convex_hull()[:2])
    fpr, tpr = roc.plot("binormal", middle).lines[1].get_data()
    assert tpr == pytest.approx(roc.binormal().tpr(fpr))
    assert legend(middle)[0] == f"binormal AUC {np.trapezoid(tpr, fpr):.3f}"
    cost = roc.plot("cost_curve", right).lines[0]
    np.testing.assert_array_equal(cost.get_data(), roc.cost_curve())


def test_skewed_scores_spread_and_stay_clear_of_the_legend():
    labels = np.arange(1000) % 2
    roc = fastroc.roc(labels, np.exp(4 * np.random.default_rng(0).normal(labels)))
    ax = roc.plot("scores", Figure((4, 3), layout="constrained").add_subplot(), threshold=30)
    ax.figure.draw_without_rendering()
    assert ax.lines[0].get_xdata()[0] == pytest.approx(30)
    for bars in ax.patches:
        heights, edges, _ = bars.get_data()
        assert heights.max() < 0.3
        widths = np.diff(ax.xaxis.get_transform().transform(edges))
        assert widths == pytest.approx(widths[0])
        assert bars.get_window_extent().y1 < ax.get_legend().get_window_extent().y0


def test_sums_of_weights_are_short_and_fit_their_cells():
    weights = [131.4658309, 0.00123456, 123456789012, 16649.53226]
    roc = fastroc.roc([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=weights)
    ax = roc.plot("confusion", Figure((3, 3)).add_subplot(), threshold=1)
    counts = [text.get_text() for text in ax.texts[1::3]]
    assert counts == ["131.5", "0.001235", "123,456,789,012", "16,650"]
    assert max(text.get_window_extent().width for text in ax.texts) < ax.bbox.width / 2


def test_scores_calibration_and_confusion_show_the_counts(roc):
    left, middle, right = Figure().subplots(1, 3)
    negative, positive = roc.plot("scores", left, bins=10).patches
    assert (3 * negative.get_data().values).tolist() == [0, 1, 1, 0, 0, 0, 0, 1, 0, 0]
    assert (3 * positive.get_data().values).tolist() == [0, 0, 0, 0, 1, 0, 0, 1, 0, 1]
    drawn = roc.plot("calibration", middle, bins=2).lines[0].get_xydata()
    assert drawn == pytest.approx(np.array([[0.7 / 3, 1 / 3], [2.3 / 3, 2 / 3]]))
    texts = [text.get_text() for text in roc.plot("confusion", right, threshold=0.8).texts]
    assert dict(zip(texts[::3], texts[1::3], strict=True)) == {
        "true positives": "1",
        "false negatives": "2",
        "false positives": "0",
        "true negatives": "3",
    }


@pytest.mark.parametrize(("kind", "keywords"), [("roc", {}), ("roc", {"log": True}), ("det", {})])
def test_thinning_moves_no_point_by_a_pixel(kind, keywords, ax):
    from scipy.spatial import KDTree

    random = np.random.default_rng(0)
    labels = random.random(100_000) < 0.1
    roc = fastroc.roc(labels, random.normal(1.5 * labels))
    line = roc.plot(kind, ax, **keywords).lines[0]
    assert len(line.get_xdata()) < 10_000
    exact = np.column_stack((roc.curve() if kind == "roc" else roc.det_curve())[:2])
    exact = ax.transData.transform(exact)
    shown = exact[[ax.bbox.contains(*point) for point in exact]]
    assert len(shown) > 80_000
    assert KDTree(ax.transData.transform(corners(line))).query(shown)[0].max() < 1


def test_names_stay_text(roc, ax):
    names = ["_private", r"$\nosuchcommand$ & <b>"]
    fastroc.plot({names[0]: roc}, "gains", ax)
    roc.plot("gains", ax, label=names[1])
    assert legend(ax) == [*names, "chance"]
    assert ax.lines[0].get_color() != ax.lines[2].get_color()
    odd = fastroc.roc(names, [0, 1], pos_label=names[1])
    for kind in ("scores", "confusion"):
        odd.plot(kind, ax.figure.add_subplot(), label=names[1], threshold=1)
    ax.figure.draw_without_rendering()  # mathtext would raise here


AWKWARD = {
    "infinite": {"y_score": [np.inf, 1e308, 0, 0, -1e308, -np.inf]},
    "past 2**53": {"y_score": np.array([5, 4, 4, 2, 1, 0]) + 2**62, "direction": "lower"},
    "all tied": {"y_score": np.zeros(6, np.float32), "sample_weight": [1, 0, 2.5, 1, 1, 1e-9]},
    "sketch": {"y_score": SCORES, "approximate": True},
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_scores_can_be_drawn(case):
    with on_path("default", buckets=3):
        roc = fastroc.roc(LABELS, **AWKWARD[case])
    figure = Figure()
    *axes, last = figure.subplots(1, len(LINES) + 1)
    for kind, ax in zip(LINES, axes, strict=True):
        roc.plot(kind, ax, colorize=kind in ("roc", "odds_ratio"), threshold=np.inf)
        assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()
    for bars in roc.plot("scores", last, threshold=True).patches:
        assert bars.get_data().values.sum() == pytest.approx(1)
    figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("kind", "keywords", "message"),
    [
        ("rock", {}, "kind='rock' is not known: use roc, pr"),
        ("pr", {"band": True}, "band= does not apply to a 'pr' plot"),
        ("scores", {"colorize": True}, "colorize= does not apply"),
        ("confusion", {}, "needs a cut, as in threshold=0.5"),
        ("roc", {"strict": True}, "needs threshold="),
        ("tpr", {"against": "luck"}, "'luck' is not a measure"),
    ],
)
def test_a_refusal_names_the_cause_and_opens_no_figure(roc, kind, keywords, message):
    before = pyplot.get_fignums()
    with pytest.raises(InputError, match=message):
        roc.plot(kind, **keywords)
    assert pyplot.get_fignums() == before


def test_what_cannot_be_drawn_is_refused(roc, ax):
    for rocs, kind, message in [
        ({}, "roc", "nothing to plot"),
        (0.5, "roc", "expected a Roc"),
        ([roc, roc], "scores", "shows one model"),
        *((fastroc.roc([1], [1]), kind, "only one class") for kind in LINES[:-1]),
    ]:
        with pytest.raises(InputError, match=message):
            fastroc.plot(rocs, kind, ax)


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_files_are_written_without_pyplot(roc, tmp_path, name, start):
    before = pyplot.get_fignums()
    save_plot({"a": roc}, tmp_path / name, colorize=True, threshold=0.5)
    assert [path.read_bytes()[: len(start)] for path in tmp_path.iterdir()] == [start]
    assert pyplot.get_fignums() == before
    with pytest.raises(InputError, match=r"end its name in \.png"):
        save_plot(roc, tmp_path / "a.gif")


def test_without_matplotlib_the_message_names_the_extra(roc, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"\[plot\]") as caught:
        roc.plot()
    assert isinstance(caught.value, InputError)


@pytest.mark.parametrize("kind", ["roc", "pr", "det", "lift", "hull", "scores", "confusion", "f1"])
def test_ordered_categories_are_drawn_by_rank_and_named(kind):
    names = ["no", "not $ure$", "likely", "sure"]
    ranks = np.array([0, 1, 0, 2, 1, 3, 2, 3])
    roc = fastroc.roc([0, 0, 0, 0, 1, 1, 1, 1], pd.Categorical.from_codes(ranks, names, True))
    ax = roc.plot(kind, threshold="not $ure$")
    texts = [ax.get_title()] if kind == "confusion" else ax.get_legend_handles_labels()[1]
    assert "score ≥ not $ure$" in texts
    if kind in ("scores", "f1"):
        assert [label.get_text() for label in ax.get_xticklabels()] == names
