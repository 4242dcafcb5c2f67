"""One-pass looks at raw columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel


@kernel
def has_nan(values: Array) -> bool:
    found = False
    for i in range(len(values)):
        found |= values[i] != values[i]
    return found


@has_nan.twin
def _has_nan(values: Array) -> bool:
    return bool((values != values).any())


@kernel
def are_weights(values: Array) -> bool:
    """Whether all values are finite and not negative."""
    good = True
    for i in range(len(values)):
        good &= (values[i] >= 0) & (values[i] < np.inf)
    return good


@are_weights.twin
def _are_weights(values: Array) -> bool:
    return bool(((values >= 0) & (values < np.inf)).all())


@kernel
def are_shares(values: Array) -> bool:
    good = True
    for i in range(len(values)):
        good &= (values[i] >= 0) & (values[i] <= 1)
    return good


@are_shares.twin
def _are_shares(values: Array) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())


@kernel
def mark_first_label(labels: Array, marks: Out) -> Any:
    """Mark the rows that hold the first row's label.

    Returns the first row with another label (0 if none), or -1 if there is a third or a NaN.
    """
    first, other = labels[0], 0
    for i in range(len(labels)):
        if labels[i] != first:
            other = i
            break
    second, stray = labels[other], False
    for i in range(len(labels)):
        marks[i] = labels[i] == first
        stray |= (labels[i] != first) & (labels[i] != second)
    return -1 if stray else other


@mark_first_label.twin
def _mark_first_label(labels: Array, marks: Out) -> Any:
    other = np.equal(labels, labels[0], out=marks).argmin()
    return other if (marks | (labels == labels[other])).all() else -1


@kernel
def mark_first_text(letters: Array, marks: Out) -> int:
    """As `mark_first_label`, for labels that are rows of letters."""
    rows, width = letters.shape
    other = telling = 0  # a row with another text, and a place at which it differs
    for i in range(rows):
        for place in range(width):
            if letters[i, place] != letters[0, place]:
                other, telling = i, place
        if other:
            break
    stray = False
    for i in range(rows):
        is_first = letters[i, telling] == letters[0, telling]
        like = np.uint64(other * (not is_first))
        for place in range(width):
            stray |= letters[i, place] != letters[like, place]
        marks[i] = is_first
    return -1 if stray else other


@mark_first_text.twin
def _mark_first_text(letters: Array, marks: Out) -> int:
    other = int((letters == letters[0]).all(axis=1, out=marks).argmin())
    return other if (marks | (letters == letters[other]).all(axis=1)).all() else -1
