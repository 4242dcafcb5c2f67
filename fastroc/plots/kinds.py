"""The frame and the lines of each kind of plot that has lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fastroc.core import display
from fastroc.core.types import Array
from fastroc.figures.measures import RATES, main_name
from fastroc.plots.options import PlotOptions, short_rule
from fastroc.plots.score_axis import LIMIT
from fastroc.plots.shapes import Band, Frame, Guide, Line, Mark
from fastroc.plots.words import measure_title

if TYPE_CHECKING:
    from fastroc.questions.answers import Answers

Models = Sequence[tuple[str | None, "Answers"]]
Picture = tuple[Frame, list[Line]]

POINTS = 6000  # then no stretch that thinning straightens is longer than about half a pixel
UNIT = (0.0, 1.0)
# Shares of the way through a tie, crowded at both ends for log and normal axes.
_WAY = 1 / (1 + np.exp(-np.linspace(-14, 14, 113)))
_BAND_FPR = np.linspace(0, 1, 201) ** 2  # closest where the curve is steep
_CHANCE = np.concatenate([[0], _WAY, [1]])


def line_of(roc: Answers, x: str, y: str, label: str | None, options: PlotOptions) -> Line:
    """One measure against another, or against "threshold"."""
    names = list(dict.fromkeys(name for name in (x, y) if name != "threshold"))
    given: Any = {"beta": options.beta, "cost_fp": options.cost_fp, "cost_fn": options.cost_fn}
    columns = _floats(roc.measures(*names, max_points=POINTS, **given))
    mark = None
    if (table := options.table(roc)) is not None:
        at = _floats(
            roc.measures(*names, thresholds=[table.threshold], strict=table.strict, **given)
        )
        mark = Mark(at[x][0], at[y][0], short_rule(table, options.category))
    thresholds = columns["threshold"] if options.colorize else None
    return Line(columns[x], columns[y], label, thresholds=thresholds, mark=mark)


def _floats(table: Any) -> dict[str, Array]:
    return {name: np.array(values, np.float64) for name, values in table.to_pydict().items()}


def _through_ties(line: Line) -> Line:
    """More points along each long diagonal, which axes that are not linear show as a bend."""
    dx, dy = (np.abs(np.diff(values)) for values in line[:2])
    near = [np.minimum(v, 1 - v) for v in line[:2]]
    long = (dx > 0.1 * near[0][:-1]) | (dy > 0.1 * near[1][:-1])
    whole = np.arange(len(line.x))
    inside = np.flatnonzero(long & (dx > 0) & (dy > 0))[:, None] + _WAY
    places = np.sort(np.append(whole, inside))
    thresholds = line.thresholds
    return line._replace(
        x=np.interp(places, whole, line.x),
        y=np.interp(places, whole, line.y),
        thresholds=None if thresholds is None else thresholds[np.ceil(places).astype(int)],
    )


def _least(columns: Sequence[Array]) -> float:
    return min(float(values[values > 0].min(initial=0.1)) for values in columns)


def _logarithmic(frame: Frame, lines: Sequence[Line], options: PlotOptions) -> Frame:
    if not options.log:
        return frame
    limits = None if frame.x_limits is None else (_least([line.x for line in lines]) / 1.5, 1.1)
    return frame._replace(x_scale="log", x_limits=limits)


def _with_figure(name: str | None, figure: str) -> str:
    return figure if name is None else f"{name} ({figure})"


def auc_text(roc: Answers) -> str:
    low, high = roc.auc_bounds()
    if (shown := display.figure(low, 3)) == display.figure(high, 3):
        return f"AUC {shown}"
    return f"AUC {display.interval(low, high, 3)}"


ROC_FRAME = Frame("False positive rate", "True positive rate", UNIT, UNIT, legend="lower right")
ROC_FRAME = ROC_FRAME._replace(guides=(Guide(_CHANCE, _CHANCE, "chance"),))


def _band(roc: Answers, line: Line, options: PlotOptions) -> Band:
    level = 0.95 if options.band == 1 else options.band
    grid = np.geomspace(_least([line.x]), 1, 200) if options.log else _BAND_FPR
    fpr, tpr, low, high = roc.band(grid, level, weight_kind=options.weight_kind)
    band = Band(fpr, low, high, f"{100 * level:g}% confidence band")
    # A band that falls to the floor looks like a fault, unless the plot says why it does.
    floored = (low == 0) & (tpr > 0)
    if floored.sum() > 1 and (options.log or np.ptp(fpr[floored]) > 0.005):
        return band._replace(open_below=np.where(floored, tpr, np.nan))
    return band


def roc_lines(models: Models, options: PlotOptions) -> Picture:
    lines = []
    for name, roc in models:
        line = line_of(roc, "fpr", "tpr", _with_figure(name, auc_text(roc)), options)
        if options.band:
            line = line._replace(band=_band(roc, line, options))
        lines.append(line)
    frame = _logarithmic(ROC_FRAME, lines, options)
    if options.log:
        return frame._replace(legend="best"), list(map(_through_ties, lines))
    return frame, lines


def _over_roc(roc: Answers, x: Array, y: Array, label: str, options: PlotOptions) -> Line:
    curve = line_of(roc, "fpr", "tpr", None, options)
    return Line(x, y, label, mark=curve.mark, source=(curve.x, curve.y))


def hull_lines(models: Models, options: PlotOptions) -> Picture:
    lines = []
    for name, roc in models:
        fpr, tpr, _ = roc.convex_hull()
        label = _with_figure(name, f"hull AUC {display.figure(float(np.trapezoid(tpr, fpr)), 3)}")
        lines.append(_over_roc(roc, fpr, tpr, label, options)._replace(dots=len(fpr) <= 30))
    return ROC_FRAME, lines


def binormal_lines(models: Models, options: PlotOptions) -> Picture:
    lines, fpr = [], np.union1d(_CHANCE, _BAND_FPR)
    for name, roc in models:
        fit = roc.binormal()
        label = _with_figure(name, f"binormal AUC {display.figure(fit.auc, 3)}")
        lines.append(_over_roc(roc, fpr, fit.tpr(fpr), label, options))
    return ROC_FRAME, lines


def cost_lines(models: Models, options: PlotOptions) -> Picture:
    curves = [(name, roc.cost_curve()) for name, roc in models]
    lines = [Line(curve.probability_cost, curve.cost, name) for name, curve in curves]
    trivial = Guide((0, 0.5, 1), (0, 0.5, 0), "flag all or none")
    titles = "Probability cost", "Normalised expected cost"
    return Frame(*titles, UNIT, (0, 0.6), legend="upper right", guides=(trivial,)), lines


def precision_recall_lines(models: Models, options: PlotOptions) -> Picture:
    lines, guides = [], {}
    for name, roc in models:
        roc._summary.require_classes()
        label = name
        if roc.exact:
            label = _with_figure(name, f"AP {display.figure(roc.average_precision(), 3)}")
        line = line_of(roc, "tpr", "precision", label, options)
        line.y[0] = line.y[1]  # the origin has none, and the first step starts there
        lines.append(line._replace(steps="steps-pre"))
        guides[line.y[-1]] = Guide(UNIT, [line.y[-1]] * 2, "chance")
    frame = Frame("Recall", "Precision", UNIT, UNIT, guides=tuple(guides.values()))
    return _logarithmic(frame, lines, options), lines


def det_lines(models: Models, options: PlotOptions) -> Picture:
    lines = [
        line_of(roc, "fpr", "fnr", _with_figure(name, auc_text(roc)), options)
        for name, roc in models
    ]
    least = _least([values for line in lines for values in line[:2]])
    limits = (min(max(least / 1.5, 1e-9), 0.008), 0.96)
    chance = Guide(_WAY, 1 - _WAY, "chance")
    titles = "False positive rate", "False negative rate"
    frame = Frame(*titles, limits, limits, "normal", "normal", "upper right", (chance,))
    return frame, list(map(_through_ties, lines))


def _gains(models: Models, options: PlotOptions) -> list[Line]:
    for _, roc in models:
        roc._summary.require_classes()
    return [line_of(roc, "flagged", "tpr", name, options) for name, roc in models]


def gains_lines(models: Models, options: PlotOptions) -> Picture:
    lines = _gains(models, options)
    frame = ROC_FRAME._replace(x_title="Share of rows flagged", y_title="Share of positives found")
    frame = _logarithmic(frame, lines, options)
    return frame, list(map(_through_ties, lines)) if options.log else lines


def lift_lines(models: Models, options: PlotOptions) -> Picture:
    gains, lines = _gains(models, options), []
    for line in map(_through_ties, gains):
        lift = line.y[1:] / line.x[1:]
        if mark := line.mark:
            mark = mark._replace(y=mark.y / mark.x if mark.x else np.nan)
        lines.append(line._replace(y=np.append(lift[0], lift), mark=mark))
    guides = (Guide(UNIT, (1, 1), "chance"),)
    frame = Frame("Share of rows flagged", "Lift", UNIT, guides=guides)
    return _logarithmic(frame, gains, options), lines


def calibration_lines(models: Models, options: PlotOptions) -> Picture:
    lines = []
    for name, roc in models:
        bins = 10 if options.bins is None else options.bins
        table = _floats(roc.calibration(bins, options.scale))
        lines.append(Line(table["mean_score"], table["positive_rate"], name, dots=True))
    ends = (0.0, options.scale)
    frame = Frame("Mean score", "Share of positives", ends, UNIT, legend="upper left")
    return frame._replace(guides=(Guide(ends, UNIT, "ideal"),)), lines


def measure_lines(measures: Sequence[str], models: Models, options: PlotOptions) -> Picture:
    against = options.against or "threshold"
    x = against if against == "threshold" else main_name(against)
    titles = {main_name(asked): measure_title(asked, main_name(asked)) for asked in measures}
    lines = []
    for name, roc in models:
        roc._summary.require_mass()
        for y, title in titles.items():
            label = name if len(titles) == 1 else title if len(models) == 1 else f"{name}: {title}"
            line = line_of(roc, x, y, label, options)
            if x == "threshold":
                line = line._replace(x=np.where(np.abs(line.x) <= LIMIT, line.x, np.nan))
                # Between scores the table does not change; net benefit still does.
                line = line._replace(steps="default" if y == "net_benefit" else "steps-post")
            elif (x, y) == ("tpr", "precision"):
                line = line._replace(steps="steps-pre")
            lines.append(line)
    y_title = next(iter(titles.values())) if len(titles) == 1 else "Value"
    frame = Frame(measure_title(against, x), y_title, UNIT if x in RATES else None)
    frame = frame._replace(y_limits=UNIT if titles.keys() <= RATES.keys() else None)
    return _logarithmic(frame, lines, options), lines
