"""`SliceBlock`: the entries of some slices, and how slices merge."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.execution.executor import Piece
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary import sketch
from fastroc.summary.block import Block
from fastroc.summary.metadata import Metadata

# The columns of `SliceBlock.counts`. The last four are those of `Unscored`, which a gate needs.
COUNTS = (
    *("rows", "dropped", "positive_rows", "negative_rows"),
    *("scored_positives", "scored_negatives", "unscored_positives", "unscored_negatives"),
)
ROWS, DROPPED_ROWS, CLASS_ROWS, SCORED, UNSCORED = 0, 1, slice(2, 4), slice(4, 6), slice(6, 8)
# The columns of `SliceBlock.sums`: the figures whose sums over the rows a sketch keeps.
KEPT_SUMS = ("brier", "log_loss", "mean_score")


class Buckets(NamedTuple):
    """How entries are joined."""

    scale: Scale
    room: int | None  # for each slice; None is exact
    cuts: Array  # the last key that each exact threshold flags, ascending


class SliceBlock(NamedTuple):
    """A block with a segment for each of some slices. A slice may have several segments."""

    numbers: Array  # of each segment's slice
    starts: Array
    levels: Array  # of a sketch's buckets; 0 is exact
    counts: Array
    sums: Array  # NaN where they are not known
    block: Block  # if the summary is approximate it has `firsts`, and with weights their squares

    @classmethod
    def empty(cls, numbers: Array, metadata: Metadata) -> SliceBlock:
        count, keys = len(numbers), np.zeros(0, np.int64)
        mass = np.zeros(0) if metadata.weighted else keys
        squares, firsts = (
            mass if metadata.weighted else None,
            keys if metadata.approximate else None,
        )
        return cls(
            numbers,
            np.zeros(count + 1, np.int64),
            np.zeros(count, np.int64),
            np.zeros((count, len(COUNTS)), np.int64),
            np.zeros((count, len(KEPT_SUMS))),
            Block(keys, mass, mass, squares, squares, firsts),
        )

    @classmethod
    def of_one(cls, block: Block, metadata: Metadata, level: int = 0) -> SliceBlock:
        """Entries of a summary without keys, as slice 0. Its `counts` are left at 0."""
        if metadata.approximate and block.firsts is None:
            block = block._replace(firsts=block.keys)
        if metadata.weighted and block.pos_squares is None:
            unknown = np.full(len(block.keys), np.nan)
            block = block._replace(pos_squares=unknown, neg_squares=unknown)
        blank = cls.empty(np.zeros(1, np.int64), metadata)
        starts = np.array([0, len(block.keys)])
        return cls(
            blank.numbers, starts, np.array([level]), blank.counts, blank.sums * np.nan, block
        )

    @classmethod
    def joined(cls, parts: Sequence[SliceBlock]) -> SliceBlock:
        if len(parts) == 1:
            return parts[0]
        numbers, starts, levels, counts, sums, blocks = zip(*parts, strict=True)
        return cls(
            np.concatenate(numbers),
            _starts_of(np.concatenate(list(map(np.diff, starts)))),
            np.concatenate(levels),
            np.concatenate(counts),
            np.concatenate(sums),
            Block.joined([block for block in blocks if len(block.keys)] or blocks[:1]),
        )

    @property
    def entries(self) -> int:
        return int(self.starts[-1])

    def take(self, segments: Array) -> SliceBlock:
        if len(segments) == len(self.numbers) and (np.diff(segments) == 1).all():
            return self
        starts = _starts_of(np.diff(self.starts)[segments])
        entries = np.arange(starts[-1])
        entries += (self.starts[segments] - starts[:-1]).repeat(np.diff(starts))
        levels, counts, sums = (column[segments] for column in self[2:5])
        block = self.block.take(entries)
        return SliceBlock(self.numbers[segments], starts, levels, counts, sums, block)

    def merged(self, buckets: Buckets) -> SliceBlock:
        """One segment for each slice, in the order of their numbers. Number -1 is left out."""
        order = self.numbers.argsort(kind="stable")
        own = self.take(order[self.numbers[order] >= 0])
        numbers, firsts = np.unique(own.numbers, return_index=True)
        starts = np.append(own.starts[firsts], own.entries)
        merged = SliceBlock(
            numbers,
            starts,
            np.maximum.reduceat(own.levels, firsts),
            np.add.reduceat(own.counts, firsts),
            np.add.reduceat(own.sums, firsts),
            own.block,
        )
        if np.count_nonzero(np.diff(own.starts)) > np.count_nonzero(np.diff(starts)):
            return merged.sorted().in_buckets(buckets)
        is_full = buckets.room is not None and np.diff(starts).max(initial=0) > buckets.room
        return merged.in_buckets(buckets) if is_full else merged

    def sorted(self) -> SliceBlock:
        keys, order = sorted_with_order(self.block.keys, self.starts)
        others = (None if column is None else column.take(order) for column in self.block[1:])
        return self._replace(block=Block._make([keys, *others]))

    def in_buckets(self, buckets: Buckets) -> SliceBlock:
        """Join the entries that tie or share a bucket. Each segment's keys must ascend."""
        found = sketch.in_buckets(self.wide_block, self.starts, self.levels, *buckets)
        return self._replace(block=found[0], starts=found[1], levels=found[2])

    def widened(self, buckets: Buckets) -> SliceBlock:
        block = sketch.widened(self.block, self.starts, self.levels, buckets.scale, buckets.cuts)
        return self._replace(block=block)

    def of_classes(self, positives: Array, negatives: Array) -> SliceBlock:
        """With only those segments' positives, and those segments' negatives, that are marked."""
        marks, sizes = np.stack([positives, negatives]), np.diff(self.starts)
        sides = [*marks.repeat(sizes, axis=1)] * 2
        masses = (
            None if m is None else m * on for m, on in zip(self.block[1:5], sides, strict=True)
        )
        counts = self.counts.copy()
        counts[:, CLASS_ROWS] *= marks.T
        block = Block._make([self.block.keys, *masses, self.block.firsts])
        return self._replace(counts=counts, block=block)

    def rekeyed(self, convert: Callable[[Array], Array]) -> SliceBlock:
        if self.levels.any():
            raise InputError(sketch.MIXED_TYPES)
        keys = convert(self.block.keys)
        firsts = None if self.block.firsts is None else keys
        return self._replace(block=self.block._replace(keys=keys, firsts=firsts))

    @property
    def wide_block(self) -> Block:
        """The block with its counts as int64, which a piece does not keep them as."""
        if self.block.pos.dtype.kind == "f":
            return self.block
        pos, neg = (mass.astype(np.int64, copy=False) for mass in self.block[1:3])
        return self.block._replace(pos=pos, neg=neg)

    def compact(self) -> SliceBlock:
        """With counts in the smallest type, since most are 0 or 1, and with no room to spare."""
        pos, neg = self.block[1:3]
        if pos.dtype.kind == "i" and len(pos):
            kind = np.min_scalar_type(max(pos.max(initial=0), neg.max(initial=0)))
            pos, neg = (mass.astype(kind if kind.itemsize < 8 else np.int64) for mass in (pos, neg))
        columns = self.block._replace(pos=pos, neg=neg)
        owned = (c.copy() if c is not None and _has_spare_room(c) else c for c in columns)
        return self._replace(block=Block._make(owned))

    def as_piece(self) -> Piece:
        """The entries may then wait on disk. The rest is the tag, and stays in memory."""
        return Piece(
            self._replace(block=self.block.take(np.zeros(0, np.int64))), self.compact().block
        )

    @staticmethod
    def of_piece(piece: Piece) -> SliceBlock:
        index: SliceBlock = piece.tag
        return index._replace(block=Block(*piece.columns))


def counts_of(metadata: Metadata) -> Array:
    """Those of a summary without keys. It does not know what its dropped rows lacked."""
    rows = metadata.positive_rows, metadata.negative_rows
    return np.array([[metadata.rows, metadata.dropped, *rows, *rows, 0, metadata.dropped]])


def _has_spare_room(view: Array) -> bool:
    return 8 * getattr(view.base, "nbytes", 0) > 9 * view.nbytes


def _starts_of(sizes: Array) -> Array:
    return np.append(0, sizes.cumsum())
