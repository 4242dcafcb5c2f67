"""The whole table: all rows first, since a slice's figure may depend on them; then each slicing."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.engine.slices.dealing import Dealer, Placement
from fastroc.engine.slices.findings import BY_COLUMN
from fastroc.engine.slices.job import Job, Shared
from fastroc.engine.slices.scoring import Sliced, dealer_for, score
from fastroc.execution.executor import Piece
from fastroc.figures.area import Auc
from fastroc.figures.background import AgainstBackground
from fastroc.figures.figure import Fit, RowFigure, fit_on
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.rows import DROPPED, Rows
from fastroc.summary.scored_rows import ScoredRows

MOST_BACKGROUNDS = 200  # slices, each of which takes a pass over the rows

# A figure of all rows, its fit, the model, and the masses of the classes.
SharedFits = Sequence[tuple[RowFigure, Fit, int, Array]]


def score_together(
    data: Dataset,
    job: Job,
    slicings: Sequence[tuple[int, ...]],
    keep_rows: bool,
) -> list[Sliced]:
    shared = {f: figure.shared for f, figure in job.sharing.items() if slicings}
    extra = [[figure] * job.models for figure in shared.values()] if job.design else []
    dealer = dealer_for(data, job)
    overall = score(dealer, dataclasses.replace(job, figures=[*job.figures, *extra]), ())
    if shared:
        fits = _fits_on_all_rows(data, shared)
        job = job.given(fits)
    if extra:
        (found,) = held = overall.hold()
        assert found.variance is not None
        held[0] = found.without_figures(range(len(job.figures), len(job.figures) + len(extra)))
        variances = found.variance[0, len(job.figures) :, :, 0]
        carried = {f: Shared(job.models * i, variances[i]) for i, f in enumerate(shared)}
        job = dataclasses.replace(job, shared=carried)
        columns = [
            (shared[f], fit, model, found.masses.T)
            for f in shared
            for model, fit in enumerate(fits[f])
        ]
        dealer = dealer_for(_carrying(dealer, columns), job)
    job = dataclasses.replace(job, large_clusters=job.clustered)
    sliced = [score(dealer, job, slicing, keep_rows) for slicing in slicings]
    for each in sliced:
        _add_backgrounds(data, job, each)
    return [overall, *sliced]


def _fits_on_all_rows(data: Dataset, figures: dict[int, RowFigure]) -> dict[int, list[Fit]]:
    summaries = data.summaries()
    return {f: [fit_on(each, figure) for each in summaries] for f, figure in figures.items()}


def _carrying(dealer: Dealer, columns: SharedFits) -> Dataset:
    """The rows, each with its influence, or that of its whole cluster, on each shared figure."""
    data, placement, heavy = dealer.data, None, np.zeros((len(columns), 0))
    parts, task_bytes = data.parts, dealer.sizes.split * dealer.sizes.row_bytes
    if dealer.cluster is not None:
        placement = dealer.placement(())
        parts = dealer.dealt(placement, all_keys=True)
        if placement.heavy is not None:
            task = functools.partial(_heavy_totals, data.shape, columns, placement)
            heavy = functools.reduce(np.add, parts.map(task, None, task_bytes))
    parts = parts.keep(
        functools.partial(_with_columns, data.shape, columns, placement, heavy), task_bytes
    )
    lengths = [sum(tag[1] for tag in tags) for tags in parts.tags()]
    shape = dataclasses.replace(data.shape, carried=len(columns))
    return Dataset(parts, shape, lengths, data.row_bytes + 8 * len(columns), data.threads)


def _influences(shape: Shape, columns: SharedFits, rows: Rows) -> list[Array]:
    arranged, found = Arrangement.of(rows), np.zeros((len(columns), rows.length))
    for out, (figure, fit, model, total) in zip(found, columns, strict=True):
        scale = shape.layout.scales[model]
        scored = ScoredRows(arranged.keys(scale, rows.scores[model]), arranged.spans, total, scale)
        with np.errstate(all="ignore"):
            out[arranged.order] = figure.row_influence(scored, fit)
    return list(found)


def _by_cluster(
    shape: Shape, columns: SharedFits, placement: Placement, rows: Rows
) -> tuple[Array, Array]:
    clusters, count = placement.heavy_places(rows.keys[-1])
    weights = ~rows.were_dropped() if rows.weights is None else rows.weights
    return clusters, np.stack(
        [np.bincount(clusters, each * weights, count) for each in _influences(shape, columns, rows)]
    )


def _heavy_totals(
    shape: Shape, columns: SharedFits, placement: Placement, _: int, pieces: Iterator[Piece]
) -> Iterator[Array]:
    if (rows := shape.joined(pieces)) is not None and placement.heavy is not None:
        yield _by_cluster(shape, columns, placement, rows)[1][:, : len(placement.heavy)].copy()


def _with_columns(
    shape: Shape,
    columns: SharedFits,
    placement: Placement | None,
    heavy: Array,
    _: int,
    pieces: Iterator[Piece],
) -> Iterator[Piece]:
    each = shape.rows_in(pieces) if placement is None else filter(None, [shape.joined(pieces)])
    for number, rows in enumerate(each):
        if placement is None:
            added = _influences(shape, columns, rows)
        else:
            clusters, totals = _by_cluster(shape, columns, placement, rows)
            totals[:, : heavy.shape[1]] = heavy
            added = list(totals.take(clusters, axis=1))
        yield Piece((number, rows.length), rows._replace(scores=[*rows.scores, *added]).columns)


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


def _add_backgrounds(data: Dataset, job: Job, sliced: Sliced) -> None:
    """Such a figure is the AUC of one class of the slice and the other class of the rest."""
    if not (wanted := backgrounds_in(job, sliced.count)):
        return
    plain = Job(
        job.models, [[Auc()] * job.models], job.design, job.pairs, large_clusters=job.clustered
    )
    placement = Placement(data.shape, sliced.keys, None, dealer_for(data, plain).sizes, 0, 0)
    for findings in sliced.hold():
        examples = Rows.of_keys(findings.keys, findings.gaps)
        for place, (f, figure) in (
            (s, item) for s in np.flatnonzero(findings.rows) for item in wanted.items()
        ):
            example = examples.take(np.array([place]))
            task = functools.partial(_against, placement, example, figure.takes_positives)
            chosen = dataclasses.replace(data, parts=data.parts.keep(task))
            (found,) = score(dealer_for(chosen, plain), plain, ()).hold()
            for name in ("values", "support", *BY_COLUMN):
                if (array := getattr(findings, name)) is not None:
                    array[place, f] = getattr(found, name)[0, 0]


def _against(
    placement: Placement, example: Rows, positives: bool, _: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    """Mark the rows that take no part as dropped."""
    layout = Layout(tuple(placement.shape.layout.key_types[key] for key in placement.slicing), ())
    for rows in placement.shape.rows_in(pieces):
        keys = placement.reduced(rows)._replace(scores=[], weights=None)
        inside = placement.slices_of(layout.joined([example, keys]))[0][1:] == 0
        unused = (inside == rows.positive) != positives
        gaps = unused * DROPPED if rows.gaps is None else rows.gaps | unused * DROPPED
        yield Piece(None, rows._replace(gaps=gaps).columns)
