"""`Overview`: the usual figures of one model."""

from __future__ import annotations

from typing import Any, NamedTuple

from fastroc.core import display
from fastroc.core.errors import InputError
from fastroc.core.records import NamedFigures
from fastroc.core.result import Printout
from fastroc.inference.estimate import Estimate


class _Fields(NamedTuple):
    auc: float
    interval: Estimate | None
    average_precision: float
    ks: float
    no_interval: InputError | None


class Overview(NamedFigures, _Fields):
    """The usual figures of one model, from `Roc.overview`.

    Attributes
    ----------
    auc, average_precision, ks
        As from the `Roc`'s methods.
    interval
        The AUC's `Estimate`, or None if it has none.
    no_interval
        The error that says why there is none.

    Examples
    --------
    >>> list(fastroc.roc(labels, scores).overview().to_dict())
    ['auc', 'low', 'high', 'average_precision', 'ks', 'note']
    """

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the figures, the ends of the AUC's interval, and a `note` if it has none."""
        return {
            "auc": self.auc,
            "low": getattr(self.interval, "low", None),
            "high": getattr(self.interval, "high", None),
            "average_precision": self.average_precision,
            "ks": self.ks,
            "note": self.no_interval and str(self.no_interval),
        }

    def _printout(self) -> Printout:
        rows = [
            ["figure", "value"],
            ["AUC", display.figure(self.auc)],
            ["average precision", display.figure(self.average_precision)],
            ["KS", display.figure(self.ks)],
        ]
        if self.interval is None:
            return Printout("", rows, f"No interval: {self.no_interval}")
        bounds = display.interval(self.interval.low, self.interval.high)
        column = f"{100 * self.interval.level:g}% interval", bounds, "", ""
        return Printout("", [[*row, cell] for row, cell in zip(rows, column, strict=True)])
