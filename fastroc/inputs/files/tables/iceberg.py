"""Iceberg tables. pyiceberg names the live files, which are then read as any Parquet is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from fastroc.core.errors import InputError
from fastroc.inputs.files.budget import memory_for
from fastroc.inputs.files.file import TableScan, optional_library
from fastroc.inputs.files.finding.storage import Disk
from fastroc.inputs.files.tables.table import Table, table_faults

_VERSION = re.compile(r"v?([0-9]+)(-[\w-]+)?(\.gz)?\.metadata\.json")
_CELL_BYTES = 8


def is_table(disk: Disk, folder: str) -> bool:
    if not disk.has(folder, "metadata") or not disk.is_folder(disk.join(folder, "metadata")):
        return False
    try:
        return any(map(_VERSION.fullmatch, disk.names(disk.join(folder, "metadata"))))
    except PermissionError:
        return False


def read(disk: Disk, root: str, version: str | None = None) -> Table:
    name, folder = disk.address(root), disk.join(root, "metadata")
    library = optional_library("pyiceberg.table", "iceberg", f"{name} is an Iceberg table")
    with table_faults(name, "Iceberg table"):
        path = disk.join(folder, version or _newest_version(disk, folder))
        settings = disk.access.named(
            "s3.endpoint", "s3.region", "s3.access-key-id", "s3.secret-access-key"
        )
        table = library.StaticTable.from_metadata(disk.address(path), settings)
        if disk.resolved(disk.path_of(table.location()).rstrip("/")) != root:
            raise InputError(
                f"the Iceberg table {name} was written to {table.location()}, and its log names "
                "the files there: read it in that place, or export it"
            )
        tasks = list(table.scan().plan_files())
        if _has_plain_files(table, tasks):
            # A column that was added later is null in the older files.
            columns: dict[str, str | None] = dict.fromkeys(f.name for f in table.schema().fields)
            files = {disk.resolved(disk.path_of(t.file.file_path)): columns for t in tasks}
            return Table(files, schema=table.schema().as_arrow())
        return Table({}, _scan(name, table, tasks))


def _newest_version(disk: Disk, folder: str) -> str:
    """Only a catalog knows the current version for sure, so any sign of doubt is refused."""
    versions: dict[int, list[str]] = {}
    for found in filter(None, map(_VERSION.fullmatch, disk.names(folder))):
        versions.setdefault(int(found[1]), []).append(found[0])
    # Two first versions mean that the table was dropped and made again.
    for rivals in versions[max(versions)], versions[min(versions)]:
        if len(rivals) > 1:
            raise InputError(
                f"{disk.address(folder)} holds both {rivals[0]} and {rivals[1]}, and only the "
                "table's catalog knows which counts: name the current metadata file"
            )
    return versions[max(versions)][0]


def _has_plain_files(table: Any, tasks: list[Any]) -> bool:
    """Whether no row was deleted in place, and each name has always meant one column."""
    from pyiceberg.schema import index_by_name

    pairs = {pair for schema in table.schemas().values() for pair in index_by_name(schema).items()}
    current = index_by_name(table.schema())
    numbers = set(current.values())
    return (
        all(current.get(name) == n for name, n in pairs if name in current or n in numbers)
        and all(name in current or "." not in name for name, _ in pairs)  # no field was dropped
        and all(name.isascii() and name.replace(".", "_").isidentifier() for name in current)
        and all(f.initial_default is None and "." not in f.name for f in table.schema().fields)
        and all(not t.delete_files and t.file.file_format.name == "PARQUET" for t in tasks)
    )


def _scan(name: str, table: Any, tasks: list[Any]) -> TableScan:
    from pyiceberg.expressions import AlwaysTrue
    from pyiceberg.io.pyarrow import ArrowScan

    def batches(columns: list[str], memory: int) -> Iterator[Any]:
        largest = max((task.file.record_count for task in tasks), default=0)
        needed = largest * len(columns) * _CELL_BYTES
        if needed > memory:
            raise InputError(
                f"the Iceberg table {name} has deleted rows or renamed columns, so each file is "
                f"read whole, and one of {largest:,} rows does not fit: allow more with ",
                memory_for(needed),
            )
        with table_faults(name, "Iceberg table"):
            scan = ArrowScan(
                table.metadata, table.io, table.schema().select(*columns), AlwaysTrue()
            )
            for task in tasks:  # given them all, pyiceberg would hold them all
                yield from scan.to_record_batches([task])

    return TableScan(table.schema().as_arrow(), batches)
