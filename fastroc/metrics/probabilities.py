"""How good probabilities are: log loss, the Brier score, and the calibration curve."""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable
from typing import Literal, NoReturn

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_count
from fastroc.core.types import Array, ColumnLike, Label
from fastroc.execution.threads import over_stretches
from fastroc.inputs.widening import widened
from fastroc.kernels.count.predictions import read_probabilities, sum_in_bins
from fastroc.metrics import arguments
from fastroc.metrics.parameters import documented
from fastroc.metrics.targets import Target, listed_labels, positives_of, require_one_kind, target_of

MOST_BINS = 1_000_000


@documented
def log_loss(
    y_true: ColumnLike,
    y_proba: ColumnLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ColumnLike | None = None,
    labels: ColumnLike | None = None,
    y_pred: ColumnLike = "deprecated",
) -> float:
    """Return the mean negative logarithm of the probability that was given to the true class.

    Probabilities are kept away from 0 and 1 by the precision of their float type, so that the
    loss is finite.

    Parameters
    ----------
    normalize
        False gives the sum over the rows.
    labels
        All classes, if `y_true` lacks some.
    y_pred
        The name that `y_proba` has in scikit-learn before 1.9.

    Raises
    ------
    InputError
        If a value is not between 0 and 1, or the columns do not match the classes.

    Examples
    --------
    >>> round(fastroc.metrics.log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    if not (isinstance(y_pred, str) and y_pred == "deprecated"):
        if y_proba is not None:
            raise InputError("y_pred is an older name of y_proba: pass only y_proba")
        warnings.warn("`y_pred` was renamed to `y_proba`", FutureWarning, stacklevel=2)
        y_proba = y_pred
    target = target_of(y_true)
    scores, least = _probabilities(y_proba, len(target.codes))
    weights = arguments.weights_of(sample_weight, len(scores))

    def logarithms(own: Array, _: Array) -> Array:
        np.minimum(np.maximum(own, least, out=own), 1 - least, out=own)
        return np.asarray(np.log(own, out=own))

    if target.multilabel:
        marks, wide = _marks(target, scores, least), scores.astype(np.float64)
        total = arguments.weighted_sum((logarithms(wide, wide) * marks).sum(axis=1), weights)
    else:
        total = _summed(logarithms, _codes(target, scores, labels), scores, least, weights)
    return -total / (
        arguments.mass(weights, len(scores)) if arguments.flag("normalize", normalize) else 1
    )


@documented
def brier_score_loss(
    y_true: ColumnLike,
    y_proba: ColumnLike,
    *,
    sample_weight: ColumnLike | None = None,
    pos_label: Label | None = None,
    labels: ColumnLike | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """Return the mean squared error of the probabilities, summed over the classes.

    Parameters
    ----------
    pos_label
        The class that one column of probabilities is about. For numbers it is the greater label.
    labels
        All classes, if `y_proba` has a column for each and `y_true` lacks some.
    scale_by_half
        Halve the score, so that it lies between 0 and 1. "auto" does so for two classes.

    Raises
    ------
    InputError
        If a value is not between 0 and 1, or the columns do not match the classes.

    Examples
    --------
    >>> fastroc.metrics.brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    target = target_of(y_true)
    scores, least = _probabilities(y_proba, len(target.codes))
    weights, width = arguments.weights_of(sample_weight, len(scores)), scores.shape[1]
    if target.multilabel:
        errors = np.subtract(scores, _marks(target, scores, least), dtype=np.float64) ** 2
        total = arguments.weighted_sum(errors.sum(axis=1), weights)
    else:
        if width > 1:
            codes = _codes(target, scores, labels)
        else:
            plain = isinstance(target.classes[0], str) or target.is_plain
            codes = _positives(
                target, target.classes[-1] if pos_label is None and not plain else pos_label
            )
        total = _summed(lambda _, errors: errors, codes, scores, least, weights)
    is_auto = isinstance(scale_by_half, str) and scale_by_half == "auto"
    is_halved = width < 3 if is_auto else arguments.flag("scale_by_half", scale_by_half)
    return total / arguments.mass(weights, len(scores)) / (2 if is_halved else 1)


@documented
def calibration_curve(
    y_true: ColumnLike,
    y_prob: ColumnLike,
    *,
    pos_label: Label | None = None,
    n_bins: int | Literal["cube_root"] = 5,
    strategy: Literal["uniform", "quantile"] = "uniform",
) -> tuple[Array, Array]:
    """Return the share of positives, and the mean probability, of each bin that has rows.

    This is the twin of `sklearn.calibration.calibration_curve`.

    Parameters
    ----------
    y_prob
        The probabilities of the positive class.
    n_bins
        The number of bins, or "cube_root" for that of the number of rows.
    strategy
        "uniform" for bins of equal width, or "quantile" for about equally many rows in each.

    Raises
    ------
    InputError
        If a value is not between 0 and 1, or there are more than two classes.

    Examples
    --------
    >>> fastroc.metrics.calibration_curve([0, 1, 1, 1], [0.1, 0.3, 0.7, 0.9], n_bins=2)
    (array([0.5, 1. ]), array([0.2, 0.8]))
    """
    require_choice("strategy", strategy, ("uniform", "quantile"))
    positive = _positives(target_of(y_true), pos_label)
    given = arguments.one_column(arguments.numbers_of(y_prob, "y_prob"), "y_prob")
    scores = widened(arguments.same_rows(given, "y_prob", len(positive)), "y_prob")[0]
    bins = _bin_count(n_bins, len(scores))
    edges = _even_edges(bins)
    if strategy == "quantile":
        # The sort is vectorised, and leaves the search for percentiles little to do.
        edges = np.percentile(np.sort(scores), edges * 100, overwrite_input=True)

    def summed(some: slice) -> Array:
        sums = np.zeros((3, bins))
        if not sum_in_bins(positive[some], scores[some], edges, sums):
            _refuse(scores, "y_prob")
        return sums

    sums = functools.reduce(np.add, over_stretches(summed, len(scores)))
    if np.count_nonzero(sums[0]) < bins:
        sums = sums[:, sums[0] > 0]
    means = sums[1:] / sums[0]
    return means[0], means[1]


def _bin_count(n_bins: int | str, rows: int) -> int:
    if isinstance(n_bins, str) and n_bins == "cube_root":
        return math.ceil(math.pow(rows, 1 / 3))
    if type(n_bins) is not int or not 0 < n_bins <= MOST_BINS:
        require_count("n_bins", n_bins, 1, MOST_BINS)
    return int(n_bins)


@functools.lru_cache(maxsize=1)  # making them takes as long as binning a thousand rows
def _even_edges(bins: int) -> Array:
    return np.linspace(0.0, 1.0, bins + 1)


def _probabilities(y_proba: object, rows: int) -> tuple[Array, float]:
    """A matrix that kernels take, and the precision of the type that was given."""
    given = arguments.same_rows(arguments.numbers_of(y_proba, "y_proba"), "y_proba", rows)
    is_narrow = given.dtype.kind == "f" and given.itemsize < 8
    least = float(np.finfo(given.dtype).eps) if is_narrow else math.ulp(1.0)
    return widened(given, "y_proba")[0].reshape(rows, -1), least


def _positives(target: Target, pos_label: object) -> Array:
    if len(target.classes) > 2:
        raise InputError(
            f"one column of probabilities suits two classes, but y_true holds {target.shown()}"
        )
    return np.ascontiguousarray(positives_of(target, pos_label))


def _codes(target: Target, scores: Array, labels: ColumnLike | None) -> Array:
    """For each row, the column of its true class."""
    classes = target.classes
    if labels is not None:
        listed = listed_labels(labels)
        require_one_kind(classes + listed, "y_true with labels")
        if (classes := sorted(set(listed))) != listed:
            warnings.warn(
                f"Labels passed were not in order: the columns are read as those of {classes}",
                stacklevel=3,
            )
        target.require_among(classes)
    if len(classes) < 2:
        raise InputError(
            f"there is only one label ({classes[0]!r}): list all classes in ", Option("labels")
        )
    if len(classes) != max(2, scores.shape[1]):
        raise InputError(
            f"there are {len(classes)} classes, but y_proba has {scores.shape[1]} column(s): "
            "list the class of each column in ",
            Option("labels"),
        )
    return np.ascontiguousarray(target.recoded(classes))


def _summed(
    of_rows: Callable[[Array, Array], Array],
    codes: Array,
    scores: Array,
    precision: float,
    weights: Array | None,
) -> float:
    """`of_rows` gets the probabilities of the true classes, and the squared errors."""

    def summed(some: slice) -> tuple[float, float]:
        own, errors = np.empty(rows := len(codes[some])), np.empty(rows)
        is_good, gap = read_probabilities(codes[some], scores[some], own, errors)
        if not is_good:
            _refuse(scores, "y_proba")
        own_weights = None if weights is None else weights[some]
        return arguments.weighted_sum(of_rows(own, errors), own_weights), gap

    totals, gaps = zip(*over_stretches(summed, *scores.shape), strict=True)
    _warn_of_sums(max(gaps), precision)
    return math.fsum(totals)


def _marks(target: Target, scores: Array, precision: float) -> Array:
    """Indicators, which may mark any number of a row's classes."""
    if scores.shape != target.codes.shape:
        raise InputError(
            f"y_true has shape {target.codes.shape} and y_proba {scores.shape}: they must be equal"
        )
    if not (scores.min() >= 0 and scores.max() <= 1):
        _refuse(scores, "y_proba")
    _warn_of_sums(abs(scores.sum(axis=1, dtype=np.float64) - 1).max(), precision)
    return target.rows_of(1)


def _warn_of_sums(gap: float, precision: float) -> None:
    if gap > 1e-8 + math.sqrt(precision):
        message = "The y_prob values do not sum to one in each row: are they probabilities?"
        warnings.warn(message, stacklevel=4)


def _refuse(scores: Array, title: str) -> NoReturn:
    most, least = arguments.finite(scores, title).max(), scores.min()
    found = f"greater than 1, up to {most}" if most > 1 else f"less than 0, down to {least}"
    raise InputError(
        f"{title} contains values {found}: if they are logits, apply a sigmoid or a softmax first"
    )
