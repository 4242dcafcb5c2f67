"""What every result can do: print itself, and become a frame or a dict."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastroc.core import display
from fastroc.core.lazy import pa, pd, pl

SHOWN_ROWS = 30  # a longer table is printed with its middle left out
_ROWS_AT_EACH_END = 10
# Columns that are printed in a way of their own, by their name or its last word.
_EXACT = {"threshold", "thresholds", "from", "to"}
_AMOUNTS = {"rows", "positives", "negatives", "tp", "fp", "tn", "fn", "dropped"}


class Printout(NamedTuple):
    """A result as the cells of a small table."""

    caption: str
    rows: display.Rows  # the first holds the headings
    footer: str = ""
    left: int = 1  # the leading columns that hold words


class Result:
    """A subclass gives `to_arrow`, and may give its own `_caption` or whole `_printout`."""

    __slots__ = ()

    def to_arrow(self) -> pa.Table:
        """Return the result as a `pyarrow.Table`."""
        raise NotImplementedError

    def to_pandas(self) -> pd.DataFrame:
        """Return the result as a pandas frame, with the columns of `to_arrow`."""
        return self.to_arrow().to_pandas()

    def to_polars(self) -> pl.DataFrame:
        """Return the result as a Polars frame, with the columns of `to_arrow`."""
        return pl.DataFrame(self.to_arrow())

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `{column: list of plain values}`."""
        return dict(with_plain_values(self.to_arrow()).to_pydict())

    def _caption(self) -> str:
        return type(self).__name__

    def _printout(self) -> Printout:
        return table_printout(self._caption(), self.to_arrow())

    def _further_printouts(self) -> list[Printout]:
        return []

    def __repr__(self) -> str:
        return "\n\n".join(
            display.text_table(caption, rows, footer, left=left)
            for caption, rows, footer, left in [self._printout(), *self._further_printouts()]
        )

    def _repr_html_(self) -> str:
        return "".join(
            display.html_table(caption, rows, footer)
            for caption, rows, footer, _ in [self._printout(), *self._further_printouts()]
        )


class Record(Result):
    """A result of one row. A subclass gives `to_dict`."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `{name: plain value}`."""
        raise NotImplementedError

    def to_arrow(self) -> pa.Table:
        """Return the result as a `pyarrow.Table` of one row, with the names of `to_dict`."""
        from fastroc.core.tables import records_table

        return records_table([self.to_dict()])

    def _printout(self) -> Printout:
        record = self.to_dict()
        cells = [["", *record], ["", *(cell_text(name, record[name]) for name in record)]]
        return Printout(self._caption(), cells)


def with_plain_values(table: pa.Table) -> pa.Table:
    """The table with what JSON lacks as text: dates and times in ISO form, decimals and bytes."""
    import pyarrow as pa

    def text(value: Any) -> str | None:
        if isinstance(value, bytes):
            return value.decode(errors="backslashreplace")
        return None if value is None else getattr(value, "isoformat", value.__str__)()

    for place, field in enumerate(table.schema):
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if pa.types.is_temporal(kind) or pa.types.is_decimal(kind) or "binary" in str(kind):
            texts = pa.array(map(text, table[place].to_pylist()), pa.string())
            table = table.set_column(place, field.name, texts)
    return table


def cell_text(column: str, value: object) -> str:
    """One value of a table. Bounds are rounded outward, and thresholds not at all."""
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    word = column.rpartition("_")[2]
    if word in _EXACT:
        return str(value)
    if isinstance(value, int) or word in _AMOUNTS:
        return display.amount(value)
    if word in ("low", "high"):
        return display.outward(value, value)[word == "high"]
    return display.p_value(value) if column.startswith("p_") else display.figure(value)


def shown_rows(table: pa.Table) -> list[Mapping[str, Any] | None]:
    """The rows to print, with None in place of those that are left out."""
    if table.num_rows <= SHOWN_ROWS:
        return list(table.to_pylist())
    first, last = table[:_ROWS_AT_EACH_END], table[-_ROWS_AT_EACH_END:]
    return [*first.to_pylist(), None, *last.to_pylist()]


def left_out(rows: int, remedy: str = "to_pandas() or to_polars()") -> str:
    """The line under a table of so many rows, if `shown_rows` cuts it short."""
    if rows <= SHOWN_ROWS:
        return ""
    return f"{2 * _ROWS_AT_EACH_END} of {rows:,} rows are shown: {remedy} gives all."


def left_out_rows(dropped: int, filtered: int) -> str:
    """The line under a result that does not rest on all the rows that were read."""
    counts = {"as missing": dropped, "by `where`": filtered}
    reasons = [f"{rows:,} {reason}" for reason, rows in counts.items() if rows]
    return f"Rows left out: {', '.join(reasons)}." if reasons else ""


def table_printout(caption: str, table: pa.Table) -> Printout:
    fields, names = table.schema, table.column_names
    rows = [
        ["..." if row is None else cell_text(name, row[name]) for name in names]
        for row in shown_rows(table)
    ]
    numeric = [pa.types.is_integer(f.type) or pa.types.is_floating(f.type) for f in fields]
    left = numeric.index(True) if any(numeric) else len(names)
    return Printout(caption, [names, *rows], left_out(table.num_rows), left)
