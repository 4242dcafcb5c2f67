"""Calls on a few plain rows, which skip the usual way in. None means: take that way after all."""

from __future__ import annotations

from fastroc.core.options import DEFAULTS, Options
from fastroc.curves import counting
from fastroc.curves.confusion import Confusion
from fastroc.figures import area
from fastroc.inputs.plain import NUMBERS, SCORES, plain_classes, plain_columns
from fastroc.inputs.rows import Rows
from fastroc.kernels.count.checks import has_nan
from fastroc.kernels.count.pairs import small_auc
from fastroc.kernels.runtime.uncompiled import first_job, run_twin
from fastroc.summary.builders import building, small
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary

MOST_UNCOMPILED_ROWS = 1 << 25


def auc(
    y_true: object, y_score: object, weights: object, data: object, options: Options
) -> float | None:
    if not _is_usual(options):
        return None
    if weights is not None:
        found = small.small_block([y_true, y_score, weights], data, options)
        return None if found is None else area.weighted_auc_of(found.block, found.total)
    columns = plain_columns([y_true, y_score], data, building.SAMPLE_FROM - 1)
    if columns is None and options is DEFAULTS and first_job.is_next:
        return _without_the_compiler([y_true, y_score], data)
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


def _without_the_compiler(given: list[object], data: object) -> float | None:
    """numpy sorts millions of rows in far less time than the kernels take to compile."""
    columns = plain_columns(given, data, MOST_UNCOMPILED_ROWS)
    if columns is None or columns[0].dtype not in NUMBERS or columns[1].dtype not in SCORES:
        return None
    first_job.begin_job()
    if not first_job.takes(len(columns[0])):
        return None
    assert small_auc.numpy_twin
    value = run_twin(small_auc.numpy_twin, columns)
    return value if value == value else None


def summary(
    y_true: object, y_score: object, weights: object, data: object, options: Options
) -> Summary | None:
    given = [y_true, y_score] if weights is None else [y_true, y_score, weights]
    return small.small_summary(given, data, options) if _is_usual(options) else None


def confusion(
    given: list[object], data: object, options: Options, threshold: object, strict: bool
) -> Confusion | None:
    """`given` has the labels and the scores."""
    columns = plain_columns(given, data, building.SAMPLE_FROM - 1) if _is_usual(options) else None
    if columns is None or (scores := columns[1]).dtype.char not in "df" or has_nan(scores):
        return None
    if (classes := plain_classes(columns[0], options.pos_label)) is None:
        return None
    rows = Rows(classes[0], [scores], [small.TYPE_NAMES[scores.dtype.char]], None, [], [])
    counts = counting.count(threshold, strict, options.direction, rows)
    assert counts.scale
    return counting.confusion_of(counts, Metadata(counts.scale, classes[1]), threshold, strict)


def _is_usual(options: Options) -> bool:
    """Whether all rows count as they are, and nobody waits to hear of the progress."""
    as_they_are = options.where is options.join is None and options.directions == ()
    return options is DEFAULTS or (
        as_they_are and not (options.relabels or callable(options.progress))
    )
