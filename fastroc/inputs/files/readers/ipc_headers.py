"""The size of an Arrow IPC batch before it is unpacked, which pyarrow does not tell.

The slots are those of File.fbs and Message.fbs in the Arrow format.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from fastroc.inputs.files.formats import IPC_FILE


def largest_compressed_batch(data: object, release: Callable[[], None]) -> int:
    """The rows in the largest compressed batch of a whole file or stream; 0 if none is."""
    most = 0
    for message in _messages(data):
        release()  # each look at a mapped file brings in pages
        if message.type == "record batch":
            header = message.metadata.to_pybytes()
            batch = _follow(header, _slot(header, _follow(header, 0), 2))
            length = _slot(header, batch, 0)
            if not _slot(header, batch, 3):
                break  # writers compress all batches or none
            most = max(most, _read("<q", header, length) if length else 0)
    return most


def _messages(data: Any) -> Iterator[Any]:
    if data[: len(IPC_FILE)].to_pybytes() != IPC_FILE:
        yield from pa.ipc.MessageReader.open_stream(data)
        return
    end = len(data) - len(IPC_FILE) - 4
    footer = data[end - _read("<i", data, end) : end].to_pybytes()
    if slot := _slot(footer, _follow(footer, 0), 3):
        blocks = _follow(footer, slot)
        for i in range(_read("<I", footer, blocks)):
            yield pa.ipc.read_message(data[_read("<q", footer, blocks + 4 + 24 * i) :])


def _read(layout: str, data: Any, at: int) -> int:
    return int(struct.unpack_from(layout, data, at)[0])


def _follow(data: bytes, at: int) -> int:
    return at + _read("<I", data, at)


def _slot(data: bytes, table: int, index: int) -> int:
    """Where a flatbuffer table keeps a field, or 0 if it is absent."""
    slots, entry = table - _read("<i", data, table), 4 + 2 * index
    offset = _read("<H", data, slots + entry) if entry < _read("<H", data, slots) else 0
    return table + offset if offset else 0
