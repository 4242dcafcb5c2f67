"""Columns, frames and streams of every library, and the errors that bad ones get."""

from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import fastroc
from fastroc.core.options import Options
from fastroc.inputs.source import Request, Source

LABELS, SCORES, AUC = [0, 1, 0, 1, 1], [0.1, 0.4, 0.4, 0.8, 0.2], 0.75
COLUMNS = {"y": LABELS, "s": SCORES}


@pytest.mark.parametrize(
    "make",
    [
        tuple,
        iter,
        np.array,
        pa.array,
        pd.Series,
        pd.Index,
        pl.Series,
        lambda v: pa.array(v).dictionary_encode(),
        lambda v: pa.chunked_array([v[:2], [], v[2:]], pa.array(v).type),
        lambda v: pa.array([Decimal(str(x)) for x in v]),
        lambda v: [Decimal(str(x)) for x in v],
        lambda v: np.array(v, object),
        lambda v: np.array(v, np.float16),
        lambda v: np.array(v, np.longdouble),
        lambda v: pd.Series(v, dtype="category"),
        lambda v: pd.Series(v, dtype="float64[pyarrow]"),
        lambda v: pd.DataFrame({"only": v}),
        lambda v: pl.DataFrame({"only": v}),
        lambda v: pa.table({"only": v}),
    ],
)
def test_any_column(make):
    assert fastroc.roc_auc(make(LABELS), make(SCORES)) == AUC


@pytest.mark.parametrize(
    "make",
    [
        np.array,
        pd.Series,
        pd.Categorical,
        pl.Series,
        lambda v: pl.Series(v, dtype=pl.Categorical),
        lambda v: pl.Series(v, dtype=pl.Enum(["unused", "no", "yes"])),
        lambda v: pa.chunked_array([pa.array(p).dictionary_encode() for p in (v[:1], v[1:])]),
    ],
)
def test_any_text_labels(make):
    labels = make([["no", "yes"][y] for y in LABELS])
    assert fastroc.roc_auc(labels, SCORES, pos_label="yes") == AUC
    assert fastroc.roc(labels, SCORES, pos_label="no").classes == ("yes", "no")


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pa.table,
        pa.record_batch,
        pl.DataFrame,
        pl.LazyFrame,
        lambda c: pd.DataFrame({**c, "odd": [1, "a", None, 2.5, object()]}, index=list("edcba")),
        lambda c: pd.DataFrame(c).to_records(),
        lambda c: pa.table(c).to_reader(2),
        lambda c: pa.table(c).to_batches(2),
        lambda c: pyarrow.dataset.dataset(pa.table(c)),
        lambda c: duckdb.from_arrow(pa.table(c)),
        lambda c: (pd.DataFrame(c)[i : i + 2] for i in range(0, 8, 2)),
        lambda c: ({"s": [s], "y": [y]} for y, s in zip(*c.values(), strict=True)),
    ],
)
def test_any_data(make):
    assert fastroc.roc_auc("y", "s", data=make(COLUMNS)) == AUC
    assert fastroc.confusion("y", "s", 0.4, data=make(COLUMNS)).tp == 2
    with pytest.raises(fastroc.InputError, match=r"no column 'z'.*'y'"):
        fastroc.roc_auc("y", "z", data=make(COLUMNS))


@pytest.mark.parametrize("make", [np.asarray, pa.array, pd.Series, pl.Series])
def test_contiguous_numbers_reach_the_kernels_without_a_copy(make):
    column = make(np.linspace(0, 1, 1000))
    (batch,) = Source(Request(np.arange(1000) % 2, {"s": column}), Options()).batches()
    assert np.shares_memory(batch.scores[0], np.asarray(column))


def test_inputs_are_not_modified():
    labels, scores, weights = np.arange(300_000) % 2, np.cos(np.arange(300_000)), np.ones(300_000)
    before = scores.copy()
    for column in labels, scores, weights:
        column.flags.writeable = False
    fastroc.roc_auc(labels, scores)
    fastroc.roc(labels, scores, sample_weight=weights).curve()
    assert np.array_equal(scores, before)


def test_a_row_missing_in_one_score_is_dropped_for_all():
    scores = {"a": [*SCORES, None], "b": [*SCORES, 0.0]}
    found = fastroc.rocs([*LABELS, 1], scores, missing="drop")
    assert [(roc.auc(), roc.rows, roc.dropped) for roc in found.values()] == [(AUC, 5, 1)] * 2


def test_a_decimal_becomes_the_nearest_float():
    scores = pa.array([Decimal("0.95"), Decimal("0.10")])
    assert fastroc.roc([1, 0], scores).curve().thresholds[1] == 0.95


def test_a_threshold_is_rounded_to_the_widest_type_of_a_stream():
    def batches(last):
        return [{"y": [1], "s": np.array([0.7], "f4")}, {"y": [0], "s": np.array([0], last)}]

    for last, flagged in ("f4", 1), ("f8", 0), ("i1", 1), ("i8", 0):
        assert fastroc.confusion("y", "s", 0.7, data=batches(last)).tp == flagged
        assert fastroc.roc("y", "s", data=batches(last)).confusion(0.7).tp == flagged


def test_part_files_may_differ_in_order_and_width(tmp_path):
    pq.write_table(pa.table({"y": [0, 1], "s": np.array([1, 3], "i4")}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"s": [2.5, 0.5], "y": [False, True]}), tmp_path / "b.parquet")
    assert fastroc.roc("y", "s", data=tmp_path).curve().thresholds.tolist() == [
        np.inf,
        3,
        2.5,
        1,
        0.5,
    ]


def test_one_class_has_counts_but_no_area():
    assert fastroc.confusion([1, 1], [0.2, 0.7], 0.5).tpr == 0.5
    assert fastroc.roc([0, 0], [0.2, 0.7]).confusion(0.5).fp == 1
    assert fastroc.roc([], []).confusion(0.5).tn == fastroc.confusion([], [], 0.5).tn == 0
    with pytest.raises(fastroc.InputError, match="only one class"):
        fastroc.roc([1, 1], [0.2, 0.7]).auc()


@pytest.mark.parametrize(
    ("labels", "scores", "keywords", "message"),
    [
        (["Good", "Poor"], [1, 2], {}, "'Good' and 'Poor'.*pos_label='Poor'"),
        (["Good", "Poor"], [1, 2], {"pos_label": "poor"}, "fits neither"),
        ([0, 1, -1, 0, 1], [1] * 5, {}, "two classes .row 2 .* has -1"),
        ("y", "s", {"data": [COLUMNS, {"y": [1, 7], "s": [0, 0]}]}, "two classes .row 6 .* has 7"),
        ([0, 1, 0], [1, 2, np.nan], {}, "row 2.*y_score is NaN.*missing='drop'"),
        ([0, 1], ["1", "2"], {}, "must hold numbers"),
        ([0, 1], [1j, 2j], {}, "must hold numbers"),
        ([0, 1], np.eye(2), {}, r"shape \(2, 2\)"),
        ([0, 1], [2**53 + 1, 0.5], {}, "no 64-bit type"),
        ([0, 1], [1, 2], {"sample_weight": [1, np.inf]}, "not finite"),
        ([0, 1], [1, 2], {"sample_weight": [1e308, 1e308]}, "not finite"),
        ([0, 1], [1, 2], {"direction": "auto"}, "'higher' or 'lower'"),
        ([0, 1], [1, 2], {"threads": 0}, "1 or more"),
        ([0, 1], [1, 2], {"memory": "1KiB"}, "too small"),
        ([0, 1], [1, 2], {"memory": "much"}, "not a size"),
        ([0, 1], [1, 2], {"max_fpr": 0}, "above 0"),
        ("y", "s", {}, "data="),
        ("y", "s", {"data": 5}, "pass a path"),
        ("y", "s", {"data": [{"y": [0], "s": [2**53 + 1]}, {"y": [1], "s": [0.5]}]}, "exactly"),
    ],
)
def test_bad_input_names_the_cause(labels, scores, keywords, message):
    with pytest.raises(fastroc.InputError, match=message):
        fastroc.roc_auc(labels, scores, **keywords)


def test_a_roc_cannot_be_changed():
    with pytest.raises(AttributeError):
        fastroc.roc(LABELS, SCORES).positives = 1


@pytest.mark.parametrize("gap", [None, np.nan])
def test_large_integers_stay_exact_beside_missing_values(gap):
    assert fastroc.roc_auc([0, 1, 0], [2**53, 2**53 + 1, gap], missing="drop") == 1
    coded = pa.DictionaryArray.from_arrays([0, 1, 2], pa.array([1.0, 2.0, gap]))
    assert fastroc.roc([0, 1, 0], coded, missing="drop").dropped == 1


@pytest.mark.parametrize("wrap", [dict, pa.table, pl.DataFrame])
@pytest.mark.parametrize(
    "figure",
    [
        lambda data: fastroc.roc_auc("y", "a", data=data),
        lambda data: fastroc.auc_by_group("y", "a", "g", data=data).table,
        lambda data: fastroc.multiclass_auc("g", ["a", "b", "w"], classes=[0, 1, 2], data=data),
        lambda data: fastroc.compare("y", ["a", "b"], data=data),
        lambda data: fastroc.clustered_auc_interval("y", "a", "user", data=data),
        lambda data: fastroc.compare(
            "y", ["a", "b"], data=data, sample_weight="w", weight_kind="counts"
        ),
    ],
)
def test_a_stream_may_fill_the_same_arrays_again(wrap, figure):
    random = np.random.default_rng(0)
    whole = {name: random.random(600) for name in "abw"}
    whole |= {name: random.integers(0, n, 600) for name, n in {"y": 2, "g": 3, "user": 50}.items()}

    def refilled():
        buffers = {name: column[:200].copy() for name, column in whole.items()}
        for start in range(0, 600, 200):
            for name, column in whole.items():
                buffers[name][:] = column[start : start + 200]
            yield wrap(buffers)

    assert figure(refilled()) == figure(whole)


@pytest.mark.parametrize("rows", [10, 300_000])
def test_a_callback_hears_of_progress_in_memory(rows):
    labels, scores = np.arange(rows) % 2, np.cos(np.arange(rows))
    for call in [
        lambda **k: fastroc.roc_auc(labels, scores, **k),
        lambda **k: fastroc.roc_auc(labels, scores, sample_weight=scores + 2, **k),
        lambda **k: fastroc.roc(labels, scores.round(1), **k),
        lambda **k: fastroc.confusion(labels, scores, 0.5, **k),
        lambda **k: fastroc.roc_aucs(labels, {"a": scores, "b": scores}, **k),
    ]:
        steps = []
        call(progress=lambda *step, steps=steps: steps.append(step))
        assert steps[-1][0] == steps[-1][1] > 0
