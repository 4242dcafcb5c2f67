"""Metrics that give a number for each class or label, and average those."""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torchmetrics.utilities.plot import plot_single_or_multi_val

from fastroc.core.options import DEFAULTS, checked_max_fpr, require_choice
from fastroc.engine.bare_auc import auc_up_to
from fastroc.figures.figure import value_on
from fastroc.figures.precision import average_precision
from fastroc.inference.variance import Design
from fastroc.results.evaluation import asking
from fastroc.summary.builders import building
from fastroc.summary.summary import Summary
from fastroc.torch.metric import RankingMetric
from fastroc.torch.state import State

AVERAGES = ("macro", "weighted", "micro", "none")


class _Averaged(RankingMetric):
    plot_lower_bound, plot_upper_bound = 0.0, 1.0

    def __init__(self, average: str | None, *arguments: Any, **kwargs: Any) -> None:
        super().__init__(*arguments, **kwargs)
        require_choice("average", average or "none", AVERAGES)
        self._average = "macro" if self._task.kind == "binary" else average or "none"

    def _columns(self, state: State, of_all_ranks: bool) -> list[Summary]:
        found = self._summaries(state, of_all_ranks)
        return [building.merged(found, DEFAULTS)] if self._average == "micro" else found

    def _mean(
        self, each: Sequence[tuple[float, float]], state: State, is_final: bool
    ) -> torch.Tensor:
        """From each column's value and positives. Those with no value are left out of a mean."""
        if self._average == "none":
            return self._tensor([value for value, _ in each], state)
        known = [(v, pos if self._average == "weighted" else 1) for v, pos in each if v == v]
        if is_final and len(known) < len(each):
            lacking = f"{len(each) - len(known):,} of {len(each):,} classes or labels"
            where = f"for {lacking}, which are left out" if known else "and so is NaN"
            warnings.warn(
                f"{type(self).__name__} is undefined, as with one class, {where}", stacklevel=4
            )
        total = math.fsum(weight for _, weight in known)
        mean = math.fsum(v * weight for v, weight in known if weight) / total if total else math.nan
        return self._tensor(mean, state)

    def _mean_of(
        self,
        figure: Callable[[Summary], float],
        columns: Sequence[Summary],
        state: State,
        is_final: bool,
    ) -> torch.Tensor:
        return self._mean([(figure(own), own.total.pos) for own in columns], state, is_final)

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """Return a matplotlib figure and axes with this value, or these, as torchmetrics does."""
        shown = self.compute() if val is None else val
        return plot_single_or_multi_val(shown, ax, self.higher_is_better, name=type(self).__name__)


def _if_both_classes(figure: Callable[[Summary], float]) -> Callable[[Summary], float]:
    return lambda summary: figure(summary) if all(summary.total) else math.nan


def _if_any_rows(figure: Callable[[Summary], float]) -> Callable[[Summary], float]:
    return lambda summary: figure(summary) if any(summary.total) else math.nan


class AUROC(_Averaged):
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
        Whether classes get a softmax. By default they do if any score is outside 0 to 1.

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
        task: str = "binary",
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: str | None = "macro",
        max_fpr: float | None = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        logits: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(average, task, num_classes, num_labels, ignore_index, logits, **kwargs)
        self.max_fpr = None if max_fpr is None else checked_max_fpr(max_fpr)

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> torch.Tensor:
        is_plain = self.max_fpr is None and self._average != "micro" and not of_all_ranks
        if is_plain and (each := state.aucs()):
            return self._mean(each, state, is_final)
        area = _if_both_classes(lambda summary: auc_up_to(summary, self.max_fpr))
        return self._mean_of(area, self._columns(state, of_all_ranks), state, is_final)


class AveragePrecision(_Averaged):
    """The exact average precision. Its parameters are those of `AUROC`, without `max_fpr`.

    Examples
    --------
    >>> AveragePrecision(task="binary")(torch.tensor([0.1, 0.4, 0.8]), torch.tensor([1, 0, 1]))
    tensor(0.8333, dtype=torch.float64)
    """

    higher_is_better = True

    def __init__(
        self,
        task: str = "binary",
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: str | None = "macro",
        ignore_index: int | None = None,
        validate_args: bool = True,
        logits: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(average, task, num_classes, num_labels, ignore_index, logits, **kwargs)

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> torch.Tensor:
        columns = self._columns(state, of_all_ranks)
        return self._mean_of(_if_both_classes(average_precision), columns, state, is_final)


class Figures(_Averaged):
    """Any of `evaluate`'s figures from one state. `compute` gives `{name: tensor}`.

    Parameters
    ----------
    figures
        Names such as "auc" or "recall@fpr=0.01", or functions of a `Roc`. With classes or labels,
        each is worked out for one against the rest, and averaged.
    cost_fp, cost_fn
        What an error of each kind costs, for a figure such as "cost@threshold=0.5".
    task, num_classes, num_labels, average, ignore_index, logits
        As for `AUROC`.

    Examples
    --------
    >>> metric = Figures(["auc", "recall@fpr=0.01"])
    >>> metric.update(torch.tensor([0.1, 0.4, 0.35, 0.8]), torch.tensor([0, 0, 1, 1]))
    >>> {name: value.item() for name, value in metric.compute().items()}
    {'auc': 0.75, 'recall@fpr=0.01': 0.5}
    >>> metric.roc().positives
    2
    """

    def __init__(
        self,
        figures: asking.Figures = asking.DEFAULT_FIGURES,
        *,
        task: str = "binary",
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: str | None = "macro",
        ignore_index: int | None = None,
        logits: bool | None = None,
        cost_fp: float = 1,
        cost_fn: float = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(average, task, num_classes, num_labels, ignore_index, logits, **kwargs)
        asked = asking.Asked(figures, cost_fp=cost_fp, cost_fn=cost_fn)
        job, plan = asked.planned(("preds",), Design())
        each: list[Callable[[Summary], float]] = [
            *(functools.partial(value_on, figure=own) for own in job.figures_of(0)),
            *job.functions,
        ]
        self._figures = {name: each[plan.place_of(name)] for name in plan.names}

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> dict[str, torch.Tensor]:
        columns = self._columns(state, of_all_ranks)
        return {
            name: self._mean_of(_if_any_rows(figure), columns, state, is_final)
            for name, figure in self._figures.items()
        }
