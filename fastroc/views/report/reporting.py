"""The report: from rows or saved summaries to one HTML file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, Unpack

from fastroc.api.evaluating import evaluation_of, models_named
from fastroc.api.functions import rocs_of
from fastroc.core.atomic import atomic
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_choice, require_flag, require_share
from fastroc.core.types import ColumnLike, DataLike
from fastroc.inference.estimate import known_weight_kind
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.scale import plain_threshold
from fastroc.inputs.source import Request
from fastroc.results.evaluation.tables import METHODS
from fastroc.results.roc import Roc
from fastroc.views.report.content import content_of
from fastroc.views.report.findings import Findings
from fastroc.views.report.model import Settings
from fastroc.views.report.page import page_of
from fastroc.views.score_ranges import are_probabilities
from fastroc.views.words import plain_reason

MOST_MODELS = 50
FROM_SAVED = "this page was made from saved summaries, without the rows"
FROM_SKETCHES = "the option “approximate” keeps no rows"


@documented
def report(
    y_true: ColumnLike | None,
    scores: ColumnLike,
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
        2-D array. For saved summaries, a `Roc` or `{name: Roc}`.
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
        Summarise the scores with a sketch, which needs no disk. The page then has no intervals,
        tests or slices.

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
    if isinstance(scores, Roc):
        scores = {scores.name or "score": scores}
    named = models_named(scores, data, options, [y_true, sample_weight, cluster, each])
    if len(named) > MOST_MODELS:
        raise InputError(f"a report shows at most {MOST_MODELS} models: name fewer")
    request = Request(y_true, named, sample_weight, data=data)
    saved = y_true is None or any(isinstance(score, Roc) for score in named.values())
    if saved or approximate:
        _refuse_without_rows(saved, each=each, cluster=cluster)
    # The file is opened first, so that a bad path is refused before a long read.
    with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        if saved:
            summaries = _saved(request, options)
            found = Findings.of_summaries(summaries, level, method, options.weight_kind, FROM_SAVED)
        elif approximate:
            sketches = dict(zip(named, rocs_of(request, options, approximate), strict=True))
            found = Findings.of_summaries(
                sketches, level, method, options.weight_kind, FROM_SKETCHES
            )
        else:
            found = _evaluated(request, options, each, cluster, level, method)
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


def _refuse_without_rows(saved: bool, **keys: object) -> None:
    for keyword, key in keys.items():
        if key is not None and saved:
            raise InputError(Option(keyword), " needs the rows, which a saved summary lacks")
        if key is not None:
            raise InputError(
                Option(keyword), " needs exact figures: leave out ", Option("approximate", True)
            )


def _evaluated(
    request: Request, options: Options, each: Any, cluster: Any, level: float, method: str
) -> Findings:
    no_intervals = ""
    try:
        known_weight_kind(request.weights is not None, options.weight_kind, None)
    except InputError as error:  # the rest of the page holds whatever the weights mean
        no_intervals = plain_reason(error)
    evaluation = evaluation_of(
        request,
        options,
        ("auc", "average_precision"),
        each=each,
        cluster=cluster,
        level=None if no_intervals else level,
        keep_rocs=True,
        method=method,
    )
    return Findings.of_evaluation(evaluation, no_intervals)


def _saved(request: Request, options: Options) -> dict[str, Roc]:
    saved = dict(request.scores)
    unused = request.label, request.weights, request.data
    if any(x is not None for x in unused) or not all(isinstance(r, Roc) for r in saved.values()):
        raise InputError("pass labels and columns of scores, or else None and {name: Roc} alone")
    _refuse_without_rows(True, where=options.where, join=options.join)
    asked, options = Labels.of(options), options.for_scores([[name] for name in saved])
    for score, (name, roc) in enumerate(saved.items()):
        roc._summary.require_classes()
        label, direction = asked.pos_label, options.direction_of(score)
        for option, differs in (
            (
                Option("pos_label", label),
                label is not None and not asked.is_positive(roc.classes[1]),
            ),
            (Option("direction", direction), direction not in ("higher", roc.direction)),
        ):
            if differs:
                raise InputError(
                    f"the summary {name!r} was not built with ", option, ": build it anew"
                )
    return saved


def _require_scale_fits(models: Mapping[str, Roc], scale: float | None) -> None:
    if scale is not None and not any(are_probabilities(roc, scale) for roc in models.values()):
        raise InputError(
            Option("scale", scale),
            f" is for scores from 0 to {scale:g} where higher is positive, and there are none "
            "such: leave it out",
        )
