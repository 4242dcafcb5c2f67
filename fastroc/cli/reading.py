"""The flags that say how to read files, whatever the columns are."""

from __future__ import annotations

import csv
import dataclasses
from pathlib import Path
from typing import Annotated, Any, Literal

from fastroc.cli.flags import FILES, RESOURCES, ROWS, flag, switch
from fastroc.core.errors import InputError, Option
from fastroc.core.options import MIB, parse_memory

# --memory bounds the whole process, and Python and numpy take this much before any work.
MEMORY_AT_START = 48 * MIB
LEAST_MEMORY = 320 * MIB


@dataclasses.dataclass(kw_only=True)
class Reading:
    where: Annotated[
        list[str] | None,
        flag(ROWS, "COLUMN=VALUES", "Keep only these rows, as in kind=a,b. Repeat for more."),
    ] = None
    missing: Annotated[
        Literal["raise", "drop"] | None,
        flag(ROWS, "raise|drop", "Stop at a missing value (the default), or leave its row out."),
    ] = None
    delimiter: Annotated[str | None, flag(FILES, "CHARACTER", "What separates the cells.")] = None
    decimal: Annotated[str | None, flag(FILES, "CHARACTER", "The decimal mark.")] = None
    skip_rows: Annotated[int | None, flag(FILES, "N", "Lines above the header.")] = None
    header: Annotated[
        bool | None, switch(FILES, "--header/--no-header", "Whether the columns have names.")
    ] = None
    encoding: Annotated[str | None, flag(FILES, "NAME", "The text encoding, as in cp1250.")] = None
    missing_as: Annotated[
        list[str] | None,
        flag(FILES, "TEXT", "A further spelling of a missing value. Repeat for more."),
    ] = None
    comment: Annotated[
        str | None, flag(FILES, "TEXT", "Lines that start with this are comments.")
    ] = None
    sheet: Annotated[str | None, flag(FILES, "NAME", "The sheet of a workbook.")] = None
    memory: Annotated[
        str | None,
        flag(RESOURCES, "SIZE", "The most the process may hold, as in 512MiB; else about 1GiB."),
    ] = None
    temp_dir: Annotated[
        Path | None, flag(RESOURCES, "FOLDER", "Where to spill past the memory limit.")
    ] = None
    threads: Annotated[int | None, flag(RESOURCES, "N", "The default is all usable cores.")] = None
    progress: Annotated[
        bool,
        switch(RESOURCES, "--progress/--no-progress", "Show a bar for long work, on a terminal."),
    ] = True

    def given(self, *names: str) -> dict[str, Any]:
        return {name: x for name in names if (x := getattr(self, name)) not in (None, [])}

    @property
    def keywords(self) -> dict[str, Any]:
        """The library's shared keywords."""
        keywords = self.given("missing", "temp_dir", "threads", "progress")
        if size := parse_memory(self.memory, LEAST_MEMORY):
            keywords["memory"] = size - MEMORY_AT_START
        keywords["csv"] = self.given(
            "delimiter", "decimal", "skip_rows", "header", "encoding", "comment", "sheet"
        )
        if self.missing_as:
            keywords["csv"]["missing"] = self.missing_as
        if self.where:
            keywords["where"] = _conditions(self.where)
        return keywords


def _conditions(texts: list[str]) -> dict[str, list[str | None]]:
    """Values are separated as in a line of CSV, so quotes keep a comma. None is a missing value."""
    conditions: dict[str, list[str | None]] = {}
    for text in texts:
        column, equals, listed = text.partition("=")
        if not (column and equals) or column[-1] in "!<>" or listed.startswith("="):
            raise InputError(
                Option("where", text), " must be a column, = and the values to keep: split=test"
            )
        try:
            values = next(csv.reader([listed], skipinitialspace=True, strict=True)) or [""]
        except csv.Error:
            raise InputError(Option("where", text), " has a stray quote or line break") from None
        conditions.setdefault(column.strip(), []).extend(value or None for value in values)
    return conditions
