"""Lines in a frame: every plot but the distributions and the confusion table."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_rgba
from matplotlib.lines import Line2D

from fastroc.core.types import Array
from fastroc.plots.canvas import COLOURS, GREY, finish, listed
from fastroc.plots.score_axis import LIMIT
from fastroc.plots.shapes import Frame, Line, Mark

DASHES: Any = ("-", (0, (4, 1.3)), (0, (1, 1.1)), (0, (5, 1.2, 1, 1.2)), (0, (8, 1.5)))
MARKERS = "osD^v"
WIDTH = 1.9
NORMAL_TICKS = (1e-8, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)

# The lines of earlier calls, so that the next on the same axes looks different.
_curves: weakref.WeakSet[Line2D] = weakref.WeakSet()


def draw(ax: Axes, frame: Frame, lines: Sequence[Line], color: object = None) -> None:
    for line in lines:
        if line.source is not None:
            draw_faint(ax, [Line(*line.source, None)], color, alpha=0.6)
        _draw_line(ax, line, color, alone=len(lines) == 1)
    for line in lines:
        if line.mark is not None:
            _draw_mark(ax, line.mark)
    for guide in frame.guides:
        (drawn,) = ax.plot(guide.x, guide.y, color=GREY, linewidth=1, dashes=(3, 3), zorder=1.5)
        listed(drawn, guide.label)
    _set_axis(ax, "x", frame.x_scale, frame.x_limits)
    _set_axis(ax, "y", frame.y_scale, frame.y_limits)
    finish(ax, frame.x_title, frame.y_title, frame.legend)


def draw_faint(ax: Axes, lines: Sequence[Line], color: object = None, alpha: float = 0.35) -> None:
    """Thin lines in the colour of the next line to be drawn."""
    colour = color or COLOURS[len(_curves_of(ax)) % len(COLOURS)]
    for line in lines:
        ax.plot(line.x, line.y, color=colour, linewidth=0.7, alpha=alpha, zorder=1.8)


def _curves_of(ax: Axes) -> list[Line2D]:
    return [line for line in ax.lines if line in _curves]


def _draw_line(ax: Axes, line: Line, color: Any, alone: bool) -> None:
    number = len(_curves_of(ax))
    colour, marker = color or COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    (drawn,) = ax.plot(line.x, line.y, color=colour, linewidth=WIDTH, drawstyle=line.steps)
    drawn.set_linestyle(DASHES[number % len(DASHES)])
    _curves.add(drawn)
    listed(drawn, line.label)
    if line.dots:
        drawn.set(marker=marker, markersize=5.5)
    if line.thresholds is not None:
        colour = ax.xaxis.label.get_color()
        drawn.set_color(_colour_by_threshold(ax, drawn, line).cmap(0.5))
        if number or not alone:  # colour now means the threshold, so markers tell curves apart
            drawn.set(color=colour, linewidth=0, marker=marker, markevery=(0.03 * number, 0.12))
            drawn.set(markersize=6, markerfacecolor="none", markeredgewidth=0.8, zorder=2.5)
    if (band := line.band) is not None:
        shade = ax.fill_between(band.x, band.low, band.high, color=colour, alpha=0.16, linewidth=0)
        listed(shade, band.label)
        if band.open_below is not None:
            hatched = ax.fill_between(band.x, 0, band.open_below, hatch="////", linewidth=0)
            hatched.set(facecolor="none", edgecolor=to_rgba(colour, 0.45))
            listed(hatched, "too few rows for a lower limit")


def _colour_by_threshold(ax: Axes, drawn: Line2D, line: Line) -> LineCollection:
    """Each stretch takes the colour of the threshold that adds its rows."""
    assert line.thresholds is not None
    corners = np.asarray(drawn.get_path().vertices)
    values = line.thresholds[:-1] if line.steps == "steps-post" else line.thresholds[1:]
    values = np.repeat(values, 1 if line.steps == "default" else 2)
    low, high = _colour_range(values, corners)
    finite = values[abs(values) < LIMIT]
    values = np.clip(values, finite.min(initial=low), finite.max(initial=high))
    earlier = [each for each in ax.collections if each.get_label() == "_threshold"]
    norm: Any = earlier[0].norm if earlier else Normalize(low, high)
    norm.vmin, norm.vmax = min(norm.vmin, low), max(norm.vmax, high)
    segments: Any = np.stack([corners[:-1], corners[1:]], axis=1)
    stretches = LineCollection(segments, cmap="viridis", norm=norm, linewidth=3, capstyle="round")
    stretches.set(array=values, label="_threshold", zorder=2.2)
    ax.add_collection(stretches, autolim=False)
    if not earlier:
        ax.figure.colorbar(stretches, ax=ax, label="Threshold", aspect=28, extend="both")
    return stretches


def _colour_range(values: Array, corners: Array) -> tuple[float, float]:
    """The thresholds along 98% of the line, so that a few far ones do not use up the colours."""
    moves = np.nan_to_num(np.abs(np.diff(np.where(np.isinf(corners), np.nan, corners), axis=0)))
    lengths = (moves / np.maximum(moves.sum(axis=0), 1e-300)).sum(axis=1) * (abs(values) < LIMIT)
    if not lengths.any():
        return 0, 1
    drawn = lengths > 0
    ends = np.quantile(values[drawn], [0.01, 0.99], weights=lengths[drawn], method="inverted_cdf")
    return ends[0], ends[1]


def _draw_mark(ax: Axes, mark: Mark) -> None:
    (dot,) = ax.plot(mark.x, mark.y, "o", markersize=8, markeredgewidth=1.8, color=GREY, zorder=4)
    dot.set(markerfacecolor=ax.get_facecolor(), markeredgecolor=ax.xaxis.label.get_color())
    listed(dot, mark.rule)


def _set_axis(ax: Axes, side: str, scale: str, limits: tuple[float, float] | None) -> None:
    set_scale, axis = (ax.set_xscale, ax.xaxis) if side == "x" else (ax.set_yscale, ax.yaxis)
    if scale == "normal":
        from scipy.special import ndtr, ndtri

        # Rates of 0 and 1 are infinitely far out: their lines just leave the frame.
        set_scale("function", functions=(lambda p: ndtri(np.clip(p, 1e-15, 1 - 1e-15)), ndtr))
        axis.set_major_locator(ticker.FixedLocator(NORMAL_TICKS))
        axis.set_major_formatter(ticker.FuncFormatter(lambda p, _: f"{100 * p:g}%"))
    elif scale == "log":
        set_scale("log")
    if limits is not None:
        margin = 0.015 * (limits[1] - limits[0]) * (scale == "linear")
        ax.set(**{f"{side}lim": (limits[0] - margin, limits[1] + margin)})
