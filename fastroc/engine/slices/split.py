"""Score the slices that are split over several parts.

1. For each model, each part sends each range of scores to a part of its own.
2. A range becomes a block. The blocks' partial results give the figures.
3. The blocks send each row's influence back to the part that it came from.
4. There the models' rows line up again, and the powers of the influences are added up.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.dealing import RANGE_BYTES, Placement
from fastroc.engine.slices.job import Findings, Job, findings_of, with_variances
from fastroc.engine.slices.ranking import (
    Entries,
    Run,
    by_slice_and_class,
    joined_runs,
    keys_of,
    store_influences,
)
from fastroc.execution.executor import Executor, Page, Piece
from fastroc.figures.figure import Fit, Partial, fit_of, partial_of
from fastroc.inference.variance import ClusterUnits, RowUnits
from fastroc.inputs.keys.values import taken
from fastroc.kernels.sort.collapsing import take_streamed
from fastroc.summary.block import running
from fastroc.summary.segments import Position, Segments
from fastroc.summary.summary import require_finite
from fastroc.summary.sums import part_sum


class _Stay(NamedTuple):
    """The tag of what a part keeps of its rows until their influences come back."""

    spans: Array  # where its positives start, its negatives start, and they end
    used: int  # rows, with those that weigh nothing


@dataclasses.dataclass(frozen=True)
class _Routes:
    """The parts of the rows keep their numbers. Those of the ranges follow them."""

    job: Job
    placement: Placement

    @functools.cached_property
    def ranges(self) -> list[list[range]]:
        """For each large slice and model, the parts of its ranges."""
        counts = [len(cuts.keys) + 1 for large in self.placement.large for cuts in large.cuts]
        bounds = itertools.accumulate(counts, initial=self.placement.count)
        spans = itertools.starmap(range, itertools.pairwise(bounds))
        return [list(itertools.islice(spans, self.job.models)) for _ in self.placement.large]

    @functools.cached_property
    def owners(self) -> dict[int, tuple[int, int]]:
        """For each part, its large slice and, for a range, its model."""
        of_rows = {n: (s, -1) for s, large in enumerate(self.placement.large) for n in large.parts}
        return of_rows | {
            n: (s, m)
            for s, own in enumerate(self.ranges)
            for m, parts in enumerate(own)
            for n in parts
        }

    def to_ranges(self, number: int, pieces: Iterator[Piece]) -> Iterator[Page]:
        shape = self.placement.shape
        if number not in self.owners or (rows := shape.joined(pieces)) is None:
            return
        owner = self.owners[number][0]
        order, spans = by_slice_and_class(rows, np.zeros(rows.length, np.int32), 1)
        weights, classes = (
            taken(rows.weights, order),
            np.array([1, 0], np.uint8).repeat(np.diff(spans)),
        )
        places = []
        for model, scale in enumerate(shape.layout.scales):
            cuts = self.placement.large[owner].cuts[model]
            run = Run.of(keys_of(scale, rows.scores[model], order), classes, 2, weights, cuts)
            yield Page(Piece(number, run[:3]), self.ranges[owner][model].start, run.starts)
            places.append(run.places)
        stay = _Stay(spans, rows.length - int(np.count_nonzero(rows.were_dropped())))
        clusters = taken(rows.keys[-1], order) if self.job.clustered else None
        carried = (column.take(order) for column in rows.scores[self.job.models :])
        yield Page(
            Piece(stay, [weights, clusters, *places, *carried] if self.job.design else ()), number
        )

    def to_block(self, number: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
        """The tag is the block's masses."""
        if number < self.placement.count:
            yield from pieces
        elif received := sorted(pieces, key=lambda piece: piece.tag):
            keys, classes, mass = joined_runs([piece.columns for piece in received])
            entries = Entries.of(
                keys, classes.view(bool), mass, np.array([0, len(keys)]), self.job.needs_every_score
            )
            sources = np.array([(piece.tag, len(piece.columns[0])) for piece in received])
            masses = [entries.pos, entries.neg]
            if entries.pos.dtype.kind == "f":
                totals = [sum(part_sum(each)) for each in masses]
            else:  # most counts are 0 or 1
                totals = [int(each.sum()) for each in masses]
                masses = [each.astype(np.min_scalar_type(each.max())) for each in masses]
            keys = entries.keys if len(entries.keys) == len(keys) else entries.keys.copy()
            yield Piece(totals, [keys, *masses])
            if self.job.design:
                yield Piece(None, [entries.cells, sources])

    def _block(self, positions: dict[int, Position], number: int, piece: Piece) -> Segments:
        keys, pos, neg = piece.columns
        pos, neg = (mass.astype(positions[number].total.dtype, copy=False) for mass in (pos, neg))
        scale = self.placement.shape.layout.scales[self.owners[number][1]]
        return Segments(keys, pos, neg, np.array([0, len(keys)]), positions[number], scale)

    def partials(
        self, positions: dict[int, Position], number: int, pieces: Iterator[Piece]
    ) -> list[list[Partial]]:
        block, model = self._block(positions, number, next(pieces)), self.owners[number][1]
        return [[partial_of(figures[model], block) for figures in self.job.figures]]

    def to_rows(
        self,
        positions: dict[int, Position],
        fits: list[list[list[Fit]]],
        number: int,
        pieces: Iterator[Piece],
    ) -> Iterator[Page]:
        if number < self.placement.count:
            yield from (Page(piece, number) for piece in pieces)
        elif number in positions:
            block, (owner, model) = (
                self._block(positions, number, next(pieces)),
                self.owners[number],
            )
            cells, sources = next(pieces).columns
            influences = np.empty((len(self.job.figures), len(cells)))
            figures = [each[model] for each in self.job.figures]
            store_influences(
                block, cells, figures, [each[model] for each in fits[owner]], list(influences)
            )
            parts = self.placement.large[owner].parts
            lengths = np.zeros(len(parts) + 1, np.int32)
            lengths[sources[:, 0] - parts.start + 1] = sources[:, 1]
            yield Page(Piece(number, list(influences)), parts.start, lengths.cumsum(dtype=np.int32))

    def moments(
        self, fits: list[list[list[Fit]]], totals: list[Array], number: int, pieces: Iterator[Piece]
    ) -> Iterator[tuple[int, list[Array]]]:
        """The part's slice; and its sizes, its moments, and the sums of its heavy clusters."""
        job, owner, received = self.job, self.owners[number][0], {}
        for piece in pieces:
            received[-1 if isinstance(piece.tag, _Stay) else piece.tag] = piece
        if len(received) < 2:
            return
        stay, (weights, clusters, *columns) = received.pop(-1)
        spans, places, carried = stay.spans, columns[: job.models], columns[job.models :]
        influences = np.empty((len(job.figures), job.models, len(places[0])))
        for model, parts in enumerate(self.ranges[owner]):
            own = [received.pop(part).columns for part in parts if part in received]
            for figure, stretches in enumerate(zip(*own, strict=True)):
                take_streamed(np.concatenate(stretches), places[model], influences[figure, model])
        assert job.design
        units, heavy = RowUnits(spans, weights, job.design.weight_kind), np.zeros(0)
        if job.clustered:
            numbers, count = self.placement.heavy_places(clusters)
            if self.placement.heavy is not None:
                rows = [*influences.reshape(-1, len(numbers)), *carried]
                heavy = _heavy_sums(len(self.placement.heavy), spans, numbers, weights, rows)
                light = np.flatnonzero(numbers >= len(self.placement.heavy))
                spans, numbers, weights = (
                    light.searchsorted(spans),
                    numbers[light],
                    taken(weights, light),
                )
                influences, carried = (
                    influences.take(light, axis=2),
                    [each[light] for each in carried],
                )
            units = ClusterUnits(spans, weights, numbers, count)
        yield owner, [*self.summed(units, influences, carried, fits[owner], totals[owner]), heavy]

    def summed(
        self,
        units: RowUnits,
        influences: Array,
        carried: Sequence[Array],
        fits: list[list[Fit]],
        total: Array,
    ) -> list[Array]:
        job, scores = self.job, [*[np.zeros(0)] * self.job.models, *carried]
        with np.errstate(all="ignore"):
            moments = [
                units.moments(
                    influences[f], job.columns, job.carried(f, scores), job.dependence(f, own)
                )
                for f, own in enumerate(fits)
            ]
            return [units.sizes(total), np.array(moments)]

    def of_heavy(self, sums: Array, fits: list[list[Fit]], total: Array) -> list[Array]:
        """Each class of a heavy cluster becomes one row, with its weight and mean influence."""
        present, clusters = np.flatnonzero(sums[0] > 0), sums.shape[1] // 2
        weights, means = sums[0, present], sums[1:, present] / sums[0, present]
        spans = present.searchsorted([0, clusters, 2 * clusters])
        units = ClusterUnits(spans, weights, (present % clusters).astype(np.int32), clusters)
        count = len(fits) * self.job.models
        influences = np.ascontiguousarray(means[:count]).reshape(
            len(fits), self.job.models, len(present)
        )
        return self.summed(units, influences, list(means[count:]), fits, total)


def _heavy_sums(
    count: int, spans: Array, clusters: Array, weights: Array | None, columns: Sequence[Array]
) -> Array:
    """The weight of each heavy cluster's positives, then negatives; below, each column's sums."""
    rows = np.flatnonzero(clusters < count)
    cells = clusters[rows] + count * (rows >= spans[1])
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    sums = (np.bincount(cells, weights * column[rows], 2 * count) for column in columns)
    return np.stack([np.bincount(cells, weights, 2 * count), *sums])


def score_large(job: Job, placement: Placement, dealt: list[Executor]) -> list[Findings]:
    """The findings of each large slice.

    `dealt` holds the parts, and is emptied so that they can be freed as soon as they are used.
    """
    routes, sizes = _Routes(job, placement), placement.sizes
    row_task, range_task = sizes.split * sizes.row_bytes, sizes.range * RANGE_BYTES
    parts = dealt.pop().shuffle(routes.to_ranges, routes.ranges[-1][-1].stop, row_task)
    parts = parts.keep(routes.to_block, range_task)
    positions: dict[int, Position] = {}
    tags, totals, used = parts.tags(), [], []
    for large, own in zip(placement.large, routes.ranges, strict=True):
        stays = [tag for number in large.parts for tag in tags[number]]
        rows = np.sum([np.diff(stay.spans) for stay in stays], axis=0)
        used.append(sum(stay.used for stay in stays))
        for ranges in own[::-1]:
            found, total = _positions(placement, {n: tags[n][0] for n in ranges if tags[n]}, rows)
            positions |= found
        totals.append(total)

    numbers = sorted(positions)
    partials = dict(
        zip(
            numbers,
            parts.map(functools.partial(routes.partials, positions), numbers, range_task),
            strict=True,
        )
    )
    fits = [
        [
            [
                _fit(routes, f, m, [partials[n][f] for n in own[m] if n in partials], total)
                for m in range(job.models)
            ]
            for f in range(len(job.figures))
        ]
        for own, total in zip(routes.ranges, totals, strict=True)
    ]
    findings = [
        findings_of(job, large.example, np.array([rows]), total, own)
        for large, rows, total, own in zip(placement.large, used, totals, fits, strict=True)
    ]
    if job.design is None:
        return findings

    parts = parts.shuffle(
        functools.partial(routes.to_rows, positions, fits), placement.count, range_task
    )
    sums = [
        [np.zeros((5, 1)), np.zeros((len(job.figures), 1, len(job.columns), 5)), np.zeros(())]
        for _ in fits
    ]
    numbers = list(range(placement.whole_parts.stop, placement.count))
    for owner, more in parts.map(
        functools.partial(routes.moments, fits, totals), numbers, row_task
    ):
        sums[owner] = [a + b if b.size else a for a, b in zip(sums[owner], more, strict=True)]
    for s, (units, moments, heavy) in enumerate(sums):
        if heavy.ndim:
            more = routes.of_heavy(heavy, fits[s], totals[s])
            units, moments = units + more[0], moments + more[1]
        with np.errstate(all="ignore"):
            findings[s] = with_variances(job, findings[s], fits[s], units, list(moments))
    return findings


def _positions(
    placement: Placement, masses: dict[int, list[float]], rows: Array
) -> tuple[dict[int, Position], Array]:
    """Where each block of one slice and model stands, and the slice's masses."""
    metadata = placement.shape.metadata
    sides = np.array(
        [[0, 0], *masses.values(), [0, 0]], np.float64 if metadata.weighted else np.int64
    ).T
    above = np.stack([running(side) for side in sides])
    below = np.stack([running(side[::-1])[::-1] for side in sides])
    total = above[:, -1:].copy()
    require_finite(total.ravel().tolist())
    sizes = (total if metadata.weight_kind == "counts" else rows[:, None]).astype(np.float64)
    positions = {
        number: Position(
            above[:, i : i + 1].copy(), below[:, i + 2 : i + 3].copy(), total, sizes, i
        )
        for i, number in enumerate(masses)
    }
    return positions, total


def _fit(routes: _Routes, figure: int, model: int, partials: list[Partial], total: Array) -> Fit:
    own = routes.job.figures[figure][model]
    if not partials:  # every row was dropped, or weighs nothing
        scale, nothing = routes.placement.shape.layout.scales[model], np.zeros(0, total.dtype)
        position = Position(total, total, total, total.astype(np.float64))
        partials = [
            partial_of(
                own,
                Segments(
                    nothing.astype(np.int64),
                    nothing,
                    nothing,
                    np.zeros(2, np.int64),
                    position,
                    scale,
                ),
            )
        ]
    return fit_of(own, partials, total)
