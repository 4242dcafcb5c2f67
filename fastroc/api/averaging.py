"""The mean of several curves."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from fastroc.core.options import require_share
from fastroc.core.records import MeanCurve
from fastroc.curves import averaging
from fastroc.results.roc import Roc, summaries_of


def average_curves(
    rocs: Iterable[Roc], fpr: Iterable[float] | None = None, *, method: str = "height"
) -> MeanCurve:
    """The mean TPR of several curves, and its spread, at each FPR (by default 0, 0.01, ..., 1)."""
    grid = np.arange(101) / 100 if fpr is None else np.array([require_share("fpr", x) for x in fpr])
    return averaging.mean_curve(list(summaries_of(rocs)), grid, method)
