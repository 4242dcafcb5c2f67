"""`evaluate`: every figure, for every model and slice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack

from fastroc.api.kinds import Given, kind_of
from fastroc.api.saved import UNNAMED, require_agreeing
from fastroc.api.study import Study
from fastroc.core.choices import Average
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options
from fastroc.core.types import ColumnLike, DataLike
from fastroc.results.evaluation.asking import (
    DEFAULT_FIGURES,
    FIGURES_OF_QUERIES,
    Asked,
    Figures,
)
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.of_summaries import evaluate_keyed, evaluate_plain
from fastroc.results.roc import Roc, summaries_of
from fastroc.results.summaries import Summaries


@documented
def evaluate(
    y_true: ColumnLike | None,
    scores: ColumnLike | Roc | Mapping[str, Roc] | Summaries,
    *,
    figures: Figures = DEFAULT_FIGURES,
    by: ColumnLike | None = None,
    each: ColumnLike | None = None,
    baseline: str | None = None,
    cluster: ColumnLike | None = None,
    classes: Iterable[Any] | None = None,
    averages: Average | Sequence[Average] | None = None,
    query: ColumnLike | None = None,
    thresholds: Mapping[str, Any] | float | None = None,
    value: ColumnLike | None = None,
    cost_fp: ColumnLike | float = 1,
    cost_fn: ColumnLike | float = 1,
    level: float | None = 0.95,
    method: Literal["influence", "delong"] = "influence",
    differences: bool = True,
    keep_rocs: bool | Literal["all"] = False,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Evaluation:
    """Return every figure for every model and slice, with intervals and paired tests.

    The rows are read once, and may be far larger than memory.

    Parameters
    ----------
    y_true
        The labels: a column, or the name of one in `data`. For many tasks, a column for each: a
        2-D array, a frame, a list of names or a pattern.
    scores
        One model's scores or several: names in `data`, a column, `{name: column}`, a frame or a
        2-D array. With `y_true=None`, summaries: a `Roc`, `{name: Roc}` or a `Summaries`.
        With classes or tasks a model has a column for each, and several are `{name: columns}`.
    figures
        Names such as "auc", "brier" or "recall@fpr=0.01", or functions of a `Roc`. A wrong name
        lists the right ones. A function may have the attribute `better`: "higher" or "lower".
    by
        One slicing: a key, or a list of keys that are crossed. Without `data`, `{name: column}`.
    each
        One slicing for each entry. An entry that is a list is crossed.
    baseline
        The model that the others are compared with. Without it, every pair is compared.
    classes
        For more than two classes: their labels, in the order of each model's columns.
    averages
        "weighted" and "micro", or one of them, beside the "macro" mean over classes or tasks.
    query
        The user or search whose list each row is in, for figures such as "ndcg@top=10". The labels
        may then be grades, and the default figures are that one and "group_auc". Without
        `cluster`, a query is also the cluster.
    thresholds
        `{model: threshold}`, for figures such as "recall@threshold".
    value
        What each row is worth, for figures such as "value_recall@flagged=0.005".
    cost_fp, cost_fn
        What a false positive and a false negative cost, for figures such as "cost@threshold=0.1":
        a number, or a column.
    level
        The confidence level of the intervals. None leaves out intervals and tests.
    method
        "delong" gives each AUC the published interval and paired test, as in pROC, in place of
        the default ones. Other figures keep theirs.
    differences
        False leaves out the pairs, whose number grows with the square of the models.
    keep_rocs
        "all" keeps each model's `Roc` of all rows, for `Evaluation.rocs`. True keeps the slices'
        rows as well, for `Evaluation.iter_rocs`.

    Raises
    ------
    InputError
        For an unknown figure or column, missing values, or weights without `weight_kind`. A figure
        that is undefined in a slice is null instead, and its `note` says why.

    Examples
    --------
    >>> result = fastroc.evaluate(
    ...     "label", ["new", "old"], data=frame, each="country", baseline="old", cluster="user"
    ... )
    >>> result.differences.column_names[:6]
    ['slice', 'country', 'model', 'baseline', 'figure', 'difference']
    """
    options = Options.of(keywords)
    if query is not None and figures is DEFAULT_FIGURES:
        figures = FIGURES_OF_QUERIES
    asked = Asked(
        figures, baseline, level, method, differences, thresholds, value, cost_fp, cost_fn
    )
    if are_summaries(scores):
        unused = {"y_true": y_true, "data": data, "sample_weight": sample_weight}
        unused |= {"cluster": cluster, "query": query, "classes": classes, "averages": averages}
        return evaluation_of_saved(scores, asked, by, each, {**keywords, **unused})
    given = Given(y_true, scores, data, sample_weight, by, each, cluster, query, classes, averages)
    return evaluation_of(given, options, asked, keep_rocs)[0]


def are_summaries(scores: object) -> bool:
    each = scores.values() if isinstance(scores, Mapping) else [scores]
    return any(isinstance(one, Roc | Summaries) for one in each)


def evaluation_of_saved(
    scores: Any, asked: Asked, by: object, each: object, keywords: Mapping[str, Any]
) -> Evaluation:
    """`keywords` also has the arguments that only rows can take, so that those are refused."""
    is_keyed, weight_kind = isinstance(scores, Summaries), keywords.get("weight_kind")
    for name in (
        "y_true",
        "data",
        "sample_weight",
        "cluster",
        "query",
        "classes",
        "averages",
        "join",
    ):
        if keywords.get(name) is not None:
            raise InputError(Option(name), " needs the rows, and a summary holds none")
    if is_keyed:
        for model, own in scores._models.items():
            require_agreeing(own.metadata, keywords, model)
        return evaluate_keyed(scores._models, asked, by, each, keywords.get("where"), weight_kind)
    for name, value in {"by": by, "each": each, "where": keywords.get("where")}.items():
        if value is not None:
            raise InputError(
                Option(name), " needs the rows, or summaries that were built with ", Option("by")
            )
    rocs = {scores.name or UNNAMED: scores} if isinstance(scores, Roc) else scores
    summaries = dict(zip(map(str, rocs), summaries_of(rocs), strict=True))
    for model, summary in summaries.items():
        require_agreeing(summary.metadata, keywords, model)
    return evaluate_plain(summaries, asked, weight_kind)


def evaluation_of(
    given: Given, options: Options, asked: Asked, keep_rocs: bool | Literal["all"] = False
) -> tuple[Evaluation, Callable[[], Summaries]]:
    """As `evaluate`; and what makes the same rows' summaries by all keys, with no second read."""
    if not isinstance(keep_rocs, bool | str) or keep_rocs not in (True, False, "all"):
        raise InputError(Option("keep_rocs", keep_rocs), " is not known: use True, False or 'all'")
    kind = kind_of(given, options, asked)
    if keep_rocs and (kind.targets or given.query is not None):
        raise InputError(Option("keep_rocs"), " is for one binary label, with no ", Option("query"))
    study = Study.of(kind, asked)
    return study.evaluation(keep_rocs), study.summaries
