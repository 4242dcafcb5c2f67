"""Check rows that have a true and a predicted label, of any number of classes."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.inputs.labelling.relabelling import coded
from fastroc.inputs.parts import Part
from fastroc.inputs.rows import ColumnTitles, Rows, check, read_labels, refuse_missing
from fastroc.inputs.selecting.cells import rows_of


def check_predictions(
    part: Part, titles: ColumnTitles, options: Options, only_left_out: bool = False
) -> Rows:
    """As `check`. The scores are the predicted and the true label, as places in `classes`."""
    names = titles.keys[0], titles.label or ""
    truth, ignored, _ = read_labels(part.categories[0], names[1], options)
    predicted, _, _ = read_labels(part.categories[1], names[0], options.without_labels())
    places: dict[Any, int] = {}
    columns, absent = [], []
    for labels, title in zip((predicted, truth), names, strict=True):
        found, codes, is_blank = coded(labels)
        own = np.array([places.setdefault(label, len(places)) for label in found], np.int32)
        columns.append(own.take(codes, mode="clip") if len(own) else np.zeros(part.rows, np.int32))
        absent.append((is_blank, title, "NaN" if labels.absent is None else labels.word))
    if options.missing == "raise":
        refuse_missing(part, absent, ignored)
    is_out = absent[0][0] | absent[1][0] | (False if ignored is None else ignored)
    numbered = rows_of(part._replace(numbers=[*columns, *part.numbers], categories=[]), ~is_out)
    rows = check(numbered, ColumnTitles(names, titles.weights, None), options, only_left_out)
    return rows._replace(classes=list(places), dropped=part.rows - rows.length)
