"""The one way in: whatever the caller passed, as checked batches."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from fastroc.core.errors import InputError, UnmatchedValueWarning
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.execution.budget import Budget
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, in_shares, in_turns, thread_count
from fastroc.inputs.frames import are_paths
from fastroc.inputs.labelling.labels import Labels, Locator, is_among, plain_label
from fastroc.inputs.labelling.many import PredictedLabel, TaskLabel
from fastroc.inputs.parts import Part, Reading
from fastroc.inputs.predictions import check_predictions
from fastroc.inputs.request import Request, listed
from fastroc.inputs.rows import UNLISTED, ColumnTitles, Rows, check
from fastroc.inputs.selecting import reading
from fastroc.inputs.selecting.conditions import (
    MOST_SHOWN,
    nothing_kept,
    still_unmatched,
    unmatched_text,
)
from fastroc.inputs.selecting.names import Catalog, list_items, named_scores, require_other_columns
from fastroc.inputs.selecting.steps import Steps, plan
from fastroc.inputs.tasks import check_tasks
from fastroc.kernels.runtime.uncompiled import first_job

__all__ = ["Request", "Source", "are_paths", "list_items", "listed", "named_scores"]

T = TypeVar("T")


class Source:
    """Rows to be read. Those in memory may be read again; a file or stream is read once."""

    parts: list[Part] | None = None  # only for rows in memory; further columns may follow
    rows: int | None = None  # before any are filtered or dropped, where known
    _steps: Steps | None = None

    def __init__(self, request: Request, options: Options, hold: bool = False) -> None:
        """`hold` says that batches will be kept, while a stream may fill its arrays again."""
        first_job.begin_job()
        options = request.settled(options)
        self.request, self.options, self.titles = request, options, request.titles
        self.labels = Labels.of(options)
        # Under `one_vs_rest`, a misspelt positive label would just leave its rows negative.
        self._unseen = (
            set(options.pos_label)
            if type(options.pos_label) is tuple and options.one_vs_rest
            else set()
        )
        data, catalog = request.data, Catalog(request.data, options, [request.label])
        require_other_columns(request, catalog)
        needed, self._steps = plan(request, options, catalog)
        self._filtered = _Filtered(self._steps) if self._steps and options.where else None
        if options.join is None and reading.in_memory(data):
            self.parts = reading.cut(data, needed)
            self.rows = sum([part.progress for part in self.parts])
            self.budget = Budget.of(options.memory)
            self.threads = thread_count(options.threads, self.rows)
            return
        self.budget, self.threads = Budget.of(options.memory or STREAM_MEMORY), 1
        self._read: Callable[[], Reading]
        if options.join is None:
            reading.require_names(needed)
            self._read = functools.partial(
                reading.read, data, needed, options, self.budget.for_reading, hold
            )
        else:
            from fastroc.inputs.selecting.sides import sides_of

            joining = sides_of(needed, options, catalog), self._steps
            self._read = functools.partial(
                reading.read_joined, data, *joining, options, self.budget.share
            )

    @classmethod
    def of_parts(
        cls, parts: Iterable[Part], titles: ColumnTitles, options: Options, hold: bool = False
    ) -> Source:
        """A stream of parts that need only be checked, as a cluster's task gets them."""
        scores = {f"score {i}": f"score {i}" for i in range(len(titles.scores))}
        keys = [f"key {i}" for i in range(len(titles.keys))]
        request = Request(
            titles.label and "label", scores, titles.weights and "weight", keys, [], unlabelled=True
        )
        source = cls(request, options)
        source._unseen.clear()  # other partitions may have them
        source.titles = titles  # messages name the caller's columns
        tasks = reading.tasks_of(map(reading.copied, parts) if hold else parts)
        source._read = functools.partial(Reading, tasks)
        return source

    def prepared(self, part: Part) -> Part:
        """The rows that `where` keeps, with just the columns of the request."""
        if self._steps is None:
            return part
        kept = self._steps.applied(part)
        if self._filtered:
            self._filtered.note(part, kept)
        return kept

    def check(self, part: Part) -> Rows:
        return self._checked(self.prepared(part))

    def _checked(self, part: Part) -> Rows:
        batch = checked(part, self.titles, self.options)
        for named in tuple(self._unseen):
            if any(is_among(label, [named]) for label in batch.classes):
                self._unseen.discard(named)
        return batch

    def _warn_of_unseen(self) -> None:
        if self._unseen:
            listed = ", ".join(sorted(repr(plain_label(label)) for label in self._unseen))
            text = f"the positive labels include {listed}, but no row has that label"
            warnings.warn(UnmatchedValueWarning(text), stacklevel=2)

    def note_labels(self, labels: Iterable[Any], locate: Locator | None = None) -> None:
        self.labels = self.labels.including(labels, self.titles.label or "", locate)

    def batches(self) -> Iterator[Rows]:
        return self.map(lambda batch: batch)

    def map(self, work: Callable[[Rows], T]) -> Iterator[T]:
        """Check the batches and apply `work` on threads; results come in row order."""

        def run(part: Part) -> tuple[list[Any], Locator | None, T]:
            batch = self._checked(part)
            return batch.labels, batch.locate, work(batch)

        for labels, locate, result in self.map_parts(run):
            self.note_labels(labels, locate)
            if result is not None:
                yield result
        self._warn_of_unseen()

    def map_parts(self, work: Callable[[Part], T]) -> Iterator[T]:
        """As `map`, but `work` gets the prepared parts, and must check them itself."""

        def run(task: Callable[[], Iterable[Part]]) -> list[tuple[int, list[T]]]:
            return [
                (part.progress, [] if _is_void(part) else [work(self.prepared(part))])
                for part in task()
            ]

        one_pass, progress = self._reading(), 0
        with progress_bar(self.options.progress, "Reading") as show:
            for done in in_order(run, one_pass.tasks, one_pass.threads):
                for step, results in done:
                    progress += step
                    show(progress, one_pass.size)
                    yield from results
        if self._filtered:
            self._filtered.require_rows()

    def reduce(self, work: Callable[[Rows], T], combine: Callable[[T, T], T], start: T) -> T:
        results: Iterable[T]
        if self.parts is None or self.options.progress:
            results = self.map(work)
        else:  # handing out each part on its own would cost more than light work does
            shares: list[list[T]] = self.fold(
                list, lambda done, batch: done.append(work(batch)), self._reading().threads, True
            )
            results = itertools.chain.from_iterable(shares)
        return functools.reduce(combine, results, start)

    def fold(
        self,
        start: Callable[[], T],
        add: Callable[[T, Rows], None],
        threads: int,
        consecutive: bool = False,
    ) -> list[T]:
        """For rows in memory: each thread adds some of the batches to a state of its own.

        With `consecutive`, the states hold them in the order of the rows.
        """
        lock, progress = threading.Lock(), 0
        # By part, so that the fault that is named does not depend on the threads.
        new_labels: dict[int, tuple[list[Any], Locator | None]] = {}
        faults: dict[int, InputError] = {}

        def run(parts: Iterable[tuple[int, Part]]) -> T:
            nonlocal progress
            state, seen = start(), set[object]()
            for number, part in parts:
                try:
                    batch = self.check(part)
                except InputError as fault:
                    faults[number] = fault
                    break
                if not seen.issuperset(batch.labels):
                    new_labels[number] = batch.labels, batch.locate
                    seen.update(batch.labels)
                    if len(seen) > 2:
                        break
                add(state, batch)
                with lock:
                    progress += part.progress
                    show(progress, self.rows)
            return state

        assert self.parts is not None
        with progress_bar(self.options.progress, "Reading") as show:
            states = (in_shares if consecutive else in_turns)(
                run, list(enumerate(self.parts)), threads
            )
        for number in sorted([*new_labels, *faults]):
            if number in faults:
                raise faults[number]
            self.note_labels(*new_labels[number])
        if self._filtered:
            self._filtered.require_rows()
        self._warn_of_unseen()
        return states

    def _reading(self) -> Reading:
        if self.parts is None:
            one_pass = self._read()
            self.rows = one_pass.rows
            return one_pass
        # Each part under way may be copied, at up to 32 bytes a row and column.
        size = (
            32
            * max([p.progress for p in self.parts], default=1)
            * max(1, len(self.request.numbers))
        )
        threads = max(1, min(self.threads, self.budget.share // size))
        return Reading(reading.tasks_of(self.parts), threads, self.rows, self.rows)


def checked(part: Part, titles: ColumnTitles, options: Options) -> Rows:
    """A prepared part as a batch, which also counts the rows that are gone already."""
    checks = check_tasks if isinstance(titles.label, TaskLabel) else check
    if titles.keys and isinstance(titles.keys[0], PredictedLabel):
        checks = check_predictions
    batch = checks(part, titles, options)
    if part.unpaired is not None:
        dropping = dataclasses.replace(options, missing="drop")
        batch = batch._replace(unpaired=_unscored(checks(part.unpaired, titles, dropping, True)))
    if part.filtered or part.dropped or part.unmatched is not None:
        dropped = batch.dropped + part.dropped
        return batch._replace(filtered=part.filtered, dropped=dropped, unmatched=part.unmatched)
    return batch


def _unscored(unpaired: Rows) -> Rows | None:
    """Of rows with no partner in a join, those that a candidate has left unscored."""
    if (left_out := unpaired.left_out) is None:
        return None
    rows = left_out.take(np.flatnonzero(np.any(left_out.scores, axis=0)))
    assert rows.gaps is not None
    return rows._replace(gaps=rows.gaps | UNLISTED, key_types=unpaired.key_types)


def _is_void(part: Part) -> bool:
    return not (part.rows or part.filtered or part.dropped or part.unpaired is not None)


class _Filtered:
    """The values that a filter has ruled out, for as long as it has kept no row."""

    def __init__(self, steps: Steps) -> None:
        self._steps, self._lock = steps, threading.Lock()
        self._seen: list[set[str]] = [set() for _ in steps.conditions]
        self._any_kept, self._rows = False, 0
        self._unmatched: frozenset[str] | None = None

    def note(self, read: Part, kept: Part) -> None:
        with self._lock:
            self._any_kept |= bool(kept.rows or kept.dropped)
            self._rows += kept.filtered
            self._unmatched = still_unmatched(self._unmatched, kept.unmatched)
            if read.rows and not self._any_kept and min(map(len, self._seen)) <= MOST_SHOWN:
                for seen, more in zip(self._seen, self._steps.examples(read), strict=True):
                    seen.update(more if len(seen) <= MOST_SHOWN else ())

    def require_rows(self) -> None:
        if self._rows and not self._any_kept:
            conditions = (condition for _, condition in self._steps.conditions)
            raise nothing_kept(self._rows, zip(conditions, self._seen, strict=True))
        if self._unmatched:
            warnings.warn(UnmatchedValueWarning(unmatched_text(self._unmatched)), stacklevel=2)
