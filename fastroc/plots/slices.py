"""An evaluation's slices: as a forest plot, or as a line with a band along a date or a number."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from fastroc.core.display import one_line
from fastroc.core.types import Array
from fastroc.plots import canvas, lines
from fastroc.plots.shapes import Band, Frame, Line

MOST_ROWS = 50  # of a forest plot; past them, the worst are drawn
MOST_SERIES = 10  # past them, lines cannot be told apart and the legend fills the picture
_MOST_DOTS = 60  # on a line
_LONGEST_NAME = 48
_GUIDE: dict[str, Any] = {"color": canvas.GREY, "linewidth": 1.2, "dashes": (3, 3), "zorder": 1.5}


class SliceFigures(NamedTuple):
    """One figure. The arrays have an axis for the slices, "all" first, and one for the series."""

    slices: Sequence[str]
    series: Sequence[str]  # models, or pairs of them
    value: Array
    low: Array
    high: Array
    merit: Array  # higher is better
    title: str
    level: float | None
    guide: float | None  # the value at which there is no difference

    @property
    def interval(self) -> str:
        return f"{100 * self.level:g}% interval" if self.level else ""


def is_continuous(key: pa.ChunkedArray) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_date, pa.types.is_timestamp
    return any(is_kind(key.type) for is_kind in kinds) and len(key) - key.null_count > 2


def draw_line(ax: Axes | None, figures: SliceFigures, key: pa.ChunkedArray, name: str) -> Axes:
    """A slice whose figure is undefined leaves a gap in the line."""
    ax = canvas.axes_or_new(ax, (8, 4.6))
    known, along = key.is_valid().to_numpy(), key.drop_null().to_numpy()
    x = along_axis(along)
    columns = zip(
        *(each[known].T for each in (figures.value, figures.low, figures.high)), strict=True
    )
    curves = [
        Line(
            x,
            value,
            label,
            band=Band(x, low, high, figures.interval) if figures.level else None,
            dots=len(x) <= _MOST_DOTS,
        )
        for label, (value, low, high) in zip(figures.series, columns, strict=True)
    ]
    if missing := key.null_count - 1:
        name += f"\n{missing:,} slice with a missing key is not drawn"
    if figures.guide is not None:
        ax.axhline(figures.guide, **_GUIDE)
    lines.draw(ax, Frame(name, figures.title, legend=canvas.ABOVE), curves)
    set_ticks(ax, along, getattr(key.type, "tz", None))
    return ax


def along_axis(along: Array) -> Array:
    """Times or numbers as places on an axis."""
    timed = along.dtype.kind == "M"
    return np.asarray(dates.date2num(along) if timed else along, np.float64)  # type: ignore[no-untyped-call]


def set_ticks(ax: Axes, along: Array, zone: str | None = None) -> None:
    if along.dtype.kind == "M":
        locator = dates.AutoDateLocator(zone, minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, zone))  # type: ignore[no-untyped-call]
    elif along.dtype.kind in "iu":
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))


def draw_forest(ax: Axes | None, figures: SliceFigures) -> Axes:
    figures = _one_series(figures)
    overall = figures.slices[0] == "all"
    shown = _worst(figures.merit, overall)
    count = len(figures.series)
    height = 1.3 + len(shown) * (0.16 + 0.11 * count)
    ax = canvas.axes_or_new(ax, (7.5, max(2.4, height)))
    rows = np.arange(len(shown))
    for number, label in enumerate(figures.series):
        y = rows + (number - (count - 1) / 2) * 0.6 / count
        value, low, high = (
            each[shown, number] for each in (figures.value, figures.low, figures.high)
        )
        colour, marker = canvas.COLOURS[number], lines.MARKERS[number]
        ax.hlines(y, low, high, color=colour, linewidth=1.6)
        (dots,) = ax.plot(value, y, marker, color=colour, markersize=5.5, zorder=3)
        canvas.listed(dots, label or None)
    if overall:
        ax.axhspan(-0.5, 0.5, color=canvas.GREY, alpha=0.13, linewidth=0)
    if figures.guide is not None:
        ax.axvline(figures.guide, **_GUIDE)
    names = [
        shortened(figures.slices[row]) + " (undefined)" * bool(np.isnan(figures.value[row]).all())
        for row in shown
    ]
    ax.set_yticks(rows, list(map(canvas.printable, names)), **canvas.AS_TEXT)
    ax.set_ylim(len(shown) - 0.5, -0.5)
    title = ", with its ".join(filter(None, [figures.title, figures.interval]))
    if len(shown) < len(figures.slices):
        total = len(figures.slices) - overall
        title += f"\nThe worst {len(shown) - overall} of {total:,} are drawn; the table has all"
    canvas.finish(ax, title, "", canvas.ABOVE)
    ax.yaxis.grid(False)
    ax.tick_params(axis="y", length=0)
    return ax


def _one_series(figures: SliceFigures) -> SliceFigures:
    """Give each model a row of its own, where there are no slices or too many models for marks."""
    if len(figures.slices) > 1 and len(figures.series) <= len(lines.MARKERS):
        return figures
    names = [
        series if len(figures.slices) == 1 else f"{name}: {series}"
        for name in figures.slices
        for series in figures.series
    ]
    order = np.arange(len(names))
    if len(figures.slices) == 1:
        order = np.argsort(-figures.merit[0], kind="stable")
    value, low, high, merit = (
        each.reshape(-1, 1)[order]
        for each in (figures.value, figures.low, figures.high, figures.merit)
    )
    return figures._replace(
        slices=[names[row] for row in order],
        series=[""],
        value=value,
        low=low,
        high=high,
        merit=merit,
    )


def _worst(merit: Array, keep_first: bool) -> Array:
    if len(merit) <= MOST_ROWS + keep_first:
        return np.arange(len(merit))
    least = np.fmin.reduce(merit, axis=1)
    if keep_first:
        least[0] = -math.inf
    return np.argsort(least, kind="stable")[: MOST_ROWS + keep_first]


def shortened(name: str) -> str:
    name, half = one_line(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"
