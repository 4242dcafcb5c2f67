"""The fixed-size summary: buckets of scores at the finest level that fits.

The level depends only on the set of scores, so the order of merging does not matter. Each
bucket keeps its first and last score; only pairs within a bucket of several scores are in doubt.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.scale import Scale
from fastroc.kernels.count.tally import buckets_of, joining_levels
from fastroc.kernels.sort.runs import count_distinct
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.block import Block
from fastroc.summary.runs import summed, tie_bounds

BUCKETS = 104_000  # of up to 40 bytes each: under 4 MiB


class Sketch(NamedTuple):
    level: int
    block: Block

    def rekeyed(self, convert: Callable[[Array], Array]) -> Sketch:
        if self.level:
            raise InputError(
                "a sketch cannot mix float scores, integers and uint64: convert them to one type"
            )
        return Sketch(0, self.block._replace(keys=convert(self.block.keys)))


def joined(sketches: Sequence[Sketch], scale: Scale, room: int | None = None) -> Sketch:
    """The sketch of all these, whose entries may be in any order."""
    blocks = [sketch.block for sketch in sketches]
    keys, order = sorted_with_order(np.concatenate([block.keys for block in blocks]))
    level = max(sketch.level for sketch in sketches)
    columns = [block[1 : 3 if level else 5] for block in blocks]
    masses = [np.concatenate(c)[order] for c in zip(*columns, strict=True) if c[0] is not None]
    firsts = np.concatenate([b.keys if b.firsts is None else b.firsts for b in blocks])[order]
    return _fitted(Block(keys, *masses)._replace(firsts=firsts), level, scale, room)


def including(sketch: Sketch | None, blocks: Iterable[Block], scale: Scale) -> Sketch | None:
    """The sketch after adding exact blocks."""
    pending = [] if sketch is None else [sketch]
    for block in blocks:
        pending.append(_fitted(block, pending[0].level if pending else 0, scale))
        if sum(len(each.block.keys) for each in pending) > 3 * BUCKETS:
            pending = [joined(pending, scale)]
    return joined(pending, scale) if pending else None


def bucket_counts(ordered: Array, scale: Scale) -> Array:
    """For each level, how many buckets these sorted `sort_key`s fill."""
    joins = np.zeros(66, np.int64)
    joining_levels(ordered, scale.floats, joins)
    return np.asarray(len(ordered) - joins.cumsum())


def is_finest(sketch: Sketch, scale: Scale) -> bool:
    """Whether the level below would not fit. A bucket's ends show whether it splits there."""
    ends = np.empty((2, len(sketch.block.keys)), np.int64)
    for keys, buckets in zip((sketch.block.firsts, sketch.block.keys), ends, strict=True):
        assert keys is not None
        buckets_of(keys ^ np.int64(scale.flip), sketch.level - 1, scale.floats, buckets)
    return ends.shape[1] + int(np.count_nonzero(ends[0] != ends[1])) > BUCKETS


def _fitted(block: Block, level: int, scale: Scale, room: int | None = None) -> Sketch:
    """Join the sorted entries that share a bucket, at `level` or the first above it that fits."""
    ordered = block.keys ^ np.int64(scale.flip)
    level += int((bucket_counts(ordered, scale)[level:] <= (room or BUCKETS)).argmax())
    buckets = np.empty_like(ordered)
    buckets_of(ordered, level, scale.floats, buckets)
    starts = tie_bounds(buckets, count_distinct(buckets))
    masses = [summed(mass, starts) for mass in block[1 : 3 if level else 5] if mass is not None]
    fitted = Block(block.keys[starts[1:] - 1], *masses)
    if not level:
        return Sketch(0, fitted)
    firsts = np.minimum.reduceat(block.keys if block.firsts is None else block.firsts, starts[:-1])
    return Sketch(level, fitted._replace(firsts=firsts))
