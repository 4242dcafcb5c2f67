"""Whole columns with an entry for each distinct score, or for each that bends a curve."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

# From the masses at consecutive scores: whether each point but the last is worth keeping.
Rule = Callable[[Array, Array], Array]
Values = Callable[[Segments, Any], list[Array]]


def turns(pos: Array, neg: Array) -> Array:
    """The next step differs from the one that led here."""
    return np.asarray((pos[:-1] != pos[1:]) | (neg[:-1] != neg[1:]))


def beside_positives(pos: Array, _: Array) -> Array:
    """Recall changes on the way to this point, or from it."""
    return np.asarray((pos[:-1] > 0) | (pos[1:] > 0))


def _piece(values: Values, rule: Rule | None, segment: Segments) -> tuple[list[Array], Array]:
    """The block's columns, and its first and last masses, by which its neighbours are judged."""
    kept: Any = slice(None)
    if rule is not None:
        marks = np.append(rule(segment.pos, segment.neg), True)
        marks[0] |= not segment.above.any()
        kept = np.flatnonzero(marks)
    return values(segment, kept), np.array([segment.pos[[0, -1]], segment.neg[[0, -1]]])


def columns_of(
    summary: Summary,
    values: Values,
    rule: Rule | None = None,
    origin: Sequence[float] = (),
    ascending: bool = False,
) -> list[Array]:
    """The columns that `values` gives for the kept points of each block, after their `origin`.

    They begin at the highest score, unless `ascending`. The first and last scores are always kept.
    """
    columns: list[Array] = []
    start = filled = int(bool(origin))
    step, previous = -1 if ascending else 1, None
    for piece, ends in summary.map(functools.partial(_piece, values, rule)):
        # Pages that ties leave unused are never touched, and cost nothing.
        columns = columns or [np.empty(summary.store.entries + 1, p.dtype)[::step] for p in piece]
        if rule is not None and previous is not None and filled > start + 1:
            filled -= not rule(*np.stack([previous[:, 1], ends[:, 0]], axis=1))[0]
        for column, part in zip(columns, piece, strict=True):
            column[filled : filled + len(part)] = part
        filled, previous = filled + len(piece[0]), ends
    for column, value in zip(columns, origin, strict=False):
        column[0] = value
    return [column[:filled][::step] for column in columns]
