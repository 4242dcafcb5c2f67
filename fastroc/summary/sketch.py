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
from fastroc.kernels.count import buckets as kernels
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.block import Block
from fastroc.summary.runs import summed

BUCKETS = 104_000  # of up to 40 bytes each: under 4 MiB
MIXED_TYPES = "a sketch cannot mix float scores, integers and uint64: convert them to one type"
_NO_CUTS = np.zeros(0, np.int64)


class Sketch(NamedTuple):
    level: int
    block: Block

    def rekeyed(self, convert: Callable[[Array], Array]) -> Sketch:
        if self.level:
            raise InputError(MIXED_TYPES)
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
    joins = np.zeros(kernels.LEVELS, np.int64)
    kernels.joining_levels(ordered, scale.floats, joins)
    return np.asarray(len(ordered) - joins.cumsum())


def is_finest(sketch: Sketch, scale: Scale) -> bool:
    """Whether the level below would not fit. A bucket's ends show whether it splits there."""
    ends = np.empty((2, len(sketch.block.keys)), np.int64)
    for keys, buckets in zip((sketch.block.firsts, sketch.block.keys), ends, strict=True):
        assert keys is not None
        kernels.buckets_of(keys ^ np.int64(scale.flip), sketch.level - 1, scale.floats, buckets)
    return ends.shape[1] + int(np.count_nonzero(ends[0] != ends[1])) > BUCKETS


def _fitted(block: Block, level: int, scale: Scale, room: int | None = None) -> Sketch:
    starts, levels = np.array([0, len(block.keys)]), np.array([level])
    block, _, (level,) = in_buckets(block, starts, levels, scale, room or BUCKETS)
    if not level:
        return Sketch(0, block._replace(firsts=None))
    return Sketch(int(level), block._replace(pos_squares=None, neg_squares=None))


def in_buckets(
    block: Block,
    starts: Array,
    levels: Array,
    scale: Scale,
    room: int | None,
    cuts: Array = _NO_CUTS,
) -> tuple[Block, Array, Array]:
    """Join each segment's sorted entries that share a bucket: at its level, or at the first above
    that which fits in `room`. No bucket reaches across a cut. Without `room`, only ties are joined.

    Returns the block, and its segments' starts and levels.
    """
    starts, levels, bounds = starts.copy(), levels.copy(), np.empty(len(block.keys) + 1, np.int64)
    if room is not None:
        kernels.raise_levels(block.keys, starts, scale.flip, scale.floats, room, levels)
    kernels.find_buckets(block.keys, levels, scale.flip, scale.floats, cuts, starts, bounds)
    firsts = block.keys if block.firsts is None and room is not None else block.firsts
    if starts[-1] == len(block.keys):
        return block._replace(firsts=firsts), starts, levels
    bounds = bounds[: starts[-1] + 1]
    masses = (None if mass is None else summed(mass, bounds) for mass in block[1:5])
    firsts = None if firsts is None else np.minimum.reduceat(firsts, bounds[:-1])
    return Block._make([block.keys[bounds[1:] - 1], *masses, firsts]), starts, levels


def widened(block: Block, starts: Array, levels: Array, scale: Scale, cuts: Array) -> Block:
    """The block with each bucket's edges in place of its first and last score.

    Slices then share those numbers, so that a file of many slices takes a tenth of the room.
    """
    assert block.firsts is not None
    firsts, lasts = block.firsts.copy(), block.keys.copy()
    bits = 7 if scale.type == "bfloat16" else np.finfo(scale.dtype).nmant if scale.floats else 52
    step = 1 << (52 - bits)
    kernels.widen_to_buckets(starts, levels, scale.flip, scale.floats, cuts, step, firsts, lasts)
    return block._replace(keys=lasts, firsts=firsts)
