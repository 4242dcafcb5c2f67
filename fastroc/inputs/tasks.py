"""Check rows that have a label for each of many tasks. A hole in one costs the others nothing."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.labelling.classes import classes_of
from fastroc.inputs.labelling.many import LEFT_OUT, TaskLabel
from fastroc.inputs.labelling.relabelling import labelled
from fastroc.inputs.parts import Part
from fastroc.inputs.rows import (
    Amount,
    Baseline,
    ColumnTitles,
    Rows,
    check,
    read_labels,
    refuse_missing,
)
from fastroc.inputs.values import Values, numbers_of
from fastroc.inputs.widening import widened


def check_tasks(
    part: Part, titles: ColumnTitles, options: Options, only_left_out: bool = False
) -> Rows:
    """As `check`. The scores are each model's for each task in turn, and the rows carry the cells.

    A cell that is left out has the marks of `DROPPED` in place of its scores.
    """
    names = [titles.label or "", *(key for key in titles.keys if isinstance(key, TaskLabel))]
    count = sum(not isinstance(title, Amount) for title in titles.scores)
    columns, cells, seen = list(part.numbers), [], set[Any]()
    for task, title in enumerate(names):
        places = range(task, count, len(names))
        scores = [_scores(columns[place], titles.scores[place]) for place in places]
        labels, ignored, _ = read_labels(part.categories[task], title, options)
        lacks_label = ~labelled(labels)
        if options.missing == "raise":
            lacking = [
                (own.absent, titles.scores[p], own.word)
                for p, own in zip(places, scores, strict=True)
            ]
            word = "NaN" if labels.absent is None else labels.word
            refuse_missing(part, [(lacks_label, title, word), *lacking], ignored)
        is_hole = lacks_label if ignored is None else lacks_label | ignored
        own = np.full(part.rows, LEFT_OUT, np.int32)
        rows = np.flatnonzero(~is_hole) if is_hole.any() else slice(None)
        own[rows], found = classes_of(
            labels._replace(data=labels.data[rows]), options, title, lambda _: ""
        )
        seen.update(found)
        is_unscored = np.any([~labelled(each) for each in scores], axis=0) & ~is_hole
        own += LEFT_OUT * is_unscored
        if (is_out := own >= LEFT_OUT).any():
            marks = _marks(scores, [titles.scores[place] for place in places], is_unscored)
            for place, values, mark in zip(places, scores, marks, strict=True):
                columns[place] = np.where(is_out, mark.astype(values.data.dtype), values.data)
        cells.append(own)

    # The cells pass through the usual checks as further scores, and so lose the same rows.
    end, keys = len(titles.scores), titles.true_keys
    scores_alone = (title if isinstance(title, Amount) else str(title) for title in titles.scores)
    plain = ColumnTitles((*scores_alone, *map(Amount, names)), titles.weights, None, keys)
    numbers = [*columns[:end], *cells, *columns[end:]]
    rows_left = check(
        part._replace(numbers=numbers, categories=part.categories[len(names) :]),
        plain,
        options,
        only_left_out,
    )
    return rows_left._replace(labels=list(seen))


def _scores(column: object, title: str) -> Values:
    """`absent` marks NaN too."""
    values = numbers_of(column, title)
    data = widened(values.data, title)[0]
    absent = ~labelled(values._replace(data=data))
    return Values(data, absent, "NaN" if values.absent is None else values.word)


def _marks(scores: list[Values], titles: list[str], is_unscored: Array) -> list[Array]:
    """For each model, the cells that it left unscored. The baseline's gaps excuse the others'."""
    lacking = [each.absent & is_unscored for each in scores]
    excused = np.any(
        [own for own, t in zip(lacking, titles, strict=True) if isinstance(t, Baseline)], axis=0
    )
    return [
        own if isinstance(t, Baseline) else own & ~excused
        for own, t in zip(lacking, titles, strict=True)
    ]
