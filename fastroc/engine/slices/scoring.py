"""Run a job on all rows and on each slicing of them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from fastroc.engine.slices import functions, whole
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.dealing import Dealer, Large, Placement
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.problems import Problem
from fastroc.engine.slices.split import score_large
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.executor import Executor, Piece
from fastroc.execution.local import LocalExecutor
from fastroc.inputs.keys.values import KeyType
from fastroc.inputs.rows import Rows
from fastroc.summary.summary import Summary

T = TypeVar("T")


class Sliced:
    """The findings of one slicing, which may wait on disk or on a cluster."""

    def __init__(
        self,
        keys: tuple[int, ...],
        key_types: Sequence[KeyType],
        budget: Budget,
        held: Sequence[Findings],
        stored: Executor | None = None,
    ) -> None:
        self.keys, self.key_types, self._stored, self._held = keys, key_types, stored, list(held)
        tags = [each.as_piece().tag for each in held]
        tags += [tag for part in (stored.tags() if stored else ()) for tag in part]
        self.count, self.nbytes = (sum(tag[i] for tag in tags) for i in (0, 1))
        self._task_bytes = 8 * max(tag[1] for tag in tags)
        # If the slices' rows or summaries are kept: each one's keys, and each model's summary.
        self.summaries: Callable[[], Iterator[tuple[Rows, list[Summary]]]] | None = None
        if len(tags) > 1 and self.nbytes <= min(costs.JOINED_FINDINGS, budget.share // 64):
            self.replace(Findings.joined(self.hold(), self.key_types))

    def replace(self, findings: Findings) -> None:
        """Hold these findings of the same slices, in place of all pieces."""
        self._held, self._stored, self.nbytes = [findings], None, findings.as_piece().tag[1]

    def map(self, work: Callable[[Findings], T], unlisted: bool = False) -> Iterator[T]:
        """Call `work`, which can be pickled, on each piece. See `Findings.listed`."""
        yield from _on_each(work, unlisted, self._held)
        if self._stored:
            task = functools.partial(_on_pieces, work, unlisted)
            yield from self._stored.map(task, None, self._task_bytes)

    def pieces(self) -> Iterator[Findings]:
        return self.map(_same)

    def whole(self) -> Findings:
        """All pieces as one, with the slices that are not listed."""
        return Findings.joined(self.hold(), self.key_types)

    def hold(self) -> list[Findings]:
        """Bring all pieces into this process's memory, with the slices that are not listed."""
        self._held, self._stored = list(self.map(_same, unlisted=True)), None
        return self._held


def _each_summary(
    placement: Placement, dealt: Executor, listed: Sequence[Large]
) -> Iterator[tuple[Rows, list[Summary]]]:
    task = functools.partial(functions.summaries_in_part, placement)
    yield from dealt.map(task, placement.whole_parts, placement.shape.budget.share)
    for large in listed:
        yield large.example, _summaries_of(placement, dealt, large.parts)


def _same(findings: Findings) -> Findings:
    return findings


def _on_each(
    work: Callable[[Findings], T], unlisted: bool, pieces: Iterable[Findings]
) -> Iterator[T]:
    shown = pieces if unlisted else map(Findings.listed, pieces)
    return (work(found) for found in shown if len(found.rows))


def _on_pieces(
    work: Callable[[Findings], T], unlisted: bool, _: int, pieces: Iterator[Piece]
) -> Iterator[T]:
    return _on_each(work, unlisted, map(Findings.of_piece, pieces))


def _summaries_of(placement: Placement, dealt: Executor, parts: range) -> list[Summary]:
    shape = placement.shape
    task = functools.partial(_without_keys, placement)
    return shape.summaries(dealt.map(task, parts, shape.budget.share), 2)


def _without_keys(placement: Placement, _: int, pieces: Iterator[Piece]) -> Iterator[Rows]:
    if (rows := placement.shape.joined(pieces)) is not None:
        yield rows._replace(keys=[])


def row_work(job: Job) -> int:
    """The bytes that a job takes for each row of whole slices, beside the row itself."""
    if not job.design:
        return 96
    # The influences; for one figure at a time also their sums by cluster.
    return 96 + job.models * (8 * job.summed + 4 + 16 * job.clustered) + 32 * job.clustered


def dealer_for(data: Dataset, job: Job, work_bytes: int = 0) -> Dealer:
    """The cluster, if there is one, is the last key."""
    cluster = len(data.shape.layout.key_types) - 1 if job.clustered else None
    sorts_all = any(figure.needs_every_score for figure in job.ranked(0))
    return Dealer(data, work_bytes or row_work(job), cluster, sorts_all)


class Scorer:
    """Scores one dataset by any number of slicings, for jobs that are like the given one."""

    def __init__(self, data: Dataset, job: Job) -> None:
        self.dealer, self._data = dealer_for(data, job), data

    @functools.cached_property
    def _held(self) -> whole.HeldRows | None:
        rows, data = self.dealer.held, self._data
        return rows and whole.HeldRows(rows, data.shape.layout.scales, data.threads)

    def score(self, job: Job, slicing: tuple[int, ...], keep_rows: bool = False) -> Sliced:
        placement = self.dealer.placement(slicing)
        shape, is_held = placement.shape, placement.count == 1 and self._held is not None
        dealt = [self.dealer.dealt(placement)] if keep_rows or not is_held else []
        rows = dealt[0] if dealt and (keep_rows or job.functions) else None
        found, stored = (
            self._of_held(job, placement) if is_held else self._of_dealt(job, placement, dealt)
        )
        for findings, large in zip(found if job.functions else (), placement.large, strict=False):
            assert rows
            summaries = _summaries_of(placement, rows, large.parts)
            findings.values[0, len(job.figures) :] = functions.values_of_functions(job, summaries)
        sliced = Sliced(
            slicing, shape.layout.key_types[: len(slicing)], shape.budget, found, stored
        )
        if keep_rows and rows:
            pairs = zip(placement.large, found, strict=False)
            listed = [large for large, own in pairs if len(own.listed().rows)]
            sliced.summaries = functools.partial(_each_summary, placement, rows, listed)
        return sliced

    def _of_held(self, job: Job, placement: Placement) -> tuple[list[Findings], Executor | None]:
        assert self._held
        assert isinstance(self._data.parts, LocalExecutor)
        found = whole.findings_in(job, placement, self._held, placement.reduced(self._held.rows))
        if not placement.slicing:
            return list(found), None
        return [], self._data.parts.beside(map(Findings.as_piece, found))

    def _of_dealt(
        self, job: Job, placement: Placement, dealt: list[Executor]
    ) -> tuple[list[Findings], Executor | None]:
        """The findings of the large slices, and where those of the others are kept."""
        stored, data = None, self._data
        if placement.whole_parts:
            task = functools.partial(
                whole.score_part, job, placement, -(-data.length // data.threads)
            )
            task_bytes = placement.most_rows * placement.sizes.row_bytes
            if not placement.slicing:  # whose fits could not wait on disk
                return list(map(Findings.of_piece, dealt[0].map(task, None, task_bytes))), None
            stored = dealt[0].keep(task, task_bytes)
        if not placement.large:
            return [], stored
        problem = Problem(job, placement.shape.layout.scales)
        return score_large([problem], self.dealer, placement, dealt)[0], stored
