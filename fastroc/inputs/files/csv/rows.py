"""CSV: one task parses a chunk.

pyarrow converts straight to the types that the first rows suggest. A chunk that does not
fit them is read as text instead, which takes more spellings and can name a bad cell.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from fastroc.core import arrays
from fastroc.core.errors import InputError, Option
from fastroc.inputs.files import cells
from fastroc.inputs.files.budget import TEXT_GROWTH, ReadPlan, Task
from fastroc.inputs.files.csv.comments import Comments
from fastroc.inputs.files.csv.decimal_mark import decimal_mark
from fastroc.inputs.files.csv.layout import find_layout
from fastroc.inputs.files.csv.options import CsvOptions
from fastroc.inputs.files.csv.syntax import Row
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.files.text import Chunk, Text
from fastroc.inputs.parts import Part, TextCells, Wanted

Columns = dict[int, Any]


def plan(text: Text, wanted: Wanted, options: CsvOptions) -> ReadPlan:
    reader = _Reader(text, wanted, options)
    return ReadPlan(reader.tasks, TEXT_GROWTH * text.chunk_bytes, reader.selection)


class _Reader:
    def __init__(self, text: Text, wanted: Wanted, options: CsvOptions) -> None:
        self.text, self.file, self.by_number = text, text.file, wanted.by_number
        self.syntax, self.names, self.skip_lines, sample = find_layout(
            self.file, text.head, wanted, options
        )
        width = len(self.names)
        sample = [row for row in sample if len(row.cells) == width]
        self.also_missing = frozenset(options.missing)
        self.no_number = cells.NO_NUMBER | self.also_missing
        # pyarrow trims the space in "1, 0.5" but not in "1, NA", which would take the slow way.
        self.nulls = [pad + cell for cell in self.no_number for pad in ("", " ")]
        numeric = [] if self.file.positive is None else self._numeric(sample)
        selection = self.selection = Selection(self.file, self.names, wanted, numeric)
        self.number_columns = [i for i in selection.numbers if i not in selection.paths]
        labels = [i for i in selection.categories if i in selection.labels and i < width]
        self.comments = Comments(
            self.syntax, options.comment, width, sample, self.number_columns, labels
        )
        self.mark = options.decimal or self._mark_in(sample)
        self.guesses = self._guesses(sample)

    def _numeric(self, sample: list[Row]) -> list[int]:
        """One bad cell must not make another column the only one of numbers."""
        columns = range(len(self.names))
        return [i for i in columns if any(cells.is_number(row.cells[i]) for row in sample)]

    def _mark_in(self, sample: list[Row]) -> str | None:
        def locate(cell: str) -> str:
            line = next(row.line for row in sample if cell in row.cells)
            return f"{self.file.name}, line {line + 1}"

        own = (row.cells[i] for row in sample for i in self.number_columns)
        others = (cell for row in sample for cell in row.cells)
        mark = decimal_mark(own, others, self.syntax.delimiter, locate)
        return mark or ("." if self.syntax.delimiter == "," else None)

    def _guesses(self, sample: list[Row]) -> list[Columns]:
        """The column types to try, in order."""
        if self.selection.paths or set(self.selection.numbers) & set(self.selection.categories):
            return []
        first = dict.fromkeys(self.selection.categories, arrays.CODED_TEXT)
        for i in self.selection.categories:
            if all(row.cells[i] in ("0", "1") for row in sample):
                first[i] = pa.string()  # a fifth faster in all than hashing each cell
        floats = first | dict.fromkeys(self.selection.numbers, pa.float64())
        for i in self.selection.numbers:
            values = (cells.number(row.cells[i], self.mark or ".") for row in sample)
            kind = cells.number_type([value for value in values if value is not None])
            if kind is np.bool_:
                return []
            first[i] = pa.from_numpy_dtype(kind)
        return [first, floats] if first != floats else [first]

    def tasks(self, allowance: int) -> Iterator[Task]:
        for chunk in self.text.chunks(self.skip_lines, self.syntax.rows_end):
            if self.mark or not (b"." in chunk.data or b"," in chunk.data):
                yield functools.partial(self.parse, chunk, self.guesses)
            else:
                # The first fraction settles the decimal mark, so until then chunks go in turn.
                whole = [types for types in self.guesses if pa.float64() not in types.values()]
                yield functools.partial(list, self.parse(chunk, whole))

    def parse(self, chunk: Chunk, guesses: list[Columns]) -> list[Part]:
        data = (
            self.syntax.with_blank_cells(chunk.data, len(self.names))
            if self.by_number
            else chunk.data
        )
        data = self.syntax.squeezed(self.comments.removed_from(data))
        columns = self._as_guessed(data, guesses)
        may_have_blanks = columns is None or all(column.null_count for column in columns.values())
        if may_have_blanks and not self.by_number:
            tidy = self.syntax.without_blanks(data)
            if len(tidy) < len(data):
                data, columns = tidy, self._as_guessed(tidy, guesses)

        def locate(row: int) -> str:
            line, _ = next(itertools.islice(self.syntax.spans(data), row, None))
            return f"{self.file.name}, line {first_line + line}"

        first_line = chunk.first_line
        if columns is not None:
            numbers = categories = columns
        elif data.strip(b"\r\n"):
            numbers, categories = self._as_text(data, first_line, locate)
        else:
            return []
        if self.also_missing:
            spelled_as = (cells.number(text, self.mark or ".") for text in self.also_missing)
            stand_ins = [value for value in spelled_as if value is not None]
            numbers = {i: cells.without(numbers[i], stand_ins) for i in self.selection.numbers}
        rows = len(next(iter((numbers | categories).values())))
        spelled = {i: TextCells(categories[i]) for i in self.selection.categories}
        return [self.selection.part(rows, numbers, spelled, locate, chunk.progress)]

    def _read(self, data: bytes, types: Columns) -> Columns | None:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                use_threads=False,
                block_size=len(data) + 1,
                column_names=list(map(str, range(len(self.names)))),
            ),
            csv.ParseOptions(delimiter=self.syntax.delimiter, newlines_in_values=b'"' in data),
            csv.ConvertOptions(
                column_types={str(i): kind for i, kind in types.items()},
                include_columns=list(map(str, types)),
                null_values=self.nulls,
                decimal_point=self.mark or ".",
            ),
        )
        if not table.num_rows:
            return None
        return dict(zip(types, map(arrays.whole, table.columns), strict=True))

    def _as_guessed(self, data: bytes, guesses: list[Columns]) -> Columns | None:
        for types in guesses:
            try:
                columns = self._read(data, types)
            except pa.ArrowInvalid:
                continue
            if columns is None or any(cells.may_be_rounded(c, data) for c in columns.values()):
                return None
            return columns | self._categories(columns)
        return None

    def _as_text(
        self, data: bytes, first_line: int, locate: Callable[[int], str]
    ) -> tuple[Columns, Columns]:
        try:
            texts = self._read(data, dict.fromkeys(self.selection.stored, arrays.CODED_TEXT)) or {}
        except pa.ArrowInvalid as error:
            raise self._fault(data, first_line, error) from error
        for i, (column, _) in self.selection.paths.items():
            texts[i] = self.selection.pick(i, cells.lists(texts[column])).dictionary_encode()
        numbers = {
            i: cells.numbers(
                texts[i],
                "." if i in self.selection.paths else self._mark_for(texts[i], locate),
                self.selection.title(i),
                locate,
                True,
                self.no_number,
            )
            for i in self.selection.numbers
        }
        return numbers, self._categories(texts)

    def _categories(self, texts: Columns) -> Columns:
        columns = {}
        for i in self.selection.categories:
            usual = cells.NO_CATEGORY if i in self.selection.labels else cells.NO_KEY
            columns[i] = cells.categories(texts[i], usual | self.also_missing)
        return columns

    def _mark_for(self, column: Any, locate: Callable[[int], str]) -> str:
        if not self.mark and (
            mark := decimal_mark(
                arrays.each(column.dictionary),
                (),
                self.syntax.delimiter,
                lambda cell: locate(column.to_pylist().index(cell)),
            )
        ):
            self.mark = mark
        return self.mark or "."

    def _fault(self, data: bytes, first_line: int, error: Exception) -> InputError:
        """Find the row that pyarrow refused; its own message counts from the chunk's start."""
        for line, row in self.syntax.spans(data):
            where, found = f"{self.file.name}, line {first_line + line}", self.syntax.cells(row)
            if len(found) != len(self.names):
                return InputError(
                    f"{where}: expected {len(self.names)} cells split by "
                    f"{self.syntax.delimiter!r} but found {len(found)}: repair or remove the "
                    "line, or set the CSV option ",
                    Option("delimiter"),
                )
            for i in self.selection.stored:
                if "\N{REPLACEMENT CHARACTER}" in found[i]:
                    return InputError(
                        f"{where}: column {self.names[i]!r} is not UTF-8: name the encoding "
                        "with the CSV option, as in ",
                        Option("encoding", "cp1252"),
                    )
        return self.file.damaged(str(error)[:200])
