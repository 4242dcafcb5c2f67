"""One pass over rows that have a true class, and a score for each class.

A matrix of one column stands for two classes, and holds the probability of the second.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import count_below, sort_key
from fastroc.kernels.runtime.uncompiled import LOOP_STEPS

WINDOW = 16  # edges that are compared at once, with no branch to mispredict

U = np.uint64


@kernel
def read_probabilities(codes: Array, scores: Array, own: Out, errors: Out) -> tuple[bool, float]:
    """Store each row's probability of its true class, and its squared error over all classes.

    Returns whether all scores lie between 0 and 1, and how far from 1 a row's sum is at most.
    """
    good, gap, width, cells = True, 0.0, scores.shape[1], scores.reshape(-1)
    if width == 1:
        for i in range(len(codes)):
            score = np.float64(cells[i])
            good &= bool(score >= 0) & bool(score <= 1)
            miss = 1 - score if codes[i] else score
            own[i], errors[i] = score if codes[i] else 1 - score, 2 * (miss * miss)
        return good, gap
    for i in range(len(codes)):
        row, code, total, squares = scores[i], np.int64(codes[i]), 0.0, 0.0
        for c in range(width):
            score = np.float64(row[c])
            good &= bool(score >= 0) & bool(score <= 1)
            miss = score - np.float64(c == code)
            total, squares = total + score, squares + miss * miss
        own[i], errors[i], gap = row[U(code)], squares, max(gap, abs(total - 1))
    return good, gap if good else 0.0


@read_probabilities.twin
def _read_probabilities(codes: Array, scores: Array, own: Out, errors: Out) -> tuple[bool, float]:
    scores, good = scores.astype(np.float64), bool(((scores >= 0) & (scores <= 1)).all())
    if scores.shape[1] == 1:
        own[:] = np.where(codes, scores[:, 0], 1 - scores[:, 0])
        errors[:] = 2 * (scores[:, 0] - codes) ** 2
        return good, 0.0
    is_own = codes[:, None] == np.arange(scores.shape[1])
    own[:], errors[:] = scores[is_own], ((scores - is_own) ** 2).cumsum(axis=1)[:, -1]
    return good, abs(scores.cumsum(axis=1)[:, -1] - 1).max() if good else 0.0


read_probabilities.call_steps = LOOP_STEPS


@kernel
def mark_top_hits(codes: Array, scores: Array, top: int, hits: Out) -> bool:
    """Mark the rows whose true class is among their `top`. In a tie, the later class is ahead.

    Returns whether all scores are finite.
    """
    good = True
    for i in range(len(codes)):
        row, code, ahead = scores[i], np.int64(codes[i]), 0
        own = row[U(code)]
        for c in range(len(row)):
            good &= row[c] - row[c] == 0
            ahead += int((row[c] > own) | ((row[c] == own) & (c > code)))
        hits[i] = ahead < top
    return good


@mark_top_hits.twin
def _mark_top_hits(codes: Array, scores: Array, top: int, hits: Out) -> bool:
    own = np.take_along_axis(scores, codes.astype(np.int64)[:, None], 1)
    is_later = np.arange(scores.shape[1]) > codes[:, None]
    hits[:] = ((scores > own) | ((scores == own) & is_later)).sum(axis=1) < top
    return bool(np.isfinite(scores).all())


mark_top_hits.call_steps = LOOP_STEPS


@kernel
def sum_in_bins(positive: Array, scores: Array, edges: Array, sums: Out) -> bool:
    """Add up the rows, the positives and the scores of each bin. A bin includes its upper edge.

    Returns whether all scores lie between 0 and 1.
    """
    good, bins = True, len(edges) - 1
    cuts = np.full(bins + WINDOW, np.iinfo(np.int64).max)
    for at in range(bins - 1):
        cuts[at] = sort_key(np.float64(edges[at + 1]))
    for i in range(len(scores)):
        score, at, left = np.float64(scores[i]), 0, bins
        good &= bool(score >= 0) & bool(score <= 1)
        key = sort_key(score)
        while left > WINDOW:
            half = left >> 1
            at, left = at + half * int(cuts[U(at + half - 1)] < key), left - half
        at += count_below(cuts, at, key, WINDOW)
        sums[0, U(at)] += 1
        sums[1, U(at)] += positive[i]
        sums[2, U(at)] += score
    if not good:
        sums[:] = 0
    return good


@sum_in_bins.twin
def _sum_in_bins(positive: Array, scores: Array, edges: Array, sums: Out) -> bool:
    if good := bool(((scores >= 0) & (scores <= 1)).all()):
        places = edges[1:-1].searchsorted(scores)
        sums += [np.bincount(places, each, len(edges) - 1) for each in (None, positive, scores)]
    return good


sum_in_bins.call_steps = LOOP_STEPS
