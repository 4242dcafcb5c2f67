"""The AUC of every group, in bounded memory.

Rows are dealt into buckets by the hash of their keys. A bucket that fits is scored whole. From
one that does not, the commonest group streams into a summary, and the rest are dealt again.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.engine.buckets import Buckets, Page
from fastroc.engine.group_results import LocalResults, Results, Scored
from fastroc.execution.budget import Budget
from fastroc.execution.threads import in_order, thread_count
from fastroc.figures import area
from fastroc.inputs.keys import keyed
from fastroc.inputs.keys.keyed import KeyedRows, Layout
from fastroc.inputs.keys.values import taken
from fastroc.inputs.rows import Rows
from fastroc.inputs.source import Source
from fastroc.kernels.count.groups import count_groups, deal_by_group, weigh_groups
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.block import Mass
from fastroc.summary.build.building import blank_metadata
from fastroc.summary.build.collector import Collector
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary, require_classes

BUCKET_ROWS = 1 << 17  # stays in the cache
MOST_BUCKETS = 64  # more would make the pieces too small to be worth a call each
MOST_ROWS = 1 << 23  # in a bucket that is scored whole
WORK_BYTES = 96  # a row, beside the copies of the row itself


class Grouped(NamedTuple):
    results: list[tuple[Results, int]]  # for each score: where its AUCs are, and in which column
    rows: int
    dropped: int
    overall: list[Summary]  # for each score, if asked for


def by_group(source: Source, overall: bool) -> Grouped:
    options, titles, scores = source.options, source.titles.keys, source.request.scores
    budget = source.budget.divided(2 if overall else 1)
    count = MOST_BUCKETS
    if source.rows is not None and source.parts is not None:
        count = buckets_needed(source.rows, 32 * source.rows, budget)

    def deal(batch: Rows) -> tuple[Rows, Page | None, Layout | None]:
        if not len(batch.positive):
            return batch, None, None
        rows, layout = keyed.keyed(batch, titles, options.direction)
        return batch, buckets.page(rows), layout

    buckets, layout, dropped = Buckets(count, 1, budget.share, options.temp_dir), None, 0
    collectors = [
        Collector(metadata, options, budget.divided(len(scores)))
        for metadata in (blank_metadata(source) if overall else ())
    ]
    for batch, page, seen in source.map(deal):
        dropped += batch.dropped
        for column, collector in enumerate(collectors):
            collector.add(batch, column)
        if page and seen:
            layout = seen.merged(layout, titles)
            buckets.add(page, layout)
    require_rows(layout, dropped, options)
    assert layout
    summaries = [collector.summary(source.labels) for collector in collectors]
    parts = _scored_buckets(buckets, layout, options, budget)
    results = LocalResults(parts, budget.share // 2, options)
    columns: list[tuple[Results, int]] = [(results, i) for i in range(len(scores))]
    return Grouped(columns, int(buckets.rows.sum()), dropped, summaries)


def require_rows(layout: Layout | None, dropped: int, options: Options) -> None:
    if layout is None:
        blank = Metadata.blank(options)
        require_classes(Metadata(blank.scale, blank.labels, dropped=dropped), Mass(0, 0))


def _work_bytes(rows: Any, size: Any) -> Any:
    return 3 * size + WORK_BYTES * rows


def buckets_needed(rows: int, size: int, budget: Budget) -> int:
    for_speed = min(rows // BUCKET_ROWS, MOST_BUCKETS // 2)
    to_fit = max(2 * _work_bytes(rows, size) // budget.share, 2 * rows // MOST_ROWS)
    return int(max(1, for_speed, min(to_fit, MOST_BUCKETS)))


def scored_pieces(
    pieces: Iterator[KeyedRows],
    count: int,
    layout: Layout,
    options: Options,
    budget: Budget,
    salt: int,
) -> Iterator[Scored]:
    """Score rows that hold whole groups, by way of `count` buckets."""
    buckets = Buckets(count, salt, budget.share // 2, options.temp_dir)
    for some in keyed.gathered(pieces, min(budget.share // 16, 16 * BUCKET_ROWS)):
        buckets.add(buckets.page(layout.joined(some)), layout)
    yield from _scored_buckets(buckets, layout, options, budget)


def _scored_buckets(
    buckets: Buckets, layout: Layout, options: Options, budget: Budget
) -> Iterator[Scored]:
    work = _work_bytes(buckets.rows, buckets.sizes)
    fits = (work <= budget.share) & (buckets.rows <= MOST_ROWS)
    whole = np.flatnonzero(fits & (buckets.rows > 0))
    threads = thread_count(options.threads, int(buckets.rows[whole].sum()))
    # Reading is over, so its share is free too.
    threads = max(1, min(threads, len(whole), 2 * budget.share // int(work[whole].max(initial=1))))

    def score(bucket: int) -> Scored:
        return scored_rows(layout.joined(list(buckets.pieces(bucket))), layout)

    yield from in_order(score, whole.tolist(), threads)
    for bucket in np.flatnonzero(~fits).tolist():
        if buckets.held > budget.share // 4:
            buckets.spill(layout)
        count = max(2, buckets_needed(buckets.rows[bucket], buckets.sizes[bucket], budget))
        commonest = _Commonest(layout, options, budget.divided(2))
        others = commonest.sifted(buckets.pieces(bucket))
        yield from scored_pieces(others, count, layout, options, budget, buckets.salt + 1)
        yield commonest.scored


def scored_rows(rows: KeyedRows, layout: Layout) -> Scored:
    """Score joined rows that hold whole groups."""
    groups, count = keyed.numbered(rows.keys)
    all_aucs = []
    for scale, scores in zip(layout.scales, rows.scores, strict=True):
        aucs = np.empty(count)
        masses = np.zeros(2 * count, np.int64 if rows.weights is None else np.float64)
        if rows.weights is None:
            dealt = np.empty(rows.length, np.int64)
            deal_by_group(groups, rows.positive, scores, scale.flip, masses, dealt)
            count_groups(masses, dealt, aucs)
        else:
            keys, by_score = sorted_with_order(scale.keys(scores))
            by_group, starts = keyed.ordered(groups[by_score], count)
            order = by_score[by_group]
            positive, weights = rows.positive[order], rows.weights[order]
            weigh_groups(starts, positive, keys[by_group], weights, masses, aucs)
        all_aucs.append(aucs)
    examples = keyed.one_row_each(groups, count)
    names = (taken(key, examples) for key in rows.keys)
    return Scored.of(layout.kinds, names, masses.reshape(-1, 2), all_aucs)


class _Commonest:
    """Takes one group out of a stream of rows: the largest among the first of them."""

    scored: Scored  # once the stream has ended

    def __init__(self, layout: Layout, options: Options, budget: Budget) -> None:
        self.layout, self.options, self.budget = layout, options, budget

    def sifted(self, pieces: Iterator[KeyedRows]) -> Iterator[KeyedRows]:
        """The rows of the other groups."""
        layout, budget = self.layout, self.budget.divided(len(self.layout.scales))
        collectors = [
            Collector(Metadata.blank(self.options), self.options, budget) for _ in layout.scales
        ]
        lists = keyed.gathered(pieces, min(self.budget.share // 16, 16 * BUCKET_ROWS))
        first = layout.joined(next(lists))
        groups, _ = keyed.numbered(first.keys)
        example = first.take(np.flatnonzero(groups == np.bincount(groups).argmax())[:1])
        for some in itertools.chain([[first]], lists):
            rows = layout.joined([example, *some])
            own = keyed.numbered(rows.keys)[0] == 0
            batch = layout.batch(rows.take(np.flatnonzero(own)[1:]))
            for column, collector in enumerate(collectors):
                collector.add(batch, column)
            if not own.all():
                yield rows.take(np.flatnonzero(~own))
        summaries = [collector.summary() for collector in collectors]
        total = summaries[0].total
        aucs: list[Array] = [np.array([area.auc(s) if all(total) else np.nan]) for s in summaries]
        self.scored = Scored.of(layout.kinds, example.keys, np.array([total]), aucs)
