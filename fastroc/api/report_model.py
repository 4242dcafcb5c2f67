"""One model's part of the report, as plain lists. Its size does not grow with the rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.analysis.measures import COUNTS
from fastroc.analysis.points import score_range
from fastroc.api import score_ranges
from fastroc.api.roc import Roc
from fastroc.api.score_ranges import Cuts
from fastroc.errors import InputError
from fastroc.inputs.scale import Scale
from fastroc.kernels.jit import Array
from fastroc.views.score_axis import ScoreAxis, number_text
from fastroc.views.words import class_names

MOST_DOTS = 600
# With the longest possible numbers, these many cuts stay under 300 kB.
MOST_CUTS, MOST_WEIGHTED_CUTS, MOST_ROUND_CUTS = 2400, 1500, 500
# How far outside the axis, as a share of it, the page puts scores past it and the cut of no rows.
BEYOND, NOTHING = 0.015, 0.03


def has_dots(roc: Roc) -> bool:
    return roc.rows <= MOST_DOTS and roc.exact and not roc.weighted


def model_of(
    name: str,
    roc: Roc,
    rows: tuple[Array, Array] | None,
    *,
    scale: float,
    level: float,
    weight_kind: str | None,
    label_column: str | None,
) -> dict[str, Any]:
    """`rows`, the labels and the scores, lets a dot stand for the same row in every model."""
    figures = _figures(roc, level, weight_kind)
    cuts = Cuts.of(roc, MOST_WEIGHTED_CUTS if roc.weighted else MOST_CUTS)
    axis = score_ranges.axis_of(roc, cuts, scale)
    ticks, edges = axis.ticks(), axis.edges(score_ranges.bars_for(roc))
    return {
        "name": name,
        "classes": class_names(roc.classes, label_column),
        "higher": roc.direction == "higher",
        "weighted": roc.weighted,
        "exact": roc.exact,
        "rows": roc.rows,
        "dropped": roc.dropped,
        **figures,
        "axis": {
            "title": axis.title,
            "ticks": [_tick_text(tick - axis.offset) for tick in ticks],
            "ends": [number_text(axis.low), number_text(axis.high)],
            "overflows": score_ranges.overflows(roc, axis),
        },
        # The share of positives that a perfect probability would have at the ends of the axis.
        "ideal": [float(end) / scale for end in axis[:2]]
        if score_ranges.are_probabilities(roc, scale)
        else None,
        "ranges": [mass.tolist() for mass in score_ranges.classes_in(roc, ticks)],
        "bars": [mass.tolist() for mass in score_ranges.classes_in(roc, edges)],
        "dots": _dots(roc, cuts, rows) if has_dots(roc) else None,
        "cuts": _listed_cuts(roc, cuts, axis),
    }


def _tick_text(tick: Any) -> str:
    plain, short = number_text(tick), np.format_float_scientific(float(tick), trim="-")
    return plain if len(plain) <= max(7, len(short)) else short


def _figures(roc: Roc, level: float, weight_kind: str | None) -> dict[str, Any]:
    roc._summary.require_classes()
    if not roc.exact:
        why = "an approximate summary gives sure limits for the AUC instead"
        return {"auc": roc.auc(), "bounds": roc.auc_bounds(), "interval": None, "noInterval": why}
    found = roc.overview(level, weight_kind=weight_kind)
    reason: InputError | None = found.no_interval
    return {
        "auc": found.auc,
        "averagePrecision": found.average_precision,
        "interval": found.interval and [found.interval.low, found.interval.high],
        "noInterval": reason and str(reason),
    }


def _dots(roc: Roc, cuts: Cuts, rows: tuple[Array, Array] | None) -> list[list[int]]:
    """For each negative row, then for each positive, the first cut that selects it."""
    if rows is None:
        numbers = np.arange(1, len(cuts.tp))
        return [np.repeat(numbers, np.diff(mass)).tolist() for mass in (cuts.fp, cuts.tp)]
    positive, scores = rows
    number = {score: i for i, score in enumerate(score_ranges.scores_of(roc, cuts), 1)}
    return [[number[s] for s in scores[side].tolist()] for side in (~positive, positive)]


def _cut_text(scale: Scale, score: Any) -> str:
    """The shortest text that gives the same table."""
    if scale.floats:
        # Text is read as a float64 first, and rounding twice can miss a narrower score.
        short = repr(float(str(scale.dtype.type(score))))
        return (short if scale.rounded(float(short)) == score else repr(score)).removesuffix(".0")
    return str(score)


def _listed_cuts(roc: Roc, cuts: Cuts, axis: ScoreAxis) -> dict[str, Any]:
    """The places to which the page's cut snaps, from no rows to all, each with its true counts."""
    scale, scores = roc._summary.scale, score_ranges.scores_of(roc, cuts)
    origin, *tables = zip(*(column.tolist() for column in cuts[1:]), strict=True)
    listed = [(s, _cut_text(scale, s), table) for s, table in zip(scores, tables, strict=True)]
    if roc.exact:
        # People type round numbers. Where thinning has lost the table of one, put it back.
        texts = [number_text(edge) for edge in axis.edges(MOST_ROUND_CUTS)]
        texts = [text for text in texts if scale.floats or text.lstrip("-").isdigit()]
        values = [scale.rounded(text) if scale.floats else int(text) for text in texts]
        found = zip(*(column.tolist() for column in Cuts.at(roc, values)[1:]), strict=True)
        known = {origin, *tables}
        # Of round numbers with the same table, the most positive stays: the others snap to it.
        rounds = list(zip(values, texts, found, strict=True))[:: 1 if scale.flip else -1]
        listed += {cut[2]: cut for cut in rounds if cut[2] not in known}.values()
        listed.sort(key=lambda cut: cut[0], reverse=bool(scale.flip))
    places = [axis.place(float(text) if scale.floats else s, BEYOND) for s, text, _ in listed]
    counts = zip(origin, *(table for *_, table in listed), strict=True)
    return {
        "text": [repr(scale.origin), *(text for _, text, _ in listed)],
        "place": [1 + NOTHING if scale.flip else -NOTHING, *(round(p, 5) for p in places)],
        **dict(zip(COUNTS, counts, strict=True)),
        "whole": not scale.floats,
        # No threshold lies beyond an infinite score.
        "strictOrigin": scale.origin in score_range(roc._summary),
    }
