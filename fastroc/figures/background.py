"""The AUC of a slice against all other rows (Borkan, Dixon, Sorensen, Thain and Vasserman 2019).

"bpsn" ranks the background's positives against the slice's negatives, and is low where the slice
gets too many false alarms. "bnsp" ranks the slice's positives against the background's negatives.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Caveats, Fit, Partial, SumFigure, register
from fastroc.summary.scored_rows import ScoredRows


@dataclass(frozen=True)
class AgainstBackground(SumFigure):
    """No block holds it: the engine fills it in, as the AUC of the rows that it compares."""

    takes_positives: bool  # of the slice; else its negatives

    limits = 0.0, 1.0
    needs_both_classes = False

    @property
    def caveats(self) -> Caveats:
        own, other = ("positives", "negatives")[:: 1 if self.takes_positives else -1]
        return Caveats(why_undefined=f"it needs {own} in the slice and {other} outside it")

    def allowed_by(self, total: Array) -> Array:
        """It takes rows outside the slice too, and is undefined only where those are lacking."""
        return np.zeros(total.shape[1], bool)

    def row_partial(self, rows: ScoredRows) -> Partial:
        return [np.full(rows.count, np.nan)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        return Fit(parts[0][0])

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        return np.zeros(len(rows.keys))


register("bpsn", functools.partial(AgainstBackground, False))
register("bnsp", functools.partial(AgainstBackground, True))
