"""Drop-in twins of `sklearn.metrics` functions. The differences are in `docs/scikit-learn.md`."""

from fastroc.metrics.areas import auc, average_precision_score, roc_auc_score
from fastroc.metrics.curves import (
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from fastroc.metrics.predictions import (
    accuracy_score,
    balanced_accuracy_score,
    cohen_kappa_score,
    confusion_matrix,
    matthews_corrcoef,
    multilabel_confusion_matrix,
)
from fastroc.metrics.probabilities import brier_score_loss, calibration_curve, log_loss
from fastroc.metrics.rankings import ndcg_score, top_k_accuracy_score
from fastroc.metrics.rates import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from fastroc.metrics.report import classification_report
from fastroc.metrics.thresholds import metric_at_thresholds

__all__ = [
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "calibration_curve",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "ndcg_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "top_k_accuracy_score",
]
