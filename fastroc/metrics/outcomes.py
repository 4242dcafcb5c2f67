"""Predicted labels beside true ones, reduced to how often each class is right, true and flagged."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike
from fastroc.engine.multiclass import class_masses
from fastroc.execution.threads import in_shares, over_stretches, stretches, thread_count
from fastroc.inputs.plain import plain_columns
from fastroc.kernels.count import labels as counting
from fastroc.metrics import arguments
from fastroc.metrics.targets import listed_labels, require_one_kind, target_of
from fastroc.summary.summary import require_finite

PROBED_ROWS, MOST_CELLS = 1024, 1 << 23
FEW_LABELS = 32  # a table with this side costs less than a look for the greatest label
_FLOATS = frozenset(map(np.dtype, ["f4", "f8"]))
_WHOLE = frozenset(map(np.dtype, ["?", "i1", "u1", "i2", "i4", "i8"]))


class Margins(NamedTuple):
    """Masses for each class, under the names that the formulas in `figures/measures.py` use."""

    tp: Array
    pos: Array
    flagged: Array

    def pooled(self) -> Margins:
        return Margins(*np.array(self).sum(axis=1, keepdims=True))


class LabelPairs(NamedTuple):
    """One true and one predicted label a row."""

    classes: list[Any]  # ascending
    margins: Margins
    # Either the masses by the labels' codes and the codes that occur, or else the rows themselves.
    square: tuple[Array, Array] | None
    rows: tuple[Array, Array, Array | None] | None = None

    @property
    def total(self) -> Any:
        return self.margins.pos.sum()

    def places_of(self, labels: list[Any]) -> list[int]:
        """A label that no row has gets the place after the last."""
        places = {label: place for place, label in enumerate(self.classes)}
        return [places.get(label, len(places)) for label in labels]

    def margins_of(self, labels: list[Any] | None) -> Margins:
        if labels is None:
            return self.margins
        padded = np.zeros((3, len(self.classes) + 1), self.margins.tp.dtype)
        padded[:, :-1] = self.margins
        return Margins(*padded.take(self.places_of(labels), axis=1))

    def table(self, labels: list[Any] | None) -> Array:
        """A row for each true class, and a column for each predicted one."""
        count = len(self.classes)
        if labels is None and self.square is not None:
            masses, codes = self.square
            return masses.take(codes, axis=0).take(codes, axis=1)
        places = np.arange(count) if labels is None else np.array(self.places_of(labels))
        if self.rows is None:
            padded = np.zeros((count + 1, count + 1), self.margins.tp.dtype)
            padded[:-1, :-1] = self.table(None)
            return padded.take(places, axis=0).take(places, axis=1)
        # The last row and column take the labels that are not listed.
        (truth, predicted, weights), side = self.rows, len(places) + 1
        listed = np.full(count + 1, side - 1)
        listed[places] = np.arange(len(places))
        cells = listed.take(truth) * side + listed.take(predicted)
        return class_masses(cells, side**2, weights).reshape(side, side)[:-1, :-1].copy()


class Indicators(NamedTuple):
    """A column for each label, in two bool matrices that are both dense or both sparse."""

    truth: Any
    predicted: Any
    weights: Array | None

    @property
    def classes(self) -> list[int]:
        return list(range(self.truth.shape[1]))

    @property
    def total(self) -> Any:
        return self.truth.shape[0] if self.weights is None else self.weights.sum()

    def margins_of(self, labels: list[Any] | None) -> Margins:
        (truth, predicted), weights = self._columns(labels), self.weights
        if not isinstance(truth, np.ndarray):
            each = np.ones(truth.shape[0], np.int64) if weights is None else weights
            return Margins(*(each @ m for m in (truth.multiply(predicted), truth, predicted)))

        def summed(some: slice) -> Array:
            sums = np.zeros((3, truth.shape[1]), np.int64 if weights is None else weights.dtype)
            own = None if weights is None else weights[some]
            counting.sum_indicators(truth[some], predicted[some], own, sums)
            return sums

        return Margins(*np.sum(over_stretches(summed, *truth.shape), axis=0))

    def of_each_row(self, labels: list[Any] | None) -> Margins:
        """Counts over the labels, with a row in the place of a class."""
        truth, predicted = self._columns(labels)
        if not isinstance(truth, np.ndarray):
            return Indicators(truth.T, predicted.T, None).margins_of(None)

        def summed(some: slice) -> list[Array]:
            marks = truth[some] & predicted[some], truth[some], predicted[some]
            return [np.einsum("ij->i", each, dtype=np.int64) for each in marks]

        return Margins(
            *map(np.concatenate, zip(*over_stretches(summed, *truth.shape), strict=True))
        )

    def _columns(self, labels: list[Any] | None) -> tuple[Any, Any]:
        if labels is None:
            return self.truth, self.predicted
        width = self.truth.shape[1]
        if unknown := [label for label in labels if label not in range(width)]:
            raise InputError(
                Option("labels"),
                f" names {unknown[0]!r}, but must hold column numbers, from 0 to {width - 1}",
            )
        truth, predicted = (
            each[:, list(map(int, labels))] for each in (self.truth, self.predicted)
        )
        if isinstance(truth, np.ndarray):
            return np.ascontiguousarray(truth), np.ascontiguousarray(predicted)
        return truth, predicted


Outcomes = LabelPairs | Indicators


def outcomes_of(
    y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None, whole: bool = False
) -> Outcomes:
    """With `whole`, integer weights give integer masses."""
    if found := _of_whole_numbers(y_true, y_pred, sample_weight, whole):
        return found
    if any(map(arguments.is_sparse, (y_true, y_pred))):
        marks = _sparse_marks(y_true, "y_true"), _sparse_marks(y_pred, "y_pred")
        return _indicators(*marks, sample_weight)
    truth, predicted = target_of(y_true), target_of(y_pred, "y_pred")
    rows = len(arguments.same_rows(predicted.codes, "y_pred", len(truth.codes)))
    if truth.multilabel or predicted.multilabel:
        marks = np.ascontiguousarray(truth.rows_of(1)), np.ascontiguousarray(predicted.rows_of(1))
        return _indicators(*marks, sample_weight)
    weights = arguments.weights_of(sample_weight, rows, whole)
    require_one_kind(truth.classes + predicted.classes, "y_true with y_pred")
    classes = sorted({*truth.classes, *predicted.classes})
    true_codes, codes = (np.ascontiguousarray(each.recoded(classes)) for each in (truth, predicted))
    if counted := _counted(true_codes, codes, weights, len(classes)):
        return LabelPairs(classes, *counted)
    count = len(classes)  # so many that the table would be far larger than the rows
    right = class_masses(np.where(true_codes == codes, codes, count), count + 1, weights)[:-1]
    margins = Margins(right, *(class_masses(each, count, weights) for each in (true_codes, codes)))
    return LabelPairs(classes, margins, None, (true_codes, codes, weights))


def label_pairs_of(
    y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None, whole: bool = False
) -> LabelPairs:
    if isinstance(found := outcomes_of(y_true, y_pred, sample_weight, whole), Indicators):
        raise InputError(
            "multilabel-indicator is not supported here: pass one column of labels at a time"
        )
    return found


def chosen_labels(outcomes: Outcomes, labels: ColumnLike | None) -> list[Any] | None:
    if labels is None:
        return None
    if not (listed := listed_labels(labels)):
        raise InputError(Option("labels"), " is empty: name at least one label, or leave it out")
    require_one_kind([outcomes.classes[0], *listed], "y_true with labels")
    return listed


def _of_whole_numbers(
    y_true: ColumnLike, y_pred: ColumnLike, sample_weight: ColumnLike | None, whole: bool
) -> LabelPairs | None:
    """Small whole numbers need no codes, since they are places in a table themselves."""
    if (columns := plain_columns([y_true, y_pred], None, sys.maxsize)) is None:
        return None
    truth, predicted = map(_whole_numbers, columns)
    if truth is None or predicted is None:
        return None
    weights, side = arguments.weights_of(sample_weight, len(truth), whole), FEW_LABELS
    if len(truth) > 8 * PROBED_ROWS:
        step = len(truth) // PROBED_ROWS
        side = max(2, 2 * int(max(truth[::step].max(), predicted[::step].max())) + 2)
    if (counted := _counted(truth, predicted, weights, side)) is None:
        return None
    labels = counted[1][1]
    if "f" in (columns[0].dtype.kind, columns[1].dtype.kind):
        labels = labels.astype(float)
    elif truth.dtype.kind == "b" and labels[-1] <= 1:
        labels = labels.astype(bool)
    return LabelPairs(labels.tolist(), *counted)


def _whole_numbers(labels: Array) -> Array | None:
    if labels.dtype not in _FLOATS:
        return labels if labels.dtype in _WHOLE else None
    wholes = np.empty(len(labels), np.int16)
    fits = over_stretches(
        lambda some: counting.as_small_wholes(labels[some], wholes[some]), len(labels)
    )
    return wholes if all(fits) else None


def _counted(
    truth: Array, predicted: Array, weights: Array | None, side: int
) -> tuple[Margins, tuple[Array, Array]] | None:
    """None if a code is not below `side`, or if a table of that side would be wasteful."""
    if side > FEW_LABELS and side * side > min(MOST_CELLS, 16 * len(truth)):
        return None
    if (cells := _count_pairs(truth, predicted, side)) is None:
        return None
    masses = cells if weights is None else _weigh_pairs(truth, predicted, weights, side)
    codes, margins = np.empty(side, np.int64), np.zeros((3, side), masses.dtype)
    count = counting.sum_margins(cells, masses, codes, margins)
    found = Margins(margins[0, :count], margins[1, :count], margins[2, :count])
    return found, (masses, codes[:count])


def _count_pairs(truth: Array, predicted: Array, side: int) -> Array | None:
    if (threads := thread_count(None, len(truth) // 8)) == 1:
        cells = np.zeros((side, side), np.int64)
        return cells if counting.count_label_pairs(truth, predicted, cells) else None

    def count(some: Sequence[slice]) -> Any:
        cells, rows = np.zeros((side, side), np.int64), slice(some[0].start, some[-1].stop)
        return cells if counting.count_label_pairs(truth[rows], predicted[rows], cells) else None

    found = in_shares(count, stretches(len(truth)), threads)
    return None if any(each is None for each in found) else np.sum(found, axis=0)


def _weigh_pairs(truth: Array, predicted: Array, weights: Array, side: int) -> Array:
    sums = np.zeros((side, side, 2), weights.dtype)
    counting.weigh_label_pairs(truth, predicted, weights, sums)
    with np.errstate(all="ignore"):
        masses: Array = sums[..., 0] + sums[..., 1]
        require_finite([masses.sum()])
    return masses


def _sparse_marks(value: Any, title: str) -> Any:
    from scipy import sparse

    if not arguments.is_sparse(value):
        if not (target := target_of(value, title)).multilabel:
            return target.codes
        return sparse.csr_array(target.rows_of(1))
    if value.ndim != 2 or value.shape[1] < 2:
        raise TypeError(f"{title} is one sparse column: make it dense with .toarray()")
    matrix = sparse.csr_array(value)
    if not np.isin(matrix.data, (0, 1)).all():
        raise InputError(f"{title} has several columns, so it must hold indicators: 0 and 1")
    return matrix != 0


def _indicators(truth: Any, predicted: Any, sample_weight: ColumnLike | None) -> Indicators:
    if truth.ndim != predicted.ndim:
        raise InputError(
            "Classification metrics can't handle a mix of one column of labels and a matrix of "
            f"indicators: y_true has shape {truth.shape}, and y_pred {predicted.shape}"
        )
    if truth.shape != predicted.shape:
        raise InputError(
            "inconsistent numbers of samples or labels: y_true has shape "
            f"{truth.shape}, and y_pred {predicted.shape}"
        )
    if not truth.shape[0]:
        raise InputError("y_true is empty: there are no rows to score")
    return Indicators(truth, predicted, arguments.weights_of(sample_weight, truth.shape[0]))
