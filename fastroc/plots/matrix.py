"""A confusion table as a picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fastroc.core.display import amount
from fastroc.core.types import Array
from fastroc.plots import canvas

MOST_NUMBERED, MOST_NAMED = 15, 50  # classes, up to which cells show their number, and axes names


def draw(ax: Axes | None, names: Sequence[str], matrix: Array) -> Axes:
    side = min(11, 3.6 + 0.3 * len(names))
    ax, totals = canvas.axes_or_new(ax, (side + 1.2, side)), matrix.sum(axis=1, keepdims=True)
    shares = matrix / np.where(totals > 0, totals, 1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, shrink=0.8, label="Share of the true class")
    places = range(0, len(names), -(-len(names) // MOST_NAMED))
    shown = [canvas.printable(names[place][:32]) for place in places]
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(places, shown, **(slanted if sum(map(len, shown)) > 36 else {}), **canvas.AS_TEXT)
    ax.set_yticks(places, shown, **canvas.AS_TEXT)
    ax.set(xlabel="Predicted class", ylabel="True class")
    for (row, column), mass in np.ndenumerate(matrix) if len(names) <= MOST_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.55 else "black"
        ax.text(column, row, amount(mass.item()), ha="center", va="center", color=colour, size=9)
    return ax
