"""The report: from rows or saved summaries to one HTML file."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, Unpack

from fastroc.api import comparing
from fastroc.core.atomic import atomic
from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Keywords, Options, require_share
from fastroc.engine.choice import distributed_job
from fastroc.inputs.labels import Labels, plain_label
from fastroc.inputs.scale import plain_threshold
from fastroc.inputs.source import Request, named_scores
from fastroc.results.roc import Roc
from fastroc.summary.build import building
from fastroc.views.report.detail import Detail
from fastroc.views.report.model import Settings, has_dots, model_of
from fastroc.views.report.page import page_of
from fastroc.views.report.rows import KeepingSource
from fastroc.views.score_ranges import are_probabilities
from fastroc.views.words import PAST_MEMORY, plain_reason

MOST_MODELS = 50


class _Read(NamedTuple):
    rocs: dict[str, Roc]
    rows: Request | None  # checked arrays, where the page has a use for them
    paired: dict[str, Any] | str  # the arguments for paired tests, or why there are none


def report(
    y_true: Any,
    scores: Any,
    path: str | os.PathLike[str],
    *,
    threshold: float | None = None,
    scale: float | None = None,
    title: str | None = None,
    level: float = 0.95,
    approximate: bool = False,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> None:
    """Write one HTML page, for use offline, on which anyone can choose a threshold.

    `scores` is one column, or several as for `rocs`. For saved summaries, pass None and
    `{name: Roc}`. `scale=100` says that the scores are percentages.
    """
    options, level = Options.of(keywords), require_share("level", level, ends=False)
    if scale is not None and not (isinstance(scale, int | float) and 0 < scale < 1e300):
        raise InputError(Option("scale", scale), " must be the score that stands for certainty")
    threshold = None if threshold is None else plain_threshold(threshold)
    request = Request(y_true, _named(scores, data), sample_weight, data=data)
    if len(request.scores) > MOST_MODELS:
        raise InputError(f"a report shows at most {MOST_MODELS} models: name fewer")
    # The file is opened first, so that a bad path is refused before a long read.
    with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        saved = y_true is None or any(isinstance(s, Roc) for s in request.scores.values())
        read = _saved(request, options) if saved else _read(request, options, bool(approximate))
        detail = Detail.of(len(read.rocs), 0, any(r.weighted for r in read.rocs.values()))
        column = y_true if isinstance(y_true, str) else None
        models = _models(
            read, Settings(scale or 1, threshold, column, detail), scale, level, options.weight_kind
        )
        read.rocs.clear()  # the tests need the memory
        content = {"models": models, "level": level, **_tests(read.paired, level)}
        content |= {
            "slices": [],
            "targets": detail.targets._asdict(),
            "threshold": None if threshold is None else str(threshold),
        }
        file.write(page_of("Choose a cut" if title is None else str(title), content))


def _named(scores: Any, data: Any) -> dict[str, Any]:
    if isinstance(scores, Roc):
        return {scores.name or "score": scores}
    if data is None and not isinstance(scores, Mapping) and not hasattr(scores, "columns"):
        shape = getattr(scores, "shape", ())
        if len(shape) < 2:
            return {str(getattr(scores, "name", None) or "score"): scores}
    return named_scores(scores, data)


def _saved(request: Request, options: Options) -> _Read:
    rocs = dict(request.scores)
    unused = request.label, request.weights, request.data
    if any(x is not None for x in unused) or not all(isinstance(r, Roc) for r in rocs.values()):
        raise InputError("pass labels and columns of scores, or else None and {name: Roc} alone")
    asked = Labels(pos_label=plain_label(options.pos_label))
    for name, roc in rocs.items():
        roc._summary.require_classes()
        for keyword, differs in (
            ("pos_label", options.pos_label is not None and not asked.is_positive(roc.classes[1])),
            ("direction", options.direction not in ("higher", roc.direction)),
        ):
            if differs:
                option = Option(keyword, getattr(options, keyword))
                raise InputError(
                    f"the summary {name!r} was not built with ", option, ": build it anew"
                )
    return _Read(rocs, None, "this page was made from saved summaries, without the rows")


def _read(request: Request, options: Options, approximate: bool) -> _Read:
    if cluster := distributed_job(request, options):
        rocs = dict(zip(request.scores, map(Roc, cluster.summarise(approximate)), strict=True))
        return _Read(rocs, None, "the rows were spread over a cluster of computers")
    source = KeepingSource(request, options)
    rocs = dict(zip(request.scores, map(Roc, building.summarise(source, approximate)), strict=True))
    dots = any(map(has_dots, rocs.values()))
    rows = source.take_rows() if dots or source.parts is None else None
    if len(rocs) == 1:
        return _Read(rocs, rows, "")
    if source.parts is None:
        if rows is None:
            return _Read(rocs, None, PAST_MEMORY)
        memory = options.memory or STREAM_MEMORY
        request, options = rows, dataclasses.replace(options, pos_label=None, memory=memory)
    columns = {"y_true": request.label, "scores": request.scores, "sample_weight": request.weights}
    return _Read(rocs, rows, {**columns, "data": request.data, **vars(options)})


def _models(
    read: _Read, settings: Settings, scale: float | None, level: float, weight_kind: str | None
) -> list[dict[str, Any]]:
    for roc in read.rocs.values():
        roc._summary.require_classes()
    if scale is not None and not any(are_probabilities(r, scale) for r in read.rocs.values()):
        raise InputError(
            Option("scale", scale),
            f" is for scores from 0 to {scale:g} where higher is positive, and there are none "
            "such: leave it out",
        )
    return [
        model_of(name, roc, read.rows and (read.rows.label, read.rows.scores[name]), settings)[0]
        | _figures(roc, level, weight_kind)
        for name, roc in read.rocs.items()
    ]


def _figures(roc: Roc, level: float, weight_kind: str | None) -> dict[str, Any]:
    if not roc.exact:
        return {"auc": roc.auc(), "bounds": roc.auc_bounds()}
    found = roc.overview(level, weight_kind=weight_kind)
    return {
        "auc": found.auc,
        "averagePrecision": found.average_precision,
        "interval": found.interval and [found.interval.low, found.interval.high],
        "noInterval": found.no_interval and plain_reason(found.no_interval),
    }


def _tests(paired: dict[str, Any] | str, level: float) -> dict[str, Any]:
    if isinstance(paired, str):
        return {"tests": [], "noTests": paired}
    try:
        table = comparing.compare(**paired, level=level)
    except InputError as error:  # the rows were accepted, so only the tests are impossible
        return {"tests": [], "noTests": plain_reason(error)}
    numbers = {name: i for i, name in enumerate(paired["scores"])}
    figures = ("difference", "low", "high", "p_adjusted")
    tests = [
        [numbers[row["model"]], numbers[row["other"]], *(_finite(row[name]) for name in figures)]
        for row in table.to_pylist()
    ]
    return {"tests": tests, "noTests": ""}


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
