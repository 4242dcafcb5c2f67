"""A summary as a Parquet file: a row per distinct score, and the metadata as JSON in the footer."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from fastroc.core.atomic import atomic
from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.files import File
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.scale import Scale
from fastroc.inputs.values import numbers_of
from fastroc.summary.block import Block
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Origins, id_from
from fastroc.summary.summary import Summary

FORMAT_VERSION = 2  # of a summary without keys
KEYED_VERSION = 3  # see `keyed/storage.py`
FOOTER_KEY = b"fastroc"
# A summary is recognised by the word near its end, and a long footer would push that too far back.
END_KEY = b"fastroc.end"
# Separate shards with this many distinct scores are never equal by chance, so equal means a copy.
TELLING_SCORES = 32
GROUP_ROWS = 1 << 16
COLUMNS = ("score", "positives", "negatives", "positive_squares", "negative_squares", "first_score")


def column_types(metadata: Metadata, level: int) -> dict[str, str]:
    mass = "float64" if metadata.weighted else "int64"
    types = dict(zip(COLUMNS, (metadata.scale.family, mass, mass), strict=False))
    if level:
        return {**types, "first_score": metadata.scale.family}
    return {**types, **dict.fromkeys(COLUMNS[3:5] if metadata.weighted else (), mass)}


class Checksum:
    """CRC-32 of each column, so that the result does not depend on where row groups end."""

    def __init__(self) -> None:
        self.columns: dict[str, int] = {}

    def add(self, columns: dict[str, Array]) -> None:
        for name, values in columns.items():
            self.columns[name] = zlib.crc32(values.data, self.columns.get(name, 0))

    def with_footer(self, footer: dict[str, Any]) -> int:
        return zlib.crc32(json.dumps([footer, self.columns], sort_keys=True).encode())

    def require(self, footer: dict[str, Any]) -> None:
        others = {name: value for name, value in footer.items() if name != "checksum"}
        if self.with_footer(others) != footer["checksum"]:
            raise ValueError("its checksum is wrong")


def save(summary: Summary, path: str | os.PathLike[str], recipe: str | None = None) -> None:
    """Write the file. Equal contents from an equal `recipe` are known as the same rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from fastroc.core.arrays import from_numpy

    metadata, checksum = summary.metadata, Checksum()
    types = column_types(metadata, summary.level)
    schema = pa.schema(
        [pa.field(name, pa.type_for_alias(kind), False) for name, kind in types.items()]
    )
    footer = {"version": FORMAT_VERSION, "level": summary.level, **record_of(metadata)}
    settings = {"use_dictionary": ["positives", "negatives"], "write_page_checksum": True}
    with atomic(path) as draft, pq.ParquetWriter(draft, schema, **settings) as writer:
        for block in summary.blocks():
            columns: dict[str, Any] = {
                n: c for n, c in zip(COLUMNS, block, strict=True) if n in types
            }
            for name in {"score", "first_score"} & types.keys():
                columns[name] = metadata.scale.scores(columns[name])
            checksum.add(columns)
            arrays = list(map(from_numpy, columns.values()))
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema), GROUP_ROWS)
        origins = metadata.origins.completed(recipe and id_from(recipe, footer, checksum.columns))
        # The summary remembers its id, so saving it again makes a copy and not a new shard.
        set_origins(summary, origins)
        footer["holds"] = sorted(origins.ids)
        footer["checksum"] = checksum.with_footer(footer)
        writer.add_key_value_metadata({FOOTER_KEY: json.dumps(footer), END_KEY: ""})


def record_of(metadata: Metadata) -> dict[str, Any]:
    """What a footer holds of the metadata. `metadata_of` is the reverse."""
    record = dataclasses.asdict(dataclasses.replace(metadata, origins=Origins()))
    record["labels"]["seen"] = sorted(metadata.labels.seen, key=repr)
    del record["origins"]
    return record


def set_origins(summary: Summary, origins: Origins) -> Summary:
    summary.metadata = dataclasses.replace(summary.metadata, origins=origins)
    return summary


def origins_of(file: File, parquet: Any, footer: dict[str, Any]) -> Origins:
    if footer["version"] > 1:
        return Origins(frozenset(footer["holds"]), complete=True)
    # Version 1 has no ids. Its footer stands for its contents, since the checksum covers them.
    if parquet.metadata.num_rows >= TELLING_SCORES:
        return Origins().completed(id_from(footer))
    place = os.path.realpath(file.path) if file.filesystem is None else file.name
    return Origins().completed(id_from(footer, place))


@contextlib.contextmanager
def opened(file: File) -> Iterator[tuple[Any, dict[str, Any]]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.open() as handle:
            if handle.read_at(4, 0) not in (b"PAR1", b""):
                raise InputError(
                    f"{file.name} is not a saved summary: keep data files apart from those"
                )
            parquet = pq.ParquetFile(handle, pre_buffer=False, page_checksum_verification=True)
            yield parquet, _footer(parquet, file.name)
    except InputError:
        raise
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
    ) as error:
        raise InputError(
            f"{file.name} is damaged or is not a saved summary ({error}): save it again"
        ) from error


def _footer(parquet: Any, name: str) -> dict[str, Any]:
    text = (parquet.metadata.metadata or {}).get(FOOTER_KEY)
    if text is None:
        raise ValueError("its footer has no fastroc entry")
    footer: dict[str, Any] = json.loads(text)
    if footer["version"] not in range(1, KEYED_VERSION + 1):
        raise InputError(
            f"{name} has format version {footer['version']!r}, and this release reads only "
            f"versions up to {KEYED_VERSION}: upgrade fastroc"
        )
    return footer


def metadata_of(footer: dict[str, Any]) -> Metadata:
    # What an earlier version did not record keeps its default.
    fields = {f.name: footer[f.name] for f in dataclasses.fields(Metadata) if f.name in footer}
    scale: dict[str, Any] = {
        name: tuple(x) if isinstance(x, list) else x for name, x in footer["scale"].items()
    }
    fields["scale"] = Scale(**scale)
    fields["labels"] = Labels(frozenset(footer["labels"]["seen"]), footer["labels"]["pos_label"])
    return Metadata(**fields)


def blocks_in(parquet: Any, metadata: Metadata, footer: dict[str, Any]) -> Iterator[Block]:
    types, checksum, last = column_types(metadata, footer["level"]), Checksum(), None
    for batch in parquet.iter_batches(GROUP_ROWS, use_threads=False):
        columns = {name: numbers_of(batch.column(name), name).data for name in types}
        if any(columns[name].dtype != kind for name, kind in types.items()):
            raise ValueError("a column has the wrong type")
        checksum.add(columns)
        for name in {"score", "first_score"} & types.keys():
            columns[name] = metadata.scale.keys(columns[name])
        block = Block(*map(columns.get, COLUMNS))  # type: ignore[arg-type]
        # Checked at once, since the checksum comes too late to keep them from the kernels.
        if (block.keys[1:] <= block.keys[:-1]).any() or (
            last is not None and block.keys[0] <= last
        ):
            raise ValueError("its scores are out of order")
        if not (
            (np.minimum(block.pos, block.neg) >= 0) & ((block.pos > 0) | (block.neg > 0))
        ).all():
            raise ValueError("it holds impossible counts")
        last = block.keys[-1]
        yield block
    checksum.require(footer)
