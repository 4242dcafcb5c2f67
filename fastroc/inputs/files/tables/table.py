"""What a table's log says."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import TableScan


class Table(NamedTuple):
    # The live files' paths, each with the columns that the log gives it.
    files: dict[str, dict[str, str | None]]
    scan: TableScan | None = None  # given where the files alone would give other rows
    not_whole: str | None = None  # why its files must not be read all together
    schema: Any = None  # Arrow's, if the log says what the files' columns are


@contextlib.contextmanager
def table_faults(name: str, kind: str) -> Iterator[None]:
    """The tables' libraries raise errors of many kinds, with no common base."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        sign = " ".join(str(error).split())[:300]
        raise InputError(f"cannot read the {kind} {name}: {sign}") from error
