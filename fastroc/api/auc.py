"""`roc_auc`: one number, by the quickest way that suits the input."""

from __future__ import annotations

import math
from typing import Any, Literal, Unpack, overload

import numpy as np

from fastroc.api import tasks
from fastroc.api.axes import Axis, auc_along
from fastroc.api.functions import rocs_of
from fastroc.core.choices import Undefined
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, LacksClass, Option
from fastroc.core.options import (
    Keywords,
    Options,
    allows_nan,
    checked_max_fpr,
    require_choice,
)
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine import device_calls, small_calls
from fastroc.engine.bare_auc import auc_of_source
from fastroc.engine.choice import distributed_job
from fastroc.inputs.plain import are_ready
from fastroc.inputs.source import Request, Source
from fastroc.inputs.tensors import checked_on_device, few_as_numpy
from fastroc.kernels.count.pairs import small_auc
from fastroc.results.roc import Roc
from fastroc.summary.builders import building


@overload
def roc_auc(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    *,
    max_fpr: float | None = None,
    average: Literal["macro", "micro"] | None = None,
    axis: None = None,
    undefined: Undefined = "raise",
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> float: ...


@overload
def roc_auc(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    *,
    max_fpr: float | None = None,
    average: None = None,
    axis: Axis,
    undefined: Undefined = "raise",
    data: None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Any: ...


@documented
def roc_auc(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    *,
    max_fpr: float | None = None,
    average: Literal["macro", "micro"] | None = None,
    axis: Axis | None = None,
    undefined: Undefined = "raise",
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Any:
    """Return the exact area under the ROC curve.

    This is the chance that a positive row outscores a negative one, with a tie counting half.

    Parameters
    ----------
    max_fpr
        Take the area only up to this false positive rate, rescaled so that chance is 0.5 and a
        perfect score 1 (McClish 1989).
    average
        For labels and scores of one shape, with a column for each task. "macro" is the mean of
        the tasks' AUCs. "micro" is one AUC over all cells, and takes arrays of any shape, such as
        image masks.
    axis
        The axis or axes of arrays along which the rows lie, or the names of those dimensions for
        xarray. The result is then an array with the other axes. Labels and weights may have all
        the axes, or just these.
    undefined
        "nan" gives NaN where the rows lack a class, which otherwise raises. A macro average is then
        NaN if any task's AUC is.

    Raises
    ------
    InputError
        If a class has no rows, a value is missing, the labels are not two classes, or the
        columns differ in length.

    See Also
    --------
    roc : For the curve, intervals and further figures of the same rows.
    roc_aucs : For an AUC of each of many columns or tasks.

    Examples
    --------
    >>> fastroc.roc_auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    >>> rows = {"y": [0, 1, 1], "s": [0.4, 0.8, 0.1], "split": ["test", "test", "train"]}
    >>> fastroc.roc_auc("y", "s", data=rows, where={"split": "test"})
    1.0
    >>> fastroc.roc_auc([[0, 0], [1, 1]], [[0.1, 0.4], [0.35, 0.8]], average="micro")
    0.75
    >>> scores = [[0.1, 0.4, 0.35], [0.2, 0.8, 0.6]]
    >>> fastroc.roc_auc([[0, 1, 1], [1, 1, 1]], scores, axis=1, undefined="nan")
    array([ 1., nan])
    """
    if axis is not None:
        if average is not None or data is not None:
            raise InputError(
                Option("axis"),
                " takes arrays, and neither ",
                Option("average"),
                " nor ",
                Option("data"),
            )
        max_fpr = None if max_fpr is None else checked_max_fpr(max_fpr)
        return auc_along(
            [y_true, y_score, sample_weight], axis, max_fpr, allows_nan(undefined), keywords
        )
    has_nans = (type(undefined) is not str or undefined != "raise") and allows_nan(undefined)
    if type(y_score) is not np.ndarray and average is None:
        y_true, y_score = few_as_numpy(y_true), few_as_numpy(y_score, widened=True)
    if (
        max_fpr is None
        and average is None
        and data is sample_weight is None
        and not keywords
        and are_ready(y_true, y_score, building.SAMPLE_FROM - 1)
        # NaN means unusual input, which the ways below accept or explain.
        and (plain := small_auc(y_true, y_score)) == plain  # type: ignore[arg-type]
    ):
        return plain
    try:
        return _auc(y_true, y_score, max_fpr, average, data, sample_weight, Options.of(keywords))
    except LacksClass as error:
        if has_nans:
            return math.nan
        raise LacksClass(
            *error.parts, ". For NaN instead, give ", Option("undefined", "nan")
        ) from None


def _auc(
    y_true: ColumnLike | None,
    y_score: ColumnLike,
    max_fpr: float | None,
    average: str | None,
    data: DataLike | None,
    sample_weight: ColumnLike | None,
    options: Options,
) -> float:
    if average is not None:
        require_choice("average", average, ("macro", "micro"))
    if (
        average != "macro"
        and data is None
        and (rows := checked_on_device(y_true, y_score, sample_weight, options, bool(average)))
    ):
        return device_calls.auc(
            rows, options, None if max_fpr is None else checked_max_fpr(max_fpr)
        )
    is_plain_mean = average == "macro" and max_fpr is sample_weight is data is None
    if (
        is_plain_mean
        and (each := tasks.aucs_of_matrices(y_true, y_score, options, False)) is not None
    ):
        return math.fsum(each) / len(each)
    whole_area = max_fpr is None and average is None
    if (
        whole_area
        and (auc := small_calls.auc(y_true, y_score, sample_weight, data, options)) is not None
    ):
        return auc
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    if max_fpr is not None:
        max_fpr = checked_max_fpr(max_fpr)
    if average is not None:
        if (
            average == "micro"
            and data is None
            and (flat := tasks.cells(y_true, y_score, sample_weight))
        ):
            request = Request(flat[0], {"y_score": flat[1]}, flat[2])
        elif many := tasks.Tasks.of(y_true, y_score, data, options):
            return many.mean(many.summaries(sample_weight, data, options), average, max_fpr)
    if distributed_job(request, options):
        return rocs_of(request, options)[0].auc(max_fpr)
    if (
        average is None
        and max_fpr
        and (few := small_calls.summary(y_true, y_score, sample_weight, data, options))
    ):
        return Roc(few).auc(max_fpr)
    return auc_of_source(Source(request, options), max_fpr)
