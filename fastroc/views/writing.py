"""Tables of results to CSV or Parquet, a piece at a time."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fastroc.core.atomic import atomic
from fastroc.core.errors import InputError
from fastroc.core.lazy import pa

_FORMATS = {
    ".csv": "csv",
    ".txt": "csv",
    "": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}
# What a spreadsheet would run as a formula. A plain signed number is harmless.
_FORMULA = r"^([=@\t\r]|[+-].*[^0-9.])"

_FORM = "write_tables takes {name: list of Arrow tables}"

Destination = str | os.PathLike[str] | None


def table_format(path: Destination) -> str:
    """The format that a file's suffix asks for: csv, tsv or parquet."""
    if not isinstance(path, str | os.PathLike | None):
        raise InputError(f"expected the path of a file to write, not a {type(path).__name__}")
    try:
        return _FORMATS[Path(path or "").suffix.lower()]
    except KeyError:
        raise InputError(
            f"cannot tell the format of {path}: end it in .csv, .tsv or .parquet"
        ) from None


def write_tables(pieces: Mapping[str, Iterable[pa.Table]], path: Destination = None) -> None:
    """Write tables that come in pieces as one file, which may be larger than memory.

    The file appears whole or not at all. In CSV, text that a spreadsheet would run as a formula
    gets a leading apostrophe.

    Parameters
    ----------
    pieces
        Each model's tables, as from `Roc.iter_measures` or `Evaluation.iter_tables`. With
        several entries, a first column `score` holds their names.
    path
        A .csv, .tsv or .parquet file. The default is CSV on standard output.

    Raises
    ------
    InputError
        If there is no table, if the tables' columns differ, or if the file cannot be written.

    Examples
    --------
    >>> roc = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> fastroc.write_tables({"model": roc.iter_measures("fpr", "tpr")}, "curve.csv")
    >>> from pathlib import Path
    >>> Path("curve.csv").read_text().splitlines()[:3]
    ['"threshold","fpr","tpr"', 'inf,0,0', '0.8,0,0.5']
    """
    kind, tables = table_format(path), _alike(_named(pieces))
    with contextlib.ExitStack() as stack:
        if path is None or os.fspath(path) == "-":
            sink: Any = sys.stdout.buffer
        else:
            sink = stack.enter_context(stack.enter_context(atomic(path)).open("wb"))
        if kind == "parquet":
            _write_parquet(tables, sink)
        else:
            _write_csv(tables, sink, "\t" if kind == "tsv" else ",")


def _named(pieces: Mapping[str, Iterable[pa.Table]]) -> Iterator[pa.Table]:
    import pyarrow as pa

    if not isinstance(pieces, Mapping):
        raise InputError(_FORM)
    for name, tables in pieces.items():
        for table in (
            [tables] if isinstance(tables, pa.Table) or not np.iterable(tables) else tables
        ):
            if not isinstance(table, pa.Table):
                raise InputError(f"{_FORM}, and {name!r} holds a {type(table).__name__}")
            several = len(pieces) > 1
            yield (
                table.add_column(0, "score", pa.repeat(str(name), len(table))) if several else table
            )


def _alike(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    first = next(tables, None)
    if first is None:
        raise InputError("there is no table to write: give at least one, even if it has no rows")
    for table in itertools.chain([first], tables):
        if table.column_names != first.column_names:
            raise InputError(
                f"the tables' columns differ ({first.column_names} and {table.column_names}): "
                "write them to separate files"
            )
        yield table


def _write_parquet(tables: Iterator[pa.Table], sink: Any) -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    texts = [field.name for field in first.schema if "string" in str(field.type)]
    with pq.ParquetWriter(sink, first.schema, use_dictionary=texts) as writer:
        for table in itertools.chain([first], tables):
            if table.schema != first.schema:
                raise InputError("these scores' types do not fit one Parquet column: write CSV")
            writer.write_table(table)


def _write_csv(tables: Iterator[pa.Table], sink: Any, delimiter: str) -> None:
    import pyarrow as pa
    from pyarrow import csv

    for number, table in enumerate(tables):
        names = [re.sub(_FORMULA, r"'\1", name, flags=re.DOTALL) for name in table.column_names]
        table = pa.Table.from_arrays(list(map(_as_text, table.columns)), names)
        csv.write_csv(table, sink, csv.WriteOptions(include_header=not number, delimiter=delimiter))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not re.search("string|binary", str(column.type)):
        return column
    import pyarrow.compute as pc

    return pc.replace_substring_regex(column.cast("large_string"), f"(?s){_FORMULA}", r"'\1")
