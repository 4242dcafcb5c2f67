"""A figure over time: a line for each slice, with its alerts marked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from fastroc.core.types import Array
from fastroc.plots import canvas, lines, slices
from fastroc.plots.shapes import Frame, Line


class Trends(NamedTuple):
    names: Sequence[str]  # of the lines
    models: int  # so many of the first lines are of all rows
    periods: Array  # times, numbers or names
    values: Array  # a row for each line, with NaN where it has a gap
    alerts: Array
    time: str
    figure: str


def draw(ax: Axes | None, trends: Trends) -> Axes:
    ax, is_named = canvas.axes_or_new(ax, (9, 5)), trends.periods.dtype.kind == "U"
    x = np.arange(len(trends.periods)) if is_named else slices.along_axis(trends.periods)
    in_colour = np.ones(len(trends.names), bool)
    if len(in_colour) > slices.MOST_SERIES:
        counts = trends.alerts.sum(axis=1)
        counts[: trends.models] = trends.alerts.size
        in_colour = np.zeros(len(counts), bool)
        in_colour[(-counts).argsort(kind="stable")[: slices.MOST_SERIES - 1]] = True
        in_colour &= counts > 0
    for values in trends.values[~in_colour]:
        (faint,) = ax.plot(x, values, color=canvas.GREY, linewidth=0.7, alpha=0.5, zorder=1.8)
        canvas.listed(faint, "other slices")
    if trends.alerts.any():
        where = x[trends.alerts.nonzero()[1]], trends.values[trends.alerts]
        colour = ax.xaxis.label.get_color()
        canvas.listed(ax.scatter(*where, 26, colour, marker="x", linewidths=1.2, zorder=4), "alert")
    named = [
        Line(x, trends.values[line], slices.shortened(trends.names[line]), dots=len(x) == 1)
        for line in np.flatnonzero(in_colour).tolist()
    ]
    lines.draw(ax, Frame(trends.time, trends.figure, legend=canvas.ABOVE), named)
    ax.margins(x=0.005)  # wider ones would name a month that has no periods
    if is_named:
        every = slice(None, None, -(-len(x) // 12))
        ax.set_xticks(
            x[every], list(map(canvas.printable, trends.periods[every])), **canvas.AS_TEXT
        )
    else:
        slices.set_ticks(ax, trends.periods)
    return ax
