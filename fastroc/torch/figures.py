"""`Figures`: several of `evaluate`'s figures from one state."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from scipy.special import expit

from fastroc.core.errors import InputError
from fastroc.core.options import DEFAULTS
from fastroc.engine.columnwise import summary_of
from fastroc.figures import probability
from fastroc.figures.all_classes import of_all_classes
from fastroc.figures.background import AgainstBackground
from fastroc.figures.figure import Figure, value_on
from fastroc.figures.probability.calibration_error import CalibrationError
from fastroc.figures.thresholds.measure_at import AtThreshold
from fastroc.inference.variance import Design
from fastroc.results.evaluation import asking
from fastroc.summary.block import Block
from fastroc.summary.summary import Summary
from fastroc.torch.areas import Average, Averaged
from fastroc.torch.metric import TaskName
from fastroc.torch.state import State

_OF_PROBABILITIES = probability.OfProbabilities, probability.Ratio, CalibrationError, AtThreshold


class Figures(Averaged):
    """Any of `evaluate`'s figures of two classes, from one state. It gives `{name: tensor}`.

    For figures of probabilities, and those at a given threshold, logits get a sigmoid.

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
        task: TaskName | None = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: Average = "macro",
        ignore_index: int | None = None,
        logits: bool | None = None,
        cost_fp: float = 1,
        cost_fn: float = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(average, task, num_classes, num_labels, ignore_index, logits, **kwargs)
        try:
            job, plan = asking.Asked(figures, cost_fp=cost_fp, cost_fn=cost_fn).planned(
                ("preds",), Design()
            )
        except InputError as error:
            raise InputError(
                "Figures takes figures of two classes and one score, such as 'f1@threshold=0.5'. "
                "For those of queries or amounts, use fastroc.evaluate, which says: ",
                *error.parts,
            ) from None
        each: list[Any] = [*job.figures_of(0), *job.functions]
        self._figures = {name: each[plan.place_of(name)] for name in plan.names}
        for name, figure in self._figures.items():
            is_of_all = self._task.kind == "multiclass" and of_all_classes(
                figure, self._task.columns
            )
            if is_of_all or isinstance(figure, AgainstBackground):
                raise InputError(
                    f"{name} needs more than the counts of each class's scores, which is all that "
                    "Figures keeps: use fastroc.evaluate"
                )

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> dict[str, torch.Tensor]:
        columns = self._columns(state, of_all_ranks)
        are_logits = self._holds_logits(columns)
        with_sigmoid = functools.cache(lambda: list(map(_with_sigmoid, columns)))
        found = {}
        for name, figure in self._figures.items():
            is_moved = are_logits and isinstance(figure, _OF_PROBABILITIES)
            if (
                is_moved
                and isinstance(figure, AtThreshold)
                and not _is_probability(figure.threshold)
            ):
                raise InputError(
                    f"the scores are logits, so {name} must have a probability as its threshold: "
                    "to cut the scores as they are, give logits=False"
                )
            own = with_sigmoid() if is_moved else columns
            value_of = functools.partial(_value_of, figure)
            found[name] = self._mean_of(value_of, own, state, name if is_final else None)
        return found


def _is_probability(threshold: object) -> bool:
    return isinstance(threshold, float) and 0 < threshold < 1


def _value_of(figure: Figure | Callable[[Summary], float], summary: Summary) -> float:
    if not any(summary.total):
        return math.nan
    return value_on(summary, figure) if isinstance(figure, Figure) else figure(summary)


def _with_sigmoid(summary: Summary) -> Summary:
    """Each class's mass at each score becomes one weighted row."""
    if not any(summary.total):
        return summary
    block = Block.joined(list(summary.blocks()))
    scores = expit(summary.scale.scores(block.keys).astype(np.float64))
    weights = np.concatenate([block.neg, block.pos], dtype=np.float64)
    return summary_of(np.arange(len(weights)) >= len(scores), np.tile(scores, 2), weights, DEFAULTS)
