"""The AUC of one class of a slice against the other class of the rest, for each slice in turn."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator

import numpy as np

from fastroc.core.errors import InputError
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import BY_COLUMN, Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.scoring import Scorer, Sliced
from fastroc.execution.executor import Piece, cut
from fastroc.figures.area import Auc
from fastroc.figures.background import AgainstBackground
from fastroc.inputs.keys.layout import Layout, gathered
from fastroc.inputs.keys.numbering import parted
from fastroc.inputs.rows import Rows

MOST_BACKGROUNDS = 200  # slices, each of which takes a pass over the rows


def backgrounds_in(job: Job, slices: int) -> dict[int, AgainstBackground]:
    wanted = {
        f: each[0] for f, each in enumerate(job.figures) if isinstance(each[0], AgainstBackground)
    }
    if wanted and slices > MOST_BACKGROUNDS:
        raise InputError(
            f"there are {slices:,} slices, and an AUC against the background takes a pass "
            f"over the rows for each: use at most {MOST_BACKGROUNDS}"
        )
    return wanted


def add_backgrounds(data: Dataset, job: Job, sliced: Sliced) -> None:
    if not (wanted := backgrounds_in(job, sliced.count)):
        return
    plain = Job(
        job.models, [[Auc()] * job.models], job.design, job.pairs, large_clusters=job.clustered
    )
    found = Findings.joined(sliced.hold(), sliced.key_types)
    sliced.replace(found)
    layout, cluster = data.shape.layout, -1 if job.clustered else None
    placement = Placement(data.shape, sliced.keys, cluster, Scorer(data, plain).dealer.sizes, 0, 0)
    task = functools.partial(_by_cell, placement, Rows.of_keys(found.keys, found.gaps))
    task_bytes = 4 * data.shape.budget.for_page
    by_cell, key_types = data.parts.keep(task, task_bytes), layout.key_types[-1:] * job.clustered
    sizes = np.sum([np.diff(tag) for tags in by_cell.tags() for tag in tags], axis=0).reshape(2, -1)
    for place, f in itertools.product(np.flatnonzero(found.rows).tolist(), wanted):
        side = int(not wanted[f].takes_positives)
        inside, outside = sizes[side, place], sizes[1 - side].sum() - sizes[1 - side, place]
        if not inside or not outside:
            continue
        # Only the positives are sorted, so the smaller class takes their part. With the scores
        # turned around too, the AUC is the same.
        is_turned = (inside > outside) != side
        scales = tuple(scale.reversed() if is_turned else scale for scale in layout.scales)
        shape = dataclasses.replace(data.shape, layout=Layout(key_types, scales))
        parts = by_cell.keep(functools.partial(_against, side, place, is_turned), task_bytes)
        chosen = Dataset(parts, shape, list(map(sum, parts.tags())), data.row_bytes, data.threads)
        (own,) = Scorer(chosen, plain).score(plain, ()).hold()
        for name in ("values", "support", *BY_COLUMN):
            if (array := getattr(found, name)) is not None:
                array[place, f] = getattr(own, name)[0, 0]


def _by_cell(
    placement: Placement, examples: Rows, number: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    """The positives of each slice in turn, then the negatives. The tag says where each start."""
    shape, count = placement.shape, examples.length
    keys = Layout(tuple(shape.layout.key_types[key] for key in placement.slicing), ())
    for some in gathered(shape.rows_in(pieces), shape.budget.for_page):
        rows = placement.reduced(shape.layout.joined(some, copy=False).without_dropped())
        if rows.length:
            slices, own = placement.sliced(rows)
            places = placement.slices_of(keys.joined([examples, own]))[0][count:]
            cells = places.take(slices) + np.int32(count) * ~rows.positive
            bare = rows._replace(keys=rows.keys[len(keys.key_types) :], gaps=None)
            columns, _, starts = parted(cells, 2 * count, bare.columns)
            yield Piece(starts, columns)


def _against(
    side: int, place: int, is_turned: bool, _: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    """The slice's rows of one class, and those of the other class before and after it."""
    for piece in pieces:
        count = len(piece.tag) // 2
        own, other = piece.tag[side * count :], piece.tag[(1 - side) * count :]
        for some in own[place : place + 2], other[[0, place]], other[[place + 1, count]]:
            positive, *others = cut(piece, slice(*some)).columns
            if len(positive):
                yield Piece(len(positive), [positive != is_turned, *others])
