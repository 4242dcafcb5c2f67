"""Plots of one model's two classes: their scores, and their confusion table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from fastroc.core.types import Array
from fastroc.curves.confusion import Confusion
from fastroc.plots.canvas import AS_TEXT, NEGATIVE, POSITIVE, finish, listed, printable
from fastroc.plots.log_axis import LogAxis
from fastroc.plots.score_axis import tick_text
from fastroc.plots.words import percent, short_amount


def draw_scores(
    ax: Axes,
    edges: Sequence[float],
    shares: tuple[Array, Array],
    names: tuple[str, str],
    title: str,
    cut: tuple[float, str] | None,
) -> None:
    """`shares` and `names` are the negative class's, then the positive's."""
    looks = (NEGATIVE, None), (POSITIVE, "////")
    for heights, name, (colour, hatch) in zip(shares, names, looks, strict=True):
        bars = ax.stairs(heights, edges, fill=True, hatch=hatch, linewidth=1.2, zorder=2)
        bars.set(facecolor=to_rgba(colour, 0.15 if hatch else 0.35), edgecolor=colour)
        listed(bars, name)
    line = None
    if cut is not None:
        line = ax.axvline(cut[0], color=ax.xaxis.label.get_color(), linewidth=1.3, dashes=(4, 2))
        listed(line, cut[1])
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    finish(ax, title, "Share of the class", "upper right")
    # Bars may be high anywhere, so the legend gets a strip of its own above them.
    legend: Any = ax.get_legend()
    free = max(0.3, 0.92 - 1.1 * legend.get_window_extent().height / ax.bbox.height)
    ax.set_ylim(0, max(heights.max() for heights in shares) / free)
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= min(1.001, ax.get_ylim()[1])])
    if line is not None:
        line.set_ydata([0, free + 0.02])


def set_log_axis(ax: Axes, axis: LogAxis) -> None:
    ax.set_xscale("function", functions=(axis.steps_to, axis.score_at))
    ax.set_xlim(axis.score_at(-axis.below - 0.3), axis.score_at(axis.above + 0.3))
    ticks = axis.ticks()
    texts = [tick_text(tick).replace("-", "−") for tick in ticks]
    points = 72 * ax.bbox.width / ax.figure.dpi
    every = math.ceil(len(texts) * (max(map(len, texts)) + 1) * 6 / points)
    ax.set_xticks(list(map(float, ticks)), [t * (i % every == 0) for i, t in enumerate(texts)])


def draw_confusion(ax: Axes, table: Confusion, names: tuple[str, str], title: str) -> None:
    """Each cell is shaded by its share of its actual class."""
    rows: Any = [
        (POSITIVE, [("true positives", table.tp), ("false negatives", table.fn)]),
        (NEGATIVE, [("false positives", table.fp), ("true negatives", table.tn)]),
    ]
    centred = {"ha": "center", "va": "center", **AS_TEXT}
    earlier = len(ax.texts)
    for y, (colour, cells) in enumerate(rows):
        whole = sum(count for _, count in cells)
        for x, (name, count) in enumerate(cells):
            share = count / whole if whole else 0
            shade = to_rgba(colour, 0.06 + 0.44 * share)
            ax.add_patch(Rectangle((x - 0.49, y - 0.485), 0.98, 0.97, facecolor=shade))
            ax.text(x, y - 0.2, name, fontsize=10, **centred)
            ax.text(x, y, short_amount(count), fontsize=18, fontweight="bold", **centred)
            if whole:
                ax.text(x, y + 0.2, f"{percent(share)} of the class", fontsize=10, **centred)
    # Text shrinks to fit its cell, and texts of one size stay alike.
    for size in (10, 18):
        texts = [text for text in ax.texts[earlier:] if text.get_fontsize() == size]
        widest = max(text.get_window_extent().width for text in texts)
        for text in texts:
            text.set_fontsize(size * min(1, 0.43 * ax.bbox.width / widest))
    ax.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5), xlabel="Predicted", ylabel="Actual")
    ticks = list(map(printable, names[::-1]))
    ax.set_xticks([0, 1], ticks, **AS_TEXT)
    ax.set_yticks([0, 1], ticks, rotation=90, va="center", **AS_TEXT)
    ax.set_title(printable(title), fontsize=11, **AS_TEXT)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
