"""Arrays on disk, in a file that has no name, so that not even a killed process leaves it."""

from __future__ import annotations

import os
import tempfile
import threading
import weakref
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array


class SpillFile:
    """Grows by appending, and goes when the last array in it does."""

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        self.folder, self.owner = folder, os.getpid()
        self._end, self._lock = 0, threading.Lock()
        try:
            file = tempfile.TemporaryFile(prefix="fastroc-", dir=folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        self.descriptor = file.fileno()
        weakref.finalize(self, file.close)

    def write(self, array: Array) -> Spilled:
        with self._lock:
            start, self._end = self._end, self._end + array.nbytes
        data, done = np.ascontiguousarray(array).view(np.uint8), 0
        try:
            while done < len(data):
                done += os.pwrite(self.descriptor, data[done:].data, start + done)
        except OSError as error:
            raise self._failure(error) from error
        return Spilled(self, start, array.dtype, len(array))

    def _failure(self, error: OSError) -> InputError:
        return InputError(
            f"cannot spill to {self.folder or 'the temporary folder'}: {error.strerror or error}. "
            "Free some space, or name another folder with ",
            Option("temp_dir"),
        )


class Spilled:
    """A one-dimensional array that is read by slicing."""

    def __init__(self, file: SpillFile, offset: int, dtype: np.dtype[Any], length: int) -> None:
        self.file, self.offset, self.dtype, self.length = file, offset, dtype, length

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self.length)
        array = np.empty(stop - start, self.dtype)
        offset, done = self.offset + start * array.itemsize, 0
        while done < array.nbytes:
            rest = array.view(np.uint8)[done:] if done else array
            if not (count := os.preadv(self.file.descriptor, [rest.data], offset + done)):
                raise OSError("a spill file is shorter than what was written to it")
            done += count
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self[:],)
