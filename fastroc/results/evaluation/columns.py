"""The Arrow columns that the tables of results are made of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array

Place: TypeAlias = tuple[slice | int, ...]

FEW_TEXTS = 128  # up to here, Python joins them sooner than Arrow's functions start


class Texts:
    """A column of text in the making. Each cell keeps the first text that it is given."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.codes, self.texts = np.full(shape, -1, np.int32), dict[str, int]()

    def add(self, place: Place, applies: Array | bool, text: str) -> None:
        if applies is True or (applies is not False and np.count_nonzero(applies)):
            own = self.codes[place]
            own[(own < 0) & applies] = self._code(text)

    def add_each(self, place: Place, applies: Array, texts: Iterable[str]) -> None:
        """There is a text for each cell that `applies` marks."""
        own = self.codes[place]
        own[applies] = np.where(own[applies] < 0, list(map(self._code, texts)), own[applies])

    def _code(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def column(self) -> pa.Array:
        if not self.texts:
            return pa.nulls(self.codes.size, pa.string())
        return texts_at(list(self.texts), self.codes.ravel())


def texts_at(texts: Sequence[str | None], places: Array) -> pa.Array:
    """These texts as a column, with a null for each place of -1."""
    from fastroc.core.arrays import from_numpy, strings_of

    if len(places) <= FEW_TEXTS:
        return strings_of([texts[place] if place >= 0 else None for place in places.tolist()])
    return strings_of(texts or [None]).take(from_numpy(np.maximum(places, 0), places >= 0))


def numbers(values: Array) -> pa.Array:
    """A column with a null for each NaN."""
    from fastroc.core.arrays import from_numpy

    flat = values.ravel()
    return from_numpy(flat, flat == flat)


def key_order(columns: Sequence[pa.Array]) -> pa.Array:
    """Ordered categories go by their order, and missing keys come last."""
    import pyarrow.compute as pc

    plain = [getattr(column, "indices", column) for column in columns]
    table = pa.Table.from_arrays(plain, list(map(str, range(len(plain)))))
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names])


def table_of(columns: Mapping[str, pa.Array]) -> pa.Table:
    return pa.Table.from_arrays(list(columns.values()), list(columns))
