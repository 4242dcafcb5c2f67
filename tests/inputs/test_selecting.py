"""Some of the rows, a second table, keys made from a column, and names that mean more."""

import datetime
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from folders import INPUTS

import fastroc
from fastroc import InputError
from fastroc.execution.spill import SpillFile
from fastroc.inputs.source import list_items

Y = [1, 0, 1, 0, 0, 1, 0, 1]
S = [0.91, 0.12, 0.47, 0.47, 0.66, 0.83, 0.05, 0.38]
AUC = 0.78125
TYPED = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
    "reader": lambda columns: pa.table(columns).to_reader(3),
    "iterator": lambda columns: iter(pa.table(columns).to_batches(3)),
}


@pytest.fixture(params=[*TYPED, "parquet", "csv"])
def make(request, tmp_path):
    """Columns as each kind of data."""

    def written(columns):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{request.param}"
        write = pq.write_table if request.param == "parquet" else pyarrow.csv.write_csv
        write(pa.table(columns), path)
        return path

    return TYPED.get(request.param, written)


def groups_of(result):
    return {row["group"]: row["positives"] + row["negatives"] for row in result.table.to_pylist()}


# Some of the rows


def test_filtered_rows_are_counted_and_not_checked(make):
    rows = {
        "y": [7, None, 1, *Y],
        "s": [0.5, 0.5, None, *S],
        "split": ["a", None, "b", *["test"] * 8],
    }
    roc = fastroc.roc("y", "s", data=make(rows), where={"split": "test"})
    assert (roc.auc(), roc.rows, roc.filtered, roc.dropped) == (AUC, 8, 3, 0)
    assert fastroc.roc_aucs("y", ["s"], data=make(rows), where={"split": "test"}) == [AUC]
    table = fastroc.confusion("y", "s", 0.5, data=make(rows), where={"y": [0, 1], "split": "test"})
    assert (table.tp, table.filtered) == (2, 3)
    by = fastroc.auc_by_group("y", "s", "split", data=make(rows), where={"split": "test"})
    assert (groups_of(by), by.filtered) == ({"test": 8}, 3)
    keywords = {"data": make(rows), "where": {"split": "test"}, "each": ["split", "s:0.5"]}
    result = fastroc.evaluate("y", "s", figures=["auc"], **keywords)
    assert (result.table["rows"].to_pylist(), result.filtered) == ([8, 8, 5, 3], 3)
    keywords = {"data": make(rows), "where": {"split": "test"}, "method": "ovo"}
    assert fastroc.multiclass_auc("y", "s", classes=[0, 1], **keywords) == AUC


def test_two_of_three_labels():
    kinds = {"kind": ["target", "nontarget"]}
    path = INPUTS / "three_labels.txt"
    assert fastroc.roc_auc("kind", "score", data=path, pos_label="target", where=kinds) == AUC


@pytest.mark.parametrize(
    ("kept", "other", "spellings"),
    [
        (3, 4, [3, "3", 3.0, np.int8(3), range(4), pa.array([3])]),
        (0.5, 2.0, [0.5, "0.5"]),
        (True, False, [True, "true", "True"]),
        (None, 4, [None, [np.nan]]),
        ("1.10", "1.1", ["1.10"]),
        ("007", "7", ["007"]),
        (
            datetime.date(2024, 1, 2),
            datetime.date(2024, 1, 3),
            ["2024-01-02", pd.Timestamp("2024-01-02")],
        ),
    ],
)
def test_a_value_is_read_in_the_type_of_its_column(make, kept, other, spellings):
    rows = {"y": [*Y, 1], "s": [*S, 0.0], "k": [kept] * 8 + [other]}
    for wanted in spellings:
        assert fastroc.roc_auc("y", "s", data=make(rows), where={"k": wanted}) == AUC


def test_a_filter_that_keeps_nothing_lists_the_values_seen(make):
    with pytest.raises(InputError, match=r"none of the 8 rows.*be 'Test' and holds 'dev', 'test'"):
        fastroc.roc(
            "y", "s", data=make({"y": Y, "s": S, "k": ["dev", "test"] * 4}), where={"k": "Test"}
        )


@pytest.mark.parametrize("digits", [1, 9])
def test_many_filtered_rows_in_memory_on_every_route(digits):
    random = np.random.default_rng(0)
    y, s = random.integers(0, 2, 400_000), random.random(400_000).round(digits)
    rows, seen = {"y": y, "s": s, "k": np.arange(400_000) // 150_000}, []
    expected = fastroc.roc_auc(y[150_000:300_000], s[150_000:300_000])
    keywords = {"data": rows, "where": {"k": 1}, "progress": lambda *step: seen.append(step)}
    assert fastroc.roc_auc("y", "s", **keywords) == expected
    assert seen[-1] == (400_000, 400_000)
    roc = fastroc.roc("y", "s", **keywords)
    assert (roc.auc(), roc.filtered) == (expected, 250_000)


def test_an_error_names_the_row_of_the_source():
    rows = {"y": [0, 0, 1], "s": [None, 1, None], "k": [0, 1, 1]}
    with pytest.raises(InputError, match="row 2"):
        fastroc.roc_auc("y", "s", data=rows, where={"k": 1})


# A second table

SCORED = {"id": list(range(8)), "s": S}
KEYS = {"id": [9, *range(8)][::-1], "y": [1, *Y][::-1]}


def test_labels_from_a_key_file():
    joined = {"join": INPUTS / "trial_keys.tsv", "on": "id", "pos_label": "real"}
    assert fastroc.roc_auc("label", "score", data=INPUTS / "trial_scores.tsv", **joined) == AUC


def test_either_table_may_be_any_data(make):
    assert fastroc.roc_auc("y", "s", data=make(SCORED), join=KEYS, on="id") == AUC
    assert fastroc.roc_auc("y", "s", data=SCORED, join=make(KEYS), on="id") == AUC
    floats = {"key": np.arange(8.0), "y": Y}
    assert fastroc.roc_auc("y", "s", data=floats, join=make(SCORED), on={"key": "id"}) == AUC


def test_rows_with_no_partner_are_refused_dropped_or_filtered(make):
    rows = {"id": [20, 21, None, *range(8)], "s": [0.0, 0.0, 0.0, *S], "k": [0, 0, 0, *[1] * 8]}
    with pytest.raises(InputError, match=r"3 rows have no partner.*id '20'.*missing='drop'"):
        fastroc.roc("y", "s", data=make(rows), join=KEYS, on="id")
    roc = fastroc.roc("y", "s", data=make(rows), join=KEYS, on="id", missing="drop")
    assert (roc.auc(), roc.dropped, roc.filtered) == (AUC, 3, 0)
    roc = fastroc.roc("y", "s", data=make(rows), join=KEYS, on="id", where={"k": 1, "y": [0, 1]})
    assert (roc.auc(), roc.dropped, roc.filtered) == (AUC, 0, 3)


def test_an_id_may_repeat_in_the_data_but_not_in_the_joined_table():
    users = {"a": [1, 1], "b": ["x", "y"], "y": [0, 1]}
    rows = {"a": [1] * 8, "b": ["xy"[y] for y in Y], "s": S}
    assert fastroc.roc_auc("y", "s", data=rows, join=users, on=["a", "b"]) == AUC
    with pytest.raises(InputError, match="the id '1' more than once"):
        fastroc.roc_auc("y", "s", data=rows, join=users, on="a")


def test_a_column_of_both_tables_must_be_told_apart():
    rows = {**SCORED, "y": [1 - y for y in Y]}
    with pytest.raises(InputError, match=r"'data\.y' or 'join\.y'"):
        fastroc.roc_auc("y", "s", data=rows, join=KEYS, on="id")
    assert fastroc.roc_auc("join.y", "s", data=rows, join=KEYS, on="id") == AUC
    assert fastroc.roc_auc("data.y", "s", data=rows, join=KEYS, on="id") == 1 - AUC


def test_a_join_beyond_memory_goes_through_the_disk(monkeypatch):
    random, writes, write = np.random.default_rng(0), [], SpillFile.write
    monkeypatch.setattr(SpillFile, "write", lambda *call: writes.append(1) or write(*call))
    y, s, order = (
        random.integers(0, 2, 30_000),
        random.random(30_000),
        random.permutation(30_000),
    )
    rows = pa.table({"id": np.arange(30_002), "s": np.append(s, [0, 0])})
    keys = pa.table({"id": order.astype(str), "y": y[order]})
    keywords = {"data": rows, "on": "id", "memory": "8MiB", "missing": "drop"}
    roc = fastroc.roc("y", "s", join=keys.to_batches(1000), **keywords)
    assert (roc.auc(), roc.dropped) == (fastroc.roc_auc(y, s), 2)
    assert len(writes) > 64
    with pytest.raises(InputError, match=f"'{order[0]}' more than once"):
        fastroc.roc("y", "s", join=[*keys.to_batches(1000), keys[:1]], **keywords)


# Keys made from a column


def test_ranges_of_a_number_come_in_their_order(make):
    rows = {"y": Y, "s": S, "age": [70.0, 65, 64.5, 18, 17, 3, 40, 9]}
    found = groups_of(fastroc.auc_by_group("y", "s", "age:5,18,65", data=make(rows)))
    assert list(found.items()) == [
        ("under 5", 1),
        ("5 to under 18", 2),
        ("18 to under 65", 3),
        ("65 and over", 2),
    ]
    assert fastroc.roc("y", "s", data=make(rows), where={"age:18": "under 18"}).rows == 3


@pytest.mark.parametrize(
    ("period", "first", "second"),
    [
        ("hour", "2023-12-31 23:00:00", "2024-02-06 09:00:00"),
        ("day", "2023-12-31", "2024-02-06"),
        ("week", "2023-12-25", "2024-02-05"),
        ("month", "2023-12-01", "2024-02-01"),
        ("year", "2023-01-01", "2024-01-01"),
    ],
)
def test_periods_of_a_time(make, period, first, second):
    times = [datetime.datetime(2023, 12, 31, 23, 59), datetime.datetime(2024, 2, 6, 9, 30)]
    rows = {"y": Y, "s": S, "time": [times[0]] * 3 + [times[1]] * 5}
    found = groups_of(fastroc.auc_by_group("y", "s", f"time:{period}", data=make(rows)))
    assert {str(key): count for key, count in found.items()} == {first: 3, second: 5}


def test_a_day_is_that_of_the_local_clock_also_in_text():
    times = pd.Series(pd.to_datetime(["2024-03-01 00:30"] * 8)).dt.tz_localize("Asia/Tokyo")
    for column in times, times.astype(str), ["2024-03-01T00:30:00.5Z"] * 8:
        by_day = fastroc.auc_by_group("y", "s", "t:day", data={"y": Y, "s": S, "t": column})
        assert groups_of(by_day) == {datetime.date(2024, 3, 1): 8}


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("s:day", "no days or months"),
        ("s:2,1", "must rise"),
        ("t:daily", "one of hour, day"),
        ("t:day", "row 5.*'03/01/2024'.*ISO"),
    ],
)
def test_a_key_that_cannot_be_made_says_why(key, message):
    rows = {"y": Y, "s": S, "t": ["2024-01-01"] * 5 + ["03/01/2024"] * 3}
    with pytest.raises(InputError, match=message):
        fastroc.auc_by_group("y", "s", key, data=rows)


def test_pandas_periods_and_intervals_read_as_they_print():
    months = pd.Series(pd.to_datetime(["2024-02-03", "2024-01-09"] * 4)).dt.to_period("M")
    assert list(groups_of(fastroc.auc_by_group(Y, S, months))) == ["2024-01", "2024-02"]
    ages = pd.cut([1, 7, 30, 3, 9, 50, 2, 4], [0, 5, 18, 100])
    assert list(groups_of(fastroc.auc_by_group(Y, S, ages))) == ["(0, 5]", "(5, 18]", "(18, 100]"]


# Names


def test_a_column_with_the_very_name_wins(make):
    rows = {"y": Y, "p": Y, "p[1]": S, "p*": S, "p:day": ["x"] * 8}
    assert fastroc.roc_aucs("y", ["p[1]", "p*"], data=make(rows)).tolist() == [AUC, AUC]
    assert groups_of(fastroc.auc_by_group("y", "p[1]", "p:day", data=make(rows))) == {"x": 8}


def test_a_pattern_gives_the_columns_in_their_order(make):
    rows = {"m_b": S, "y": Y, "other": S, "m_a": S}
    found = fastroc.rocs("y", "m_*", data=make(rows))
    assert [(name, roc.auc()) for name, roc in found.items()] == [("m_b", AUC), ("m_a", AUC)]
    assert list(fastroc.rocs("y", ["*", "m_b"], data=make(rows))) == ["other", "m_a", "m_b"]
    with pytest.raises(InputError, match=r"no column 'x\*'.*'m_b'"):
        fastroc.rocs("y", "x*", data=make(rows))


@pytest.mark.parametrize("score", ["y", "Y ", 1, "1"])
def test_the_label_is_refused_as_a_score(make, score):
    with pytest.raises(InputError, match="both the label and a score"):
        fastroc.roc_auc("y", score, data=make({"s": S, "y": Y}))


@pytest.mark.parametrize("kind", TYPED)
def test_items_and_fields_of_frames_and_streams(kind):
    rows = {"y": Y, "p": [[1 - s, s] for s in S], "r": [{"score": s, "k": "a"} for s in S]}
    found = fastroc.roc_aucs("y", ["p[1]", "r.score"], data=TYPED[kind](rows), where={"r.k": "a"})
    assert found.tolist() == [AUC, AUC]
    data = TYPED[kind](rows)
    assert list(list_items("p", data)) == ["p[0]", "p[1]"]
    assert fastroc.roc_auc("y", "p[1]", data=data) == AUC  # looking lost no rows
    with pytest.raises(InputError, match=r"'p\[1\]'"):
        fastroc.roc_auc("y", "p", data=TYPED[kind](rows))


def test_pandas_names_may_repeat():
    frame = pd.DataFrame(zip(Y, S, S, Y, strict=True), columns=["y", "s", "x", "x"])
    assert fastroc.roc_auc("y", "s", data=frame) == fastroc.roc_auc("y", 2, data=frame) == AUC
    with pytest.raises(InputError, match=r"2 columns named 'x'.*position"):
        fastroc.roc_auc("y", "x", data=frame)


def test_the_label_is_refused_as_a_score_in_any_spelling():
    for label, score in ("y", "join.y"), ("join.y", "join.1"), ("p[1]", "P[ 1]"):
        with pytest.raises(InputError, match="both the label and a score"):
            fastroc.roc_auc(
                label, score, data={**SCORED, "p": [[0, y] for y in Y]}, join=KEYS, on="id"
            )


def test_ids_may_be_uuids_or_stand_in_files_with_no_header(tmp_path):
    ids = [uuid.UUID(int=i) for i in range(8)]
    (tmp_path / "keys.txt").write_text("".join(f"x {i} {y}\n" for i, y in zip(ids, Y, strict=True)))
    keywords = {"join": tmp_path / "keys.txt", "on": {"id": 1}}
    assert fastroc.roc_auc("join.2", "s", data={"id": ids, "s": S}, **keywords) == AUC


def test_a_made_key_of_a_field_selects_rows():
    rows = {"y": Y, "s": S, "r": [{"t": f"2024-0{1 + i // 3}-09", "age": i} for i in range(8)]}
    for where, kept in ({"r.t:month": "2024-02"}, 3), ({"r.t:year": 2024, "r.age:2": "under 2"}, 2):
        assert fastroc.roc("y", "s", data=rows, where=where).rows == kept


@pytest.mark.parametrize("other", ["S", 0])
def test_one_column_is_not_compared_with_itself_under_another_name(make, other):
    with pytest.raises(InputError, match="are one column"):
        fastroc.compare("y", ["s", other], data=make({"s": S, "y": Y}))


def test_ids_that_pandas_wrote_as_floats_meet_whole_numbers(tmp_path):
    pd.DataFrame({"id": np.arange(8.0), "y": Y}).to_csv(tmp_path / "keys.csv")
    for ids in np.arange(8), np.arange(8.0), np.arange(8.0).astype(str):
        rows = {"id": ids, "s": S}
        assert fastroc.roc_auc("y", "s", data=rows, join=tmp_path / "keys.csv", on="id") == AUC
