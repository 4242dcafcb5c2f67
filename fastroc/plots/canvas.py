"""What all matplotlib plots share: axes, colours, and text that stays text."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from fastroc.core.atomic import atomic
from fastroc.core.display import one_line
from fastroc.core.errors import InputError, Option

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
NEGATIVE, POSITIVE = COLOURS[:2]
GREY = "#8a8f98"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
SIZE = (6.4, 5.2)
FORMATS = ("png", "svg", "pdf")
ABOVE = "above"  # a legend's place, where any place inside would hide a row

# What has a legend entry, since matplotlib itself passes over labels that begin with "_".
_listed: weakref.WeakSet[Artist] = weakref.WeakSet()
_for_file: weakref.WeakSet[Axes] = weakref.WeakSet()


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


def require_colour(color: object) -> None:
    from matplotlib.colors import is_color_like

    if color is not None and not is_color_like(color):
        raise InputError(Option("color", color), " is not a colour: write it as 'red' or '#d55e00'")


def axes_or_new(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The caller's axes as they are, or ours at the size that suits the plot."""
    from matplotlib.axes import Axes

    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(figsize=size, layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise InputError(Option("ax"), f" must be one matplotlib Axes, not a {type(ax).__name__}")
    if ax in _for_file:
        cast("Figure", ax.figure).set_size_inches(size)
    return ax


def save(path: str | os.PathLike[str], draw: Callable[[Axes], object]) -> None:
    """Draw on axes that pyplot never sees, so that no display is needed and no window opens."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file to draw to, not a {type(path).__name__}")
    if (format := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"cannot draw to {os.fspath(path)}: end its name in .png, .svg or .pdf")
    require_matplotlib()
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    _for_file.add(ax := figure.add_subplot())
    draw(ax)
    with atomic(path) as draft:
        figure.savefig(draft, format=format, dpi=160)


def printable(text: object) -> str:
    """Control characters are spelled out, since an SVG file cannot hold them."""
    return "\n".join(map(one_line, str(text).split("\n")))


def listed(artist: Artist, label: str | None) -> None:
    """Give an artist a legend entry, unless another already has that label."""
    assert artist.axes is not None
    others = (each.get_label() for each in artist.axes.get_children() if each in _listed)
    if label is not None and printable(label) not in others:
        artist.set_label(printable(label))
        _listed.add(artist)


def finish(ax: Axes, x_title: str, y_title: str, place: str = "best") -> None:
    ax.set_xlabel(printable(x_title), **AS_TEXT)
    ax.set_ylabel(printable(y_title), **AS_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(True, color=GREY, alpha=0.22, linewidth=0.7)
    ax.set_axisbelow(True)
    ours = [artist for artist in ax.get_children() if artist in _listed]
    handles = list(dict.fromkeys([*ours, *ax.get_legend_handles_labels()[0]]))
    # Curves first; guides and bands lie under them.
    handles.sort(key=lambda artist: getattr(artist, "zorder", 2) < 2)
    if handles:
        options: dict[str, Any] = {"loc": place, "edgecolor": "none", "fontsize": 9.5}
        if place == ABOVE:
            columns = max(1, 70 // (8 + max(len(str(each.get_label())) for each in handles)))
            options |= {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": columns}
        legend = ax.legend(handles, ["-"] * len(handles), handlelength=2.6, **options)
        for text, handle in zip(legend.get_texts(), handles, strict=False):
            text.set(text=handle.get_label(), **AS_TEXT)
