"""A figure for two classes, averaged over the columns or the rows of a score matrix."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array, ColumnLike
from fastroc.engine import multiclass
from fastroc.engine.columnwise import Columns
from fastroc.inputs.widening import widened
from fastroc.metrics.targets import Target, listed_labels, require_one_kind

AVERAGES = ("macro", "weighted", "micro", "samples")
STRIP_ROWS = 512
SUM_TOLERANCE = 1e-5  # scikit-learn's, so that the same rows pass

# Of the positive rows, the scores and the weights; None where it is undefined.
Figure = Callable[[Array, Array, Array | None, Options], float | None]


def require_shape(target: Target, scores: Array) -> None:
    width = target.codes.shape[1] if target.multilabel else len(target.classes)
    if scores.shape[1:] != (width,):
        raise InputError(
            f"y_score has shape {scores.shape}, but needs a column for each of {width} classes"
        )


def with_listed_classes(target: Target, labels: ColumnLike | None) -> Target:
    """`labels` may name more classes than the rows have."""
    if labels is None:
        return target
    listed = listed_labels(labels)
    require_one_kind(listed, "labels")
    if listed != sorted(set(listed)):
        raise InputError(Option("labels"), " must ascend, and name each class only once")
    target.require_among(listed)
    return Target(listed, target.recoded(listed))


def column_codes(target: Target, scores: Array, labels: ColumnLike | None) -> Target:
    """The target with a class for each column of `scores`, whose rows must be probabilities."""
    target = with_listed_classes(target, labels)
    require_shape(target, scores)
    sums = np.einsum("ij->i", scores) if scores.dtype == "f8" else scores.sum(axis=1)
    if any(abs(end - 1) > 1e-8 + SUM_TOLERANCE * end for end in (sums.min(), sums.max())):
        raise InputError(
            "the rows of y_score do not add up to 1: pass probabilities, or use "
            "fastroc.multiclass_auc, which takes any scores"
        )
    return target


def averaged(
    figure: Figure,
    undefined: Callable[[], float],
    target: Target,
    scores: Array,
    weights: Array | None,
    average: str | None,
) -> Any:
    """`undefined` gives the value of a part that has none, and warns on the caller's thread."""
    require_shape(target, scores)
    if average in ("micro", "samples"):
        marks = _indicators(target)
        scores = widened(scores, "y_score")[0]
        if average == "samples":
            rows = zip(marks, scores, strict=True)
            options = Options(threads=1)
            values = [figure(*row, None, options) for row in rows]
            return multiclass.mean(_filled(values, undefined), weights)
        repeated = None if weights is None else weights.repeat(scores.shape[1])
        value = figure(marks.reshape(-1), scores.reshape(-1), repeated, Options())
        return undefined() if value is None else value

    indicators = _by_column(target.rows_of(1)) if target.multilabel else None

    def positives(c: int) -> Array:
        return np.asarray(target.codes == c if indicators is None else indicators[c])

    masses = None
    if average == "weighted":
        masses = _positive_masses(target, weights)
        if not masses.any():
            return 0.0
    values = Columns.of_matrix(scores).map(
        lambda c, column, options: figure(positives(c), column, weights, options), Options()
    )
    each = _filled(values, undefined)
    return each if average is None else multiclass.mean(each, masses)


def _positive_masses(target: Target, weights: Array | None) -> Array:
    if not target.multilabel:
        return multiclass.class_masses(target.codes, len(target.classes), weights)
    if -1 in target.classes:
        raise InputError(Option("average", "weighted"), " needs indicators of 0 and 1, not -1")
    return np.array([multiclass.class_masses(c, 2, weights)[1] for c in target.rows_of(1).T])


def _indicators(target: Target) -> Array:
    if target.multilabel:
        return np.ascontiguousarray(target.rows_of(1))
    return np.asarray(target.codes[:, None] == np.arange(len(target.classes)))


def _by_column(marks: Array) -> Array:
    """The transpose, made from strips of rows that stay in the cache."""
    columns = np.empty(marks.shape[::-1], bool)
    for first in range(0, len(marks), STRIP_ROWS):
        columns[:, first : first + STRIP_ROWS] = marks[first : first + STRIP_ROWS].T
    return columns


def _filled(values: list[float | None], undefined: Callable[[], float]) -> Array:
    fill = undefined() if None in values else None
    return np.array([fill if value is None else value for value in values])
