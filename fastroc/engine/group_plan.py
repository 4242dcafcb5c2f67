"""Where each keyed row is sent, and how the ranges of a large group make its AUC."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.group_results import Scored
from fastroc.execution.budget import Budget
from fastroc.execution.partitions import Messages, bodies, body
from fastroc.figures import area
from fastroc.inputs.distributed.reading import Reading
from fastroc.inputs.keys import keyed
from fastroc.inputs.keys.keyed import KeyedRows, Layout
from fastroc.summary.build.collector import Collector
from fastroc.summary.distributed import ranges
from fastroc.summary.distributed.sample import Sample, cuts_between
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary


class RangeFigures(NamedTuple):
    """Of some range of a group's scores. Fractions neither round nor overflow."""

    pos: Fraction
    neg: Fraction
    ordered: Fraction  # the pairs in the right order, ties counting half

    def followed_by(self, lower: RangeFigures) -> RangeFigures:
        ordered = self.ordered + lower.ordered + self.pos * lower.neg
        return RangeFigures(self.pos + lower.pos, self.neg + lower.neg, ordered)


class Plan(NamedTuple):
    """For one score. The first partitions hold small groups, and each later one a range."""

    reading: Reading
    column: int
    layout: Layout
    task_rows: int
    large: KeyedRows  # a row of each large group
    cuts: list[Array]  # between each large group's ranges
    starts: list[int]  # each large group's first partition, and then the end

    @classmethod
    def of(cls, sample: Sample, reading: Reading, column: int) -> Plan:
        layout = sample.layout._replace(scales=(sample.layout.scales[column],))
        rows, size = _with_one_score(sample.rows, column), sample.task_rows
        order, bounds = keyed.ordered(*keyed.numbered(rows.keys))
        estimates = np.diff(bounds) * sample.step
        large, keys = np.flatnonzero(estimates > size), layout.scales[0].keys(rows.scores[0])
        cuts = [
            cuts_between(keys[order[bounds[g] : bounds[g + 1]]], -(-estimates[g] // size))
            for g in large
        ]
        buckets = int(estimates[estimates <= size].sum()) // size + 1
        starts = list(itertools.accumulate((len(each) + 1 for each in cuts), initial=buckets))
        return cls(reading, column, layout, size, rows.take(order[bounds[large]]), cuts, starts)

    @property
    def buckets(self) -> int:
        return self.starts[0]

    @property
    def partitions(self) -> int:
        return self.starts[-1]

    @property
    def _metadata(self) -> Metadata:
        labels = Metadata.blank(self.reading.options).labels
        return Metadata(self.layout.scales[0], labels, weighted=self.large.weights is not None)

    def routed(self, _: int, messages: Messages) -> Iterator[tuple[int, bytes]]:
        layout, large = self.layout, len(self.cuts)
        pieces = (_with_one_score(rows, self.column) for rows in bodies(messages))
        for some in keyed.gathered(pieces, self.reading.budget.share // 8):
            # The large groups come first, and so get the first numbers.
            rows = layout.joined([self.large, *some])
            places = keyed.buckets_for(rows, self.buckets, 0)
            if large:
                groups = keyed.numbered(rows.keys)[0]
                places = np.where(groups < large, self.buckets + groups, places)
            order, starts = keyed.ordered(places[large:], self.buckets + large)
            for place in np.flatnonzero(np.diff(starts)).tolist():
                own = rows.take(large + order[starts[place] : starts[place + 1]])
                if place < self.buckets:
                    yield place, body(layout.joined([own]))
                else:
                    yield from self._by_range(place - self.buckets, own)

    def _by_range(self, group: int, rows: KeyedRows) -> Iterator[tuple[int, bytes]]:
        collector = Collector(self._metadata, self.reading.options, Budget.of(None))
        collector.add(self.layout.batch(rows))
        for piece in ranges.pieces_of(collector.summary()):
            for number, part in ranges.by_range(piece, self.cuts[group]):
                yield self.starts[group] + number, body(part)

    def range_figures(self, pieces: Iterable[ranges.Piece]) -> RangeFigures:
        (_, options, budget), metadata = self.reading, self._metadata
        store = ranges.store_of(pieces, metadata.weighted, options, budget)
        summary = Summary(metadata, store, options, budget)
        pos, neg = map(Fraction, summary.total)
        if not (pos and neg):
            return RangeFigures(pos, neg, Fraction(0))
        if metadata.weighted:
            return RangeFigures(pos, neg, Fraction(area.auc(summary)) * pos * neg)
        return RangeFigures(pos, neg, Fraction(sum(summary.parts(area.pair_sums)), 2))

    def large_groups(self, figures: Mapping[int, RangeFigures]) -> list[Scored]:
        """Their rows of the result, if there are any."""
        masses, aucs = [], []
        for start, stop in itertools.pairwise(self.starts):
            whole = figures[start]
            for number in range(start + 1, stop):
                whole = whole.followed_by(figures[number])
            masses.append([self._mass(whole.pos), self._mass(whole.neg)])
            pairs = whole.pos * whole.neg
            aucs.append(float(whole.ordered / pairs) if pairs else np.nan)
        if not masses:
            return []
        return [Scored.of(self.layout.kinds, self.large.keys, np.array(masses), [np.array(aucs)])]

    def _mass(self, mass: Fraction) -> float | int:
        if self.large.weights is None:
            return int(mass)
        return float(mass) if mass <= np.finfo(float).max else np.inf


def _with_one_score(rows: KeyedRows, column: int) -> KeyedRows:
    return rows._replace(scores=[rows.scores[column]])
