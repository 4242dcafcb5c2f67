"""xz, which pyarrow lacks. `lzma.LZMAFile` would stop silently at a damaged later stream."""

from __future__ import annotations

import lzma
from collections.abc import Callable

_READ_BYTES = 1 << 16


class Xz:
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self._decoder = read, lzma.LZMADecompressor(lzma.FORMAT_XZ)

    def read1(self, size: int) -> bytes:
        while True:
            packed = b""
            if self._decoder.eof:
                packed = self._decoder.unused_data
                while not (packed := packed.lstrip(b"\0")):  # streams may be padded
                    if not (packed := self._read(_READ_BYTES)):
                        return b""
                self._decoder = lzma.LZMADecompressor(lzma.FORMAT_XZ)
            elif self._decoder.needs_input and not (packed := self._read(_READ_BYTES)):
                raise EOFError("it ends inside a compressed stream")
            try:
                if data := self._decoder.decompress(packed, size):
                    return data
            except lzma.LZMAError as error:
                raise OSError(str(error)) from error
