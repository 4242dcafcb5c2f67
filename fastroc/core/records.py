"""The small results: curves as named columns, and pairs of named figures."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from fastroc.core.lazy import pa
from fastroc.core.result import Printout, Record, Result
from fastroc.core.tables import arrow_table, thresholds_for_table
from fastroc.core.types import Array


class NamedColumns(Result):
    """The base of a named tuple of equally long arrays."""

    __slots__ = ()

    def to_arrow(self) -> pa.Table:
        """Return the columns as a `pyarrow.Table`."""
        columns = self._asdict()  # type: ignore[attr-defined]
        return arrow_table({name: thresholds_for_table(each) for name, each in columns.items()})


class Curve(
    NamedColumns, NamedTuple("Curve", [("fpr", Array), ("tpr", Array), ("thresholds", Array)])
):
    """Points of a ROC curve. It unpacks as `fpr, tpr, thresholds`.

    For a frame, call `to_pandas`: `pandas.DataFrame` reads any tuple as rows, not as columns.

    Attributes
    ----------
    fpr, tpr
        The shares of the negatives and of the positives that are flagged at each point.
    thresholds
        The score from which rows are flagged. The origin's is infinite.

    Examples
    --------
    >>> curve = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
    >>> fpr, tpr, thresholds = curve
    >>> curve
    Curve
       fpr     tpr  thresholds
    0.0000  0.0000         inf
    0.0000  0.5000         0.8
    0.5000  0.5000         0.4
    0.5000  1.0000        0.35
    1.0000  1.0000         0.1
    >>> curve.to_pandas().shape
    (5, 3)
    """

    __slots__ = ()


class PrecisionRecallCurve(
    NamedColumns,
    NamedTuple(
        "PrecisionRecallCurve", [("precision", Array), ("recall", Array), ("thresholds", Array)]
    ),
):
    """Points of a precision-recall curve. It unpacks as `precision, recall, thresholds`.

    Attributes
    ----------
    precision, recall
        The share of flagged rows that are positive, and of positives that are flagged.
    thresholds
        The score from which rows are flagged.

    Examples
    --------
    >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).precision_recall_curve().recall
    array([0. , 0.5, 0.5, 1. , 1. ])
    """

    __slots__ = ()


class DetCurve(
    NamedColumns, NamedTuple("DetCurve", [("fpr", Array), ("fnr", Array), ("thresholds", Array)])
):
    """Points of a detection error trade-off curve. It unpacks as `fpr, fnr, thresholds`.

    Attributes
    ----------
    fpr, fnr
        The share of negatives that are flagged, and of positives that are not.
    thresholds
        The score from which rows are flagged.

    Examples
    --------
    >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).det_curve().fnr
    array([1. , 0.5, 0.5, 0. , 0. ])
    """

    __slots__ = ()


class CostCurve(
    NamedColumns, NamedTuple("CostCurve", [("probability_cost", Array), ("cost", Array)])
):
    """Corners of the cost curve (Drummond and Holte). It unpacks as `probability_cost, cost`.

    Attributes
    ----------
    probability_cost
        The share of the greatest possible cost that missed positives would make up.
    cost
        The least normalised cost that a threshold reaches there.

    Examples
    --------
    >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).cost_curve().to_dict()
    {'probability_cost': [0.0, 0.5, 1.0], 'cost': [0.0, 0.25, 0.0]}
    """

    __slots__ = ()


class MeanCurve(
    NamedColumns, NamedTuple("MeanCurve", [("fpr", Array), ("tpr", Array), ("std", Array)])
):
    """The vertical average of several ROC curves. It unpacks as `fpr, tpr, std`.

    Attributes
    ----------
    fpr, tpr
        Each FPR, and the mean of the curves' heights there.
    std
        The standard deviation of those heights, with n - 1.

    Examples
    --------
    >>> folds = [fastroc.roc([0, 0, 1, 1], scores) for scores in ([1, 3, 2, 4], [1, 2, 3, 4])]
    >>> fastroc.average_curves(folds, [0.25])
    MeanCurve
       fpr     tpr     std
    0.2500  0.7500  0.3536
    """

    __slots__ = ()


class Band(
    NamedColumns,
    NamedTuple("Band", [("fpr", Array), ("tpr", Array), ("low", Array), ("high", Array)]),
):
    """A ROC curve's height at each FPR, with an interval. It unpacks as `fpr, tpr, low, high`.

    Attributes
    ----------
    fpr, tpr
        Each FPR, and the curve's height there.
    low, high
        An interval that holds for that FPR alone, not for the whole curve at once.

    Examples
    --------
    >>> band = fastroc.roc(labels, scores).band([0.1, 0.5])
    >>> bool((band.low <= band.tpr).all() and (band.tpr <= band.high).all())
    True
    """

    __slots__ = ()


class NamedFigures(Record):
    """The base of a named tuple that is a result."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as `{name: value}`."""
        return dict(self._asdict())  # type: ignore[attr-defined]


class Crossing(NamedFigures, NamedTuple("Crossing", [("value", float), ("threshold", Any)])):
    """Where two rates meet. It unpacks as `value, threshold`.

    Attributes
    ----------
    value
        The value that the rates share.
    threshold
        The first threshold at or past which they meet.

    Examples
    --------
    >>> fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).equal_error_rate().to_dict()
    {'value': 0.5, 'threshold': 0.4}
    """

    __slots__ = ()


class SampleSize(
    NamedFigures, NamedTuple("SampleSize", [("positives", float), ("negatives", float)])
):
    """The rows that a study needs. It unpacks as `positives, negatives`.

    Attributes
    ----------
    positives, negatives
        The rows of each class. They are not rounded: round each up.

    Examples
    --------
    >>> [math.ceil(rows) for rows in fastroc.sample_size(0.7)]
    [31, 31]
    """

    __slots__ = ()

    def _printout(self) -> Printout:
        rows = [["", *self._fields], ["", *(f"{math.ceil(rows):,}" for rows in self)]]
        return Printout("Rows needed, rounded up", rows)
