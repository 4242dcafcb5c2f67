"""Any function of predicted labels, at each threshold."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array, ColumnLike
from fastroc.metrics import arguments
from fastroc.metrics.parameters import documented


@documented
def metric_at_thresholds(
    y_true: ColumnLike,
    y_score: ColumnLike,
    metric_func: Callable[..., Any],
    *,
    sample_weight: ColumnLike | None = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Return a metric's value at each distinct score from the highest down, and those scores.

    Parameters
    ----------
    metric_func
        A function of `y_true` and `y_pred`. It is called once for each distinct score, so the time
        is mostly its own.
    metric_params
        Further keywords for that function.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that is not finite.

    Examples
    --------
    >>> def accuracy(y_true, y_pred):
    ...     return (y_true == y_pred).mean()
    >>> fastroc.metrics.metric_at_thresholds([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], accuracy)
    (array([0.75, 0.5 , 0.75, 0.5 ]), array([0.8 , 0.4 , 0.35, 0.1 ]))
    """
    if not callable(metric_func):
        raise InputError(Option("metric_func"), " must be a function of y_true and y_pred")
    truth = arguments.one_column(arguments.array_of(y_true, "y_true"), "y_true")
    if not len(arguments.finite(truth, "y_true")):
        raise InputError("y_true is empty: there are no rows to score")
    scores = arguments.one_column(arguments.scores_of(y_score, len(truth)), "y_score")
    weights, keywords = arguments.weights_of(sample_weight, len(truth)), dict(metric_params or {})
    # The function sees the rows by falling score, with ties in their own order.
    order = len(scores) - 1 - scores[::-1].argsort(kind="stable")[::-1]
    if weights is not None:
        order = order[weights[order] > 0]
        keywords["sample_weight"] = weights[order]
    truth, scores = truth[order], scores[order]
    thresholds = scores[np.append(scores[:-1] != scores[1:], True)]
    values = [metric_func(truth, (scores >= t).astype(np.int32), **keywords) for t in thresholds]
    return np.asarray(values), thresholds
