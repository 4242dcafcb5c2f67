"""Paragraphs and tables that people read: what any page can take, and a page of Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fastroc.core import display
from fastroc.core.errors import Option
from fastroc.core.lazy import pa

Row = dict[str, Any]

DECIMALS = 6
MOST_ROWS = 240  # printed; in Markdown, that many still fit in a comment on a pull request
BATCH_ROWS = 1 << 12  # as Python objects, rows take far more room than in Arrow
# At the start of a line, these would begin a heading, a list or a block of code.
_BLOCK_START = re.compile(r"[#+=\s-]|\d+[.)]")


class Page:
    """All that is given is shown as it is, never read as markup. A subclass gives `table`."""

    def __init__(self, write: Callable[[str], object], flags: bool = False) -> None:
        """`flags` is for readers of the command line, who know options by their flags."""
        self._write, self._flags, self._blank = write, flags, True
        self.get_the_rest = "--format csv or --table FILE gives all" if flags else "table gives all"

    def option(self, name: str) -> str:
        return Option(name).as_flag() if self._flags else str(Option(name))

    def _gap(self) -> None:
        self._write("" if self._blank else "\n")
        self._blank = False

    def heading(self, text: str) -> None:
        self.paragraph(text)

    def paragraph(self, *lines: str) -> None:
        if lines:
            self._gap()
            self.below(*lines)

    def below(self, *lines: str) -> None:
        """Lines that belong to the table above."""
        self._write("".join(f"{display.one_line(line)}\n" for line in lines))

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, title: str = ""
    ) -> None:
        """The first `left` columns are words, and the others figures."""
        raise NotImplementedError

    def rows(
        self, rows: Sequence[Row], cells: Callable[[Row], dict[str, str]], left: int, title: str
    ) -> None:
        """A table of records. Their notes go below it, by number."""
        notes = list(dict.fromkeys(row["note"] for row in rows if row.get("note")))
        marks = {text: f"({number})" for number, text in enumerate(notes, 1)}
        shown = [
            cells(row) | ({"note": marks.get(row["note"], "")} if notes else {}) for row in rows
        ]
        header = [
            name for name in shown[0] if name != "bound" or any(r[name] != "-" for r in shown)
        ]
        self.table(header, [[row[name] for name in header] for row in shown], left, title)
        self.below(*(f"{mark} {text}" for text, mark in marks.items()))


class MarkdownPage(Page):
    def heading(self, text: str) -> None:
        self._gap()
        self._write(f"### {display.markdown_text(text)}\n")

    def paragraph(self, *lines: str) -> None:
        for line in map(display.markdown_text, lines):
            self._gap()
            self._write(f"&NoBreak;{line}\n" if _BLOCK_START.match(line) else f"{line}\n")

    def below(self, *lines: str) -> None:
        self.paragraph(*lines)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, title: str = ""
    ) -> None:
        self.paragraph(*filter(None, [title]))
        self._gap()
        self._write(display.markdown_table([header, *rows], left=left) + "\n")


class Extent(NamedTuple):
    """The rows that a result rests on, and those that it does not."""

    rows: int
    dropped: int
    filtered: int
    slices: int | None = None
    unscored: Mapping[str, int] = {}

    def told(self, page: Page) -> str:
        fates = {
            "dropped as missing": self.dropped,
            f"left out by {page.option('where')}": self.filtered,
        }
        others = ", ".join(f"{count:,} more {fate}" for fate, count in fates.items() if count)
        slices = "" if self.slices is None else f", in {counted(self.slices, 'slice')}"
        unscored = (
            f"; {model} has no score for {counted(count, 'labelled row')}"
            for model, count in self.unscored.items()
            if count
        )
        return counted(self.rows, "row") + (others and f" ({others})") + slices + "".join(unscored)


def records(pieces: Iterable[pa.Table]) -> Iterator[Row]:
    for piece in pieces:
        for batch in piece.to_batches(BATCH_ROWS):
            yield from batch.to_pylist()


def figure(value: float | None, *, signed: bool = False) -> str:
    return "-" if value is None else display.figure(value, DECIMALS, signed=signed)


def interval(low: float | None, high: float | None, *, signed: bool = False) -> str:
    return display.interval(low, high, DECIMALS, signed=signed) or "-"


def interval_title(level: float) -> str:
    return f"{level * 100:g}% interval"


def sizes(row: Row) -> dict[str, str]:
    return {name: display.amount(row[name]) for name in ("rows", "positives")}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tests_in(rows: Iterable[Row]) -> str:
    """The tests that these records name, as in "paired t test"."""
    names = dict.fromkeys(row["test"] for row in rows if row["test"])
    return f"{' or '.join(names) or 'paired'} test"
