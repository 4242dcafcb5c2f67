"""The plots of a `Roc`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack, cast

from fastroc.api import plotting
from fastroc.api.plot_options import PlotKeywords
from fastroc.api.roc_base import Totals

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastroc.api.roc import Roc


class Plots(Totals):
    def plot(
        self,
        kind: plotting.Kind = "roc",
        ax: Axes | None = None,
        label: str | None = None,
        colorize: bool = False,
        **keywords: Unpack[PlotKeywords],
    ) -> Axes:
        """Draw one kind of plot, on `ax` or on a new figure.

        The kinds are "roc", "pr", "det", "gains", "lift", "hull", "binormal", "cost_curve",
        "calibration", "scores" and "confusion".

        Any other `kind` is a measure or a list of them, drawn against the threshold or against
        the measure `against`. `threshold` marks a cut, and `band` adds a ROC curve's confidence
        band. All keywords are in `docs/plots.md`.
        """
        model = self.name if label is None else str(label), cast("Roc", self)
        return plotting.draw([model], kind, ax, {"colorize": colorize, **keywords})
