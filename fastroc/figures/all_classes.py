"""Figures of all classes at once. Each first makes one number of each row's scores."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.figures.derived import MeanOfUnits
from fastroc.figures.figure import Better, Caveats, Figure, Fit, Partial
from fastroc.figures.probability.log_loss import LogLoss
from fastroc.figures.thresholds.at_rate import AtBudget
from fastroc.figures.thresholds.measure_at import AtHighest
from fastroc.summary.scored_rows import ScoredRows

SUM_TOLERANCE = 0.02  # of probabilities, which files often hold rounded


def highest(columns: Sequence[Array], is_higher: bool = True) -> Array:
    """For each row, the first class with its best score."""
    best, classes = columns[0].astype(np.result_type(*columns)), np.zeros(len(columns[0]), np.int32)
    for number, column in enumerate(columns[1:], 1):
        rows = np.flatnonzero(column > best if is_higher else column < best)
        best[rows], classes[rows] = column[rows], number
    return classes


def _of_true_class(columns: Sequence[Array], classes: Array) -> Array:
    scores, order = np.empty(len(classes), np.result_type(*columns)), classes.argsort(kind="stable")
    starts = classes[order].searchsorted(np.arange(1, len(columns)))
    for column, rows in zip(columns, np.split(order, starts), strict=True):
        scores[rows] = column[rows]
    return scores


def correlation(truth: Array, predicted: Array, right: Array) -> tuple[Array, list[Array]]:
    """Matthews' correlation, and the spreads of the true and the predicted classes.

    It takes shares of all rows: those of each class along the first axis, and the right ones.
    """
    spreads = [
        (shares * (shares.sum(axis=0) - shares)).sum(axis=0) for shares in (truth, predicted)
    ]
    return (right - (truth * predicted).sum(axis=0)) / np.sqrt(spreads[0] * spreads[1]), spreads


@dataclass(frozen=True)
class OfAllClasses(MeanOfUnits):
    def of_rows(self, columns: Sequence[Array], classes: Array, is_higher: bool) -> Array:
        """From one model's column for each class, and each row's true class."""
        raise NotImplementedError


@dataclass(frozen=True)
class Accuracy(OfAllClasses):
    caveats = Caveats(is_rate=True)

    def of_rows(self, columns: Sequence[Array], classes: Array, is_higher: bool) -> Array:
        return np.asarray(highest(columns, is_higher) == classes)


@dataclass(frozen=True)
class TopAccuracy(OfAllClasses):
    """A tie across the last place counts as the mean over its orders."""

    top: float

    caveats = Caveats(is_rate=True)

    def of_rows(self, columns: Sequence[Array], classes: Array, is_higher: bool) -> Array:
        own = _of_true_class(columns, classes)
        ahead, tied = np.zeros((2, len(own)), np.int32)
        for column in columns:
            ahead += column > own if is_higher else column < own
            tied += column == own
        return np.asarray(((self.top - ahead) / tied).clip(0, 1))


@dataclass(frozen=True)
class CrossEntropy(OfAllClasses):
    limits = 0.0, math.inf

    @property
    def better(self) -> Better:
        return "lower"

    def of_rows(self, columns: Sequence[Array], classes: Array, is_higher: bool) -> Array:
        sums, least = np.zeros(len(classes)), min(column.min(initial=0) for column in columns)
        for column in columns:
            sums += column
        if not (is_higher and least >= 0 and (np.abs(sums - 1) <= SUM_TOLERANCE).all()):
            raise InputError(
                "log_loss needs probabilities that add up to 1 in each row, and these scores do "
                "not: if they are logits, apply a softmax first"
            )
        with np.errstate(divide="ignore"):
            return np.asarray(0 - np.log(_of_true_class(columns, classes).clip(0, 1), dtype=float))


@dataclass(frozen=True)
class Correlation(OfAllClasses):
    """Matthews' correlation for many classes (Gorodkin 2004). A row's number is its cell."""

    count: int  # of the classes

    limits = -1.0, 1.0
    caveats = Caveats(why_undefined="it needs two true classes, and two predicted ones")

    def of_rows(self, columns: Sequence[Array], classes: Array, is_higher: bool) -> Array:
        return np.asarray(classes.astype(np.int64) * self.count + highest(columns, is_higher))

    def allowed_by(self, total: Array) -> Array:
        """The masses do not show whether there are two classes."""
        return np.zeros(total.shape[1], bool)

    def _cells(self, rows: ScoredRows) -> list[Array]:
        """For the true and the predicted class, each row's place by class and then by slice."""
        slices = rows.spread(np.arange(rows.count))
        return [
            each * rows.count + slices for each in np.divmod(rows.scores.astype(int), self.count)
        ]

    def row_partial(self, rows: ScoredRows) -> Partial:
        truth, predicted = cells = self._cells(rows)
        margins = (np.bincount(each, rows.mass, self.count * rows.count) for each in cells)
        right = rows.sums(truth == predicted)[0]
        return *(each.reshape(self.count, -1) for each in margins), right

    def finish(self, parts: Partial, total: Array) -> Fit:
        truth, predicted, right = (part.sum(axis=0) / total[0] for part in parts)
        value, spreads = correlation(truth, predicted, right)
        value = np.where(np.isfinite(value), value.clip(-1, 1), np.nan)
        return Fit(value, (truth.ravel(), predicted.ravel(), right, *spreads))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        (true, said), (truth, predicted, *others) = self._cells(rows), fit.state
        right, of_truth, of_predicted, value = map(rows.spread, (*others, fit.value))
        gain = (true == said) + right - truth[said] - predicted[true]
        growth = (1 - truth[true]) / of_truth + (1 - predicted[said]) / of_predicted
        influences = gain / np.sqrt(of_truth * of_predicted) - value * growth
        return np.asarray(influences / rows.spread(rows.total[0]))


@dataclass(frozen=True)
class Kappa(Correlation):
    """Cohen's (1960): how much of the way from chance agreement to full agreement is reached."""

    caveats = Caveats(why_undefined="it needs two classes, true or predicted")

    def finish(self, parts: Partial, total: Array) -> Fit:
        truth, predicted, right = (part.sum(axis=0) / total[0] for part in parts)
        chance = (truth * predicted).sum(axis=0)
        value = np.where(chance < 1, ((right - chance) / (1 - chance)).clip(-1, 1), np.nan)
        return Fit(value, (truth.ravel(), predicted.ravel(), right, chance))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        (true, said), (truth, predicted, *others) = self._cells(rows), fit.state
        right, chance, value = map(rows.spread, (*others, fit.value))
        gain = (true == said) - right - (1 - value) * (truth[said] + predicted[true] - 2 * chance)
        return np.asarray(gain / (1 - chance) / rows.spread(rows.total[0]))


def of_all_classes(figure: Figure, count: int) -> OfAllClasses | None:
    """What a figure's name means with so many classes, if it then is of them all."""
    if isinstance(figure, AtHighest):
        of_all = {"accuracy": Accuracy(), "mcc": Correlation(count), "kappa": Kappa(count)}
        return of_all.get(figure.measure)
    if isinstance(figure, AtBudget) and (figure.measure, figure.rate) == ("accuracy", "top"):
        return TopAccuracy(figure.at)
    return CrossEntropy() if figure == LogLoss() else None
