"""Exact ROC curves, AUC and confusion tables, on columns and files of any size."""

from fastroc.analysis.confusion import Confusion
from fastroc.analysis.curves import Curve
from fastroc.analysis.estimate import Estimate
from fastroc.api.functions import confusion, roc, roc_auc, rocs
from fastroc.api.roc import Roc
from fastroc.api.roc_curves import average_curves
from fastroc.api.summaries import Accumulator, is_saved, load, merge
from fastroc.errors import InputError

__version__ = "0.1.0"

__all__ = [
    "Accumulator",
    "Confusion",
    "Curve",
    "Estimate",
    "InputError",
    "Roc",
    "average_curves",
    "confusion",
    "is_saved",
    "load",
    "merge",
    "roc",
    "roc_auc",
    "rocs",
]
