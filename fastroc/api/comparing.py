"""Is one model better than another? `docs/uncertainty.md` has the definitions."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from fastroc.core.choices import AucRule, TestedFigure, TestMethod, WeightKind
from fastroc.core.docstrings import documented, documented_with
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import Keywords, Options, require_share
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.slices import dataset
from fastroc.engine.slices.dataset import KeyedRequest
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.inference.intervals import Unpaired
from fastroc.inputs.source import Request, named_scores
from fastroc.results.comparison import (
    TEST_PARAMETERS,
    Comparison,
    checked_interval,
    figure_of,
    pairs_of,
    resampling_of,
)
from fastroc.results.differences import UNPAIRED_TEST, comparisons
from fastroc.results.roc import Roc, summaries_of

__all__ = ["Comparison", "clustered_auc_interval", "compare", "compare_unpaired", "paired"]


def _comparison(
    request: Request, cluster: ColumnLike | None, options: Options, copy: bool = False
) -> Comparison:
    if cluster is not None:
        request = KeyedRequest.of(request._replace(keys=[cluster]), [(str, "cluster")])
    return Comparison(dataset.read(request, options, copy), list(request.scores))


@documented
def paired(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    *,
    cluster: ColumnLike | None = None,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Comparison:
    """Return a `Comparison`: the rows are read once, for each score's `Roc` and any tests.

    Raises
    ------
    InputError
        If the columns cannot be used, or there are no rows.

    Examples
    --------
    >>> list(fastroc.paired("label", ["new", "old"], data=frame).rocs)
    ['new', 'old']
    """
    options = Options.of(keywords)
    named = named_scores(scores, data, options, [y_true, sample_weight, cluster])
    return _comparison(
        Request(y_true, named, sample_weight, data=data), cluster, options, copy=True
    )


@documented_with(TEST_PARAMETERS)
def compare(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    *,
    baseline: str | None = None,
    level: float = 0.95,
    cluster: ColumnLike | None = None,
    figure: TestedFigure = "auc",
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    standardize: bool = False,
    method: TestMethod | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> pa.Table:
    """Return tests of the differences between scores of the same rows: `model` less `other`.

    The table has a row for each pair, with the difference, its interval, its p-value before
    and after Holm's adjustment, and the name of the test. The figures are those of `evaluate`.

    Raises
    ------
    InputError
        If a class has fewer than 2 rows or clusters, or weights have no `weight_kind`.

    Examples
    --------
    >>> fastroc.compare("label", ["new", "old"], data=frame).column_names[4:]
    ['difference', 'low', 'high', 'z', 'p_value', 'p_adjusted', 'test']
    """
    options = Options.of(keywords)
    named = named_scores(scores, data, options, [y_true, sample_weight, cluster])
    # Refuse bad arguments before reading what may be a long stream.
    pairs_of(tuple(named), baseline)
    figure_of(figure, fpr, tpr, standardize)
    resampling_of(method, figure, require_share("level", level, ends=False), resamples, seed)
    known_weight_kind(sample_weight is not None, options.weight_kind, None)
    return _comparison(Request(y_true, named, sample_weight, data=data), cluster, options).table(
        baseline,
        level,
        figure,
        fpr=fpr,
        tpr=tpr,
        standardize=standardize,
        method=method,
        resamples=resamples,
        seed=seed,
    )


@documented
def clustered_auc_interval(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    cluster: ColumnLike,
    *,
    level: float = 0.95,
    method: AucRule = "wilson",
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Estimate:
    """Return the AUC of all rows, with an interval that allows for rows that share a cluster.

    Parameters
    ----------
    method
        "wilson", "logit" or "delong", as for `Roc.auc_interval`.

    Raises
    ------
    InputError
        If a class has fewer than 2 clusters.

    Examples
    --------
    >>> fastroc.clustered_auc_interval("label", "new", "user", data=frame).method
    'wilson'
    """
    checked_interval(level, method)
    if cluster is None:
        raise InputError(Option("cluster"), " must be a column: without one, use Roc.auc_interval")
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    return _comparison(request, cluster, Options.of(keywords)).auc_interval(
        "y_score", level, method
    )


@documented
def compare_unpaired(
    roc: Roc, other: Roc, *, level: float = 0.95, weight_kind: WeightKind | None = None
) -> pa.Table:
    """Return the test of the AUCs of separate samples. The column `z` holds Welch's t.

    Parameters
    ----------
    roc, other
        The two samples' summaries.

    Raises
    ------
    InputError
        If a class has fewer than 2 rows, or a summary is approximate.

    Examples
    --------
    >>> one = fastroc.roc("label", "new", data=frame)
    >>> fastroc.compare_unpaired(one, one)["p_value"].to_pylist()
    [1.0]
    """
    summaries = list(summaries_of([roc, other]))
    rows = [
        summary.metadata.positive_rows + summary.metadata.negative_rows
        if each._weight_kind(weight_kind) == "sampling"
        else sum(summary.total)
        for each, summary in zip((roc, other), summaries, strict=True)
    ]
    one, two = (
        each.auc_interval(level, "delong", weight_kind=weight_kind) for each in (roc, other)
    )
    pairs, values = (
        [(roc.name or "roc", other.name or "other")],
        np.array([[one.value], [two.value]]),
    )
    return comparisons(pairs, values, Unpaired.of(one, two, rows), one.level, UNPAIRED_TEST)
