"""Plots of one model's two classes: their scores, and their confusion table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from fastroc.analysis.confusion import Confusion
from fastroc.analysis.display import amount
from fastroc.kernels.jit import Array
from fastroc.views.canvas import AS_TEXT, NEGATIVE, POSITIVE, finish, listed
from fastroc.views.words import percent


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
    if cut is not None:
        ink = ax.xaxis.label.get_color()
        listed(ax.axvline(cut[0], color=ink, linewidth=1.3, dashes=(4, 2)), cut[1])
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    finish(ax, title, "Share of the class")


def draw_confusion(ax: Axes, table: Confusion, names: tuple[str, str], title: str) -> None:
    """Each cell is shaded by its share of its actual class."""
    rows: Any = [
        (POSITIVE, [("true positives", table.tp), ("false negatives", table.fn)]),
        (NEGATIVE, [("false positives", table.fp), ("true negatives", table.tn)]),
    ]
    centred = {"ha": "center", "va": "center", **AS_TEXT}
    for y, (colour, cells) in enumerate(rows):
        whole = sum(count for _, count in cells)
        for x, (name, count) in enumerate(cells):
            share = count / whole if whole else 0
            shade = to_rgba(colour, 0.06 + 0.44 * share)
            ax.add_patch(Rectangle((x - 0.49, y - 0.485), 0.98, 0.97, facecolor=shade))
            ax.text(x, y - 0.2, name, fontsize=10, **centred)
            ax.text(x, y, amount(count), fontsize=18, fontweight="bold", **centred)
            if whole:
                ax.text(x, y + 0.2, f"{percent(share)} of the class", fontsize=10, **centred)
    ax.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5), xlabel="Predicted", ylabel="Actual")
    ax.set_xticks([0, 1], names[::-1], **AS_TEXT)
    ax.set_yticks([0, 1], names[::-1], rotation=90, va="center", **AS_TEXT)
    ax.set_title(title, fontsize=11, **AS_TEXT)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
