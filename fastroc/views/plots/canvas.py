"""What all matplotlib plots share: axes, colours, and text that stays text."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

from fastroc.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
NEGATIVE, POSITIVE = COLOURS[:2]
GREY = "#8a8f98"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
SIZE = (6.4, 5.2)

# What has a legend entry, since matplotlib itself passes over labels that begin with "_".
_listed: weakref.WeakSet[Artist] = weakref.WeakSet()


class MissingLibrary(InputError, ImportError):
    pass


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise MissingLibrary(
            'plots need matplotlib: install the plot extra, with pip install ".[plot]" in a '
            "clone of fastroc"
        ) from error


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=SIZE, layout="constrained").add_subplot()


def axes_for_file() -> Axes:
    """Axes that pyplot never sees, so that no display is needed and no window opens."""
    from matplotlib.figure import Figure

    return Figure(figsize=SIZE, layout="constrained").add_subplot()


def listed(artist: Artist, label: str | None) -> None:
    """Give an artist a legend entry, unless another already has that label."""
    assert artist.axes is not None
    others = (each.get_label() for each in artist.axes.get_children() if each in _listed)
    if label is not None and label not in others:
        artist.set_label(label)
        _listed.add(artist)


def finish(ax: Axes, x_title: str, y_title: str, place: str = "best") -> None:
    ax.set_xlabel(x_title, **AS_TEXT)
    ax.set_ylabel(y_title, **AS_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(True, color=GREY, alpha=0.22, linewidth=0.7)
    ax.set_axisbelow(True)
    ours = [artist for artist in ax.get_children() if artist in _listed]
    handles = list(dict.fromkeys([*ours, *ax.get_legend_handles_labels()[0]]))
    # Curves first; guides and bands lie under them.
    handles.sort(key=lambda artist: getattr(artist, "zorder", 2) < 2)
    if handles:
        options: dict[str, Any] = {"loc": place, "edgecolor": "none", "fontsize": 9.5}
        legend = ax.legend(handles, ["-"] * len(handles), handlelength=2.6, **options)
        for text, handle in zip(legend.get_texts(), handles, strict=False):
            text.set(text=handle.get_label(), **AS_TEXT)
