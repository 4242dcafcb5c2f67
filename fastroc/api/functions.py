"""From rows to a confusion table or a `Roc`.

Columns are arrays, or names looked up in `data`. The shared keywords are in `docs/guide.md`.
"""

from __future__ import annotations

import dataclasses
import functools
from typing import Unpack

from fastroc.core.docstrings import documented
from fastroc.core.options import (
    Keywords,
    Options,
    require_flag,
)
from fastroc.core.types import ColumnLike, DataLike
from fastroc.curves import counting
from fastroc.curves.confusion import Confusion
from fastroc.engine import device_calls, small_calls
from fastroc.engine.choice import distributed_job
from fastroc.inputs.scale import plain_threshold
from fastroc.inputs.source import Request, Source, named_scores
from fastroc.inputs.tensors import checked_on_device
from fastroc.results.roc import Roc
from fastroc.summary.builders import building
from fastroc.summary.metadata import Metadata


@documented
def confusion(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    threshold: float | str,
    *,
    strict: bool = False,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Confusion:
    """Return the confusion table when `score >= threshold` is predicted positive.

    It takes one pass over the rows, and no sort.

    Parameters
    ----------
    threshold
        A number, which is first rounded to the scores' float type; or one of the categories, if
        the scores are ordered categories.

    Raises
    ------
    InputError
        If the threshold is not one that scores can reach, a value is missing, the labels are more
        than two classes, or the columns differ in length.

    Examples
    --------
    >>> table = fastroc.confusion([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], 0.35)
    >>> table.tp, table.fp, table.recall
    (2, 1, 1.0)
    """
    options, threshold = Options.of(keywords), plain_threshold(threshold)
    strict = require_flag("strict", strict)
    rows = checked_on_device(y_true, y_score, sample_weight, options) if data is None else None
    if rows and (found := device_calls.confusion(rows, options, threshold, strict)) is not None:
        return found
    if (
        sample_weight is None
        and (few := small_calls.confusion([y_true, y_score], data, options, threshold, strict))
        is not None
    ):
        return few
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    options = request.settled(options)
    count = functools.partial(counting.count, threshold, strict, options.direction)
    source = distributed_job(request, options) or Source(request, options)
    counts = source.reduce(count, counting.Counts.merged, counting.NO_COUNTS)
    weighted = sample_weight is not None
    metadata = dataclasses.replace(Metadata.blank(options), labels=source.labels, weighted=weighted)
    return counting.confusion_of(counts, metadata, threshold, strict)


@documented
def roc(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    *,
    approximate: bool = False,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Roc:
    """Return a `Roc`, which answers any number of questions from one pass over the rows.

    Parameters
    ----------
    approximate
        Keep a sketch of at most 4 MiB, which gives sure bounds on the AUC, in place of the exact
        summary.

    Raises
    ------
    InputError
        If a value is missing, the labels are more than two classes, or the columns differ in
        length. Rows of one class are accepted; the figures that need both then raise.

    Examples
    --------
    >>> roc = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> roc.auc(), roc.threshold_for(max_fpr=0).threshold
    (0.75, 0.8)
    """
    options = Options.of(keywords)
    if (
        approximate is False
        and data is None
        and (rows := checked_on_device(y_true, y_score, sample_weight, options))
    ):
        return Roc(device_calls.summary(rows, options))
    if approximate is False and (
        few := small_calls.summary(y_true, y_score, sample_weight, data, options)
    ):
        return Roc(few)
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    return rocs_of(request, options, approximate)[0]


@documented
def rocs(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    *,
    approximate: bool = False,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> dict[str, Roc]:
    """Return `{name: Roc}` for several scores, from one pass over the same rows.

    A name in `scores` may be a pattern, such as "model_*". With `missing="drop"`, a row that is
    missing in one score is dropped for all, so that the results compare.

    Parameters
    ----------
    approximate
        Keep a sketch of at most 4 MiB for each score, in place of the exact summary.

    Raises
    ------
    InputError
        As `roc` does; and if a score is named twice, or a pattern matches no column.

    Examples
    --------
    >>> rows = {"y": [0, 0, 1, 1], "m_old": [1, 4, 3, 8], "m_new": [1, 2, 3, 8]}
    >>> {name: roc.auc() for name, roc in fastroc.rocs("y", "m_*", data=rows).items()}
    {'m_old': 0.75, 'm_new': 1.0}
    """
    options = Options.of(keywords)
    named = named_scores(scores, data, options, [y_true, sample_weight])
    request = Request(y_true, named, sample_weight, data=data)
    return dict(zip(named, rocs_of(request, options, approximate), strict=True))


def rocs_of(request: Request, options: Options, approximate: bool = False) -> list[Roc]:
    approximate = require_flag("approximate", approximate)
    if cluster := distributed_job(request, options):
        return list(map(Roc, cluster.summarise(approximate)))
    return list(map(Roc, building.summarise(Source(request, options), approximate)))
