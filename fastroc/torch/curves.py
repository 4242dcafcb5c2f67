"""Metrics that give a curve for each class or label, laid out as torchmetrics' are."""

from __future__ import annotations

import warnings
from numbers import Integral
from typing import Any, Literal

import numpy as np
import torch
from torchmetrics.utilities.plot import plot_curve

from fastroc.core.errors import InputError
from fastroc.core.options import DEFAULTS, require_count
from fastroc.core.types import Array
from fastroc.results.roc import Roc
from fastroc.summary.block import Block, running
from fastroc.summary.builders import building
from fastroc.summary.summary import Summary
from fastroc.torch.metric import RankingMetric, TaskName
from fastroc.torch.state import State
from fastroc.views.pictures import plot


class _Curve(RankingMetric):
    _kind = ""  # of `fastroc.plot`

    def __init__(
        self,
        task: TaskName | None = None,
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        average: Literal["micro", "none"] | None = None,
        logits: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(task, num_classes, num_labels, ignore_index, logits, **kwargs)
        if average not in (None, "none", "micro"):
            raise InputError(
                f"a curve has no average {average!r}: give 'micro', or pass the metric's roc() to "
                "fastroc.average_curves"
            )
        self._is_one = average == "micro" or self._task.kind == "binary"
        if isinstance(thresholds, Integral):
            require_count("thresholds", thresholds, 2)
            thresholds = torch.linspace(0, 1, int(thresholds), device="cpu")
        if isinstance(thresholds, torch.Tensor):
            thresholds = thresholds.tolist()
        self._thresholds = None if thresholds is None else np.array(thresholds, np.float64)
        if (given := self._thresholds) is not None and (
            given.ndim != 1 or (logits is not False and not ((given >= 0) & (given <= 1)).all())
        ):
            raise InputError(
                "thresholds must be a whole number or a list of probabilities: to cut the scores "
                "as they are, give a list and logits=False"
            )

    def _laid_out(
        self, tp: Array, fp: Array, thresholds: Array, pos: float, neg: float
    ) -> list[Array]:
        """`thresholds` are those given, or else the distinct scores with the highest first."""
        raise NotImplementedError

    @np.errstate(all="ignore")
    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> Any:
        columns = self._summaries(state, of_all_ranks)
        if self._is_one and len(columns) > 1:
            columns = [building.merged(columns, DEFAULTS)]
        if is_final and not all(all(own.total) for own in columns):
            warnings.warn("a curve has one class or no rows, so its rates hold NaN", stacklevel=3)
        are_logits = self._holds_logits(columns)
        curves = [self._laid_out(*self._counts(own, are_logits), *own.total) for own in columns]
        if self._is_one:
            return tuple(self._tensor(each, state) for each in curves[0])
        if self._thresholds is None:
            return tuple(
                [self._tensor(own, state) for own in each] for each in zip(*curves, strict=True)
            )
        first, second, thresholds = zip(*curves, strict=True)
        return tuple(self._tensor(each, state) for each in (first, second, thresholds[0]))

    def _counts(self, summary: Summary, are_logits: bool) -> tuple[Array, Array, Array]:
        nothing = Block(*np.zeros((3, 0), np.int64))
        block = Block.joined(list(summary.blocks()) or [nothing])
        tp, fp, scores = running(block.pos), running(block.neg), summary.scale.scores(block.keys)
        if (given := self._thresholds) is None:
            return tp, fp, scores
        # Given thresholds are probabilities, so for logits they are moved, and the scores are not.
        cuts = np.log(given / (1 - given)) if are_logits else map(summary.scale.rounded, given)
        flagged = (-scores).searchsorted(-np.array(list(cuts)), "right")
        return np.append(0, tp)[flagged], np.append(0, fp)[flagged], given

    def plot(self, curve: Any = None, score: Any = None, ax: Any = None) -> Any:
        """Return a matplotlib figure and axes with this result, or the curves of all batches.

        Those always give their areas in the legend, so `score` has no effect.
        """
        if curve is not None:
            first, second, thresholds = curve
            across, up = (first, second) if self._kind == "roc" else (second, first)
            return plot_curve((across, up, thresholds), ax=ax, name=type(self).__name__)
        found = self.roc()
        rocs = [found] if isinstance(found, Roc) else {str(i): own for i, own in enumerate(found)}
        ax = plot(rocs, self._kind, ax)
        return ax.figure, ax


class ROC(_Curve):
    """The exact ROC curve: `(fpr, tpr, thresholds)`, or for classes or labels a list of each.

    Parameters
    ----------
    thresholds
        A list of probabilities, or how many to space evenly. The curve then has only those points.
        Without it there is one for each distinct score, after the origin, whose threshold is `inf`.
    average
        "micro" gives one curve over all cells.
    task, num_classes, num_labels, ignore_index, validate_args, logits
        As for `AUROC`.

    Examples
    --------
    >>> fpr, tpr, _ = ROC(task="binary")(torch.tensor([0.1, 0.4, 0.8]), torch.tensor([1, 0, 1]))
    >>> fpr.tolist(), tpr.tolist()
    ([0.0, 0.0, 1.0, 1.0], [0.0, 0.5, 0.5, 1.0])
    """

    _kind = "roc"

    def _laid_out(
        self, tp: Array, fp: Array, thresholds: Array, pos: float, neg: float
    ) -> list[Array]:
        if self._thresholds is not None:
            return [fp[::-1] / neg, tp[::-1] / pos, thresholds[::-1]]
        return [np.append(0, fp) / neg, np.append(0, tp) / pos, np.append(np.inf, thresholds)]


class PrecisionRecallCurve(_Curve):
    """The exact `(precision, recall, thresholds)`, with the parameters of `ROC`.

    The thresholds ascend, and a last point has a precision of 1 and a recall of 0.

    Examples
    --------
    >>> metric = PrecisionRecallCurve(task="binary")
    >>> metric(torch.tensor([0.1, 0.4, 0.8]), torch.tensor([1, 0, 1]))[1].tolist()
    [1.0, 0.5, 0.5, 0.0]
    """

    _kind = "pr"

    def _laid_out(
        self, tp: Array, fp: Array, thresholds: Array, pos: float, neg: float
    ) -> list[Array]:
        order = slice(None, None, -1 if self._thresholds is None else 1)
        precision, recall = (tp / (tp + fp))[order], tp[order] / pos
        return [np.append(precision, 1), np.append(recall, 0), thresholds[order]]
