"""One model's findings from summaries. An entry stands for the rows of a class that tie there."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings, findings_of, with_variances
from fastroc.engine.slices.functions import values_of_functions
from fastroc.engine.slices.job import Job, Sums
from fastroc.engine.slices.ranking import ByEntry
from fastroc.figures import area
from fastroc.figures.figure import Figure, Fit, fit_of
from fastroc.inference.variance import RowUnits
from fastroc.inputs.rows import Rows
from fastroc.kernels.count.buckets import untie
from fastroc.summary.block import Block
from fastroc.summary.keyed.merged import Alone, Merged, Together
from fastroc.summary.keyed.slice_block import CLASS_ROWS, ROWS, SCORED, UNSCORED
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments


def findings_in(job: Job, merged: Merged) -> Findings:
    """`job` is for one model. The findings have no keys."""
    counts, total = merged.counts, merged.totals
    fits = [[fit] for fit in fits_in(merged, job.figures_of(0), job.design is not None)]
    unnamed = Rows.of_keys([], np.zeros(len(counts), np.int64))
    found = findings_of(job, unnamed, counts[:, ROWS], total, fits)
    for values, summary in zip(
        found.values if job.functions else (), merged.summaries(), strict=False
    ):
        values[len(job.figures) :] = values_of_functions(job, [summary])
    if job.design is not None:
        sums = functools.reduce(Sums.plus, merged.map(functools.partial(_sums, job, fits)))
        if job.design.sampled:
            sums.sizes[:2] = counts[:, CLASS_ROWS].T
            sums.sizes[2] = sums.sizes[:2].sum(axis=0)
        with np.errstate(all="ignore"):  # a slice may lack a class
            found = with_variances(job, found, fits, sums, sums.sizes)
    doubt = np.zeros((*found.values.shape, 2))
    if isinstance(merged, Together) and merged.segments.block.firsts is not None:
        doubt[:, : len(fits), 0] = _doubt(merged.segments, job.figures_of(0), fits)
    return found._replace(scored=counts[:, SCORED], unscored=counts[:, UNSCORED, None], doubt=doubt)


def fits_in(merged: Merged, figures: Sequence[Figure], with_influences: bool = True) -> list[Fit]:
    if isinstance(merged, Alone):
        if figures == [area.Auc()] and not with_influences and merged.totals.all():
            return [Fit(np.array([area.auc(merged.summary)]))]  # which need not merge any block
        merged.summary.prepare(*figures)
    return [fit_of(figure, merged.parts(figure), merged.totals) for figure in figures]


def _sums(job: Job, fits: Sequence[Sequence[Fit]], block: Segments) -> Sums:
    assert job.design
    rows, homes = ScoredRows.of_block(block)
    assert rows.mass is not None
    units = RowUnits(rows.spans, None, rows.mass.astype(np.float64, copy=False))
    if job.design.sampled:
        weights = _row_weights(block, rows, homes)
        units = RowUnits(rows.spans, weights, rows.mass / weights)

    by_entry = (ByEntry.of(block, job.figures[f][0], fits[f][0]) for f in job.by_rank)
    influences = job.influences(fits, ([e.of_rows(homes, rows.spans)] for e in by_entry), [rows])
    return job.sums([units], block.total, fits, influences, job.on_shared([rows]))[0]


def _row_weights(block: Segments, rows: ScoredRows, homes: Array) -> Array:
    """Rows that tie count as equal ones, with the same sum and the same sum of squares."""
    weights = np.full(len(homes), np.nan)
    if block.block.pos_squares is not None and block.block.neg_squares is not None:
        squares = block.block.pos_squares[homes], block.block.neg_squares[homes]
        weights = np.where(rows.positive, *squares) / rows.mass
    if not ((weights > 0) & (weights < np.inf)).all():
        raise InputError(
            "intervals need the squares of sampling weights. A sketch without keys does not keep "
            "them; in other summaries they are out of range, so multiply the weights by a constant"
        )
    return weights


def _doubt(block: Segments, figures: Sequence[Figure], fits: Sequence[Sequence[Fit]]) -> Array:
    """How far down and up each figure goes if, in every bucket, one class comes wholly first."""
    moves = np.zeros((3, block.count, len(figures)))
    others = [f for f, figure in enumerate(figures) if figure != area.Auc()]
    for sign, own in zip((1, -1), moves, strict=False):
        own[:] = sign * area.auc_doubt(block)[:, None]  # which has a formula, and is much quicker
        untied = _untied(block, sign > 0) if others else block
        for f in others:
            value, (fit,) = fit_of(figures[f], [figures[f](untied)], block.total).value, fits[f]
            with np.errstate(invalid="ignore"):
                own[:, f] = np.where(
                    (value == fit.value) | np.isnan(fit.value), 0, value - fit.value
                )
    reach = np.stack([-moves.min(axis=0), moves.max(axis=0)], axis=-1)
    return np.asarray(np.nan_to_num(reach, nan=np.inf, posinf=np.inf))


def _untied(block: Segments, positives_first: bool) -> Segments:
    firsts, starts, room = block.block.firsts, block.starts.copy(), 2 * len(block.keys)
    assert firsts is not None
    keys, (pos, neg) = np.empty(room, np.int64), np.empty((2, room), block.pos.dtype)
    if positives_first:
        untie(firsts, block.keys, block.pos, block.neg, starts, keys, pos, neg)
    else:
        untie(firsts, block.keys, block.neg, block.pos, starts, keys, neg, pos)
    untied = Block(keys, pos, neg, firsts=keys).take(slice(starts[-1]))
    return Segments(untied, starts, block.position, block.scale, block.kept_sums)


def for_model(job: Job, model: int) -> Job:
    figures = [[each[model]] for each in job.figures]
    return dataclasses.replace(job, models=1, figures=figures, pairs=())
