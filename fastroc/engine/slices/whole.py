"""Score slices that one task holds whole: a block has a segment for each."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices import functions, only_auc
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import (
    Findings,
    findings_of,
    with_large_clusters,
    with_variances,
)
from fastroc.engine.slices.job import Job, Sums
from fastroc.engine.slices.problems import Tap, untapped
from fastroc.engine.slices.ranking import ByEntry, Ranking, Ranks, needs_ranks
from fastroc.engine.slices.unscored import Unscored
from fastroc.execution.executor import Piece
from fastroc.execution.threads import each_of, in_order, stretches
from fastroc.figures.figure import Fit, RowFigure
from fastroc.inference.variance import ClusterUnits, RowUnits
from fastroc.inputs.keys.numbering import numbered, one_row_each
from fastroc.inputs.keys.values import Key, decoded, taken
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position, split_sums
from fastroc.summary.summary import require_finite

GROUP_ROWS = 1 << 20  # of the slices that share a block

_NO_KEYS = np.zeros(0, np.int64)


class HeldRows:
    """Rows in one task's memory. Each model is ranked once, however many slicings follow."""

    def __init__(self, rows: Rows, scales: Sequence[Scale], threads: int) -> None:
        self.rows, self.scales, self.threads = rows, scales, threads
        self._ranks: list[Ranks] = []
        self._clusters: tuple[Array, int] | None = None
        # Each slicing fills these again, since new memory costs more than the filling does.
        self.room = [np.empty(rows.length, np.int32) for _ in range(1 + len(scales))]

    @property
    def ranks(self) -> list[Ranks]:
        def of(model: int) -> Ranks:
            scores, flip = self.rows.scores[model], self.scales[model].flip
            return Ranks.of(scores, flip, self.rows.positive, -(-self.threads // len(self.scales)))

        self._ranks = self._ranks or each_of(of, range(len(self.scales)), self.threads)
        return self._ranks

    @property
    def clusters(self) -> tuple[Array, int]:
        """Each row's cluster, which is its last key, as a number; and how many there are."""
        self._clusters = self._clusters or numbered(self.rows.keys[-1:], self.threads)
        return self._clusters

    def cluster_keys(self, numbers: Array) -> Key:
        """The keys of the clusters with these numbers."""
        rows = one_row_each(*self.clusters)[numbers] if numbers.any() else numbers
        return decoded(taken(self.rows.keys[-1], rows))


def score_part(
    job: Job, placement: Placement, rows_per_thread: int, number: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    if number in placement.whole_parts and (rows := placement.shape.joined(pieces)) is not None:
        threads = max(1, round(rows.length / rows_per_thread))
        held = HeldRows(rows, placement.shape.layout.scales, threads)
        yield from map(Findings.as_piece, findings_in(job, placement, held, rows))


def findings_in(job: Job, placement: Placement, held: HeldRows, rows: Rows) -> Iterator[Findings]:
    """`rows` are those that are held, with only the keys that `placement` knows."""
    return in_slices(
        job, placement, held, rows, placement.sliced(rows, held.threads, held.room[-1])
    )


def in_slices(
    job: Job,
    placement: Placement,
    held: HeldRows,
    rows: Rows,
    sliced: tuple[Array, Rows],
    tap: Tap = untapped,
) -> Iterator[Findings]:
    """`sliced` is as `Placement.sliced` gives it."""
    (slices, examples), count = sliced, sliced[1].length
    unscored = Unscored.of(rows, job.models, slices, count, job.counts) if job.unscored else None
    if only_auc.applies(job, rows):
        found = only_auc.values(job, held.scales, rows, slices, examples)
        yield unscored.added_to(found) if unscored else found
        return
    idle = rows.idle()
    used = None if idle is None else np.bincount(slices[~rows.were_dropped()], minlength=count)
    summaries = (
        functions.summaries_by_slice(placement, rows, slices.copy(), count)
        if job.functions
        else iter(())
    )
    arranged = _Arranged.of(
        job, held, Arrangement(rows, slices, count, held.threads, held.room[-1])
    )
    used = np.diff(arranged.spans[::2]) if used is None else used
    groups = _groups(arranged.spans, max(1, placement.shape.budget.share // (8 * job.slice_bytes)))

    def score(some: Array) -> Findings:
        own = arranged.of_slices(some[0], some[-1] + 1)
        threads = max(1, round(held.threads * own.spans[-1] / max(1, arranged.spans[-1])))
        return _scored(job, placement, held, own, examples.take(some), used[some], threads, tap)

    threads = min(held.threads, len(groups))
    for some, found in zip(groups, in_order(score, groups, threads, 2 * threads), strict=True):
        for values, each in zip(found.values if job.functions else (), summaries, strict=False):
            values[len(job.figures) :] = functions.values_of_functions(job, each)
        yield unscored.added_to(found, some) if unscored else found


def _groups(spans: Array, most_slices: int) -> list[Array]:
    """The numbers of the slices that share each block."""
    slices = np.arange(len(spans) // 2)
    if spans[-1] <= GROUP_ROWS and len(slices) <= most_slices:
        return [slices]
    middles = (spans[:-1:2] + spans[2::2]) // 2
    return np.split(
        slices, np.flatnonzero(np.diff(middles // GROUP_ROWS + slices // most_slices)) + 1
    )


class _Arranged(NamedTuple):
    """What a job needs of some slices' rows, in the order of an `Arrangement`."""

    spans: Array
    keys: list[Array]  # for each model; empty if its ranks are enough
    ranks: list[Ranks | None]
    weights: Array | None
    clusters: Array | None
    carried: list[Array]

    @classmethod
    def of(cls, job: Job, held: HeldRows, order: Arrangement) -> _Arranged:
        rows, figures = held.rows, job.figures_of(0)
        ranks: list[Ranks | None] = [None] * job.models
        if is_ranked := needs_ranks(job.ranked(0), order.spans):
            pairs = zip(held.ranks, held.room, strict=False)
            ranks = [each._replace(homes=order.take(each.homes, out)) for each, out in pairs]
        keys = [_NO_KEYS] * job.models
        if (job.ranked(0) and not is_ranked) or any(
            isinstance(figure, RowFigure) for figure in figures
        ):
            keys = list(map(order.keys, held.scales, rows.scores))
        clusters = order.take(held.clusters[0]) if job.clustered else None
        carried = list(map(order.take, rows.scores[job.models :]))
        return cls(order.spans, keys, ranks, order.take(rows.weights), clusters, carried)

    def of_slices(self, first: int, stop: int) -> _Arranged:
        spans = self.spans[2 * first : 2 * stop + 1]
        if len(spans) == len(self.spans):
            return self
        some = slice(spans[0], spans[-1])
        return _Arranged(
            spans - spans[0],
            [each[some] for each in self.keys],
            [each and each._replace(homes=each.homes[some]) for each in self.ranks],
            None if self.weights is None else self.weights[some],
            None if self.clusters is None else self.clusters[some],
            [each[some] for each in self.carried],
        )


class _Model(NamedTuple):
    fits: list[Fit]
    rows: ScoredRows
    homes: Array
    by_entry: list[ByEntry]  # for each of `Job.by_rank`

    def influences(self, place: int, some: slice) -> Array:
        spans = self.rows.spans.clip(some.start, some.stop) - some.start
        return self.by_entry[place].of_rows(self.homes[some], spans)


def _scored(
    job: Job,
    placement: Placement,
    held: HeldRows,
    arranged: _Arranged,
    examples: Rows,
    used: Array,
    threads: int,
    tap: Tap,
) -> Findings:
    spans, weights = arranged.spans, arranged.weights
    total = counts = np.ascontiguousarray(np.diff(spans).reshape(-1, 2).T)
    if weights is not None:
        total = np.ascontiguousarray(np.add(*split_sums(weights, spans)).reshape(-1, 2).T)
        with np.errstate(over="ignore"):
            require_finite([total.sum(axis=0).max()])
    counted = placement.shape.metadata.weight_kind == "counts"
    nothing = np.zeros_like(total)
    position = Position(nothing, nothing, total, (total if counted else counts).astype(np.float64))

    def fitted(model: int) -> _Model:
        rows = ScoredRows(arranged.keys[model], spans, total, held.scales[model], weights)
        rows.carried = arranged.carried
        ranking = Ranking(rows, position, arranged.ranks[model], bool(job.by_rank))
        figures = job.figures_of(model)
        fits = list(map(ranking.fit, figures))
        by_entry = [ByEntry.of(ranking.block, figures[f], fits[f]) for f in job.by_rank]
        return _Model(fits, rows, ranking.homes, by_entry)

    models = each_of(fitted, range(job.models), threads)
    fits = list(zip(*(model.fits for model in models), strict=True))
    found = findings_of(job, examples, used, total, fits)
    if job.design is None:
        return found
    if arranged.clusters is not None:
        return _with_clusters(job, held, arranged, models, found, threads, tap)
    kind = job.design.weight_kind

    def sums_in(some: slice) -> Sums:
        rows = [model.rows.between(some) for model in models]
        by_rank = ([of(some) for of in each] for each in _by_rank(job, models))
        influences = tap(found, rows[0], job.influences(fits, by_rank, rows))
        units = RowUnits.of(rows[0].spans, rows[0].mass, kind)
        return job.sums([units], total, fits, influences, job.on_shared(rows))[0]

    sums = functools.reduce(Sums.plus, each_of(sums_in, stretches(spans.item(-1)), threads))
    with np.errstate(all="ignore"):
        return with_variances(job, found, fits, sums, sums.sizes)


def _by_rank(job: Job, models: Sequence[_Model]) -> Iterator[list[Callable[[slice], Array]]]:
    """For each of `Job.by_rank` in turn, what gives each model's influences."""
    for place in range(len(job.by_rank)):
        yield [functools.partial(model.influences, place) for model in models]


@np.errstate(all="ignore")
def _with_clusters(
    job: Job,
    held: HeldRows,
    arranged: _Arranged,
    models: Sequence[_Model],
    found: Findings,
    threads: int,
    tap: Tap,
) -> Findings:
    """A cluster's rows may lie anywhere in its slice, so they are all taken at once."""
    assert job.design
    assert arranged.clusters is not None
    spans, weights, total = arranged.spans, arranged.weights, models[0].rows.total
    fits = list(zip(*(model.fits for model in models), strict=True))
    rows = [model.rows for model in models]
    influences = tap(found, rows[0], job.influences(fits, _by_rank(job, models), rows))
    units = ClusterUnits(spans, weights, arranged.clusters, held.clusters[1], threads)
    by_rows = RowUnits.of(spans, weights, job.design.weight_kind)
    shares, members = units.largest(total) if job.large_clusters else (_NO_KEYS, _NO_KEYS)
    ways = [units, by_rows] if shares.any() else [units]
    sums, *row_sums = job.sums(ways, total, fits, influences, job.on_shared(rows))
    found = with_variances(job, found, fits, sums, by_rows.sizes(total))
    if not job.large_clusters:
        return found
    numbers = arranged.clusters[members] if shares.any() else 0 * members
    return with_large_clusters(
        job, found, shares, held.cluster_keys(numbers), next(iter(row_sums), None)
    )
