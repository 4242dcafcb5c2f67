"""One model's part of the report, as plain lists. Its size does not grow with the rows."""

from __future__ import annotations

import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.plots import score_ranges
from fastroc.plots.log_axis import LogAxis
from fastroc.plots.score_axis import number_text, tick_text
from fastroc.plots.score_ranges import Axis, Cuts
from fastroc.plots.words import class_names
from fastroc.results.roc import Roc
from fastroc.views.report import cuts
from fastroc.views.report.detail import Detail
from fastroc.views.report.targets import target_keys

MOST_DOTS = 600
MOST_BYTES = 290_000  # which leaves room for the rest of a model under 300 kB


class Settings(NamedTuple):
    """What all models of a page share."""

    scale: float
    threshold: float | str | None
    label_column: str | None


def has_dots(roc: Roc) -> bool:
    return roc.rows <= MOST_DOTS and roc.exact and not roc.weighted


def model_of(
    roc: Roc, rows: tuple[Array, Array] | None, settings: Settings, detail: Detail
) -> tuple[dict[str, Any], Array]:
    """The model's data, and the keys of its cuts.

    `rows`, the labels and the scores, lets a dot stand for the same row in every model.
    """
    scale = roc._summary.scale
    if settings.threshold is not None:
        settings = settings._replace(threshold=scale.rank(settings.threshold))
    probabilities = score_ranges.are_probabilities(roc, settings.scale)
    roc = Roc(roc._summary.ranked())
    keys, listed = _cuts_and_axes(roc, settings, detail, probabilities)
    dots = has_dots(roc) and len(keys) == len(roc.curve().thresholds) - 1
    model = {
        "classes": class_names(roc.classes, settings.label_column),
        "higher": roc.direction == "higher",
        "weighted": roc.weighted,
        "exact": roc.exact,
        "rows": roc.rows,
        "dropped": roc.dropped,
        "filtered": roc.filtered,
        "probabilities": probabilities,
        "categories": scale.categories and list(map(str, scale.categories)),
        "hasDots": dots,
        "dots": _dots(roc, keys, *rows) if rows and dots else None,
        **listed,
    }
    return model, keys


def _cuts_and_axes(
    roc: Roc, settings: Settings, detail: Detail, probabilities: bool
) -> tuple[Array, dict[str, Any]]:
    summary, scale = roc._summary, roc._summary.scale
    thinned = Cuts.of(roc, detail.along_curve)
    axes = score_ranges.axes_of(roc, thinned, settings.scale)
    bars = [axis.edges(min(detail.bars, score_ranges.bars_for(roc))) for axis in axes]
    # People type round numbers, and the charts' ranges are counted between cuts.
    thresholds: list[Any] = [*axes[0].round_scores(detail.round_scores)]
    for axis, edges in zip(axes, bars, strict=True):
        thresholds += [*_ranges(axis), *edges]
    if settings.threshold is not None:
        thresholds.append(settings.threshold)
    kinds = [
        scale.keys(np.array(score_ranges.scores_of(roc, thinned), scale.family)),
        cuts.keys_reached(summary, thresholds),
        target_keys(summary, detail.targets),
    ]
    keys = np.unique(np.concatenate(kinds))
    listed = cuts.listed_cuts(summary, keys)
    found = {
        "cuts": listed,
        "axes": [
            _axis(roc, axis, edges, keys, settings.scale if probabilities else None)
            | {"place": cuts.places_on(axis, scale, listed["score"])}
            for axis, edges in zip(axes, bars, strict=True)
        ],
    }
    if len(json.dumps(found, separators=(",", ":"))) > MOST_BYTES:  # very long numbers
        return _cuts_and_axes(
            roc, settings, detail._replace(along_curve=len(thinned.tp) * 3 // 4), probabilities
        )
    return keys, found


def _ranges(axis: Axis) -> list[Fraction]:
    """The validation chart's edges. A power of ten is too wide a range, if there are few."""
    return axis.edges(12) if isinstance(axis, LogAxis) else axis.ticks()


def _axis(
    roc: Roc, axis: Axis, edges: Sequence[Fraction], keys: Array, certainty: float | None
) -> dict[str, Any]:
    def cuts_at(edges: Sequence[Fraction]) -> list[int]:
        """The cut at each edge. The end ranges take the scores beyond them."""
        low, high = (len(keys), 0) if roc.direction == "higher" else (0, len(keys))
        return [low, *cuts.cut_numbers(roc._summary.scale, keys, edges[1:-1]), high]

    return {
        "title": axis.title,
        "ticks": [tick_text(tick - axis.offset) for tick in axis.ticks()],
        "ends": [number_text(axis.low), number_text(axis.high)],
        "log": isinstance(axis, LogAxis),
        "overflows": score_ranges.overflows(roc, axis),
        # The share of positives that a perfect probability would have at each edge.
        "ideal": [float(edge) / certainty for edge in edges] if certainty else None,
        "ranges": cuts_at(_ranges(axis)),
        "bars": cuts_at(edges),
    }


def _dots(roc: Roc, keys: Array, positive: Array, scores: Array) -> list[list[int]]:
    """For each negative row, then for each positive, the first cut that selects it."""
    firsts = keys.searchsorted(roc._summary.scale.keys(scores)) + 1
    return [firsts[side].tolist() for side in (~positive, positive)]
