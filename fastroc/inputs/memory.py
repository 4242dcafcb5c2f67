"""Columns that are in memory, cut into parts without copying."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError
from fastroc.inputs.columns import as_column, require_same_index
from fastroc.inputs.parts import Part
from fastroc.inputs.plain import NUMBERS, SCORES

PART_ROWS = 1 << 17  # so that a part stays in the cache from its check to its use
TINY_CHUNK = 1024


def are_plain(labels: object, scores: object) -> bool:
    """Whether a kernel can take these as they are, which spares small calls all other steps."""
    return (
        type(labels) is type(scores) is np.ndarray
        and labels.ndim == scores.ndim == 1
        and len(labels) == len(scores)
        and labels.dtype in NUMBERS
        and scores.dtype in SCORES
        and labels.flags.c_contiguous
        and scores.flags.c_contiguous
    )


def cut_columns(
    values: Sequence[Any], titles: Sequence[str], numbers: int, first_row: int = 0
) -> list[Part]:
    """Parts of these columns, of which the first `numbers` are scores and weights."""
    # The labels first: if they are a matrix too, the scores' shape is not the fault.
    categories = list(map(as_column, values[numbers:], titles[numbers:]))
    columns = list(map(as_column, values[:numbers], titles)) + categories
    rows = len(columns[0])
    plain = True
    for column, value, title in zip(columns, values, titles, strict=True):
        plain &= column is value and type(column) is np.ndarray
        if len(column) != rows:
            raise InputError(
                f"the lengths differ: {titles[0]} has {rows:,} rows and {title} {len(column):,}"
            )
    if plain and 0 < rows <= PART_ROWS:
        return [
            Part(columns[:numbers], columns[numbers:], functools.partial(_row, first_row), rows)
        ]
    require_same_index(list(values), list(titles))
    chunked = [_chunks(column) for column in columns]
    ends = {end for chunks in chunked for end in itertools.accumulate(map(len, chunks))}
    bounds = sorted({0, *ends})
    bounds = [b for low, high in itertools.pairwise(bounds) for b in range(low, high, PART_ROWS)]
    sliced = zip(*(_slices(chunks, [*bounds, rows]) for chunks in chunked), strict=True)
    return [
        Part(
            list(s[:numbers]), list(s[numbers:]), functools.partial(_row, first_row + b), len(s[0])
        )
        for b, s in zip(bounds, sliced, strict=True)
    ]


def _row(first: int, row: int) -> str:
    return f"row {first + row} (counted from 0)"


def _chunks(column: Any) -> list[Any]:
    chunks = getattr(column, "chunks", [column])
    if len(chunks) > 16 + len(column) // TINY_CHUNK and not hasattr(column.type, "index_type"):
        return [column.combine_chunks()]
    return list(chunks)


def _slices(chunks: list[Any], bounds: list[int]) -> list[Any]:
    slices, remaining, first, chunk = [], iter(chunks), 0, ()
    for start, stop in itertools.pairwise(bounds):
        while start >= first + len(chunk):
            first, chunk = first + len(chunk), next(remaining)
        slices.append(chunk[start - first : stop - first])
    return slices
