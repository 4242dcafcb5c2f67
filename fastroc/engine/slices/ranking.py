"""From rows to a block, and from its entries back to the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit, Partial, RowFigure, partial_of
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort import collapsing
from fastroc.kernels.sort.merging import interleave_segments
from fastroc.kernels.sort.sorting import sorted_with_order, sorted_within
from fastroc.summary.segments import Position, Segments

MOST_POSITIVES = 0.6  # of the rows, past which sorting them all is quicker


class Unranked(NamedTuple):
    """One model's rows, in the order of their slices."""

    keys: Array
    positive: Array
    mass: Array | None  # None if each is one row
    starts: Array  # of each slice, and the end of the last


class Entries(NamedTuple):
    """The arrays of a block."""

    keys: Array
    pos: Array
    neg: Array
    starts: Array

    def block(self, position: Position, scale: Scale) -> Segments:
        pos, neg = (mass.astype(position.total.dtype, copy=False) for mass in self[1:3])
        return Segments(self.keys, pos, neg, self.starts, position, scale)


class Ranked(NamedTuple):
    partials: list[Partial]  # for each figure
    entries: Entries  # from which influences go back to the rows
    cells: Array  # for each row, twice its entry, plus 1 if it is positive


def ranked(
    rows: Unranked,
    figures: Sequence[Figure],
    with_influences: bool,
    position: Position,
    scale: Scale,
) -> Ranked:
    """Make the entries in the quickest way that serves these figures, and ask each figure.

    Knowing where every row went takes a slow sort. The AUC needs only the positives in order, and a
    `RowFigure` only the scores: both together still take less time.
    """
    by_rank = [each for each in figures if with_influences and not isinstance(each, RowFigure)]
    every_score = [each.needs_every_score for each in figures]
    if (
        rows.mass is not None
        or any(each.needs_every_score for each in by_rank)
        or (by_rank and np.count_nonzero(rows.positive) > MOST_POSITIVES * len(rows.keys))
    ):
        fine, cells = _of_sorted_rows(rows)
        entries = fine
    else:
        places = np.flatnonzero(rows.positive)
        starts = places.searchsorted(rows.starts)
        positives = sorted_within(rows.keys.take(places), starts), starts
        if any(every_score) and not by_rank:
            entries, cells = _of_sorted_classes(rows, *positives), np.zeros(0, np.int32)
        else:
            entries, cells = _around_positives(rows, *positives)
        fine = _of_sorted_classes(rows, *positives) if any(every_score) and by_rank else entries
    blocks = entries.block(position, scale), fine.block(position, scale)
    partials = [partial_of(each, blocks[each.needs_every_score]) for each in figures]
    return Ranked(partials, entries, cells)


def _trimmed(keys: Array, pos: Array, neg: Array, starts: Array) -> Entries:
    return Entries(keys[: starts[-1]], pos[: starts[-1]], neg[: starts[-1]], starts)


def _of_sorted_rows(rows: Unranked) -> tuple[Entries, Array]:
    keys, order = sorted_with_order(rows.keys, rows.starts)
    weighted = rows.mass is not None and rows.mass.dtype.kind == "f"
    pos, neg = np.empty((2, len(keys)), np.float64 if weighted else np.int64)
    starts, cells = rows.starts.copy(), np.empty(len(keys), np.int32)
    collapsing.collapse_to_entries(keys, order, rows.positive, rows.mass, starts, pos, neg, cells)
    return _trimmed(keys, pos, neg, starts), cells


def _around_positives(rows: Unranked, positives: Array, bounds: Array) -> tuple[Entries, Array]:
    keys, pos, neg = (np.empty(2 * len(positives) + len(bounds) - 1, np.int64) for _ in range(3))
    starts, cells = rows.starts.copy(), np.empty(len(rows.keys), np.int32)
    collapsing.collapse_around_positives(
        rows.keys, rows.positive, positives, bounds, starts, keys, pos, neg, cells
    )
    return _trimmed(keys, pos, neg, starts), cells


def _of_sorted_classes(rows: Unranked, positives: Array, bounds: Array) -> Entries:
    negatives = sorted_within(rows.keys[~rows.positive], rows.starts - bounds)
    (keys, pos, neg), starts = np.empty((3, len(rows.keys)), np.int64), rows.starts.copy()
    interleave_segments(positives, bounds, negatives, starts, keys, pos, neg)
    return _trimmed(keys, pos, neg, starts)


def store_influences(block: Segments, cells: Array, figure: Figure, fit: Fit, out: Array) -> None:
    """Store each row's influence on a figure that depends on its rank."""
    with np.errstate(all="ignore"):  # a slice may lack a class
        sides = [np.ascontiguousarray(each, np.float64) for each in figure.influence(block, fit)]
    collapsing.take_by_cell(sides[0], sides[1], cells, out)
