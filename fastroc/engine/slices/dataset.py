"""The rows of a call, read once and kept on an executor for as many passes as it takes."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.options import Options
from fastroc.engine.choice import distributed_job
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.distributed import DistributedExecutor
from fastroc.execution.executor import Executor, Piece
from fastroc.execution.local import LocalExecutor, Machine
from fastroc.execution.threads import thread_count
from fastroc.inputs.keys.layout import Layout, gathered
from fastroc.inputs.keys.values import KeyType
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.rows import FIRST_SCORE, Amount, ColumnTitles, Rows
from fastroc.inputs.scale import Scale
from fastroc.inputs.selecting.conditions import still_unmatched
from fastroc.inputs.source import Request, Source
from fastroc.summary.block import Mass
from fastroc.summary.builders import on_cluster
from fastroc.summary.builders.collector import Collector
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary, require_classes

MOST_DRAWN_ROWS = 1000


class KeyedRequest(Request):
    """A request whose titles say what each column is for: see `SliceKey` and `Candidate`."""

    key_titles: Sequence[tuple[type[str], str]]
    score_roles: Sequence[type[str]]
    label_role: Callable[[str], str]

    @classmethod
    def of(
        cls,
        request: Request,
        key_titles: Sequence[tuple[type[str], str]],
        score_roles: Sequence[type[str]] = (),
        label_role: Callable[[str], str] = str,
    ) -> KeyedRequest:
        """`key_titles` has each key's role, and what to call it if it has no name."""
        new = cls(*request)
        new.key_titles, new.score_roles = key_titles, score_roles or [str] * len(request.scores)
        new.label_role = label_role
        return new

    @property
    def titles(self) -> ColumnTitles:
        titles = super().titles
        pairs = zip(titles.keys, self.key_titles, strict=True)
        keys = (role(own if own.startswith("column ") else plain) for own, (role, plain) in pairs)
        scores = (role(own) for role, own in zip(self.score_roles, titles.scores, strict=True))
        label = titles.label and self.label_role(titles.label)
        return ColumnTitles(tuple(scores), titles.weights, label, tuple(keys))


class _Totals(NamedTuple):
    labels: Labels
    layout: Layout | None
    length: int  # with the rows that are there only to list their slices
    nbytes: int
    rows: int
    dropped: int
    filtered: int
    unscored: int  # rows that some candidate has no score for
    unmatched: frozenset[str] | None


@dataclasses.dataclass(frozen=True)
class Shape:
    """What every task knows of the rows."""

    layout: Layout
    metadata: Metadata  # its scale and name mean nothing
    names: Sequence[str | None]  # of the scores
    options: Options
    budget: Budget
    carried: int = 0  # columns that follow the scores

    def rows_in(self, pieces: Iterable[Piece]) -> Iterator[Rows]:
        scores = len(self.names) + self.carried
        return (Rows.of_columns(piece.columns, scores) for piece in pieces if piece.columns)

    def joined(self, pieces: Iterable[Piece]) -> Rows | None:
        """A part's rows, in the order in which they were read."""
        each = list(self.rows_in(sorted(pieces, key=lambda piece: piece.tag or ())))
        return self.layout.joined(each, copy=False) if each else None

    def summaries(self, batches: Iterable[Rows], ways: int = 1) -> list[Summary]:
        """One for each model. They share one of `ways` equal parts of the memory."""
        budget = self.budget.divided(ways * len(self.names))
        blank = dataclasses.replace(self.metadata, rows=0, dropped=0, filtered=0)
        collectors = [
            Collector(dataclasses.replace(blank, name=name, scale=scale), self.options, budget)
            for name, scale in zip(self.names, self.layout.scales, strict=True)
        ]
        for batch in batches:
            rows = self.layout.joined([batch._replace(keys=[]).without_dropped()])
            for column, collector in enumerate(collectors):
                collector.add(rows, column)
        return [collector.summary() for collector in collectors]


@dataclasses.dataclass(frozen=True)
class Dataset:
    parts: Executor
    shape: Shape
    lengths: Sequence[int]  # of the parts
    row_bytes: int
    threads: int
    progress: bool = False  # whether to show a bar
    has_unscored: bool = False
    unmatched: frozenset[str] = frozenset()  # see `Part.unmatched`

    @property
    def length(self) -> int:
        return sum(self.lengths)

    @property
    def is_distributed(self) -> bool:
        return isinstance(self.parts, DistributedExecutor)

    def batches(self) -> Iterator[Rows]:
        if isinstance(self.parts, LocalExecutor):  # on this thread, since most are only handed on
            return self.shape.rows_in(self.parts.pieces())
        return self.parts.map(functools.partial(_rows_in, self.shape))

    def of_models(self, models: Sequence[int]) -> Dataset:
        """The same rows with only these scores."""
        old, first = self.shape, FIRST_SCORE
        layout = old.layout._replace(scales=tuple(old.layout.scales[m] for m in models))
        shape = dataclasses.replace(old, layout=layout, names=[old.names[m] for m in models])
        rest = range(len(old.names), len(old.names) + old.carried + len(layout.key_types))
        parts = self.parts.select([*range(first), *(first + place for place in (*models, *rest))])
        spared = sum(scale.dtype.itemsize for scale in old.layout.scales)
        spared -= sum(scale.dtype.itemsize for scale in layout.scales)
        return Dataset(parts, shape, self.lengths, self.row_bytes - spared, self.threads)

    def derived(
        self,
        make: Callable[[Rows], Rows],
        scales: Sequence[Scale],
        carried: int = 0,
        times: int = 1,
    ) -> Dataset:
        """What a picklable function makes of each batch, which has so many times its rows."""
        old, task = self.shape, functools.partial(_derived, self.shape, make)
        layout, names = old.layout._replace(scales=tuple(scales)), [None] * len(scales)
        shape = dataclasses.replace(old, layout=layout, names=names, carried=carried)
        parts = self.parts.keep(task, 2 * times * old.budget.for_page)
        row_bytes = min(self.row_bytes, 16 + 8 * (len(scales) + carried) + self._key_bytes)
        lengths = [times * length for length in self.lengths]
        return dataclasses.replace(
            self, parts=parts, shape=shape, lengths=lengths, row_bytes=row_bytes
        )

    def with_keys(self, make: Callable[[Rows], Rows], key_types: Sequence[KeyType]) -> Dataset:
        """Each batch as a picklable function remakes it, with any number of rows and other keys."""
        parts = self.parts.keep(
            functools.partial(_derived, self.shape, make), 4 * self.shape.budget.for_page
        )
        layout, tags = self.shape.layout._replace(key_types=tuple(key_types)), parts.tags()
        lengths = [sum(length for length, _ in own) for own in tags]
        nbytes = sum(size for own in tags for _, size in own)
        shape = dataclasses.replace(self.shape, layout=layout)
        return Dataset(parts, shape, lengths, -(-nbytes // max(1, sum(lengths))), self.threads)

    @property
    def _key_bytes(self) -> int:
        scores = sum(max(4, scale.dtype.itemsize) for scale in self.shape.layout.scales)
        return max(0, self.row_bytes - scores)

    def few(self) -> Rows | None:
        """The rows used, without their keys, if they are few enough to draw one by one."""
        if self.shape.metadata.rows > MOST_DRAWN_ROWS:
            return None
        used = [batch._replace(keys=[]).without_dropped() for batch in self.batches()]
        return self.shape.layout.joined(used)

    def summaries(self) -> list[Summary]:
        """Of all rows, for each model."""
        shape, whole = self.shape, self.shape.metadata
        if isinstance(self.parts, DistributedExecutor):  # which does it better than its driver
            parts = self.parts.keep(functools.partial(_summarised, shape))
            found = on_cluster.summaries_on(parts, shape.options, shape.budget)
        else:
            found = shape.summaries(self.batches(), 2)
        for summary in found:
            summary.metadata = dataclasses.replace(
                summary.metadata, dropped=whole.dropped, filtered=whole.filtered
            )
        return found


def _rows_in(shape: Shape, _: int, pieces: Iterator[Piece]) -> Iterator[Rows]:
    return shape.rows_in(pieces)


def _derived(
    shape: Shape, make: Callable[[Rows], Rows], _: int, pieces: Iterator[Piece]
) -> Iterator[Piece]:
    for rows in shape.rows_in(pieces):
        if (made := make(shape.layout.joined([rows], copy=False))).length:
            yield Piece((made.length, made.nbytes), made.columns)


def _summarised(shape: Shape, _: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
    return on_cluster.pieces_of(shape.summaries(shape.rows_in(pieces)))


def read(request: Request, options: Options, copy: bool = False) -> Dataset:
    """Columns in memory are not copied unless that is asked for."""
    task, options = functools.partial(_pieces, copy), request.settled(options)
    parts: Executor
    if job := distributed_job(request, options):
        parts, budget, threads = job.kept(task), job.budget, 1
        found = [tags[-1] for tags in parts.tags()]
        lengths = [each.length for each in found]
        in_tasks = job.task_options
    else:
        source = Source(request, options, hold=True)
        budget = source.budget
        machine = Machine(options, budget, 1)
        parts = LocalExecutor.of(machine, _in_parts(task(source), budget))
        *tags, last = parts.tags()
        found, lengths = last, [*map(sum, tags), 0]
        if arrow := sys.modules.get("pyarrow"):  # what decoding freed is of no use to numpy
            arrow.default_memory_pool().release_unused()
        threads = machine.threads = thread_count(
            options.threads, sum(lengths) * len(request.scores)
        )
        in_tasks = dataclasses.replace(options, progress=False)

    blank, titles, layout = Metadata.blank(options), request.titles, None
    labels, unmatched = blank.labels, None
    for each in found:
        unmatched = still_unmatched(unmatched, each.unmatched)
        labels = labels.including(each.labels.seen, titles.label or "")
        layout = each.layout.merged(layout, titles.true_keys) if each.layout else layout
    nbytes, rows, dropped, filtered = (sum(each[i] for each in found) for i in range(3, 7))
    metadata = dataclasses.replace(
        blank,
        labels=labels,
        weighted=request.weights is not None,
        rows=rows,
        dropped=dropped,
        filtered=filtered,
    )
    if not rows:
        require_classes(metadata, Mass(0, 0))
    assert layout
    models = sum(not isinstance(title, Amount) for title in titles.scores)
    layout = layout._replace(scales=layout.scales[:models])
    shape = Shape(layout, metadata, request.names[:models], in_tasks, budget, titles.carried)
    return Dataset(
        parts,
        shape,
        lengths,
        -(-nbytes // sum(lengths)),
        threads,
        options.progress is True,
        any(each.unscored for each in found),
        unmatched or frozenset(),
    )


def _in_parts(pieces: Iterable[Piece], budget: Budget) -> Iterator[Iterator[Piece]]:
    """A part for each piece that stays in memory. Those on disk share one, since each part may send
    rows to every other, and a read takes as long as thousands of rows do.
    """
    count = seen = 0

    def part_of(piece: Piece) -> tuple[int, int]:
        nonlocal count, seen
        seen += sum(column.nbytes for column in piece.columns if column is not None)
        count += seen <= budget.share or not piece.columns
        return count, seen // budget.for_page

    return (some for _, some in itertools.groupby(pieces, part_of))


class Intake:
    """Takes the batches of a source in, with the rows that list slices or were left unscored."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.layout: Layout | None = None  # of the batches so far
        self.rows = self.dropped = self.filtered = self.unscored = 0
        self.unmatched: frozenset[str] | None = None

    def _described(self, batch: Rows) -> tuple[Rows, Layout]:
        return batch, Layout.of(batch, self._source.options)

    def batches(self) -> Iterator[Rows]:
        titles = self._source.titles.true_keys
        for batch, own in self._source.map(self._described):
            unused = [rows for rows in (batch.left_out, batch.unpaired) if rows and rows.length]
            self.unscored += sum(int(np.any(rows.scores, axis=0).sum()) for rows in unused)
            self.rows += batch.length
            self.dropped += batch.dropped
            self.filtered += batch.filtered
            self.unmatched = still_unmatched(self.unmatched, batch.unmatched)
            if batch.length or batch.left_out:
                self.layout = own.merged(self.layout, titles)
            if batch.unpaired and batch.unpaired.length:
                self.layout = Layout(batch.unpaired.key_types, ()).merged(self.layout, titles)
            yield from [batch, *unused] if batch.length else unused


def _pieces(copy: bool, source: Source) -> Iterator[Piece]:
    """The rows, tagged with their number; then a piece without columns, with their `_Totals`."""
    intake, length, nbytes = Intake(source), 0, 0
    for some in gathered(intake.batches(), min(costs.LEAST_PIECE, source.budget.share // 16)):
        assert intake.layout
        rows = some[0] if len(some) == 1 and not copy else intake.layout.joined(some)
        length += rows.length
        nbytes += rows.nbytes
        yield Piece(rows.length, rows.columns)
    counts = intake.rows, intake.dropped, intake.filtered, intake.unscored
    yield Piece(_Totals(source.labels, intake.layout, length, nbytes, *counts, intake.unmatched))
