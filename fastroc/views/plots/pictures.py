"""Plots of several models, plot files, and the report."""

from __future__ import annotations

import os
import statistics
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fastroc.api.averaging import average_curves
from fastroc.core.atomic import atomic
from fastroc.core.errors import InputError
from fastroc.results.roc import Roc, summaries_of
from fastroc.views.plots import canvas, kinds, plotting
from fastroc.views.plots.options import PlotKeywords
from fastroc.views.plots.shapes import Band, Line
from fastroc.views.report.reporting import report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["plot", "plot_folds", "report", "save_plot"]

Rocs = Roc | Mapping[str, Roc] | Iterable[Roc]
FORMATS = ("png", "svg", "pdf")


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


def plot(
    rocs: Rocs,
    kind: plotting.Kind = "roc",
    ax: Axes | None = None,
    *,
    colorize: bool = False,
    **keywords: Unpack[PlotKeywords],
) -> Axes:
    """Overlay `{name: Roc}`. The kinds and keywords are those of `Roc.plot`."""
    return plotting.draw(_named(rocs), kind, ax, {"colorize": colorize, **keywords})


def plot_folds(
    rocs: Mapping[Any, Roc] | Iterable[Roc],
    ax: Axes | None = None,
    label: str | None = None,
    *,
    each: bool = True,
    color: Any = None,
) -> Axes:
    """The mean ROC curve of folds, one standard deviation around it and, faintly, `each` fold."""
    canvas.require_matplotlib()
    from fastroc.views.plots import lines

    folds = [roc for _, roc in _named(rocs)]
    fpr, tpr, std = average_curves(folds, np.linspace(0, 1, 501))
    aucs = [fold.auc() for fold in folds]
    figure = f"AUC {statistics.mean(aucs):.3f} ± {statistics.stdev(aucs):.3f}"
    name = f"mean of {len(folds)} folds" if label is None else label
    spread = Band(fpr, np.clip(tpr - std, 0, 1), np.clip(tpr + std, 0, 1), "± 1 standard deviation")
    mean = Line(np.append(0, fpr), np.append(0, tpr), f"{name} ({figure})", band=spread)
    ax = canvas.axes_or_new(ax)
    if each:
        curves = [fold.curve(kinds.POINTS) for fold in folds]
        lines.draw_faint(ax, [Line(curve.fpr, curve.tpr, None) for curve in curves], color)
    lines.draw(ax, kinds.ROC_FRAME, [mean], color)
    return ax


def save_plot(
    rocs: Rocs,
    path: str | os.PathLike[str],
    kind: plotting.Kind = "roc",
    *,
    colorize: bool = False,
    **keywords: Unpack[PlotKeywords],
) -> None:
    """Write `plot` as PNG, SVG or PDF, with no display. The file appears whole or not at all."""
    if (format := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"cannot draw to {os.fspath(path)}: end its name in .png, .svg or .pdf")
    canvas.require_matplotlib()
    figure: Any = plot(rocs, kind, canvas.axes_for_file(), colorize=colorize, **keywords).figure
    with atomic(path) as draft:
        figure.savefig(draft, format=format, dpi=160)
