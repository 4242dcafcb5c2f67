"""Figures of the order of the scores within each row."""

from __future__ import annotations

import math

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_count
from fastroc.core.types import ColumnLike
from fastroc.engine.queries import of_equal_lists
from fastroc.execution.threads import over_stretches
from fastroc.figures.queries import Ndcg
from fastroc.inputs.widening import widened
from fastroc.kernels.count.predictions import mark_top_hits
from fastroc.metrics import arguments
from fastroc.metrics.averages import with_listed_classes
from fastroc.metrics.parameters import documented
from fastroc.metrics.targets import target_of


@documented
def top_k_accuracy_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ColumnLike | None = None,
    labels: ColumnLike | None = None,
) -> float:
    """Return the share of rows whose true class is among the `k` with the highest scores.

    Of classes whose scores tie, the later comes first.

    Parameters
    ----------
    y_score
        A column for each class. Two classes have one column, which is cut at 0.5 if it holds
        probabilities, and otherwise at 0.
    k
        How many classes count as a hit.
    normalize
        False gives the number of those rows, or their weight.
    labels
        The classes of the columns of `y_score`, in sorted order.

    Raises
    ------
    InputError
        If a score is not finite, or the columns do not match the classes.

    Examples
    --------
    >>> scores = [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]]
    >>> fastroc.metrics.top_k_accuracy_score([1, 0], scores, labels=[0, 1, 2])
    0.5
    """
    require_count("k", k)
    target = with_listed_classes(target_of(y_true), labels)
    codes, count = (
        np.ascontiguousarray(arguments.one_column(target.codes, "y_true")),
        len(target.classes),
    )
    given = arguments.same_rows(arguments.numbers_of(y_score, "y_score"), "y_score", len(codes))
    scores, weights = widened(given, "y_score")[0], arguments.weights_of(sample_weight, len(codes))
    if count < 2 or scores.shape[1:] != (() if count == 2 else (count,)):
        raise InputError(
            f"y_score has shape {scores.shape}, but there are {count} classes: two need one "
            "column, and more need one each. If y_true lacks some, list all in ",
            Option("labels"),
        )
    if k >= count:
        arguments.warn_undefined(f"'k' ({k}) takes in all {count} classes, so every row is a hit")

    def hits_in(some: slice) -> float:
        hits = np.empty(len(codes[some]), bool)
        if not mark_top_hits(codes[some], scores[some], min(int(k), count), hits):
            arguments.finite(scores, "y_score")
        return arguments.weighted_sum(hits, None if weights is None else weights[some])

    if count == 2:
        cut = 0.5 if arguments.finite(scores, "y_score").min() >= 0 and scores.max() <= 1 else 0
        total = arguments.weighted_sum(((scores > cut) == codes) | (k > 1), weights)
    else:
        total = math.fsum(over_stretches(hits_in, len(codes), count))
    return total / (
        arguments.mass(weights, len(codes)) if arguments.flag("normalize", normalize) else 1
    )


@documented
def ndcg_score(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    k: int | None = None,
    sample_weight: ColumnLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """Return the mean normalised discounted cumulative gain. A query with no gain counts as 0.

    Parameters
    ----------
    y_true
        The grades, 0 or more, with a row for each query and a column for each item.
    y_score
        The scores of those items.
    k
        Count only so many places from the top.
    ignore_ties
        This has no effect: items that tie always count as the mean over their orders.

    Raises
    ------
    InputError
        If the two are not matrices of one shape, a grade is negative, or a value is not finite.

    Examples
    --------
    >>> fastroc.metrics.ndcg_score([[0, 2, 1]], [[0.1, 0.3, 0.8]], k=1)
    0.5
    """
    arguments.flag("ignore_ties", ignore_ties)
    if k is not None:
        require_count("k", k)
    grades = arguments.finite(arguments.numbers_of(y_true, "y_true"), "y_true")
    scores = widened(arguments.scores_of(y_score, len(grades)), "y_score")[0]
    if grades.ndim != 2 or grades.shape != scores.shape or not grades.size:
        raise InputError(
            f"y_true has shape {grades.shape} and y_score {scores.shape}, but both need a row for "
            "each query and a column for each of its items, of which there are two or more"
        )
    if grades.min() < 0:
        raise InputError(f"y_true holds the grade {grades.min()}, but grades must be 0 or more")
    weights, figure = arguments.weights_of(sample_weight, len(grades)), Ndcg(k or math.inf)

    def summed(some: slice) -> float:
        values = of_equal_lists(figure, grades[some], scores[some])
        return arguments.weighted_sum(
            np.fmax(values, 0), None if weights is None else weights[some]
        )

    return math.fsum(over_stretches(summed, *scores.shape)) / arguments.mass(weights, len(grades))
