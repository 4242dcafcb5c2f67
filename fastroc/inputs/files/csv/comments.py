"""Tell comments from rows. Unless the caller says so, a row may start with "#" too."""

from __future__ import annotations

import re
from collections.abc import Collection

from fastroc.inputs.files.cells import NO_NUMBER, is_number
from fastroc.inputs.files.csv.syntax import Row, Syntax

SPACED_HASH = re.compile(rb"[ \t]*#+([ \t\r]|$)")
SPREADSHEET_ERROR = re.compile(rb"#(N/A|[A-Z/0]+[!?])")
_ROW_COUNT = re.compile(rb"\n\([0-9]+ rows?\)(?=\s*\Z)")  # as psql ends a table


class Comments:
    def __init__(
        self,
        syntax: Syntax,
        mark: str | None,
        width: int,
        sample: list[Row],
        numbers: Collection[int],
        labels: Collection[int],
    ) -> None:
        self._syntax, self._width, self._numbers = syntax, width, numbers
        self._told = mark is not None
        self._mark = ("#" if mark is None else mark).encode()
        self._start = re.compile(rb"\n[ \t]*" + re.escape(self._mark))
        self._labels = {i: {row.cells[i].strip() for row in sample} for i in labels}
        # Where rows start with "#", as hashtags and colours do, a ragged one is a fault.
        self._starts_rows = any(row.cells[0].startswith("#") for row in sample)

    def removed_from(self, data: bytes) -> bytes:
        """Comments become empty lines, which keeps the lines' numbers."""
        if self._syntax.delimiter == "|" and data[-16:].rstrip().endswith(b")"):
            data = _ROW_COUNT.sub(b"\n", b"\n" + data)[1:]
        if not self._mark or self._mark not in data:
            return data
        kept, copied, row_start = [], 0, 0
        for found in self._start.finditer(b"\n" + data):
            start = found.start()
            row_start += self._syntax.rows_end(data[row_start:start])
            if row_start != start:
                continue  # inside quotes
            end = data.index(b"\n", start)
            if self._told or self._is_comment(data[start:end]):
                kept.append(data[copied:start])
                copied = row_start = end
        return b"".join([*kept, data[copied:]]) if kept else data

    def _is_comment(self, line: bytes) -> bool:
        if SPREADSHEET_ERROR.match(line):
            return False
        row = next(self._syntax.rows(line + b"\n"), None)
        if row is None:
            return False  # it opens a quote, so it goes on below
        spaced = SPACED_HASH.match(line) is not None
        if len(row.cells) != self._width:
            return spaced or not self._starts_rows
        cells = [cell.strip() for cell in row.cells]
        if not spaced:
            return self._width == 1 and 0 in self._numbers
        if not all(is_number(cells[i]) or cells[i] in NO_NUMBER for i in self._numbers):
            return True
        # "# AUC 0.78" has as many cells as a row of three, but not a row's label.
        if cells[0].strip("#") and 0 not in self._labels:
            return False
        return not self._labels or any(cells[i] not in seen for i, seen in self._labels.items())
