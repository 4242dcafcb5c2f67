"""One pass over many files: open each in turn, and share the memory among the threads."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Generator, Iterator

from fastroc.core.errors import InputError
from fastroc.inputs.files.budget import MIB, Plan, Task, share_out
from fastroc.inputs.files.csv.options import CsvOptions, checked_options
from fastroc.inputs.files.file import File
from fastroc.inputs.files.formats import format_of
from fastroc.inputs.files.listing import Paths, list_files
from fastroc.inputs.files.names import folded, shown
from fastroc.inputs.files.stream import Stream, open_stream
from fastroc.inputs.parts import Reading, ReadLimits, Wanted

# Below both, threads would cost more than they save.
_SMALL_BYTES = 2 * MIB
_SMALL_ROWS = 1 << 18
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*["}]')


def read_files(data: Paths, wanted: Wanted, limits: ReadLimits) -> Reading:
    """Read the wanted columns of every file that `data` names."""
    options = checked_options(limits.csv)
    files = list_files(data)
    plans = _plans(files, wanted, limits, options)
    # The first file is opened now: a wrong name fails early, and it sizes the tasks.
    first = next(plans, None)
    if first is None:
        others = " and so are the other files" if len(files) > 1 else ""
        raise InputError(f"{files[0].name} is empty{others}")
    piped = any(file.size is None for file in files)
    size = None if piped else sum(file.size or 0 for file in files)
    small = size is not None and size < _SMALL_BYTES and (first[1].rows or 0) < _SMALL_ROWS
    threads, allowance = share_out(limits.memory, 1 if small else limits.threads, first[1])

    def tasks() -> Iterator[Task]:
        with contextlib.closing(plans):
            for file, plan in itertools.chain([first], plans):
                with file.faults():
                    yield from plan.tasks(allowance)

    return Reading(tasks(), threads, first[1].rows if len(files) == 1 else None, size)


def _plans(
    files: list[File], wanted: Wanted, limits: ReadLimits, options: CsvOptions
) -> Generator[tuple[File, Plan], None, None]:
    """A plan for each file that is not empty. The file stays open until the next is asked for."""
    seen: dict[int, str] = {}
    for file in files:
        with file.faults(), open_stream(file) as stream:
            if plan := _plan(file, stream, wanted, limits, options):
                for i, name in plan.by_position.items():
                    if folded(seen.setdefault(i, name)) != folded(name):
                        raise InputError(
                            f"column {i} is {shown(name)} in {file.name}, but {shown(seen[i])} in "
                            "an earlier file: give names, not positions"
                        )
                yield file, plan


def _plan(
    file: File, stream: Stream, wanted: Wanted, limits: ReadLimits, options: CsvOptions
) -> Plan | None:
    # Each reader is imported on demand, since pyarrow's parts are slow to load.
    kind = format_of(file, stream.peek(16))
    if kind == "parquet":
        from fastroc.inputs.files.readers import parquet

        if stream.compressed:
            raise InputError(f"{file.name} is Parquet inside an archive: unpack it first")
        return parquet.plan(file, wanted, limits)
    if kind == "ipc":
        from fastroc.inputs.files.readers import ipc

        return ipc.plan(file, stream, wanted, limits)
    from fastroc.inputs.files.text import Text

    text = Text(file, stream, limits.memory, options.encoding)
    if text.empty:
        return None  # Spark writes such parts
    if _JSON.match(text.head) or file.path.endswith((".jsonl", ".ndjson")):
        from fastroc.inputs.files.readers import json_lines

        return json_lines.plan(text, wanted)
    from fastroc.inputs.files.csv import rows as csv_rows

    return csv_rows.plan(text, wanted, options)
