"""From rows to a block, and from its entries back to the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import each_of, stretches
from fastroc.figures.figure import Figure, Fit, Partial, RowFigure, SumFigure, fit_of
from fastroc.inputs.keys.values import taken
from fastroc.inputs.scale import Scale
from fastroc.kernels.runtime.primitives import sort_key
from fastroc.kernels.runtime.uncompiled import numpy_takes
from fastroc.kernels.sort import collapsing, gaps
from fastroc.kernels.sort.indexing import STRETCHES, words_for
from fastroc.kernels.sort.merging import interleave_segments
from fastroc.kernels.sort.searching import MOST_LEVELS, room_for_tree
from fastroc.kernels.sort.sorting import sorted_with_order, sorted_within
from fastroc.summary.block import Block
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position, Segments

MOST_POSITIVES = 0.6  # of the rows, past which sorting them all is quicker
MOST_WORDS = 16  # of all slices' bit sets, for each row, past which that is so too
INDEXED_FROM = 1024  # distinct positives: with fewer, a tree alone is as quick
SLOTS_EACH = 16  # in the index, for each of them
SPARE_ENTRIES = 2  # at each end of a close-up: a gap and a positive, since those take turns


def needs_ranks(figures: Sequence[Figure], spans: Array) -> bool:
    """Whether `Ranks` are the quickest way to these figures, for rows with these spans."""
    positives, rows, slices = int(np.diff(spans)[::2].sum()), spans.item(-1), len(spans) // 2
    return (
        bool(figures)
        and not any(figure.needs_every_score for figure in figures)
        and positives <= MOST_POSITIVES * rows
        and slices * positives / 32 <= MOST_WORDS * rows
    )


class Ranks(NamedTuple):
    """Where rows stand among the positives of them all. It serves any slice of those rows."""

    positives: Array  # their distinct keys, ascending
    most: int  # the greatest key of any row
    counted: int  # the positives, with those that tie
    homes: Array  # see `kernels.sort.gaps`

    @classmethod
    def of(cls, scores: Array, flip: int, positive: Array, threads: int = 1) -> Ranks:
        """The negatives are looked up, and never sorted."""
        places = stretches(len(scores))
        ends = np.cumsum([0, *(np.count_nonzero(positive[some]) for some in places)]).tolist()
        tree, levels = room_for_tree(ends[-1]), np.empty(MOST_LEVELS, np.int64)

        def take(i: int) -> None:
            some = places[i]
            gaps.take_keys_where(scores[some], positive[some], flip, tree[ends[i] : ends[i + 1]])

        each_of(take, range(len(places)), threads)
        tree[: ends[-1]].sort()
        is_new = np.ones(ends[-1], bool)
        np.not_equal(tree[1 : ends[-1]], tree[: max(0, ends[-1] - 1)], out=is_new[1:])
        if (distinct := int(np.count_nonzero(is_new))) < ends[-1]:
            tree[:distinct] = tree[: ends[-1]][is_new]
        if numpy_takes(len(scores)):
            keys = sort_key(scores) ^ flip
            homes = gaps.homes_among(tree[:distinct], keys).astype(np.int32)
            return cls(tree[:distinct], int(keys.max()), ends[-1], homes)
        is_indexed = distinct >= INDEXED_FROM
        firsts = np.zeros(STRETCHES * is_indexed, np.uint32)
        words = np.zeros(words_for(SLOTS_EACH * distinct) * is_indexed, np.uint64)
        depth = gaps.index_positives(tree, distinct, SLOTS_EACH, levels, firsts, words)
        index, homes = (
            (tree, distinct, levels[:depth], firsts, words),
            np.empty(len(scores), np.int32),
        )
        most = each_of(
            lambda some: gaps.find_homes(scores[some], flip, *index, homes[some]), places, threads
        )
        return cls(tree[:distinct], max(most), ends[-1], homes)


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
    """One model's rows as a block.

    With `ranks`, it has entries for the positives and for what lies between them. Else all rows
    are sorted, which is slower still if the influences must find their way back to the rows.
    """

    def __init__(
        self, rows: ScoredRows, position: Position, ranks: Ranks | None, goes_back: bool
    ) -> None:
        """The homes of `ranks` are in the order of `rows`, and will be changed."""
        self._rows, self._position, self._ranks, self._goes_back = rows, position, ranks, goes_back
        # Each row's entry, once the block is made, if influences go back to the rows.
        self.homes = ranks.homes if ranks else np.empty(len(rows.keys), np.int32)
        self._block: Segments | None = None

    @property
    def block(self) -> Segments:
        """Made when first asked for, since sums need none."""
        if self._block is None:
            rows = self._rows
            if self._ranks:
                entries = _around_positives(rows, self._ranks)
            elif rows.mass is None and not self._goes_back:
                entries = of_sorted_classes(rows.keys.copy(), rows.spans)
            else:
                entries = _of_sorted_rows(rows, self.homes)
            self._block = entries.block(self._position, rows.scale)
        return self._block

    def fit(self, figure: Figure) -> Fit:
        """For whole slices."""
        rows = self._rows
        if not isinstance(figure, SumFigure):
            return fit_of(figure, [self.partial(figure)], rows.total)
        if figure.ranked:
            rows.fits[figure.ranked] = self.fit(figure.ranked)
        with np.errstate(all="ignore"):
            return fit_of(figure, [figure.row_partial(rows)], rows.total)

    def partial(self, figure: Figure) -> Partial:
        with np.errstate(all="ignore"):  # a slice may lack a class
            block = self.block
            if self._ranks and isinstance(figure, RowFigure):
                stretch = figure.close_up(block)
                block = block if stretch is None else self._close_up(*stretch)
            return figure.partial(block)

    def _close_up(self, first: Array, last: Array) -> Segments:
        """A block with every score of the rows at these entries, and at those between."""
        block, rows = self.block, self._rows
        first = np.maximum(first - SPARE_ENTRIES, block.starts[:-1])
        stop = np.minimum(last + 1 + SPARE_ENTRIES, block.starts[1:])
        listed, spans = np.empty(len(rows.keys), np.int64), np.empty(len(rows.spans), np.int64)
        gaps.list_between(self.homes, rows.spans, first, stop, listed, spans)
        keys, mass = (taken(each, listed[: spans[-1]]) for each in (rows.keys, rows.mass))
        position = self._position._replace(
            above=block.cells(first)[:2], below=block.cells(stop)[[3, 2]]
        )
        near = ScoredRows(keys, spans, rows.total, rows.scale, mass)
        return Ranking(near, position, None, False).block


def _trimmed(keys: Array, pos: Array, neg: Array, starts: Array) -> Entries:
    return Entries(keys[: starts[-1]], pos[: starts[-1]], neg[: starts[-1]], starts)


def _of_sorted_rows(rows: ScoredRows, homes: Array) -> Entries:
    starts = rows.starts
    keys, order = sorted_with_order(rows.keys, starts)
    pos, neg = np.empty((2, len(keys)), rows.total.dtype)
    collapsing.collapse_to_entries(keys, order, rows.positive, rows.mass, starts, pos, neg, homes)
    return _trimmed(keys, pos, neg, starts)


def _around_positives(rows: ScoredRows, ranks: Ranks) -> Entries:
    spans, homes, distinct = rows.spans, ranks.homes, len(ranks.positives)
    if rows.count == 1 and spans[1] == ranks.counted:
        keys, starts = np.empty(2 * distinct + 1, np.int64), np.array([0, 2 * distinct + 1])
        gaps.name_entries(ranks.positives, ranks.most, keys)
    else:
        room = 2 * np.diff(spans)[::2].clip(0, distinct).sum() + rows.count
        keys, starts = np.empty(room, np.int64), np.empty(rows.count + 1, np.int64)
        gaps.narrow_to_slices(ranks.positives, ranks.most, spans, homes, starts, keys)
    masses = np.zeros((2, starts[-1]), rows.total.dtype)
    if rows.mass is None:
        gaps.count_at_homes(homes, spans, masses)
    else:
        gaps.weigh_at_homes(homes, rows.mass, spans, starts, masses)
    return _trimmed(keys, masses[0], masses[1], starts)


def of_sorted_classes(row_keys: Array, spans: Array) -> Entries:
    """`row_keys` may be sorted in place."""
    keys, pos, neg = (np.empty(len(row_keys), np.int64) for _ in range(3))
    starts = np.empty(len(spans) // 2 + 1, np.int64)
    interleave_segments(sorted_within(row_keys, spans), spans, starts, keys, pos, neg)
    return _trimmed(keys, pos, neg, starts)


class ByEntry(NamedTuple):
    """The influences on a figure that depends on rank: of a positive, and of a negative."""

    on_pos: Array
    on_neg: Array

    @classmethod
    def of(cls, block: Segments, figure: Figure, fit: Fit) -> ByEntry:
        with np.errstate(all="ignore"):  # a slice may lack a class
            return cls(*(np.ascontiguousarray(s, np.float64) for s in figure.influence(block, fit)))

    def of_rows(self, homes: Array, spans: Array) -> Array:
        out = np.empty(len(homes))
        collapsing.take_by_class(self.on_pos, self.on_neg, homes, spans, out)
        return out
