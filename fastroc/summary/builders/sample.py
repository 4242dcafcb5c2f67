"""A look at some scores before the real pass. It may change the time taken, never a result."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.parts import Part
from fastroc.inputs.values import numbers_of
from fastroc.inputs.widening import widened


def sample_scores(parts: Sequence[Part], column: int, title: str, size: int) -> Array | None:
    """About `size` scores, sorted, in the type that kernels get; None if they would mislead."""
    rows, taken = sum(part.progress for part in parts), []
    for part in parts:
        if not _is_plain(part.numbers[column]):
            return None
        values = numbers_of(part.numbers[column], title)
        where = _positions(len(values.data), -(-size * len(values.data) // rows))
        taken.append(values.data[where if values.absent is None else where[~values.absent[where]]])
    scores = widened(np.concatenate(taken), title)[0]
    scores.sort()
    scores = scores[scores == scores]
    return scores if len(scores) else None


def _is_plain(column: object) -> bool:
    """Whether all parts of the column have one type, which takes no work to read."""
    if isinstance(column, np.ndarray):
        return column.dtype.kind in "biuf"
    return str(getattr(column, "type", "")).startswith(
        ("bool", "int", "uint", "half", "float", "double")
    )


@functools.lru_cache(maxsize=16)
def _positions(rows: int, count: int) -> Array:
    """Evenly spread, but not at equal steps, which a pattern in the data could share."""
    steps = np.arange(min(count, rows))
    return np.asarray(
        (steps + (steps * steps * 0.6180339887498949) % 1) * (rows / len(steps))
    ).astype(np.int64)


def estimated_distinct(sample: Array) -> float:
    """How many distinct scores all the rows have (Chao 1984, with the bias correction)."""
    counts = np.diff(np.flatnonzero(np.concatenate([[True], sample[1:] != sample[:-1], [True]])))
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    return len(counts) + once * (once - 1) / (2 * (twice + 1))
