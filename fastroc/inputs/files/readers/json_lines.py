"""JSON Lines: one task parses a chunk.

pyarrow reads a chunk whose values have the types of the first rows. Any other chunk is
read line by line, which takes mixed types and can name a bad line.
"""

from __future__ import annotations

import functools
import io
import itertools
import json
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.json as arrow_json

from fastroc.core import arrays
from fastroc.core.errors import InputError
from fastroc.inputs.files import cells
from fastroc.inputs.files.budget import TEXT_GROWTH, Plan, Task
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.files.text import Chunk, Text
from fastroc.inputs.parts import Part, TextCells, Wanted

Columns = dict[int, Any]


def plan(text: Text, wanted: Wanted) -> Plan:
    reader = _Reader(text, wanted)
    # pyarrow's JSON parser reserves room for every key and value, wanted or not.
    return Plan(reader.tasks, 2 * TEXT_GROWTH * text.chunk_bytes, reader.selection.by_position)


class _Reader:
    def __init__(self, text: Text, wanted: Wanted) -> None:
        self.text, self.file = text, text.file
        sample = list(self._objects(text.head, 1))
        self.names = list(dict.fromkeys(key for row in sample for key in row))
        self.selection = Selection(self.file, self.names, wanted)
        first = {
            i: _type_of([row.get(self.names[i]) for row in sample]) for i in self.selection.columns
        }
        floats = first | dict.fromkeys(self.selection.numbers, pa.float64())
        self.guesses = [first, floats] if first != floats else [first]
        if any(first[i] == pa.string() for i in self.selection.numbers):
            self.guesses = [floats]

    def tasks(self, allowance: int) -> Iterator[Task]:
        for chunk in self.text.chunks(0, lambda data: data.rfind(b"\n") + 1):
            yield functools.partial(self.parse, chunk)

    def parse(self, chunk: Chunk) -> list[Part]:
        def locate(row: int) -> str:
            line, _ = next(itertools.islice(_lines(chunk.data, chunk.first_line), row, None))
            return f"{self.file.name}, line {line}"

        if chunk.data.isspace():
            return []
        numbers = columns = self._as_guessed(chunk.data)
        if not columns:
            numbers, columns = self._line_by_line(chunk, locate)
        # Strings count as spellings, so that it does not matter which way a chunk was read.
        categories = {
            i: TextCells(column) if column.type in (pa.string(), arrays.CODED_TEXT) else column
            for i, column in columns.items()
        }
        rows = len(columns[self.selection.columns[0]])
        return [self.selection.part(rows, numbers, categories, locate, chunk.progress)]

    def _as_guessed(self, data: bytes) -> Columns:
        if not data.lstrip().startswith(b"{"):
            return {}
        for types in self.guesses:
            schema = pa.schema([(self.names[i], kind) for i, kind in types.items()])
            try:
                table = arrow_json.read_json(
                    pa.BufferReader(data),
                    arrow_json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                    arrow_json.ParseOptions(schema, unexpected_field_behavior="ignore"),
                )
                table.validate(full=True)
            except pa.ArrowInvalid:
                continue
            columns = dict(zip(types, map(arrays.whole, table.columns), strict=True))
            return {} if any(cells.may_be_rounded(c, data) for c in columns.values()) else columns
        return {}

    def _line_by_line(self, chunk: Chunk, locate: Callable[[int], str]) -> tuple[Columns, Columns]:
        spelled: dict[int, list[str | None]] = {i: [] for i in self.selection.columns}
        for row, values in enumerate(self._objects(chunk.data, chunk.first_line)):
            for i, column in spelled.items():
                value = values.get(self.names[i])
                if isinstance(value, list | dict):
                    raise InputError(f"{locate(row)}: {self.names[i]!r} is not a single value")
                column.append(None if value is None or value != value else str(value))
        texts = {i: arrays.from_texts(column) for i, column in spelled.items()}
        numbers = {
            i: cells.numbers(texts[i], ".", self.names[i], locate, csv=False)
            for i in self.selection.numbers
        }
        return numbers, texts

    def _objects(self, data: bytes, first_line: int) -> Iterator[dict[str, Any]]:
        for number, line in _lines(data, first_line):
            try:
                value = json.loads(line.decode())
            except (ValueError, RecursionError):
                value = None
            if not isinstance(value, dict):
                raise InputError(
                    f"{self.file.name}, line {number}: this is not one whole JSON object: the "
                    "file is truncated, or is not JSON Lines with one object on each line"
                )
            yield value


def _lines(data: bytes, first_line: int) -> Iterator[tuple[int, bytes]]:
    return (pair for pair in enumerate(io.BytesIO(data), first_line) if not pair[1].isspace())


def _type_of(values: list[Any]) -> Any:
    values = [value for value in values if value is not None]
    if all(isinstance(value, int | float) for value in values):
        return pa.from_numpy_dtype(cells.number_type(values))
    return pa.string()
