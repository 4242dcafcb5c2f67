"""The places to which the report's cut snaps, each with its true counts and a short name.

A cut is known by the key of the last score that it selects. Cut 0 selects nothing and has no key.
"""

from __future__ import annotations

import decimal
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.curves.points import Points
from fastroc.inputs.scale import LEAST_KEY, Scale
from fastroc.plots.score_ranges import Axis
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

# How far outside the axis, as a share of it, the page puts scores past it and the cut of no rows.
BEYOND, NOTHING = 0.015, 0.03
# Significant bits and the largest exponent, for the page to round a typed value as `Scale` does.
NARROW_FLOATS = {"bfloat16": (8, 127), "float16": (11, 15), "float32": (24, 127)}


def cut_numbers(scale: Scale, keys: Array, thresholds: Sequence[Any]) -> list[int]:
    """For each threshold, the cut that selects the most without reaching past it."""
    lasts = (scale.last_flagged(threshold, False) for threshold in thresholds)
    return [0 if last < LEAST_KEY else int(keys.searchsorted(last, "right")) for last in lasts]


def keys_reached(summary: Summary, thresholds: Sequence[Any]) -> Array:
    """The cuts that these thresholds make. In a sketch, they fall back to a bucket's end."""
    lasts = [summary.scale.last_flagged(threshold, False) for threshold in thresholds]
    points = tables_at(summary, np.array([last for last in lasts if last >= LEAST_KEY], np.int64))
    return np.asarray(points.keys[points.tp + points.fp > 0])


def tables_at(summary: Summary, keys: Array) -> Points:
    """The origin, then the table of all scores up to each key, which the summary need not hold."""
    tables = Points.of(Points.origin(summary), np.zeros(len(keys) + 1, np.int64))
    for reached, points in summary.map(functools.partial(_tables_in, keys)):
        for column, values in zip(tables, points, strict=True):
            column[1:][reached] = values  # a later block that a key reaches replaces this one
    return tables


def _tables_in(keys: Array, segment: Segments) -> tuple[Array, Points]:
    rows = segment.keys.searchsorted(keys, "right")
    return rows > 0, Points.of(segment, rows[rows > 0] - 1)


def listed_cuts(summary: Summary, keys: Array) -> dict[str, Any]:
    """From no rows to all. A cut's table holds from its `score` to just short of its `next`.

    `next` is None where it is the following cut's score, and for the last cut.
    """
    scale, tables = summary.scale, tables_at(summary, keys)
    scores, nexts = scale.scores(keys).tolist(), _next_scores(summary, keys)
    own = [_score_text(scale, score) for score in scores]
    short = map(functools.partial(_shortest, scale), own, nexts[1:])
    # The page subtracts whole counts. With weights, that would lose a small remainder's digits.
    cells = ("tp", "fp", "tn", "fn") if summary.metadata.weighted else ("tp", "fp")
    return {
        "text": [repr(scale.origin), *short],
        "score": [repr(scale.origin), *own],
        "next": [
            None if score == following else _score_text(scale, score)
            for score, following in zip(nexts, [*scores, None], strict=True)
        ],
        **{cell: getattr(tables, cell).tolist() for cell in cells},
        "whole": not scale.floats,
        "narrow": NARROW_FLOATS.get(scale.type),
        # No threshold lies beyond an infinite score.
        "strictOrigin": scale.origin in summary.score_range,
    }


def places_on(axis: Axis, scale: Scale, score_texts: Sequence[str]) -> list[float]:
    """Where each cut lies, from 0 at the axis's low end to 1 at its high end."""
    scores = map(float if scale.floats else int, score_texts[1:])
    origin = 1 + NOTHING if scale.flip else -NOTHING
    return [origin, *(round(axis.place(score, BEYOND), 5) for score in scores)]


def _next_scores(summary: Summary, keys: Array) -> list[Any]:
    """The first score left out by the origin and by each key. The last key leaves out none."""
    firsts = np.unique(np.concatenate([*summary.map(functools.partial(_firsts_after, keys))]))
    following = firsts[np.append(0, firsts.searchsorted(keys[:-1], "right"))]
    return [*summary.scale.scores(following).tolist(), None]


def _firsts_after(keys: Array, segment: Segments) -> Array:
    firsts = segment.keys if segment.block.firsts is None else segment.block.firsts
    rows = np.unique(np.append(0, firsts.searchsorted(keys, "right")))
    return np.asarray(firsts[rows[rows < len(firsts)]])


def _score_text(scale: Scale, score: object) -> str:
    """The shortest text that is read as this very score."""
    if scale.floats:
        # Text is read as a float64 first, and rounding twice can miss a narrower score.
        short = repr(float(str(scale.dtype.type(score))))
        return (short if scale.rounded(float(short)) == score else repr(score)).removesuffix(".0")
    return str(score)


def _shortest(scale: Scale, own: str, left_out: Any) -> str:
    """The threshold with the fewest digits that selects the score `own` but not `left_out`."""
    if not scale.floats or "inf" in own:  # rounding makes no integer shorter
        return own
    sign, rounding = (1, decimal.ROUND_FLOOR) if scale.flip else (-1, decimal.ROUND_CEILING)
    if left_out is not None and sign * left_out < 0 <= sign * float(own):
        return own if len(own) == 1 else "0"
    for digits in range(1, 17):
        value = float(decimal.Context(digits, rounding).create_decimal(own))
        if left_out is None or sign * scale.rounded(value) > sign * left_out:
            return min(own, repr(value).removesuffix(".0"), key=len)
    return own
