"""From rows to a block, and from its entries back to the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit, Partial, RowFigure, SumFigure
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort import collapsing, gaps
from fastroc.kernels.sort.merging import interleave_segments
from fastroc.kernels.sort.sorting import sorted_with_order, sorted_within
from fastroc.summary.block import Block
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position, Segments

MOST_POSITIVES = 0.6  # of the rows, past which sorting them all is quicker
LEAST_ROWS = 16  # of the average slice, below which that is so too
SPARE_ENTRIES = 2  # at each end of a close-up: a gap and a positive, since those take turns


class Entries(NamedTuple):
    """The arrays of a block."""

    keys: Array
    pos: Array
    neg: Array
    starts: Array

    def block(self, position: Position, scale: Scale) -> Segments:
        pos, neg = (mass.astype(position.total.dtype, copy=False) for mass in self[1:3])
        return Segments(Block(self.keys, pos, neg), self.starts, position, scale)


class Ranking:
    """One model's rows as a block, made in the quickest way that serves some figures.

    Most figures need only the positives in order, and what lies between them. For the others all
    rows are sorted, which is slower still if the influences must find their way back to the rows.
    """

    def __init__(
        self, rows: ScoredRows, position: Position, figures: Sequence[Figure], with_influences: bool
    ) -> None:
        self._rows, self._position = rows, position
        self._goes_back = with_influences and not all(isinstance(f, RowFigure) for f in figures)
        self._has_gaps = (
            rows.mass is None
            and (rows.count == 1 or len(rows.keys) >= LEAST_ROWS * rows.count)
            and not any(figure.needs_every_score for figure in figures)
            and np.diff(rows.spans)[::2].sum() <= MOST_POSITIVES * len(rows.keys)
        )
        self._block: Segments | None = None
        # Each row's entry, once the block is made, if influences go back to the rows.
        self.homes = np.empty(len(rows.keys), np.int32)

    @property
    def block(self) -> Segments:
        """Made when first asked for, since sums need none."""
        if self._block is None:
            rows = self._rows
            if self._has_gaps:
                entries = _around_positives(rows, self.homes)
            elif rows.mass is None and not self._goes_back:
                entries = of_sorted_classes(rows.keys.copy(), rows.spans)
            else:
                entries = _of_sorted_rows(rows, self.homes)
            self._block = entries.block(self._position, rows.scale)
        return self._block

    def partial(self, figure: Figure) -> Partial:
        with np.errstate(all="ignore"):  # a slice may lack a class
            if isinstance(figure, SumFigure):
                return figure.row_partial(self._rows)
            block = self.block
            if self._has_gaps and isinstance(figure, RowFigure):
                stretch = figure.close_up(block)
                block = block if stretch is None else self._close_up(*stretch)
            return figure.partial(block)

    def _close_up(self, first: Array, last: Array) -> Segments:
        """A block with every score of the rows at these entries, and at those between."""
        block, rows = self.block, self._rows
        first = np.maximum(first - SPARE_ENTRIES, block.starts[:-1])
        stop = np.minimum(last + 1 + SPARE_ENTRIES, block.starts[1:])
        keys, spans = np.empty(len(rows.keys), np.int64), np.empty(len(rows.spans), np.int64)
        gaps.take_between(rows.keys, self.homes, rows.spans, first, stop, keys, spans)
        above, below = block.cells(first)[:2], block.total - block.cells(stop)[:2]
        position = self._position._replace(above=above, below=below)
        return of_sorted_classes(keys[: spans[-1]], spans).block(position, rows.scale)


def _trimmed(keys: Array, pos: Array, neg: Array, starts: Array) -> Entries:
    return Entries(keys[: starts[-1]], pos[: starts[-1]], neg[: starts[-1]], starts)


def _of_sorted_rows(rows: ScoredRows, homes: Array) -> Entries:
    starts = rows.starts
    keys, order = sorted_with_order(rows.keys, starts)
    pos, neg = np.empty((2, len(keys)), rows.total.dtype)
    collapsing.collapse_to_entries(keys, order, rows.positive, rows.mass, starts, pos, neg, homes)
    return _trimmed(keys, pos, neg, starts)


def _around_positives(rows: ScoredRows, homes: Array) -> Entries:
    bounds = np.append(0, np.diff(rows.spans)[::2].cumsum())
    positives = np.empty(bounds[-1], np.int64)
    gaps.take_positives(rows.keys, rows.spans, positives)
    positives, order = sorted_with_order(positives, bounds)
    keys, pos, neg = (np.empty(2 * len(positives) + rows.count, np.int64) for _ in range(3))
    starts = np.empty(rows.count + 1, np.int64)
    gaps.collapse_around_positives(
        rows.keys, rows.spans, positives, order, starts, keys, pos, neg, homes
    )
    return _trimmed(keys, pos, neg, starts)


def of_sorted_classes(row_keys: Array, spans: Array) -> Entries:
    """`row_keys` may be sorted in place."""
    keys, pos, neg = (np.empty(len(row_keys), np.int64) for _ in range(3))
    starts = np.empty(len(spans) // 2 + 1, np.int64)
    interleave_segments(sorted_within(row_keys, spans), spans, starts, keys, pos, neg)
    return _trimmed(keys, pos, neg, starts)


def store_influences(
    block: Segments, homes: Array, spans: Array, figure: Figure, fit: Fit, out: Array
) -> None:
    """Store each row's influence on a figure that depends on its rank."""
    with np.errstate(all="ignore"):  # a slice may lack a class
        sides = [np.ascontiguousarray(each, np.float64) for each in figure.influence(block, fit)]
    collapsing.take_by_class(sides[0], sides[1], homes, spans, out)
