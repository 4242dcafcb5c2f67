"""`summaries`: from rows to a summary for each model and slice."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Unpack

import numpy as np

from fastroc.api.kinds import keyed_request, models_named
from fastroc.api.quantile_keys import with_edges
from fastroc.core.docstrings import documented
from fastroc.core.options import Keywords, Options, require_flag
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.keyed.tabulating import Form, tabulate
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.scale import plain_threshold
from fastroc.inputs.source import Request
from fastroc.results.summaries import Summaries


@documented
def summaries(
    y_true: ColumnLike | None,
    scores: ColumnLike,
    *,
    by: ColumnLike | None = None,
    approximate: bool = False,
    thresholds: Iterable[Any] | None = None,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Summaries:
    """Return a summary for each model and slice, to save, merge, evaluate and monitor.

    The rows are read once, and may be far larger than memory.

    Parameters
    ----------
    scores
        One model's scores or several: names in `data`, a column, `{name: column}`, a frame or a
        2-D array.
    by
        A key, or a list of keys that are crossed. Without `data`, `{name: column}`. Name all that
        you may later want to slice or filter by.
    approximate
        Keep about a thousand buckets of scores for each slice, in place of every distinct score.
        The AUC then has sure bounds, and the losses stay exact.
    thresholds
        With `approximate`, the thresholds at which rates stay exact.

    Raises
    ------
    InputError
        For an unknown column, missing values, or more slices than `memory` can list.

    Examples
    --------
    >>> kept = fastroc.summaries("label", ["new", "old"], data=frame, by="country")
    >>> kept.roc("new").auc() == fastroc.roc_auc("label", "new", data=frame)
    True
    """
    options, approximate = Options.of(keywords), require_flag("approximate", approximate)
    models = models_named(scores, data, options, [y_true, sample_weight, by])
    keys = with_edges(slicings_of(by, None, data)[0], data, options)
    request = keyed_request(Request(y_true, models, sample_weight, data=data), keys)
    form = Form(list(models), list(keys), approximate, checked_thresholds(thresholds))
    return Summaries(tabulate(request, options, form))


def checked_thresholds(thresholds: Any) -> tuple[Any, ...]:
    """In types that JSON keeps."""
    is_single = isinstance(thresholds, str | bytes) or not np.iterable(thresholds)
    listed = [] if thresholds is None else [thresholds] if is_single else thresholds
    plain = map(plain_threshold, listed)
    return tuple(x if isinstance(x, str | Integral) else float(x) for x in plain)
