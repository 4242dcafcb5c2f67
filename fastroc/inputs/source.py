"""The one way in: whatever the caller passed, as checked batches."""

from __future__ import annotations

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.execution.budget import Budget
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, in_shares, thread_count
from fastroc.inputs import frames
from fastroc.inputs.columns import is_distributed, library_of
from fastroc.inputs.labels import Labels, Locator, plain_label
from fastroc.inputs.memory import cut_columns
from fastroc.inputs.parts import Part, Reading, ReadLimits, Wanted
from fastroc.inputs.rows import ColumnTitles, Rows, check

T = TypeVar("T")


class Request(NamedTuple):
    """The caller's columns, or their names in `data`."""

    label: Any  # None where the classes are read as a key
    scores: Mapping[str, Any]
    weights: Any = None
    keys: Sequence[Any] = ()
    data: Any = None

    @property
    def names(self) -> list[str | None]:
        """Each score column's name in `data`, which its summary records."""
        return [column if isinstance(column, str) else None for column in self.scores.values()]

    @property
    def numbers(self) -> list[Any]:
        return [*self.scores.values(), *([] if self.weights is None else [self.weights])]

    @property
    def categories(self) -> list[Any]:
        return [*([] if self.label is None else [self.label]), *self.keys]

    @property
    def titles(self) -> ColumnTitles:
        def title(column: Any, default: str) -> str:
            return (
                f"column {column!r}"
                if frames.is_name(column) and self.data is not None
                else default
            )

        return ColumnTitles(
            tuple(title(column, name) for name, column in self.scores.items()),
            None if self.weights is None else title(self.weights, "sample_weight"),
            None if self.label is None else title(self.label, "y_true"),
            tuple(
                title(key, "groups" if self.label is not None else "y_true") for key in self.keys
            ),
        )


def listed(titles: ColumnTitles) -> list[str]:
    """The titles in the order of a request's numbers and categories."""
    scores, weights, label, keys = titles
    return [title for title in (*scores, weights, label, *keys) if title]


def are_paths(data: Any) -> bool:
    items = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(item, str | os.PathLike) for item in items)


class Source:
    """Rows to be read. Those in memory may be read again; a file or stream is read once."""

    def __init__(self, request: Request, options: Options, hold: bool = False) -> None:
        """`hold` says that batches will be kept, while a stream may fill its arrays again."""
        self._hold = hold
        self.request, self.options, self.titles = request, options, request.titles
        self.labels = Labels(pos_label=plain_label(options.pos_label))
        self.parts: list[Part] | None = None  # only for rows in memory
        self.rows: int | None = None  # before any are dropped, where known
        columns, data = request.numbers + request.categories, request.data
        if data is None or (not are_paths(data) and frames.is_table(data)):
            self.parts = self._cut(columns if data is None else frames.select(data, columns), 0)
            self.rows = sum([part.progress for part in self.parts])
        elif not all(map(frames.is_name, columns)):
            raise InputError("with a file or a stream as ", Option("data"), ", pass column names")
        self.budget = Budget.of(options.memory or (STREAM_MEMORY if self.parts is None else None))
        self.threads = 1 if self.parts is None else thread_count(options.threads, self.rows)

    def _cut(self, columns: list[Any], first_row: int) -> list[Part]:
        return cut_columns(columns, listed(self.titles), len(self.request.numbers), first_row)

    def check(self, part: Part) -> Rows:
        return check(part, self.titles, self.options)

    def note_labels(self, labels: Iterable[Any], locate: Locator | None = None) -> None:
        self.labels = self.labels.including(labels, self.titles.label or "", locate)

    def batches(self) -> Iterator[Rows]:
        return self.map(lambda batch: batch)

    def map(self, work: Callable[[Rows], T]) -> Iterator[T]:
        """Check the batches and apply `work` on threads; results come in row order."""

        def run(task: Callable[[], Iterable[Part]]) -> list[tuple[Any, int, T | None]]:
            done: list[tuple[Any, int, T | None]] = []
            for part in task():
                if len(part.numbers[0]):
                    batch = self.check(part)
                    done.append(((batch.labels, batch.locate), part.progress, work(batch)))
                else:
                    done.append((([],), part.progress, None))
            return done

        reading, progress = self._reading(), 0
        with progress_bar(self.options.progress, "Reading") as show:
            for done in in_order(run, reading.tasks, reading.threads):
                for labels, step, result in done:
                    self.note_labels(*labels)
                    progress += step
                    show(progress, reading.size)
                    if result is not None:
                        yield result

    def reduce(self, work: Callable[[Rows], T], combine: Callable[[T, T], T], start: T) -> T:
        results: Iterable[T]
        if self.parts is None or self.options.progress:
            results = self.map(work)
        else:  # handing out each part on its own would cost more than light work does
            shares: list[list[T]] = self.fold(
                lambda _: [], lambda done, batch: done.append(work(batch)), self._reading().threads
            )
            results = itertools.chain.from_iterable(shares)
        return functools.reduce(combine, results, start)

    def fold(
        self, start: Callable[[Sequence[Part]], T], add: Callable[[T, Rows], None], threads: int
    ) -> list[T]:
        """For rows in memory: each thread adds a share of the batches to a state of its own."""

        def run(parts: Sequence[Part]) -> tuple[T, Labels]:
            state, labels = start(parts), self.labels
            for part in parts:
                batch = self.check(part)
                labels = labels.including(batch.labels, self.titles.label or "", batch.locate)
                add(state, batch)
            return state, labels

        assert self.parts is not None
        shares = in_shares(run, self.parts, threads)
        for _, labels in shares:
            self.note_labels(labels.seen)
        return [state for state, _ in shares]

    def _reading(self) -> Reading:
        if self.parts is not None:
            # Each part under way may be copied, at up to 32 bytes a row and column.
            size = 32 * max([p.progress for p in self.parts], default=1) * len(self.request.numbers)
            threads = max(1, min(self.threads, self.budget.share // size))
            return Reading(map(_task, self.parts), threads, self.rows, self.rows)
        request = self.request
        if not are_paths(request.data):
            return Reading(map(_task, self._stream_parts()))
        from fastroc.inputs.files import read_files

        wanted = Wanted(tuple(request.numbers), tuple(request.categories))
        threads = thread_count(self.options.threads)
        limits = ReadLimits(self.budget.share, threads, self.options.csv or {})
        reading = read_files(request.data, wanted, limits)
        self.rows = reading.rows
        return reading

    def _stream_parts(self) -> Iterator[Part]:
        names, rows = self.request.numbers + self.request.categories, 0
        for table in frames.tables_of(self.request.data, names):
            for part in self._cut(frames.select(table, names), rows):
                rows += part.progress
                yield _copied(part) if self._hold else part


def _copied(part: Part) -> Part:
    import pyarrow as pa

    numbers, categories = (
        [c.copy() if isinstance(c, np.ndarray) else pa.concat_arrays([c]) for c in columns]
        for columns in (part.numbers, part.categories)
    )
    return part._replace(numbers=numbers, categories=categories)


def _task(part: Part) -> Callable[[], list[Part]]:
    return functools.partial(list, [part])


def named_scores(scores: Any, data: Any) -> dict[str, Any]:
    """Several score columns by name, from a dict, a frame, a 2-D array, or names in `data`."""
    if isinstance(scores, Mapping):
        named = list(scores.items())
    elif is_distributed(scores):
        named = _cluster_columns(scores)
    elif hasattr(scores, "columns"):
        names = scores.column_names if library_of(scores) == "pyarrow" else list(scores.columns)
        named = list(zip(names, frames.select(scores, list(map(str, names))), strict=True))
    elif getattr(scores, "ndim", None) == 2:
        named = [(i, scores[:, i]) for i in range(scores.shape[1])]
    elif data is not None:
        named = [
            (_name_of(each), each) for each in ([scores] if frames.is_name(scores) else scores)
        ]
    else:
        raise InputError("pass the scores as {name: column}, or their names with ", Option("data"))
    result = {str(name): column for name, column in named}
    if not result or len(result) < len(named):
        raise InputError("name at least one score column, and each only once")
    return result


def _cluster_columns(value: Any) -> list[tuple[Any, Any]]:
    spark = library_of(value) == "pyspark"
    if spark and hasattr(type(value), "columns"):
        return [(name, value) for name in value.columns]  # refused later: Spark needs data=
    if spark or getattr(value, "ndim", None) != 2:
        return [(_name_of(value), value)]
    if not hasattr(value, "columns"):
        return [(i, value[:, i]) for i in range(value.shape[1])]
    return [(name, value[name]) for name in value.columns]


def _name_of(column: Any) -> Any:
    """A Dask Series has a name, and a Spark expression has its alias or its text."""
    if not is_distributed(column):
        return column
    if library_of(column) == "dask":
        return getattr(column, "name", None)
    text = str(column).removeprefix("Column<'").removesuffix("'>")
    alias = re.search(r" AS (\w+|`[^`]+`)$", text)
    return alias[1].strip("`") if alias else text
