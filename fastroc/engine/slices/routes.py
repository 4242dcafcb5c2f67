"""What tasks do with one problem of the split slices. `split.py` has the steps in order."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.problems import Problem, Tap
from fastroc.engine.slices.ranges import Cuts, Run, Senders
from fastroc.engine.slices.ranking import ByEntry, Entries, Ranking, Ranks, needs_ranks
from fastroc.engine.slices.split_sums import PartSums, SliceSums
from fastroc.engine.slices.unscored import Unscored
from fastroc.execution.executor import Page, Piece
from fastroc.figures.figure import Figure, Fit, Partial, SumFigure
from fastroc.inputs.rows import Rows
from fastroc.kernels.sort.collapsing import take_streamed
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position, split_sums


class Stay(NamedTuple):
    """The tag of what a part keeps of its rows until their influences come back."""

    problem: int
    spans: Array  # where its positives start, its negatives start, and they end
    length: int = 0  # of the rows that the problem's are made from
    used: int = 0  # rows, with those that weigh nothing
    masses: Sequence[Array] = ()  # for each model: see `Run.masses`
    unscored: Unscored | None = None


class Known(NamedTuple):
    """What has been found of one large slice so far."""

    total: Array
    ranked: Sequence[Mapping[Figure, Fit]]  # for each model: see `Job.ranked`
    fits: Sequence[Sequence[Fit]] = ()
    found: Findings | None = None


@dataclasses.dataclass(frozen=True)
class Routes:
    """The parts of the rows keep their numbers. Those of the ranges follow, from `first` on."""

    number: int
    problem: Problem
    placement: Placement
    cuts: Sequence[Sequence[Cuts]]  # for each large slice and model; none if nothing is ranked
    first: int

    @functools.cached_property
    def ranges(self) -> list[list[range]]:
        """For each large slice and model, the parts of its ranges."""
        counts = [len(cuts.keys) + 1 for own in self.cuts for cuts in own]
        bounds = itertools.accumulate(counts, initial=self.first)
        spans = itertools.starmap(range, itertools.pairwise(bounds))
        return [list(itertools.islice(spans, len(own))) for own in self.cuts]

    @property
    def stop(self) -> int:
        return self.ranges[-1][-1].stop if self.ranges[-1] else self.first

    def owner(self, number: int) -> tuple[int, int]:
        """A range's large slice and model."""
        each = enumerate(self.ranges)
        return next((s, m) for s, own in each for m, parts in enumerate(own) if number in parts)

    def to_ranges(
        self, large: int, number: int, given: Rows, made: dict[object, Array]
    ) -> Iterator[Page]:
        job, rows = self.problem.job, self.problem.rows(given, made)
        arranged, masses, kept = Arrangement(rows), [], []
        weights, classes = arranged.take(rows.weights), arranged.positive.view(np.uint8)
        for model, scale in enumerate(self.problem.scales):
            keys, places = arranged.keys(scale, rows.scores[model]), None
            if self.cuts[large]:
                cuts = self.cuts[large][model]
                run = Run.of(keys, classes, 2, weights, cuts)
                run = run.positives_first() if cuts.tied else run
                yield Page(Piece(number, run[:3]), self.ranges[large][model].start, run.starts)
                masses.append(run.masses())
                places = run.places if job.by_rank else None
            kept += [places, keys if job.keeps_scores else None]
        if not masses:  # all rows count as one range
            whole = (
                np.diff(arranged.spans)
                if weights is None
                else np.add(*split_sums(weights, arranged.spans))
            )
            masses = [whole[:, None]]
        used, unscored = rows.length - int(np.count_nonzero(rows.were_dropped())), None
        if job.unscored:
            unscored = Unscored.of(rows, job.models, np.zeros(rows.length, np.int32), 1, job.counts)
        stay = Stay(self.number, arranged.spans, given.length, used, masses, unscored)
        clusters = arranged.take(rows.keys[-1]) if job.clustered else None
        carried = map(arranged.take, rows.scores[job.models :])
        is_needed = job.design or job.keeps_scores
        yield Page(Piece(stay, [weights, clusters, *kept, *carried] if is_needed else ()), number)

    def to_block(self, position: Position, number: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
        """A block's first tag is its partial results."""
        job, model = self.problem.job, self.owner(number)[1]
        received = sorted(pieces, key=lambda piece: piece.tag)
        senders, scale = Senders.of(received), self.problem.scales[model]
        keys, _, masses = zip(*(piece.columns for piece in received), strict=True)
        mass = None if masses[0] is None else senders.by_class(masses)
        rows = ScoredRows(senders.by_class(keys), senders.class_spans, position.total, scale, mass)
        is_ranked = needs_ranks(job.ranked(model), rows.spans)
        ranks = Ranks.of(rows.keys, 0, rows.positive) if is_ranked else None
        ranking = Ranking(rows, position, ranks, bool(job.by_rank))
        yield Piece(list(map(ranking.partial, job.ranked(model))))
        if job.by_rank:
            block = ranking.block
            entries = block.keys.copy(), _compact(block.pos), _compact(block.neg)
            yield Piece(None, [*entries, senders.as_sent(ranking.homes), senders.table])

    def to_rows(
        self, position: Position, known: Sequence[Known], number: int, pieces: Iterator[Piece]
    ) -> Iterator[Page]:
        job, (large, model) = self.problem.job, self.owner(number)
        if job.by_rank:
            *_, (_, (keys, pos, neg, homes, table)) = pieces
            senders, entries = Senders(table), Entries(keys, pos, neg, np.array([0, len(keys)]))
            block, fits = entries.block(position, self.problem.scales[model]), known[large].fits
            by_entry = (
                ByEntry.of(block, job.figures[f][model], fits[f][model]) for f in job.by_rank
            )
            influences = [each.of_rows(homes, senders.spans) for each in by_entry]
            parts = self.placement.large[large].parts
            yield Page(Piece(number, influences), parts.start, senders.starts_among(parts))

    def scored_rows(self, known: Known, stay: Piece) -> list[ScoredRows]:
        """For each model."""
        (weights, _, *columns), models, found = stay.columns, self.problem.job.models, []
        for model, scale in enumerate(self.problem.scales):
            rows = ScoredRows(columns[2 * model + 1], stay.tag.spans, known.total, scale, weights)
            rows.carried, rows.fits = columns[2 * models :], dict(known.ranked[model])
            found.append(rows)
        return found

    @np.errstate(all="ignore")
    def row_partials(self, known: Known, stay: Piece) -> dict[tuple[int, int], Partial]:
        """By figure and model, for the figures that are sums."""
        each = list(enumerate(self.problem.job.figures))
        if not (sums := [(f, own) for f, own in each if isinstance(own[0], SumFigure)]):
            return {}
        rows = self.scored_rows(known, stay)
        return {
            (f, model): figure.row_partial(rows[model])
            for f, own in sums
            for model, figure in enumerate(own)
            if isinstance(figure, SumFigure)
        }

    def moments(
        self,
        large: int,
        known: Known,
        stay: Piece,
        received: Mapping[int, Piece],
        tap: Tap,
        rows: Sequence[ScoredRows],
    ) -> PartSums:
        """What a part adds to its slice's variances. `received` has the pieces of each range."""
        job, spans, (weights, clusters, *columns) = self.problem.job, stay.tag.spans, stay.columns

        def returned(column: int, model: int) -> Array:
            parts, out = self.ranges[large][model], np.empty(spans[-1])
            stretches = [received[part].columns[column] for part in parts if part in received]
            take_streamed(np.concatenate(stretches), columns[2 * model], out)
            return out

        assert known.found
        by_rank = ([returned(c, m) for m in range(job.models)] for c in range(len(job.by_rank)))
        influences = tap(known.found, rows[0], job.influences(known.fits, by_rank, rows))
        sums = SliceSums(job, self.placement, known.fits, known.total)
        return sums.of_part(spans, weights, clusters, influences, job.on_shared(rows))  # type: ignore[arg-type]


def _compact(mass: Array) -> Array:
    """Without spare room, and counts in the smallest type: most are 0 or 1."""
    return mass.astype(np.min_scalar_type(mass.max()) if mass.dtype.kind == "i" else mass.dtype)
