"""`confusion_table`: true against predicted classes, for any number of them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from fastroc.api.matrices import Matrices, checked_classes, class_role
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Keywords, Options, require_share
from fastroc.core.types import ColumnLike, DataLike
from fastroc.engine.class_pairs import ClassPairs, count_pairs
from fastroc.engine.slices.dataset import KeyedRequest
from fastroc.inputs.labelling.labels import spelled_label
from fastroc.inputs.labelling.many import PredictedLabel
from fastroc.inputs.source import Request
from fastroc.results.confusion_table import ConfusionTable, sorted_classes


@documented
def confusion_table(
    y_true: ColumnLike,
    predicted: ColumnLike,
    classes: Iterable[Any] | None = None,
    *,
    level: float = 0.95,
    data: DataLike | None = None,
    sample_weight: ColumnLike | None = None,
    **keywords: Unpack[Keywords],
) -> ConfusionTable:
    """Return the rows of each true and predicted class, and each class's rates with intervals.

    The rows are read once, and may be far larger than memory.

    Parameters
    ----------
    predicted
        A column of labels. Or a score for each of `classes`, of which the highest is predicted: a
        2-D array, a frame, a column of lists, or names or a pattern in `data`.
    classes
        The labels, in the order of the table and of any scores. By default, all that occur, sorted.

    Raises
    ------
    InputError
        If a label is not among `classes`, or scores come without them.

    Examples
    --------
    >>> found = fastroc.confusion_table(["cat", "cat", "dog", "owl"], ["cat", "owl", "dog", "owl"])
    >>> found.matrix
    array([[1, 0, 1],
           [0, 1, 0],
           [0, 0, 1]])
    """
    options, level = Options.of(keywords), require_share("level", level, ends=False)
    options.require_one_direction("the scores of all classes point the same way")
    listed = None if classes is None else checked_classes(classes)
    role, matrices = (
        class_role(listed or (), options),
        Matrices(data, options, [y_true, sample_weight]),
    )
    if not matrices.are_several(predicted):
        request = Request(y_true, {}, sample_weight, [predicted], data, further_labels=1)
        pairs = count_pairs(
            KeyedRequest.of(request, [(PredictedLabel, "predicted")]), options, None
        )
        pairs = _of_labels(pairs, listed)
    elif listed is None:
        raise InputError(
            "with a score for each class, name them in that order with ", Option("classes")
        )
    else:
        columns = matrices.of_model(predicted, "predicted", listed, "classes")
        scores = {
            f"predicted[{label!r}]": each for label, each in zip(listed, columns, strict=True)
        }
        request = KeyedRequest.of(Request(y_true, scores, sample_weight, data=data), [], (), role)
        pairs = count_pairs(request, options, listed)
    if not pairs.rows:
        raise InputError("there are no rows to count" + ": all were left out" * bool(pairs.dropped))
    return ConfusionTable(pairs, options.weight_kind, level)


def _of_labels(pairs: ClassPairs, classes: list[Any] | None) -> ClassPairs:
    """In their final order, and without the categories that no row has."""
    used = np.flatnonzero(pairs.masses.any(axis=0) | pairs.masses.any(axis=1))
    seen, cells = [pairs.classes[place] for place in used.tolist()], np.ix_(used, used)
    spelled = {spelled_label(each): each for each in classes or () if isinstance(each, str)}
    seen = [
        label if classes is None or label in classes else spelled.get(label, label)
        for label in seen
    ]
    if classes is None and any(isinstance(label, float) and label % 1 for label in seen):
        raise InputError(
            "these labels look like scores: pass predicted labels, or a score for each class with ",
            Option("classes"),
        )
    for label in (each for each in seen if classes is not None and each not in classes):
        raise InputError(
            f"the label {label!r} occurs, but is not among ", Option("classes"), ": add it"
        )
    if len(set(seen)) < len(seen):
        raise InputError(
            "the labels are numbers in one column and text in the other: make them alike"
        )
    squares = None if pairs.squares is None else pairs.squares[cells]
    own = pairs._replace(classes=seen, masses=pairs.masses[cells], squares=squares)
    return own.among(classes or sorted_classes(seen))
