"""Keyed summaries as a Parquet file: a row for each slice, with its entries as lists.

Each row group is of one model. `docs/summaries.md` describes the columns and the footer.
"""

from __future__ import annotations

import base64
import dataclasses
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fastroc.core.atomic import atomic
from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.inputs.keys.values import KeyType, decoded
from fastroc.summary import storage
from fastroc.summary.block import Block
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.grouped import in_slice_order
from fastroc.summary.keyed.slice_block import COUNTS, KEPT_SUMS, SliceBlock
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import id_from

_SUMS = tuple(f"{name}_sum" for name in KEPT_SUMS)
_MOST_LEVEL = 65
_WRITING = {
    "compression": "zstd",  # which finds the buckets' edges again in slice after slice
    "use_dictionary": ["positives.list.element", "negatives.list.element"],
    "write_statistics": False,
    "write_page_checksum": True,
}


def save(
    summaries: Sequence[KeyedSummary], path: str | os.PathLike[str], recipe: str | None = None
) -> None:
    """Write the file. Equal metadata from an equal `recipe` are known as the same rows."""
    import pyarrow.parquet as pq

    keys = Directory.joined([each.directory for each in summaries])
    footer: dict[str, Any] = {"version": storage.KEYED_VERSION, "models": []}
    footer["keys"] = [
        list(each) for each in zip(keys.names, map(_type_text, keys.types), strict=True)
    ]
    schema = _schema(keys, [each.metadata for each in summaries])
    with atomic(path) as draft, pq.ParquetWriter(draft, schema, **_WRITING) as writer:
        for summary in summaries:
            directory, sizes = (
                Directory.joined([keys.take(np.zeros(0, int)), summary.directory]),
                [],
            )
            for slices in in_slice_order(summary):
                columns = _columns(directory.take(slices.numbers), slices, summary.metadata)
                arrays = [
                    columns.get(f.name, pa.nulls(len(slices.numbers), f.type)) for f in schema
                ]
                writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
                sizes.append(slices.entries)
            record = {**storage.record_of(summary.metadata), "thresholds": summary.thresholds}
            origins = summary.metadata.origins.completed(
                recipe and id_from(recipe, record, zlib.crc32(summary.counts.data))
            )
            # The summary remembers its id, so saving it again makes a copy and not a new shard.
            summary.metadata = dataclasses.replace(summary.metadata, origins=origins)
            footer["models"].append({**record, "holds": sorted(origins.ids), "row_groups": sizes})
        footer["checksum"] = storage.Checksum().with_footer(footer)
        writer.add_key_value_metadata({storage.FOOTER_KEY: json.dumps(footer), storage.END_KEY: ""})


def _entry_columns(metadata: Metadata) -> dict[str, tuple[str, str]]:
    """For each field of a block that is saved, its column and its type."""
    types = storage.column_types(metadata, 0) | storage.column_types(metadata, metadata.approximate)
    # Models of one file may differ in their types, so those that are not usual get other names.
    usual = {"positives": "int64", "negatives": "int64"}
    return {
        field: (
            name if types[name] == usual.get(name, "float64") else f"{name}_{types[name]}",
            types[name],
        )
        for field, name in zip(Block._fields, storage.COLUMNS, strict=True)
        if name in types
    }


def _schema(keys: Directory, models: Sequence[Metadata]) -> pa.Schema:
    fields = {"model": pa.string()}
    fields |= {f"key_{k}": _plain_type(kind) for k, kind in enumerate(keys.types)}
    fields |= dict.fromkeys([*COUNTS, "level"], pa.int64()) | dict.fromkeys(_SUMS, pa.float64())
    for name, kind in (each for model in models for each in _entry_columns(model).values()):
        fields[name] = pa.list_(pa.field("element", pa.type_for_alias(kind), nullable=False))
    return pa.schema(fields)


def _columns(keys: Directory, slices: SliceBlock, metadata: Metadata) -> dict[str, pa.Array]:
    from fastroc.core.arrays import from_numpy

    columns = {"model": pa.repeat(metadata.name, keys.length)}
    columns |= {f"key_{k}": decoded(keys.column(name)) for k, name in enumerate(keys.names)}
    numbers = *slices.counts.T, slices.levels, *slices.sums.T
    columns |= zip((*COUNTS, "level", *_SUMS), map(from_numpy, numbers), strict=True)
    for field, (name, _) in _entry_columns(metadata).items():
        values, sizes = getattr(slices.wide_block, field), np.diff(slices.starts)
        if field == "firsts":  # an exact slice needs none
            values, sizes = values[slices.levels.repeat(sizes) > 0], sizes * (slices.levels > 0)
        values = metadata.scale.scores(values) if field in ("keys", "firsts") else values
        offsets = from_numpy(np.append(0, sizes.cumsum()).astype(np.int32))
        columns[name] = pa.ListArray.from_arrays(offsets, from_numpy(values))
    return columns


def _plain_type(kind: KeyType) -> pa.DataType:
    plain = kind._replace(order=())
    return plain.shown(plain.joined([np.zeros(1, np.int64)]), np.ones(1, bool)).type


def _type_text(kind: KeyType) -> str:
    """Parquet changes some types, and forgets the order of categories. Arrow does not."""
    table, sink = (
        pa.table({"order": pa.array(kind.order, _plain_type(kind))}),
        pa.BufferOutputStream(),
    )
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return base64.b64encode(sink.getvalue()).decode()


def blocks_in(
    parquet: Any, footer: dict[str, Any], model: int
) -> Iterator[tuple[Directory, SliceBlock]]:
    from fastroc.core.arrays import whole

    record, first = (
        footer["models"][model],
        sum(len(m["row_groups"]) for m in footer["models"][:model]),
    )
    metadata = storage.metadata_of(record)
    orders = {
        name: pa.ipc.open_stream(base64.b64decode(text)).read_all()["order"]
        for name, text in footer["keys"]
    }
    for group, entries in enumerate(record["row_groups"], first):
        table = parquet.read_row_group(group, use_threads=False)
        columns = dict(zip(table.column_names, map(whole, table.columns), strict=True))
        keys = {n: columns[f"key_{k}"].cast(o.type) for k, (n, o) in enumerate(orders.items())}
        directory = Directory.of_columns(keys, len(table))
        types = (
            kind._replace(order=tuple(order.to_pylist())) if kind != KeyType() else kind
            for kind, order in zip(directory.types, orders.values(), strict=True)
        )
        slices = _slices_in(columns, metadata)
        if slices.entries != entries:
            raise ValueError("a row group has the wrong length")
        yield directory._replace(types=tuple(types)), slices.compact()


def _slices_in(columns: dict[str, pa.Array], metadata: Metadata) -> SliceBlock:
    """Kernels trust what they are given, so everything that they rely on is checked."""
    names = _entry_columns(metadata)
    starts = _numbers(columns[names["keys"][0]].offsets, "int32").astype(np.int64)
    levels, sizes = _numbers(columns["level"], "int64"), np.diff(starts)
    fields = {f: _numbers(columns[name].values, kind) for f, (name, kind) in names.items()}
    keys = fields["keys"] = metadata.scale.keys(fields["keys"])
    if "firsts" in fields:
        given, fields["firsts"] = metadata.scale.keys(fields["firsts"]), keys.copy()
        fields["firsts"][levels.repeat(sizes) > 0] = given
    block = Block(**fields)
    counts = np.stack([_numbers(columns[name], "int64") for name in COUNTS], axis=1)
    if {len(each) for each in fields.values()} != {starts[-1]} or starts[0]:
        raise ValueError("its lists differ in length")
    if not np.isin(np.flatnonzero(keys[1:] <= keys[:-1]) + 1, starts).all():
        raise ValueError("its scores are out of order")
    least = min(each.min(initial=0) for each in (block.pos, block.neg, counts, levels))
    if not least >= 0 or levels.max() > _MOST_LEVEL * metadata.approximate:
        raise ValueError("it holds impossible counts")
    sums = np.stack([_numbers(columns[name], "float64") for name in _SUMS], axis=1)
    return SliceBlock(np.arange(len(levels)), starts, levels, counts, sums, block)


def _numbers(column: pa.Array, kind: str) -> Array:
    from fastroc.core.arrays import values_of

    if column.type != pa.type_for_alias(kind) or column.null_count:
        raise ValueError("a column has the wrong type")
    return values_of(column, np.dtype(kind).type) if len(column) else np.zeros(0, kind)
