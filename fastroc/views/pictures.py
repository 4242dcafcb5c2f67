"""Plots of several models, plot files, and the report."""

from __future__ import annotations

import os
import statistics
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import numpy as np

from fastroc.api.averaging import average_curves
from fastroc.core import display
from fastroc.core.errors import InputError
from fastroc.core.lazy import mpl_axes
from fastroc.core.options import require_flag
from fastroc.core.plot_keywords import PlotKeywords, documented_plot
from fastroc.plots import canvas, kinds, plotting
from fastroc.plots.shapes import Band, Line
from fastroc.results.roc import Roc, summaries_of
from fastroc.views.report.reporting import report

__all__ = ["plot", "plot_folds", "report", "save_plot"]

Rocs = Roc | Mapping[str, Roc] | Iterable[Roc]


def _named(rocs: Rocs) -> list[tuple[str | None, Roc]]:
    if isinstance(rocs, Roc):
        return [(rocs.name, rocs)]
    given: Any = rocs if np.iterable(rocs) else [rocs]
    each = list(map(Roc, summaries_of(given)))
    if not each:
        raise InputError("there is nothing to plot: pass at least one Roc")
    if isinstance(rocs, Mapping):
        return list(zip(map(str, rocs), each, strict=True))
    return [(roc.name or f"model {i}", roc) for i, roc in enumerate(each, 1)]


@documented_plot
def plot(
    rocs: Rocs,
    kind: plotting.Kind = "roc",
    ax: mpl_axes.Axes | None = None,
    *,
    colorize: bool = False,
    **keywords: Unpack[PlotKeywords],
) -> mpl_axes.Axes:
    """Return matplotlib axes with several models overlaid.

    Parameters
    ----------
    rocs
        `{name: Roc}`, a list of them, or one.

    Raises
    ------
    InputError
        If the kind is not known or has no use for a keyword, or matplotlib is not installed.

    Examples
    --------
    >>> ax = fastroc.plot(fastroc.rocs("label", ["new", "old"], data=frame), "pr")
    >>> ax.figure.savefig("models.png")
    """
    return plotting.draw(_named(rocs), kind, ax, {"colorize": colorize, **keywords})


@documented_plot
def plot_folds(
    rocs: Mapping[Any, Roc] | Iterable[Roc],
    ax: mpl_axes.Axes | None = None,
    label: str | None = None,
    *,
    each: bool = True,
    color: Any = None,
) -> mpl_axes.Axes:
    """Return matplotlib axes with the folds' mean ROC curve, ± one standard deviation.

    Parameters
    ----------
    rocs
        A `Roc` for each fold.
    label
        The mean's name in the legend.
    each
        Whether each fold is drawn too, faintly.

    Raises
    ------
    InputError
        If there are fewer than two folds, or matplotlib is not installed.

    Examples
    --------
    >>> folds = [fastroc.roc(labels[i::5], scores[i::5]) for i in range(5)]
    >>> ax = fastroc.plot_folds(folds, label="forest")
    """
    canvas.require_matplotlib()
    from fastroc.plots import lines

    canvas.require_colour(color)
    each = require_flag("each", each)
    folds = [Roc(roc._summary.ranked()) for _, roc in _named(rocs)]
    fpr, tpr, std = average_curves(folds, np.linspace(0, 1, 501))
    aucs = [fold.auc() for fold in folds]
    mean_and_spread = statistics.mean(aucs), statistics.stdev(aucs)
    figure = "AUC " + " ± ".join(display.figure(each, 3) for each in mean_and_spread)
    name = f"mean of {len(folds)} folds" if label is None else label
    spread = Band(fpr, np.clip(tpr - std, 0, 1), np.clip(tpr + std, 0, 1), "± 1 standard deviation")
    mean = Line(np.append(0, fpr), np.append(0, tpr), f"{name} ({figure})", band=spread)
    ax = canvas.axes_or_new(ax)
    if each:
        curves = [fold.curve(kinds.POINTS) for fold in folds]
        lines.draw_faint(ax, [Line(curve.fpr, curve.tpr, None) for curve in curves], color)
    lines.draw(ax, kinds.ROC_FRAME, [mean], color)
    return ax


@documented_plot
def save_plot(
    rocs: Rocs,
    path: str | os.PathLike[str],
    kind: plotting.Kind = "roc",
    *,
    colorize: bool = False,
    **keywords: Unpack[PlotKeywords],
) -> None:
    """Write what `plot` draws to a file, with no display. The file appears whole or not at all.

    Parameters
    ----------
    rocs
        `{name: Roc}`, a list of them, or one.
    path
        A name that ends in .png, .svg or .pdf.

    Raises
    ------
    InputError
        If the file's ending is none of those, and wherever `plot` does.

    Examples
    --------
    >>> fastroc.save_plot(fastroc.roc(labels, scores), "roc.svg", threshold=0.5)
    """
    canvas.save(path, lambda ax: plot(rocs, kind, ax, colorize=colorize, **keywords))
