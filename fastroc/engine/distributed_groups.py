"""The AUC of every group on a cluster.

Small groups are shuffled by the hash of their key, and scored where they land. A group too large
for one task is shuffled by score range, and the driver joins its ranges' pair counts.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from fastroc.core.options import MIB
from fastroc.engine.group_plan import Plan, RangeFigures
from fastroc.engine.group_results import Results, Scored, Totals
from fastroc.engine.groups import Grouped, buckets_needed, require_rows, scored_pieces
from fastroc.execution.partitions import (
    Messages,
    Partitions,
    Reader,
    bodies,
    body,
    changed_rows,
    guarded,
    guarded_route,
    header,
    in_waves,
    total,
)
from fastroc.inputs.distributed.reading import Reading
from fastroc.inputs.keys import keyed
from fastroc.inputs.keys.keyed import KeyedRows, Layout
from fastroc.inputs.labels import Labels
from fastroc.inputs.source import Source
from fastroc.summary.distributed import sample
from fastroc.summary.distributed.sample import Sample

T = TypeVar("T")


class _Read(NamedTuple):
    labels: Labels
    dropped: int
    sample: Sample | None


class _Done(NamedTuple):
    totals: Totals  # of the small groups
    ranges: dict[int, RangeFigures]  # of the large ones, by partition

    def merged(self, other: _Done) -> _Done:
        return _Done(self.totals.merged(other.totals), self.ranges | other.ranges)


def by_group(reader: Reader, reading: Reading) -> Grouped:
    partitions = reader(reading.task(_keyed)).kept()
    try:
        read = total(partitions, functools.partial(_merged, reading))
        drawn, dropped = (read.sample, read.dropped) if read else (None, 0)
        require_rows(drawn.layout if drawn else None, dropped, reading.options)
        assert drawn
        plans = (Plan.of(drawn, reading, i) for i in range(len(reading.titles.scores)))
        results: list[tuple[Results, int]] = [(ClusterResults(partitions, p), 0) for p in plans]
        return Grouped(results, drawn.seen, dropped, [])
    finally:
        partitions.release()


def _keyed(source: Source) -> Messages:
    titles, dropped = source.titles.keys, 0
    layout: Layout | None = None

    def pieces() -> Iterator[KeyedRows]:
        nonlocal layout, dropped
        for batch in source.batches():
            dropped += batch.dropped
            if len(batch.positive):
                rows, seen = keyed.keyed(batch, titles, source.options.direction)
                layout = seen.merged(layout, titles)
                yield rows

    drawn = None
    for some in keyed.gathered(pieces(), min(2 * MIB, source.budget.share // 8)):
        assert layout
        rows = layout.joined(some)
        drawn = sample.merged(drawn, Sample(rows, layout, rows.length), titles)
        yield body(rows)
    yield header(_Read(source.labels, dropped, drawn))


def _merged(reading: Reading, one: _Read, other: _Read) -> _Read:
    drawn = sample.merged(one.sample, other.sample, reading.titles.keys)
    return _Read(reading.labels(one.labels, other.labels), one.dropped + other.dropped, drawn)


def _scored(plan: Plan, number: int, messages: Messages) -> Messages:
    if number >= plan.buckets:
        yield header(_Done(Totals(), {number: plan.range_figures(bodies(messages))}))
        return
    _, options, budget = plan.reading
    totals, count = Totals(), buckets_needed(plan.task_rows, 32 * plan.task_rows, budget)
    for scored in scored_pieces(bodies(messages), count, plan.layout, options, budget, 1):
        totals = totals.merged(Totals.of(scored))
        yield body(scored)
    yield header(_Done(totals, {}))


class ClusterResults:
    """The small groups' rows stay on the cluster. The large groups are few, and come here."""

    def __init__(self, rows: Partitions, plan: Plan) -> None:
        shuffled = rows.shuffled(guarded_route(plan.routed), plan.partitions)
        self._partitions = shuffled.mapped(guarded(functools.partial(_scored, plan))).kept()
        done = total(self._partitions, _Done.merged)
        assert done
        self._buckets, self._small = plan.buckets, done.totals.groups
        self._large = plan.large_groups(done.ranges)
        self.totals = functools.reduce(Totals.merged, map(Totals.of, self._large), done.totals)

    def map(self, work: Callable[[Scored], T]) -> Iterator[T]:
        yield from map(work, self._large)
        jobs, left = [(number, None) for number in range(self._buckets)], self._small
        for groups, answer in in_waves(self._partitions, functools.partial(_answers, work), jobs):
            left -= groups
            yield answer
        if left:
            raise changed_rows()

    def __reduce__(self) -> Any:
        raise TypeError("these groups live on their cluster and cannot be pickled: use the table")


def _answers(
    work: Callable[[Scored], T], _: None, done: int, messages: Messages
) -> Iterator[tuple[int, T]]:
    for scored in itertools.islice(bodies(messages), done, None):
        yield len(scored.masses), work(scored)
