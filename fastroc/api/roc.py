"""`Roc`: build once, ask many times."""

from __future__ import annotations

import os
from typing import NamedTuple

from fastroc.analysis import area, delong, precision, separation
from fastroc.analysis.display import amount, html_table
from fastroc.analysis.estimate import Estimate
from fastroc.api.roc_curves import Curves
from fastroc.api.roc_figures import Figures
from fastroc.api.roc_plots import Plots
from fastroc.api.roc_thresholds import Thresholds
from fastroc.api.roc_uncertainty import Uncertainty
from fastroc.errors import InputError
from fastroc.inputs.options import require_share
from fastroc.summary import storage


class Overview(NamedTuple):
    auc: float
    interval: Estimate | None
    average_precision: float
    ks: float
    no_interval: InputError | None  # why there is none


class Roc(Figures, Curves, Thresholds, Uncertainty, Plots):
    """How much of each class sits at each score, and all that follows from it. Immutable.

    Make one with `roc`, `rocs`, `Accumulator`, `merge` or `load`.
    """

    def overview(self, level: float = 0.95, *, weight_kind: str | None = None) -> Overview:
        """The usual figures, from one pass over a summary that may be on disk."""
        require_share("level", level, ends=False)
        self._summary.require_exact("more than the AUC")
        self._summary.require_classes()
        self._summary.prepare(
            area.pair_sums,
            delong.placement_moments,
            precision.precision_steps,
            separation.widest_gap,
        )
        interval = reason = None
        try:
            interval = self.auc_interval(level, weight_kind=weight_kind)
        except InputError as error:
            reason = error
        return Overview(self.auc(), interval, self.average_precision(), self.ks(), reason)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the summary as Parquet, for `load`. The file appears whole or not at all."""
        storage.save(self._summary, path)

    def _shown(self) -> dict[str, str]:
        shown = {"positives": amount(self.positives), "negatives": amount(self.negatives)}
        if self.dropped:
            shown["dropped"] = amount(self.dropped)
        if self.positives and self.negatives:
            low, high = self.auc_bounds()
            shown["AUC"] = f"{low:.6f}" if self.exact else f"{low:.6f} to {high:.6f}"
        return shown

    def _title(self) -> str:
        kind = "Roc" if self.exact else "approximate Roc"
        return kind if self.name is None else f"{kind} of {self.name!r}"

    def __repr__(self) -> str:
        return f"<{self._title()}: {', '.join(map(' '.join, self._shown().items()))}>"

    def _repr_html_(self) -> str:
        shown = self._shown()
        return html_table(self._title(), [["", *shown], ["", *shown.values()]])
