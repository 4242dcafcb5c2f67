"""Paragraphs and tables, printed for a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Literal

from fastroc.core import display
from fastroc.core.pages import Page


class TextPage(Page):
    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, title: str = ""
    ) -> None:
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
        self.below(*filter(None, [title]))
        console = Console(width=None if sys.stdout.isatty() else 1000)
        with console.capture() as drawn:
            console.print(table)
        self._write("".join(f"{line.rstrip()}\n" for line in drawn.get().splitlines()))
