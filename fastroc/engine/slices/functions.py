"""Figures that are functions of a `Roc`, and the summaries of whole slices that they take."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.job import Job
from fastroc.execution.executor import Piece
from fastroc.inputs.keys.numbering import ordered
from fastroc.inputs.rows import UNLISTED, Rows
from fastroc.summary.summary import Summary


def summaries_by_slice(
    placement: Placement, rows: Rows, slices: Array, count: int
) -> Iterator[list[Summary]]:
    order, starts = ordered(slices, count)
    rows = rows._replace(keys=[])
    for number in range(count):
        yield placement.shape.summaries([rows.take(order[starts[number] : starts[number + 1]])])


def summaries_in_part(
    placement: Placement, _: int, pieces: Iterator[Piece]
) -> Iterator[tuple[Rows, list[Summary]]]:
    """For each slice, a row with its keys, and a summary for each model."""
    rows = placement.shape.joined(pieces)
    if rows is not None and rows.gaps is not None:
        rows = rows.take(np.flatnonzero(rows.gaps & UNLISTED == 0))
    if rows is not None and rows.length:
        slices, examples = placement.sliced(rows)
        count = examples.length
        for number, summaries in enumerate(summaries_by_slice(placement, rows, slices, count)):
            yield examples.take(np.array([number])), summaries


def values_of_functions(job: Job, summaries: Sequence[Summary]) -> list[list[float]]:
    def value(function: int, summary: Summary) -> float:
        try:
            return job.functions[function](summary)
        except InputError:  # such as one class; one small slice must not stop the table
            return math.nan

    return [[value(function, each) for each in summaries] for function in range(len(job.functions))]
