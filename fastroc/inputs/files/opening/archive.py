"""Zip archives: of one table, or the parts of a workbook or an .npz file."""

from __future__ import annotations

import contextlib
import dataclasses
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from fastroc.core.errors import InputError
from fastroc.inputs.files.budget import MIB, memory_for
from fastroc.inputs.files.file import File
from fastroc.inputs.files.finding.skipping import is_named_like_data, is_skipped
from fastroc.inputs.files.formats import IPC_FILE, PARQUET, ZIP
from fastroc.inputs.files.names import shown
from fastroc.inputs.files.opening.stream import Stream, decompressed, open_stream

DAMAGE = zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError
_OTHER_SPREADSHEETS = {"xl/workbook.bin", "content.xml"}  # .xlsb and .ods
_ENCRYPTED = 1  # a bit of a member's flags
_MOST_LISTED = 8


class Member:
    """A member's bytes, with damage reported as the archive's."""

    def __init__(self, file: File, source: Any) -> None:
        self._file, self._source = file, source

    def read(self, size: int) -> bytes:
        with self._file.faults(*DAMAGE):
            return bytes(self._source.read(size))

    read1 = read

    def seek(self, position: int) -> None:
        while (left := position - self._source.tell()) > 0 and self.read(min(left, MIB)):
            pass  # zipfile's own takes 16 MiB at a time


class Archive:
    def __init__(self, file: File) -> None:
        self.file, self._source = file, file.open()
        try:
            self._zip = zipfile.ZipFile(self._source)
        except (*DAMAGE, OSError, ValueError) as error:
            self._source.close()
            raise file.damaged("it is not a whole zip archive or spreadsheet") from error
        self.members = [info for info in self._zip.infolist() if not info.is_dir()]
        self._names = {info.filename for info in self.members}
        self.is_workbook = "xl/workbook.xml" in self._names
        self.is_npz = bool(self._names) and all(name.endswith(".npy") for name in self._names)

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *error: object) -> None:
        self._zip.close()
        self._source.close()

    def open(self, info: zipfile.ZipInfo) -> Member:
        if info.flag_bits & _ENCRYPTED:
            raise InputError(f"{self.file.name} needs a password: unpack it first")
        with self.file.faults(*DAMAGE):
            return Member(self.file, self._zip.open(info))

    @contextlib.contextmanager
    def only_table(self, memory: int) -> Iterator[tuple[File, Stream]]:
        import pyarrow as pa

        info = self._only_member()
        file = dataclasses.replace(
            self.file, name=f"{self.file.name}/{info.filename}", path=info.filename
        )
        stored = Stream(self.open(info), packed_share=info.compress_size / max(1, info.file_size))
        if not stored.peek(len(IPC_FILE)).startswith((PARQUET, IPC_FILE, ZIP)):
            with decompressed(stored, file.path) as stream:
                stream.compressed = True
                yield file, stream
            return
        # These formats are read out of order, which an archive does not allow.
        if info.file_size > max(MIB, memory // 2):
            raise InputError(
                f"{file.name} takes {info.file_size / MIB:,.0f} MiB, and inside an archive it can "
                "only be read whole: unpack it, or allow more with ",
                memory_for(2 * info.file_size),
            )
        content = bytearray()
        while block := stored.read(MIB):
            content += block
        file = dataclasses.replace(file, size=len(content), content=pa.py_buffer(content))
        with open_stream(file) as stream:
            yield file, stream

    def _only_member(self) -> zipfile.ZipInfo:
        name = self.file.name
        if self._names & _OTHER_SPREADSHEETS:
            raise InputError(f"{name} is a kind of spreadsheet that is not read: save it as .xlsx")
        if self.file.content is not None:
            raise InputError(f"{name} is an archive inside an archive: unpack it first")
        tables = [info for info in self.members if _may_hold_rows(info.filename)]
        if not tables:
            raise InputError(f"{name} holds no data files")
        if len(tables) > 1:
            listed = ", ".join(shown(info.filename) for info in tables[:_MOST_LISTED])
            raise InputError(
                f"{name} holds {len(tables):,} files, such as {listed}: unpack it, and name "
                "those that you mean"
            )
        return tables[0]


def _may_hold_rows(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not is_skipped(name) or is_named_like_data(name)
