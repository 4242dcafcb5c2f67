"""The columns that a search for slices reads. They are keys, but there may be hundreds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.keys.values import LONGEST_KEY, KeyColumn, KeyType, key_of
from fastroc.inputs.parts import TextCells
from fastroc.inputs.scale import Scale
from fastroc.inputs.selecting.cells import is_text

BITS = 63  # in each of the further keys that say where the searched columns are missing


class Searched(str):
    """The title of a column that is searched. A row without it is still a row."""


def searched_key(column: Any, title: str) -> KeyColumn:
    """A pattern may match anything. So long text is cut short, and what is no key is missing."""
    try:
        return key_of(column, title)
    except InputError:
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = column.strings if isinstance(column, TextCells) else column
        if isinstance(cells, np.ndarray):
            is_all_text = all(isinstance(cell, str) or cell is None for cell in cells)
            cells = pa.array(cells) if is_all_text else pa.nulls(len(cells))
        cells = cells.dictionary_decode() if hasattr(cells, "dictionary") else cells
        if not is_text(cells.type):
            return KeyColumn(np.zeros(len(cells), np.int64), KeyType(), np.ones(len(cells), bool))
        short = pc.utf8_slice_codeunits(cells.cast(pa.large_string()), 0, LONGEST_KEY // 4)
        return key_of(TextCells(short) if isinstance(column, TextCells) else short, title)


def words_for(count: int) -> int:
    return -(-count // BITS)


def missing_words(keys: Sequence[KeyColumn]) -> list[KeyColumn]:
    words = [np.zeros(len(keys[0].values), np.int64) for _ in range(words_for(len(keys)))]
    for number, key in enumerate(keys):
        if key.missing is not None:
            words[number // BITS] |= key.missing.astype(np.int64) << number % BITS
    return [KeyColumn(word, KeyType(Scale("int64", "lower"))) for word in words]


def is_missing(words: Sequence[Array], number: int) -> Array:
    """For each row, whether it lacks the searched column with this number."""
    return np.asarray(words[number // BITS] & (1 << number % BITS) != 0)
