"""Turn rows into sorted keys, and sorted keys into one entry per distinct score."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import sort_key
from fastroc.kernels.stats.sums import add

U = np.uint64


@kernel
def make_keys(scores: Array, flip: int, keys: Out) -> None:
    for i in range(len(scores)):
        keys[i] = sort_key(scores[i]) ^ flip


@make_keys.twin
def _make_keys(scores: Array, flip: int, keys: Out) -> None:
    keys[: len(scores)] = sort_key(scores) ^ flip


@kernel
def append_by_class(
    scores: Array,
    positive: Array,
    weights: Array | None,
    flip: int,
    keys: Out,
    masses: Out,
    front: int,
    back: int,
) -> tuple[int, int]:
    """Fill `keys[front:back]` with positives from the front and negatives from the back.

    Rows that weigh nothing are left out. Returns the new `front` and `back`.
    """
    for i in range(len(scores)):
        # Writing both ends is quicker than a branch that the processor cannot predict.
        keys[U(front)] = keys[U(back - 1)] = sort_key(scores[i]) ^ flip
        kept = True
        if weights is not None:
            masses[U(front)] = masses[U(back - 1)] = weights[i]
            kept = weights[i] > 0
        front += kept & positive[i]
        back -= kept & (not positive[i])
    return front, back


@kernel
def count_distinct(keys: Array) -> int:
    changes, later = 0, keys[1:]
    for i in range(len(later)):
        changes += keys[i] != later[i]
    return changes + (len(keys) > 0)


@count_distinct.twin
def _count_distinct(keys: Array) -> int:
    return int(np.count_nonzero(keys[1:] != keys[:-1])) + (len(keys) > 0)


@kernel
def tie_starts(keys: Array, starts: Out) -> None:
    """Store where each run of equal keys starts, and then the end."""
    found = U(1)
    starts[0] = 0
    for i in range(1, len(keys)):
        starts[found] = i
        found += U(keys[U(i)] != keys[U(i - 1)])
    starts[len(starts) - 1] = len(keys)


@kernel
def sum_between(values: Array, starts: Array, sums: Out) -> None:
    for k in range(len(sums)):
        total, lost = values[0] * 0, values[0] * 0
        for i in range(starts[k], starts[k + 1]):
            total, lost = add(total, lost, values[U(i)])
        sums[k] = total + lost


@kernel
def interleave(
    pos_keys: Array,
    pos_mass: Array | None,
    neg_keys: Array,
    neg_mass: Array | None,
    keys: Out,
    pos: Out,
    neg: Out,
) -> Any:
    """Merge two sorted classes into an entry per key, and return the number of entries.

    A class without masses has one row per key, and only such a class may repeat a key
    or be empty.
    """
    i = j = U(0)
    positives, negatives = U(len(pos_keys)), U(len(neg_keys))
    at, last = -1, 0
    pos_here = neg_here = pos.dtype.type(0)
    while i < positives or j < negatives:
        if i < positives and j < negatives:
            is_positive = pos_keys[i] <= neg_keys[j]
            key = min(pos_keys[i], neg_keys[j])
        else:
            is_positive = i < positives
            key = pos_keys[i] if is_positive else neg_keys[j]
        same = (key == last) & (at >= 0)
        at += not same
        more_pos = 1 if pos_mass is None else pos_mass[min(i, positives - U(1))]
        more_neg = 1 if neg_mass is None else neg_mass[min(j, negatives - U(1))]
        pos_here = pos_here * same + more_pos * is_positive
        neg_here = neg_here * same + more_neg * (not is_positive)
        keys[U(at)], pos[U(at)], neg[U(at)], last = key, pos_here, neg_here, key
        i += U(is_positive)
        j += U(not is_positive)
    return at + 1


@kernel
def append_if_plain(
    labels: Array,
    scores: Array,
    negative: float,
    positive: float,
    flip: int,
    keys: Out,
    front: int,
    back: int,
) -> int:
    """Check and append in one step. Returns the positives, or -1 for another label or a NaN."""
    first, plain = front, True
    for i in range(len(scores)):
        is_positive = labels[i] == positive
        plain &= (is_positive | (labels[i] == negative)) & (scores[i] == scores[i])
        keys[U(front)] = keys[U(back - 1)] = sort_key(scores[i]) ^ flip
        front += is_positive
        back -= not is_positive
    return front - first if plain else -1
