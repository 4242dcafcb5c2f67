"""Labels that are text, told apart without a look-up for each."""

from __future__ import annotations

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.count.checks import mark_first_label, mark_first_text, mark_first_word
from fastroc.kernels.count.labels import MOST_TEXTS, number_texts

JOINED_FROM = 1 << 17  # rows, below which the gain does not pay for the compiler
NUMBERED_FROM = 256  # rows, below which a dict is as quick
STRIP = 4096  # objects that stay in the cache between being listed and being read


def two_texts(labels: Array) -> tuple[Array, list[object]] | None:
    """Each row's place in a list of two texts; None if there are more, or anything but text."""
    if not len(labels):
        return None
    marks, other = np.empty(len(labels), bool), -1
    if labels.dtype.kind in "SU" and labels.itemsize:
        other = mark_first_text(_letters(labels), marks)
    elif labels.dtype.kind == "O" and len(set(map(id, labels[:16]))) <= 2:
        # It may be two objects, many times over: compare their addresses.
        other = mark_first_label(np.frombuffer(labels.tobytes(), np.intp), marks)
    if other < 0 and labels.dtype.kind in "OT" and len(labels) >= JOINED_FROM:
        other = _mark_joined(labels, marks)
    texts = [labels.item(other), labels.item(0)]
    if other < 0 or not all(type(text) in (str, bytes) for text in texts):
        return None
    return (marks.view(np.uint8), texts) if other else (np.zeros(len(labels), np.uint8), texts[:1])


def few_texts(labels: Array) -> tuple[Array, list[object]] | None:
    """As `two_texts`, for up to some thousands of texts in many rows of one of numpy's types."""
    if labels.dtype.kind not in "SU" or not labels.itemsize or len(labels) < NUMBERED_FROM:
        return None
    codes, firsts = np.empty(len(labels), np.int32), np.empty(MOST_TEXTS, np.int64)
    count = number_texts(_letters(labels), codes, firsts)
    return None if count < 0 else (codes, labels[firsts[:count]].tolist())


def _letters(labels: Array) -> Array:
    flat = np.ascontiguousarray(labels).view("u1" if labels.dtype.kind == "S" else "u4")
    return flat.reshape(len(labels), -1)


def _mark_joined(labels: Array, marks: Array) -> int:
    """Joining strings is the quickest way that Python has to look at each."""
    strips = (labels[start : start + STRIP].tolist() for start in range(0, len(labels), STRIP))
    try:
        text = "\0".join([*map("\0".join, strips), ""]).encode(errors="surrogatepass")
    except TypeError:  # not all are strings
        return -1
    return mark_first_word(np.frombuffer(text, np.uint8), marks)
