"""Merge the two sorted classes into one entry per distinct score."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel

# A few keys are each compared with one window of the others, so that none waits for the last.
TOGETHER, WINDOW = 4, 16

U = np.uint64


@kernel
def interleave_rows(pos_keys: Array, neg_keys: Array, keys: Out, pos: Out, neg: Out) -> int:
    """Merge two sorted classes of single rows into an entry per key; return the entries."""
    return _merge_rows(pos_keys, neg_keys, keys, pos, neg)


@kernel
def interleave_segments(
    ascending: Array, spans: Array, starts: Out, keys: Out, pos: Out, neg: Out
) -> None:
    """As `interleave_rows`, for each segment: a span of positives, then one of negatives."""
    starts[0] = 0
    for s in range(len(starts) - 1):
        first, middle, stop = spans[2 * s], spans[2 * s + 1], spans[2 * s + 2]
        at, own_pos, own_neg = starts[s], ascending[first:middle], ascending[middle:stop]
        starts[s + 1] = at + _merge_rows(own_pos, own_neg, keys[at:], pos[at:], neg[at:])


@helper
def _merge_rows(pos_keys: Array, neg_keys: Array, keys: Out, pos: Out, neg: Out) -> int:
    """Each step of a merge waits for the one before. So four stretches are merged side by side."""
    rows, positives = len(pos_keys) + len(neg_keys), len(pos_keys)
    quarter = rows // 4
    taken = np.empty(5, np.int64)  # the positives before the current place of each stretch
    for stretch in range(5):
        taken[stretch] = _positives_among(pos_keys, neg_keys, stretch * quarter)
    a, b, c, d = U(taken[0]), U(taken[1]), U(taken[2]), U(taken[3])
    # Until either class may run out, which the last stretch would be the first to see.
    done = 0
    while done < quarter:
        at = 3 * quarter + done
        safe = min(
            quarter - done, positives - int(np.int64(d)), len(neg_keys) - (at - int(np.int64(d)))
        )
        if safe == 0:
            break
        for at in range(done, done + safe):
            a = _merge_step(pos_keys, neg_keys, U(at), a, keys, pos)
            b = _merge_step(pos_keys, neg_keys, U(at + quarter), b, keys, pos)
            c = _merge_step(pos_keys, neg_keys, U(at + 2 * quarter), c, keys, pos)
            d = _merge_step(pos_keys, neg_keys, U(at + 3 * quarter), d, keys, pos)
        done += safe
    taken[0], taken[1], taken[2], taken[3] = a, b, c, d
    for stretch in range(4):
        i, end = taken[stretch], rows if stretch == 3 else (stretch + 1) * quarter
        for at in range(stretch * quarter + done, end):
            if i == positives:
                keys[at], pos[at] = neg_keys[at - i], 0
            elif at - i == len(neg_keys):
                keys[at], pos[at], i = pos_keys[i], 1, i + 1
            else:
                i = np.int64(_merge_step(pos_keys, neg_keys, U(at), U(i), keys, pos))
    return _join_ties(keys[:rows], pos, neg)


@interleave_rows.twin
def _interleave_rows(pos_keys: Array, neg_keys: Array, keys: Out, pos: Out, neg: Out) -> int:
    distinct = np.union1d(pos_keys, neg_keys)
    keys[: len(distinct)] = distinct
    for own, counts in ((pos_keys, pos), (neg_keys, neg)):
        counts[: len(distinct)] = np.diff(own.searchsorted(distinct, "right"), prepend=0)
    return len(distinct)


@helper
def _positives_among(pos_keys: Array, neg_keys: Array, first: int) -> int:
    """How many of the `first` merged keys are positives, which go first among equals."""
    low, high = max(0, first - len(neg_keys)), min(first, len(pos_keys))
    while low < high:
        middle = (low + high) >> 1
        if pos_keys[middle] <= neg_keys[first - middle - 1]:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _merge_step(pos_keys: Array, neg_keys: Array, at: Any, i: Any, keys: Out, pos: Out) -> Any:
    one, other = pos_keys[i], neg_keys[at - i]
    keys[at], pos[at] = min(one, other), one <= other
    return i + U(one <= other)


@helper
def _join_ties(keys: Out, pos: Out, neg: Out) -> int:
    """Turn rows, of which `pos` marks the positives, into entries."""
    ties, later = 0, keys[1:]
    for i in range(len(keys)):
        neg[i] = 1 - pos[i]
    for i in range(len(later)):
        ties += keys[i] == later[i]
    if ties:
        at, last, pos_here, neg_here = U(0), keys[0], pos[0], neg[0]
        for i in range(1, len(keys)):
            key, is_positive = keys[U(i)], pos[U(i)]
            same = np.int64(key == last)
            at += U(1 - same)
            pos_here = (pos_here & -same) + is_positive
            neg_here = (neg_here & -same) + 1 - is_positive
            keys[at], pos[at], neg[at], last = key, pos_here, neg_here, key
    return len(keys) - ties


@kernel
def interleave(
    pos_keys: Array,
    pos_mass: Array,
    neg_keys: Array,
    neg_mass: Array,
    keys: Out,
    pos: Out,
    neg: Out,
) -> Any:
    """Merge two classes of distinct, ascending keys into an entry per key; return the entries."""
    i = j = at = U(0)
    positives, negatives = U(len(pos_keys)), U(len(neg_keys))
    while i < positives and j < negatives:
        one, other = pos_keys[i], neg_keys[j]
        keys[at] = min(one, other)
        pos[at], neg[at] = pos_mass[i] * (one <= other), neg_mass[j] * (other <= one)
        i, j, at = i + U(one <= other), j + U(other <= one), at + U(1)
    for rest in range(i, positives):
        keys[at], pos[at], neg[at] = pos_keys[rest], pos_mass[rest], 0
        at += U(1)
    for rest in range(j, negatives):
        keys[at], pos[at], neg[at] = neg_keys[rest], 0, neg_mass[rest]
        at += U(1)
    return np.int64(at)
