"""`find_slices`: where did the model get worse?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from fastroc.api.evaluating import are_summaries, evaluation_of
from fastroc.api.kinds import Given
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options
from fastroc.core.types import ColumnLike, DataLike
from fastroc.results.evaluation.asking import Asked
from fastroc.results.search.rounds import DEPTH, MIN_ROWS
from fastroc.results.search.search import Search


@documented
def find_slices(
    y_true: ColumnLike,
    scores: ColumnLike,
    *,
    columns: ColumnLike = ("*",),
    baseline: str | None = None,
    figure: str = "auc",
    depth: int = DEPTH,
    min_rows: int = MIN_ROWS,
    margin: float = 0,
    cluster: ColumnLike | None = None,
    thresholds: Mapping[str, Any] | float | None = None,
    value: ColumnLike | None = None,
    cost_fp: ColumnLike | float = 1,
    cost_fn: ColumnLike | float = 1,
    level: float = 0.95,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Search:
    """Return the slices in which a model is surely worse than the baseline.

    It looks at every slice that a few conditions describe: a category, a missing value, or a range
    of a number or a time. If the model is nowhere worse, at most one search in 20 finds anything.
    The rows are read once, and may be far larger than memory.

    Parameters
    ----------
    scores
        The models, as for `evaluate`. With only one, each slice is set against all rows.
    columns
        Names or patterns in `data`, or else `{name: column}`. A pattern leaves out the labels,
        scores, weights and ids.
    baseline
        The model that the others are compared with.
    figure
        The name of any figure that has an interval, such as "brier" or "recall@fpr=0.01".
    depth
        The most conditions in a slice: 1, 2 or 3.
    min_rows
        Smaller slices are not looked at.
    margin
        How much worse a slice may be without being a finding.
    thresholds, value, cost_fp, cost_fn
        For the figures that need them, as in `evaluate`.
    level
        The confidence level of the intervals.

    Raises
    ------
    InputError
        For several models and no baseline, a figure with no better end, or a search of over 500
        columns, or of over 60 at depth 3.

    Examples
    --------
    >>> broken = frame.assign(new=frame["old"].where(frame["country"] != "DE", 0.5))
    >>> found = fastroc.find_slices("label", ["new", "old"], data=broken, baseline="old")
    >>> found.table["slice"].to_pylist()
    ['country=DE']
    """
    if are_summaries(scores):
        raise InputError("a search needs the rows, and a summary holds none")
    if not isinstance(figure, str):
        raise InputError(Option("figure"), " must be the name of one figure, such as 'auc'")
    for name in (
        name for name, given in {"level": level, "columns": columns}.items() if given is None
    ):
        raise InputError(Option(name), " cannot be None in a search: leave it out")
    rows = Given(y_true, scores, data, sample_weight, cluster=cluster, search=columns, depth=depth)
    asked = Asked(figure, baseline, level, "influence", True, thresholds, value, cost_fp, cost_fn)
    return evaluation_of(rows, Options.of(keywords), asked)[0]._search(margin, min_rows)
