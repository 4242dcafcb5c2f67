"""Where CSV rows and cells begin and end, by the same rules as pyarrow's parser."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_NEWLINE, _QUOTE, _SPACE = b'\n" '


class Row(NamedTuple):
    line: int  # where it starts, counted from 0
    next_line: int
    cells: list[str]
    quoted: bool  # whether its first cell is


class Syntax:
    def __init__(self, delimiter: str, aligned: bool = False, padded: bool = False) -> None:
        self.delimiter = delimiter
        self.aligned = aligned  # any run of spaces and tabs is one delimiter
        self.padded = padded  # spaces may come between a delimiter and an opening quote
        mark = re.escape(delimiter).encode()
        self._padding = re.compile(rb'(%b) +"' % mark)
        # A quote has a meaning only at the start of a cell: 5" is plain text.
        # Across lines it must also end the cell, or two stray quotes would swallow rows.
        cell = rb'(?>(?:"(?:[^"\n]++|"")*+"|(?!"))[^%b\r\n]*+|"(?:[^"]++|"")*+")' % mark
        gap = mark + (rb'(?: ++(?="))?+' if padded else b"")
        row = rb"%b(?:%b%b)*+(?:\r*+\n|\r)" % (cell, gap, cell)
        self._row = re.compile(row)
        self._rows = re.compile(rb"(?:%b)*+" % row)
        self._cell = re.compile(rb'(?:"((?:[^"]++|"")*+)")?([^%b\r\n]*+)[%b\r\n]' % (mark, mark))
        self._blank = re.compile(rb'\n(?:[ \t\r\x1a%b]|"")++(?=\n)' % mark)
        self._beside_quote = np.zeros(256, bool)
        self._beside_quote[list(b'\r\n"' + delimiter.encode() + b"\t" * aligned)] = True

    def rows_end(self, data: bytes) -> int:
        """Where the last whole row ends."""
        end = data.rfind(b"\n") + 1
        if data.find(b'"', 0, end) < 0:
            return end
        view = np.frombuffer(data, np.uint8, end)
        quotes = np.flatnonzero(view == _QUOTE)
        # If quotes open and close cells in turn, counting them is enough. Index -1 is a newline.
        outside = (view[quotes[::2] - 1], view[quotes[1::2] + 1])
        if not all(self._beside_quote[side].all() for side in outside):
            whole = self._rows.match(data, 0, end)
            return whole.end() if whole else 0
        while (before := int(np.searchsorted(quotes, end))) % 2:
            end = data.rfind(b"\n", 0, int(quotes[before - 1])) + 1
        return end

    def squeezed(self, data: bytes) -> bytes:
        """The data without the spaces that pyarrow would take for cells, or for their text."""
        if self.padded:
            return self._padding.sub(rb'\1"', data)
        if not self.aligned or not data:
            return data
        view = np.frombuffer(data, np.uint8)
        gap = (view == _SPACE) | (view == ord("\t")) | (view == ord("\r"))
        if b'"' in data:
            gap &= ~np.logical_xor.accumulate(view == _QUOTE)
        keep = ~(gap & np.roll(gap | (view == _NEWLINE), 1))
        view, gap = view[keep], gap[keep]
        view[gap] = _SPACE
        return bytes(view[~(gap & np.roll(view == _NEWLINE, -1))].data)

    def without_blanks(self, data: bytes) -> bytes:
        """Rows of only separators become empty lines, which keeps the lines' numbers."""
        return self._blank.sub(b"\n", b"\n" + data)[1:]

    def with_blank_cells(self, data: bytes, width: int) -> bytes:
        """Blank rows become rows of empty cells. In a single column, so does an empty line."""

        def row(blank: re.Match[bytes]) -> bytes:
            has_cells = self.delimiter.encode() in blank[0] and not self.aligned
            return b"\n" + self.delimiter.encode() * (width - 1) * has_cells

        data = self._blank.sub(row, b"\n" + data)
        return (re.sub(rb"\n(?=\n)", b'\n""', data) if width == 1 else data)[1:]

    def spans(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        """Each row that is not an empty line, with the count of lines above it."""
        at = line = 0
        while found := self._row.match(data, at):
            row, at = found.group(), found.end()
            if row.strip(b"\r\n"):
                yield line, row
            line += row.count(b"\n")

    def cells(self, row: bytes) -> list[str]:
        found = self._cell.findall(row.rstrip(b"\r\n") + b"\n")
        return [(a.replace(b'""', b'"') + b).decode(errors="replace") for a, b in found]

    def rows(self, data: bytes, first_line: int = 0) -> Iterator[Row]:
        """The rows that are not blank. It is slow: for samples and messages."""
        for line, row in self.spans(self.without_blanks(self.squeezed(data))):
            start = first_line + line
            yield Row(start, start + row.count(b"\n"), self.cells(row), row.startswith(b'"'))
