"""Arrow IPC files and streams, and Feather.

A local file is mapped, so that a batch of any size can be copied out a part at a time.
Mapped pages count as resident memory, so they are given back as the reading goes.
"""

from __future__ import annotations

import functools
import mmap
import struct
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from fastroc.core.errors import InputError
from fastroc.inputs.files.budget import MIB, ReadPlan, Task, memory_for, part_rows, value_bytes
from fastroc.inputs.files.file import File
from fastroc.inputs.files.formats import IPC_FILE, IPC_STREAM
from fastroc.inputs.files.opening.stream import Stream
from fastroc.inputs.files.readers.ipc_headers import largest_compressed_batch
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.parts import Wanted

_END_OF_STREAM = IPC_STREAM + bytes(4)
# The usual batch of 64k rows is let through under any limit.
_SMALL_BATCH = 4 * MIB


def plan(file: File, stream: Stream, wanted: Wanted, memory: int) -> ReadPlan:
    reader = _Reader(file, stream, wanted, memory)
    return ReadPlan(reader.tasks, 2 * reader.part_rows * reader.row_bytes, reader.selection)


class _Reader:
    def __init__(self, file: File, stream: Stream, wanted: Wanted, memory: int) -> None:
        self.file, self.stream, self.memory = file, stream, memory
        self.has_footer = stream.peek(len(IPC_FILE)) == IPC_FILE
        self.open: Callable[..., Any] = pa.ipc.open_file if self.has_footer else pa.ipc.open_stream
        if self.has_footer and stream.compressed:
            raise InputError(f"{file.name} is an Arrow file inside an archive: unpack it first")
        self.map = None
        if file.is_local and file.size and not stream.compressed:
            with open(file.path, "rb") as handle:
                self.map = mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ)
            self.source = pa.BufferReader(self.map)
        else:
            self.source = file.open() if self.has_footer else pa.PythonFile(stream, mode="r")
        self.whole = self.open(self.source, options=pa.ipc.IpcReadOptions(use_threads=False))
        self.selection = Selection.of_schema(file, self.whole.schema, wanted)
        self.row_bytes = sum(
            value_bytes(self.whole.schema.field(i).type) for i in self.selection.stored
        )
        self.part_rows = part_rows(memory, self.row_bytes + self.selection.given_bytes)

    def tasks(self, allowance: int) -> Iterator[Task]:
        row, left = 0, self.file.size or 0
        for columns in self._even_pieces():
            # The rows to come are unknown, so progress is estimated from the bytes copied.
            copied = sum(column.nbytes for column in columns)
            progress = min(left, copied * len(self.whole.schema) // len(columns))
            yield functools.partial(list, [self.selection.stored_part(columns, row, progress)])
            row, left = row + len(columns[0]), left - progress

    def _even_pieces(self) -> Iterator[list[pa.Array]]:
        """Large batches cut and small ones joined."""
        pieces: list[list[pa.Array]] = []
        rows = held = 0
        for columns in self._batches():
            for column in columns:
                column.validate()
            step = self._rows_at_a_time(columns)
            for start in range(0, len(columns[0]), step):
                piece = [column.slice(start, step) for column in columns]
                for column in piece:
                    column.validate(full=True)  # nothing else checks a damaged offset or code
                pieces.append(
                    [pa.concat_arrays([column]) for column in self.selection.picked(piece)]
                )
                rows += len(piece[0])
                held += sum(column.nbytes for column in pieces[-1])
                self._unmap_pages()
                if 2 * rows >= self.part_rows or held > self.memory // 16 or len(pieces) == 256:
                    yield _joined(pieces)
                    pieces, rows, held = [], 0, 0
            columns = piece = column = []  # free this batch before the next is read
        if pieces:
            yield _joined(pieces)

    def _rows_at_a_time(self, columns: list[pa.Array]) -> int:
        if not self.selection.paths:
            return self.part_rows
        # Only now is it known how long the lists are.
        row_bytes = sum(column.nbytes for column in columns) // max(1, len(columns[0]))
        return min(self.part_rows, part_rows(self.memory, row_bytes + 1))

    def _batches(self) -> Iterator[list[pa.Array]]:
        reader, picked = self.whole, self.selection.stored
        packed_rows = self._largest_compressed_batch()
        self._check_fits(packed_rows * self.row_bytes)
        # Leaving columns out makes pyarrow copy the rest, which plain mapped batches don't need.
        if packed_rows or (self.has_footer and self.map is None):
            options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=picked)
            self.source.seek(0)
            reader, picked = self.open(self.source, options=options), list(range(len(picked)))

        def pick(batch: pa.RecordBatch) -> list[pa.Array]:
            if self.map is None:
                self._check_fits(batch.get_total_buffer_size())
            return [batch.column(i) for i in picked]

        if self.has_footer:
            yield from map(pick, map(reader.get_batch, range(reader.num_record_batches)))
            return
        yield from map(pick, reader)
        tail = self.stream.tail if self.map is None else self.map[-len(_END_OF_STREAM) :]
        if tail != _END_OF_STREAM or self.source.read(1):
            raise self.file.damaged("the Arrow stream does not finish with its end marker")

    def _largest_compressed_batch(self) -> int:
        if self.map is None:
            return 0
        try:
            return largest_compressed_batch(pa.py_buffer(self.map), self._unmap_pages)
        except (struct.error, IndexError, ValueError) as error:
            raise self.file.damaged("a batch's header cannot be read") from error

    def _check_fits(self, size: int) -> None:
        if size > max(_SMALL_BATCH, self.memory * 3 // 4):
            raise InputError(
                f"{self.file.name} has a batch of {size / MIB:,.0f} MiB that can only be read "
                "whole: write it in smaller batches, or allow more with ",
                memory_for(size * 4 // 3),
            )

    def _unmap_pages(self) -> None:
        if self.map is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.map.madvise(mmap.MADV_DONTNEED)


def _joined(pieces: list[list[pa.Array]]) -> list[pa.Array]:
    return pieces[0] if len(pieces) == 1 else list(map(pa.concat_arrays, zip(*pieces, strict=True)))
