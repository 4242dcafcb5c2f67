"""Turn labels into small whole numbers, and count those by using them as places in a table."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import prefetch
from fastroc.kernels.runtime.uncompiled import LOOP_STEPS
from fastroc.kernels.stats.sums import add

STRIP = 256
TEXT_BITS = 12
MOST_TEXTS = 1 << (TEXT_BITS - 1)  # so that half of the slots stay free

U = np.uint64


@kernel
def mark_labels(labels: Array, is_seen: Out, narrow: Out) -> int:
    """Mark the labels that occur, and copy them to `narrow`.

    Returns one more than the greatest, or 0 if one is not a place in `is_seen`.
    """
    most = U(0)
    for first in range(0, len(labels), STRIP):
        strip, copy = labels[first : first + STRIP], narrow[first:]
        for i in range(len(strip)):
            most = max(most, U(np.int64(strip[i])))
        if most >= U(len(is_seen)):
            return 0
        for i in range(len(strip)):
            prefetch(labels, first + 2 * STRIP + i)
            is_seen[U(strip[i])], copy[i] = True, strip[i]
    return int(most) + 1


@mark_labels.twin
def _mark_labels(labels: Array, is_seen: Out, narrow: Out) -> int:
    if labels.min() < 0 or labels.max() >= len(is_seen):
        return 0
    is_seen[labels], narrow[:] = True, labels
    return int(labels.max()) + 1


@kernel
def as_small_wholes(labels: Array, wholes: Out) -> bool:
    """Copy floats to 16-bit integers, and say whether all are whole and at least 0."""
    fits = True
    for i in range(len(labels)):
        label = labels[i]
        wholes[i] = label if (label >= 0) & (label < 32767) else 0
        fits &= wholes[i] == label
    return fits


@as_small_wholes.twin
def _as_small_wholes(labels: Array, wholes: Out) -> bool:
    wholes[:] = np.where((labels >= 0) & (labels < 32767), labels, 0)
    return bool((wholes == labels).all())


@kernel
def number_texts(letters: Array, codes: Out, firsts: Out) -> int:
    """Number the rows of letters as they first appear, and note those rows in `firsts`.

    Returns how many differ, or -1 if `firsts` has no room for them.
    """
    rows, width = letters.shape
    slots, count = np.full(1 << TEXT_BITS, -1, np.int32), 0
    for i in range(rows):
        mixed = U(0)
        for place in range(width):
            mixed = (mixed << U(5)) + mixed + U(letters[i, place])
        slot = mixed * U(0x9E3779B97F4A7C15) >> U(64 - TEXT_BITS)
        while slots[slot] >= 0 and _differ(letters, i, firsts[U(slots[slot])]):
            slot = (slot + U(1)) & U(len(slots) - 1)
        if slots[slot] < 0:
            if count == len(firsts):
                return -1
            slots[slot], firsts[count] = count, i
            count += 1
        codes[i] = slots[slot]
    return count


@helper
def _differ(letters: Array, row: int, other: int) -> bool:
    differ = False
    for place in range(letters.shape[1]):
        differ |= letters[U(row), place] != letters[U(other), place]
    return differ


@kernel
def count_label_pairs(truth: Array, predicted: Array, cells: Out) -> bool:
    """Count the rows of each two labels. False if one is not a place in the square `cells`."""
    side, flat, places = U(len(cells)), cells.reshape(-1), np.empty(STRIP, np.uint64)
    for first in range(0, len(truth), STRIP):
        rows, columns, most = truth[first : first + STRIP], predicted[first:], U(0)
        for i in range(len(rows)):
            row, column = U(np.int64(rows[i])), U(np.int64(columns[i]))
            places[i], most = row * side + column, max(most, row, column)
        if most >= side:
            return False
        for i in range(len(rows)):
            prefetch(truth, first + 2 * STRIP + i)
            prefetch(predicted, first + 2 * STRIP + i)
            flat[places[i]] += 1
    return True


@count_label_pairs.twin
def _count_label_pairs(truth: Array, predicted: Array, cells: Out) -> bool:
    both = np.array([truth, predicted], np.int64)
    if fits := bool(both.min() >= 0 and both.max() < len(cells)):
        cells += np.bincount(both[0] * len(cells) + both[1], None, cells.size).reshape(cells.shape)
    return fits


count_label_pairs.call_steps = LOOP_STEPS


@kernel
def weigh_label_pairs(truth: Array, predicted: Array, weights: Array, sums: Out) -> None:
    """Add each weight to `sums[true label, predicted label]`, a total and its loss."""
    for i in range(len(truth)):
        row, column = U(truth[i]), U(predicted[i])
        sums[row, column, 0], sums[row, column, 1] = add(
            sums[row, column, 0], sums[row, column, 1], weights[i]
        )


@kernel
def sum_margins(cells: Array, masses: Array, labels: Out, margins: Out) -> int:
    """List the labels that have rows in `cells`, and return how many they are.

    For each, `margins` gets its mass on the diagonal, in its row and in its column. It is zeros.
    """
    side, count = len(cells), 0
    is_seen = np.zeros(side, np.bool_)
    for row in range(side):
        rows, total = 0, masses[0, 0] * 0
        for column in range(side):
            rows += cells[row, column]
        if rows:
            for column in range(side):
                is_seen[column] |= cells[row, column] > 0
                margins[2, column] += masses[row, column]
                total += masses[row, column]
            is_seen[row], margins[0, row], margins[1, row] = True, masses[row, row], total
    for label in range(side):
        if is_seen[label]:
            labels[count] = label
            for kind in range(3):
                margins[kind, count] = margins[kind, label]
            count += 1
    return count


@sum_margins.twin
def _sum_margins(cells: Array, masses: Array, labels: Out, margins: Out) -> int:
    seen = np.flatnonzero(cells.any(axis=0) | cells.any(axis=1))
    margins[:] = masses.diagonal(), masses.cumsum(axis=1)[:, -1], masses.cumsum(axis=0)[-1]
    labels[: len(seen)], margins[:, : len(seen)] = seen, margins[:, seen]
    return len(seen)


@kernel
def sum_indicators(truth: Array, predicted: Array, weights: Array | None, margins: Out) -> None:
    """For each column of two bool matrices, add its mass in both and then in each."""
    for row in range(len(truth)):
        weight = 1 if weights is None else weights[row]
        for column in range(truth.shape[1]):
            is_true, is_predicted = truth[row, column], predicted[row, column]
            margins[0, column] += weight * (is_true & is_predicted)
            margins[1, column] += weight * is_true
            margins[2, column] += weight * is_predicted
