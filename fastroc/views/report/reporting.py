"""The report: from rows or saved summaries to one HTML file."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, Literal, Unpack

from fastroc.api.evaluating import are_summaries
from fastroc.api.kinds import Given, kind_of
from fastroc.core.atomic import atomic
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_choice, require_flag, require_share
from fastroc.core.types import ColumnLike, DataLike
from fastroc.inputs.scale import plain_threshold
from fastroc.results.evaluation.asking import DEFAULT_FIGURES, Asked
from fastroc.results.evaluation.tables import METHODS
from fastroc.results.roc import Roc
from fastroc.results.search.rounds import DEPTH
from fastroc.results.summaries import Summaries
from fastroc.views.report import sources
from fastroc.views.report.findings import MOST_CURVES
from fastroc.views.report.model import Settings
from fastroc.views.report.page import page_of
from fastroc.views.report.sources import Brief

MOST_MODELS = 50
_OF_ROWS = ("y_true", "data", "sample_weight", "cluster", "classes")


@documented
def report(
    y_true: ColumnLike | None,
    scores: ColumnLike | Roc | Mapping[str, Roc] | Summaries,
    path: str | os.PathLike[str],
    *,
    threshold: float | str | None = None,
    baseline: str | None = None,
    by: ColumnLike | None = None,
    each: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    classes: Iterable[Any] | None = None,
    search: ColumnLike | None = None,
    depth: int = DEPTH,
    time: str | None = None,
    window: str | int | datetime.timedelta = 1,
    reference: tuple[Any, Any] | None = None,
    margin: float = 0,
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
    baseline
        The model that the others are compared with. Without it, every pair is compared.
    by, each
        Keys to slice by, as for `evaluate`. The page then shows each slice's AUC and curves, and
        its rates at the chosen cut. A `Summaries` is sliced by its own keys unless these are given.
    classes
        The labels of more than two classes, as for `evaluate`. The page then has their confusion
        table, and shows any one class against the rest.
    search, depth
        Columns, such as "*", in which to look for slices that got worse, as `find_slices` does.
    time, window, reference
        Show the AUC over time with its alerts, as `Summaries.monitor` gives them.
    margin
        How much lower an AUC may be without being a finding of the search, or an alert.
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
        If a class has no rows, the file cannot be written, or slices times models times classes
        exceed 5,000.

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
    if time is not None and not isinstance(time, str):
        raise InputError(Option("time"), " must be the name of a key, such as 'day' or 'time:day'")
    given = Given(
        y_true, scores, data, sample_weight, by, each, cluster, None, classes, None, search, depth
    )
    asked = Asked(DEFAULT_FIGURES, baseline, level, method)
    settings = Settings(scale or 1, _plain(threshold), y_true if isinstance(y_true, str) else None)
    brief = Brief(asked, settings, scale, time, window, reference, margin)
    _require_fitting(given, approximate, brief)
    make = _maker(given, options, keywords, approximate, brief)
    # The file is opened first, so that a bad path is refused before a long read.
    with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        content = make() | {"level": level, "clustered": cluster is not None}
        content["threshold"] = None if threshold is None else str(settings.threshold)
        file.write(page_of("Choose a cut" if title is None else str(title), content))


def _maker(
    given: Given, options: Options, keywords: Keywords, approximate: bool, brief: Brief
) -> Callable[[], dict[str, Any]]:
    """What reads the rows or the summaries. All that can be refused without them is refused now."""
    scores = given.scores
    if are_summaries(scores):
        _require_few(len(scores if isinstance(scores, Mapping) else getattr(scores, "models", "1")))
        if isinstance(scores, Mapping) and any(isinstance(s, Summaries) for s in scores.values()):
            raise InputError(
                "pass summaries with keys as one Summaries: save each model's in one folder, and "
                "read that with load_summaries"
            )
        unused = {name: getattr(given, name) for name in _OF_ROWS}
        return lambda: sources.of_saved(scores, given.by, given.each, {**keywords, **unused}, brief)
    if given.y_true is None:
        raise InputError("pass labels and columns of scores, or else None and {name: Roc} alone")
    kind = kind_of(given, options, brief.asked)
    _require_few(len(kind.models), len(kind.targets))
    if kind.targets and given.classes is None:
        raise InputError("a report is of one column of labels: make one for each task")
    return lambda: (sources.of_sketches if approximate else sources.of_rows)(kind, brief)


def _require_few(models: int, classes: int = 0) -> None:
    if models > MOST_MODELS:
        raise InputError(f"a report shows at most {MOST_MODELS} models: name fewer")
    if models * classes > MOST_CURVES:
        raise InputError(f"a report holds at most {MOST_CURVES:,} classes times models")


def _require_fitting(given: Given, approximate: bool, brief: Brief) -> None:
    time, window, margin = brief.time, brief.window, brief.margin
    for name in ("cluster", "classes", "search"):
        if approximate and getattr(given, name) is not None:
            raise InputError(
                Option(name), " needs exact figures: leave out ", Option("approximate", True)
            )
    if given.search is not None and are_summaries(given.scores):
        raise InputError(Option("search"), " needs the rows, and a summary holds none")
    if time is not None and given.classes is not None:
        raise InputError(Option("time"), " is for one binary label, with no ", Option("classes"))
    unused = {
        ("depth", "search"): given.search is None and repr(given.depth) != repr(DEPTH),
        ("window", "time"): time is None and str(window) != "1",
        ("reference", "time"): time is None and brief.reference is not None,
        ("margin", "time", "search"): time is given.search is None
        and repr(margin) not in ("0", "0.0"),
    }
    for name, *needed in (names for names, is_unused in unused.items() if is_unused):
        wanted = [part for each in needed for part in (" or ", Option(each))][1:]
        raise InputError(Option(name), " needs ", *wanted)


def _plain(threshold: object) -> float | str | None:
    """The threshold in a type whose text the page can read."""
    if threshold is None:
        return None
    value = plain_threshold(threshold)
    if isinstance(value, str):
        return value
    return int(value) if isinstance(value, Integral) else float(value)
