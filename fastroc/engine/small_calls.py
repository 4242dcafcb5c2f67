"""Calls on a few plain rows, which skip the usual way in. None means: take that way after all."""

from __future__ import annotations

from fastroc.core.options import DEFAULTS, Options
from fastroc.figures import area
from fastroc.inputs.plain import NUMBERS, SCORES, plain_classes, plain_columns
from fastroc.kernels.count.pairs import small_auc
from fastroc.summary.builders import building, small
from fastroc.summary.summary import Summary


def auc(
    y_true: object, y_score: object, weights: object, data: object, options: Options
) -> float | None:
    if not _is_usual(options):
        return None
    if weights is not None:
        found = small.small_block([y_true, y_score, weights], data, options)
        return None if found is None else area.weighted_auc_of(found.block, found.total)
    columns = plain_columns([y_true, y_score], data, building.SAMPLE_FROM - 1)
    if columns is None or columns[1].dtype not in SCORES:
        return None
    labels, scores = columns
    higher = options.direction == "higher"
    if not (higher and options.pos_label is None and labels.dtype in NUMBERS):
        if (classes := plain_classes(labels, options.pos_label)) is None:
            return None
        labels = classes[0] if higher else ~classes[0]
    value = small_auc(labels, scores)
    return value if value == value else None


def summary(
    y_true: object, y_score: object, weights: object, data: object, options: Options
) -> Summary | None:
    given = [y_true, y_score] if weights is None else [y_true, y_score, weights]
    return small.small_summary(given, data, options) if _is_usual(options) else None


def _is_usual(options: Options) -> bool:
    """Whether all rows count as they are, and nobody waits to hear of the progress."""
    as_they_are = options.where is options.join is None and options.directions == ()
    return options is DEFAULTS or (
        as_they_are and not (options.relabels or callable(options.progress))
    )
