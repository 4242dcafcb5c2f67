"""Open a file and choose its reader. Each is imported on demand, since they are slow to load."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from fastroc.core.errors import InputError
from fastroc.inputs.files.budget import ReadPlan
from fastroc.inputs.files.csv.options import CsvOptions
from fastroc.inputs.files.file import File
from fastroc.inputs.files.formats import HEAD_BYTES, format_of
from fastroc.inputs.files.opening.stream import Stream, open_stream
from fastroc.inputs.parts import Wanted


class Request(NamedTuple):
    wanted: Wanted
    memory: int
    csv: CsvOptions


@contextlib.contextmanager
def open_plan(file: File, request: Request, only_looking: bool) -> Iterator[ReadPlan | None]:
    """None stands for an empty file, such as Spark writes."""
    if file.scan:
        from fastroc.inputs.files.readers import table_scan

        yield table_scan.plan(file, file.scan, request.wanted, request.memory)
        return
    with contextlib.ExitStack() as held:
        yield _plan(file, held.enter_context(open_stream(file, only_looking)), request, held)


def _plan(
    file: File, stream: Stream, request: Request, held: contextlib.ExitStack
) -> ReadPlan | None:
    wanted, memory, options = request
    kind = format_of(file, stream.peek(HEAD_BYTES))
    if kind in ("parquet", "zip") and stream.compressed:
        what = "Parquet" if kind == "parquet" else "a zip archive or a spreadsheet"
        raise InputError(f"{file.name} is {what} inside an archive: unpack it first")
    if kind == "parquet":
        from fastroc.inputs.files.readers import parquet

        return parquet.plan(file, wanted, memory)
    if kind == "ipc":
        from fastroc.inputs.files.readers import ipc

        return ipc.plan(file, stream, wanted, memory)
    if kind == "npy":
        from fastroc.inputs.files.readers import numpy_files

        return numpy_files.plan_of_npy(file, stream, wanted, memory, held)
    if kind == "zip":
        return _plan_of_zip(file, request, held)
    from fastroc.inputs.files.text import Text

    text = Text(file, stream, memory, options.encoding)
    if text.empty:
        return None
    if text.is_json:
        from fastroc.inputs.files.json import rows as json_rows

        return json_rows.plan(text, wanted, options.missing)
    from fastroc.inputs.files.csv import rows as csv_rows

    return csv_rows.plan(text, wanted, options)


def _plan_of_zip(file: File, request: Request, held: contextlib.ExitStack) -> ReadPlan | None:
    from fastroc.inputs.files.opening import archive

    wanted, memory, options = request
    opened = held.enter_context(archive.Archive(file))
    if opened.is_workbook:
        from fastroc.inputs.files.readers import workbook

        return workbook.plan(opened, wanted, memory, options, held)
    if opened.is_npz:
        from fastroc.inputs.files.readers import numpy_files

        return numpy_files.plan_of_npz(opened, wanted, memory)
    return _plan(*held.enter_context(opened.only_table(memory)), request, held)
