"""Arrays on disk, in a file that the system removes, even after a killed process."""

from __future__ import annotations

import mmap
import os
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array


class SpillFile:
    """Grows by appending, and goes when the last array in it does."""

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        self.folder, self.owner = folder, os.getpid()
        self._end, self._seeking = 0, threading.Lock()
        try:
            self._file = tempfile.TemporaryFile(prefix="fastroc-", dir=folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        weakref.finalize(self, self._file.close)

    def write(self, array: Array) -> Spilled:
        data, done = np.ascontiguousarray(array).reshape(-1).view(np.uint8), 0
        try:
            with self._seeking:
                start = self._file.seek(self._end)
                while done < len(data):
                    done += self._file.write(data[done:].data)
                self._end += done
        except OSError as error:
            raise self._failure(error) from error
        return Spilled(self, start, array.dtype, array.shape)

    def read(self, offset: int, out: Array) -> None:
        """Fill `out`, which is not empty, with the bytes from `offset` on."""
        data = out.reshape(-1).view(np.uint8).data
        # A forked child shares the file's position with its parent, and must not move it.
        if self.owner == os.getpid() and self._seeking.acquire(
            blocking=len(data) < mmap.PAGESIZE * 16
        ):
            try:
                self._file.seek(offset)
                while len(data) and (count := self._file.readinto(data)):
                    data = data[count:]
            finally:
                self._seeking.release()
            if len(data):
                raise OSError("a spill file is shorter than what was written to it")
            return
        lead = offset % mmap.ALLOCATIONGRANULARITY
        size, start = lead + len(data), offset - lead
        with mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=start) as mapped:
            np.copyto(np.asarray(data), np.frombuffer(mapped, np.uint8, offset=lead))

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
