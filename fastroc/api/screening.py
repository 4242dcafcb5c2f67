"""The AUCs of many score columns against one label column."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Unpack

import numpy as np

from fastroc.api.functions import rocs
from fastroc.api.tasks import Tasks, auc_of_roc, aucs_of_matrices
from fastroc.core.choices import Undefined
from fastroc.core.docstrings import documented
from fastroc.core.options import Keywords, Options, allows_nan, checked_max_fpr
from fastroc.core.types import Array, ColumnLike, DataLike
from fastroc.engine.choice import distributed_job
from fastroc.engine.columnwise import Columns, auc_of, classes_present
from fastroc.execution import costs
from fastroc.inputs.rows import check
from fastroc.inputs.source import Request, Source, named_scores
from fastroc.inputs.values import numbers_of
from fastroc.inputs.widening import widened
from fastroc.kernels.count.checks import has_nan


class _NeedsSummaries(Exception):
    """The columns cannot be scored one by one: a row missing in one is missing in all, say."""


@documented
def roc_aucs(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    *,
    max_fpr: float | None = None,
    undefined: Undefined = "raise",
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Array:
    """Return an array with the AUC of each score column, in the columns' order.

    Parameters
    ----------
    y_true
        One column of labels for all the scores. Or, for many tasks, a column of labels for each
        score column: a matrix, a frame, or a list of names in `data`. `missing="drop"` then acts
        on each task alone; with one column of labels, it drops a row for all the scores.
    max_fpr
        Take the standardised area up to this false positive rate, as `roc_auc` does.
    undefined
        "nan" gives NaN for a task that lacks a class, which otherwise raises.

    Raises
    ------
    InputError
        As `roc_auc` does for any of the columns; and if labels and scores differ in width.

    Examples
    --------
    >>> fastroc.roc_aucs([0, 0, 1, 1], {"old": [1, 4, 3, 8], "new": [1, 2, 3, 8]}).tolist()
    [0.75, 1.0]
    >>> tasks = [[0, 1], [1, None], [1, 0]]
    >>> fastroc.roc_aucs(tasks, [[0.2, 0.9], [0.1, 0.5], [0.7, 0.3]], missing="drop").tolist()
    [0.5, 1.0]
    """
    options = Options.of(keywords)
    if max_fpr is not None:
        max_fpr = checked_max_fpr(max_fpr)
    is_plain, has_nans = max_fpr is sample_weight is data is None, allows_nan(undefined)
    if is_plain and (aucs := aucs_of_matrices(y_true, scores, options, has_nans)) is not None:
        return aucs
    if many := Tasks.of(y_true, scores, data, options):
        return np.array(many.aucs(many.summaries(sample_weight, data, options), max_fpr, has_nans))
    named = named_scores(scores, data, options, [y_true, sample_weight])
    request = Request(y_true, named, sample_weight, data=data)
    if not (
        options.where or options.directions or options.relabels or distributed_job(request, options)
    ):
        try:
            return _one_by_one(Source(request, options), scores, max_fpr)
        except _NeedsSummaries:
            pass
    each = rocs(y_true, named, data=data, sample_weight=sample_weight, **keywords)
    return np.array([auc_of_roc(roc, max_fpr, has_nans) for roc in each.values()])


def _one_by_one(source: Source, scores: ColumnLike, max_fpr: float | None) -> Array:
    if not source.parts or (source.rows or 0) * costs.COLUMN_ROW > source.budget.room:
        raise _NeedsSummaries
    positive, weights = _labels_and_weights(source)

    def score(_: int, column: Array, options: Options) -> float:
        if column.dtype.kind == "f" and has_nan(column):
            raise _NeedsSummaries
        return auc_of(positive, column, weights, options, max_fpr)

    if type(scores) is np.ndarray and scores.ndim == 2 and scores.dtype.kind in "biuf":
        columns = Columns.of_matrix(scores)
    else:
        columns = Columns(len(source.titles.scores), len(positive), lambda n: _read(source, n))
    return np.array(columns.map(score, source.options))


def _labels_and_weights(source: Source) -> tuple[Array, Array | None]:
    count, titles = len(source.titles.scores), source.titles._replace(scores=())
    batches = []
    for part in source.parts or []:
        batches.append(check(part._replace(numbers=part.numbers[count:]), titles, source.options))
        source.note_labels(batches[-1].labels)
    positive = np.concatenate([batch.positive for batch in batches])
    pieces = [batch.weights for batch in batches if batch.weights is not None]
    weights = np.concatenate(pieces) if pieces else None
    if any(batch.dropped for batch in batches) or not all(classes_present(positive, weights)):
        raise _NeedsSummaries
    return positive, weights


def _read(source: Source, numbers: range) -> Iterator[Array]:
    for number in numbers:
        title, pieces = source.titles.scores[number], []
        for part in source.parts or []:
            if hasattr(part.numbers[number], "dictionary"):  # its categories may have an order
                raise _NeedsSummaries
            values = numbers_of(part.numbers[number], title)
            pieces.append(widened(values.data, title)[0])
            gaps = values.absent is not None and values.absent.any()
            if gaps or pieces[-1].dtype != pieces[0].dtype:
                raise _NeedsSummaries
        yield np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
