"""Excel workbooks. A sheet is spelled out as CSV, which gives it titles, blanks and comments."""

from __future__ import annotations

import contextlib
import csv
import dataclasses
import functools
import io
import warnings
from collections.abc import Iterator
from typing import Any

from fastroc.core.errors import InputError, Option
from fastroc.inputs.files.budget import MIB, ReadPlan, Task, longest_line, memory_for
from fastroc.inputs.files.csv import rows as csv_rows
from fastroc.inputs.files.csv.options import CsvOptions
from fastroc.inputs.files.file import File, optional_library
from fastroc.inputs.files.names import NoSuchColumn, named, shown
from fastroc.inputs.files.opening.archive import Archive
from fastroc.inputs.files.opening.stream import Stream
from fastroc.inputs.files.readers.sheet_xml import UNCOMPUTED, Package
from fastroc.inputs.files.text import Text
from fastroc.inputs.parts import Wanted

_MOST_ROWS = 1 << 20  # Excel's own limit
_LARGEST_SHEET = 4096 * MIB
_HEAD_ROWS = 200
_BLOCK_BYTES = 1 << 14
# openpyxl holds these parts whole, at several times their size.
_HELD_PARTS = "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml"
_GROWTH = 4


def plan(
    archive: Archive, wanted: Wanted, memory: int, options: CsvOptions, held: contextlib.ExitStack
) -> ReadPlan | None:
    file = archive.file
    _require_room(archive, memory)
    openpyxl = optional_library("openpyxl", "xlsx", f"{file.name} is an Excel workbook")
    source = held.enter_context(file.open())
    with _faults(file):
        reader = openpyxl.reader.excel.ExcelReader(
            source, read_only=True, data_only=True, keep_links=False
        )
        reader.archive = Package(source, file.name, longest_line(memory))
        try:
            reader.read()
        except ValueError as error:  # openpyxl wraps each one, also our own refusals
            raise (error.__cause__ or error) from None
    book = reader.wb
    held.callback(book.close)

    def plan_of(sheet: Any) -> ReadPlan | None:
        shown_as = dataclasses.replace(file, name=f"{file.name}, sheet {shown(sheet.title)}")
        lines = _SheetAsCsv(shown_as, sheet)
        text = Text(shown_as, Stream(lines, packed_share=0), memory, "utf-8")
        if text.empty:
            return None
        found = csv_rows.plan(text, wanted, options._replace(delimiter=","))
        return found._replace(tasks=functools.partial(lines.with_values, found))

    titles = [sheet.title for sheet in book.worksheets]
    if options.sheet is not None:
        if not (found := named(options.sheet, titles)):
            raise InputError(
                Option("sheet", options.sheet),
                f" is not in {file.name}: its sheets are {', '.join(map(shown, titles))}",
            )
        return plan_of(book.worksheets[found[0]])
    plans, errors = {}, []
    for sheet in book.worksheets:
        try:
            if sheet.sheet_state == "visible" and (fitting := plan_of(sheet)):
                plans[sheet.title] = fitting
        except NoSuchColumn as error:
            errors.append(error)
    if len(plans) > 1:
        raise InputError(
            f"in {file.name} the sheets {', '.join(map(shown, plans))} could all be meant: "
            "choose one with the CSV option ",
            Option("sheet", next(iter(plans))),
        )
    if errors and not plans:
        raise errors[0]
    return next(iter(plans.values()), None)


def _require_room(archive: Archive, memory: int) -> None:
    name = archive.file.name
    if any(info.file_size > _LARGEST_SHEET for info in archive.members):
        raise InputError(f"{name} has a part past the limit of 4 GiB: save the rows as CSV")
    needed = _GROWTH * sum(i.file_size for i in archive.members if i.filename in _HELD_PARTS)
    if needed > max(8 * MIB, memory):
        raise InputError(
            f"the texts and styles of {name} take {needed // MIB:,} MiB, and can only be read "
            "whole: save it as CSV, or allow more with ",
            memory_for(needed),
        )


@contextlib.contextmanager
def _faults(file: File) -> Iterator[None]:
    """On a damaged workbook openpyxl raises whatever its parsers do."""
    with file.faults(Exception), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it would not save
        yield


class _SheetAsCsv:
    """One line for each row, so that a line's number is its row's."""

    def __init__(self, file: File, sheet: Any) -> None:
        self._file, self._unread, self._count = file, b"", 0
        self._uncomputed: dict[int, int] = {}  # by column, the last row with such a formula
        sheet.reset_dimensions()  # some programs declare too few rows
        with _faults(file):
            head = sheet.iter_rows(max_row=_HEAD_ROWS, values_only=True)
            filled = (i for row in head for i, value in enumerate(row, 1) if value is not None)
            width = max(filled, default=0)
        self._rows = sheet.iter_rows(max_col=width, values_only=True) if width else iter(())

    def with_values(self, plan: ReadPlan, allowance: int) -> Iterator[Task]:
        """The plan's tasks, unless a column that it reads has a formula with no result."""
        for task in plan.tasks(allowance):
            for column in self._uncomputed.keys() & set(plan.selection.stored):
                raise InputError(
                    f"{self._file.name}, row {self._uncomputed[column]}: column "
                    f"{plan.selection.title(column)!r} holds a formula with no saved result: open "
                    "the workbook in a spreadsheet, recalculate and save it, or write values"
                )
            yield task

    def read1(self, size: int) -> bytes:
        if not self._unread:
            writer = csv.writer(text := io.StringIO(), lineterminator="\n")
            with _faults(self._file):
                while text.tell() < _BLOCK_BYTES and (row := next(self._rows, None)) is not None:
                    self._count += 1
                    writer.writerow(map(_spelled, self._noted(row) if UNCOMPUTED in row else row))
            if self._count > _MOST_ROWS:
                raise self._file.damaged(f"it has over {_MOST_ROWS:,} rows, which Excel has not")
            self._unread = text.getvalue().encode(errors="replace")
        data, self._unread = self._unread[:size], self._unread[size:]
        return data

    def _noted(self, row: tuple[object, ...]) -> list[object]:
        """A number stands in for each such formula, so that its row still looks like data."""
        self._uncomputed |= {i: self._count for i, value in enumerate(row) if value == UNCOMPUTED}
        return [0 if value == UNCOMPUTED else value for value in row]


def _spelled(value: object) -> object:
    return value.replace("\n", " ").replace("\r", " ") if isinstance(value, str) else value
