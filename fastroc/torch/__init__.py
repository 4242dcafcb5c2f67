"""Exact metrics for PyTorch and Lightning, in place of torchmetrics' classes of the same names."""

try:
    import torchmetrics as _torchmetrics  # noqa: F401
except ImportError as error:
    raise ImportError(
        "fastroc.torch needs torch and torchmetrics: install them, or fastroc's extra 'torch'"
    ) from error

from fastroc.torch.areas import AUROC, AveragePrecision
from fastroc.torch.curves import ROC, PrecisionRecallCurve
from fastroc.torch.figures import Figures
from fastroc.torch.tasks import (
    BinaryAUROC,
    BinaryAveragePrecision,
    BinaryPrecisionRecallCurve,
    BinaryROC,
    MulticlassAUROC,
    MulticlassAveragePrecision,
    MulticlassPrecisionRecallCurve,
    MulticlassROC,
    MultilabelAUROC,
    MultilabelAveragePrecision,
    MultilabelPrecisionRecallCurve,
    MultilabelROC,
)

__all__ = [
    "AUROC",
    "ROC",
    "AveragePrecision",
    "BinaryAUROC",
    "BinaryAveragePrecision",
    "BinaryPrecisionRecallCurve",
    "BinaryROC",
    "Figures",
    "MulticlassAUROC",
    "MulticlassAveragePrecision",
    "MulticlassPrecisionRecallCurve",
    "MulticlassROC",
    "MultilabelAUROC",
    "MultilabelAveragePrecision",
    "MultilabelPrecisionRecallCurve",
    "MultilabelROC",
    "PrecisionRecallCurve",
]
