"""`Segments`: what a figure is computed from."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.scale import Scale
from fastroc.kernels.stats import segments as kernels
from fastroc.summary.block import Block, Mass


class Position(NamedTuple):
    """Where segments stand in their slices. Each array has a row for the positives and one for
    the negatives, and a column for each segment. "Above" is toward the positive end.
    """

    above: Array
    below: Array
    total: Array
    rows: Array  # of the whole slice; with counts as weights, their sum
    number: int = 0  # of the block, among those of its slice
    through: Array | None = None  # above, and in the block; given by a summary, for its curves


class Segments:
    """A block with a segment for each slice, and in that an entry for each distinct score.

    It holds either many whole slices, or one range of the scores of one slice. Within a segment
    the most positive score comes first. A segment may be empty, and so may an entry.
    """

    def __init__(
        self,
        block: Block,
        starts: Array,
        position: Position,
        scale: Scale,
        kept_sums: Mapping[str, Array] | None = None,
    ) -> None:
        """A sketch may have `kept_sums` over each slice's rows, by the name of their figure."""
        self.kept_sums = kept_sums or {}
        self.block, self.starts, self.position, self.scale = block, starts, position, scale
        self.keys, self.pos, self.neg = block[:3]
        self.above, self.below, self.total, self.rows, self.number, _ = position
        self.count, self.weighted = len(starts) - 1, self.pos.dtype.kind == "f"

    @functools.cached_property
    def whole(self) -> Mass:
        """`total` as plain numbers, for a block of one slice."""
        return Mass(*self.total[:, 0].tolist())

    @functools.cached_property
    def scores(self) -> Array:
        return self.scale.scores(self.keys).astype(np.float64, copy=False)

    @functools.cached_property
    def tp(self) -> Array:
        """For each entry, the slice's positives at or above its score."""
        return self._through(self.pos, 0)

    @functools.cached_property
    def fp(self) -> Array:
        return self._through(self.neg, 1)

    @functools.cached_property
    def fn(self) -> Array:
        return self._after(self.pos, 0)

    @functools.cached_property
    def tn(self) -> Array:
        return self._after(self.neg, 1)

    def _through(self, mass: Array, side: int) -> Array:
        out = np.empty(len(mass), mass.dtype)
        kernels.totals_through(mass, self.starts, self.above[side], out)
        if self.weighted and self.position.through is not None:
            # Rounding must not make a curve step back between two blocks, or miss (1, 1).
            end = self.position.through.item(side)
            np.minimum(out, end, out=out)
            if mass.any():
                out[len(mass) - 1 - (mass[::-1] > 0).argmax() :] = end
        return out

    def _after(self, mass: Array, side: int) -> Array:
        """Summed from the other end: a difference would lose the digits of a small remainder."""
        out = np.empty(len(mass), mass.dtype)
        kernels.totals_after(mass, self.starts, self.below[side], out)
        return out

    def spread(self, values: Array) -> Array:
        """A value for each segment, as one for each of its entries."""
        return values if self.count == 1 else values.repeat(np.diff(self.starts))

    def sums(self, values: Array) -> tuple[Array, Array]:
        """Each segment's sum of the entries' values, in two parts for `added` to join."""
        return split_sums(values, self.starts)

    def search(self, ascending: Array, wanted: Array, right: bool = False) -> Array:
        """For each segment, its first entry at or, with `right`, past the wanted value.

        Here and below, the last axis is the segment, and any others ask several things at once.
        """
        out = np.empty(wanted.size, np.int64)
        kernels.search_segments(ascending, self.starts, wanted.ravel(), right, out)
        return out.reshape(wanted.shape)

    def largest(self, values: Array) -> Array:
        """For each segment, its first entry with the largest value."""
        out = np.empty(self.count, np.int64)
        kernels.find_largest(values, self.starts, out)
        return out

    def at(self, values: Array, entries: Array, otherwise: Array | float) -> Array:
        """The value of one entry for each segment; `otherwise` where that lies outside it."""
        inside = (self.starts[:-1] <= entries) & (entries < self.starts[1:])
        padded = values if len(values) else np.zeros(1, values.dtype)
        return np.where(inside, padded.take(entries, mode="clip"), otherwise)

    def cells(self, ends: Array) -> Array:
        """Rows of tp, fp, tn and fn, when the entries before each segment's end are flagged."""
        last, rest = ends - 1, self.total - self.above
        tp, fp = self.at(self.tp, last, self.above[0]), self.at(self.fp, last, self.above[1])
        if not self.weighted:
            return np.stack([tp, fp, self.total[1] - fp, self.total[0] - tp])
        return np.stack([tp, fp, self.at(self.tn, last, rest[1]), self.at(self.fn, last, rest[0])])


def split_sums(values: Array, starts: Array) -> tuple[Array, Array]:
    out = np.empty((2, len(starts) - 1))
    kernels.split_sums(np.ascontiguousarray(values, np.float64), starts, out)
    return out[0], out[1]
