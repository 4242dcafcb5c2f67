"""Score all targets in one pass over each slicing, so that their influences meet at the rows."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices import whole
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import BY_COLUMN, BY_MODEL, Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.problems import Problem, Tap, untapped
from fastroc.engine.slices.scoring import dealer_for, row_work
from fastroc.engine.slices.split import score_large
from fastroc.engine.targets.averaging import Pool, averaged, job_of_averages
from fastroc.engine.targets.cells import DECISIONS, Cells, EachRow, Targets
from fastroc.execution.executor import Piece
from fastroc.execution.threads import in_order
from fastroc.figures.thresholds.measure_at import AtHighest
from fastroc.inputs.keys.numbering import numbered, one_row_each
from fastroc.inputs.keys.values import decoded, taken
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale

BATCH_CELLS = 1 << 20  # of the targets that are scored as the slices of one set of rows
EACH = ""  # the name, beside those of the averages, for the findings of the single targets

Found = dict[str, Findings]


@dataclasses.dataclass(frozen=True)
class Together:
    """The figures of `job` must all go by the scores, or all by the highest score."""

    job: Job
    targets: Targets
    averages: Sequence[str]
    scales: Sequence[Scale]

    def cells(self, some: range) -> Cells:
        if isinstance(self.job.figures[0][0], AtHighest):
            return Cells(self.job, [DECISIONS] * self.job.models, self.targets, some, self.scales)
        return Cells(self.job, self.scales, self.targets, some)

    @property
    def _of_rows(self) -> EachRow:
        job = job_of_averages(self.job, self.averages if self.job.design else ())
        return EachRow(job, [DECISIONS] * job.models)

    def _pool(self, rows: int) -> Pool:
        kinds = self.averages if self.job.design else ()
        return Pool(self.job, kinds, self.targets.count, rows)

    def score(self, data: Dataset, slicings: Sequence[tuple[int, ...]]) -> list[Found]:
        """For each slicing, the findings of each average and of `EACH` target."""
        job, count = self.job, self.targets.count
        # A part of a split slice holds all targets' influences, and the micro average all cells.
        each = 16 + job.models * (12 + 8 * job.summed)
        work = row_work(job) * (1 + count * ("micro" in self.averages)) + each * count
        dealer, found = dealer_for(data, job, work), []
        for slicing in slicings:
            own = dataclasses.replace(
                self, job=dataclasses.replace(job, large_clusters=job.clustered and bool(slicing))
            )
            placement = dealer.placement(slicing)
            if placement.count == 1 and dealer.held is not None:
                pieces = [own._in_rows(placement, placement.reduced(dealer.held), data.threads)]
            else:
                dealt, task = [dealer.dealt(placement)], functools.partial(own._in_part, placement)
                task_bytes, pieces, size = placement.most_rows * placement.sizes.row_bytes, [], 0
                for piece in dealt[0].map(task, placement.whole_parts, task_bytes):
                    pieces.append(piece)
                    own._require_room(placement, size := size + len(piece[EACH].rows) // count)
                if placement.large:
                    pieces += own._in_large(
                        score_large(own._problems, dealer, placement, dealt, own._pool)
                    )
            key_types = placement.shape.layout.key_types[: len(slicing)]
            found.append({n: Findings.joined([p[n] for p in pieces], key_types) for n in pieces[0]})
        return found

    def _require_room(self, placement: Placement, slices: int) -> None:
        what = f"the figures of {self.targets.count:,} classes or tasks in {slices:,} slices"
        placement.shape.budget.require(slices * self.targets.count * self.job.slice_bytes, what)

    @property
    def _problems(self) -> list[Problem]:
        """In the order that `Pool.tap` expects."""
        count = self.targets.count
        ranges = [range(t, t + 1) for t in range(count)] + [range(count)] * (
            "micro" in self.averages
        )
        return [*map(self.cells, ranges), self._of_rows]

    def _in_large(self, by_problem: Sequence[Sequence[Findings]]) -> Iterator[Found]:
        count = self.targets.count
        for *each, of_rows in zip(*by_problem, strict=True):
            joined = Findings.joined([own._replace(keys=[]) for own in each[:count]], ())
            yield self._found(joined, next(iter(each[count:]), None), of_rows)

    def _in_part(self, placement: Placement, _: int, pieces: Iterator[Piece]) -> Iterator[Found]:
        if (rows := placement.shape.joined(pieces)) is not None:
            yield self._in_rows(placement, rows, 1)

    def _in_rows(self, placement: Placement, rows: Rows, threads: int) -> Found:
        """For whole slices."""
        (slices, examples), count = placement.sliced(rows, threads), self.targets.count
        self._require_room(placement, examples.length)
        clusters = rows.keys[-1] if self.job.clustered else None
        rows = rows._replace(keys=[] if clusters is None else [numbered([clusters], threads)[0]])
        unnamed, made = examples._replace(keys=[]), dict[object, Array]()

        def scored(problem: Problem, own: Rows, sliced: tuple[Array, Rows], tap: Tap) -> Findings:
            held = whole.HeldRows(own, problem.scales, 1)
            found = Findings.joined(
                list(whole.in_slices(problem.job, placement, held, own, sliced, tap)), ()
            )
            if found.cluster is None:
                return found
            return found._replace(cluster=decoded(taken(clusters, cluster_rows()[found.cluster])))

        @functools.cache
        def cluster_rows() -> Array:
            return one_row_each(rows.keys[0], int(rows.keys[0].max()) + 1)

        def in_batch(some: range, is_micro: bool = False) -> tuple[Findings, Pool]:
            pool, cells = self._pool(rows.length), self.cells(some)
            steps = np.arange(len(some), dtype=np.int32) * (0 if is_micro else examples.length)
            listed = (
                unnamed
                if is_micro
                else unnamed.take(np.tile(np.arange(examples.length), len(some)))
            )
            sliced, tap = ((steps[:, None] + slices).ravel(), listed), pool.tap(count * is_micro)
            return scored(
                cells, cells.rows(rows, made), sliced, tap if pool.sums else untapped
            ), pool

        fitting = placement.shape.budget.for_tasks // (2 * row_work(self.job))
        step = max(1, min(BATCH_CELLS, fitting) // rows.length)
        batches = [range(first, min(first + step, count)) for first in range(0, count, step)]
        self.cells(range(1)).rows(rows, made)  # which the threads then need not each work out
        pool, each, threads = (
            self._pool(rows.length),
            [],
            max(1, min(threads, fitting // rows.length)),
        )
        micro = [in_batch(range(count), True)] if "micro" in self.averages else []
        for found, more in itertools.chain(
            in_order(in_batch, batches, min(threads, len(batches))), micro
        ):
            each.append(found)
            for name, sums in more.sums.items():
                pool.sums[name] += sums
        joined, of_rows = Findings.joined(each[: len(batches)], ()), self._of_rows
        own = of_rows.rows(rows, made)
        own = own._replace(
            scores=own.scores[:-1] + pool.influences(joined, slices, examples.length)
        )
        found = scored(of_rows, own, (slices, unnamed), untapped)._replace(keys=examples.keys)
        return self._found(joined, micro[0][0] if micro else None, found)

    def _found(self, each: Findings, micro: Findings | None, of_rows: Findings) -> Found:
        """`each` has one target's slices after another's, and no keys."""
        figures, found = self.job.figures_of(0), {}
        for place, average in enumerate(self.averages):
            own = slice(place * len(figures), (place + 1) * len(figures))
            arrays = {name: getattr(of_rows, name) for name in (*BY_MODEL, *BY_COLUMN)}
            some = {name: array[:, own] for name, array in arrays.items() if array is not None}
            found[average] = averaged(average, figures, each, of_rows._replace(**some), micro)
        return found | {EACH: named(each, of_rows)}


def named(each: Findings, slices: Findings) -> Findings:
    """Findings that have these slices for one target after another, with their keys and targets."""
    target, places = np.divmod(np.arange(len(each.rows)), len(slices.rows))
    return each._replace(keys=[taken(key, places) for key in slices.keys], target=target)
