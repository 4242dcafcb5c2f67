"""Exact ROC curves, AUC and confusion tables, on columns and files of any size."""

from fastroc.api.averaging import average_curves
from fastroc.api.comparing import (
    Comparison,
    clustered_auc_interval,
    compare,
    compare_unpaired,
    paired,
)
from fastroc.api.functions import confusion, roc, roc_auc, rocs
from fastroc.api.groups import GroupAucs, auc_by_group, aucs_by_group
from fastroc.api.multiclass import multiclass_auc
from fastroc.api.power import power, sample_size
from fastroc.api.screening import roc_aucs
from fastroc.api.summaries import Accumulator, files_in, is_saved, load, load_each, merge
from fastroc.api.writing import table_format, write_tables
from fastroc.core.errors import InputError
from fastroc.core.options import parse_memory
from fastroc.curves.along import Curve
from fastroc.curves.confusion import Confusion
from fastroc.inference.estimate import Estimate
from fastroc.results.roc import Roc
from fastroc.views.plots.pictures import plot, plot_folds, report, save_plot

__version__ = "0.1.0"

__all__ = [
    "Accumulator",
    "Comparison",
    "Confusion",
    "Curve",
    "Estimate",
    "GroupAucs",
    "InputError",
    "Roc",
    "auc_by_group",
    "aucs_by_group",
    "average_curves",
    "clustered_auc_interval",
    "compare",
    "compare_unpaired",
    "confusion",
    "files_in",
    "is_saved",
    "load",
    "load_each",
    "merge",
    "multiclass_auc",
    "paired",
    "parse_memory",
    "plot",
    "plot_folds",
    "power",
    "report",
    "roc",
    "roc_auc",
    "roc_aucs",
    "rocs",
    "sample_size",
    "save_plot",
    "table_format",
    "write_tables",
]
