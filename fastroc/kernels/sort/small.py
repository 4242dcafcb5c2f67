"""Turn a few rows into one entry per distinct score, in two calls around numpy's sort.

Each key's leading bits are packed with its row's class and number, and sorted as one value.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import bit_length, sort_key
from fastroc.kernels.runtime.uncompiled import LOOP_STEPS
from fastroc.kernels.stats.sums import add

MOVES_PER_ROW = 8  # to order keys whose leading bits agree; past it, another sort is quicker

U = np.uint64


@kernel
def pack_rows(scores: Array, positive: Array, flip: int, keys: Out, packed: Out) -> bool:
    """Store the keys and the packed values. Returns False for a NaN."""
    ranked = True
    least = most = sort_key(scores[0]) ^ flip
    for i in range(len(scores)):
        ranked &= scores[i] == scores[i]
        keys[i] = key = sort_key(scores[i]) ^ flip
        least, most = min(least, key), max(most, key)
    low_bits = bit_length(len(scores)) + 1
    shift = U(max(0, bit_length(U(most) - U(least)) + low_bits - 63))
    for i in range(len(scores)):
        packed[i] = (U(keys[i]) - U(least)) >> shift << U(low_bits) | U(2 * i) | U(positive[i])
    return ranked


@kernel
def count_entries(packed: Out, row_keys: Array, keys: Out, pos: Out, neg: Out) -> tuple[int, int]:
    """From the sorted packed values. Returns the entries (0 if it gave up) and the positives."""
    if not _put_in_order(packed, row_keys, keys):
        return 0, 0
    at, last = U(0), keys[0]
    pos_here = neg_here = positives = 0
    for i in range(len(packed)):
        key, is_positive = keys[i], packed[i] & 1
        same = np.int64(key == last)
        at += U(1 - same)
        pos_here = (pos_here & -same) + is_positive
        neg_here = (neg_here & -same) + 1 - is_positive
        keys[at], pos[at], neg[at], last = key, pos_here, neg_here, key
        positives += is_positive
    return int(at) + 1, positives


count_entries.call_steps = LOOP_STEPS


@kernel
def weigh_entries(
    packed: Out, row_keys: Array, weights: Array, keys: Out, masses: Out
) -> tuple[int, int, int, float, float]:
    """As `count_entries`. `masses` gets each class's sums of weights, then of their squares.

    Returns the entries (0 also for a bad weight), each class's rows that weigh something, and each
    class's mass.
    """
    good, rows = True, len(packed)
    for i in range(rows):
        good &= (weights[i] >= 0) & (weights[i] < np.inf)
    if not (good and _put_in_order(packed, row_keys, keys)):
        return 0, 0, 0, 0.0, 0.0
    mask = (2 << bit_length(rows)) - 1
    entries = positives = weighing = i = 0
    while i < rows:
        key, is_positive, weight = (
            keys[U(i)],
            packed[U(i)] & 1,
            weights[U(packed[U(i)] & mask) >> U(1)],
        )
        at, end = U(entries), i + 1
        pos, neg = weight * is_positive, weight * (1 - is_positive)
        pos_squares, neg_squares = pos * pos, neg * neg
        positives, weighing = positives + int(pos > 0), weighing + int(weight > 0)
        if end < rows and keys[U(end)] == key:
            pos_lost = neg_lost = pos_squares_lost = neg_squares_lost = 0.0
            while end < rows and keys[U(end)] == key:
                is_positive, weight = packed[U(end)] & 1, weights[U(packed[U(end)] & mask) >> U(1)]
                up, down = weight * is_positive, weight * (1 - is_positive)
                pos, pos_lost = add(pos, pos_lost, up)
                neg, neg_lost = add(neg, neg_lost, down)
                pos_squares, pos_squares_lost = add(pos_squares, pos_squares_lost, up * up)
                neg_squares, neg_squares_lost = add(neg_squares, neg_squares_lost, down * down)
                positives, weighing = positives + int(up > 0), weighing + int(weight > 0)
                end += 1
            pos, neg = pos + pos_lost, neg + neg_lost
            pos_squares, neg_squares = (
                pos_squares + pos_squares_lost,
                neg_squares + neg_squares_lost,
            )
        # Adding zero turns the -0.0 of a weight into 0.0.
        keys[at], masses[0, at], masses[1, at] = key, pos + 0.0, neg + 0.0
        masses[2, at], masses[3, at] = pos_squares, neg_squares
        entries += int(pos + neg != 0)
        i = end
    pos = neg = pos_lost = neg_lost = 0.0
    for entry in range(entries):
        pos, pos_lost = add(pos, pos_lost, masses[0, entry])
        neg, neg_lost = add(neg, neg_lost, masses[1, entry])
    return entries, positives, weighing - positives, pos + pos_lost, neg + neg_lost


weigh_entries.call_steps = LOOP_STEPS


@helper
def _put_in_order(packed: Out, row_keys: Array, keys: Out) -> Any:
    """Fetch the keys, and finish the sort by insertion. Returns False if that takes too long."""
    mask, moves = (2 << bit_length(len(packed))) - 1, MOVES_PER_ROW * len(packed)
    ordered, last = True, np.int64(np.iinfo(np.int64).min)
    for i in range(len(packed)):
        keys[i] = key = row_keys[U(packed[i] & mask) >> U(1)]
        ordered, last = ordered & (last <= key), key
    for i in range(0 if ordered else len(packed)):
        key, value, at = keys[i], packed[i], i
        while at and keys[at - 1] > key:
            keys[at], packed[at] = keys[at - 1], packed[at - 1]
            at -= 1
        keys[at], packed[at] = key, value
        moves -= i - at
        if moves < 0:
            return False
    return True
