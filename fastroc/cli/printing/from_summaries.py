"""The tables of an evaluation, as far as summaries without their rows can fill them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import fastroc
from fastroc.cli.printing.slices import ALL
from fastroc.core.pages import Row

if TYPE_CHECKING:
    import pyarrow as pa

MOST_PAIRED = 4  # scores whose every pair is listed unasked; pairs grow with their square
_NUMBERS = ("value", "low", "high", "std_error")


def value_row(
    model: str,
    roc: fastroc.Roc,
    figure: str,
    value: float | None,
    interval: Mapping[str, Any] | None = None,
    note: str | None = None,
) -> Row:
    spread = {name: interval.get(name) if interval else None for name in _NUMBERS[1:]}
    names = {"slice": ALL, "model": model, "figure": figure}
    return {**names, "value": value, **spread, **sizes(roc), "note": note}


def sizes(roc: fastroc.Roc) -> Row:
    return {"rows": roc.rows, "positives": roc.positives, "negatives": roc.negatives}


def differences(values: Sequence[Row], baseline: str | None = None) -> Iterator[Row]:
    models = list(dict.fromkeys(row["model"] for row in values))
    figures = list(dict.fromkeys(row["figure"] for row in values))
    found = {(row["model"], row["figure"]): row["value"] for row in values}
    if baseline is not None:
        pairs = [(model, baseline) for model in models if model != baseline]
    else:
        pairs = list(itertools.combinations(models, 2)) if len(models) <= MOST_PAIRED else []
    untested = dict.fromkeys(("low", "high", "std_error", "p_value", "p_adjusted"))
    for (model, other), figure in itertools.product(pairs, figures):
        own, others = found.get((model, figure)), found.get((other, figure))
        if own is not None and others is not None:
            yield {
                **{"slice": ALL, "model": model, "baseline": other, "figure": figure},
                **{"difference": own - others, **untested},
                "note": "not tested: fastroc compare tests it on the rows",
                "test": None,
            }


def arrow_table(rows: Sequence[Row]) -> pa.Table:
    """A column with no value at all still gets the type that it has in an evaluation."""
    import pyarrow as pa

    table = pa.Table.from_pylist(list(rows))
    for place, field in enumerate(table.schema):
        if pa.types.is_null(field.type):
            kind = pa.string() if field.name in ("baseline", "note", "test") else pa.float64()
            table = table.set_column(place, field.name, table[place].cast(kind))
    return table
