"""Is one model better than another? `docs/uncertainty.md` has the definitions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options
from fastroc.inference import differences
from fastroc.inference.bootstrap.stratified import Plan
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.inputs.rows import ColumnTitles
from fastroc.inputs.source import Request, named_scores
from fastroc.results.comparison import Comparison, checked_interval, figure_of, pairs_of
from fastroc.results.roc import Roc, summaries_of

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["Comparison", "clustered_auc_interval", "compare", "compare_unpaired", "paired"]


class _Request(Request):
    @property
    def titles(self) -> ColumnTitles:
        titles = super().titles
        return titles._replace(keys=tuple("cluster" if t == "groups" else t for t in titles.keys))


def _request(y_true: Any, scores: Any, cluster: Any, weights: Any, data: Any) -> Request:
    return _Request(y_true, scores, weights, () if cluster is None else (cluster,), data)


def paired(
    y_true: Any,
    scores: Any,
    *,
    cluster: Any = None,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> Comparison:
    """Read the rows once, for both a `Roc` of each score and tests between them."""
    request = _request(y_true, named_scores(scores, data), cluster, sample_weight, data)
    return Comparison(request, Options.of(keywords))


def compare(
    y_true: Any,
    scores: Any,
    *,
    baseline: str | None = None,
    level: float = 0.95,
    cluster: Any = None,
    figure: str = "auc",
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    standardize: bool = False,
    resamples: int = 2000,
    seed: int = 0,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> pa.Table:
    """Test the differences between scores of the same rows: `model` less `other`.

    The "auc" gets DeLong's test; "partial_auc" and "average_precision" get a paired bootstrap,
    and fill the columns `auc` and `other_auc`. `cluster` marks rows that share a user or patient.
    """
    named, options = named_scores(scores, data), Options.of(keywords)
    # Refuse bad arguments before reading what may be a long stream.
    pairs_of(tuple(named), baseline)
    figure_of(figure, fpr, tpr, standardize)
    Plan.of(level, resamples, seed)
    known_weight_kind(sample_weight is not None, options.weight_kind, None)
    request = _request(y_true, named, cluster, sample_weight, data)
    return Comparison(request, options, with_rocs=figure != "auc").table(
        baseline,
        level,
        figure,
        fpr=fpr,
        tpr=tpr,
        standardize=standardize,
        resamples=resamples,
        seed=seed,
    )


def clustered_auc_interval(
    y_true: Any,
    y_score: Any,
    cluster: Any,
    *,
    level: float = 0.95,
    method: str = "wilson",
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> Estimate:
    """The AUC of all rows, with an interval that allows for rows that share a `cluster`."""
    checked_interval(level, method)
    if cluster is None:
        raise InputError(Option("cluster"), " must be a column: without one, use Roc.auc_interval")
    request = _request(y_true, {"y_score": y_score}, cluster, sample_weight, data)
    comparison = Comparison(request, Options.of(keywords), with_rocs=False)
    return comparison.auc_interval("y_score", level, method)


def compare_unpaired(
    roc: Roc, other: Roc, *, level: float = 0.95, weight_kind: str | None = None
) -> pa.Table:
    """Test the difference between the AUCs of separate samples. The column `z` holds Welch's t."""
    summaries = list(summaries_of([roc, other]))
    rows = [
        summary.metadata.positive_rows + summary.metadata.negative_rows
        if each._weight_kind(weight_kind) == "sampling"
        else sum(summary.total)
        for each, summary in zip((roc, other), summaries, strict=True)
    ]
    found = [each.auc_interval(level, "delong", weight_kind=weight_kind) for each in (roc, other)]
    values, errors = [each.value for each in found], [each.std_error for each in found]
    test = differences.unpaired_test(values, errors, rows, found[0].level)
    return differences.table_of([(roc.name or "roc", other.name or "other")], [test])
