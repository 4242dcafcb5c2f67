"""Figures and small tables as people read them. A table's first row and column are headings."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

Rows = Sequence[Sequence[str]]

_LEAST_DIGITS = 2  # that are shown of a small value
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# Forges turn these into links, notifications and emoji, even after a backslash.
_MARKDOWN_MAGIC = re.compile(r"(?<!\w)@\w|#\d|://|www\.|:[\w+-]+:|@[\w-]+\.[A-Za-z]", re.IGNORECASE)
_LATEX_SIGNS = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[]*"},  # which would be options of a row's end
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def amount(value: object) -> str:
    """A count, or a sum of weights."""
    return f"{value:,}" if isinstance(value, int) else f"{value:,.10g}"


def figure(value: float | None, decimals: int = 4, *, signed: bool = False) -> str:
    """A figure with so many decimals, or more where it would else look like 0 or 1."""
    return _rounded(value, decimals, ROUND_HALF_EVEN, signed)


def outward(
    low: float | None, high: float | None, decimals: int = 4, *, signed: bool = False
) -> tuple[str, str]:
    """Bounds, rounded away from each other, so that they still hold all that they held."""
    return (
        _rounded(low, decimals, ROUND_FLOOR, signed),
        _rounded(high, decimals, ROUND_CEILING, signed),
    )


def interval(
    low: float | None, high: float | None, decimals: int = 4, *, signed: bool = False
) -> str:
    """Bounds rounded outward, as in "0.8123 to 0.8457"; nothing if there are none."""
    if low is None or high is None or math.isnan(low) or math.isnan(high):
        return ""
    return " to ".join(outward(low, high, decimals, signed=signed))


def p_value(value: float | None) -> str:
    """A p-value. One that has underflowed is not shown as 0."""
    return "<1e-300" if value is not None and value < 1e-300 else figure(value)


def _rounded(value: float | None, decimals: int, rounding: str, signed: bool) -> str:
    if value is None or math.isnan(value):
        return "undefined"
    sign = "+" if signed and value else ""
    if math.isinf(value):
        return f"{value:{sign}}"
    if abs(value) >= 1e15:  # whole, and its shortest text loses nothing
        return f"{float(value):{sign}}"
    # Going by the shortest text keeps a bound of 0.3 from becoming 0.2999.
    number = Decimal(repr(float(value) + 0.0))
    if 0 < abs(number) < 1:
        off_zero = _LEAST_DIGITS - 1 - abs(number).adjusted()
        decimals = max(decimals, off_zero, -(1 - abs(number)).adjusted())
    rounded = number.quantize(Decimal(1).scaleb(-decimals), rounding, Context(prec=400))
    if rounded and abs(rounded) < Decimal("1e-6"):
        return f"{rounded:{sign}.{_LEAST_DIGITS - 1}e}"
    return f"{rounded:{sign}f}"


def one_line(text: str) -> str:
    """Text with its line breaks and terminal codes spelled out, so that it stays in its cell."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def text_table(caption: str, rows: Rows, footer: str = "", *, left: int = 1) -> str:
    """A table for a terminal. The first `left` columns are set to the left, as words are."""
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
    return "\n".join(filter(None, [one_line(caption), *lines, *map(one_line, footer.split("\n"))]))


def html_table(caption: str, rows: Rows, footer: str = "") -> str:
    # The class keeps a notebook from reading dollar signs as mathematics.
    plain = 'class="tex2jax_ignore mathjax_ignore"'

    def cell(text: str, heading: bool) -> str:
        tag = "th" if heading else "td"
        return f"<{tag} {plain}>{html.escape(text)}</{tag}>"

    body = "".join(
        f"<tr>{''.join(cell(text, not (i and j)) for j, text in enumerate(row))}</tr>"
        for i, row in enumerate(rows)
    )
    for line in footer.splitlines():
        style = f'colspan="{len(rows[0])}" style="text-align: left"'
        body += f"<tr><td {plain} {style}>{html.escape(line)}</td></tr>"
    return f"<table><caption {plain}>{html.escape(caption)}</caption>{body}</table>"


class Markup(str):
    """A cell that is already Markdown or LaTeX, and so is not escaped."""

    __slots__ = ()


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is: no markup, HTML, link, mention or end of a cell."""
    if isinstance(text, Markup):
        return text
    text = one_line(text)
    if _MARKDOWN_MAGIC.search(text) and not set(text) & set("`|<"):
        return f"`{text}`"
    text = _MARKDOWN_SIGNS.sub(r"\\\g<0>", html.escape(text, quote=False))
    # A word joiner shows nothing, and keeps the signs around it from being read together.
    return _MARKDOWN_MAGIC.sub(lambda found: f"{found[0][0]}&NoBreak;{found[0][1:]}", text)


def markdown_table(rows: Rows, *, left: int = 1) -> str:
    """A Markdown table. Each cell is escaped, unless it is `Markup`."""
    header, *body = (list(map(markdown_text, row)) for row in rows)
    rule = [":--" if place < left else "--:" for place in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def latex_text(text: str) -> str:
    """Text that LaTeX shows as it is."""
    return text if isinstance(text, Markup) else one_line(text).translate(_LATEX_SIGNS)


def latex_table(rows: Rows, *, left: int = 1) -> str:
    """A LaTeX `tabular` that needs no package. Each cell is escaped, unless it is `Markup`."""
    header, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in rows)
    columns = ("l" * left).ljust(len(rows[0]), "r")
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}"])
