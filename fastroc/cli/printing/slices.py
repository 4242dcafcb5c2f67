"""The tables of an evaluation: as records for JSON, and as tables that people read."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import fastroc
from fastroc.core.display import amount, p_value
from fastroc.core.pages import (
    BATCH_ROWS,
    MOST_ROWS,
    Page,
    Row,
    figure,
    interval,
    interval_title,
    records,
    sizes,
    tests_in,
)
from fastroc.figures.registry import figure_named
from fastroc.results.evaluation.tables import has_delong_test

if TYPE_CHECKING:
    import pyarrow as pa

ALL = "all"


def on_all_rows(pieces: Iterable[pa.Table]) -> list[Row]:
    return list(itertools.takewhile(lambda row: row["slice"] == ALL, records(pieces)))


def json_tables(result: fastroc.Evaluation) -> dict[str, Iterator[Row]]:
    return {
        "table": records(result.iter_tables()),
        "differences": records(result.iter_differences()),
    }


def print_values(page: Page, result: fastroc.Evaluation) -> None:
    def cells(row: Row) -> dict[str, str]:
        shown = {"model": row["model"], "value": figure(row["value"])}
        if result.level is not None:
            shown[interval_title(result.level)] = interval(row["low"], row["high"])
        return shown | sizes(row)

    def title(name: str, _: list[Row]) -> str:
        is_published = result.method == "delong" and has_delong_test(figure_named(name))
        return name + ", with DeLong's intervals" * is_published

    first = _first_slices(records(result.iter_tables()))
    _print_by_figure(page, result, first, cells, title, words=1)


def print_differences(page: Page, result: fastroc.Evaluation) -> None:
    first = _first_slices(records(result.iter_differences()))
    shown = _in_slices(result.iter_tables(), {row["slice"] for row in first})

    def place(row: Row, side: str) -> tuple[object, ...]:
        return *(row[name] for name in _leading(result)), row[side], row["figure"]

    values = {place(row, "model"): row for row in shown}

    def cells(row: Row) -> dict[str, str]:
        own, other = (values[place(row, side)] for side in ("model", "baseline"))
        return {
            "model": row["model"],
            "other": row["baseline"],
            "model's": figure(own["value"]),
            "other's": figure(other["value"]),
            **test_cells(row, result.level if result.has_rows else None),
            "rows": amount(own["rows"]),
        }

    def title(name: str, rows: list[Row]) -> str:
        return tests_title(name, rows) if result.has_rows else f"Differences in {name}"

    _print_by_figure(page, result, first, cells, title, words=2)


def tests_title(name: str, rows: list[Row]) -> str:
    tests = tests_in(rows)
    return f"{tests[0].upper()}{tests[1:]} of {name}"


def test_cells(row: Row, level: float | None) -> dict[str, str]:
    cells = {"difference": figure(row["difference"], signed=True)}
    if level is not None:
        cells[interval_title(level)] = interval(row["low"], row["high"], signed=True)
        for title, name in ("p", "p_value"), ("Holm p", "p_adjusted"):
            cells[title] = "-" if row[name] is None else p_value(row[name])
    return cells


def _leading(result: fastroc.Evaluation) -> list[str]:
    return ["slice"] * bool(result.keys) + ["target"] * bool(result.targets)


def _print_by_figure(
    page: Page,
    result: fastroc.Evaluation,
    first: list[Row],
    cells: Callable[[Row], dict[str, str]],
    title: Callable[[str, list[Row]], str],
    words: int,
) -> None:
    def with_slice(row: Row) -> dict[str, str]:
        return {name: row[name] for name in _leading(result)} | cells(row)

    for name in result.figures:
        if own := [row for row in first if row["figure"] == name]:
            page.rows(own, with_slice, words + len(_leading(result)), title(name, own))
    if more := result.slices - len({row["slice"] for row in first}):
        page.paragraph(f"{more:,} more of the slices are not shown: {page.get_the_rest}.")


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
