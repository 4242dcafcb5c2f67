import contextlib
import datetime
import decimal
import pickle
import tracemalloc
from fractions import Fraction
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from small_parts import on_route
from strategies import datasets, on_path

import fastroc
from fastroc import InputError, auc_by_group, aucs_by_group
from fastroc.engine.slices import dealing
from fastroc.execution.budget import Budget

pytestmark = pytest.mark.kernels

LABELS = np.array([1, 0, 1, 0, 1, 0, 1, 1])
SCORES = np.array([0.9, 0.1, 0.2, 0.8, 0.5, 0.5, 0.3, 0.4])
CODES = [1, 1, 0, 0, 3, 3, 2, 2]
AUCS = [0.0, 1.0, None, 0.5]  # in order of code


@contextlib.contextmanager
def with_share(share):
    """Small shares make a few rows spill, be dealt again, and stream into summaries."""
    with (
        on_path("threads and blocks"),
        mock.patch.object(Budget, "of", return_value=Budget(1 << 30, share)),
        mock.patch.object(dealing, "PART_ROWS", 4),
        mock.patch.object(dealing, "USUAL_PARTS", 5),
        mock.patch.object(dealing, "WHOLE_ROWS", 4),
    ):
        yield


def random_rows(rows, seed=0):
    random = np.random.default_rng(seed)
    labels = random.random(rows) < 0.4
    return random, labels, (random.standard_normal(rows) + labels).round(3)


@settings(max_examples=60)
@given(
    datasets(types=["float64", "float16", "uint64"]),
    st.sampled_from([1, 3, 12]),
    st.sampled_from([400, 3000, 1 << 30]),
    st.sampled_from(["higher", "lower"]),
    st.booleans(),
)
def test_each_group_agrees_with_counting_its_pairs(data, count, share, direction, as_text):
    keys = np.random.default_rng(count).integers(-1, count - 1, len(data.labels))
    keys = np.char.add("k", keys.astype(str)) if as_text else keys
    with with_share(share):
        result = data.call(auc_by_group, keys, direction=direction)
        table = result.table.to_pylist()
    assert [row["group"] for row in table] == sorted(set(keys.tolist()))
    tolerance = 0 if data.weights is None else 1e-12
    scored = []
    for row in table:
        rows = data.take(keys == row["group"]).rows
        pos, neg = reference.totals(rows)
        assert (row["positives"], row["negatives"]) == pytest.approx((pos, neg), tolerance, 0)
        if pos and neg:
            auc = reference.auc(rows) if direction == "higher" else 1 - reference.auc(rows)
            assert row["auc"] == pytest.approx(float(auc), tolerance, 0)
            scored.append((auc, {"rows": pos + neg, "pairs": pos * neg, "equal": Fraction(1)}))
        else:
            assert row["auc"] is None
    assert (result.groups, result.skipped) == (len(table), len(table) - len(scored))
    for by in ("rows", "pairs", "equal") if scored else ():
        mean = sum(auc * weight[by] for auc, weight in scored) / sum(w[by] for _, w in scored)
        assert result.mean(by) == pytest.approx(float(mean), 1e-12, 0)


@pytest.mark.parametrize("memory", [None, "8MiB"])
def test_groups_of_all_sizes_have_the_bits_of_roc_auc(memory):
    random, labels, scores = random_rows(300_000)
    keys = np.minimum(random.zipf(1.4, len(labels)), 150)
    table = auc_by_group(labels, scores, keys, memory=memory).table
    expected = [fastroc.roc_auc(labels[keys == k], scores[keys == k]) for k in range(1, 151)]
    assert table["auc"].to_pylist() == expected


def test_weighted_results_do_not_depend_on_the_thread_count():
    random, labels, scores = random_rows(300_000)
    columns = labels, scores, random.integers(0, 3000, len(labels))
    weights = random.random(len(labels))
    one, two = (auc_by_group(*columns, sample_weight=weights, threads=t) for t in (1, 2))
    assert one.table == two.table
    assert one.mean("pairs") == two.mean("pairs")


DAYS = [datetime.date(2024, 2, day) for day in (1, 2, 10, 29)]
WORDS = ["", "007", "7", "é\0x"]
KEYS = {
    "int8": (lambda v: np.array(v, "i1"), [-128, -1, 0, 127]),
    "past 2**53": (np.array, [-(2**63), 2**53, 2**53 + 1, 2**63 - 1]),
    "uint64": (lambda v: np.array(v, "u8"), [0, 2**63, 2**64 - 2, 2**64 - 1]),
    "floats": (np.array, [-np.inf, 5e-324, 0.5, 1e300]),
    "float16": (lambda v: np.array(v, "f2"), [-1, 0.5, 2, 3]),
    "list": (list, WORDS),
    "numpy text": (np.array, WORDS),
    "bytes": (pa.array, [b"", b"\x00", b"\x00\x00", b"\xff"]),
    "pandas": (pd.Series, WORDS),
    "pandas categories": (pd.Categorical, WORDS),
    "polars": (pl.Series, WORDS),
    "polars categories": (lambda v: pl.Series(v, dtype=pl.Categorical), WORDS),
    "numpy days": (lambda v: np.array(v, "M8[D]"), DAYS),
    "arrow days": (lambda v: pa.array([DAYS[0], *v])[1:], DAYS),
    "times": (pd.Series, list(pd.to_datetime(DAYS, utc=True))),
    "decimals": (pa.array, list(map(decimal.Decimal, ["-1.5", "2", "10", "1" * 25]))),
}


@pytest.mark.parametrize(("make", "values"), KEYS.values(), ids=KEYS)
def test_keys_come_back_as_given_and_in_order(make, values):
    table = auc_by_group(LABELS, SCORES, make([values[code] for code in CODES])).table
    assert table.column_names == ["group", "positives", "negatives", "auc"]
    assert (table["group"].to_pylist(), table["auc"].to_pylist()) == (values, AUCS)


@pytest.mark.parametrize("share", [20_000, 1 << 30])
def test_dictionaries_may_differ_between_batches_and_repeat_their_entries(share):
    random, labels, scores = random_rows(1200)
    listed = [["a", "b", "a", "unused"], ["c", "b", "a"], ["b", "c", "7"]]
    chunks = [pa.DictionaryArray.from_arrays(random.integers(0, 3, 400), each) for each in listed]
    plain = [key for chunk in chunks for key in chunk.to_pylist()]
    with mock.patch.object(Budget, "of", return_value=Budget(1 << 30, share)):
        coded = auc_by_group(labels, scores, pa.chunked_array(chunks)).table
    assert coded == auc_by_group(labels, scores, plain).table


def test_the_two_zeros_are_one_key():
    assert auc_by_group([0, 1], [0.1, 0.2], [0.0, -0.0]).table["auc"].to_pylist() == [1.0]


def write_csv(path, keys, rows=slice(None)):
    lines = [f"{y},{s},{keys[c]}" for y, s, c in zip(LABELS, SCORES, CODES, strict=True)]
    path.write_text("\n".join(["y,s,g", *lines[rows]]))
    return path


@pytest.mark.parametrize(
    "keys",
    [
        ["+7", "007", "7", "7.00"],
        ["-0", "0", "1", "2"],
        ["1", "18446744073709551617", "2", "3"],
        ["1", "2", "9223372036854775807", "9223372036854775808"],
        [-(2**63), 2, 10, 2**63 - 1],
    ],
)
def test_keys_in_text_files_become_integers_only_where_nothing_is_lost(tmp_path, keys):
    table = auc_by_group("y", "s", "g", data=write_csv(tmp_path / "a.csv", keys)).table
    assert (table["group"].to_pylist(), table["auc"].to_pylist()) == (keys, AUCS)


def test_a_group_stays_whole_when_its_parts_differ_in_type(tmp_path):
    write_csv(tmp_path / "a.csv", ["-5", "1", "a", "b"], slice(0, 3))
    write_csv(tmp_path / "b.csv", ["-5", "1", "a", "b"], slice(4, 8))
    pq.write_table(pa.table({"y": [0], "s": [1], "g": [-5]}), tmp_path / "c.parquet")
    write_csv(tmp_path / "d.csv", ["-5", "1", "a", "b"], slice(3, 8))
    table = auc_by_group("y", "s", "g", data=tmp_path).table.to_pydict()
    assert (table["group"], table["negatives"]) == (["-5", "1", "a", "b"], [2, 1, 0, 2])
    batches = [{"y": [1], "s": [2], "g": [3]}, {"y": [0, 0], "s": [1.5, 1.0], "g": [3.0, 3.5]}]
    table = auc_by_group("y", "s", "g", data=iter(batches)).table.to_pydict()
    assert (table["group"], table["auc"]) == ([3, 3.5], [1, None])


def test_several_keys_give_a_column_each():
    data = {"y": LABELS, "s": SCORES, ".a": [["x", "xy"][c // 2] for c in CODES]}
    data["b"] = np.array(CODES) % 2 == 1
    for groups, keywords in [
        ([".a", "b"], {"data": data}),
        ({".a": data[".a"], "b": data["b"]}, {"data": data}),
        (pd.DataFrame(data)[[".a", "b"]], {"data": data}),
    ]:
        table = auc_by_group("y", "s", groups, **keywords).table.to_pydict()
        assert list(table) == [".a", "b", "positives", "negatives", "auc"]
        assert (table[".a"], table["b"]) == (["x", "x", "xy", "xy"], [False, True] * 2)
        assert table["auc"] == AUCS
    assert auc_by_group("y", "s", ["b"], data=data).keys == ("group",)


@pytest.mark.parametrize("share", [3000, 1 << 30])
def test_several_scores_and_the_overall_curve_come_from_one_pass(share):
    random, labels, first = random_rows(200)
    second, keys = random.random(200), random.integers(0, 4, 200)
    second[::7] = np.nan
    columns = {"y": labels, "a": first, "b": second, "g": keys}
    with with_share(share):
        stream = iter([columns])
        results = aucs_by_group("y", ["a", "b"], "g", data=stream, overall=True, missing="drop")
    kept = ~np.isnan(second)
    for name, result in results.items():
        assert result.table == auc_by_group(labels[kept], columns[name][kept], keys[kept]).table
        assert result.overall.auc() == fastroc.roc_auc(labels[kept], columns[name][kept])
        assert (result.rows, result.dropped) == (171, 29)
        assert (result.overall.name, result.overall.dropped) == (name, 29)


def test_a_stream_may_reuse_its_arrays():
    def batches():
        batch = {"y": LABELS[:2].copy(), "s": SCORES[:2].copy(), "g": np.zeros(2, int)}
        for row in range(0, 8, 2):
            for column, values in zip(batch.values(), (LABELS, SCORES, CODES), strict=True):
                column[:] = values[row : row + 2]
            yield batch

    assert auc_by_group("y", "s", "g", data=batches()).table["auc"].to_pylist() == AUCS


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_extreme_weights_give_the_same_figures(size):
    result = auc_by_group(LABELS, SCORES, CODES, sample_weight=np.full(8, size))
    assert result.table["auc"].to_pylist() == AUCS
    assert result.mean("pairs") == pytest.approx(0.5, 1e-12)


def test_a_table_past_the_limit_is_refused_and_comes_in_pieces(tmp_path):
    random, labels, scores = random_rows(200_000)
    keys = random.permutation(200_000) // 2
    whole = auc_by_group(labels, scores, keys)
    result = auc_by_group(labels, scores, keys, memory="8MiB", temp_dir=tmp_path)
    with pytest.raises(InputError, match=r"100,000 groups does not fit.*iter_tables"):
        _ = result.table
    assert pa.concat_tables(result.iter_tables()).sort_by("group") == whole.table
    assert result.head(7) == whole.table[:7]
    assert result.head(0).schema == whole.table.schema
    assert result.mean() == whole.mean() == pickle.loads(pickle.dumps(result)).mean()
    assert list(whole.iter_tables()) == [whole.table]


@pytest.mark.parametrize("groups", [2, 400_000])
def test_a_stream_larger_than_the_limit_stays_within_it(groups):
    def batches(count):
        for seed in range(count):
            random, labels, scores = random_rows(20_000, seed)
            yield {"y": labels, "s": scores, "g": random.integers(0, groups, len(labels))}

    auc_by_group("y", "s", "g", data=batches(2), memory="8MiB")  # compiles
    tracemalloc.start()
    try:
        result = auc_by_group("y", "s", "g", data=batches(50), memory="16MiB")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.rows == 1_000_000
    assert peak < 8 << 20


@pytest.mark.parametrize(
    ("groups", "keywords", "message"),
    [
        ([1, None, 2, 2], {}, r"row 1 .*groups is null.*missing='drop'"),
        ([1, 1, np.nan, 2], {}, "row 2 .*groups is NaN"),
        (np.array(["2024", "NaT", "2024", "2025"], "M8[D]"), {}, "row 1 .*groups is null"),
        ([1, 2, 3], {}, "lengths differ"),
        ([1, "1", 2, 2], {}, "no common type"),
        ([2**70, 1, 2, 2], {}, "no common type"),
        (pa.array([[1]] * 4), {}, "cannot be a key"),
        ([np.ones(4), np.ones(4)], {}, "several keys as"),
        ({}, {}, "at least one key"),
        (None, {}, "groups is None"),
        ({"auc": [1] * 4, "b": [1] * 4}, {}, "its own column 'auc'"),
        ([None] * 4, {"missing": "drop"}, "all 4 were dropped"),
        ([1] * 4, {"sample_weight": [1e308] * 4}, "sum of the weights is not finite"),
    ],
)
def test_bad_input_is_explained(groups, keywords, message):
    with pytest.raises(InputError, match=message):
        auc_by_group(LABELS[:4], SCORES[:4], groups, **keywords)


@pytest.mark.parametrize("later", [[0.5], DAYS[:1]])
def test_keys_that_no_type_holds_exactly_are_refused(later):
    batches = [{"y": [1], "s": [2], "g": [2**53 + 1]}, {"y": [0], "s": [1], "g": later}]
    with pytest.raises(InputError, match="column 'g' mixes the types int64 and"):
        auc_by_group("y", "s", "g", data=iter(batches))


def test_there_is_no_mean_without_a_group_of_two_classes():
    result = auc_by_group(LABELS, SCORES, LABELS)
    assert repr(result).startswith("AUC by group: 2 groups, 2 skipped for lacking a class\n")
    with pytest.raises(InputError, match="every group has only one class"):
        result.mean()
    with pytest.raises(InputError, match="'rows' or 'pairs' or 'equal'"):
        result.mean("macro")


@pytest.mark.parametrize("as_key", [lambda k: k, lambda k: k * 7 % 101, lambda k: k.astype(str)])
@pytest.mark.parametrize("comes_back", [False, True])
@pytest.mark.parametrize("route", ["dealt", "spilled"])
def test_groups_whose_rows_lie_together_are_those_of_shuffled_rows(as_key, comes_back, route):
    random = np.random.default_rng(0)
    keys = np.arange(60).repeat(random.integers(2, 9, 60))
    keys[-3:] *= not comes_back  # the first group has a second run
    columns = random.random(len(keys)) < 0.4, random.random(len(keys)), as_key(keys)
    order = random.permutation(len(keys))
    with on_route(route, 4):
        together = fastroc.auc_by_group(*columns).table
    assert together == fastroc.auc_by_group(*(column[order] for column in columns)).table
