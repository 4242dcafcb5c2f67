"""Where each wanted column comes from: the file, a part of a nested column, or a folder above."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.inputs import nested
from fastroc.inputs.files.file import File
from fastroc.inputs.files.finding.class_files import LABEL_COLUMN, SCORE_COLUMN
from fastroc.inputs.files.names import Whole, match_column, named, no_such_column, position
from fastroc.inputs.parts import Name, Part, TextCells, Wanted

SPARK_VECTOR_FIELDS = frozenset(["type", "size", "indices", "values"])
_FIELD_ID = b"PARQUET:field_id"
_DROPPED = "\0dropped"  # stands for the name of a column that its table no longer has


def _names_in_table(own: Any, table: Any) -> list[str]:
    """What a table calls the columns of one of its files. Iceberg goes by their ids."""
    by_id = {(field.metadata or {}).get(_FIELD_ID): field.name for field in table}

    def name_of(field: Any) -> str:
        if None not in by_id and (number := (field.metadata or {}).get(_FIELD_ID)):
            return str(by_id.get(number, _DROPPED))
        return field.name if named(field.name, table.names) else _DROPPED

    return list(map(name_of, own))


def given_columns(file: File) -> dict[str, str | None]:
    """The columns that have one value for the whole file."""
    if file.positive is None:
        return dict(file.folders)
    return {**file.folders, LABEL_COLUMN: str(int(file.positive))}


class Selection:
    """Columns go by number: a position in the file or, past those, one of `paths`."""

    def __init__(
        self,
        file: File,
        names: list[str],
        wanted: Wanted,
        numeric: Sequence[int] = (),
    ) -> None:
        """`numeric` lists the columns of numbers, which only a file of one class needs."""
        self.file, self.names, self._numeric = file, names, numeric
        self._given = given_columns(file)
        self.paths: dict[int, tuple[int, nested.Path]] = {}  # with the column that each enters
        self.nested: list[str] = []  # the columns of lists or structs, if the file has types
        self.by_position: dict[int, str] = {}
        # A column's number, or the name of a given column.
        self._numbers = [self._source(asked) for asked in wanted.numbers]
        self._categories = [self._source(asked) for asked in wanted.categories]
        self.numbers = sorted({i for i in self._numbers if isinstance(i, int)})
        self.categories = sorted({i for i in self._categories if isinstance(i, int)})
        self.labels = set(self._categories[: wanted.labelled])
        self.may_be_nested = any(isinstance(asked, Whole) for asked in wanted.categories)
        if not self.numbers and not self.categories:
            if not names:
                raise InputError(f"{file.name} has no columns")
            # Something must tell how many rows there are.
            self.categories, self.may_be_nested = [0], True
        self.columns = sorted({*self.numbers, *self.categories})
        self.stored = sorted(set(map(self.stored_column, self.columns)))
        self.given_bytes = 4 * sum(isinstance(i, str) for i in self._numbers + self._categories)

    @classmethod
    def of_schema(cls, file: File, schema: Any, wanted: Wanted) -> Selection:
        """For a file with Arrow types. A path that leads nowhere is refused before any reading."""
        import pyarrow as pa

        is_number = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal
        types = [] if file.positive is None else schema.types
        numeric = [i for i, kind in enumerate(types) if any(f(kind) for f in is_number)]
        table = file.table_schema
        names = schema.names if table is None else _names_in_table(schema, table)
        selection = cls(file, names, wanted, numeric)
        selection.nested = [
            n for n, kind in zip(names, schema.types, strict=True) if kind.num_fields
        ]
        for i in selection.columns:
            kind = schema.field(selection.stored_column(i)).type
            if i in selection.paths:
                kind = selection.pick(i, pa.nulls(0, kind)).type
            selection.require_single_values(i, kind)
        return selection

    @property
    def all_names(self) -> list[str]:
        names = self.names if self.file.table_schema is None else self.file.table_schema.names
        own = set(names)
        return names + [key for key in self._given if key not in own]

    def stored_column(self, i: int) -> int:
        return self.paths[i][0] if i in self.paths else i

    def title(self, i: int) -> str:
        return "".join(self.paths[i][1]) if i in self.paths else self.names[i]

    def steps_into(self, column: int, among: Sequence[int]) -> str:
        """All the steps that these paths take in a column. A field not in this is not needed."""
        inside = (self.paths[i] for i in among if i in self.paths)
        return "\n".join(path.steps for entered, path in inside if entered == column)

    def require_single_values(self, i: int, kind: Any) -> None:
        if getattr(kind, "storage_type", kind).num_fields and not self.may_be_nested:
            error = nested.named_whole(f"column {self.title(i)!r}", kind)
            raise InputError(f"{error} (in {self.file.name} it is not one value per row)")

    def _source(self, asked: Name) -> int | str:
        keys, of_one_class = list(self._given), self.file.positive is not None
        if of_one_class and asked == LABEL_COLUMN:
            return LABEL_COLUMN
        if named(asked, self.names):
            return match_column(asked, self.names, self.file.name)
        if named(asked, keys):
            return keys[match_column(asked, keys, self.file.name)]
        if position(asked) is not None and (table := self.file.table_schema) is not None:
            return self._source(table.names[match_column(asked, table.names, self.file.name)])
        if position(asked) is not None:
            i = match_column(asked, self.names, self.file.name)
            if self.names[i] != str(i):
                self.by_position[i] = self.names[i]
            return i
        if of_one_class and asked == SCORE_COLUMN:
            return self._only_numbers()
        if path := nested.parse(asked, lambda name: named(name, self.names)):
            i = len(self.names) + len(self.paths)
            self.paths[i] = match_column(path.column, self.names, self.file.name), path
            return i
        if path := nested.parse(asked, lambda name: self._given.get(name, "") is None):
            return path.column  # a table's column that is newer than this file
        raise no_such_column(asked, self.all_names, self.file.name)

    def _only_numbers(self) -> int:
        if len(self.names) == 1 or len(self._numeric) == 1:
            return self._numeric[0] if self._numeric else 0
        raise InputError(
            f"{no_such_column(SCORE_COLUMN, self.names, self.file.name)}. Name the scores with ",
            Option("score"),
        )

    def pick(self, i: int, stored: object) -> Any:
        if i not in self.paths:
            return stored
        try:
            return nested.pick(stored, self.paths[i][1])
        except InputError as error:
            raise InputError(f"{self.file.name}: ", *error.parts) from None

    def picked(self, stored: Sequence[Any]) -> list[Any]:
        """Arrays in the order of `self.columns`, from those in the order of `self.stored`."""
        by_number = dict(zip(self.stored, stored, strict=True))
        return [self.pick(i, by_number[self.stored_column(i)]) for i in self.columns]

    def part(
        self,
        rows: int,
        numbers: Mapping[int, Any],
        categories: Mapping[int, Any],
        locate: Callable[[int], str],
        progress: int,
    ) -> Part:
        """Put columns, given by their numbers, in the order asked for."""

        def repeated(key: str) -> Any:
            from fastroc.core import arrays  # which imports pyarrow

            value = self._given[key]
            texts = arrays.from_texts([value]).dictionary
            return arrays.coded(np.zeros(rows, np.int32), texts, np.full(rows, value is not None))

        def category(key: str) -> Any:
            """A folder's name is only text, but a table's log gives it a type."""
            texts, table = repeated(key), self.file.table_schema
            if table is None or key not in table.names or self._given[key] is None:
                return TextCells(texts)
            return texts.dictionary.cast(table.field(key).type).take(texts.indices)

        def number(key: str) -> Any:
            from fastroc.inputs.files import cells

            return cells.numbers(repeated(key), ".", key, lambda _: self.file.name, csv=False)

        return Part(
            [numbers[i] if isinstance(i, int) else number(i) for i in self._numbers],
            [categories[i] if isinstance(i, int) else category(i) for i in self._categories],
            locate,
            progress,
        )

    def stored_part(self, columns: list[Any], first_row: int, progress: int) -> Part:
        """A part of a typed file, from arrays in the order of `self.columns`."""
        stored, name = dict(zip(self.columns, columns, strict=True)), self.file.name

        def locate(row: int) -> str:
            return f"{name}, row {first_row + row + 1}"

        return self.part(len(columns[0]), stored, stored, locate, progress)
