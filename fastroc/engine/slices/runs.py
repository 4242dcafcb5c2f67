"""Where each slice's rows already lie together, as a user's often do, no row need be moved."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.execution import costs
from fastroc.execution.executor import Piece
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.keys.numbering import changes_in, numbered
from fastroc.inputs.keys.values import taken
from fastroc.inputs.rows import Rows

LEAST_RUN = 2  # rows, on average


def bounds(data: Dataset, slicing: tuple[int, ...], rows: int) -> Array | None:
    """Where to cut the rows into parts of about this many, so that no slice is cut.

    None if that cannot be done, or if it would take too much memory to make sure.
    """
    if data.is_distributed:  # whose rows may come in another order the next time
        return None
    starts, examples, length, count = [], [], 0, 0
    task = functools.partial(_runs, data.shape, slicing)
    for own, example, size in data.parts.map(task, None, 2 * data.shape.budget.for_page):
        length, count = length + size, count + len(own)
        is_large = count * (costs.RUN + 2 * example.nbytes // len(own)) > data.shape.budget.share
        if is_large or example.gaps is not None or LEAST_RUN * count > length:
            return None
        starts.append(own + (length - size))
        examples.append(example)
    keys = (
        Layout(tuple(data.shape.layout.key_types[key] for key in slicing), ()).joined(examples).keys
    )
    joined = changes_in(keys)  # a run may go on in the next batch
    (first, *_) = keys = [taken(key, joined) for key in keys]
    is_sorted = isinstance(first, np.ndarray) and (first[1:] > first[:-1]).all()
    if not is_sorted and numbered(keys)[1] < len(joined):
        return None
    places = np.append(np.concatenate(starts)[joined], length)
    return np.unique(places[places.searchsorted([*range(0, length, rows), length])])


def _runs(
    shape: Shape, slicing: tuple[int, ...], _: int, pieces: Iterator[Piece]
) -> Iterator[tuple[Array, Rows, int]]:
    """For each batch: where its runs start, a row of each with just its keys, and its length."""
    for rows in shape.rows_in(pieces):
        keys = Rows(
            rows.positive, [], [], None, [rows.keys[k] for k in slicing], [], gaps=rows.gaps
        )
        starts = changes_in(keys.keys)
        yield starts, keys.take(starts), rows.length
