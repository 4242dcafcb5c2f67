"""The AUC of each of many groups. Rows carry their group's number, and their score's key."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.count.pairs import WINDOW, rounded_ratio, twice_ordered_pairs
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import sort_key

FEW = 32  # rows in the smaller class, up to which comparing every pair is quickest

U = np.uint64


@kernel
def deal_by_group(
    groups: Array, positive: Array, scores: Array, flip: int, counts: Out, dealt: Out
) -> None:
    """Order the scores' keys by group, positives first, and count each class. `counts` is zeros."""
    for row in range(len(groups)):
        counts[U(2) * U(groups[row]) + U(not positive[row])] += 1
    free, end = np.empty(len(counts), np.uint32), 0
    for side in range(len(counts)):
        free[side] = end
        end += counts[side]
    for row in range(len(groups)):
        cell = U(2) * U(groups[row]) + U(not positive[row])
        dealt[free[cell]] = sort_key(scores[row]) ^ flip
        free[cell] += 1


@kernel
def count_groups(counts: Array, dealt: Out, aucs: Out) -> None:
    """Each group's AUC, from what `deal_by_group` made. One class gives NaN."""
    largest = end = 0
    for group in range(len(aucs)):
        largest = max(largest, counts[2 * group] + counts[2 * group + 1])
    spare, starts = np.empty(largest + WINDOW, np.int64), np.empty(largest + 2, np.uint32)
    for group in range(len(aucs)):
        pos, neg = counts[2 * group], counts[2 * group + 1]
        own = dealt[end : end + pos + neg]
        end += pos + neg
        if pos <= min(neg, FEW):
            twice = _twice_below(own[:pos], own[pos:])
        elif neg <= FEW:
            twice = 2 * pos * neg - _twice_below(own[pos:], own[:pos])
        else:
            twice = twice_ordered_pairs(own, pos, spare, starts)
        aucs[group] = rounded_ratio(twice, 2 * pos * neg) if pos and neg else np.nan


@helper
def _twice_below(few: Array, many: Array) -> Any:
    total: Any = 0
    for i in range(len(few)):
        key = few[i]
        for j in range(len(many)):
            total += np.int64(key < many[j]) - np.int64(key > many[j])
    return total + len(few) * len(many)
