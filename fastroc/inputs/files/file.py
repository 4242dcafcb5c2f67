"""One file to read, and the one place where a failed read becomes an InputError."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fastroc.core.errors import InputError

STDIN = "-"


@dataclass(frozen=True)
class File:
    name: str  # for messages
    path: str
    size: int | None  # None for a pipe, which can be read only once
    filesystem: Any = None  # a pyarrow filesystem, for a file named by a URI
    folders: Mapping[str, str | None] = field(default_factory=dict)  # its key=value folders

    def open(self) -> Any:
        """A pyarrow random-access file."""
        import pyarrow as pa

        if self.size is None:
            raise InputError(f"{self.name} is a pipe, but this format needs a file: save it first")
        with self.faults():
            if self.filesystem is None:
                return pa.OSFile(self.path)
            return self.filesystem.open_input_file(self.path)

    def open_once(self) -> contextlib.AbstractContextManager[Any]:
        """Something to `read` from start to end, which a pipe allows too."""
        if self.path == STDIN and self.size is None:
            return contextlib.nullcontext(sys.stdin.buffer)
        if self.filesystem is None:
            return open(self.path, "rb")
        return contextlib.closing(self.open())

    @contextlib.contextmanager
    def faults(self) -> Iterator[None]:
        """Name this file in any failure to read it."""
        import pyarrow as pa

        try:
            yield
        except (OSError, EOFError, UnicodeError, pa.ArrowException) as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"cannot read {self.name}: {error.strerror}") from error
            raise self.damaged(str(error).strip().partition("\n")[0][:200]) from error

    def damaged(self, sign: str) -> InputError:
        return InputError(f"{self.name} is truncated or corrupt ({sign}): write or copy it again")
