"""Exact ROC curves, AUC and confusion tables, on columns and files of any size."""

from fastroc.analysis.confusion import Confusion
from fastroc.analysis.curves import Curve
from fastroc.analysis.estimate import Estimate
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
from fastroc.api.pictures import plot, plot_folds, report, save_plot
from fastroc.api.power import power, sample_size
from fastroc.api.roc import Roc
from fastroc.api.roc_curves import average_curves
from fastroc.api.screening import roc_aucs
from fastroc.api.summaries import Accumulator, files_in, is_saved, load, load_each, merge
from fastroc.api.writing import table_format, write_tables
from fastroc.errors import InputError
from fastroc.inputs.options import parse_memory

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
