"""Gaps, rankings, typeset tables and plots of an evaluation."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from matplotlib.figure import Figure
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

import fastroc
from fastroc import InputError

ODD = "a|b_ <i>$5 & 9%"


def rows_of(count, seed=0):
    random = np.random.default_rng(seed)
    y, key = random.random(count) < 0.4, random.choice(["DE", "FR", "US"], count)
    signal = y * np.where(key == "FR", 0.6, 1.6) + random.normal(size=count)
    noises = {"good": 0, "twin": 0.02, "poor": 1.5}
    scores = {name: signal + noise * random.normal(size=count) for name, noise in noises.items()}
    frame = pd.DataFrame({name: 1 / (1 + np.exp(0.8 - s)) for name, s in scores.items()})
    return frame.assign(y=y, key=key, number=np.arange(count) % 7)


ROWS = rows_of(3000)
MODELS = ["poor", "good", "twin"]


def evaluated(scores=MODELS, data=ROWS, **keywords):
    return fastroc.evaluate("y", scores, data=data, **{"figures": "auc", "by": "key", **keywords})


def test_gaps_give_fairlearns_fairness_figures():
    figures = [f"{measure}@threshold=0.5" for measure in ("tpr", "fpr", "flagged")]
    tpr, fpr, flagged = evaluated("good", figures=figures).gaps().to_pylist()
    ours = {
        "equal_opportunity": (tpr["gap"], tpr["ratio"]),
        "equalized_odds": (max(tpr["gap"], fpr["gap"]), min(tpr["ratio"], fpr["ratio"])),
        "demographic_parity": (flagged["gap"], flagged["ratio"]),
    }
    for name, found in ours.items():
        expected = [
            getattr(fair, f"{name}_{form}")(ROWS.y, ROWS.good >= 0.5, sensitive_features=ROWS.key)
            for form in ("difference", "ratio")
        ]
        assert found == pytest.approx(expected, rel=1e-12)


def test_worst_and_best_follow_what_is_better():
    result = evaluated("good", figures=["auc", "brier", "calibration_ratio"])
    table = (
        result.to_pandas().query("slice != 'all'").pivot(index="slice", columns="figure")["value"]
    )
    merits = table.auc, -table.brier, -abs(table.calibration_ratio - 1)
    for gap, merit in zip(result.gaps().to_pylist(), merits, strict=True):
        assert (gap["worst"], gap["best"]) == (merit.idxmin(), merit.idxmax())
        assert gap["gap"] == pytest.approx(merit.max() - merit.min())
        assert 0 <= gap["low"] <= gap["gap"] < gap["high"]


@pytest.mark.parametrize("shifts", [[1] * 30, [0.2, *[1] * 8, 1.8]], ids=["equal", "apart"])
def test_the_gaps_interval_allows_for_picking_the_extremes(shifts):
    """Each model is an independent run of the simulation."""
    random, runs = np.random.default_rng(0), 200
    key = np.repeat(np.arange(len(shifts)), random.integers(60, 400, len(shifts)))
    y = np.arange(len(key)) % 3 == 0
    scores = random.normal(size=(len(key), runs)) + (y * np.array(shifts)[key])[:, None]
    result = fastroc.evaluate(y, scores, by={"k": key}, figures="auc", differences=False)
    aucs, gaps = norm.cdf(np.array(shifts) / 2**0.5), result.gaps().to_pandas()
    assert ((gaps.low <= np.ptp(aucs)) & (np.ptp(aucs) <= gaps.high)).mean() >= 0.95
    if np.ptp(aucs):
        assert (gaps.low > 0).mean() > 0.5
    pair = result.gaps("k=0").to_pandas().query("slice == 'k=9'")
    for ends, truth in (
        (("low", "high"), aucs[9] - aucs[0]),
        (("ratio_low", "ratio_high"), aucs[9] / aucs[0]),
    ):
        assert 0.91 <= ((pair[ends[0]] <= truth) & (truth <= pair[ends[1]])).mean() <= 0.99


def test_equal_slices_that_lack_a_rare_class_show_no_sure_gap_in_log_loss():
    random = np.random.default_rng(0)
    chance = random.uniform(0.005, 0.015, 20_000)
    y, key = random.random(20_000) < chance, np.maximum(np.arange(20_000) // 100, 180)
    result = fastroc.evaluate(y, chance, by={"k": key}, figures="log_loss")
    assert 0 in result.table["positives"].to_pylist()
    assert result.gaps()["low"].to_pylist() == [0]
    assert max(result.gaps("k=180")["high"].to_pylist()) == np.inf


def test_gaps_from_a_reference_and_with_small_slices():
    rows = pd.concat([ROWS, ROWS[ROWS.y][:3].assign(key="one class")])
    result = evaluated("good", rows, each="number")
    auc = {key: roc_auc_score(part.y, part.good) for key, part in ROWS.groupby("key")}
    against = result.gaps("key=US").to_pylist()
    assert [row["slice"] for row in against] == ["key=DE", "key=FR", "key=one class"]
    assert against[1]["gap"] == pytest.approx(auc["FR"] - auc["US"])
    assert against[1]["ratio"] == pytest.approx(auc["FR"] / auc["US"])
    assert against[2]["gap"] is None
    assert result.gaps("all", min_rows=10).num_rows == 3 + 7
    assert result.gaps()["note"].to_pylist() == ["1 of 4 slices left out as undefined", None]
    assert result.gaps(min_rows=900)["gap"].null_count == 1
    with pytest.raises(InputError, match="'key=DE'"):
        result.gaps("DE")
    with pytest.raises(InputError, match="need slices"):
        evaluated(by=None).gaps()


def test_clusters_that_span_slices_widen_the_interval_against_a_reference():
    rows = ROWS.assign(user=np.arange(len(ROWS)))
    plain, clustered = (evaluated("good", rows, cluster=c).gaps("key=US") for c in (None, "user"))
    widths = [(gaps.to_pandas().high - gaps.to_pandas().low)[0] for gaps in (plain, clustered)]
    assert widths[1] / widths[0] == pytest.approx(2**0.5, rel=0.05)


@pytest.mark.parametrize(("figure", "sign"), [("auc", 1), ("log_loss", -1)])
def test_a_ranking_has_mean_ranks_and_the_paired_tests_wins(figure, sign):
    result = evaluated(figures=["average_precision", figure], each="number")
    ranking = result.ranking(figure).to_pandas().set_index("model")
    values = (
        sign
        * result.to_pandas()
        .query("figure == @figure")
        .pivot(index="slice", columns="model")["value"]
    )
    assert list(ranking.index) == list(values.loc["all"].sort_values(ascending=False).index)
    assert dict(ranking.mean_rank) == dict(values.drop("all").rank(axis=1, ascending=False).mean())
    sure = result.differences.to_pandas().query("figure == @figure and p_adjusted < 0.05")
    winners = sure.model.where(sign * sure.difference > 0, sure.baseline)
    for column, rows in ("wins", sure.slice == "all"), ("slice_wins", sure.slice != "all"):
        assert dict(ranking[column]) == {model: (winners[rows] == model).sum() for model in MODELS}
    assert (ranking.losses["poor"], ranking.slice_losses.sum()) == (2, ranking.slice_wins.sum())


def test_a_ranking_never_guesses_what_is_better():
    result = evaluated(figures=["mean_score", fastroc.Roc.gini], by=None, level=None)
    for figure in result.figures:
        with pytest.raises(InputError, match="better="):
            result.ranking(figure)
    last = result.ranking("gini", better="higher").to_pylist()[-1]
    assert (last["model"], last["mean_rank"], last["wins"]) == ("poor", 3, None)


def test_typeset_tables_mark_the_best_and_those_level_with_it():
    result = evaluated(by=None)
    best, second, _ = result.ranking()["model"].to_pylist()
    marks = {"markdown": ("**", "†"), "latex": (r"\textbf", r"\dagger")}
    for form, (bold, dagger) in marks.items():
        lines = getattr(result, f"to_{form}")().splitlines()[:-1]
        for model, expected in {
            best: [True, False],
            second: [False, True],
            "poor": [False] * 2,
        }.items():
            (line,) = (line for line in lines if model in line)
            assert [bold in line, dagger in line] == expected


def test_names_stay_text_in_every_form():
    rows = ROWS.rename(columns={"good": ODD}).replace({"key": {"DE": ODD + "\n"}})
    result = evaluated([ODD, "poor"], rows)
    for across in "figure", "slice", "model":
        table = result.to_markdown(across).split("\n\n")[0]
        assert len({line.replace("\\|", "").count("|") for line in table.splitlines()}) == 1
        assert r"a\|b\_ &lt;i&gt;\$5 &amp; 9%" in table
        assert r"a\textbar{}b\_ \textless{}i\textgreater{}\$5 \& 9\%" in result.to_latex(across)
    page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
    assert ODD in [cell.text for cell in page.iter("td")]


def test_a_long_evaluation_says_that_it_is_cut_short():
    printed = str(evaluated(data=ROWS.assign(key=np.arange(len(ROWS)) % 100)))
    assert "30 of 303 lines are shown" in printed
    assert "key=8 " in printed
    assert "Differences on all rows" in printed


def axes():
    return Figure().add_subplot()


@pytest.mark.parametrize(("kind", "column"), [("values", "value"), ("differences", "difference")])
def test_a_forest_plot_shows_the_tables_values_and_intervals(kind, column):
    result = evaluated(["good", "poor"], figures=["ks", "auc"])
    ax = result.plot("auc", kind, axes())
    table = (result.table if kind == "values" else result.differences).to_pandas()
    first = table.query("figure == 'auc' and model == 'good'")
    assert [label.get_text() for label in ax.get_yticklabels()] == list(first.slice)
    assert list(ax.lines[0].get_xdata()) == list(first[column])
    ends = np.array(ax.collections[0].get_segments())[:, :, 0]
    assert ends.tolist() == first[["low", "high"]].values.tolist()


def test_a_date_or_a_number_gives_a_line_and_many_slices_the_worst(tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(ROWS.number, "D")
    rows = ROWS.assign(day=days, shop=[f"s{row % 61}" for row in range(len(ROWS))])
    result = evaluated("good", rows, by=None, each=["number", "day", "shop"])
    table = result.to_pandas()
    for key in "number", "day":
        (line,) = result.plot(ax=axes(), slicing=key).lines
        assert list(line.get_ydata()) == list(table.value[table[key].notna()])
    ax = result.plot(ax=axes(), slicing="shop")
    assert "worst 50 of 61" in ax.get_xlabel()
    assert list(ax.lines[0].get_xdata()[1:]) == sorted(table.value[table.shop.notna()])[:50]
    result.save_plot(tmp_path / "days.png", slicing="day")
    assert (tmp_path / "days.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="two models"):
        result.plot(kind="differences")


def test_many_models_are_drawn_as_a_leaderboard_unless_a_slicing_is_named():
    scores = {f"m{i}": ROWS.poor + ROWS.y * i / 50 for i in range(11)}
    result = fastroc.evaluate(ROWS.y, scores, by={"fold": ROWS.number % 3}, figures="auc")
    ax = result.plot(ax=Figure().add_subplot())
    assert [name.get_text() for name in ax.get_yticklabels()] == list(scores)[::-1]
    assert ax.get_xlabel().startswith("auc on all rows")
    ax = result.plot(ax=Figure().add_subplot(), slicing="fold")
    assert ax.get_yticklabels()[-1].get_text() == "fold=2: m10"
