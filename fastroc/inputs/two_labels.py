"""Labels that are text, told apart without making a Python object of each."""

from __future__ import annotations

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.count.checks import mark_first_label, mark_first_text


def two_texts(labels: Array) -> tuple[Array, list[object]] | None:
    """Each row's place in a list of two texts; None if there are more, or anything but text."""
    if not len(labels):
        return None
    marks, other = np.empty(len(labels), bool), -1
    if labels.dtype.kind in "SU" and labels.itemsize:
        letters = np.ascontiguousarray(labels).view("u1" if labels.dtype.kind == "S" else "u4")
        other = mark_first_text(letters.reshape(len(labels), -1), marks)
    elif labels.dtype.kind == "O":  # often two objects, many times over: compare their addresses
        other = mark_first_label(np.frombuffer(labels.tobytes(), np.intp), marks)
    if other < 0 and labels.dtype.kind in "OT":
        other = _mark_by_value(labels, marks)
    texts = [labels.item(other), labels.item(0)]
    if other < 0 or not all(type(text) in (str, bytes) for text in texts):
        return None
    return (marks.view(np.uint8), texts) if other else (np.zeros(len(labels), np.uint8), texts[:1])


def _mark_by_value(labels: Array, marks: Array) -> int:
    """As `mark_first_label`."""
    try:
        other = int(np.equal(labels, labels[:1], out=marks).argmin())
        rest = labels.take(np.flatnonzero(~marks))
        return other if (rest == rest[:1]).all() else -1
    except (TypeError, ValueError):  # pandas' NA and arrays are neither equal nor unequal
        return -1
