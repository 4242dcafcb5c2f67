"""The places to which the report's cut snaps, each with its true counts and a short name."""

from __future__ import annotations

import decimal
import functools
import json
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.curves.points import points_at
from fastroc.figures.measures import COUNTS
from fastroc.inputs.scale import Scale
from fastroc.results.roc import Roc
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary
from fastroc.views.score_ranges import Axis, Cuts, scores_of

MOST_ROUND_CUTS = 500
MOST_BYTES = 290_000  # which leaves room for the rest of a model under 300 kB
# How far outside the axis, as a share of it, the page puts scores past it and the cut of no rows.
BEYOND, NOTHING = 0.015, 0.03
# Significant bits and the largest exponent, for the page to round a typed value as `Scale` does.
NARROW_FLOATS = {"bfloat16": (8, 127), "float16": (11, 15), "float32": (24, 127)}


def listed_cuts(roc: Roc, cuts: Cuts, axis: Axis) -> dict[str, Any]:
    """From no rows to all. A cut's table holds from its `score` to just short of its `next`.

    `next` is None where it is the following cut's score, and for the last cut.
    """
    scale, scores = roc._summary.scale, scores_of(roc, cuts)
    if roc.exact:
        # People type round numbers. Where thinning has lost the table of one, put it back.
        rounds = points_at(roc._summary, axis.round_scores(MOST_ROUND_CUTS), False)
        scores += scale.scores(rounds.keys[rounds.tp + rounds.fp > 0]).tolist()
    keys = np.unique(scale.keys(np.array(scores, scale.family)))
    scores, nexts = scale.scores(keys).tolist(), _next_scores(roc._summary, keys)
    tables = zip(COUNTS, cuts[1:], Cuts.at(roc, scores)[1:], strict=True)
    own = [_score_text(scale, score) for score in scores]
    places = (axis.place(float(text) if scale.floats else int(text), BEYOND) for text in own)
    short = map(functools.partial(_shortest, scale), own, nexts[1:])
    listed = {
        "text": [repr(scale.origin), *short],
        "score": [repr(scale.origin), *own],
        "next": [
            None if score == following else _score_text(scale, score)
            for score, following in zip(nexts, [*scores, None], strict=True)
        ],
        "place": [1 + NOTHING if scale.flip else -NOTHING, *(round(p, 5) for p in places)],
        **{name: [thinned.item(0), *column.tolist()] for name, thinned, column in tables},
        "whole": not scale.floats,
        "narrow": NARROW_FLOATS.get(scale.type),
        # No threshold lies beyond an infinite score.
        "strictOrigin": scale.origin in roc._summary.score_range,
    }
    if len(json.dumps(listed, separators=(",", ":"))) > MOST_BYTES:  # very long numbers
        return listed_cuts(roc, Cuts.of(roc, len(cuts.tp) * 3 // 4), axis)
    return listed


def _next_scores(summary: Summary, keys: Array) -> list[Any]:
    """The first score left out by the origin and by each key. The last key leaves out none."""
    firsts = np.unique(np.concatenate([*summary.map(functools.partial(_firsts_after, keys))]))
    following = firsts[np.append(0, firsts.searchsorted(keys[:-1], "right"))]
    return [*summary.scale.scores(following).tolist(), None]


def _firsts_after(keys: Array, span: Span) -> Array:
    firsts = span.keys if span.block.firsts is None else span.block.firsts
    rows = np.unique(np.append(0, firsts.searchsorted(keys, "right")))
    return np.asarray(firsts[rows[rows < len(firsts)]])


def _score_text(scale: Scale, score: Any) -> str:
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
