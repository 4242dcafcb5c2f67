"""`evaluate`: every figure, for every model and slice."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Unpack

from fastroc.api.saved import UNNAMED, require_agreeing
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.keyed.tabulating import Form, tabulate_dataset
from fastroc.engine.slices import dataset
from fastroc.engine.slices.dataset import KeyedRequest
from fastroc.engine.slices.many_models import score_all
from fastroc.inference.estimate import known_weight_kind
from fastroc.inference.variance import Design
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.keys.names import MOST_KEYS, slicings_of
from fastroc.inputs.rows import Baseline, Candidate, SliceKey
from fastroc.inputs.source import Request, named_scores
from fastroc.results.evaluation.asking import DEFAULT_FIGURES, Asked, Figures, with_keys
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
    scores
        One model's scores or several: names in `data`, a column, `{name: column}`, a frame or a
        2-D array. With `y_true=None`, summaries: a `Roc`, `{name: Roc}` or a `Summaries`.
    figures
        Names such as "auc", "brier" or "recall@fpr=0.01", or functions of a `Roc`. A wrong name
        lists the right ones.
    by
        One slicing: a key, or a list of keys that are crossed. Without `data`, `{name: column}`.
    each
        One slicing for each entry. An entry that is a list is crossed.
    baseline
        The model that the others are compared with. Without it, every pair is compared.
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
    asked = Asked(figures, baseline, level, method, differences)
    if are_summaries(scores):
        unused = {"y_true": y_true, "data": data, "sample_weight": sample_weight}
        return evaluation_of_saved(
            scores, asked, by, each, {**keywords, **unused, "cluster": cluster}
        )
    models = models_named(scores, data, options, [y_true, sample_weight, cluster, by, each])
    request = Request(y_true, models, sample_weight, data=data)
    return evaluation_of(request, options, asked, by, each, cluster, keep_rocs)[0]


def are_summaries(scores: object) -> bool:
    each = scores.values() if isinstance(scores, Mapping) else [scores]
    return any(isinstance(one, Roc | Summaries) for one in each)


def evaluation_of_saved(
    scores: Any, asked: Asked, by: object, each: object, keywords: Mapping[str, Any]
) -> Evaluation:
    """`keywords` also has the arguments that only rows can take, so that those are refused."""
    is_keyed, weight_kind = isinstance(scores, Summaries), keywords.get("weight_kind")
    for name in ("y_true", "data", "sample_weight", "cluster", "join"):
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
    request: Request,
    options: Options,
    asked: Asked,
    by: ColumnLike | None = None,
    each: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    keep_rocs: bool | Literal["all"] = False,
) -> tuple[Evaluation, Callable[[], Summaries]]:
    """As `evaluate`; and what makes the same rows' summaries by all keys, with no second read."""
    models = tuple(request.scores)
    if not isinstance(keep_rocs, bool | str) or keep_rocs not in (True, False, "all"):
        raise InputError(Option("keep_rocs", keep_rocs), " is not known: use True, False or 'all'")
    weighted = request.weights is not None and asked.level is not None
    design = Design(known_weight_kind(weighted, options.weight_kind, None), cluster is not None)
    job, plan = asked.planned(models, design)

    keys, slicings = slicings_of(by, each, request.data)
    rows = dataset.read(keyed_request(request, keys, cluster, asked.baseline), options)
    job = dataclasses.replace(
        job, unscored=rows.has_unscored, counts=options.weight_kind == "counts"
    )
    sliced = score_all(rows, job, slicings, keep_rocs is True)
    summaries = rows.summaries() if keep_rocs else []  # last, since they take memory to the end
    if sum(each.nbytes for each in sliced) <= rows.shape.budget.share // 4:
        for each_slicing in sliced:
            each_slicing.hold()

    shape, types = rows.shape, rows.shape.layout.key_types
    plan = with_keys(plan, list(keys), types)
    plan = dataclasses.replace(plan, cluster_type=None if cluster is None else types[-1])
    few = rows.few() if keep_rocs is True else None
    result = Evaluation(
        plan, sliced, asked.baseline, shape.metadata, shape.budget, summaries, few, rows.unmatched
    )
    return result, lambda: Summaries(tabulate_dataset(rows, Form(models, list(keys))))


def _names(keys: object) -> list[object]:
    """The names among some keys. Columns given whole have none."""
    if isinstance(keys, list | tuple) and len(keys) <= MOST_KEYS:
        return [name for key in keys for name in _names(key)]
    return [keys] if isinstance(keys, str) else []


def models_named(
    scores: Any, data: Any, options: Options, others: Sequence[object]
) -> dict[str, Any]:
    """One score needs no list, and no name."""
    several = (
        isinstance(scores, Mapping)
        or hasattr(type(scores), "columns")
        or len(getattr(scores, "shape", ())) == 2
    )
    if data is None and not several and not is_distributed(scores):
        return {str(getattr(scores, "name", None) or "score"): scores}
    return named_scores(scores, data, options, [*others, *_names(others)])


def keyed_request(
    request: Request, keys: Mapping[str, Any], cluster: object = None, baseline: object = None
) -> KeyedRequest:
    """The request with the keys of slices, and then any cluster."""
    titles: list[tuple[type[str], str]] = [(SliceKey, f"the key {name!r}") for name in keys]
    titles += [(str, "cluster")] * (cluster is not None)
    columns = [*keys.values(), *([] if cluster is None else [cluster])]
    is_baseline = [baseline is not None and model == str(baseline) for model in request.scores]
    roles = [] if request.unlabelled else [Baseline if own else Candidate for own in is_baseline]
    return KeyedRequest.of(request._replace(keys=columns), titles, roles)
