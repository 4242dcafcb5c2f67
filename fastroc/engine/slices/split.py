"""Score the slices that are split over several parts.

1. For each model, each part sends each range of scores to a part of its own.
2. A range becomes a block. The blocks' partial results give the figures.
3. The blocks send the influences that depend on rank back to the parts that the rows came from.
4. There the models' rows line up again, and the powers of the influences are added up.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import Findings, findings_of
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.ranges import Run, Senders
from fastroc.engine.slices.ranking import (
    ByEntry,
    Entries,
    Ranking,
    Ranks,
    needs_ranks,
)
from fastroc.engine.slices.split_sums import PartSums, SliceSums
from fastroc.engine.slices.unscored import Unscored
from fastroc.execution import costs
from fastroc.execution.executor import Executor, Page, Piece
from fastroc.figures.figure import Fit, Partial, fit_of
from fastroc.kernels.sort.collapsing import take_streamed
from fastroc.summary.block import running
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position
from fastroc.summary.summary import require_finite


class _Stay(NamedTuple):
    """The tag of what a part keeps of its rows until their influences come back."""

    spans: Array  # where its positives start, its negatives start, and they end
    used: int  # rows, with those that weigh nothing
    masses: list[Array]  # for each model: see `Run.masses`
    unscored: Unscored | None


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
        job, shape = self.job, self.placement.shape
        if number not in self.owners or (rows := shape.joined(pieces)) is None:
            return
        owner, arranged = self.owners[number][0], Arrangement(rows)
        weights, classes = arranged.take(rows.weights), arranged.positive.view(np.uint8)
        masses, kept = [], []
        for model, scale in enumerate(shape.layout.scales):
            keys = arranged.keys(scale, rows.scores[model])
            cuts = self.placement.large[owner].cuts[model]
            run = Run.of(keys, classes, 2, weights, cuts)
            run = run.positives_first() if cuts.tied else run
            yield Page(Piece(number, run[:3]), self.ranges[owner][model].start, run.starts)
            masses.append(run.masses())
            kept += [run.places if job.by_rank else None, keys if job.keeps_scores else None]
        used, unscored = rows.length - int(np.count_nonzero(rows.were_dropped())), None
        if job.unscored:
            unscored = Unscored.of(rows, job.models, np.zeros(rows.length, np.int32), 1, job.counts)
        stay = _Stay(arranged.spans, used, masses, unscored)
        clusters = arranged.take(rows.keys[-1]) if job.clustered else None
        carried = map(arranged.take, rows.scores[job.models :])
        yield Page(Piece(stay, [weights, clusters, *kept, *carried] if job.design else ()), number)

    def to_block(
        self, positions: dict[int, Position], number: int, pieces: Iterator[Piece]
    ) -> Iterator[Piece]:
        """A block's first tag is its partial results."""
        if number < self.placement.count:
            yield from (Piece(stay.spans, columns) for stay, columns in pieces)
        elif received := sorted(pieces, key=lambda piece: piece.tag):
            job, model, position = self.job, self.owners[number][1], positions[number]
            senders, scale = Senders.of(received), self.placement.shape.layout.scales[model]
            keys, _, masses = zip(*(piece.columns for piece in received), strict=True)
            mass = None if masses[0] is None else senders.by_class(masses)
            rows = ScoredRows(
                senders.by_class(keys), senders.class_spans, position.total, scale, mass
            )
            is_ranked = needs_ranks(job.figures_of(model), rows.spans)
            ranks = Ranks.of(rows.keys, 0, rows.positive) if is_ranked else None
            ranking = Ranking(rows, position, ranks, bool(job.by_rank))
            yield Piece(list(map(ranking.partial, job.figures_of(model))))
            if job.by_rank:
                own = ranking.block
                entries = own.keys.copy(), _compact(own.pos), _compact(own.neg)
                yield Piece(None, [*entries, senders.as_sent(ranking.homes), senders.table])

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
            job, (owner, model) = self.job, self.owners[number]
            *_, (_, (keys, pos, neg, homes, table)) = pieces
            senders, scale = Senders(table), self.placement.shape.layout.scales[model]
            block = Entries(keys, pos, neg, np.array([0, len(keys)])).block(
                positions[number], scale
            )
            by_entry = (
                ByEntry.of(block, job.figures[f][model], fits[owner][f][model]) for f in job.by_rank
            )
            influences = [each.of_rows(homes, senders.spans) for each in by_entry]
            parts = self.placement.large[owner].parts
            yield Page(Piece(number, influences), parts.start, senders.starts_among(parts))

    def moments(
        self, fits: list[list[list[Fit]]], totals: list[Array], number: int, pieces: Iterator[Piece]
    ) -> Iterator[tuple[int, PartSums]]:
        """The part's slice, and what the part adds to its variances."""
        job, owner = self.job, self.owners[number][0]
        received = {piece.tag if isinstance(piece.tag, int) else -1: piece for piece in pieces}
        if -1 not in received or received[-1].tag[-1] == 0:
            return
        spans, (weights, clusters, *columns) = received[-1]
        places, keys = columns[: 2 * job.models : 2], columns[1 : 2 * job.models : 2]
        carried, scales = columns[2 * job.models :], self.placement.shape.layout.scales

        def returned(column: int, model: int) -> Array:
            parts, out = self.ranges[owner][model], np.empty(spans[-1])
            stretches = [received[part].columns[column] for part in parts if part in received]
            take_streamed(np.concatenate(stretches), places[model], out)
            return out

        by_rank = ([returned(c, m) for m in range(job.models)] for c in range(len(job.by_rank)))
        rows = [
            ScoredRows(own, spans, totals[owner], scale)
            for own, scale in zip(keys, scales, strict=True)
        ]
        influences = job.influences(fits[owner], by_rank, rows)
        slice_sums = SliceSums(job, self.placement, fits[owner], totals[owner])
        carried = carried or job.on_shared(rows)
        yield owner, slice_sums.of_part(spans, weights, clusters, influences, carried)


def _compact(mass: Array) -> Array:
    """Without spare room, and counts in the smallest type: most are 0 or 1."""
    return mass.astype(np.min_scalar_type(mass.max()) if mass.dtype.kind == "i" else mass.dtype)


def score_large(job: Job, placement: Placement, dealt: list[Executor]) -> list[Findings]:
    """The findings of each large slice.

    `dealt` holds the parts, and is emptied so that they can be freed as soon as they are used.
    """
    routes, sizes = _Routes(job, placement), placement.sizes
    row_task, range_task = sizes.split_bytes, sizes.range * costs.RANGE_ROW
    parts = dealt.pop().shuffle(routes.to_ranges, routes.ranges[-1][-1].stop, row_task)
    positions: dict[int, Position] = {}
    tags, totals, used, unscored = parts.tags(), [], [], []
    for large, own in zip(placement.large, routes.ranges, strict=True):
        stays = [tag for number in large.parts for tag in tags[number]]
        rows = np.sum([np.diff(stay.spans) for stay in stays], axis=0)
        used.append(sum(stay.used for stay in stays))
        unscored.append([stay.unscored for stay in stays])
        for model in reversed(range(job.models)):
            masses = _summed_masses([stay.masses[model] for stay in stays])
            found, total = _positions(
                placement, {n: masses[i] for i, n in enumerate(own[model]) if tags[n]}, rows
            )
            positions |= found
        totals.append(total)

    parts = parts.keep(functools.partial(routes.to_block, positions), range_task)
    partials = {number: own[0] for number, own in enumerate(parts.tags()) if number in positions}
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
    for s, own in enumerate(unscored if job.unscored else ()):
        counts = (np.sum(each, axis=0) for each in zip(*own, strict=True))
        findings[s] = Unscored(*counts).added_to(findings[s])
    if job.design is None:
        return findings

    if job.by_rank:
        to_rows = functools.partial(routes.to_rows, positions, fits)
        parts = parts.shuffle(to_rows, placement.count, range_task)
    slices = [
        SliceSums(job, placement, own, total) for own, total in zip(fits, totals, strict=True)
    ]
    sums = [each.nothing() for each in slices]
    numbers = list(range(placement.whole_parts.stop, placement.count))
    task = functools.partial(routes.moments, fits, totals)
    for owner, more in parts.map(task, numbers, row_task):
        sums[owner] = sums[owner].plus(more)
    return list(map(SliceSums.completed, slices, findings, sums))


def _summed_masses(parts: Sequence[Array]) -> list[list[float]]:
    """For each range, the mass of its positives and of its negatives."""
    masses = np.stack(parts).T
    if masses.dtype.kind == "i":
        return list(masses.sum(axis=2, dtype=np.int64).tolist())
    with np.errstate(over="ignore"):
        require_finite([masses.sum()])
    return [list(map(math.fsum, each.tolist())) for each in masses]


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


def _fit(routes: _Routes, number: int, model: int, partials: list[Partial], total: Array) -> Fit:
    figure = routes.job.figures[number][model]
    if not partials:  # every row was dropped, or weighs nothing
        mass = np.zeros(0) if total.dtype.kind == "f" else None
        scale = routes.placement.shape.layout.scales[model]
        nothing = ScoredRows(np.zeros(0, np.int64), np.zeros(3, np.int64), total, scale, mass)
        position = Position(total, total, total, total.astype(np.float64))
        partials = [Ranking(nothing, position, None, False).partial(figure)]
    return fit_of(figure, partials, total)
