"""The mean of several curves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from fastroc.core.records import MeanCurve
from fastroc.curves import averaging
from fastroc.results.roc import Roc, summaries_of


def average_curves(
    rocs: Iterable[Roc],
    fpr: Iterable[float] | None = None,
    *,
    method: Literal["height", "rocr"] = "height",
) -> MeanCurve:
    """Return the mean TPR of several curves, and its spread, at each FPR.

    This is the vertical average of Fawcett (2006), as for the folds of a cross-validation.

    Parameters
    ----------
    rocs
        Two or more `Roc`s.
    fpr
        The false positive rates to average at. By default 0, 0.01, ..., 1.
    method
        Where a curve rises straight up, "height" takes the top, and "rocr" the mean of its points.

    Raises
    ------
    InputError
        If there are fewer than two curves, or one is approximate or lacks a class.

    Examples
    --------
    >>> folds = [fastroc.roc(labels[i::5], scores[i::5]) for i in range(5)]
    >>> fastroc.average_curves(folds, [0.1, 0.5])
    MeanCurve
       fpr     tpr     std
    0.1000  0.5695  0.1014
    0.5000  0.9500  0.0220
    """
    return averaging.mean_curve(list(summaries_of(rocs)), averaging.fpr_grid(fpr), method)
