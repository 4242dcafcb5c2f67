"""Metrics that give a number for each class or label, and average those."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal

import torch
from torchmetrics.utilities.plot import plot_single_or_multi_val

from fastroc.core.options import DEFAULTS, checked_max_fpr, require_choice
from fastroc.engine.bare_auc import auc_up_to
from fastroc.figures.precision import average_precision
from fastroc.summary.builders import building
from fastroc.summary.summary import Summary
from fastroc.torch.metric import RankingMetric, TaskName
from fastroc.torch.state import State

Average = Literal["macro", "weighted", "micro", "none"] | None
AVERAGES = ("macro", "weighted", "micro", "none")


class Averaged(RankingMetric):
    plot_lower_bound, plot_upper_bound = 0.0, 1.0

    def __init__(self, average: str | None, *arguments: Any, **kwargs: Any) -> None:
        super().__init__(*arguments, **kwargs)
        require_choice("average", average or "none", AVERAGES)
        self.average = "macro" if self._task.kind == "binary" else average or "none"

    def _columns(self, state: State, of_all_ranks: bool) -> list[Summary]:
        found = self._summaries(state, of_all_ranks)
        return [building.merged(found, DEFAULTS)] if self.average == "micro" else found

    def _mean(
        self, each: Sequence[tuple[float, float]], state: State, warns_as: str | None
    ) -> torch.Tensor:
        """From each column's value and positives. Those with no value are left out of a mean."""
        known = [(v, pos if self.average == "weighted" else 1) for v, pos in each if v == v]
        if warns_as and len(known) < len(each):
            where = f" for {len(each) - len(known):,} of {len(each):,} classes or labels"
            warnings.warn(
                f"{warns_as} is undefined{where if len(each) > 1 else ''}, as it is with one class "
                "or no rows: such a value is NaN, and is left out of a mean",
                stacklevel=4,
            )
        if self.average == "none":
            return self._tensor([value for value, _ in each], state)
        total = math.fsum(weight for _, weight in known)
        mean = math.fsum(v * weight for v, weight in known if weight) / total if total else math.nan
        return self._tensor(mean, state)

    def _mean_of(
        self,
        figure: Callable[[Summary], float],
        columns: Sequence[Summary],
        state: State,
        warns_as: str | None,
    ) -> torch.Tensor:
        return self._mean([(figure(own), own.total.pos) for own in columns], state, warns_as)

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """Return a matplotlib figure and axes with this value, or these, as torchmetrics does."""
        shown = self.compute() if val is None else val
        return plot_single_or_multi_val(shown, ax, self.higher_is_better, name=type(self).__name__)


def _precision(summary: Summary) -> float:
    if all(summary.total):
        return average_precision(summary)
    return 1.0 if summary.total.pos else math.nan


class AUROC(Averaged):
    """The exact area under the ROC curve.

    Parameters
    ----------
    task
        "binary", "multiclass" or "multilabel".
    thresholds, validate_args
        They are taken as torchmetrics takes them, and have no effect: the result is exact, and
        bad input always raises.
    num_classes, num_labels
        For a multiclass task, and for a multilabel one.
    average
        "macro", "weighted" by the positives, "micro" over all cells, or "none" for a value each.
    max_fpr
        Take the standardised area up to this false positive rate.
    ignore_index
        A value of the target that counts for nothing.
    logits
        Whether the scores are logits. By default they are if any is outside 0 to 1. Those of
        classes then get a softmax.

    Examples
    --------
    >>> metric = AUROC(task="binary")
    >>> metric.update(torch.tensor([0.1, 0.4, 0.35, 0.8]), torch.tensor([0, 0, 1, 1]))
    >>> metric.compute().item()
    0.75
    """

    higher_is_better = True

    def __init__(
        self,
        task: TaskName | None = None,
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: Average = "macro",
        max_fpr: float | None = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        logits: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(average, task, num_classes, num_labels, ignore_index, logits, **kwargs)
        self.max_fpr = None if max_fpr is None else checked_max_fpr(max_fpr)

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> torch.Tensor:
        is_plain = self.max_fpr is None and self.average != "micro" and not of_all_ranks
        warns_as = "AUROC" if is_final else None
        if is_plain and (each := state.aucs()):
            return self._mean(each, state, warns_as)
        return self._mean_of(self._area, self._columns(state, of_all_ranks), state, warns_as)

    def _area(self, summary: Summary) -> float:
        return auc_up_to(summary, self.max_fpr) if all(summary.total) else math.nan


class AveragePrecision(Averaged):
    """The exact average precision. Its parameters are those of `AUROC`, without `max_fpr`.

    Examples
    --------
    >>> AveragePrecision(task="binary")(torch.tensor([0.1, 0.4, 0.8]), torch.tensor([1, 0, 1]))
    tensor(0.8333, dtype=torch.float64)
    """

    higher_is_better = True

    def __init__(
        self,
        task: TaskName | None = None,
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: Average = "macro",
        ignore_index: int | None = None,
        validate_args: bool = True,
        logits: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(average, task, num_classes, num_labels, ignore_index, logits, **kwargs)

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> torch.Tensor:
        columns = self._columns(state, of_all_ranks)
        return self._mean_of(_precision, columns, state, "AveragePrecision" if is_final else None)
