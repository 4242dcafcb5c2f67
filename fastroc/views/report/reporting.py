"""The report: from rows or saved summaries to one HTML file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, Unpack

from fastroc.api.evaluating import (
    are_summaries,
    evaluation_of,
    evaluation_of_saved,
)
from fastroc.api.functions import rocs_of
from fastroc.api.kinds import Given, keyed_request, models_named
from fastroc.api.quantile_keys import with_edges
from fastroc.core.atomic import atomic
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_choice, require_flag, require_share
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.keyed.tabulating import Form, tabulate
from fastroc.inference.estimate import known_weight_kind
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.scale import plain_threshold
from fastroc.inputs.source import Request
from fastroc.plots.score_ranges import are_probabilities
from fastroc.plots.words import plain_reason
from fastroc.results.evaluation.asking import DEFAULT_FIGURES, Asked
from fastroc.results.evaluation.tables import METHODS
from fastroc.results.roc import Roc
from fastroc.results.summaries import Summaries
from fastroc.views.report.content import content_of
from fastroc.views.report.findings import Findings
from fastroc.views.report.model import Settings
from fastroc.views.report.page import page_of

MOST_MODELS = 50
FROM_SAVED = "this page was made from saved summaries, without the rows"
FROM_SKETCHES = "the option “approximate” keeps no rows"


@documented
def report(
    y_true: ColumnLike | None,
    scores: ColumnLike | Roc | Mapping[str, Roc] | Summaries,
    path: str | os.PathLike[str],
    *,
    threshold: float | str | None = None,
    each: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    scale: float | None = None,
    title: str | None = None,
    level: float = 0.95,
    method: Literal["influence", "delong"] = "influence",
    approximate: bool = False,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> None:
    """Write one HTML page that says which model is better, and lets anyone choose a threshold.

    The page works offline, on a phone and on paper. Every count on it is exact. The rows are read
    once, and may be far larger than memory.

    Parameters
    ----------
    y_true
        The labels: a column, or the name of one in `data`. None for saved summaries.
    scores
        One model's scores or up to 50: names in `data`, a column, `{name: column}`, a frame or a
        2-D array. For saved summaries, a `Roc`, `{name: Roc}` or a `Summaries`.
    path
        The file to write. It appears whole or not at all.
    threshold
        The cut at which the page opens. By default, where TPR exceeds FPR the most.
    each
        Keys to slice by, as for `evaluate`. The page then shows each slice's AUC and curves, and
        its rates at the chosen cut.
    scale
        The score that stands for certainty, such as 100 for percentages. Without it, scores from
        0 to 1 count as probabilities.
    title
        The page's heading.
    method
        "delong" gives the AUC the published interval and test, as in `evaluate`.
    approximate
        Summarise the scores with a sketch, which needs no disk. The page then has no paired
        tests, and its AUCs are ranges.

    Returns
    -------
    None
        The result is the file.

    Raises
    ------
    InputError
        If a class has no rows, the file cannot be written, or slices times models exceed 5,000.

    Examples
    --------
    >>> fastroc.report(
    ...     "label", ["new", "old"], "report.html", data=frame, each=["country"], cluster="user"
    ... )
    >>> fastroc.report(None, {"new": fastroc.roc(labels, scores)}, "report.html", threshold=0.5)
    """
    options, level = Options.of(keywords), require_share("level", level, ends=False)
    require_choice("method", method, METHODS)
    approximate = require_flag("approximate", approximate)
    if scale is not None and not (isinstance(scale, int | float) and 0 < scale < 1e300):
        raise InputError(Option("scale", scale), " must be the score that stands for certainty")
    column = y_true if isinstance(y_true, str) else None
    settings = Settings(scale or 1, _plain(threshold), column, level, cluster is not None)
    saved, named = y_true is None or are_summaries(scores), {}
    if not saved:
        named = models_named(scores, data, options, [y_true, sample_weight, cluster, each])
    elif not are_summaries(scores):
        raise InputError("pass labels and columns of scores, or else None and {name: Roc} alone")
    models = scores if saved and isinstance(scores, Mapping) else getattr(scores, "models", named)
    if len(models) > MOST_MODELS:
        raise InputError(f"a report shows at most {MOST_MODELS} models: name fewer")
    request = Request(y_true, named, sample_weight, data=data)
    asked = Asked(DEFAULT_FIGURES, level=level, method=method)
    if approximate and cluster is not None:
        raise InputError(
            Option("cluster"), " needs exact figures: leave out ", Option("approximate", True)
        )
    # The file is opened first, so that a bad path is refused before a long read.
    with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        if saved:
            unused = {"y_true": y_true, "data": data, "sample_weight": sample_weight}
            given = {**keywords, **unused, "cluster": cluster}
            found = _of_summaries(scores, asked, each, given, FROM_SAVED)
        elif approximate:
            keys, slicings = slicings_of(None, each, data)
            by_name = [[list(keys)[key] for key in slicing] for slicing in slicings] or None
            sketches = _sketches(request, options, with_edges(keys, data, options))
            found = _of_summaries(sketches, asked, by_name, {}, FROM_SKETCHES)
        else:
            why = _why_no_intervals(sample_weight is not None, options.weight_kind)
            asked = asked._replace(level=None if why else level)
            rows = Given(y_true, named, data, sample_weight, None, each, cluster)
            result, _ = evaluation_of(rows, options, asked, keep_rocs=True)
            found = Findings.of_evaluation(result, why)
        _require_scale_fits(found.rocs, scale)
        heading = "Choose a cut" if title is None else str(title)
        file.write(page_of(heading, content_of(found, settings)))


def _plain(threshold: object) -> float | str | None:
    """The threshold in a type whose text the page can read."""
    if threshold is None:
        return None
    value = plain_threshold(threshold)
    if isinstance(value, str):
        return value
    return int(value) if isinstance(value, Integral) else float(value)


def _why_no_intervals(weighted: bool, weight_kind: str | None) -> str:
    try:
        known_weight_kind(weighted, weight_kind, None)
    except InputError as error:  # the rest of the page holds whatever the weights mean
        return plain_reason(error)
    return ""


def _sketches(
    request: Request, options: Options, keys: Mapping[str, Any]
) -> dict[str, Roc] | Summaries:
    if not keys:
        return dict(zip(request.scores, rocs_of(request, options, approximate=True), strict=True))
    form = Form(list(request.scores), list(keys), approximate=True)
    return Summaries(tabulate(keyed_request(request, keys), options, form))


def _of_summaries(
    scores: Any, asked: Asked, each: object, keywords: Mapping[str, Any], no_tests: str
) -> Findings:
    why = ""
    for one in scores.values() if isinstance(scores, Mapping) else [scores]:
        if isinstance(one, Roc | Summaries):
            kind = keywords.get("weight_kind") or one.weight_kind
            why = why or _why_no_intervals(one.weighted, kind)
            if isinstance(one, Roc) and not one.exact and one.weighted and kind == "sampling":
                why = "a sketch does not keep the squares of sampling weights"
    asked = asked._replace(level=None if why else asked.level)
    found = Findings.of_evaluation(evaluation_of_saved(scores, asked, None, each, keywords), why)
    found.no_tests, found.test_name = no_tests, ""
    return found


def _require_scale_fits(models: Mapping[str, Roc], scale: float | None) -> None:
    if scale is not None and not any(are_probabilities(roc, scale) for roc in models.values()):
        raise InputError(
            Option("scale", scale),
            f" is for scores from 0 to {scale:g} where higher is positive, and there are none "
            "such: leave it out",
        )
