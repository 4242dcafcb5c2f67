"""One file to read, and the one place where a failed read becomes an InputError."""

from __future__ import annotations

import contextlib
import importlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple

from fastroc.core.errors import InputError

STDIN = "-"

# pyarrow raises a bare OSError for these too, though the file may be whole.
_NOT_REACHED = re.compile(r"AWS Error|google::cloud|Azure|HDFS")
_NOT_SUPPORTED = re.compile(r"not (yet )?(implemented|supported|built)|unsupported", re.IGNORECASE)


class TableScan(NamedTuple):
    """A table whose rows only its own library can work out."""

    schema: Any  # Arrow's
    batches: Callable[[list[str], int], Iterator[Any]]  # takes column names, and bytes to stay in


@dataclass(frozen=True)
class File:
    name: str  # for messages
    path: str
    size: int | None  # None for a pipe, which can be read only once
    filesystem: Any = None  # a pyarrow filesystem, for a file named by a URI
    # Columns with one value for the whole file, such as its key=value folders.
    folders: Mapping[str, str | None] = field(default_factory=dict)
    positive: bool | None = None  # the class of all its rows, if it is a file of one class
    scan: TableScan | None = None  # if this stands for a whole table
    table_schema: Any = None  # Arrow's, of the table that this is one file of
    content: Any = None  # an Arrow buffer, for a file that was unpacked into memory

    @property
    def is_local(self) -> bool:
        on_disk = self.filesystem is None or self.filesystem.type_name == "local"
        return on_disk and self.content is None

    def open(self) -> Any:
        """A pyarrow random-access file."""
        import pyarrow as pa

        if self.content is not None:
            return pa.BufferReader(self.content)
        if self.size is None:
            raise InputError(f"{self.name} is a pipe, but this format needs a file: save it first")
        with self.faults():
            if self.filesystem is None:
                return pa.OSFile(self.path)
            return self.filesystem.open_input_file(self.path)

    @contextlib.contextmanager
    def faults(self, *signs_of_damage: type[Exception]) -> Iterator[None]:
        """Name this file in any failure to read it."""
        import pyarrow as pa

        try:
            yield
        except (InputError, MemoryError):
            raise
        except (OSError, EOFError, UnicodeError, pa.ArrowException, *signs_of_damage) as error:
            sign = str(error).strip().partition("\n")[0][:200]
            if isinstance(error, OSError) and (error.errno or _NOT_REACHED.search(sign)):
                raise InputError(f"cannot read {self.name}: {error.strerror or sign}") from error
            if isinstance(error, NotImplementedError) or _NOT_SUPPORTED.search(sign):
                raise InputError(
                    f"{self.name} uses something that cannot be read here ({sign}): "
                    "write it again without that, or as Parquet"
                ) from error
            raise self.damaged(sign) from error

    def damaged(self, sign: str) -> InputError:
        return InputError(f"{self.name} is truncated or corrupt ({sign}): write or copy it again")


def optional_library(module: str, extra: str, needed_because: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{needed_because}, which needs the {module.partition('.')[0]} package: "
            f"install that, or fastroc's extra {extra!r}"
        ) from error
