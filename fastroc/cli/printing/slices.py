"""The tables of an evaluation: as records for JSON, and as tables that people read."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import fastroc
from fastroc.cli.printing.page import Page
from fastroc.cli.printing.terminal import counted, figure, interval, interval_title
from fastroc.core.display import amount, p_value

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]

ALL = "all"
MOST_ROWS = 240  # printed; in Markdown, that many still fit in a comment on a pull request
BATCH_ROWS = 1 << 12  # as Python objects, rows take far more room than in Arrow
GET_THE_REST = "--format csv or --table FILE gives all"


def records(pieces: Iterable[pa.Table]) -> Iterator[Row]:
    for piece in pieces:
        for batch in piece.to_batches(BATCH_ROWS):
            yield from batch.to_pylist()


def on_all_rows(pieces: Iterable[pa.Table]) -> list[Row]:
    return list(itertools.takewhile(lambda row: row["slice"] == ALL, records(pieces)))


def json_tables(result: fastroc.Evaluation) -> dict[str, Iterator[Row]]:
    return {
        "table": records(result.iter_tables()),
        "differences": records(result.iter_differences()),
    }


def size_of(result: fastroc.Evaluation) -> str:
    """A line on the rows and slices."""
    slices = f", in {counted(result.slices - 1, 'slice')}" if result.keys else ""
    return rows_used(result.rows, result.dropped, result.filtered) + slices


def rows_used(rows: int, dropped: int, filtered: int) -> str:
    fates = {"dropped as missing": dropped, "left out by --where": filtered}
    others = ", ".join(f"{count:,} more {fate}" for fate, count in fates.items() if count)
    return counted(rows, "row") + (others and f" ({others})")


def print_values(page: Page, result: fastroc.Evaluation) -> None:
    def cells(row: Row) -> dict[str, str]:
        shown = {"model": row["model"], "value": figure(row["value"])}
        if result.level is not None:
            shown[interval_title(result.level)] = interval(row["low"], row["high"])
        return shown | sizes(row)

    first = _first_slices(records(result.iter_tables()))
    _print_by_figure(page, result, first, cells, "{}", words=1)


def print_differences(page: Page, result: fastroc.Evaluation) -> None:
    first = _first_slices(records(result.iter_differences()))
    shown = _in_slices(result.iter_tables(), {row["slice"] for row in first})
    values = {(row["slice"], row["model"], row["figure"]): row for row in shown}

    def cells(row: Row) -> dict[str, str]:
        own, other = (
            values[row["slice"], row[side], row["figure"]] for side in ("model", "baseline")
        )
        return {
            "model": row["model"],
            "other": row["baseline"],
            "model's": figure(own["value"]),
            "other's": figure(other["value"]),
            **test_cells(row, result.level),
            "rows": amount(own["rows"]),
        }

    _print_by_figure(page, result, first, cells, "Paired test of {}", words=2)


def test_cells(row: Row, level: float | None) -> dict[str, str]:
    cells = {"difference": figure(row["difference"], signed=True)}
    if level is not None:
        cells[interval_title(level)] = interval(row["low"], row["high"], signed=True)
        for title, name in ("p", "p_value"), ("Holm p", "p_adjusted"):
            cells[title] = "-" if row[name] is None else p_value(row[name])
    return cells


def sizes(row: Row) -> dict[str, str]:
    return {name: amount(row[name]) for name in ("rows", "positives")}


def print_rows(
    page: Page, rows: Sequence[Row], cells: Callable[[Row], dict[str, str]], words: int, title: str
) -> None:
    """A table whose first `words` columns are text. The rows' notes go below it, by number."""
    notes = list(dict.fromkeys(row["note"] for row in rows if row.get("note")))
    marks = {text: f"({number})" for number, text in enumerate(notes, 1)}
    shown = [cells(row) | ({"note": marks.get(row["note"], "")} if notes else {}) for row in rows]
    header = [name for name in shown[0] if name != "bound" or any(r[name] != "-" for r in shown)]
    page.table(header, [[row[name] for name in header] for row in shown], words, title)
    page.below(*(f"{mark} {text}" for text, mark in marks.items()))


def _print_by_figure(
    page: Page,
    result: fastroc.Evaluation,
    first: list[Row],
    cells: Callable[[Row], dict[str, str]],
    title: str,
    words: int,
) -> None:
    def with_slice(row: Row) -> dict[str, str]:
        return ({"slice": row["slice"]} if result.keys else {}) | cells(row)

    for name in result.figures:
        if own := [row for row in first if row["figure"] == name]:
            print_rows(page, own, with_slice, words + bool(result.keys), title.format(name))
    if more := result.slices - len({row["slice"] for row in first}):
        page.paragraph(f"{more:,} more of the slices are not shown: {GET_THE_REST}.")


def _first_slices(rows: Iterator[Row]) -> list[Row]:
    """Whole slices, up to MOST_ROWS rows; and "all", however many rows it has."""
    kept: list[Row] = []
    for _, own in itertools.groupby(rows, lambda row: row["slice"]):
        one_slice = list(own)
        if kept and len(kept) + len(one_slice) > MOST_ROWS:
            break
        kept += one_slice
    return kept


def _in_slices(pieces: Iterable[pa.Table], names: set[str]) -> Iterator[Row]:
    """The rows of these slices. A slice's rows follow each other."""
    unseen = set(names)
    for piece in pieces:
        for batch in piece.to_batches(BATCH_ROWS):
            own = batch["slice"].to_pylist()
            places = [place for place, name in enumerate(own) if name in names]
            if not (places or unseen):
                return
            unseen.difference_update(own)
            yield from (batch.slice(place, 1).to_pylist()[0] for place in places)
