"""The monitor's windows are evaluations of their periods, and its alerts are few but prompt."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import run_fixture  # noqa: F401
from matplotlib.figure import Figure
from small_parts import in_small_pieces

import fastroc
from fastroc import InputError

START = datetime.date(2024, 3, 1)


def make_days(days=60, rows=600, seed=0, wobble=0.0, fall_from=None):
    """Three countries. `wobble` is how much a country's days really differ."""
    random = np.random.default_rng(seed)
    day, country = np.arange(days).repeat(rows), random.integers(0, 3, days * rows)
    gap = 1.5 + wobble * random.standard_normal((days, 3))[day, country]
    if fall_from is not None:
        gap -= 0.9 * ((day >= fall_from) & (country == 1))
    y = random.random(len(day)) < 0.3
    return pd.DataFrame(
        {
            "y": y,
            "s": 1 / (1 + np.exp(1 - random.standard_normal(len(y)) - gap * y)),
            "w": random.random(len(y)),
            "day": [START + datetime.timedelta(int(each)) for each in day],
            "number": day,
            "country": np.array(["DE", "FR", "US"])[country],
        }
    )


def kept_of(rows, time="day", **keywords):
    return fastroc.summaries("y", "s", data=rows, by=[time, "country"], **keywords)


@pytest.mark.kernels
@pytest.mark.parametrize("is_small", [False, True])
@pytest.mark.parametrize(
    "keywords", [{}, {"approximate": True}, {"sample_weight": "w", "weight_kind": "sampling"}]
)
def test_a_window_is_the_evaluation_of_its_days(keywords, is_small):
    rows = make_days(9, 4000 if "approximate" in keywords else 300)
    rows = rows[(rows.number != 4) & ((rows.country != "US") | ~rows.number.between(1, 6))]
    figures = ["auc", "log_loss", "precision@fpr=0.2"]
    with in_small_pieces(is_small):
        kept = kept_of(rows, **keywords)
        watch = kept.monitor("day", "3d", each="country", figures=figures)
    table = watch.table.to_pandas()
    assert watch.periods == sorted(set(rows.day))
    assert table.day.is_monotonic_increasing
    for day, found in table.groupby("day"):
        days = [each for each in watch.periods if 0 <= (day - each).days < 3]
        expected = kept.evaluate(figures, each="country", where={"day": days}).table.to_pandas()
        columns = expected.columns.drop("note")
        pd.testing.assert_frame_equal(found[columns].reset_index(drop=True), expected[columns])


def test_days_that_really_differ_raise_few_alerts():
    shares = []
    for seed in range(4):
        kept = kept_of(make_days(120, 3000, seed, wobble=0.3))
        watch = kept.monitor("day", "7d", each="country", figures=["auc", "ks"])
        shares.append(len(watch.alerts["day"].unique()) / 120)
    assert np.mean(shares) <= 0.05
    # Sampling error alone is far too small to explain those days.
    table = watch.table.to_pandas()
    assert (table.high < table.reference).mean() > 0.1


@pytest.mark.parametrize("reference", [None, ("2024-03-01", "2024-03")])
@pytest.mark.parametrize("figure", ["auc", "brier", "mean_score"])
def test_a_fall_is_named_within_a_week(figure, reference):
    kept = kept_of(make_days(50, 1500, wobble=0.05, fall_from=40))
    watch = kept.monitor(
        "day", "7d", each="country", figures=figure, margin=0.005, reference=reference
    )
    alerts = watch.alerts.to_pandas()
    assert 40 <= (alerts.day.min() - START).days < 47
    assert set(alerts.slice) - {"all"} == {"country=FR"}
    if reference:
        march = kept.evaluate(figure, where={"country": "FR", "day:month": "2024-03"})
        found = alerts.reference[alerts.slice == "country=FR"]
        np.testing.assert_allclose(found, march.table["value"][0].as_py())


def test_an_improvement_or_a_change_within_the_margin_raises_no_alert():
    rows = make_days(50, 1500, fall_from=40)
    assert not kept_of(rows).monitor("day", "7d", each="country", margin=0.25).alerts
    better = kept_of(rows.assign(number=-rows.number), "number")
    assert not better.monitor("number", 7, each="country", margin=0.01).alerts


@pytest.mark.parametrize("days", [2, 9])
@pytest.mark.parametrize("reference", [None, (None, "2024-03-20")])
@pytest.mark.parametrize(
    ("figure", "damage"),
    [
        ("auc", lambda s: s * np.nan),
        ("auc", lambda s: s.where(s.index % 4 > 0)),
        ("brier", lambda s: s * 100),
        ("log_loss", lambda s: s * 0),
        ("precision@threshold=0.3", lambda s: s * 0),
        ("ks", lambda s: 1 - s),
    ],
)
def test_a_broken_model_alerts(figure, damage, reference, days):
    rows = make_days(30, 300)
    rows.loc[rows.index % 50 == 0, "s"] = np.nan  # some scores have always been missing
    is_late = rows.number >= 30 - days
    for scores, alert in (rows.s, False), (rows.s.mask(is_late, damage(rows.s)), True):
        kept = kept_of(rows.assign(s=scores), missing="drop")
        watch = kept.monitor("day", "2d", figures=figure, margin=0.02, reference=reference)
        assert watch.latest["alert"].to_pylist() == [alert]


@pytest.mark.parametrize("reference", [None, ("2024-03-01", "2024-03-10")])
def test_one_infinite_loss_does_not_end_the_watch(reference):
    rows = make_days(12, 600)
    rows.loc[rows.y.idxmax(), "s"] = 0
    rows.loc[rows.number > 9, "s"] **= 4
    watch = kept_of(rows).monitor("day", "7d", figures="log_loss", reference=reference)
    assert watch.latest["alert"].to_pylist() == [True]
    assert 0 < watch.latest["reference"][0].as_py() < 1


def test_a_slice_that_never_flags_a_row_raises_no_alert():
    rows = make_days(20)
    rows.loc[rows.country == "FR", "s"] /= 10
    watch = kept_of(rows).monitor("day", "3d", each="country", figures="precision@threshold=0.5")
    assert "country=FR" not in watch.alerts["slice"].to_pylist()


def test_rows_with_no_time_are_counted_and_seconds_are_not_days():
    rows = make_days(9, 50)
    assert kept_of(rows.assign(day=rows.day.mask(rows.number > 6))).monitor("day").undated == 100
    with pytest.raises(InputError, match="holds no times"):
        kept_of(rows.assign(day=rows.number * 86400)).monitor("day", "7d")


def test_every_spelling_of_the_days_gives_the_same_windows():
    rows = make_days(33, 60).query("number != 5")  # summer time starts on 31 March
    times = pd.to_datetime(rows.day)
    expected = kept_of(rows).monitor("day", "1w").table["rows"]
    for days in (
        rows.number,
        rows.day.astype(str),
        times.dt.strftime("%Y%m%d").astype(int),
        times,
        times.dt.tz_localize("Europe/Berlin"),
    ):
        assert kept_of(rows.assign(day=days)).monitor("day", "7d").table["rows"] == expected
    assert kept_of(rows).monitor("day", 7).table["rows"].to_pylist()[7:9] == [420, 420]
    assert kept_of(rows).monitor("day:month").periods == [START, datetime.date(2024, 4, 1)]
    named = pd.Categorical.from_codes(rows.number // 11, ["spring", "fall", "winter"], ordered=True)
    assert kept_of(rows.assign(day=named)).monitor("day").periods == ["spring", "fall", "winter"]


@pytest.mark.parametrize(
    ("cause", "keywords"),
    [
        ("no order in time", {"time": "country"}),
        ("no key 'date'", {"time": "date"}),
        ("also makes slices", {"each": "day"}),
        ("not a length", {"window": "1m"}),
        ("holds 2 of the periods", {"reference": ("2024-03-01", "2024-03-02")}),
        ("ends before it starts", {"reference": ("2024-03-05", "2024-03-01")}),
        ("not a period", {"reference": ("first", "last")}),
        ("grows with the number of rows", {"figures": "fp@threshold=0.5"}),
        ("no interval", {"figures": lambda roc: roc.auc()}),
        ("0 or more", {"margin": -0.1}),
        ("could never fail", {"margin": 2}),
    ],
)
def test_what_cannot_be_monitored_is_refused(cause, keywords):
    with pytest.raises(InputError, match=cause):
        kept_of(make_days(5, 30)).monitor(**{"time": "day", **keywords})


def test_the_plot_has_a_line_for_each_slice_and_marks_the_alerts():
    watch = kept_of(make_days(fall_from=50).sample(frac=1)).monitor("day", "7d", each="country")
    ax = watch.plot(ax=Figure().add_subplot())
    assert [line.get_label() for line in ax.lines] == [
        "all",
        "country=DE",
        "country=FR",
        "country=US",
    ]
    table = watch.table.to_pandas()
    np.testing.assert_array_equal(ax.lines[2].get_ydata(), table.value[table.country == "FR"])
    assert (np.diff(ax.lines[2].get_xdata()) == 1).all()
    marked = ax.collections[0].get_offsets()[:, 1].tolist()
    assert sorted(marked) == sorted(watch.alerts["value"].to_pylist()) != []


def test_the_command_exits_with_1_only_while_the_last_period_has_an_alert(run):
    Path("store").mkdir()
    rows, line = make_days(50, fall_from=40), "--time day --window 7d --each country --margin 0.02"
    for name, part in ("early", rows[rows.number < 40]), ("late", rows[rows.number >= 40]):
        part.to_csv(f"{name}.csv")
        run(f"eval {name}.csv --label y --score s --by day --by country --save store/{name}.roc")
        ran = run(f"monitor store {line} --plot trend.svg")
        assert (ran.status, "ALERT" in ran.out) == ((1, True) if name == "late" else (0, False))
    assert "country=FR" in Path("trend.svg").read_text()
    saved = run(f"monitor store {line} --json").json
    assert saved == run(f"monitor early.csv late.csv --label y --score s {line} --json").json
    assert (saved["last_period"], saved["alerts"][-1]["slice"]) == ("2024-04-19", "country=FR")
    assert run(f"monitor store {line} --where country=DE,UK").status == 2
    assert "Nothing could be judged" in run("monitor store --time day --window 60d").out


def test_a_store_opens_whichever_way_its_days_were_written(run):
    Path("store").mkdir()
    rows = make_days(5, 40)
    times = pd.to_datetime(rows.day)
    spellings = rows.day.astype(str), rows.day, *(times.dt.as_unit(u) for u in ("us", "ns", "s"))
    for number, days in enumerate(spellings):
        kept_of(rows.assign(day=days)[rows.number == number]).save(f"store/{number}.roc")
    expected = kept_of(rows).monitor("day", "2d").table["value"]
    assert fastroc.load_summaries("store").monitor("day", "2d").table["value"] == expected

    more_keys = ["day", "country", "number"]
    fastroc.summaries("y", "s", data=rows, by=more_keys).save("store/more.roc")
    with pytest.raises(InputError, match=r"more\.roc: these rows are sliced by .*'number'"):
        fastroc.load_summaries("store")
    assert fastroc.load_summaries("store", by="country").keys == ("country",)
    assert run("monitor store --time day").status == 0
    assert run("eval store --by day:month --save months.roc").status == 0
    months = fastroc.load_summaries("months.roc")
    assert (months.keys, months.slices, months.rows) == (("day:month",), 1, 400)
    assert "needs the rows" in run("eval store --approximate --save sketch.roc").err

    kept_of(rows.assign(day="soon")).save("store/more.roc")
    with pytest.raises(InputError, match=r"more\.roc: the key 'day' mixes the types"):
        fastroc.load_summaries("store")
