"""The metrics under the names that `torchmetrics.classification` has for each task."""

from __future__ import annotations

from typing import Any

from fastroc.torch.areas import AUROC, AveragePrecision
from fastroc.torch.curves import ROC, PrecisionRecallCurve
from fastroc.torch.metric import RankingMetric


class _OfTask(RankingMetric):
    """It goes before the general metric, which then takes on the subclass's name for this task."""

    _task_name = ""

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__ and len(cls.__bases__) == 2:
            cls._for_tasks[cls.__bases__[1], cls._task_name] = cls


class _Binary(_OfTask):
    _task_name = "binary"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs, task="binary")


class _Multiclass(_OfTask):
    _task_name = "multiclass"

    def __init__(self, num_classes: int, **kwargs: Any) -> None:
        super().__init__(**kwargs, task="multiclass", num_classes=num_classes)


class _Multilabel(_OfTask):
    _task_name = "multilabel"

    def __init__(self, num_labels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs, task="multilabel", num_labels=num_labels)


class BinaryAUROC(_Binary, AUROC):
    """`AUROC` for a binary task."""


class MulticlassAUROC(_Multiclass, AUROC):
    """`AUROC` for a multiclass task."""


class MultilabelAUROC(_Multilabel, AUROC):
    """`AUROC` for a multilabel task."""


class BinaryAveragePrecision(_Binary, AveragePrecision):
    """`AveragePrecision` for a binary task."""


class MulticlassAveragePrecision(_Multiclass, AveragePrecision):
    """`AveragePrecision` for a multiclass task."""


class MultilabelAveragePrecision(_Multilabel, AveragePrecision):
    """`AveragePrecision` for a multilabel task."""


class BinaryROC(_Binary, ROC):
    """`ROC` for a binary task."""


class MulticlassROC(_Multiclass, ROC):
    """`ROC` for a multiclass task."""


class MultilabelROC(_Multilabel, ROC):
    """`ROC` for a multilabel task."""


class BinaryPrecisionRecallCurve(_Binary, PrecisionRecallCurve):
    """`PrecisionRecallCurve` for a binary task."""


class MulticlassPrecisionRecallCurve(_Multiclass, PrecisionRecallCurve):
    """`PrecisionRecallCurve` for a multiclass task."""


class MultilabelPrecisionRecallCurve(_Multilabel, PrecisionRecallCurve):
    """`PrecisionRecallCurve` for a multilabel task."""
