"""How likely a study is to show a difference, and how many rows it needs."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

from fastroc.core.choices import Alternative, WeightKind
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_share
from fastroc.core.records import SampleSize
from fastroc.inference import delong
from fastroc.inference.power import PerRow, Study, binormal_variance
from fastroc.results.comparison import Comparison
from fastroc.results.roc import Roc

Sizes = tuple[float, float]


@documented
def power(
    curve: Roc | Comparison | float,
    other: Roc | float | None = None,
    *,
    positives: float | None = None,
    negatives: float | None = None,
    correlation: float | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    weight_kind: WeightKind | None = None,
) -> float:
    """Return the chance that a study of a given size finds the difference between two AUCs.

    Parameters
    ----------
    curve
        A pilot: a `Roc`, an expected AUC, or a `Comparison` of two scores.
    other
        A second `Roc` or AUC to test against. Without it, one curve is tested against 0.5.
    correlation
        Of the two AUCs, which is 0 for separate samples. A `Comparison` knows its own.
    alpha
        The significance level of the test.
    alternative
        "two-sided" or "one-sided".
    positives, negatives
        The study's rows in each class. By default, those of `curve`.

    Raises
    ------
    InputError
        If two curves come without a `correlation`, an AUC without the sizes, or the pilot has
        sampling weights or clusters.

    Examples
    --------
    >>> round(fastroc.power(0.7, positives=30, negatives=30), 2)
    0.8
    """
    study, sizes = _study(curve, other, correlation, weight_kind)
    if positives is not None or negatives is not None or sizes is None:
        sizes = _above_zero("positives", positives), _above_zero("negatives", negatives)
    return study.power(*sizes, _tail(alpha, alternative))


@documented
def sample_size(
    curve: Roc | Comparison | float,
    other: Roc | float | None = None,
    *,
    power: float = 0.8,
    ratio: float | None = None,
    correlation: float | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    weight_kind: WeightKind | None = None,
) -> SampleSize:
    """Return the positives and the negatives that a study needs to find a difference.

    Parameters
    ----------
    curve
        A pilot: a `Roc`, an expected AUC, or a `Comparison` of two scores.
    other
        A second `Roc` or AUC to test against. Without it, one curve is tested against 0.5.
    correlation
        Of the two AUCs, which is 0 for separate samples. A `Comparison` knows its own.
    alpha
        The significance level of the test.
    alternative
        "two-sided" or "one-sided".
    power
        The wanted chance of finding it.
    ratio
        The negatives for each positive. By default that of `curve`, or 1 for an AUC.

    Raises
    ------
    InputError
        If two curves come without a `correlation`, they do not differ, or the pilot has sampling
        weights or clusters.

    Examples
    --------
    >>> fastroc.sample_size(0.85, 0.8, correlation=0.7, ratio=4)
    Rows needed, rounded up
      positives  negatives
            120        479
    """
    study, sizes = _study(curve, other, correlation, weight_kind)
    if ratio is None:
        ratio = sizes[1] / sizes[0] if sizes else 1
    wanted = require_share("power", power, ends=False)
    return study.sample_size(wanted, _above_zero("ratio", ratio), _tail(alpha, alternative))


def _tail(alpha: float, alternative: str) -> float:
    require_choice("alternative", alternative, ("two-sided", "one-sided"))
    return require_share("alpha", alpha, ends=False) / (2 if alternative == "two-sided" else 1)


def _above_zero(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError("give ", Option(name), f" as a number above 0, not {value!r}")
    return float(value)


def _study(
    curve: object, other: object, correlation: object, kind: str | None
) -> tuple[Study, Sizes | None]:
    if isinstance(curve, Comparison):
        if len(curve.names) != 2 or curve.clustered or not (other is correlation is None):
            raise InputError("pass a Comparison alone, of two scores and without clusters")
        return _of_comparison(curve, kind)
    auc, sizes = _pilot(curve, kind)
    if other is None:
        if correlation is not None:
            raise InputError(Option("correlation"), " needs a second curve")
        return Study(abs(auc - 0.5), binormal_variance(auc)), sizes
    if not isinstance(correlation, Real) or not -1 < float(correlation) < 1:
        raise InputError(
            "two curves need the ",
            Option("correlation"),
            " of their AUCs, strictly between -1 and 1: give 0 for separate samples, or pass "
            "paired(y_true, scores) for the same rows",
        )
    effect = abs(auc - _pilot(other, kind)[0])
    return Study(effect, _per_row(curve, kind), _per_row(other, kind), float(correlation)), sizes


def _pilot(curve: object, kind: str | None) -> tuple[float, Sizes | None]:
    if not isinstance(curve, Roc):
        return require_share("auc", curve), None
    if (kind := curve._weight_kind(kind)) == "sampling":
        raise InputError(
            "power is for counted rows, so it does not hold with ", Option("weight_kind", kind)
        )
    sizes = delong.class_rows(curve._summary, kind)
    return curve.auc(), sizes


def _per_row(curve: Any, kind: str | None) -> PerRow:
    if not isinstance(curve, Roc):
        return binormal_variance(curve)
    pos, neg = delong.class_variances(curve._summary, curve._weight_kind(kind))
    return pos * curve.positives, neg * curve.negatives


def _of_comparison(comparison: Comparison, kind: str | None) -> tuple[Study, Sizes | None]:
    roc, other = comparison.rocs.values()
    auc, sizes = _pilot(roc, kind)
    first, second = _per_row(roc, kind), _per_row(other, kind)
    kind = roc._weight_kind(kind)
    apart = comparison._class_variances(kind)
    pos, neg = (
        (a + b - variance * rows) / 2
        for a, b, variance, rows in zip(first, second, apart, roc._summary.total, strict=True)
    )
    return Study(abs(auc - other.auc()), first, second, (pos, neg)), sizes
