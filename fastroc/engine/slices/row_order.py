"""Give a partition's rows the same order each time that a cluster computes them.

A split slice matches its rows by position from one step to the next. But an engine that loses a
partition computes it again, and may then give its rows in another order.
"""

from __future__ import annotations

import functools
import zlib
from collections.abc import Iterator

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.execution.executor import Piece
from fastroc.inputs.keys.numbering import buckets_for
from fastroc.inputs.rows import Rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Knuth's hashing
_SORTING_BYTES = 24  # for each row, beside two copies of it


def checksums(data: Dataset) -> dict[int, int]:
    """For each partition that is too large to sort, a sum of its rows in their present order."""
    fitting = data.shape.budget.for_tasks // (2 * data.row_bytes + _SORTING_BYTES)
    large = frozenset(number for number, rows in enumerate(data.lengths) if rows > fitting)
    task = functools.partial(_checksum, data.shape, large)
    return dict(data.parts.map(task, None, data.shape.budget.share // 2)) if large else {}


def repeatable(shape: Shape, batches: Iterator[Rows], checksum: int | None) -> Iterator[Rows]:
    """The rows sorted by their contents or, if they have a checksum, held to it."""
    if checksum is None:
        if held := list(batches):
            rows = shape.layout.joined(held)
            del held
            order = _hashes(rows).argsort()
            step = max(1, shape.budget.for_page * rows.length // rows.nbytes)
            yield from (rows.take(order[i : i + step]) for i in range(0, rows.length, step))
        return
    found = 0
    for rows in batches:
        found = _with_rows(found, rows)
        yield rows
    if found != checksum:
        raise InputError(
            "the cluster computed a large partition twice, with its rows in another order: save "
            "the frame first, use smaller partitions, or allow more with ",
            Option("memory"),
        )


def _checksum(
    shape: Shape, large: frozenset[int], number: int, pieces: Iterator[Piece]
) -> Iterator[tuple[int, int]]:
    if number in large:
        yield number, functools.reduce(_with_rows, shape.rows_in(pieces), 0)


def _with_rows(checksum: int, rows: Rows) -> int:
    return zlib.crc32(_hashes(rows).data, checksum)


def _hashes(rows: Rows) -> Array:
    hashes = np.zeros(rows.length, np.uint64)
    for column in rows.columns:
        if column is not None:
            numbers = column if isinstance(column, np.ndarray) else buckets_for([column], 2**31 - 1)
            hashes ^= numbers.view(f"u{numbers.itemsize}")
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
