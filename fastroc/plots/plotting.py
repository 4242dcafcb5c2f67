"""From named models and a kind of plot to matplotlib axes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_count
from fastroc.figures.measures import NAMES, main_name
from fastroc.plots import canvas, kinds, score_ranges
from fastroc.plots.kinds import Models, Picture
from fastroc.plots.log_axis import LogAxis
from fastroc.plots.options import PlotOptions, short_rule
from fastroc.plots.words import class_names
from fastroc.questions.answers import Answers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Kind = str | Sequence[str]

_CUT = "threshold strict"
_CURVE = f"{_CUT} colorize color"
# Each kind, and the keywords that it uses.
_LINES: dict[str, tuple[Callable[[Models, PlotOptions], Picture], str]] = {
    "roc": (kinds.roc_lines, f"{_CURVE} log band weight_kind"),
    "pr": (kinds.precision_recall_lines, f"{_CURVE} log"),
    "precision_recall": (kinds.precision_recall_lines, f"{_CURVE} log"),
    "det": (kinds.det_lines, _CURVE),
    "gains": (kinds.gains_lines, f"{_CURVE} log"),
    "lift": (kinds.lift_lines, f"{_CURVE} log"),
    "hull": (kinds.hull_lines, f"{_CUT} color"),
    "binormal": (kinds.binormal_lines, f"{_CUT} color"),
    "cost_curve": (kinds.cost_lines, "color"),
    "calibration": (kinds.calibration_lines, "color bins scale"),
}
_MEASURES = f"{_CURVE} log against beta cost_fp cost_fn"
KINDS = (*(kind for kind in _LINES if kind != "precision_recall"), "scores", "confusion")


def draw(models: Models, kind: Kind, ax: Axes | None, keywords: Mapping[str, Any]) -> Axes:
    """A new figure is opened only once the numbers are known, so an error leaves none behind."""
    canvas.require_matplotlib()
    from fastroc.plots import lines

    if not isinstance(kind, str):
        _measures(kind)
    rocs = [roc for _, roc in models]
    ranked = [(name, Answers(roc._summary.ranked())) for name, roc in models]
    if kind == "scores":
        options = PlotOptions.of(keywords, kind, f"{_CUT} bins").in_ranks(rocs)
        return _name_categories(_draw_scores(*_only(ranked, kind), ax, options), rocs)
    if kind == "confusion":
        return _draw_confusion(*_only(models, kind), ax, PlotOptions.of(keywords, kind, _CUT))
    # "lift" is a measure too, when it is asked for against another.
    if isinstance(kind, str) and kind in _LINES and not (kind in NAMES and keywords.get("against")):
        build, usable = _LINES[kind]
    else:
        build, usable = functools.partial(kinds.measure_lines, _measures(kind)), _MEASURES
    options = PlotOptions.of(keywords, kind, usable).in_ranks(rocs)
    frame, curves = build(models if kind == "calibration" else ranked, options)
    ax = canvas.axes_or_new(ax)
    lines.draw(ax, frame, curves, options.color)
    return _name_categories(ax, rocs) if frame.x_title == "Threshold" else ax


def _name_categories(ax: Axes, rocs: Sequence[Answers]) -> Axes:
    """On an axis of scores, put ordered categories in place of their ranks."""
    first, *others = (roc._summary.scale.categories for roc in rocs)
    if first and all(other == first for other in others):
        ax.set_xticks(
            range(1, len(first) + 1), list(map(canvas.printable, first)), **canvas.AS_TEXT
        )
    return ax


def _measures(kind: Kind) -> Sequence[str]:
    names: list[Any] = list(kind) if isinstance(kind, list | tuple) and kind else [kind]
    try:
        for name in names:
            main_name(name)
    except InputError:
        raise InputError(
            Option("kind", kind),
            f" is not known: use {', '.join(KINDS)}, or a measure such as precision",
        ) from None
    return names


def _only(models: Models, kind: Kind) -> tuple[str | None, Answers]:
    if len(models) > 1:
        raise InputError(f"a {kind!r} plot shows one model: draw each on axes of its own")
    return models[0]


def _draw_scores(name: str | None, roc: Answers, ax: Axes | None, options: PlotOptions) -> Axes:
    from fastroc.plots.classes import draw_scores, set_log_axis

    roc._summary.require_classes()
    bins = (score_ranges.bars_for(roc)) if options.bins is None else options.bins
    require_count("bins", bins, most=10_000)
    axis = score_ranges.axis_of(roc, score_ranges.Cuts.of(roc, kinds.POINTS))
    edges = axis.edges(bins)
    negative, positive = score_ranges.classes_in(roc, edges)
    shown = [float(edge - axis.offset) for edge in edges]
    cut = None
    if (table := options.table(roc)) is not None:
        place = axis.place(table.threshold, beyond=0.02)
        if isinstance(axis, LogAxis):
            at = float(axis.score_at(place * (axis.below + axis.above) - axis.below))
        else:
            at = shown[0] + place * (shown[-1] - shown[0])
        cut = at, short_rule(table, options.category)
    title = axis.title if name is None else f"{axis.title} ({name})"
    if score_ranges.overflows(roc, axis):
        title += "\nThe end bars include the scores beyond them"
    ax = canvas.axes_or_new(ax)
    shares = negative / roc.negatives, positive / roc.positives
    if isinstance(axis, LogAxis):
        set_log_axis(ax, axis)
    draw_scores(ax, shown, shares, class_names(roc.classes), title, cut)
    return ax


def _draw_confusion(name: str | None, roc: Answers, ax: Axes | None, options: PlotOptions) -> Axes:
    from fastroc.plots.classes import draw_confusion

    if (table := options.table(roc)) is None:
        raise InputError("a 'confusion' plot needs a cut, as in ", Option("threshold", 0.5))
    title = short_rule(table) if name is None else f"{name}: {short_rule(table)}"
    ax = canvas.axes_or_new(ax)
    draw_confusion(ax, table, class_names(roc.classes), title)
    return ax
