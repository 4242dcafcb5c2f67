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
def deal_lanes(
    labels: Array, scores: Array, ignored: float, drops: bool, flip: int, counts: Out, dealt: Out
) -> tuple[bool, bool, bool]:
    """As `deal_by_group`, where each row of two matrices is a group, and 1 is the positive label.

    Cells with the label `ignored` are left out, and with `drops` so are those with a NaN. `dealt`
    has a spare place. Returns whether there was a label 0, a label -1, and anything unusual.
    """
    has_zero = has_minus = is_odd = False
    end, spare = 0, len(dealt) - 1
    for lane in range(len(labels)):
        marks, own, pos, neg = labels[lane], scores[lane], 0, 0
        for i in range(len(marks)):
            label = np.float64(marks[i])
            is_wanted, is_whole = bool(label != ignored), (label == label) & (own[i] == own[i])
            is_zero, is_minus = is_wanted & (label == 0), is_wanted & (label == -1)
            is_known = (label == 1) | is_zero | is_minus | (label != label)
            has_zero, has_minus = has_zero | is_zero, has_minus | is_minus
            is_odd |= is_wanted & (not (is_known & (is_whole | drops)))
            pos += int(is_wanted & is_whole & (label == 1))
            neg += int(is_wanted & is_whole & (label != 1))
        counts[2 * lane], counts[2 * lane + 1] = pos, neg
        next_pos, next_neg, end = end, end + pos, end + pos + neg
        for i in range(len(marks)):
            label = np.float64(marks[i])
            is_kept = (label != ignored) & (label == label) & (own[i] == own[i])
            up, down = int(is_kept & (label == 1)), int(is_kept & (label != 1))
            at = spare + ((next_pos - spare) & -up) + ((next_neg - spare) & -down)
            dealt[U(at)] = sort_key(own[i]) ^ flip
            next_pos, next_neg = next_pos + up, next_neg + down
    return has_zero, has_minus, is_odd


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
