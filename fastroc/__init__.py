"""Exact ROC curves, AUC and confusion tables, on columns and files of any size."""

import importlib as _importlib
import typing as _typing

from fastroc.api.accumulating import Accumulator
from fastroc.api.auc import roc_auc
from fastroc.api.averaging import average_curves
from fastroc.api.comparing import (
    Comparison,
    clustered_auc_interval,
    compare,
    compare_unpaired,
    paired,
)
from fastroc.api.confusion_tables import confusion_table
from fastroc.api.drifting import drift
from fastroc.api.evaluating import evaluate
from fastroc.api.functions import confusion, roc, rocs
from fastroc.api.groups import GroupAucs, auc_by_group, aucs_by_group
from fastroc.api.keyed import summaries
from fastroc.api.multiclass import multiclass_auc
from fastroc.api.power import power, sample_size
from fastroc.api.saved import load, load_each, load_summaries, merge
from fastroc.api.screening import roc_aucs
from fastroc.api.searching import find_slices
from fastroc.api.tables import model_files
from fastroc.api.warming import warm_up
from fastroc.core.errors import InputError, UnmatchedValueWarning
from fastroc.core.records import (
    Band,
    CostCurve,
    Crossing,
    Curve,
    DetCurve,
    MeanCurve,
    PrecisionRecallCurve,
    SampleSize,
)
from fastroc.curves.binormal import Binormal
from fastroc.curves.confusion import Confusion
from fastroc.inference.estimate import Estimate
from fastroc.inputs.files import SkippedFileWarning, class_files
from fastroc.results.confusion_table import ConfusionTable
from fastroc.results.drift import Drift
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.gate.verdict import Verdict
from fastroc.results.monitor.monitor import Monitor
from fastroc.results.overview import Overview
from fastroc.results.roc import Roc
from fastroc.results.search.search import Search
from fastroc.results.summaries import Summaries
from fastroc.views.pictures import plot, plot_folds, report, save_plot
from fastroc.views.writing import write_tables

if _typing.TYPE_CHECKING:
    from pyarrow import Table as ResultTable  # noqa: F401

    from fastroc import boosting, metrics, scoring
else:

    def __getattr__(name: str) -> object:
        """Import on first use what would slow `import fastroc` down."""
        if name in ("boosting", "metrics", "scoring"):
            return _importlib.import_module(f"fastroc.{name}")
        if name == "ResultTable":
            return _importlib.import_module("pyarrow").Table
        raise AttributeError(f"module 'fastroc' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__ = "0.2.0"

__all__ = [
    "Accumulator",
    "Band",
    "Binormal",
    "Comparison",
    "Confusion",
    "ConfusionTable",
    "CostCurve",
    "Crossing",
    "Curve",
    "DetCurve",
    "Drift",
    "Estimate",
    "Evaluation",
    "GroupAucs",
    "InputError",
    "MeanCurve",
    "Monitor",
    "Overview",
    "PrecisionRecallCurve",
    "Roc",
    "SampleSize",
    "Search",
    "SkippedFileWarning",
    "Summaries",
    "UnmatchedValueWarning",
    "Verdict",
    "auc_by_group",
    "aucs_by_group",
    "average_curves",
    "boosting",
    "class_files",
    "clustered_auc_interval",
    "compare",
    "compare_unpaired",
    "confusion",
    "confusion_table",
    "drift",
    "evaluate",
    "find_slices",
    "load",
    "load_each",
    "load_summaries",
    "merge",
    "metrics",
    "model_files",
    "multiclass_auc",
    "paired",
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
    "scoring",
    "summaries",
    "warm_up",
    "write_tables",
]
