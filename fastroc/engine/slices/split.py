"""Score the slices that are split over several parts.

1. For each model, each part sends each range of scores to a part of its own.
2. A range becomes a block. The blocks' partial results give the figures.
   Figures that are sums come from the parts of the rows.
3. The blocks send the influences that depend on rank back to the parts that the rows came from.
4. There the models' rows line up again, and the powers of the influences are added up.

Several problems of the same rows take each step together, so that their influences meet too.
"""

from __future__ import annotations

import bisect
import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.dealing import Dealer, Placement
from fastroc.engine.slices.findings import Findings, findings_of
from fastroc.engine.slices.problems import Problem, Tap, untapped
from fastroc.engine.slices.ranking import Ranking
from fastroc.engine.slices.routes import Known, Routes, Stay
from fastroc.engine.slices.split_sums import PartSums, SliceSums
from fastroc.engine.slices.unscored import Unscored
from fastroc.execution import costs
from fastroc.execution.executor import Executor, Page, Piece
from fastroc.figures.figure import Figure, Fit, Partial, SumFigure, fit_of
from fastroc.inputs.scale import Scale
from fastroc.summary.block import running
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position
from fastroc.summary.summary import require_finite


class Pooling(Protocol):
    """Adds up the influences of one part's problems, for the last problem to take as its own."""

    def tap(self, problem: int) -> Tap: ...

    def carried(self, rows: ScoredRows, found: Sequence[Findings]) -> list[Array]: ...


@dataclasses.dataclass(frozen=True)
class _Tasks:
    placement: Placement
    routes: Sequence[Routes]  # for each problem

    @functools.cached_property
    def _large(self) -> dict[int, int]:
        """For each part of rows, its large slice."""
        return {n: s for s, large in enumerate(self.placement.large) for n in large.parts}

    def _of_range(self, number: int) -> Routes:
        return self.routes[bisect.bisect(self.routes, number, key=lambda each: each.first) - 1]

    def to_ranges(self, number: int, pieces: Iterator[Piece]) -> Iterator[Page]:
        if number in self._large and (rows := self.placement.shape.joined(pieces)) is not None:
            made: dict[object, Array] = {}
            for routes in self.routes:
                yield from routes.to_ranges(self._large[number], number, rows, made)

    def to_block(
        self, positions: dict[int, Position], number: int, pieces: Iterator[Piece]
    ) -> Iterator[Piece]:
        if number in positions:
            return self._of_range(number).to_block(positions[number], number, pieces)
        return (Piece(Stay(*stay[:3]), columns) for stay, columns in pieces)

    def row_partials(
        self, known: Sequence[Sequence[Known]], number: int, pieces: Iterator[Piece]
    ) -> Iterator[tuple[int, int, dict[tuple[int, int], Partial]]]:
        large = self._large[number]
        for stay in sorted(pieces, key=lambda piece: piece.tag.problem):
            own = stay.tag.problem
            yield own, large, self.routes[own].row_partials(known[own][large], stay)

    def to_rows(
        self,
        positions: dict[int, Position],
        known: Sequence[Sequence[Known]],
        number: int,
        pieces: Iterator[Piece],
    ) -> Iterator[Page]:
        if number not in positions:
            return (Page(piece, number) for piece in pieces)
        routes = self._of_range(number)
        return routes.to_rows(positions[number], known[routes.number], number, pieces)

    def moments(
        self,
        known: Sequence[Sequence[Known]],
        new_pool: Callable[[int], Pooling] | None,
        number: int,
        pieces: Iterator[Piece],
    ) -> Iterator[tuple[int, int, PartSums]]:
        """For each problem: its number, the part's slice, and what the part adds to them."""
        large, listed = self._large[number], list(pieces)
        received = {piece.tag: piece for piece in listed if isinstance(piece.tag, int)}
        stays = sorted((p for p in listed if isinstance(p.tag, Stay)), key=lambda p: p.tag.problem)
        pool = new_pool(stays[0].tag.length) if new_pool and stays else None
        for stay in (each for each in stays if each.tag.spans[-1]):
            routes, own = self.routes[stay.tag.problem], known[stay.tag.problem][large]
            rows, tap = routes.scored_rows(own, stay), pool.tap(routes.number) if pool else untapped
            if pool and routes is self.routes[-1]:
                found = [each[large].found for each in known]
                carried = pool.carried(rows[0], list(filter(None, found)))
                for each in rows:
                    each.carried = carried
            yield routes.number, large, routes.moments(large, own, stay, received, tap, rows)


def score_large(
    problems: Sequence[Problem],
    dealer: Dealer,
    placement: Placement,
    dealt: list[Executor],
    new_pool: Callable[[int], Pooling] | None = None,
) -> list[list[Findings]]:
    """For each problem, the findings of each large slice.

    `dealt` holds the parts, and is emptied so that they can be freed as soon as they are used.
    """
    tasks, sizes = _Tasks(placement, _routes(problems, dealer, placement)), placement.sizes
    row_task, range_task = sizes.split_bytes, sizes.range * costs.RANGE_ROW
    of_rows, slices = (
        range(placement.whole_parts.stop, placement.count),
        range(len(placement.large)),
    )
    parts = dealt.pop().shuffle(tasks.to_ranges, tasks.routes[-1].stop, row_task)
    tags, positions = parts.tags(), dict[int, Position]()
    stays: list[list[list[Stay]]] = [[[] for _ in slices] for _ in problems]
    for s, large in enumerate(placement.large):
        for stay in (tag for number in large.parts for tag in tags[number]):
            stays[stay.problem][s].append(stay)
    totals = [
        [_located(routes, s, stays[routes.number][s], tags, positions) for s in slices]
        for routes in tasks.routes
    ]

    if positions:
        parts = parts.keep(functools.partial(tasks.to_block, positions), range_task)
        tags = parts.tags()
    known = [
        [Known(total, _ranked(routes, s, total, tags)) for s, total in enumerate(own)]
        for routes, own in zip(tasks.routes, totals, strict=True)
    ]
    partials: list[list[list[dict[tuple[int, int], Partial]]]] = [
        [[] for _ in slices] for _ in problems
    ]
    if any(isinstance(own[0], SumFigure) for each in problems for own in each.job.figures):
        for p, s, more in parts.map(
            functools.partial(tasks.row_partials, known), of_rows, row_task
        ):
            partials[p][s].append(more)
    known = [
        [_with_findings(routes, s, known[p][s], stays[p][s], partials[p][s]) for s in slices]
        for p, routes in enumerate(tasks.routes)
    ]
    found = [[each.found for each in own if each.found] for own in known]
    if problems[0].job.design is None:
        return found

    if any(each.job.by_rank for each in problems):
        to_rows = functools.partial(tasks.to_rows, positions, known)
        parts = parts.shuffle(to_rows, placement.count, range_task)
    adders = [
        [SliceSums(problem.job, placement, each.fits, each.total) for each in own]
        for problem, own in zip(problems, known, strict=True)
    ]
    sums = [[each.nothing() for each in own] for own in adders]
    task = functools.partial(tasks.moments, known, new_pool)
    for p, s, added in parts.map(task, of_rows, row_task):
        sums[p][s] = sums[p][s].plus(added)
    return [list(map(SliceSums.completed, *own)) for own in zip(adders, found, sums, strict=True)]


def _routes(problems: Sequence[Problem], dealer: Dealer, placement: Placement) -> list[Routes]:
    samples = [
        (dealer.sample_of(placement, large), dict[object, Array]()) for large in placement.large
    ]
    routes: list[Routes] = []
    for number, problem in enumerate(problems):
        cuts = [
            dealer.cuts(problem.rows(*sample), problem.scales) if problem.job.ranked(0) else []
            for sample in samples
        ]
        first = routes[-1].stop if routes else placement.count
        routes.append(Routes(number, problem, placement, cuts, first))
    return routes


def _located(
    routes: Routes,
    large: int,
    stays: Sequence[Stay],
    tags: Sequence[Sequence[Any]],
    positions: dict[int, Position],
) -> Array:
    """Add where each of a slice's blocks stands to `positions`. Returns the slice's masses."""
    rows = np.sum([np.diff(stay.spans) for stay in stays], axis=0)
    if not routes.ranges[large]:
        (masses,) = _summed_masses([stay.masses[0] for stay in stays])
        return _positions(routes.placement, {0: masses}, rows)[1]
    for model, numbers in reversed(list(enumerate(routes.ranges[large]))):
        own = _summed_masses([stay.masses[model] for stay in stays])
        used = {number: own[i] for i, number in enumerate(numbers) if tags[number]}
        found, total = _positions(routes.placement, used, rows)
        positions |= found
    return total


def _ranked(
    routes: Routes, large: int, total: Array, tags: Sequence[Sequence[Any]]
) -> list[dict[Figure, Fit]]:
    """See `Known.ranked`."""
    job, found = routes.problem.job, []
    for model, scale in enumerate(routes.problem.scales):
        blocks = [
            tags[n][0] for own in routes.ranges[large][model : model + 1] for n in own if tags[n]
        ]
        figures = enumerate(job.ranked(model))
        found.append(
            {each: _fit(each, [own[f] for own in blocks], total, scale) for f, each in figures}
        )
    return found


def _with_findings(
    routes: Routes,
    large: int,
    known: Known,
    stays: Sequence[Stay],
    partials: Sequence[dict[tuple[int, int], Partial]],
) -> Known:
    job = routes.problem.job

    def fit(f: int, model: int) -> Fit:
        if not isinstance(figure := job.figures[f][model], SumFigure):
            return known.ranked[model][figure]
        return fit_of(figure, [each[f, model] for each in partials], known.total)

    fits = [[fit(f, model) for model in range(job.models)] for f in range(len(job.figures))]
    example, used = routes.placement.large[large].example, sum(stay.used for stay in stays)
    found = findings_of(job, example, np.array([used]), known.total, fits)
    if job.unscored:
        counts = zip(*filter(None, (stay.unscored for stay in stays)), strict=True)
        found = Unscored(*(np.sum(each, axis=0) for each in counts)).added_to(found)
    return known._replace(fits=fits, found=found)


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


def _fit(figure: Figure, partials: list[Partial], total: Array, scale: Scale) -> Fit:
    if partials:
        return fit_of(figure, partials, total)
    mass = (
        np.zeros(0) if total.dtype.kind == "f" else None
    )  # every row was dropped, or weighs nothing
    nothing = ScoredRows(np.zeros(0, np.int64), np.zeros(3, np.int64), total, scale, mass)
    position = Position(total, total, total, total.astype(np.float64))
    return Ranking(nothing, position, None, False).fit(figure)
