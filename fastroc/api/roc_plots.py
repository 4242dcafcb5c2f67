"""The plots of a `Roc`."""

from __future__ import annotations

from fastroc.api.roc_base import Totals


class Plots(Totals):
    pass
