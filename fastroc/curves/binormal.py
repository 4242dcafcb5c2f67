"""The smooth curve `probit(tpr) = a + b * probit(fpr)`, fitted by least squares."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import require_share
from fastroc.core.records import NamedFigures
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary
from fastroc.summary.sums import Part, part_sum, whole_sum


class Binormal(NamedFigures, NamedTuple("Binormal", [("a", float), ("b", float), ("auc", float)])):
    """The smooth curve `probit(tpr) = a + b * probit(fpr)`. It unpacks as `a, b, auc`.

    Attributes
    ----------
    a, b
        The line's intercept and slope.
    auc
        The area under the smooth curve.

    Examples
    --------
    >>> fastroc.roc(labels, scores).binormal()
    Binormal
           a       b     auc
      1.4864  1.0153  0.8515
    """

    __slots__ = ()

    def tpr(self, fpr: Any) -> Any:
        """Return the smooth curve's height.

        Parameters
        ----------
        fpr
            One false positive rate, or an array of them.

        Raises
        ------
        InputError
            If a rate is not between 0 and 1.

        Examples
        --------
        >>> print(f"{fastroc.roc(labels, scores).binormal().tpr(0.1):.2f}")
        0.57
        """
        from scipy.special import ndtr, ndtri

        for extreme in (np.min(fpr, initial=1), np.max(fpr, initial=0)):
            require_share("fpr", extreme)
        return ndtr(self.a + self.b * ndtri(fpr))


def _regression_sums(segment: Segments) -> list[Part]:
    from scipy.special import ndtri

    x, y = ndtri(segment.tp / segment.whole.pos), ndtri(segment.fp / segment.whole.neg)
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[finite], y[finite]
    return [(len(x), 0.0), *map(part_sum, (x, y, x * x, x * y))]


def binormal(summary: Summary) -> Binormal:
    """Regress probit FPR on probit TPR over the points inside the unit square."""
    summary.require_exact("a binormal fit")
    summary.require_classes()
    n, x, y, xx, xy = map(whole_sum, zip(*summary.map(_regression_sums), strict=True))
    spread, shared = n * xx - x * x, n * xy - x * y
    if min(spread, shared) <= 1e-12 * n * xx:
        raise InputError("a binormal fit needs two curve points that differ in both inner rates")
    b = spread / shared
    a = (x - b * y) / n
    return Binormal(a, b, math.erfc(-a / math.sqrt(2 + 2 * b * b)) / 2)
