"""Arrays on disk, in a file that the system removes, even after a killed process."""

from __future__ import annotations

import math
import os
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_count_fork)


class SpillFile:
    """Goes when the last array in it does. The room of an array that has gone is used again,
    since the system writes over a page many times faster than it adds one.
    """

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        self.folder, self.owner = folder, os.getpid()
        self._end, self._seeking = 0, threading.Lock()
        self._freed: deque[tuple[int, int]] = deque()  # each one's start and end
        self._holes: list[tuple[int, int]] = []
        try:
            self._file = tempfile.TemporaryFile(prefix="fastroc-", dir=folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        weakref.finalize(self, self._file.close)

    def write(self, array: Array) -> Spilled:
        data, done = np.ascontiguousarray(array).reshape(-1).view(np.uint8), 0
        try:
            with self._seeking:
                start = self._file.seek(self._room_for(len(data)))
                while done < len(data):
                    done += self._file.write(data[done:].data)
        except OSError as error:
            raise self._failure(error) from error
        return Spilled(self, start, array.dtype, array.shape)

    def write_compactly(self, array: Array) -> Spilled | SpilledIntegers:
        if array.dtype.kind == "i" and array.size and 0 <= array.flat[0] < 2**32:
            narrow = np.min_scalar_type(array.max())
            if narrow.itemsize < array.itemsize and array.min() >= 0:
                return SpilledIntegers(self.write(array.astype(narrow)), array.dtype)
        return self.write(array)

    def free(self, start: int, size: int) -> None:
        if size:
            self._freed.append((start, start + size))

    def _room_for(self, size: int) -> int:
        if self._freed:
            holes = sorted(self._holes + [self._freed.pop() for _ in range(len(self._freed))])
            self._holes = holes[:1]
            for start, end in holes[1:]:
                is_next = start == self._holes[-1][1]
                self._holes.append((self._holes.pop()[0] if is_next else start, end))
        for place, (start, end) in enumerate(self._holes):
            if end - start >= size or end == self._end:
                self._holes[place : place + 1] = [(start + size, end)] * (start + size < end)
                break
        else:
            start = self._end
        self._end = max(self._end, start + size)
        return start

    def read(self, offset: int, out: Array) -> None:
        """Fill `out`, which is not empty, with the bytes from `offset` on."""
        data = out.reshape(-1).view(np.uint8).data
        while len(data) and (count := self._read_at(offset, data)):
            offset, data = offset + count, data[count:]
        if len(data):
            raise OSError("a spill file is shorter than what was written to it")

    def _read_at(self, offset: int, data: memoryview) -> int:
        # This leaves alone the file's position, which threads and forked children share.
        if hasattr(os, "preadv"):
            return os.preadv(self._file.fileno(), [data], offset)
        with self._seeking:  # Windows, which does not fork
            self._file.seek(offset)
            return self._file.readinto(data) or 0

    def _failure(self, error: OSError) -> InputError:
        return InputError(
            f"cannot spill to {self.folder or tempfile.gettempdir()}: {error.strerror or error}. "
            "Free some space, or name another folder with ",
            Option("temp_dir"),
        )


class Spilled:
    """An array that is read by slicing its first axis."""

    def __init__(
        self, file: SpillFile, offset: int, dtype: np.dtype[np.generic], shape: tuple[int, ...]
    ) -> None:
        self.file, self.offset, self.dtype, self.shape = file, offset, dtype, shape
        self._forks = _forks

    def __del__(self) -> None:
        if self._forks == _forks:  # else a forked process may still read it
            self.file.free(self.offset, self.dtype.itemsize * math.prod(self.shape))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self.shape[0])
        array = np.empty((stop - start, *self.shape[1:]), self.dtype)
        if array.size:
            self.file.read(self.offset + start * (array.nbytes // len(array)), array)
        return array

    def __reduce__(self) -> tuple[object, ...]:
        return np.asarray, (self[:],)


class SpilledIntegers:
    """Integers that were written in a narrower type, such as the keys of a few slices."""

    def __init__(self, narrow: Spilled, dtype: np.dtype[np.generic]) -> None:
        self.narrow, self.dtype = narrow, dtype

    def __len__(self) -> int:
        return len(self.narrow)

    def __getitem__(self, rows: slice) -> Array:
        return self.narrow[rows].astype(self.dtype)

    def __reduce__(self) -> tuple[object, ...]:
        return np.asarray, (self[:],)


class SpilledField:
    """One of several columns that were written row by row, so that one read fetches them all."""

    def __init__(self, records: Spilled, name: str) -> None:
        self.records, self.name = records, name

    @classmethod
    def of_each(cls, file: SpillFile, columns: Sequence[Array]) -> list[SpilledField]:
        kinds = [(f"column {place}", column.dtype) for place, column in enumerate(columns)]
        records = np.empty(len(columns[0]), kinds)
        for (name, _), column in zip(kinds, columns, strict=True):
            records[name] = column
        written = file.write(records)
        return [cls(written, name) for name, _ in kinds]

    def __getitem__(self, rows: slice) -> Array:
        return self.of(self.records[rows])

    def of(self, records: Array) -> Array:
        return records[self.name].copy()

    def __reduce__(self) -> tuple[object, ...]:
        return np.asarray, (self[:],)


class SpilledText:
    """An Arrow array of large strings or bytes without nulls, perhaps as codes of a dictionary."""

    def __init__(self, file: SpillFile, column: Any) -> None:
        from fastroc.core.arrays import values_of

        self.type, self.dictionary = column.type, getattr(column, "dictionary", None)
        if self.dictionary is not None:
            self.codes = file.write(values_of(column.indices, np.int32))
            return
        _, offsets, text = column.buffers()
        offsets = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset)
        self.offsets = file.write(offsets - offsets[0])
        self.text = file.write(np.frombuffer(text or b"", np.uint8)[offsets[0] : offsets[-1]])

    def __getitem__(self, rows: slice) -> Any:
        import pyarrow as pa

        if self.dictionary is not None:
            codes = self.codes[rows]
            buffers = [None, pa.py_buffer(codes)]
            return pa.DictionaryArray.from_buffers(self.type, len(codes), buffers, self.dictionary)
        start, stop, _ = rows.indices(len(self.offsets) - 1)
        offsets = self.offsets[start : stop + 1]
        text = self.text[offsets.item(0) : offsets.item(-1)]
        buffers = [None, pa.py_buffer(offsets - offsets[0]), pa.py_buffer(text)]
        return pa.Array.from_buffers(self.type, stop - start, buffers)

    def __reduce__(self) -> Any:
        return self[:].__reduce__()
