"""Where each wanted column comes from: the file itself, or a key=value folder above it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fastroc.core import arrays
from fastroc.inputs.files import cells
from fastroc.inputs.files.file import File
from fastroc.inputs.files.names import match_column, named, no_such_column, position
from fastroc.inputs.parts import Name, Part, TextCells, Wanted


class Selection:
    def __init__(self, file: File, names: list[str], wanted: Wanted) -> None:
        self.file, self.names = file, names
        # A position in the file, or a folder's key.
        self._numbers = [self._source(asked) for asked in wanted.numbers]
        self._categories = [self._source(asked) for asked in wanted.categories]
        self.numbers = sorted({i for i in self._numbers if isinstance(i, int)})
        self.categories = sorted({i for i in self._categories if isinstance(i, int)})
        self.label = self._categories[0] if wanted.labelled and self._categories else None
        if not self.numbers and not self.categories:
            self.categories = [0]  # something must tell how many rows there are
        self.columns = sorted({*self.numbers, *self.categories})
        sources = zip(
            wanted.numbers + wanted.categories, self._numbers + self._categories, strict=True
        )
        self.by_position = {
            i: names[i]
            for asked, i in sources
            if isinstance(i, int) and not named(asked, names) and names[i] != str(i)
        }

    def _source(self, asked: Name) -> int | str:
        keys = list(self.file.folders)
        if not named(asked, self.names):
            if named(asked, keys):
                return keys[match_column(asked, keys, self.file.name)]
            if position(asked) is None:
                raise no_such_column(asked, self.names + keys, self.file.name)
        return match_column(asked, self.names, self.file.name)

    def part(
        self,
        rows: int,
        numbers: Mapping[int, Any],
        categories: Mapping[int, Any],
        locate: Callable[[int], str],
        progress: int,
    ) -> Part:
        """Put columns, given by their positions in the file, in the order asked for."""

        def repeated(key: str) -> Any:
            value = self.file.folders[key]
            texts = arrays.from_texts([value]).dictionary
            return arrays.coded(np.zeros(rows, np.int32), texts, np.full(rows, value is not None))

        def number(key: str) -> Any:
            return cells.numbers(repeated(key), ".", key, lambda _: self.file.name, csv=False)

        return Part(
            [numbers[i] if isinstance(i, int) else number(i) for i in self._numbers],
            [
                categories[i] if isinstance(i, int) else TextCells(repeated(i))
                for i in self._categories
            ],
            locate,
            progress,
        )

    def stored_part(self, columns: list[Any], first_row: int, progress: int) -> Part:
        """A part of a typed file, from arrays in the order of `self.columns`."""
        stored, name = dict(zip(self.columns, columns, strict=True)), self.file.name

        def locate(row: int) -> str:
            return f"{name}, row {first_row + row + 1}"

        return self.part(len(columns[0]), stored, stored, locate, progress)
