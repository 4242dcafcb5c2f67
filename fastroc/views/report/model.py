"""One model's part of the report, as plain lists. Its size does not grow with the rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.results.roc import Roc
from fastroc.views import score_ranges
from fastroc.views.log_axis import LogAxis
from fastroc.views.report.cuts import listed_cuts
from fastroc.views.score_axis import number_text, tick_text
from fastroc.views.score_ranges import Cuts
from fastroc.views.words import class_names, plain_reason

MOST_DOTS = 600
MOST_CUTS, MOST_WEIGHTED_CUTS = 2400, 1500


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
            "ticks": [tick_text(tick - axis.offset) for tick in ticks],
            "ends": [number_text(axis.low), number_text(axis.high)],
            "log": isinstance(axis, LogAxis),
            "overflows": score_ranges.overflows(roc, axis),
        },
        # The share of positives that a perfect probability would have at each edge.
        "ideal": [float(edge) / scale for edge in edges]
        if score_ranges.are_probabilities(roc, scale)
        else None,
        "ranges": [mass.tolist() for mass in score_ranges.classes_in(roc, ticks)],
        "bars": [mass.tolist() for mass in score_ranges.classes_in(roc, edges)],
        "dots": _dots(roc, cuts, rows) if has_dots(roc) else None,
        "cuts": listed_cuts(roc, cuts, axis),
    }


def _figures(roc: Roc, level: float, weight_kind: str | None) -> dict[str, Any]:
    roc._summary.require_classes()
    if not roc.exact:
        why = "the scores were summarised approximately, so the AUC shows as its sure limits"
        return {"auc": roc.auc(), "bounds": roc.auc_bounds(), "interval": None, "noInterval": why}
    found = roc.overview(level, weight_kind=weight_kind)
    return {
        "auc": found.auc,
        "averagePrecision": found.average_precision,
        "interval": found.interval and [found.interval.low, found.interval.high],
        "noInterval": found.no_interval and plain_reason(found.no_interval),
    }


def _dots(roc: Roc, cuts: Cuts, rows: tuple[Array, Array] | None) -> list[list[int]]:
    """For each negative row, then for each positive, the first cut that selects it."""
    if rows is None:
        numbers = np.arange(1, len(cuts.tp))
        return [np.repeat(numbers, np.diff(mass)).tolist() for mass in (cuts.fp, cuts.tp)]
    positive, scores = rows
    number = {score: i for i, score in enumerate(score_ranges.scores_of(roc, cuts), 1)}
    return [[number[s] for s in scores[side].tolist()] for side in (~positive, positive)]
