"""Summaries with keys give what their rows give, however they are built, merged and saved."""

import datetime
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import run_fixture  # noqa: F401
from folders import DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from small_parts import in_small_pieces

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels

FIGURES = [
    *("auc", "gini", "average_precision", "ks", "auc@fpr=0.3", "equal_error_rate", "brier"),
    *(
        "log_loss",
        "normalized_entropy",
        "calibration_ratio",
        "base_rate",
        "precision@threshold=0.5",
    ),
    *("recall@fpr=0.2", "precision@recall=0.6", "recall@overall_fpr=0.2", "bpsn"),
]
NUMBERS = ["value", "low", "high", "std_error", "positives", "negatives"]
MODELS, KEYS = ["new", "old"], ["day", "country"]


def make_rows(rows=3000, seed=0, decimals=2):
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.3
    scores = 1 / (1 + np.exp(1 - random.standard_normal((2, rows)) - np.outer([1.5, 1], y)))
    return pd.DataFrame(
        {
            "y": y,
            "new": scores[0],
            "old": scores[1].round(decimals).clip(0.01, 0.99),
            "w": random.integers(0, 4, rows).astype(float),
            "day": pd.Timestamp("2024-01-29") + pd.to_timedelta(random.integers(0, 6, rows), "D"),
            "country": random.choice(["DE", "FR", "US", None], rows, p=[0.6, 0.3, 0.095, 0.005]),
        }
    )


ROWS = make_rows()


def assert_same(ours, theirs, rtol=1e-9):
    assert ours.schema == theirs.schema
    for name in ours.column_names:
        if name in NUMBERS:
            np.testing.assert_allclose(ours[name], theirs[name], rtol, 1e-12, err_msg=name)
        else:
            assert ours[name] == theirs[name], name


@pytest.mark.parametrize("is_small", [False, True])
@pytest.mark.parametrize("kind", [None, "counts", "sampling"])
def test_every_figure_and_interval_is_that_of_the_rows(kind, is_small):
    # Tied rows of unequal sampling weights keep their variance, but not their fourth moment.
    models = ["new"] if kind == "sampling" else MODELS
    weights = {"sample_weight": kind and "w", "weight_kind": kind}
    asked = {"figures": [*FIGURES, lambda roc: roc.ks()], "each": ["country", KEYS, "day:month"]}
    expected = fastroc.evaluate("y", models, data=ROWS, **asked, **weights)
    with in_small_pieces(is_small):
        found = fastroc.summaries("y", models, data=ROWS, by=KEYS, **weights).evaluate(**asked)
    assert_same(found.table, expected.table, 1e-6)
    assert found.gaps().num_rows == expected.gaps().num_rows


@settings(max_examples=40)
@given(st.data())
def test_any_split_of_a_few_rows_merges_to_their_table(data):
    def column(values):
        return data.draw(st.lists(st.sampled_from(values), min_size=length, max_size=length))

    length = data.draw(st.integers(1, 14))
    rows = {"y": column([0, 1]), "s": column([-0.0, 0.0, 0.25, 0.5, np.inf, np.nan])}
    rows = pa.table({**rows, "k": pa.array(column(["a", "b", None]), pa.string())})
    rows = pa.concat_tables([rows, pa.table({"y": [1], "s": [0.5], "k": ["a"]})])
    direction = data.draw(st.sampled_from(["higher", "lower"]))
    shared = {"by": "k", "missing": "drop", "direction": direction}
    cut, approximate = data.draw(st.integers(0, length)), data.draw(st.booleans())
    parts = [
        fastroc.summaries("y", "s", data=part, approximate=approximate, **shared)
        for part in (rows[:cut], rows[cut:])
    ]
    found = fastroc.merge(parts).evaluate(["auc", "ks", "brier"], by="k")
    expected = fastroc.evaluate("y", "s", data=rows, figures=["auc", "ks", "brier"], **shared)
    assert_same(found.table, expected.table)
    assert (found.rows, found.dropped) == (expected.rows, expected.dropped)


def test_a_roc_takes_any_figure():
    rocs = fastroc.rocs("y", MODELS, data=ROWS)
    found = fastroc.evaluate(None, rocs, figures=FIGURES, baseline="old")
    expected = fastroc.evaluate("y", MODELS, data=ROWS, figures=FIGURES, baseline="old")
    assert_same(found.table, expected.table, 1e-6)
    ours, theirs = (each.differences.to_pylist()[0] for each in (found, expected))
    assert (ours["difference"], ours["p_value"], ours["low"]) == (theirs["difference"], None, None)
    assert "needs the rows" in ours["note"]
    for name, value in {"by": "day", "cluster": "day", "where": {"day": 1}, "data": ROWS}.items():
        with pytest.raises(InputError, match=f"{name}.* needs the rows"):
            fastroc.evaluate(None, rocs, **{name: value})


def test_a_filter_chooses_slices_as_it_chooses_rows():
    kept = fastroc.summaries("y", MODELS, data=ROWS, by=KEYS)
    for where in (
        {"country": ["DE", None]},
        {"day": ["2024-01-30", datetime.date(2024, 2, 1)], "country": "FR"},
        {"day:month": "2024-02"},
    ):
        found, expected = (
            kept.roc("old", where=where),
            fastroc.roc("y", "old", data=ROWS, where=where),
        )
        assert found.to_dict() == expected.to_dict()
        assert found.curve().to_dict() == expected.curve().to_dict()
    with pytest.raises(InputError, match=r"keeps none.*'XX'.*'DE'"):
        kept.evaluate(where={"country": "XX"})
    with pytest.raises(InputError, match="no key 'city', only 'day', 'country'"):
        kept.evaluate(each="city")
    with pytest.warns(fastroc.UnmatchedValueWarning):
        result = kept.evaluate(where={"country": ["DE", "XX"]})
    with pytest.raises(InputError, match="'XX'"):
        result.gate({"auc": 0.5})


KEY_COLUMNS = {
    "seconds in a zone": pa.array([0, 86400, None, 0], pa.timestamp("s", "Europe/Berlin")),
    "dates": pa.array([0, 86400000, None, 0], pa.date64()),
    "ordered": pa.array(pd.Categorical(["low", "high", None, "low"], ["low", "mid", "high"], True)),
    "bytes": pa.array([b"\xff", b"", None, b"\xff"]),
    "flags": pa.array([True, False, None, True]),
    "narrow floats": pa.array([0.1, 2, None, 0.1], pa.float32()),
    "huge": pa.array([2**64 - 1, 0, None, 2**64 - 1], pa.uint64()),
    "all missing": pa.nulls(4, pa.string()),
}


@pytest.mark.parametrize("name", KEY_COLUMNS)
def test_a_saved_key_keeps_its_type_and_order(name, tmp_path):
    rows = pa.table(
        {"y": [0, 1, 1, 1], "s": [1, 2, 3, 2**60], "t": [0.5] * 4, "k": KEY_COLUMNS[name]}
    )
    fastroc.summaries("y", ["s", "t"], data=rows, by="k").save(tmp_path / "a.roc")
    fresh = fastroc.summaries("y", ["s", "t"], data=rows, by="k")
    both = fastroc.merge([fastroc.load_summaries(tmp_path), fresh])
    expected = fastroc.evaluate("y", ["s", "t"], data=pa.concat_tables([rows] * 2), by="k")
    assert_same(both.evaluate(by="k").table, expected.table)


@pytest.mark.parametrize("is_small", [False, True])
def test_a_store_of_days_is_the_whole_and_counts_no_day_twice(tmp_path, is_small):
    expected = fastroc.evaluate("y", MODELS, data=ROWS, each=KEYS)
    with in_small_pieces(is_small):
        for number, (_, day) in enumerate(ROWS.groupby("day")):
            keys = KEYS[:: 1 if number % 2 else -1]
            fastroc.summaries("y", MODELS, data=day, by=keys).save(tmp_path / f"{number}.roc")
        year = pickle.loads(pickle.dumps(fastroc.load_summaries(tmp_path)))
        assert_same(year.evaluate(each=KEYS).table, expected.table)
        assert fastroc.load_each(tmp_path)["old"].auc() == fastroc.roc_auc(ROWS.y, ROWS.old)
        year.save(tmp_path / "total.roc")
        assert_same(fastroc.load_summaries(tmp_path / "total.roc").to_arrow(), year.to_arrow())
    for load in fastroc.load_summaries, fastroc.load_each:
        with pytest.raises(InputError, match=r"total\.roc already holds"):
            load(tmp_path)
    for twice in (
        [year, fastroc.load_summaries(tmp_path / "3.roc")],
        [year.roc("new"), year.roc("new", where={"country": "DE"})],
    ):
        with pytest.raises(InputError, match="count rows twice"):
            fastroc.merge(twice)


def test_summaries_that_differ_do_not_merge():
    one = fastroc.summaries("y", "new", data=ROWS, by=KEYS)
    for cause, keywords in {
        "the keys": {"by": "day"},
        "approximate": {"by": KEYS, "approximate": True},
        "direction": {"by": KEYS, "direction": "lower"},
        "weights": {"by": KEYS, "sample_weight": "w"},
    }.items():
        with pytest.raises(InputError, match=cause):
            fastroc.merge([one, fastroc.summaries("y", "new", data=ROWS, **keywords)])
    with pytest.raises(InputError, match="only Summaries"):
        fastroc.merge([one, one.roc()])


def test_a_model_may_join_later_and_is_then_compared_on_its_own_days_only():
    is_late = ROWS.day >= "2024-02-01"
    parts = ("old", ROWS[~is_late]), (MODELS, ROWS[is_late])
    kept = fastroc.merge(
        fastroc.summaries("y", models, data=rows, by="day") for models, rows in parts
    )
    result = kept.evaluate("auc", by="day", baseline="old")
    overall_old, overall_new, _, first_new = result.table[:4].to_pylist()
    assert (overall_old["rows"], overall_new["rows"]) == (len(ROWS), is_late.sum())
    assert (first_new["value"], first_new["rows"], first_new["note"][:7]) == (None, 0, "no rows")
    with pytest.raises(InputError, match="of different rows"):
        result.gate()
    assert kept.evaluate("auc", baseline="old", where={"day:month": "2024-02"}).gate().passed


@pytest.mark.parametrize("file", sorted(DATA.glob("format_[12]_*.roc")), ids=lambda path: path.stem)
def test_files_without_keys_load_as_summaries_too(file, tmp_path):
    expected = fastroc.load_each(file)
    fastroc.load_summaries(file).save(tmp_path / "again.roc")
    for name, roc in fastroc.load_each(tmp_path / "again.roc").items():
        assert roc.to_dict() == expected[name].to_dict() | {"name": name}
        assert roc.curve().to_dict() == expected[name].curve().to_dict()


def test_a_file_of_version_3_opens_whole():
    kept = fastroc.load_summaries(DATA / "format_3_days.roc")
    rows = {"y": [0, 1, 0, 1, 1], "new": [0.1, 0.4, 0.5, 0.8, 0.3], "old": [1, 2, 2, 3, 0]}
    rows |= {"day": [datetime.date(2024, 1, d) for d in (1, 1, 2, 2, 2)], "k": [*"aabb", None]}
    expected = fastroc.evaluate("y", MODELS, data=rows, by=["day", "k"])
    assert_same(kept.evaluate(by=["day", "k"]).table, expected.table)


def test_a_damaged_file_is_refused(tmp_path):
    fastroc.summaries("y", "old", data=ROWS, by="country").save(tmp_path / "good.roc")
    whole = (tmp_path / "good.roc").read_bytes()
    start = pq.read_metadata(tmp_path / "good.roc").row_group(0).column(15).data_page_offset
    for place in start + 60, whole.rindex(b'"rows": 3') + 8:
        (tmp_path / "bad.roc").write_bytes(
            whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        )
        with pytest.raises(InputError, match="damaged"):
            fastroc.load_summaries(tmp_path / "bad.roc")


def test_an_accumulator_takes_keys_and_can_be_emptied():
    accumulator = fastroc.Accumulator()
    for day, rows in ROWS.groupby("day"):
        accumulator.update(rows.y, rows.old, by={"day": day, "country": rows.country})
    early = accumulator.result()
    for cause, bad in {
        "NaN": ([1], [np.nan], {"day": day, "country": "DE"}),
        "mixes the types": ([1], [0.5], {"country": "DE", "day": "today"}),
        "the keys": ([1], [0.5], {"day": day}),
        "every batch": ([1], [0.5], None),
    }.items():
        with pytest.raises(InputError, match=cause):
            accumulator.update(*bad[:2], by=bad[2])
    expected = fastroc.evaluate("y", {"score": "old"}, data=ROWS, each="country").table
    assert_same(
        pickle.loads(pickle.dumps(accumulator)).result().evaluate(each="country").table, expected
    )
    with pytest.raises(InputError, match="count rows twice"):
        fastroc.merge([early, accumulator.result()])
    accumulator.reset()
    accumulator.update([0, 1], [1, 2], by={"day": day, "country": "DE"})
    assert (early.rows, fastroc.merge([early, accumulator.result()]).rows) == (3000, 3002)


SHAPES = {
    "probabilities": lambda p: p,
    "float32 logits": lambda p: np.log(p / (1 - p)).astype(np.float32),
    "crowded near 1": lambda p: 1 - (1 - p) ** 9,
    "integers": lambda p: (p * 1e12).astype(np.int64) - 3 * 10**11,
    "a floor of ties": lambda p: np.maximum(p, 0.3),
}


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_sketch_is_small_and_bounds_the_exact_figures(shape, direction, tmp_path):
    rows = make_rows(60_000, seed=1)
    rows["s"] = SHAPES[shape](rows.new)
    cut = float(np.quantile(rows.s, 0.8))
    exact = [f"recall@threshold={cut}", f"precision@threshold={cut}", "mean_score", "base_rate"]
    exact += ["brier", "log_loss", "normalized_entropy", "calibration_ratio"]
    shared = {"direction": direction, "by": KEYS}
    for half in 0, 1:
        kept = fastroc.summaries(
            "y", "s", data=rows[half::2], approximate=True, thresholds=[cut], **shared
        )
        kept.save(tmp_path / f"{half}.roc")
    kept = fastroc.load_summaries(tmp_path)
    assert not kept.exact
    assert len(kept.roc(where={"country": "DE", "day": "2024-02-01"}).curve().tpr) <= 1026
    asked = {"figures": ["auc", "auc@fpr=0.2", "recall@fpr=0.1", *exact], "each": ["country", KEYS]}
    found = kept.evaluate(**asked, level=None).table.to_pandas()
    truth = fastroc.evaluate("y", "s", data=rows, direction=direction, **asked).table.to_pandas()
    is_exact, is_auc = found.figure.isin(exact), found.figure == "auc"
    np.testing.assert_allclose(found.value[is_exact], truth.value[is_exact], 1e-9)
    assert found.low[is_exact].isna().all()
    low, high = found.low.fillna(found.value), found.high.fillna(found.value)
    assert not (
        (truth.value < low - 1e-9 * abs(low)) | (truth.value > high + 1e-9 * abs(high))
    ).any()
    if shape != "a floor of ties":
        assert (found.value - truth.value)[is_auc].abs().max() < 0.001
    roc = kept.roc(where={"country": "DE"})
    whole = fastroc.roc("y", "s", data=rows, where={"country": "DE"}, direction=direction)
    assert roc.auc_bounds()[0] <= whole.auc() <= roc.auc_bounds()[1]
    assert roc.confusion(cut).to_dict() == whole.confusion(cut).to_dict()
    _, tpr, thresholds = roc.curve()
    assert tpr.tolist() == whole.measures("tpr", thresholds=thresholds)["tpr"].to_pylist()


def test_a_sketch_does_not_depend_on_the_batches_and_its_intervals_allow_for_its_buckets():
    rows, shared = (
        make_rows(20_000),
        {"by": "country", "sample_weight": "w", "weight_kind": "sampling"},
    )
    found = fastroc.summaries("y", "new", data=rows, approximate=True, **shared).evaluate(
        by="country"
    )
    with in_small_pieces():
        batches = (rows[start : start + 400] for start in range(0, len(rows), 400))
        kept = fastroc.summaries("y", "new", data=batches, approximate=True, **shared)
        assert_same(kept.evaluate(by="country").table, found.table)
    ours = found.table.to_pandas()[:4]
    exact = fastroc.evaluate("y", "new", data=rows, **shared).table.to_pandas()[:4]
    assert ((ours.low <= exact.low) & (exact.high <= ours.high)).all()
    np.testing.assert_allclose(ours.std_error, exact.std_error, 0.01)
    assert ours.note.str.startswith("approximate").all()


def test_a_gate_on_summaries_passes_nothing_that_the_rows_might_fail():
    def outcome(rows, approximate=False, **limits):
        kept = fastroc.summaries(
            "y", MODELS, data=rows, by="country", missing="drop", approximate=approximate
        )
        return (
            kept.evaluate("auc", by="country", baseline="old").gate(min_rows=50, **limits).outcome
        )

    in_us = ROWS.country == "US"
    assert outcome(ROWS) == "passed"
    assert outcome(ROWS.assign(new=ROWS.new.mask(in_us, 1 - ROWS.new))) == "failed"
    # The paired test is sure of so small a loss, and the two intervals alone cannot be.
    slightly = ROWS.assign(new=ROWS.new.mask(in_us, ROWS.old - 0.04 * ROWS.y))
    assert (
        fastroc.evaluate("y", MODELS, data=slightly, by="country", baseline="old", figures="auc")
        .gate()
        .outcome
        == "failed"
    )
    assert outcome(slightly) == "inconclusive"
    assert outcome(ROWS.assign(new=ROWS.new.mask(in_us)), max_unscored=0.2) == "inconclusive"
    auc = fastroc.roc_auc(ROWS.y, ROWS.new)
    outcomes = [outcome(ROWS, True, minimum={"auc": auc + more}) for more in (-0.01, 0, 0.01)]
    assert outcomes == ["passed", "inconclusive", "failed"]


def test_the_commands_save_slices_and_take_them_back(run):
    Path("store").mkdir()
    columns = "--label y --score new --score old"
    for half in 0, 1:
        ROWS[half::2].to_csv(f"{half}.csv", index=False)
        assert (
            run(f"eval {half}.csv {columns} --by day --by country --save store/{half}.roc").status
            == 0
        )
    asked = "--each country --figure brier --where country=DE,FR --json"
    ours, theirs = run(f"eval store {asked}").json, run(f"eval 0.csv 1.csv {columns} {asked}").json
    assert_same(*(pa.Table.from_pylist(each["table"]) for each in (ours, theirs)))
    assert (ours["rows"], ours["filtered"]) == (theirs["rows"], theirs["filtered"])
    assert run("gate store --each country --baseline old --min-rows 50").status == 0
    assert run("gate store --each country --baseline new --min-rows 50").status == 1
    assert run("report store --each country -o page.html").status == 0
    assert "country=FR" in Path("page.html").read_text()
    assert run("curve store --score new --where country=DE -o curve.csv").status == 0
    assert (
        len(run("drift store/0.roc store/1.roc --score new --by country --json").json["slices"])
        == 5
    )

    assert run("merge store -o total.roc").status == 0
    assert fastroc.load_summaries("total.roc").slices == len(ROWS[KEYS].drop_duplicates())
    assert "would be lost" in run("merge total.roc --score new -o total.roc").err
    shutil.copy("store/0.roc", "first.roc")
    run(f"eval 0.csv {columns} --by day --by country --save store/0.roc")
    assert "same rows" in run("eval store/0.roc first.roc").err
    run("eval 0.csv --label y --score new --save plain.roc")
    assert run("eval plain.roc --figure brier --json").json["table"][0]["low"] > 0
    assert "only some" in run("merge plain.roc store/1.roc -o both.roc").err


def test_a_gate_refuses_models_of_different_days_with_equal_totals():
    days = [
        fastroc.summaries([0, 1], {model: [0.2, 0.7]}, by={"day": [day, day]})
        for day, model in enumerate(["old", "new"])
    ]
    with pytest.raises(InputError, match="of different rows"):
        fastroc.merge(days).evaluate("auc", baseline="old").gate()


def test_every_row_is_used_dropped_or_filtered():
    rows = {"y": [0, 1, 1] * 2, "s": [0.1, 0.9, None] * 2, "c": list("aaabbb")}
    kept = fastroc.summaries("y", "s", data=rows, by="c", missing="drop")
    found = kept.evaluate(where={"c": "a"})
    assert (found.rows, found.dropped, found.filtered) == (2, 1, 3)


def test_an_accumulator_with_keys_takes_named_models():
    accumulator = fastroc.Accumulator()
    for day in 1, 2:
        accumulator.update([0, 1], {"new": [0.1, 0.9], "old": [0.9, 0.1]}, by={"day": day})
    with pytest.raises(InputError, match="must have the models"):
        accumulator.update([0, 1], {"new": [0.1, 0.9]}, by={"day": 3})
    kept = accumulator.result()
    assert (kept.rows, kept.roc("new").auc(), kept.roc("old").auc()) == (4, 1, 0)
