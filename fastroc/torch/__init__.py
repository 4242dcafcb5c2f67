"""Exact metrics for PyTorch and Lightning, in place of torchmetrics' classes of the same names."""

try:
    import torchmetrics as _torchmetrics  # noqa: F401
except ImportError as error:
    raise ImportError(
        "fastroc.torch needs torch and torchmetrics: install them, or fastroc's extra 'torch'"
    ) from error

from fastroc.torch.areas import AUROC, AveragePrecision, Figures
from fastroc.torch.curves import ROC, PrecisionRecallCurve

__all__ = ["AUROC", "ROC", "AveragePrecision", "Figures", "PrecisionRecallCurve"]
