"""`roc_aucs`: each column gets the bits that `roc_auc` gives it."""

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
from strategies import datasets, on_path, paths

import fastroc
from fastroc import InputError
from fastroc.engine import columnwise

pytestmark = pytest.mark.kernels

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.random(300) < 0.4
MATRIX = RANDOM.integers(0, 50, (300, 37)) + LABELS[:, None] * np.arange(37.0)
NAMED = {f"s{(7 * i) % 37}": column.copy() for i, column in enumerate(MATRIX.T)}


def each_alone(labels, matrix, **keywords):
    return [fastroc.roc_auc(labels, column, **keywords) for column in matrix.T]


@settings(max_examples=60)
@given(datasets(most=15), paths, st.sampled_from("CF"), st.integers(1, 3), st.booleans())
def test_each_column_matches_the_definition(data, path, order, threads, lower):
    matrix = np.array([np.roll(data.scores, shift) for shift in range(5)]).T.copy(order)
    keywords = {"threads": threads, "direction": "lower" if lower else "higher"}
    with on_path(path), mock.patch.object(columnwise, "TILE_COLUMNS", 2):
        aucs = fastroc.roc_aucs(data.labels, matrix, sample_weight=data.weights, **keywords)
    labels = data.labels != lower
    exact = [float(reference.auc(reference.rows_of(labels, c, data.weights))) for c in matrix.T]
    assert aucs.tolist() == (exact if data.weights is None else pytest.approx(exact, rel=1e-12))


@pytest.mark.parametrize("path", ["default", "threads and blocks"])
@pytest.mark.parametrize(
    "scores",
    [
        MATRIX,
        MATRIX.astype(">f4"),
        MATRIX.astype(object),
        np.repeat(MATRIX, 2, axis=1)[:, ::2],
        np.ma.array(MATRIX),
        NAMED,
        pd.DataFrame(MATRIX),
        pd.DataFrame(NAMED).astype("Int16"),
        pl.DataFrame(NAMED),
        pa.concat_tables([pa.table(NAMED)[:100], pa.table(NAMED)[100:]]),
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_any_container_gives_the_columns_in_order(scores, path):
    expected = each_alone(LABELS, MATRIX)
    with on_path(path):
        assert fastroc.roc_aucs(LABELS, scores, threads=2).tolist() == expected


def test_names_are_looked_up_in_a_frame_or_a_file(tmp_path):
    table = pa.table({"y": np.where(LABELS, "sick", "well"), **NAMED})
    pq.write_table(table, tmp_path / "rows.parquet")
    expected = [fastroc.roc_auc(LABELS, NAMED[name], max_fpr=0.2) for name in ("s9", "s2")]
    for data in (table, table.to_pandas(), tmp_path / "rows.parquet", table.to_batches(50)):
        aucs = fastroc.roc_aucs("y", ["s9", "s2"], data=data, pos_label="sick", max_fpr=0.2)
        assert aucs.tolist() == expected


@pytest.mark.parametrize("wrap", [np.asarray, np.ma.masked_invalid, pl.DataFrame])
def test_a_row_missing_in_one_column_is_missing_in_all(wrap):
    matrix = MATRIX.copy()
    matrix[[5, 9], [30, 2]] = np.nan
    scores = wrap(matrix).fill_nan(None) if wrap is pl.DataFrame else wrap(matrix)
    with pytest.raises(InputError, match=r"row 5 .*30"):
        fastroc.roc_aucs(LABELS, scores)
    expected = each_alone(np.delete(LABELS, [5, 9]), np.delete(MATRIX, [5, 9], axis=0))
    assert fastroc.roc_aucs(LABELS, scores, missing="drop").tolist() == expected


def test_a_missing_label_drops_its_row():
    labels = np.append(np.nan, LABELS[1:])
    aucs = fastroc.roc_aucs(labels, MATRIX, missing="drop")
    assert aucs.tolist() == each_alone(LABELS[1:], MATRIX[1:])


@pytest.mark.parametrize(
    ("labels", "scores", "cause"),
    [
        (np.ones(300), MATRIX, "only one class"),
        (np.arange(300) % 3, MATRIX, "two classes"),
        (LABELS + 1, MATRIX, "which is positive"),
        (LABELS[1:], MATRIX, "lengths differ"),
        (LABELS[:0], MATRIX[:0], "empty"),
        (LABELS, MATRIX[:, :0], "at least one"),
        (LABELS, MATRIX[:, 0], "name: column"),
        (LABELS, MATRIX.astype(str), "must hold numbers"),
        (pd.Series(LABELS)[::-1], pd.DataFrame(MATRIX), "indexes"),
    ],
)
def test_bad_input_is_refused(labels, scores, cause):
    with pytest.raises(InputError, match=cause):
        fastroc.roc_aucs(labels, scores)


def test_progress_counts_the_columns():
    steps = []
    fastroc.roc_aucs(LABELS, MATRIX, progress=lambda *step: steps.append(step))
    assert steps == sorted(steps)
    assert steps[-1] == (37, 37)


def test_rows_past_the_memory_limit_give_the_same_bits():
    labels, matrix = np.tile(LABELS, 400), RANDOM.random((120_000, 3))
    assert fastroc.roc_aucs(labels, matrix, memory="8MiB").tolist() == each_alone(labels, matrix)
