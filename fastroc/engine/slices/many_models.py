"""Score many models a few at a time, where memory is short.

With all their columns, parts would be both many and small, and the time would grow with the square
of the models. A pair of models must be scored together, so this needs a baseline, or no pairs.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.engine.slices import dealing
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.findings import BY_COLUMN, BY_MODEL, Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Scorer, Sliced
from fastroc.engine.slices.whole_table import score_together
from fastroc.inputs.keys.values import KeyType

AT_A_TIME = 10


def score_all(
    data: Dataset, job: Job, slicings: Sequence[tuple[int, ...]], keep_rows: bool
) -> list[Sliced]:
    """The findings of all rows, and then of each slicing."""
    baselines = sorted({other for _, other in job.pairs})
    if keep_rows or len(baselines) > 1 or job.models <= AT_A_TIME + 1 or not _is_short(data, job):
        return score_together(data, job, slicings, keep_rows)
    others = [model for model in range(job.models) if model not in baselines]
    batches = [others[i : i + AT_A_TIME] + baselines for i in range(0, len(others), AT_A_TIME)]
    found: list[list[Findings]] = []
    for batch in batches:
        sliced = score_together(data.of_models(batch), _of_models(job, batch), slicings, False)
        if sum(each.nbytes for each in sliced) * len(batches) > data.shape.budget.share // 2:
            del sliced  # so many slices must wait on disk, where they cannot be put side by side
            return score_together(data, job, slicings, keep_rows)
        found.append([Findings.joined(each.hold(), each.key_types) for each in sliced])
    for each, pieces in zip(sliced, zip(*found, strict=True), strict=True):
        each.replace(_side_by_side(job, batches, pieces, each.key_types))
    return sliced


def _is_short(data: Dataset, job: Job) -> bool:
    """Whether the memory limit makes the parts smaller than the cache would."""
    return Scorer(data, job).dealer.sizes.split < min(dealing.PART_ROWS, data.length)


def _pairs_in(job: Job, batch: list[int]) -> list[tuple[int, int]]:
    return [pair for pair in job.pairs if pair[0] in batch]


def _of_models(job: Job, batch: list[int]) -> Job:
    return dataclasses.replace(
        job,
        models=len(batch),
        figures=[[each[model] for model in batch] for each in job.figures],
        pairs=[(batch.index(a), batch.index(b)) for a, b in _pairs_in(job, batch)],
    )


def _side_by_side(
    job: Job, batches: list[list[int]], pieces: Sequence[Findings], key_types: Sequence[KeyType]
) -> Findings:
    """The batches' findings of the same slices, as those of the whole job."""
    first = pieces[0]

    def joined(name: str, places: list[int]) -> Any:
        arrays = [getattr(piece, name) for piece in aligned]
        return None if arrays[0] is None else np.concatenate(arrays, axis=2).take(places, axis=2)

    aligned, models = (
        [each.in_order_of(first, key_types) for each in pieces],
        list(itertools.chain(*batches)),
    )
    columns = [c for each in batches for c in (*((m, -1) for m in each), *_pairs_in(job, each))]
    by_model = list(map(models.index, range(job.models)))
    by_column = [columns.index(tuple(column)) for column in job.columns.tolist()]
    return first._replace(
        **{name: joined(name, by_model) for name in (*BY_MODEL, "unscored")},
        **{name: joined(name, by_column) for name in BY_COLUMN},
    )
