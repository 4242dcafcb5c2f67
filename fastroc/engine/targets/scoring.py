"""Run a job on many classes or tasks. Each figure takes the quickest way that it allows."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import cast

import numpy as np

from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Sliced
from fastroc.engine.slices.whole_table import score_together
from fastroc.engine.targets.averaging import averaged
from fastroc.engine.targets.cells import Cells, Targets
from fastroc.engine.targets.together import EACH, Found, Together, named
from fastroc.figures import averages as means
from fastroc.figures.all_classes import OfAllClasses
from fastroc.figures.background import AgainstBackground
from fastroc.figures.figure import Figure
from fastroc.figures.shared import Sharing
from fastroc.figures.thresholds.measure_at import AtHighest
from fastroc.inputs.keys.values import KeyType
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale

BY_SCORES, BY_HIGHEST, OF_ALL, ALONE = range(4)


def way_of(figure: Figure) -> int:
    """The findings have the figures in this order, and then the functions."""
    if isinstance(figure, Sharing | AgainstBackground):
        return ALONE
    return (
        OF_ALL
        if isinstance(figure, OfAllClasses)
        else BY_HIGHEST
        if isinstance(figure, AtHighest)
        else BY_SCORES
    )


def score_targets(
    data: Dataset,
    job: Job,
    targets: Targets,
    averages: Sequence[str],
    slicings: Sequence[tuple[int, ...]],
) -> list[Found]:
    """For all rows and each slicing: the findings of each average, of all classes and of `EACH`."""

    def only(way: int) -> Job:
        figures = [each for each in job.figures if way_of(each[0]) == way]
        return dataclasses.replace(
            job, figures=figures, functions=job.functions if way == ALONE else ()
        )

    scales = targets.scales(data.shape)
    runs = [
        Together(own, targets, averages, scales).score(data, [(), *slicings])
        for own in map(only, (BY_SCORES, BY_HIGHEST))
        if own.figures
    ]
    runs += [_of_all(data, job, each, targets, slicings) for each in only(OF_ALL).figures]
    if (alone := only(ALONE)).figures or alone.functions:
        runs.append(_one_by_one(data, alone, targets, averages, slicings))
    key_types = data.shape.layout.key_types
    return [
        _side_by_side(own, [key_types[key] for key in slicing])
        for slicing, own in zip([(), *slicings], zip(*runs, strict=True), strict=True)
    ]


def _side_by_side(runs: Sequence[Found], key_types: Sequence[KeyType]) -> Found:
    found = {}
    for name in dict.fromkeys(name for run in runs for name in run):
        first, *others = (run[name] for run in runs if name in run)
        found[name] = first.with_figures_of([each.in_order_of(first, key_types) for each in others])
    return found


def _of_all(
    data: Dataset,
    job: Job,
    figures: Sequence[Figure],
    targets: Targets,
    slicings: Sequence[tuple[int, ...]],
) -> list[Found]:
    make = functools.partial(
        _as_one, cast(OfAllClasses, figures[0]), targets, targets.scales(data.shape)
    )
    rows = data.derived(make, [Scale("float64", "higher")] * job.models)
    own = dataclasses.replace(job, figures=[figures], functions=(), carried=0)
    each = (sliced.whole() for sliced in score_together(rows, own, slicings, False))
    return [
        {means.ALL_CLASSES: f if f.sizes is None else f._replace(sizes=f.sizes[:, [0, 0]])}
        for f in each
    ]


def _as_one(figure: OfAllClasses, targets: Targets, scales: Sequence[Scale], rows: Rows) -> Rows:
    """A row that was dropped keeps its marks, if a model lacks any of its scores."""
    dropped, used, scores = rows.were_dropped(), rows.without_dropped(), []
    for model, scale in enumerate(scales):
        scores.append(own := np.empty(rows.length))
        own[~dropped] = figure.of_rows(
            targets.columns(used, model), used.scores[-1], bool(scale.flip)
        )
        if dropped.any():
            own[dropped] = np.max(
                [column[dropped] for column in targets.columns(rows, model)], axis=0
            )
    return rows._replace(positive=np.ones(rows.length, bool), scores=scores)


def _one_by_one(
    data: Dataset,
    job: Job,
    targets: Targets,
    averages: Sequence[str],
    slicings: Sequence[tuple[int, ...]],
) -> list[Found]:
    """For figures that need more of a target than its slice's rows. Their means get no interval."""
    scales, figures = targets.scales(data.shape), job.figures_of(0)

    def scored(some: range) -> list[Sliced]:
        make = functools.partial(of_target, Cells(job, scales, targets, some))
        return score_together(
            data.derived(make, scales, job.carried, len(some)), job, slicings, False
        )

    runs = [scored(range(target, target + 1)) for target in range(targets.count)]
    runs += [scored(range(targets.count))] if "micro" in averages else []
    found = []
    for own in zip(*runs, strict=True):
        first, key_types = own[0].whole(), own[0].key_types
        aligned = [sliced.whole().in_order_of(first, key_types) for sliced in own]
        each = Findings.joined(aligned[: targets.count], key_types)
        plain, micro = (f._replace(support=None) for f in (each, aligned[-1]))
        found.append(
            {
                name: _without_interval(averaged(name, figures, plain, first, micro))
                for name in averages
            }
        )
        found[-1][EACH] = named(each, first)
    return found


def of_target(cells: Cells, rows: Rows) -> Rows:
    own = cells.rows(rows, {})
    return own._replace(scores=own.scores[:-1])


def _without_interval(found: Findings) -> Findings:
    if found.variance is None:
        return found
    is_short = found.remarks == means.LEFT_OUT
    remarks = np.where(is_short, means.NOT_ADDED_AND_LEFT_OUT, means.NOT_ADDED).astype(np.int8)
    return found._replace(remarks=remarks, variance=found.variance * np.nan, row_variance=None)
