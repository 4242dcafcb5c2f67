"""`evaluate`: every figure, for every model and slice."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, Literal, Unpack

from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_choice, require_flag, require_share
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.slices import dataset
from fastroc.engine.slices.dataset import KeyedRequest
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.many_models import score_all
from fastroc.figures.registry import figure_named
from fastroc.inference.estimate import known_weight_kind
from fastroc.inference.variance import Design
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.keys.names import MOST_KEYS, slicings_of
from fastroc.inputs.rows import Baseline, Candidate, SliceKey
from fastroc.inputs.source import Request, named_scores
from fastroc.results.comparison import pairs_of
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.tables import METHODS, RESERVED, Key, Plan, has_delong_test
from fastroc.results.roc import Roc
from fastroc.summary.summary import Summary

Function = Callable[[Roc], float]


@documented
def evaluate(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    *,
    figures: str | Function | Sequence[str | Function] = ("auc", "average_precision"),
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
        2-D array.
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
    models = models_named(scores, data, options, [y_true, sample_weight, cluster, by, each])
    request = Request(y_true, models, sample_weight, data=data)
    return evaluation_of(
        request,
        options,
        figures,
        by,
        each,
        baseline,
        cluster,
        level,
        differences,
        keep_rocs,
        method,
    )


def evaluation_of(
    request: Request,
    options: Options,
    figures: str | Function | Sequence[str | Function],
    by: ColumnLike | None = None,
    each: ColumnLike | None = None,
    baseline: str | None = None,
    cluster: ColumnLike | None = None,
    level: float | None = None,
    differences: bool = True,
    keep_rocs: bool | Literal["all"] = False,
    method: str = "influence",
) -> Evaluation:
    """As `evaluate`. Rows without a label count as negative."""
    models, asked = tuple(request.scores), _figures(figures)
    level = None if level is None else require_share("level", level, ends=False)
    differences = require_flag("differences", differences)
    if not isinstance(keep_rocs, bool | str) or keep_rocs not in (True, False, "all"):
        raise InputError(Option("keep_rocs", keep_rocs), " is not known: use True, False or 'all'")
    pairs = pairs_of(models, baseline) if baseline is not None or len(models) > 1 else []
    weighted = request.weights is not None and level is not None
    design = Design(known_weight_kind(weighted, options.weight_kind, None), cluster is not None)
    named = [figure_named(figure) for figure in asked.values() if not callable(figure)]
    require_choice("method", method, METHODS)
    if method == "delong" and not any(map(has_delong_test, named)):
        raise InputError(Option("method", method), " is for the AUC: add 'auc' to the figures")
    functions = [functools.partial(_value_of, f) for f in asked.values() if callable(f)]
    job = Job(
        len(models),
        [[f] * len(models) for f in named],
        design if level else None,
        pairs if differences else [],
        functions,
    )

    keys, slicings = slicings_of(by, each, request.data)
    titles: list[tuple[type[str], str]] = [(SliceKey, f"the key {name!r}") for name in keys]
    columns = [*keys.values(), *([] if cluster is None else [cluster])]
    titles += [(str, "cluster")] * (cluster is not None)
    other = None if baseline is None else models.index(str(baseline))
    roles = [Baseline if model == other else Candidate for model in range(len(models))]
    roles = [] if request.unlabelled else roles
    rows = dataset.read(KeyedRequest.of(request._replace(keys=columns), titles, roles), options)
    job = dataclasses.replace(
        job, unscored=rows.has_unscored, counts=options.weight_kind == "counts"
    )
    for figure, scale in ((f, s) for f in named for s in rows.shape.layout.scales):
        figure.require_fitting(scale)
    sliced = score_all(rows, job, slicings, keep_rocs is True)
    summaries = rows.summaries() if keep_rocs else []  # last, since they take memory to the end
    if sum(each.nbytes for each in sliced) <= rows.shape.budget.share // 4:
        for each_slicing in sliced:
            each_slicing.hold()

    order = sorted(asked, key=lambda name: callable(asked[name]))
    plan = Plan(
        models,
        tuple(asked),
        tuple(map(order.index, asked)),
        tuple(named),
        tuple(job.pairs),
        tuple(
            Key(name, _column_for(name, keys), kind)
            for name, kind in zip(keys, rows.shape.layout.key_types, strict=False)
        ),
        level,
        design,
        method,
        None if cluster is None else rows.shape.layout.key_types[-1],
    )
    few = rows.few() if keep_rocs is True else None
    return Evaluation(
        plan, sliced, other, rows.shape.metadata, rows.shape.budget, summaries, few, rows.unmatched
    )


def _names(keys: object) -> list[object]:
    """The names among some keys. Columns given whole have none."""
    if isinstance(keys, list | tuple) and len(keys) <= MOST_KEYS:
        return [name for key in keys for name in _names(key)]
    return [keys] if isinstance(keys, str) else []


def models_named(
    scores: ColumnLike, data: Any, options: Options, others: Sequence[object]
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


def _figures(figures: object) -> dict[str, str | Function]:
    listed = [figures] if isinstance(figures, str) or callable(figures) else figures
    if not isinstance(listed, list | tuple):
        raise InputError(Option("figures"), " must be a list of names, as in ['auc', 'brier']")
    named = {getattr(f, "__name__", str(f)) if callable(f) else str(f): f for f in listed}
    if not named or len(named) < len(listed):
        raise InputError("name at least one figure, and each only once")
    return named


def _value_of(function: Function, summary: Summary) -> float:
    value = function(Roc(summary))
    if not isinstance(value, Real) and not hasattr(value, "__float__"):
        raise TypeError(f"a figure must be one number, but {function!r} gave {value!r}")
    return float(value)


def _column_for(name: str, keys: Mapping[str, Any]) -> str:
    column = name
    while column in RESERVED or (column != name and column in keys):
        column = f"key_{column}"
    return column
