"""From rows to a block, and from its entries back to the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit
from fastroc.inputs.keys.numbering import ordered, parted
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort import collapsing
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.segments import Segments


def by_slice_and_class(rows: Rows, slices: Array, count: int) -> tuple[Array, Array]:
    """The order that brings each slice's positives together, then its negatives; and where each of
    those spans starts. Rows that were dropped or weigh nothing are left out.
    """
    spans = 2 * slices + ~rows.positive
    if (idle := rows.idle()) is not None:
        spans[idle] = 2 * count
    order, starts = ordered(spans, 2 * count + 1)
    return order[: starts[-2]], starts[:-1]


def keys_of(scale: Scale, scores: Array, rows: Array) -> Array:
    keys = np.empty(len(rows), np.int64)
    collapsing.take_keys(scores, rows, scale.flip, keys)
    return keys


class Entries(NamedTuple):
    """The arrays of a block, and each row's place in it."""

    keys: Array
    pos: Array
    neg: Array
    starts: Array
    cells: Array  # twice the row's entry, plus 1 if it is positive

    @classmethod
    def of(
        cls, keys: Array, positive: Array, mass: Array | None, starts: Array, every_score: bool
    ) -> Entries:
        """Of rows that are in the order of their slices. `starts` says where each begins.

        For `every_score`, see `Figure.needs_every_score`.
        """
        keys, order = sorted_with_order(keys, starts)
        pos, neg = np.empty(
            (2, len(keys)), np.float64 if mass is not None and mass.dtype.kind == "f" else np.int64
        )
        starts, cells = starts.copy(), np.empty(len(keys), np.int32)
        if mass is None:
            collapsing.collapse_rows(
                keys, order, positive, not every_score, starts, pos, neg, cells
            )
        else:
            collapsing.collapse_to_entries(keys, order, positive, mass, starts, pos, neg, cells)
        return cls(keys[: starts[-1]], pos[: starts[-1]], neg[: starts[-1]], starts, cells)


def store_influences(
    block: Segments,
    cells: Array,
    figures: Sequence[Figure],
    fits: Sequence[Fit],
    out: Sequence[Array],
) -> None:
    """Store each row's influence on each figure."""
    for figure, fit, own in zip(figures, fits, out, strict=True):
        with np.errstate(all="ignore"):  # a slice may lack a class
            on_pos, on_neg = figure.influence(block, fit)
        collapsing.take_by_cell(
            np.ascontiguousarray(on_pos, np.float64),
            np.ascontiguousarray(on_neg, np.float64),
            cells,
            own,
        )


class Cuts(NamedTuple):
    """How one model's scores are cut into ranges."""

    keys: Array  # the greatest of each range but the last
    tied: bool  # whether many rows share a score


class Run(NamedTuple):
    """Rows in the order of their ranges."""

    keys: Array
    classes: Array
    mass: Array | None  # None if each stands for one row
    places: Array  # for each row that was given, the one that stands for it
    starts: Array  # of each range, and the end of the last

    @classmethod
    def of(
        cls, keys: Array, classes: Array, class_count: int, weights: Array | None, cuts: Cuts
    ) -> Run:
        if cuts.tied:
            return cls._collapsed(keys, classes, class_count, weights, cuts.keys)
        room = collapsing.FAN**2
        padded = np.append(cuts.keys, np.full(room - len(cuts.keys) % room, np.iinfo(np.int64).max))
        ranges = np.empty(len(keys), np.int32)
        collapsing.find_ranges(keys, padded, ranges)
        columns, places, starts = parted(ranges, len(cuts.keys) + 1, [keys, classes, weights])
        return cls(columns[0], columns[1], columns[2], places, starts)

    @classmethod
    def _collapsed(
        cls, keys: Array, classes: Array, class_count: int, weights: Array | None, cuts: Array
    ) -> Run:
        """One row is left for each distinct score and class, so that no score overfills a range."""
        keys, order = sorted_with_order(keys)
        kept, places = np.empty(len(keys), classes.dtype), np.empty(len(keys), np.int32)
        mass = np.zeros(len(keys), np.int32 if weights is None else np.float64)
        lost = np.zeros(0 if weights is None else len(keys), mass.dtype)
        latest = np.full(class_count, -1, np.int64)
        count = collapsing.collapse_by_class(
            keys, order, classes, weights, latest, kept, mass, lost, places
        )
        starts = np.array([0, *keys[:count].searchsorted(cuts, "right"), count], np.int32)
        mass = mass[:count].copy() if weights is None else mass[:count] + lost[:count]
        return cls(keys[:count].copy(), kept[:count].copy(), mass, places, starts)


def joined_runs(pieces: Sequence[Sequence[Array | None]]) -> tuple[Array, Array, Array | None]:
    """The keys, classes and masses of some stretches of runs."""
    keys, classes, masses = zip(*pieces, strict=True)
    mass = None if masses[0] is None else np.concatenate(masses)
    return np.concatenate(keys), np.concatenate(classes), mass
