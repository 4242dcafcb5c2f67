"""Whether a CSV file's decimal mark is a point or a comma."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from fastroc.core.errors import InputError, Option

_FRACTION = re.compile(r"[+\-−*]?[0-9]*+([.,])[0-9]++([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def decimal_mark(
    cells: Iterable[str], others: Iterable[str], delimiter: str, locate: Callable[[str], str]
) -> str | None:
    """The mark in these cells, if they have one. Other columns' cells may settle a doubt."""
    doubtful = None
    for cell, mark, certain in _marks(cells, delimiter):
        if certain:
            return mark
        doubtful = doubtful or (cell, mark)
    if doubtful is None:
        return None
    cell, mark = doubtful
    if {other for _, other, certain in _marks(others, delimiter) if certain} == {mark}:
        return mark
    raise InputError(
        f"{locate(cell)}: in {cell!r} the {mark!r} could mark decimals or thousands: "
        "remove thousands separators, or set the CSV option ",
        Option("decimal", mark),
    )


def _marks(cells: Iterable[str], delimiter: str) -> Iterable[tuple[str, str, bool]]:
    for cell in cells:
        if found := _FRACTION.fullmatch(cell.strip().removesuffix("%").rstrip()):
            # Only the places that save with semicolons also group thousands with points.
            usual = found[1] == "." and delimiter != ";"
            yield cell, found[1], usual or not _THOUSANDS.fullmatch(found[0])
