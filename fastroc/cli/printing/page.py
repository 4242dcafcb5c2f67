"""Paragraphs and tables, printed for a terminal or as Markdown."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Literal

from fastroc.cli.printing.terminal import say, write
from fastroc.core import display

# At the start of a line, these would begin a heading, a list or a block of code.
_BLOCK_START = re.compile(r"[#+=\s-]|\d+[.)]")


class Page:
    """Plain text. All that is given is shown as it is, never read as markup."""

    def __init__(self) -> None:
        self._blank = True

    def _gap(self) -> None:
        write("" if self._blank else "\n")
        self._blank = False

    def heading(self, text: str) -> None:
        self.paragraph(text)

    def paragraph(self, *lines: str) -> None:
        if lines:
            self._gap()
            say(*lines)

    def below(self, *lines: str) -> None:
        """Lines that belong to the table above."""
        say(*lines)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, title: str = ""
    ) -> None:
        """The first `left` columns are words, and the others figures."""
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for place, name in enumerate(header):
            side: Literal["left", "right"] = "left" if place < left else "right"
            table.add_column(Text(display.one_line(name)), justify=side, overflow="fold")
        for row in rows:
            table.add_row(*(Text(display.one_line(cell)) for cell in row))
        self._gap()
        say(*filter(None, [title]))
        console = Console(width=None if sys.stdout.isatty() else 1000)
        with console.capture() as drawn:
            console.print(table)
        write("".join(f"{line.rstrip()}\n" for line in drawn.get().splitlines()))


class MarkdownPage(Page):
    def heading(self, text: str) -> None:
        self._gap()
        say(f"### {display.markdown_text(text)}")

    def paragraph(self, *lines: str) -> None:
        for line in map(display.markdown_text, lines):
            self._gap()
            say(f"&NoBreak;{line}" if _BLOCK_START.match(line) else line)

    def below(self, *lines: str) -> None:
        self.paragraph(*lines)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, title: str = ""
    ) -> None:
        self.paragraph(*filter(None, [title]))
        self._gap()
        write(display.markdown_table([header, *rows], left=left) + "\n")
