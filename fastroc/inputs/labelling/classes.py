"""Tell the positive rows from the negative ones."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.labelling.labels import Labels, Locator, plain_label
from fastroc.inputs.values import Values
from fastroc.kernels.count.checks import mark_first_label


def labels_named(labels: Values, found: list[Any]) -> list[Any]:
    """The labels that these values of `labels.data` stand for."""
    listed = labels.categories
    return [listed[code] for code in found] if listed else list(map(plain_label, found))


def classes_of(
    labels: Values, options: Options, title: str, locate: Locator
) -> tuple[Array, list[Any]]:
    """Which rows are positive, and the labels among them."""
    data = labels.data
    if not len(data):
        return np.zeros(0, bool), []
    if data.dtype.kind == "b":
        marks, trues = data, np.count_nonzero(data)
        found = [True, False] if 0 < trues < len(data) else [bool(trues)]
        marked = True
    else:
        marks = np.empty(len(data), bool)
        other = mark_first_label(data, marks)
        found = np.unique(data).tolist() if other < 0 else [data.item(0), data.item(other)]
        marked = found[0]
    rule = _rule(options)
    seen = labels_named(labels, found)
    if len(found) > 2:  # fine only if they are spellings of two labels
        rule.including(seen, title, locate)
        positives = [code for code, x in zip(found, seen, strict=True) if rule.is_positive(x)]
        return np.isin(data, positives), seen
    first, last = rule.is_positive(seen[0]), rule.is_positive(seen[-1])
    if first == last:
        return np.full(len(data), first), seen
    return marks if first == (found[0] == marked) else ~marks, seen


def positive_among(labels: Values, options: Options) -> Array:
    """Which rows are positive, among some that are not used and so may have any label."""
    found, rule = np.unique(labels.data).tolist(), _rule(options)
    named = zip(found, labels_named(labels, found), strict=True)
    return np.isin(labels.data, [code for code, label in named if rule.is_positive(label)])


def _rule(options: Options) -> Labels:
    return _INFERRED if options.pos_label is None else Labels.of(options)


_INFERRED = Labels()
