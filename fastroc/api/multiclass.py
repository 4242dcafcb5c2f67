"""`multiclass_auc`: the AUC for more than two classes."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Set
from typing import Any, Unpack

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_choice
from fastroc.core.types import Array
from fastroc.engine import multiclass
from fastroc.engine.columnwise import WORK_BYTES, Columns
from fastroc.inputs.columns import as_numpy, require_local
from fastroc.inputs.frames import is_name
from fastroc.inputs.labels import plain_label, spelled_label
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.inputs.source import Request, Source, named_scores
from fastroc.inputs.values import labels_of

PAIR_BYTES = 48  # for each ordered pair of classes


def multiclass_auc(
    y_true: Any,
    y_score: Any,
    *,
    classes: Iterable[Any],
    method: str = "ovr",
    average: str | None = "macro",
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> Any:
    """The mean AUC of each class against the rest ("ovr"), or of each pair of classes ("ovo").

    `y_score` has a column for each of `classes`, in that order. With "ovo" it may be one column
    that should rise along `classes`. `average` is "macro", "weighted" (by class size), or None
    for an array of all the AUCs.
    """
    options = Options.of(keywords)
    require_choice("method", method, ("ovr", "ovo"))
    if average is not None:
        require_choice("average", average, ("macro", "weighted"))
    if options.pos_label is not None:
        raise InputError(Option("pos_label"), " has no meaning here: each class takes its turn")
    listed = _checked_classes(classes)
    named = _score_columns(y_score, data, listed, method)
    source = Source(Request(None, named, sample_weight, [y_true], data), options, hold=True)
    codes, columns, weights = _held(source, listed, method)
    masses = multiclass.class_masses(codes, len(listed), weights)
    if not masses.all():
        lacking = "rows" if weights is None else "weight"
        raise InputError(
            f"the class {listed[masses.argmin()]!r} has no {lacking}, so it has no AUC: "
            "leave it and its scores out of ",
            Option("classes"),
        )
    if method == "ovr":
        aucs = multiclass.one_against_rest(codes, columns, weights, options)
    else:
        pairs, masses = multiclass.Pairs(codes, masses, weights), multiclass.pair_masses(masses)
        if columns.width == 1:
            (scores,) = columns.read(range(1))
            aucs = pairs.ordered(scores, options.direction)
        else:
            aucs = pairs.hand_till(columns, options)
    if average is None:
        return aucs
    return multiclass.mean(aucs, masses if average == "weighted" else None)


def _checked_classes(classes: Any) -> list[Any]:
    if isinstance(classes, str | Set) or not np.iterable(classes):
        raise InputError(Option("classes"), " must be a list, in the order of the score columns")
    listed = list(map(plain_label, as_numpy(classes, "classes").tolist()))
    if len(set(listed)) < max(2, len(listed)):
        raise InputError(Option("classes"), " must name at least two classes, and each only once")
    return listed


def _score_columns(scores: Any, data: Any, classes: list[Any], method: str) -> dict[str, Any]:
    require_local(scores, "y_score")
    if data is None and isinstance(scores, list | tuple):
        scores = as_numpy(scores, "y_score")
    single = is_name(scores) or len(getattr(scores, "shape", "..")) == 1
    if single or (hasattr(scores, "type") and not hasattr(scores, "shape")):  # the latter is Arrow
        named = {"y_score": scores}
    else:
        named = named_scores(scores, data)
    if len(named) != len(classes) and (len(named), method) != (1, "ovo"):
        raise InputError(
            f"there are {len(classes)} classes, but {len(named)} score column(s): pass a column "
            "for each class or, for one score over ordered classes, ",
            Option("method", "ovo"),
        )
    # Columns that are named after the classes show which order is meant.
    names = list(map(str, classes))
    labelled = isinstance(scores, Mapping) or hasattr(scores, "columns") or data is not None
    if labelled and set(named) == set(names) and list(named) != names:
        raise InputError(
            "the score columns are named after the classes, but come in another order than ",
            Option("classes"),
            ": give both in the same order",
        )
    return named


def _held(source: Source, classes: list[Any], method: str) -> tuple[Array, Columns, Array | None]:
    """All rows in memory: each one's position among the classes, its scores and its weight."""
    width, rows = len(source.titles.scores), 0
    pairs = PAIR_BYTES * len(classes) ** 2 * (method == "ovo")
    positions = {spelled_label(c): i for i, c in enumerate(classes) if isinstance(c, str)}
    positions.update({label: i for i, label in enumerate(classes)})

    def require(rows: int) -> None:
        size = rows * (8 * width + 40 + WORK_BYTES) + pairs
        what = f"the multiclass AUC, which holds {rows:,} rows or more in memory,"
        source.budget.require(size, what, ", or score each class with roc_auc")

    require(source.rows or 0)
    batches: list[Rows] = []
    for batch in source.map(functools.partial(_coded, positions, source.titles.keys[0])):
        rows += len(batch.keys[0])
        require(max(rows, source.rows or 0))
        if len(batch.keys[0]):
            batches.append(batch)
    if not rows:
        raise InputError("the data is empty: there are no rows to score")

    def joined(column: int) -> Array:
        scales = (Scale.of(b.scores[column], b.types[column], "higher") for b in batches)
        family = functools.reduce(Scale.widened, scales).family
        return np.concatenate([b.scores[column] for b in batches], dtype=family, casting="unsafe")

    weights = [batch.weights for batch in batches if batch.weights is not None]
    return (
        np.concatenate([batch.keys[0] for batch in batches]),
        Columns(width, rows, lambda numbers: map(joined, numbers)),
        np.concatenate(weights) if weights else None,
    )


def _coded(positions: dict[Any, int], title: str, batch: Rows) -> Rows:
    """The batch, with each row's position among the classes as its key."""
    if not len(batch.scores[0]):
        return batch._replace(keys=[np.zeros(0, np.int32)])
    values = labels_of(batch.keys[0], title)
    found, codes = multiclass.distinct(values.data)
    labels = [values.categories[code] for code in found] if values.categories else found
    for label in labels:
        if label not in positions:
            raise InputError(
                f"{title} holds the label {plain_label(label)!r}, which is not among ",
                Option("classes"),
                ": add it, or leave its rows out",
            )
    return batch._replace(keys=[np.array([positions[x] for x in labels], np.int32).take(codes)])
