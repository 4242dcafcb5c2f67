"""One-pass looks at raw columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel

U = np.uint64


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
        like = U(other * (not is_first))
        for place in range(width):
            stray |= letters[i, place] != letters[like, place]
        marks[i] = is_first
    if stray:
        marks[:] = False
    return -1 if stray else other


@mark_first_text.twin
def _mark_first_text(letters: Array, marks: Out) -> int:
    other = int((letters == letters[0]).all(axis=1, out=marks).argmin())
    if (marks | (letters == letters[other]).all(axis=1)).all():
        return other
    marks[:] = False
    return -1


@kernel
def mark_first_word(text: Array, marks: Out) -> int:
    """As `mark_first_label`, for labels that each end with a zero byte."""
    size = start = other = telling = 0
    while text[size]:
        size += 1
    size += 1
    while start < len(text) and text[start + telling] == text[telling]:
        telling += 1
        if telling == size:
            start, other, telling = start + size, other + 1, 0
    if start == len(text):
        marks[:] = True
        return 0 if other == len(marks) else -1
    other_size = 1
    while text[start + other_size - 1]:
        other_size += 1
    at, last, stray, longer = 0, len(text) - 1, False, max(size, other_size)
    for i in range(len(marks)):
        is_first = text[U(min(at + telling, last))] == text[telling]
        like, length = start * (not is_first), other_size + (size - other_size) * is_first
        for place in range(longer):  # a count that varied would be mispredicted
            own = min(place, length - 1)
            stray |= text[U(min(at + own, last))] != text[U(like + own)]
        marks[i] = is_first
        at += length
    return -1 if stray or at != len(text) else other
