"""A file's bytes from start to end, decompressed, with a look ahead that works on pipes."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from fastroc.inputs.files.file import File
from fastroc.inputs.files.opening.pipes import open_pipe

_CODECS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d(1AY&SY|\x17rE8P)": "bz2",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"\x04\x22\x4d\x18": "lz4",
    rb"\xfd7zXZ\x00": "xz",
}


class Stream:
    closed = False  # pyarrow asks

    def __init__(self, source: Any, stored: Stream | None = None, packed_share: float = 1) -> None:
        """`packed_share` is the bytes on disk for each byte of the source."""
        self._source, self._packed_share = source, packed_share
        self._stored = stored or self
        self._ahead = b""
        self._unreported = 0
        self.compressed = stored is not None
        self.tail = b""  # the last few bytes read

    def peek(self, size: int) -> bytes:
        if len(self._ahead) < size:
            self._ahead += self._take(size - len(self._ahead))
        return self._ahead[:size]

    def read(self, size: int) -> bytes:
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        if len(data) < size:
            data += self._take(size - len(data))
        self._unreported += len(data)
        self.tail = (self.tail + data[-8:])[-8:]
        return data

    def _take(self, size: int) -> bytes:
        # One `read` would go on waiting for a quiet pipe after Ctrl-C.
        pieces = []
        while size and (piece := self._source.read1(size)):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def progress(self) -> int:
        """The stored bytes read since the last call."""
        count, self._stored._unreported = self._stored._unreported, 0
        return int(count * self._stored._packed_share)

    def close(self) -> None:
        """Nothing to do: `open_stream` closes the source."""


@contextlib.contextmanager
def open_stream(file: File, only_looking: bool = False) -> Iterator[Stream]:
    """After `only_looking`, a pipe gives the same bytes again."""
    opened: contextlib.AbstractContextManager[Any]
    if file.size is None:
        opened = open_pipe(file, only_looking)
    elif file.filesystem is None and file.content is None:
        opened = open(file.path, "rb")  # noqa: SIM115
    else:
        opened = contextlib.closing(file.open())
    with opened as source, decompressed(Stream(source), file.path) as stream:
        yield stream


@contextlib.contextmanager
def decompressed(stored: Stream, path: str) -> Iterator[Stream]:
    import pyarrow as pa

    codec = next((c for magic, c in _CODECS.items() if re.match(magic, stored.peek(10))), None)
    if path.endswith(".br"):  # Brotli has no signature
        codec = "brotli"
    if codec is None:
        yield stored
    elif codec == "xz":
        from fastroc.inputs.files.opening.xz import Xz

        yield Stream(Xz(stored.read), stored)
    else:
        with pa.CompressedInputStream(pa.PythonFile(stored, mode="r"), codec) as plain:
            yield Stream(plain, stored)
