"""Score the slices that lie whole in one part: one block holds a segment for each."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.engine.slices import only_auc
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import (
    Findings,
    findings_of,
    with_large_clusters,
    with_variances,
)
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.ranking import Ranking, store_influences
from fastroc.engine.slices.unscored import Unscored
from fastroc.execution.executor import Piece
from fastroc.execution.threads import in_order
from fastroc.figures.figure import Fit, fit_of
from fastroc.inference.variance import ClusterUnits, RowUnits
from fastroc.inputs.keys.numbering import numbered, ordered
from fastroc.inputs.keys.values import decoded, taken
from fastroc.inputs.rows import UNLISTED, Rows
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position, split_sums
from fastroc.summary.summary import Summary, require_finite


def score_part(
    job: Job, placement: Placement, threads: int, number: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    if number not in placement.whole_parts or (rows := placement.shape.joined(pieces)) is None:
        return
    slices, count = placement.slices_of(rows)
    examples = placement.examples(rows, slices, count)
    unscored = Unscored.of(rows, job.models, slices, count, job.counts) if job.unscored else None
    if only_auc.applies(job, rows) and not (job.design or job.functions) and rows.gaps is None:
        found = only_auc.values(job, placement.shape.layout, rows, slices, examples)
        yield (unscored.added_to(found) if unscored else found).as_piece()
        return
    arranged = Arrangement.of(rows, slices, count)
    used = np.diff(arranged.spans[::2])
    if arranged.length < rows.length:
        used = np.bincount(slices[~rows.were_dropped()], minlength=count)
    summaries = _summaries(placement, rows, slices, count) if job.functions else iter(())
    step = max(1, placement.shape.budget.share // (8 * job.slice_bytes))
    for first in range(0, count, step):
        some = np.arange(first, min(first + step, count))
        own = arranged.of_slices(first, first + step)
        found = _scored(job, placement, rows, own, examples.take(some), used[some], threads)
        for values, each in zip(found.values if job.functions else (), summaries, strict=False):
            values[len(job.figures) :] = values_of_functions(job, each)
        yield (unscored.added_to(found, some) if unscored else found).as_piece()


def _scored(
    job: Job,
    placement: Placement,
    rows: Rows,
    arranged: Arrangement,
    examples: Rows,
    used: Array,
    threads: int,
) -> Findings:
    spans, weights = arranged.spans, arranged.take(rows.weights)
    total = counts = np.ascontiguousarray(np.diff(spans).reshape(-1, 2).T)
    if weights is not None:
        total = np.ascontiguousarray(np.add(*split_sums(weights, spans)).reshape(-1, 2).T)
        with np.errstate(over="ignore"):
            require_finite([total.sum(axis=0).max()])
    counted = placement.shape.metadata.weight_kind == "counts"
    nothing = np.zeros_like(total)
    position = Position(nothing, nothing, total, (total if counted else counts).astype(np.float64))
    scales, returned = placement.shape.layout.scales, job.by_rank
    is_large_auc = returned and only_auc.is_large(job, rows, total)

    def score(model: int) -> tuple[list[Fit], list[Array], ScoredRows | None]:
        scale, figures = scales[model], job.figures_of(model)
        own = ScoredRows(arranged.keys(scale, rows.scores[model]), spans, total, scale, weights)
        if is_large_auc:
            fit, influences = only_auc.with_influences(own.keys, total.item(0))
            return [fit], [influences], None
        ranking = Ranking(own, position, figures, bool(returned))
        fits = [fit_of(figure, [ranking.partial(figure)], total) for figure in figures]
        outs = [np.empty(arranged.length) for _ in returned]
        for f, out in zip(returned, outs, strict=True):
            store_influences(ranking.block, ranking.homes, spans, figures[f], fits[f], out)
        return fits, outs, own if job.keeps_scores else None

    by_model, by_rank, scored = zip(
        *in_order(score, range(job.models), min(threads, job.models)), strict=True
    )
    fits = list(zip(*by_model, strict=True))
    found = findings_of(job, examples, used, total, fits)
    if job.design is None:
        return found
    influences = job.influences(fits, zip(*by_rank, strict=True), scored)
    carried = list(map(arranged.take, rows.scores[job.models :]))
    by_rows = RowUnits.of(spans, weights, job.design.weight_kind)
    with np.errstate(all="ignore"):
        if not job.clustered:
            (sums,) = job.sums([by_rows], total, fits, influences, carried)
            return with_variances(job, found, fits, sums, sums.sizes)
        units = ClusterUnits(spans, weights, *numbered([arranged.take(rows.keys[-1])]))
        if not job.large_clusters:
            (sums,) = job.sums([units], total, fits, influences, carried)
            return with_variances(job, found, fits, sums, by_rows.sizes(total))
        shares, members = units.largest(total)
        ways = [units, by_rows] if shares.any() else [units]
        sums, *row_sums = job.sums(ways, total, fits, influences, carried)
        found = with_variances(job, found, fits, sums, by_rows.sizes(total))
        clusters = taken(rows.keys[-1], arranged.order[members] if shares.any() else members)
        return with_large_clusters(
            job, found, shares, decoded(clusters), next(iter(row_sums), None)
        )


def _summaries(
    placement: Placement, rows: Rows, slices: Array, count: int
) -> Iterator[list[Summary]]:
    order, starts = ordered(slices, count)
    rows = rows._replace(keys=[])
    for number in range(count):
        yield placement.shape.summaries([rows.take(order[starts[number] : starts[number + 1]])])


def summaries_in_part(
    placement: Placement, _: int, pieces: Iterator[Piece]
) -> Iterator[tuple[Rows, list[Summary]]]:
    """For each slice, a row with its keys, and a summary for each model."""
    rows = placement.shape.joined(pieces)
    if rows is not None and rows.gaps is not None:
        rows = rows.take(np.flatnonzero(rows.gaps & UNLISTED == 0))
    if rows is not None and rows.length:
        slices, count = placement.slices_of(rows)
        examples = placement.examples(rows, slices, count)
        for number, summaries in enumerate(_summaries(placement, rows, slices, count)):
            yield examples.take(np.array([number])), summaries


def values_of_functions(job: Job, summaries: Sequence[Summary]) -> list[list[float]]:
    def value(function: int, summary: Summary) -> float:
        try:
            return job.functions[function](summary)
        except InputError:  # such as one class; one small slice must not stop the table
            return math.nan

    return [[value(function, each) for each in summaries] for function in range(len(job.functions))]
