"""Precision, recall, F and Jaccard scores of predicted labels, for each class or averaged."""

from __future__ import annotations

import math
import warnings
from collections.abc import Collection
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike, Label
from fastroc.figures.measures import f_whole
from fastroc.metrics import arguments
from fastroc.metrics.averages import AVERAGES
from fastroc.metrics.outcomes import Indicators, Margins, Outcomes, chosen_labels, outcomes_of
from fastroc.metrics.parameters import RateAverage, ZeroDivision, documented, documented_rate
from fastroc.metrics.targets import require_label

NAMES = ("precision", "recall", "f-score")


class Rates(NamedTuple):
    """Each figure is the true positives over some whole. The parts are classes, or else rows."""

    margins: Margins
    average: str | None
    zero_division: ZeroDivision
    row_weights: Array | None = None

    def precision(self, warns: bool = True) -> Any:
        return self._over(self.margins.flagged, "Precision", "predicted", warns)

    def recall(self, warns: bool = True) -> Any:
        return self._over(self.margins.pos, "Recall", "true", warns)

    def f_score(self, beta: float, warns: bool = True) -> Any:
        if isinstance(beta, bool) or not (isinstance(beta, float | Real) and beta >= 0):
            raise InputError(Option("beta", beta), " must be a number, 0 or more")
        whole = f_whole(self.margins, min(beta, 1e150))
        if beta in (0, math.inf):  # that is precision or recall, and they warn for themselves
            whole, warns = self.margins.pos if beta else whole, False
        return self._over(whole, "F-score", "true nor predicted", warns)

    def jaccard(self) -> Any:
        tp, pos, flagged = self.margins
        return self._over(pos + flagged - tp, "Jaccard", "true or predicted", True)

    def _over(self, whole: Array, name: str, lacking: str, warns: bool) -> Any:
        masses = self.margins.pos if self.average == "weighted" else self.row_weights
        if np.count_nonzero(whole) == len(whole):
            values = self.margins.tp / whole
        else:
            fill = 0.0 if self.zero_division == "warn" else self.zero_division
            values = np.full(len(whole), fill, np.float64)
            np.divide(self.margins.tp, whole, out=values, where=whole != 0)
            if warns and self.zero_division == "warn":
                self._warn(name, lacking)
            if fill != fill and self.average is not None:
                values, masses = values[whole != 0], None if masses is None else masses[whole != 0]
        if self.average is None:
            return values
        if masses is not None and (total := masses.sum()):
            return float((values * masses).sum() / total)
        return float(values.sum() / len(values)) if len(values) else math.nan

    def _warn(self, name: str, lacking: str) -> None:
        part, item = ("samples", "labels") if self.average == "samples" else ("labels", "samples")
        where = "due to" if len(self.margins.tp) == 1 else f"in {part} with"
        # Filters of warnings match how these begin, so they follow scikit-learn's pattern.
        arguments.warn_undefined(
            f"{name} is ill-defined and being set to 0.0 {where} no {lacking} {item}: "
            "choose that value with zero_division="
        )


def by_row(outcomes: Outcomes, labels: list[Any] | None) -> tuple[Margins, Array | None]:
    """The counts of each row over its labels, and the rows' weights."""
    if not isinstance(outcomes, Indicators):
        raise InputError(
            "Samplewise metrics need indicator matrices, but these rows have one label each"
        )
    return outcomes.of_each_row(labels), outcomes.weights


def rates_of(
    outcomes: Outcomes, labels: list[Any] | None, average: str | None, zero_division: ZeroDivision
) -> Rates:
    given: object = zero_division
    is_number = isinstance(given, float | Real) and (given in (0, 1) or given != given)
    if not (isinstance(given, str) and given == "warn") and not is_number:
        raise InputError(Option("zero_division", given), " must be 'warn', 0, 1 or NaN")
    if average == "samples":
        margins, weights = by_row(outcomes, labels)
        # A row without weight has no counts either.
        counted = margins if weights is None else Margins(*(m * (weights > 0) for m in margins))
        return Rates(counted, average, zero_division, weights)
    margins = outcomes.margins_of(labels)
    return Rates(margins.pooled() if average == "micro" else margins, average, zero_division)


def _rates(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    labels: ColumnLike | None,
    pos_label: Label | None,
    average: RateAverage,
    sample_weight: ColumnLike | None,
    zero_division: ZeroDivision,
) -> Rates:
    arguments.choice("average", average, "binary", *AVERAGES)
    if pos_label is not None:
        require_label(pos_label)
    outcomes = outcomes_of(y_true, y_pred, sample_weight)
    if average == "binary":
        _require_binary(outcomes, pos_label)
        return rates_of(outcomes, [pos_label], average, zero_division)
    if pos_label not in (None, 1):
        warnings.warn(
            f"Note that pos_label counts only for average='binary': for the class {pos_label!r} "
            f"alone, pass labels=[{pos_label!r}]",
            stacklevel=3,
        )
    return rates_of(outcomes, chosen_labels(outcomes, labels), average, zero_division)


def _require_binary(outcomes: Outcomes, pos_label: Label | None) -> None:
    if isinstance(outcomes, Indicators) or len(outcomes.classes) > 2:
        kind = "multilabel-indicator" if isinstance(outcomes, Indicators) else "multiclass"
        raise InputError(
            f"Target is {kind} but average='binary': choose 'macro', 'weighted', 'micro' or None"
        )
    if len(outcomes.classes) == 2 and pos_label not in outcomes.classes:
        raise InputError(
            Option("pos_label", pos_label),
            f" is not a valid label: the labels are {outcomes.classes}",
        )


@documented
@documented_rate
def precision_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    pos_label: Label | None = 1,
    average: RateAverage = "binary",
    sample_weight: ColumnLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Return the share of the rows predicted as a class that truly have it.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or `average` does not suit the labels.

    Examples
    --------
    >>> fastroc.metrics.precision_score([0, 0, 0, 1, 1], [0, 1, 1, 1, 1])
    0.5
    """
    rates = _rates(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return rates.precision()


@documented
@documented_rate
def recall_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    pos_label: Label | None = 1,
    average: RateAverage = "binary",
    sample_weight: ColumnLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Return the share of a class's true rows that are predicted as it.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or `average` does not suit the labels.

    Examples
    --------
    >>> fastroc.metrics.recall_score([0, 0, 0, 1, 1], [0, 1, 1, 1, 1])
    1.0
    """
    rates = _rates(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return rates.recall()


@documented
@documented_rate
def f1_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    pos_label: Label | None = 1,
    average: RateAverage = "binary",
    sample_weight: ColumnLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Return the harmonic mean of precision and recall.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or `average` does not suit the labels.

    Examples
    --------
    >>> fastroc.metrics.f1_score([0, 0, 0, 1, 1], [0, 1, 1, 1, 1])
    0.6666666666666666
    """
    rates = _rates(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return rates.f_score(1.0)


@documented
@documented_rate
def fbeta_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    beta: float,
    labels: ColumnLike | None = None,
    pos_label: Label | None = 1,
    average: RateAverage = "binary",
    sample_weight: ColumnLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Return a weighted harmonic mean of precision and recall.

    Parameters
    ----------
    beta
        How many times as much recall matters as precision.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or `average` does not suit the labels.

    Examples
    --------
    >>> fastroc.metrics.fbeta_score([0, 0, 0, 1, 1], [0, 1, 1, 1, 1], beta=0)
    0.5
    """
    rates = _rates(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return rates.f_score(beta)


@documented
@documented_rate
def jaccard_score(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    labels: ColumnLike | None = None,
    pos_label: Label | None = 1,
    average: RateAverage = "binary",
    sample_weight: ColumnLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Return the rows that are true and predicted as a class, over those that are either.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or `average` does not suit the labels.

    Examples
    --------
    >>> fastroc.metrics.jaccard_score([0, 0, 0, 1, 1], [0, 1, 1, 1, 1])
    0.5
    """
    rates = _rates(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return rates.jaccard()


@documented
@documented_rate
def precision_recall_fscore_support(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    *,
    beta: float = 1.0,
    labels: ColumnLike | None = None,
    pos_label: Label | None = 1,
    average: RateAverage = None,
    warn_for: Collection[str] = NAMES,
    sample_weight: ColumnLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[Any, Any, Any, Array | None]:
    """Return precision, recall, the F score and the true rows. With an average, those are None.

    Parameters
    ----------
    beta
        How many times as much recall matters as precision in the F score.
    warn_for
        The figures that warn of 0 / 0.

    Raises
    ------
    InputError
        If the columns differ in length or hold scores, or `average` does not suit the labels.

    Examples
    --------
    >>> fastroc.metrics.precision_recall_fscore_support([0, 1], [0, 1], average="macro")
    (1.0, 1.0, 1.0, None)
    """
    rates = _rates(y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)
    return (
        rates.precision("precision" in warn_for),
        rates.recall("recall" in warn_for),
        rates.f_score(beta, "f-score" in warn_for),
        rates.margins.pos if average is None else None,
    )
