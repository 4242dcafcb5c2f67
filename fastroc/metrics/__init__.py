"""Drop-in twins of `sklearn.metrics` functions. The differences are in `docs/scikit-learn.md`."""

from fastroc.metrics.areas import auc, average_precision_score, roc_auc_score
from fastroc.metrics.curves import (
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from fastroc.metrics.predictions import confusion_matrix, metric_at_thresholds

__all__ = [
    "auc",
    "average_precision_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "metric_at_thresholds",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
