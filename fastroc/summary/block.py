"""`Block`: the mass of each class at each score, for one range of scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.stats.sums import running_total


class Block(NamedTuple):
    """An entry per distinct score, the most positive first. No entry is empty."""

    keys: Array
    pos: Array  # int64 counts, or float64 sums of weights
    neg: Array
    pos_squares: Array | None = None  # sums of squared weights
    neg_squares: Array | None = None
    firsts: Array | None = None  # in a sketch, an entry holds the keys from here to `keys`

    @classmethod
    def joined(cls, blocks: Sequence[Block]) -> Block:
        """The entries of these blocks, one after the other. All must have the same columns."""
        if len(blocks) == 1:
            return blocks[0]
        columns = zip(*blocks, strict=True)
        return cls._make(None if each[0] is None else np.concatenate(each) for each in columns)

    def take(self, entries: Array | slice) -> Block:
        return Block._make(None if column is None else column[entries] for column in self)


class Mass(NamedTuple):
    """Python ints if unweighted, so that products cannot overflow."""

    pos: Any
    neg: Any


def running(mass: Array, start: object = 0) -> Array:
    totals = np.empty(len(mass), mass.dtype)
    running_total(np.ascontiguousarray(mass), mass.dtype.type(start).item(), totals)
    return totals
