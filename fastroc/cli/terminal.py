"""Results on standard output, and messages on standard error."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any


def printable(value: Any) -> str:
    """Text from the user's data, which must not steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)))


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.6f}"


def amount(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.10g}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> None:
    """The first `names` columns are text, and the others figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, title in enumerate(header):
        table.add_column(
            Text(printable(title)), justify="left" if i < names else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def print_json(document: Any) -> None:
    print(json.dumps(_strict(document), indent=2, allow_nan=False, default=str))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strict, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
