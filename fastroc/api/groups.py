"""An AUC for each group of rows: a day, a region, a user."""

from __future__ import annotations

import dataclasses
from typing import Unpack

from fastroc.api.quantile_keys import with_edges
from fastroc.core.docstrings import documented
from fastroc.core.options import Keywords, Options, require_flag
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.slices import dataset
from fastroc.engine.slices.dataset import KeyedRequest
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Scorer
from fastroc.figures.area import Auc
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.keys.names import named_keys
from fastroc.inputs.rows import SliceKey
from fastroc.inputs.source import Request, named_scores
from fastroc.results.groups import GroupAucs
from fastroc.summary.block import Mass
from fastroc.summary.summary import require_classes

__all__ = ["GroupAucs", "auc_by_group", "aucs_by_group"]


@documented
def auc_by_group(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    groups: ColumnLike,
    *,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> GroupAucs:
    """Return the exact AUC within each group, and the means over the groups.

    Parameters
    ----------
    groups
        A column of keys or its name; for several keys, `{name: column}` or a list of names.

    Raises
    ------
    InputError
        If a value or a key is missing, unless `missing="drop"`.

    Examples
    --------
    >>> by_user = fastroc.auc_by_group([0, 1, 0, 1], [1, 2, 4, 3], ["ann", "ann", "bo", "bo"])
    >>> by_user.table["auc"].to_pylist()
    [1.0, 0.0]
    """
    scores = {"y_score": y_score}
    return aucs_by_group(
        y_true, scores, groups, data=data, sample_weight=sample_weight, **keywords
    )["y_score"]


@documented
def aucs_by_group(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    groups: ColumnLike,
    *,
    overall: bool = False,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> dict[str, GroupAucs]:
    """Return `auc_by_group` for each of several scores, from one pass over the same rows.

    Parameters
    ----------
    groups
        A column of keys or its name; for several keys, `{name: column}` or a list of names.
    overall
        Whether each result's `overall` is to hold the `Roc` of all rows.

    Raises
    ------
    InputError
        If a value or a key is missing, unless `missing="drop"`.

    Examples
    --------
    >>> list(fastroc.aucs_by_group("label", ["new", "old"], "country", data=frame))
    ['new', 'old']
    """
    if (
        is_distributed(data)
        and isinstance(groups, list | tuple)
        and any(map(is_distributed, groups))
    ):
        groups = named_scores(groups, data)
    overall = require_flag("overall", overall)
    options, keys = Options.of(keywords), named_keys(groups, data)
    named = named_scores(scores, data, options, [y_true, sample_weight, *keys.values()])
    # A row without its key is in no group, but stays among all rows.
    role = SliceKey if options.missing == "drop" else str
    request = Request(
        y_true, named, sample_weight, list(with_edges(keys, data, options).values()), data
    )
    rows = dataset.read(KeyedRequest.of(request, [(role, "groups")] * len(keys)), options)
    summaries, job = rows.summaries() if overall else [], Job(len(named), [[Auc()] * len(named)])
    sliced = Scorer(rows, job).score(job, tuple(range(len(keys))))
    metadata = rows.shape.metadata
    results = GroupAucs._for_models(
        list(named), sliced, 0, list(keys), metadata, rows.shape.budget, summaries
    )
    if not (first := next(iter(results.values()))).rows:
        require_classes(dataclasses.replace(metadata, rows=0, dropped=first.dropped), Mass(0, 0))
    return results
