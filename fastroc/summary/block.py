"""One range of scores: alone (`Block`), and in its place among all scores (`Span`)."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.scale import Scale
from fastroc.kernels.stats.sums import running_total
from fastroc.summary.segments import Position, Segments


class Block(NamedTuple):
    """An entry per distinct score, the most positive first. No entry is empty."""

    keys: Array
    pos: Array  # int64 counts, or float64 sums of weights
    neg: Array
    pos_squares: Array | None = None  # sums of squared weights
    neg_squares: Array | None = None
    firsts: Array | None = None  # in a sketch, an entry holds the keys from here to `keys`


class Mass(NamedTuple):
    """Python ints if unweighted, so that products cannot overflow."""

    pos: Any
    neg: Any


class BlockPosition(NamedTuple):
    """Where a block stands. "Above" is toward the positive end, whatever the direction."""

    above: Mass
    through: Mass  # above, and in the block
    below: Mass
    total: Mass
    scale: Scale
    rows: Mass  # of the whole summary; with counts as weights, their sum
    number: int


class Span:
    """A block, with the confusion table that each of its scores gives as a threshold."""

    def __init__(self, block: Block, place: BlockPosition) -> None:
        self.block = block
        self.keys, self.pos, self.neg = block[:3]
        self.above, self.through, self.below, self.total, self.scale = place[:5]
        self._position = place
        self.weighted = self.pos.dtype.kind == "f"
        self._flagged: dict[int, Array] = {}

    @functools.cached_property
    def segments(self) -> Segments:
        """The block as figures take it: all rows are one slice."""
        masses = np.array([self.above, self.below, self.total], self.pos.dtype)[:, :, None]
        rows = np.array(self._position.rows, np.float64)[:, None]
        position = Position(masses[0], masses[1], masses[2], rows, self._position.number)
        return Segments(
            self.keys, self.pos, self.neg, np.array([0, len(self.keys)]), position, self.scale
        )

    @property
    def scores(self) -> Array:
        return self.scale.scores(self.keys)

    @property
    def tp(self) -> Array:
        return self._at_or_above(0)

    @property
    def fp(self) -> Array:
        return self._at_or_above(1)

    @property
    def fn(self) -> Array:
        return self._under(0)

    @property
    def tn(self) -> Array:
        return self._under(1)

    def _at_or_above(self, side: int) -> Array:
        if side not in self._flagged:
            mass = (self.pos, self.neg)[side]
            totals = running(mass, self.above[side])
            if self.weighted:  # rounding must not make a curve step back, or miss (1, 1)
                np.minimum(totals, self.through[side], out=totals)
                if mass.any():
                    totals[len(mass) - 1 - (mass[::-1] > 0).argmax() :] = self.through[side]
            self._flagged[side] = totals
        return self._flagged[side]

    def _under(self, side: int) -> Array:
        if not self.weighted:
            return np.asarray(self.total[side] - self._at_or_above(side))
        # Summed from the other end: a difference would lose the digits of a small remainder.
        mass = (self.pos, self.neg)[side]
        return running(np.append(0.0, mass[:0:-1]), self.below[side])[::-1]


def running(mass: Array, start: object = 0) -> Array:
    totals = np.empty(len(mass), mass.dtype)
    running_total(np.ascontiguousarray(mass), mass.dtype.type(start).item(), totals)
    return totals
