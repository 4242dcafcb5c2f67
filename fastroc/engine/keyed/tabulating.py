"""Build keyed summaries from rows. Each batch is sorted alone, and no row waits for another."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.core.types import Array
from fastroc.engine.slices import dataset
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dataset import Dataset, Intake, Shape
from fastroc.engine.slices.dealing import Dealer
from fastroc.engine.slices.ranking import of_sorted_classes
from fastroc.engine.slices.unscored import Unscored
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.executor import Piece
from fastroc.execution.threads import in_order, thread_count
from fastroc.figures.figure import SumFigure, fit_of
from fastroc.figures.registry import figure_named
from fastroc.inputs.distributed.readers import cluster_libraries
from fastroc.inputs.keys.layout import Layout, gathered
from fastroc.inputs.keys.numbering import numbered, one_row_each
from fastroc.inputs.keys.values import decoded, taken
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.rows import MARKS, Rows
from fastroc.inputs.source import Request, Source
from fastroc.summary.block import Block
from fastroc.summary.keyed.collector import KeyedCollector, machine_for
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.grouped import task_entries
from fastroc.summary.keyed.slice_block import KEPT_SUMS, SliceBlock
from fastroc.summary.keyed.summary import SLICE_BUCKETS, KeyedSummary, buckets_for
from fastroc.summary.metadata import Metadata
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import split_sums
from fastroc.summary.sketch import BUCKETS


class Form(NamedTuple):
    """What to build."""

    models: Sequence[str]
    keys: Sequence[str]
    approximate: bool = False
    thresholds: tuple[Any, ...] = ()


class Tabulated(NamedTuple):
    """One batch of rows."""

    directory: Directory
    models: list[tuple[Metadata, SliceBlock]]


def tabulated(form: Form, options: Options, layout: Layout, some: Sequence[Rows]) -> Tabulated:
    keys = len(form.keys)
    layout = layout._replace(key_types=layout.key_types[:keys])
    some = [each._replace(keys=each.keys[:keys]) for each in some]
    rows = layout.joined(some, copy=False)
    gaps = [] if rows.gaps is None else [rows.gaps & ~MARKS]
    slices, count = numbered([*rows.keys, *gaps]) if keys else (np.zeros(rows.length, np.int32), 1)
    examples = one_row_each(slices, count)
    directory = Directory(
        tuple(form.keys),
        layout.key_types,
        [decoded(taken(key, examples)) for key in rows.keys],
        gaps[0][examples] if gaps else np.zeros(count, np.int64),
    )
    arranged = Arrangement(rows, slices, count)
    weights, models = arranged.take(rows.weights), []
    for model, counts in enumerate(_counts(rows, slices, arranged, options)):
        metadata = Metadata.blank(options, form.approximate, model)
        used, _, positives, negatives = counts.sum(axis=0)[:4].tolist()
        metadata = dataclasses.replace(
            metadata,
            scale=layout.scales[model] if layout.scales else metadata.scale,
            weighted=weights is not None,
            rows=used,
            positive_rows=positives,
            negative_rows=negatives,
        )
        found = SliceBlock.empty(np.arange(count), metadata)._replace(counts=counts)
        if arranged.length:
            own = arranged.keys(metadata.scale, rows.scores[model])
            found = _with_entries(found, form, metadata, own, arranged, weights)
        models.append((metadata, found.compact()))
    return Tabulated(directory, models)


def _counts(rows: Rows, slices: Array, arranged: Arrangement, options: Options) -> list[Array]:
    """For each model, `SliceBlock.counts`."""
    by_class, models = np.diff(arranged.spans).reshape(-1, 2), len(rows.scores)
    used = listed = by_class.sum(axis=1)
    scored, unscored = by_class, np.zeros((*by_class.shape, models), np.int64)
    if rows.idle() is not None:
        is_counted = options.weight_kind == "counts"
        listed, scored, unscored = Unscored.of(rows, models, slices, len(used), is_counted)
        used = np.bincount(slices[~rows.were_dropped()], minlength=len(used))
    return [
        np.column_stack([used, listed - used, by_class, scored, unscored[..., model]])
        for model in range(models)
    ]


def _with_entries(
    found: SliceBlock,
    form: Form,
    metadata: Metadata,
    keys: Array,
    arranged: Arrangement,
    weights: Array | None,
) -> SliceBlock:
    spans = arranged.spans
    if form.approximate:
        found = found._replace(sums=_kept_sums(keys, spans, metadata, weights))
    buckets = buckets_for(metadata, form.thresholds, SLICE_BUCKETS if form.keys else BUCKETS)
    if weights is None:
        *columns, starts = of_sorted_classes(keys, spans)
        found = found._replace(starts=starts, block=Block(*columns))
        return found.in_buckets(buckets) if form.approximate else found
    pos, neg = weights * arranged.positive, weights * ~arranged.positive
    with np.errstate(over="ignore"):  # the variance, which alone needs squares, checks them
        block = Block(keys, pos, neg, pos * pos, neg * neg)
    return found._replace(starts=spans[::2].copy(), block=block).sorted().in_buckets(buckets)


def _kept_sums(keys: Array, spans: Array, metadata: Metadata, weights: Array | None) -> Array:
    masses = np.diff(spans) if weights is None else np.add(*split_sums(weights, spans))
    total = np.ascontiguousarray(masses.reshape(-1, 2).T)
    sums, mass = np.full((total.shape[1], len(KEPT_SUMS)), np.nan), total.sum(axis=0)
    rows = ScoredRows(keys, spans, total, metadata.scale, weights)
    for column, name in enumerate(() if metadata.scale.categories else KEPT_SUMS):
        figure = figure_named(name)
        assert isinstance(figure, SumFigure)
        with np.errstate(all="ignore"):
            mean = fit_of(figure, [figure.row_partial(rows)], total).value
            sums[:, column] = np.where(mass > 0, mean * mass, 0)
    return sums


class Tabulator:
    """Collects what `tabulated` gives, for each model."""

    def __init__(self, form: Form, options: Options, budget: Budget, weighted: bool) -> None:
        self.form, self.options, self._budget = form, options, budget
        machine, self._collectors = machine_for(options, budget), list[KeyedCollector]()
        for model, name in enumerate(form.models):
            blank = Metadata.blank(options, form.approximate, model)
            blank = dataclasses.replace(blank, name=name, weighted=weighted)
            self._collectors.append(KeyedCollector(blank, form.keys, form.thresholds, machine))

    @property
    def batch_rows(self) -> int:
        return max(1, task_entries(self._budget) // -(-len(self.form.models) // 4))

    def add(self, batch: Tabulated) -> None:
        for collector, (metadata, slices) in zip(self._collectors, batch.models, strict=True):
            collector.admit(metadata)
            collector.add(batch.directory, slices, metadata.scale)

    def add_rows(self, batches: Iterable[tuple[Layout, Sequence[Rows]]], threads: int) -> None:
        fitting = self._budget.for_tasks // (task_entries(self._budget) * costs.KEYED_ENTRY)

        def work(batch: tuple[Layout, Sequence[Rows]]) -> Tabulated:
            return tabulated(self.form, self.options, *batch)

        for each in in_order(work, batches, max(1, min(threads, fitting))):
            self.add(each)

    def summaries(self, labels: Labels, dropped: int, filtered: int) -> dict[str, KeyedSummary]:
        found = [collector.summary() for collector in self._collectors]
        for each in found:
            each.metadata = dataclasses.replace(
                each.metadata, labels=labels, dropped=dropped, filtered=filtered
            )
        return dict(zip(self.form.models, found, strict=True))


def in_batches(batches: Iterable[Rows], rows: int) -> Iterator[list[Rows]]:
    return gathered(batches, rows, lambda batch: batch.length)


def tabulate(request: Request, options: Options, form: Form) -> dict[str, KeyedSummary]:
    options = request.settled(options)
    if cluster_libraries(request):
        return tabulate_dataset(dataset.read(request, options), form)
    source = Source(request, options, hold=True)
    intake = Intake(source)
    tabulator = Tabulator(form, options, source.budget, request.weights is not None)
    batches = in_batches(intake.batches(), tabulator.batch_rows)
    described = ((intake.layout, some) for some in batches if intake.layout)
    tabulator.add_rows(described, thread_count(options.threads, source.rows))
    return tabulator.summaries(source.labels, intake.dropped, intake.filtered)


def tabulate_dataset(data: Dataset, form: Form) -> dict[str, KeyedSummary]:
    """On a cluster, each slice's rows first meet in one task, so that less goes to the driver."""
    shape, whole = data.shape, data.shape.metadata
    budget = Budget.of(shape.options.memory or STREAM_MEMORY)
    tabulator = Tabulator(form, shape.options, budget, whole.weighted)
    if not data.is_distributed:
        batches = in_batches(data.batches(), tabulator.batch_rows)
        tabulator.add_rows(((shape.layout, some) for some in batches), data.threads)
        return tabulator.summaries(whole.labels, whole.dropped, whole.filtered)
    dealer = Dealer(data, costs.KEYED_ENTRY)
    dealt = dealer.dealt(dealer.placement(tuple(range(len(form.keys)))))
    for each in dealt.map(functools.partial(_of_part, form, shape)):
        tabulator.add(each)
    return tabulator.summaries(whole.labels, whole.dropped, whole.filtered)


def _of_part(form: Form, shape: Shape, _: int, pieces: Iterator[Piece]) -> Iterator[Tabulated]:
    if some := list(shape.rows_in(sorted(pieces, key=lambda piece: piece.tag))):
        yield tabulated(form, shape.options, shape.layout, some)
