"""Delta tables. deltalake names the live files, which are then read as any Parquet is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from fastroc.inputs.files.file import TableScan, optional_library
from fastroc.inputs.files.finding.storage import URI, Disk
from fastroc.inputs.files.tables.table import Table, table_faults

_FEATURES_OF_PLAIN_FILES = {
    "columnMapping",  # these two are checked for use
    "deletionVectors",
    "timestampNtz",
    "v2Checkpoint",
    "vacuumProtocolCheck",
}


def read(disk: Disk, root: str) -> Table:
    import pyarrow as pa

    name = disk.address(root)
    deltalake = optional_library("deltalake", "delta", f"{name} is a Delta table")
    with table_faults(name, "Delta table"):
        settings = disk.access.named(
            "AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"
        )
        if (disk.access.endpoint or "").startswith("http:"):
            settings["AWS_ALLOW_HTTP"] = "true"
        address = root if name.startswith("file:") else name
        table = deltalake.DeltaTable(address, storage_options=settings or None)
        schema = pa.schema(table.schema().to_arrow())

        def batches(columns: list[str], memory: int) -> Iterator[Any]:
            with table_faults(name, "Delta table"):
                yield from pa.RecordBatchReader.from_stream(table.scan(columns=columns))

        if not _has_plain_files(table):
            return Table({}, TableScan(schema, batches))
        # A column that was added later is null in the older files.
        columns, files = dict.fromkeys(schema.names), {}
        actions = pa.table(table.get_add_actions())
        kept = [column for column in ("path", "partition") if column in actions.column_names]
        for action in actions.select(kept).to_pylist():
            path = unquote(action["path"])
            path = disk.path_of(path) if URI.match(path) else disk.join(root, path)
            values = (action.get("partition") or {}).items()
            files[path] = columns | {key: str(value) for key, value in values if value is not None}
    return Table(files, schema=schema)


def _has_plain_files(table: Any) -> bool:
    features = set(table.protocol().reader_features or ())
    if features - _FEATURES_OF_PLAIN_FILES:
        return False
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        return False
    return "deletionVectors" not in features or not any(
        batch.num_rows for batch in table.deletion_vectors()
    )
