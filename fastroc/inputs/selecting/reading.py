"""One pass over the needed columns of a table, a stream or files, and of two that are joined."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.execution.threads import in_order
from fastroc.inputs import frames
from fastroc.inputs.memory import cut_columns
from fastroc.inputs.model_files import ModelFiles
from fastroc.inputs.parts import Needed, Part, Reading, ReadLimits, Wanted
from fastroc.inputs.selecting.cells import as_arrow, blanked, sliced
from fastroc.inputs.selecting.conditions import Condition

if TYPE_CHECKING:
    import pyarrow as pa

    from fastroc.inputs.selecting.joining import Sides
    from fastroc.inputs.selecting.steps import Steps

T = TypeVar("T")


def in_memory(data: object) -> bool:
    return data is None or (not frames.are_paths(data) and frames.is_table(data))


def cut(table: object, needed: Needed, first_row: int = 0) -> list[Part]:
    columns = needed.columns if table is None else frames.select(table, needed.columns)
    return cut_columns(columns, needed.titles, len(needed.numbers), first_row)


def require_names(needed: Needed) -> None:
    if not all(map(frames.is_name, needed.columns)):
        raise InputError("with a file or a stream as ", Option("data"), ", pass column names")


def tasks_of(parts: Iterable[Part]) -> Iterator[Callable[[], list[Part]]]:
    return (functools.partial(list, [part]) for part in parts)


def read(data: object, needed: Needed, options: Options, memory: int, hold: bool) -> Reading:
    """`hold` says that parts will be kept, while a stream may fill its arrays again."""
    if in_memory(data):
        return Reading(tasks_of(cut(data, needed)))
    require_names(needed)
    if isinstance(data, ModelFiles):
        from fastroc.inputs.selecting import model_joins

        return Reading(tasks_of(model_joins.parts(data, needed, options, memory)))
    if not frames.are_paths(data):
        parts = _stream_parts(data, needed)
        return Reading(tasks_of(map(copied, parts) if hold else parts))
    from fastroc.inputs.files import read_files
    from fastroc.inputs.files.csv.options import checked_options

    wanted = Wanted(
        tuple(needed.numbers), tuple(needed.categories), needed.labels, needed.by_number
    )
    limits = ReadLimits(memory, options.threads, options.csv or {})
    reading = read_files(data, wanted, limits)
    if spellings := checked_options(limits.csv).missing:
        absent = Condition("a column", spellings)

        def run(task: Callable[[], Iterable[Part]]) -> Iterator[Part]:
            return (blanked(part, absent.marks) for part in task())

        reading.tasks = (functools.partial(run, task) for task in reading.tasks)
    return reading


def _stream_parts(stream: object, needed: Needed) -> Iterator[Part]:
    rows = 0
    for table in frames.tables_of(stream, needed.columns):
        for part in cut(table, needed, rows):
            rows += part.progress
            yield part


def copied(part: Part) -> Part:
    import pyarrow as pa

    numbers, categories = (
        [c.copy() if isinstance(c, np.ndarray) else pa.concat_arrays([c]) for c in columns]
        for columns in (part.numbers, part.categories)
    )
    return part._replace(numbers=numbers, categories=categories)


def tables_with_ids(
    data: object, needed: Needed, ids: int, options: Options, memory: int
) -> Iterator[pa.Table]:
    """One side of a join."""
    from fastroc.inputs.selecting.joining import table_of

    return _each_part(data, needed, options, memory, lambda part: table_of(part, needed, ids))


def _each_part(
    data: object, needed: Needed, options: Options, memory: int, work: Callable[[Part], T]
) -> Iterator[T]:
    """Apply `work` on threads to each part that has rows. The results come in the rows' order."""

    def run(task: Callable[[], Iterable[Part]]) -> list[T]:
        return [work(part) for part in task() if part.rows]

    reading = read(data, needed, options, memory, hold=True)
    for results in in_order(run, reading.tasks, reading.threads):
        yield from results


def read_joined(
    data: object, sides: Sides, steps: Steps | None, options: Options, memory: int
) -> Reading:
    from fastroc.inputs.selecting import joining

    if not sides.ids:
        tables = (data, sides.own), (options.join, sides.other)
        streams = (numbered_parts(*each, options, memory // 2) for each in tables)
        return Reading(tasks_of(itertools.starmap(sides.combined, _side_by_side(*streams))))
    own = tables_with_ids(data, sides.own, sides.ids, options, memory)
    other = tables_with_ids(options.join, sides.other, sides.ids, options, memory)
    rows = joining.joined(own, other, sides, memory // 2, options)
    return Reading(tasks_of(joining.with_partners(rows, sides, steps, options)))


def numbered_parts(data: object, needed: Needed, options: Options, memory: int) -> Iterator[Part]:
    """The parts of a table whose rows are paired by their numbers."""
    return _each_part(data, needed._replace(by_number=True), options, memory, lambda part: part)


def _is_blank(part: Part) -> bool:
    return all(as_arrow(c, "").null_count == part.rows for c in part.numbers + part.categories)


def _side_by_side(own: Iterator[Part], other: Iterator[Part]) -> Iterator[tuple[Part, Part]]:
    """Equally long parts of two tables, whose rows are paired by their numbers."""
    done, ours, theirs = 0, next(own, None), next(other, None)
    while ours is not None and theirs is not None:
        rows = min(ours.rows, theirs.rows)
        yield sliced(ours, 0, rows), sliced(theirs, 0, rows)
        ours = sliced(ours, rows, ours.rows) if ours.rows > rows else next(own, None)
        theirs = sliced(theirs, rows, theirs.rows) if theirs.rows > rows else next(other, None)
        done += rows
    # Blank lines at the end of just one file are no rows.
    in_data, joined = (
        done
        + sum(p.rows for p in itertools.chain([first] if first else [], rest) if not _is_blank(p))
        for first, rest in ((ours, own), (theirs, other))
    )
    if in_data != joined:
        raise InputError(
            f"the data has {in_data:,} rows and the table of ",
            Option("join"),
            f" has {joined:,}, so they cannot be paired by row number: check for a header in just "
            "one of them, or for a file that was cut short",
        )
