"""One pass over many files: open each in turn, and share the memory among the threads."""

from __future__ import annotations

import contextlib
import itertools
import warnings
from collections.abc import Generator, Iterator, Sequence

from fastroc.core.errors import InputError
from fastroc.execution.threads import thread_count
from fastroc.inputs import nested
from fastroc.inputs.files.budget import MIB, ReadPlan, Task, share_out
from fastroc.inputs.files.csv.options import checked_options
from fastroc.inputs.files.file import File
from fastroc.inputs.files.finding.class_files import Paths
from fastroc.inputs.files.finding.listing import list_files, survey
from fastroc.inputs.files.finding.skipping import SkippedFileWarning
from fastroc.inputs.files.names import Whole, folded, shown
from fastroc.inputs.files.readers.choice import Request, open_plan
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.parts import Name, Reading, ReadLimits, Wanted

# Below both, threads would cost more than they save.
_SMALL_BYTES = 2 * MIB
_SMALL_ROWS = 1 << 18
_MOST_NAMED = 5

_Plans = Generator[tuple[File, ReadPlan], None, None]


def read_files(data: Paths, wanted: Wanted, limits: ReadLimits) -> Reading:
    """Read the wanted columns of every file that `data` names."""
    files, skipped = survey(data)
    if skipped:
        _warn_of(skipped)
    plans = _plans(files, wanted, limits)
    # The first file is opened now: a wrong name fails early, and it sizes the tasks.
    first = _first(plans, files)
    unsized = any(file.size is None or file.scan for file in files)
    size = None if unsized else sum(file.size or 0 for file in files)
    small = size is not None and size < _SMALL_BYTES and (first[1].rows or 0) < _SMALL_ROWS
    usable = 1 if small else thread_count(limits.threads)
    threads, allowance = share_out(limits.memory, usable, first[1])

    def tasks() -> Iterator[Task]:
        with contextlib.closing(plans):
            for file, plan in itertools.chain([first], plans):
                with file.faults():
                    yield from plan.tasks(allowance)

    return Reading(tasks(), threads, first[1].rows if len(files) == 1 else None, size)


def column_names(data: Paths, known: Sequence[Name], limits: ReadLimits) -> list[str]:
    """The first file's columns in order, then its folders'. A pipe loses no rows to this.

    `known` are names that surely are columns, which help to find the header of a text file.
    """
    return _first_selection(data, known, limits).all_names


def nested_names(data: Paths, known: Sequence[Name], limits: ReadLimits) -> list[str]:
    """Those of the columns that the first file declares as lists or structs."""
    return _first_selection(data, known, limits).nested


def _first_selection(data: Paths, known: Sequence[Name], limits: ReadLimits) -> Selection:
    files, wanted = list_files(data), Wanted((), tuple(map(Whole, known)), False)
    with contextlib.closing(_plans(files, wanted, limits, only_looking=True)) as plans:
        return _first(plans, files)[1].selection


def item_count(data: Paths, name: Name, limits: ReadLimits) -> int | None:
    """How many items each row of a list column has, or None if it is another kind of column."""
    files, wanted = list_files(data), Wanted((), (Whole(name),), False)
    with contextlib.closing(_plans(files, wanted, limits, only_looking=True)) as plans:
        for file, plan in plans:
            with file.faults():
                for part in (part for task in plan.tasks(0) for part in task()):
                    column = part.categories[0]
                    if not hasattr(column, "type") or not nested.is_list(column.type):
                        return None
                    if len(counts := nested.lengths(column)) > 1:
                        raise InputError(
                            f"{file.name}: column {name!r} has rows of {min(counts)} and of "
                            f"{max(counts)} items: give every row one for each class"
                        )
                    if counts:
                        return counts.pop()
    return None


def _first(plans: _Plans, files: list[File]) -> tuple[File, ReadPlan]:
    first = next(plans, None)
    if first is None:
        others = " and so are the other files" if len(files) > 1 else ""
        raise InputError(f"{files[0].name} is empty{others}")
    return first


def _plans(
    files: list[File], wanted: Wanted, limits: ReadLimits, only_looking: bool = False
) -> _Plans:
    """A plan for each file that is not empty. The file stays open until the next is asked for."""
    request = Request(wanted, limits.memory, checked_options(limits.csv))
    seen: dict[tuple[int, bool | None], str] = {}
    for file in files:
        with file.faults(), open_plan(file, request, only_looking) as plan:
            if plan is None:
                continue
            for i, name in plan.selection.by_position.items():
                earlier = seen.setdefault((i, file.positive), name)
                if folded(earlier) != folded(name):
                    raise InputError(
                        f"column {i} is {shown(name)} in {file.name}, but {shown(earlier)} in "
                        "an earlier file: give names, not positions"
                    )
            yield file, plan


def _warn_of(skipped: list[str]) -> None:
    names = ", ".join(skipped[:_MOST_NAMED])
    if len(skipped) > _MOST_NAMED:
        names += f" and {len(skipped) - _MOST_NAMED:,} more"
    warnings.warn(
        f"skipped {names}: such names usually hold no rows, but this looks like data. "
        "To read it, rename it or name it as an input",
        SkippedFileWarning,
        stacklevel=3,
    )
