"""JSON with one record on each line: one task parses a chunk.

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
from fastroc.inputs import nested
from fastroc.inputs.files import cells
from fastroc.inputs.files.budget import TEXT_GROWTH, ReadPlan, Task
from fastroc.inputs.files.json import shapes
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.files.text import Chunk, Text
from fastroc.inputs.parts import Part, TextCells, Wanted

Columns = dict[int, Any]
Record = dict[str, Any]


def plan(text: Text, wanted: Wanted, missing: tuple[str, ...]) -> ReadPlan:
    reader = _Reader(text, wanted, missing)
    # pyarrow's JSON parser reserves room for every key and value, wanted or not.
    return ReadPlan(reader.tasks, 2 * TEXT_GROWTH * text.chunk_bytes, reader.selection)


class _Reader:
    def __init__(self, text: Text, wanted: Wanted, missing: tuple[str, ...]) -> None:
        self.text, self.file = text, text.file
        self.no_number = cells.NO_NUMBER.union(missing)
        self.sample = list(self._objects(text.head, 1))
        self.names = list(dict.fromkeys(key for row in self.sample for key in row))
        first_row = self.sample[0] if self.sample else {}
        numeric = [i for i, k in enumerate(self.names) if type(first_row.get(k)) in (int, float)]
        selection = self.selection = Selection(self.file, self.names, wanted, numeric)
        if len(self.sample) == 1 and not (selection.paths or selection.may_be_nested):
            self._refuse_table_by_columns(first_row)
        first = {i: self._type_of(i, self.sample) for i in selection.stored}
        floats = {i: self._type_of(i, self.sample, floats=True) for i in selection.stored}
        self.guesses = [first, floats] if first != floats else [first]
        for i in selection.columns:
            column = selection.stored_column(i)
            kind = first[column]
            if i in selection.paths and pa.types.is_nested(kind):
                # With all fields, so that a wrong name lists the right ones.
                values = [row.get(self.names[column]) for row in self.sample]
                kind = selection.pick(i, pa.nulls(0, shapes.type_of(values, None, None))).type
            if pa.types.is_nested(kind) and not selection.may_be_nested:
                raise self._not_single(self._place(1), i, kind)
            if kind == pa.string() and i in selection.numbers:
                self.guesses = [floats]

    def _refuse_table_by_columns(self, only_record: Record) -> None:
        if all(isinstance(value, list | dict) for value in only_record.values()):
            raise InputError(
                f"{self.file.name} is one JSON object, and not a record for each row: save an "
                "array of records, as pandas does with orient='records'"
            )

    def _type_of(self, column: int, records: list[Record], floats: bool = False) -> Any:
        selection, name = self.selection, self.names[column]
        whole = column in selection.columns or selection.may_be_nested
        steps = None if whole else selection.steps_into(column, selection.columns)
        to_numbers = selection.steps_into(column, selection.numbers)
        as_floats = floats and (to_numbers or column in selection.numbers)
        values = [record.get(name) for record in records]
        return shapes.type_of(values, steps, to_numbers if as_floats else None)

    def _place(self, line: int) -> str:
        return f"{self.file.name}, {self.text.unit} {line}"

    def _not_single(self, place: str, i: int, kind: pa.DataType) -> InputError:
        title = self.selection.title(i)
        remedy = nested.named_whole(f"column {title!r}", kind)
        return InputError(f"{place}: {title!r} is not a single value: {remedy}")

    def tasks(self, allowance: int) -> Iterator[Task]:
        for chunk in self.text.chunks(0, lambda data: data.rfind(b"\n") + 1):
            yield functools.partial(self.parse, chunk)

    def parse(self, chunk: Chunk) -> list[Part]:
        def locate(row: int) -> str:
            line, _ = next(itertools.islice(_lines(chunk.data, chunk.first_line), row, None))
            return self._place(line)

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
        selection = self.selection
        for types in self.guesses:
            entered = (types[column] for column, _ in selection.paths.values())
            if not all(map(pa.types.is_nested, entered)):
                return {}  # the first rows did not show its shape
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
            picked = selection.picked(list(map(arrays.whole, table.columns)))
            rounded = any(cells.may_be_rounded(column, data) for column in picked)
            return {} if rounded else dict(zip(selection.columns, picked, strict=True))
        return {}

    def _line_by_line(self, chunk: Chunk, locate: Callable[[int], str]) -> tuple[Columns, Columns]:
        selection = self.selection
        keys = [self.names[i] for i in selection.stored]
        records = [
            {key: record.get(key) for key in keys}
            for record in self._objects(chunk.data, chunk.first_line)
        ]
        stored = [self._as_text(i, records, locate) for i in selection.stored]
        texts = dict(zip(selection.columns, selection.picked(stored), strict=True))
        for i in selection.paths:
            if not pa.types.is_nested(texts[i].type):
                values = arrays.each(texts[i])
                texts[i] = arrays.from_texts(None if v is None else str(v) for v in values)
            elif not selection.may_be_nested:
                raise self._not_single(locate(0), i, texts[i].type)
        numbers = {
            i: cells.numbers(texts[i], ".", selection.title(i), locate, False, self.no_number)
            for i in selection.numbers
        }
        return numbers, texts

    def _as_text(self, i: int, records: list[Record], locate: Callable[[int], str]) -> Any:
        name, kind = self.names[i], pa.string()
        if i not in self.selection.columns or self.selection.may_be_nested:
            kind = shapes.with_text(self._type_of(i, self.sample + records))
        values = []
        for row, record in enumerate(records):
            try:
                values.append(shapes.spelled(record[name], kind))
            except (ValueError, OverflowError):
                if kind == pa.string():
                    found = shapes.type_of([record[name]], None, None)
                    raise self._not_single(locate(row), i, found) from None
                raise InputError(
                    f"{locate(row)}: {name!r} is not nested as in the other rows: correct it"
                ) from None
        if kind != pa.string():
            return pa.array(values, kind)
        entered = i not in self.selection.columns
        return pa.nulls(len(values)) if entered and not any(values) else arrays.from_texts(values)

    def _objects(self, data: bytes, first_line: int) -> Iterator[Record]:
        for number, line in _lines(data, first_line):
            try:
                value = json.loads(line.decode())
            except (ValueError, RecursionError):
                value = None
            if not isinstance(value, dict):
                raise InputError(
                    f"{self._place(number)}: this is not one whole JSON object: the file is "
                    "truncated, or is neither JSON Lines nor an array of records"
                )
            yield value


def _lines(data: bytes, first_line: int) -> Iterator[tuple[int, bytes]]:
    return (pair for pair in enumerate(io.BytesIO(data), first_line) if not pair[1].isspace())
