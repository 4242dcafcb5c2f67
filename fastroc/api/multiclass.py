"""`multiclass_auc`: the AUC for more than two classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Unpack

import numpy as np

from fastroc.api.matrices import checked_classes, class_role
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_choice
from fastroc.core.types import Array, ColumnLike, DataLike
from fastroc.engine import multiclass, multiclass_ranges
from fastroc.engine.columnwise import Columns
from fastroc.engine.slices import dataset
from fastroc.engine.slices.dataset import Dataset, KeyedRequest
from fastroc.execution import costs
from fastroc.figures.figure import units_of
from fastroc.inputs.columns import as_numpy
from fastroc.inputs.pairing import misplaced
from fastroc.inputs.selecting.names import list_items
from fastroc.inputs.source import Request, named_scores
from fastroc.summary.summary import require_finite


@documented
def multiclass_auc(
    y_true: ColumnLike,
    y_score: ColumnLike,
    *,
    classes: Iterable[Any],
    method: Literal["ovr", "ovo"] = "ovr",
    average: Literal["macro", "weighted"] | None = "macro",
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> Any:
    """Return the mean AUC of each class against the rest, or of each pair of classes.

    Parameters
    ----------
    y_score
        A column for each of `classes`, in that order, or one column of lists. With "ovo" it may be
        one column that should rise along `classes`.
    classes
        The labels, in the order of the score columns.
    method
        "ovr" for each class against the rest, or "ovo" for each pair (Hand and Till).
    average
        "macro", "weighted" (by class size), or None for an array of all the AUCs.

    Raises
    ------
    InputError
        If a label is not among `classes`, or a class has no rows.

    Examples
    --------
    >>> stages, marker = ["mild", "mild", "severe", "moderate"], [1, 3, 4, 2]
    >>> order = ["mild", "moderate", "severe"]
    >>> fastroc.multiclass_auc(stages, marker, classes=order, method="ovo", average=None)
    array([0.5, 1. , 1. ])
    """
    options = Options.of(keywords)
    require_choice("method", method, ("ovr", "ovo"))
    if average is not None:
        require_choice("average", average, ("macro", "weighted"))
    options.require_one_direction("the scores of all classes point the same way")
    listed = checked_classes(classes)
    if y_true is None:
        raise InputError("y_true is None: pass a column of labels, or its name")
    items = list_items(y_score, data, options)
    named = _score_columns(items or y_score, data, listed, method, options, [y_true, sample_weight])
    are_named = isinstance(y_score, Mapping) or hasattr(y_score, "columns") or data is not None
    if are_named and not items and (pair := misplaced(list(named), listed)):
        raise InputError(
            f"the column {pair[0]!r} is named after the class {pair[1]!r}, but the score columns "
            "come in another order than ",
            Option("classes"),
            ": give both in the same order",
        )
    request = Request(y_true, named, sample_weight, data=data)
    rows = dataset.read(KeyedRequest.of(request, [], (), class_role(listed, options)), options)
    budget, count = rows.shape.budget, len(listed)
    pair_bytes = costs.CLASS_PAIR * count**2
    in_memory = (
        not rows.is_distributed
        and rows.length * (rows.row_bytes + costs.COLUMN_ROW) <= budget.share
    )
    if method == "ovo" or not in_memory:
        budget.require(pair_bytes, f"a table of the pairs of {count:,} classes")
    masses = multiclass_ranges.masses_of(rows, count)
    require_finite(masses.tolist())
    if not masses.all():
        lacking = "rows" if sample_weight is None else "weight"
        raise InputError(
            f"the class {listed[masses.argmin()]!r} has no {lacking}, so it has no AUC: "
            "leave it and its scores out of ",
            Option("classes"),
        )
    aucs = (
        _in_memory(rows, masses, method, options) if in_memory else _by_ranges(rows, masses, method)
    )
    masses = masses if method == "ovr" else multiclass.pair_masses(masses)
    if average is None:
        return aucs
    return multiclass.mean(aucs, masses if average == "weighted" else None)


def _score_columns(
    scores: ColumnLike,
    data: DataLike | None,
    classes: list[Any],
    method: str,
    options: Options,
    others: list[object],
) -> dict[str, Any]:
    if data is None and isinstance(scores, list | tuple):
        scores = as_numpy(scores, "y_score")
    single = len(getattr(scores, "shape", "..")) == 1
    if single or (hasattr(scores, "type") and not hasattr(scores, "shape")):  # the latter is Arrow
        named = {"y_score": scores}
    else:
        named = named_scores(scores, data, options, others)
    if len(named) != len(classes) and (len(named), method) != (1, "ovo"):
        raise InputError(
            f"there are {len(classes)} classes, but {len(named)} score column(s): pass a column "
            "for each class or, for one score over ordered classes, ",
            Option("method", "ovo"),
        )
    return named


def _in_memory(rows: Dataset, masses: Array, method: str, options: Options) -> Array:
    """The shortcut for a bare AUC, which sorts nothing, serves for each class."""
    batches, layout = list(rows.batches()), rows.shape.layout
    codes = np.concatenate([batch.scores[-1] for batch in batches])
    pieces = [batch.weights for batch in batches if batch.weights is not None]
    weights = np.concatenate(pieces) if pieces else None

    def joined(column: int) -> Array:
        return layout.joined_scores(column, [batch.scores[column] for batch in batches])

    columns = Columns(len(layout.scales), len(codes), lambda numbers: map(joined, numbers))
    if method == "ovr":
        return multiclass.one_against_rest(codes, columns, weights, options)
    pairs = multiclass.Pairs(codes, masses, weights)
    return (
        pairs.ordered(joined(0), options.direction)
        if columns.width == 1
        else pairs.hand_till(columns, options)
    )


def _by_ranges(rows: Dataset, masses: Array, method: str) -> Array:
    wins = multiclass_ranges.doubled_wins_by_class(rows, masses)
    weighted = rows.shape.metadata.weighted
    units = units_of(masses) if weighted else np.ones(len(masses), object)
    pairs = 2 * np.outer(masses * units, masses * units)
    if method == "ovr":
        others = (1 - np.eye(len(masses), dtype=np.int64)) * (
            units.min() / units if weighted else units
        )
        return np.asarray(
            np.minimum(1, (wins * others).sum(axis=1) / (pairs * others).sum(axis=1)), np.float64
        )
    table = np.minimum(1, wins / pairs).astype(np.float64)
    both = table.T if len(rows.shape.names) == 1 else (table + table.T) / 2
    return np.asarray(both[np.triu_indices(len(masses), 1)])
