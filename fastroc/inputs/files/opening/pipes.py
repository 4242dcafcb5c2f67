"""Pipes, whose start can be looked at for its column names without losing its rows."""

from __future__ import annotations

import contextlib
import os
import sys
from collections import deque
from collections.abc import Hashable, Iterator
from typing import Any

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import STDIN, File


class _Pipe:
    """Gives again what an earlier look took."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.unread: deque[bytes] = deque()
        self.taken: list[bytes] | None = None  # kept during a look

    def read1(self, size: int) -> bytes:
        data: bytes = self.unread.popleft() if self.unread else self.source.read1(size)
        if len(data) > size:
            self.unread.appendleft(data[size:])
            data = data[:size]
        if data and self.taken is not None:
            self.taken.append(data)
        return data


# A caller names a pipe only by its path, so one that was looked at waits here to be read.
_looked_at: dict[Hashable, _Pipe] = {}


@contextlib.contextmanager
def open_pipe(file: File, only_looking: bool) -> Iterator[_Pipe]:
    is_stdin = file.path == STDIN
    if is_stdin and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    key = sys.stdin.buffer if is_stdin else (file.path, os.stat(file.path).st_ino)
    pipe = _looked_at.pop(key, None) or _Pipe(key if is_stdin else open(file.path, "rb"))  # noqa: SIM115
    pipe.taken = [] if only_looking else None
    try:
        yield pipe
    finally:
        if pipe.taken is not None:
            pipe.unread.extendleft(reversed(pipe.taken))
            _looked_at[key] = pipe
        elif not is_stdin:
            pipe.source.close()
