"""One use of each library that fastroc needs. CI also runs these at the lowest versions allowed."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastroc

ROWS = {
    "y": ["ill", "well", "ill", "well", "well", "ill", "well", "ill"],
    "s": [0.91, 0.12, 0.47, 0.47, 0.66, 0.83, 0.05, 0.38],
    "city": ["Lyon", "Lyon", "Orléans", "Orléans"] * 2,
}


def check(data):
    assert fastroc.roc_auc("y", "s", data=data, pos_label="ill") == 0.78125


@pytest.mark.parametrize(
    "make",
    [
        pa.table,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        lambda rows: duckdb.from_arrow(pa.table(rows)),
    ],
)
def test_frames(make):
    check(make(ROWS))
    groups = fastroc.auc_by_group("y", "s", "city", data=make(ROWS), pos_label="ill")
    assert groups.table["auc"].to_pylist() == [1, 0.625]


@pytest.mark.parametrize("writer", ["ipc", "ipc_stream", "parquet", "csv", "ndjson"])
@pytest.mark.parametrize("label_type", [pl.String, pl.Categorical])
def test_files_from_polars(tmp_path, writer, label_type):
    frame = pl.DataFrame(ROWS).cast({"y": label_type})
    getattr(frame, f"write_{writer}")(tmp_path / "rows")
    check(tmp_path / "rows")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_text_encodings(tmp_path, encoding):
    pd.DataFrame(ROWS).to_csv(tmp_path / "rows.csv", encoding=encoding)
    check(tmp_path / "rows.csv")
