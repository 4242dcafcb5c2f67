"""Look at and above a path for a table's log, since a table's folder also holds deleted rows."""

from __future__ import annotations

import bisect
import dataclasses
import functools
import os
import re
from collections.abc import Callable

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import File
from fastroc.inputs.files.finding.storage import Disk
from fastroc.inputs.files.tables import delta, hugging_face, iceberg, spark
from fastroc.inputs.files.tables.table import Table

# Any other file in a table's folder was put there by someone else.
_WRITTEN_BY_TABLES = re.compile(
    r"part-.*|.*\.(parquet|orc|avro|arrow|puffin|bin|stats|metadata\.json)"
    r"|version-hint\.text|state\.json|dataset_info\.json"
)


class _Log:
    def __init__(self, disk: Disk, root: str, read: Callable[[Disk, str], Table]) -> None:
        self.disk, self.root, self.name, self._read = disk, root, disk.address(root), read

    @functools.cached_property
    def table(self) -> Table:
        return self._read(self.disk, self.root)

    @functools.cached_property
    def paths(self) -> list[str]:
        return sorted(self.table.files)

    def all_files(self) -> list[File]:
        if self.table.scan:
            return [File(self.name, self.root, 0, self.disk.filesystem, scan=self.table.scan)]
        if self.table.not_whole:
            raise InputError(self.table.not_whole)
        if not self.paths:
            raise InputError(f"the table {self.name} has no rows")
        return list(map(self._file, self.paths))

    def files_at(self, path: str) -> list[File]:
        if self.table.scan:
            raise InputError(
                f"{self.disk.address(path)} is part of the table {self.name}, whose files hold "
                "deleted rows or columns under other names: name the table's folder"
            )
        if path in self.table.files:
            return [self._file(path)]
        below = self.disk.join(path, "")
        first, last = (bisect.bisect(self.paths, below + end) for end in ("", "\U0010ffff"))
        return list(map(self._file, self.paths[first:last]))

    def _file(self, path: str) -> File:
        if not self.disk.has(*os.path.split(path)):
            raise InputError(
                f"{self.name} is incomplete: its log lists {self.disk.address(path)}, "
                "which is not there. Copy the whole folder again"
            )
        file = self.disk.file(path)
        given = self.table.files[path]
        # The log's None only fills in for a column that neither the file nor a folder has.
        known = {key: value for key, value in given.items() if value is not None}
        folders = {**given, **file.folders, **known}
        return dataclasses.replace(file, folders=folders, table_schema=self.table.schema)


class Logs:
    """The logs met in one listing, each read once."""

    def __init__(self) -> None:
        self.dead_files = 0
        self.last_table = ""
        self._nearest: dict[tuple[str, str], _Log | None] = {}
        self._commits: dict[str, spark.Commits | None] = {}

    def live_files(self, disk: Disk, path: str) -> list[File] | None:
        """The live files at or below a path, or None if no log speaks for it."""
        real, is_folder = disk.resolved(path), disk.is_folder(path)
        folder, name = (real, "") if is_folder else os.path.split(real)
        if not is_folder and not disk.has(folder, name):
            return None
        log = self._log_above(disk, folder)
        if log is None:
            return None if is_folder or self._is_committed(disk, folder, name) else []
        if real == log.root:
            return log.all_files()
        if not is_folder and not _WRITTEN_BY_TABLES.fullmatch(name):
            return None
        files = log.files_at(real)
        if not files:
            self._note_dead(log.name)
        return files

    def version_files(self, disk: Disk, path: str) -> list[File] | None:
        """The files of an Iceberg table, if this is the metadata file of one of its versions."""
        folder, name = os.path.split(disk.resolved(path))
        if not name.endswith(".metadata.json") or os.path.basename(folder) != "metadata":
            return None
        read = functools.partial(iceberg.read, version=name)
        return _Log(disk, os.path.dirname(folder), read).all_files()

    def _note_dead(self, table: str) -> None:
        self.dead_files, self.last_table = self.dead_files + 1, table

    def _log_above(self, disk: Disk, folder: str) -> _Log | None:
        key = type(disk).__name__, disk.address(folder)
        if key not in self._nearest:
            parent = os.path.dirname(folder)
            if read := _reader_of_log_in(disk, folder):
                self._nearest[key] = _Log(disk, folder, read)
            else:
                at_top = parent in ("", folder)
                self._nearest[key] = None if at_top else self._log_above(disk, parent)
        return self._nearest[key]

    def _is_committed(self, disk: Disk, folder: str, name: str) -> bool:
        if not name.startswith("part-"):
            return True  # spares listing a folder that may be huge
        address = disk.address(folder)
        if address not in self._commits:
            self._commits[address] = spark.commits_in(disk, folder)
        commits = self._commits[address]
        if commits is None or commits.is_live(name):
            return True
        self._note_dead(address)
        return False


def _reader_of_log_in(disk: Disk, folder: str) -> Callable[[Disk, str], Table] | None:
    if disk.has(folder, "_delta_log"):
        return delta.read
    if disk.has(folder, ".hoodie"):
        return _refuse_hudi
    if disk.has(folder, spark.STREAM_LOG):
        return spark.read_stream_log
    if iceberg.is_table(disk, folder):
        return iceberg.read
    return hugging_face.read if hugging_face.is_dataset(disk, folder) else None


def _refuse_hudi(disk: Disk, root: str) -> Table:
    raise InputError(
        f"{disk.address(root)} is a Hudi table, whose files also hold deleted rows: "
        "pass an Arrow stream from its own reader, or export it"
    )
