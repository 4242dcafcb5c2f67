"""Small tables, as text and for notebooks. The first row and column are headings."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import Any

Rows = Sequence[Sequence[str]]


def amount(value: Any) -> str:
    """A count, or a sum of weights."""
    return f"{value:,}" if isinstance(value, int) else f"{value:,.10g}"


def text_table(caption: str, rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )
    return "\n".join([caption, *lines])


def html_table(caption: str, rows: Rows) -> str:
    def cell(text: str, heading: bool) -> str:
        tag = "th" if heading else "td"
        # The class keeps a notebook from reading dollar signs as mathematics.
        return f'<{tag} class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</{tag}>'

    body = "".join(
        f"<tr>{''.join(cell(text, not (i and j)) for j, text in enumerate(row))}</tr>"
        for i, row in enumerate(rows)
    )
    return f"<table><caption>{html.escape(caption)}</caption>{body}</table>"
