"""Each row's influence on a figure of all rows, which is what the screening averages."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Scorer
from fastroc.figures.figure import Figure, Fit, RowFigure, fit_on
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments

STEPS = 2048  # for each class, in a table of the influences that depend on rank

OfRows: TypeAlias = Callable[[Rows], Array]


def influences_on(data: Dataset, job: Job, place: int, models: Sequence[int]) -> list[OfRows]:
    """For each of these models, what gives them for any batch. It can be pickled."""
    figures, scales = job.figures[place], data.shape.layout.scales
    if isinstance(figures[0], RowFigure):
        own = Job(job.models, [figures], carried=job.carried, kept_fits=1)
        (found,) = Scorer(data, own).score(own, ()).hold()
        return [
            functools.partial(_of_rows, m, scales, figures[m], found.fits[0][m], found.masses.T)
            for m in models
        ]
    summaries = dataclasses.replace(data, progress=False).of_models(models).summaries()
    tables = []
    for model, summary in zip(models, summaries, strict=True):
        question = functools.partial(_steps, figures[model], fit_on(summary, figures[model]))
        keys, values = zip(*summary.map(question, small=True), strict=True)
        table = np.concatenate(keys), np.concatenate(values)
        tables.append(functools.partial(_looked_up, model, scales[model], *table))
    return [*tables]


@np.errstate(all="ignore")
def _of_rows(
    model: int, scales: Sequence[Scale], figure: Figure, fit: Fit, total: Array, rows: Rows
) -> Array:
    assert isinstance(figure, RowFigure)
    order, out = Arrangement(rows), np.zeros(rows.length)
    scored = ScoredRows(
        order.keys(scales[model], rows.scores[model]), order.spans, total, scales[model]
    )
    scored.carried = list(map(order.take, rows.scores[len(scales) :]))
    out[order.order] = figure.row_influence(scored, fit)
    return out


@np.errstate(all="ignore")
def _steps(figure: Figure, fit: Fit, block: Segments) -> tuple[Array, Array]:
    """The first key of each step, and the mean influence there of a negative and of a positive."""
    steps = (STEPS * (block.tp / block.total[0] + block.fp / block.total[1])).astype(np.int64)
    starts = np.flatnonzero(np.diff(steps, prepend=-1))
    sides = zip(figure.influence(block, fit), (block.pos, block.neg), strict=True)
    means = [
        np.add.reduceat(np.where(mass > 0, own * mass, 0), starts) / np.add.reduceat(mass, starts)
        for own, mass in sides
    ]
    return block.keys[starts], np.nan_to_num(np.stack(means[::-1], axis=1))


def _looked_up(model: int, scale: Scale, keys: Array, values: Array, rows: Rows) -> Array:
    steps = keys.searchsorted(scale.keys(rows.scores[model]), "right") - 1
    return values.ravel().take(2 * steps + rows.positive, mode="clip")
