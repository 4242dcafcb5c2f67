"""The bare AUC of each lane of two arrays: the cells that agree on all axes that are kept.

This is a shortcut for plain labels and no weights. It gives None for anything unusual, and the
usual way in then accepts that or says what is wrong.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, thread_count
from fastroc.inputs.plain import NUMBERS
from fastroc.inputs.scale import Scale
from fastroc.inputs.widening import widened
from fastroc.kernels.count.classes import copy_columns
from fastroc.kernels.count.groups import count_groups, deal_lanes
from fastroc.kernels.count.pairs import MOST_ROWS

CACHED_CELLS = 1 << 16  # are dealt and counted at a time
TILE_CELLS, MOST_TILE_CELLS = 1 << 18, 1 << 23
TILE_LANES = 16  # a cache line of float32


def lane_aucs(
    labels: Array, scores: Array, axes: tuple[int, ...], options: Options
) -> Array | None:
    """Over these ascending axes of two arrays of one shape, flattened. One class gives NaN."""
    if (ignored := _ignored_label(options)) is None or not _are_plain(labels, scores, axes):
        return None
    size = math.prod(scores.shape[axis] for axis in axes)
    aucs, threads = np.empty(scores.size // size), thread_count(options.threads, scores.size)
    step = max(TILE_CELLS // size, min(TILE_LANES, MOST_TILE_CELLS // size))
    step = max(1, min(step, len(aucs) // threads))
    few, drops = max(1, CACHED_CELLS // size), options.missing == "drop"
    read_labels, read_scores = _reader(labels, axes, size), _reader(scores, axes, size)

    def score(first: int) -> Array:
        lanes = slice(first, min(first + step, len(aucs)))
        marks, own, out = read_labels(lanes), widened(read_scores(lanes), "y_score")[0], aucs[lanes]
        flip = Scale(own.dtype.name, options.direction).flip
        dealt, seen = np.zeros(min(few, len(out)) * size + 1, np.int64), np.zeros(3, bool)
        for some in (slice(at, at + few) for at in range(0, len(out), few)):
            counts = np.empty(2 * len(out[some]), np.int64)
            seen |= deal_lanes(marks[some], own[some], ignored, drops, flip, counts, dealt)
            count_groups(counts, dealt, out[some])
        return seen

    seen = np.zeros(3, bool)
    with progress_bar(options.progress, "Scoring") as show:
        for done, found in enumerate(in_order(score, range(0, len(aucs), step), threads), 1):
            has_zero, has_minus, is_odd = seen = seen | found
            if is_odd or (has_zero and has_minus):
                return None
            show(min(done * step, len(aucs)), len(aucs))
    return aucs


def _ignored_label(options: Options) -> float | None:
    """NaN if there is none, and None if the keywords ask for more than the kernel does."""
    unusual = options.pos_label, options.missing_label, options.memory, options.where, options.join
    if any(each is not None for each in unusual) or options.directions:
        return None
    label, *others = options.ignore_label or (math.nan,)
    is_plain = (
        isinstance(label, int | float | np.integer)
        and label != 1
        and not abs(float(label)) >= 2**53
    )
    return float(label) if is_plain and not others else None


def _are_plain(labels: Array, scores: Array, axes: tuple[int, ...]) -> bool:
    return (
        type(labels) is type(scores) is np.ndarray
        and (labels.dtype in NUMBERS or labels.dtype == np.int16)
        and scores.dtype.kind in "biuf"
        and scores.size > 0
        and math.prod(scores.shape[axis] for axis in axes) <= MOST_ROWS
    )


def _reader(array: Array, axes: tuple[int, ...], size: int) -> Callable[[slice], Array]:
    """A function that gives some lanes as the rows of a contiguous matrix."""
    kept = tuple(axis for axis in range(array.ndim) if axis not in axes)
    by_lane, by_row = array.transpose(kept + axes), array.transpose(axes + kept)
    count = array.size // size
    is_tiled = by_row.flags.c_contiguous and by_row.flags.aligned and array.dtype in NUMBERS

    def read(lanes: slice) -> Array:
        if by_lane.flags.c_contiguous or not kept:
            return np.require(by_lane.reshape(count, size)[lanes], None, ("C", "A"))
        if is_tiled:
            tile = np.empty((lanes.stop - lanes.start, size), array.dtype)
            copy_columns(by_row.reshape(-1), count, lanes.start, tile)
            return tile
        places = np.unravel_index(np.arange(lanes.start, lanes.stop), by_lane.shape[: len(kept)])
        return np.ascontiguousarray(by_lane[places]).reshape(-1, size)

    return read
