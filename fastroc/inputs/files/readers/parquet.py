"""Parquet: one task decodes a row group, or a run of small ones."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from fastroc.core.errors import InputError
from fastroc.inputs.files.budget import KIB, MIB, ReadPlan, Task, memory_for, part_rows, value_bytes
from fastroc.inputs.files.file import File
from fastroc.inputs.files.formats import PARQUET, SUMMARY_KEY
from fastroc.inputs.files.selection import SPARK_VECTOR_FIELDS, Selection
from fastroc.inputs.parts import Part, Wanted

# A column being decoded holds its dictionary and one page, both packed and unpacked.
_PAGE_BYTES = 3 * MIB
_FOOTER_GROWTH = 9  # when it is parsed
_PICKED_BYTES = 16


class _Run(NamedTuple):
    groups: list[int]
    first_row: int
    rows: int


def plan(file: File, wanted: Wanted, memory: int) -> ReadPlan:
    reader = _Reader(file, wanted, memory)
    task_bytes = max(map(reader.bytes_for, reader.runs), default=1)
    return ReadPlan(reader.tasks, task_bytes, reader.selection, reader.metadata.num_rows)


class _Reader:
    def __init__(self, file: File, wanted: Wanted, memory: int) -> None:
        with file.open() as source:
            _require_small_footer(file, source, memory)
            opened = _opened(source)
            self.metadata, schema = opened.metadata, opened.schema_arrow
        if SUMMARY_KEY in (self.metadata.metadata or {}):
            raise InputError(
                f"{file.name} is a saved fastroc summary, not rows of data: keep it apart from "
                "data files, and open it with fastroc.load or on its own with fastroc eval"
            )
        self.file = file
        selection = self.selection = Selection.of_schema(file, schema, wanted)
        # Parquet numbers the leaves of nested columns, where Arrow numbers the columns.
        firsts = [0, *itertools.accumulate(map(_leaf_count, schema.types))]
        self.leaves: list[int] = []
        self.coded: list[int] = []
        self.row_bytes = self.page_bytes = nested_bytes = 0
        for i in selection.stored:
            kind = schema.field(i).type
            if not _storage(kind).num_fields:
                self._add_column(kind, firsts[i], i not in selection.numbers)
                continue
            steps = None if selection.may_be_nested else selection.steps_into(i, selection.columns)
            nested_bytes += sum(self._add_leaf(firsts[i] + n) for n in _leaves_on(kind, steps))
        self.row_bytes += _PICKED_BYTES * len(selection.paths)
        self.part_rows = part_rows(memory, self.row_bytes + nested_bytes + selection.given_bytes)
        # Lists are decoded a part at a time, and only the picked items are kept.
        self.page_bytes += self.part_rows * nested_bytes
        self.buffer_size = max(4 * KIB, min(256 * KIB, memory // (64 * len(self.leaves))))
        self.runs = list(self._runs())

    def _chunks(self, leaf: int) -> list[pq.ColumnChunkMetaData]:
        """Note that this leaf is read. Returns its stretch in each row group."""
        groups = map(self.metadata.row_group, range(self.metadata.num_row_groups))
        chunks = [group.column(leaf) for group in groups]
        largest = max((chunk.total_uncompressed_size for chunk in chunks), default=0)
        self.leaves.append(leaf)
        self.page_bytes += min(_PAGE_BYTES, 2 * largest)
        return chunks

    def _add_column(self, kind: pa.DataType, leaf: int, category: bool) -> None:
        chunks, rows = self._chunks(leaf), max(1, self.metadata.num_rows)
        stored_width = sum(chunk.total_uncompressed_size for chunk in chunks) // rows
        column = self.metadata.schema.column(leaf)
        ranked = not category and getattr(kind, "ordered", False)
        if ranked and any(chunk.num_values and not chunk.has_dictionary_page for chunk in chunks):
            raise InputError(
                f"{self.file.name}: column {column.name!r} holds ordered categories, but was saved "
                "without their order: write it with dictionary encoding"
            )
        if column.physical_type != "BYTE_ARRAY" or pa.types.is_decimal(kind):
            self.row_bytes += value_bytes(kind) if kind != pa.null() else 1
        elif category and _are_codes(chunks, rows) and not any(map(_has_deltas, chunks)):
            self.coded.append(leaf)
            self.row_bytes += 4 + stored_width
        else:
            self.row_bytes += 2 * stored_width + 16

    def _add_leaf(self, leaf: int) -> int:
        """A leaf of a nested column. Returns the bytes that a row of it takes while decoded."""
        chunks = self._chunks(leaf)
        size = sum(c.total_uncompressed_size + _PICKED_BYTES * c.num_values for c in chunks)
        return int(size // max(1, self.metadata.num_rows)) + 1

    def _runs(self) -> Iterator[_Run]:
        groups: list[int] = []
        first_row = rows = 0
        for group in range(self.metadata.num_row_groups):
            count = self.metadata.row_group(group).num_rows
            if rows and rows + count > self.part_rows:
                yield _Run(groups, first_row, rows)
                groups, first_row, rows = [], first_row + rows, 0
            if count:
                groups.append(group)
                rows += count
        if rows:
            yield _Run(groups, first_row, rows)

    def bytes_for(self, run: _Run) -> int:
        return run.rows * self.row_bytes + self.page_bytes

    def tasks(self, allowance: int) -> Iterator[Task]:
        for run in self.runs:
            if self.bytes_for(run) <= allowance:
                yield functools.partial(self.decode, run)
            else:
                # A row group cannot be entered midway, so a huge one is decoded here, in turn.
                for part in self.decode(run):
                    yield functools.partial(list, [part])

    def decode(self, run: _Run) -> Iterator[Part]:
        size, total, row = self.file.size or 0, max(1, self.metadata.num_rows), run.first_row
        with self.file.faults(), self.file.open() as source:
            opened = pq.ParquetFile(
                source,
                metadata=self.metadata,
                read_dictionary=self.coded,
                pre_buffer=False,
                buffer_size=self.buffer_size,
                page_checksum_verification=True,
            )
            # The inner reader takes positions; names may be repeated or hold dots.
            for batch in opened.reader.iter_batches(
                self.part_rows, run.groups, column_indices=self.leaves, use_threads=False
            ):
                for column in batch.columns:
                    # Parquet's decoder does not check codes against their dictionary.
                    column.validate(full=pa.types.is_dictionary(column.type))
                end = row + batch.num_rows
                progress = size * end // total - size * row // total
                yield self.selection.stored_part(
                    self.selection.picked(batch.columns), row, progress
                )
                row = end
        if row != run.first_row + run.rows:
            raise self.file.damaged("a row group does not hold the rows that it declares")


def _opened(source: pa.NativeFile) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(source)
    except pa.ArrowNotImplementedError:
        # The writer noted an Arrow type that pyarrow lacks, such as Polars' Int128.
        # With that note hidden, Parquet's own types apply, and the other columns can be read.
        size = int.from_bytes(source.read_at(4, source.size() - 8), "little") + 8
        footer = source.read_at(size, source.size() - size)
        hidden = footer.replace(b"\x0cARROW:schema", b"\x0cARROW:hidden")
        return pq.ParquetFile(source, metadata=pq.read_metadata(pa.BufferReader(PARQUET + hidden)))


def _are_codes(chunks: list[pq.ColumnChunkMetaData], rows: int) -> bool:
    """Whether text is stored as codes: it takes only a few bytes a row beside its dictionaries."""
    unpacked = 0.0
    for chunk in chunks:
        start = chunk.dictionary_page_offset if chunk.has_dictionary_page else None
        entries = (chunk.data_page_offset - start) / chunk.total_compressed_size if start else 0
        # A large dictionary is held whole anyway, so only the codes' pages count.
        size = chunk.total_uncompressed_size
        unpacked += min(size * (1 - entries), max(0, size - _PAGE_BYTES // 3 * bool(start)))
    return unpacked < 4 * rows


def _has_deltas(chunk: pq.ColumnChunkMetaData) -> bool:
    """Text in these encodings is small too, but pyarrow cannot read it as codes."""
    return any(encoding.startswith("DELTA") for encoding in chunk.encodings)


def _require_small_footer(file: File, source: pa.NativeFile, memory: int) -> None:
    end = source.read_at(8, max(0, source.size() - 8))
    needed = _FOOTER_GROWTH * int.from_bytes(end[:4], "little")
    if end[4:] == b"PAR1" and _FOOTER_GROWTH * source.size() > needed > max(3 * memory, 32 * MIB):
        raise InputError(
            f"{file.name} has so many row groups and columns that their index takes "
            f"{needed // MIB:,} MiB: write larger row groups, or allow more with ",
            memory_for(needed // 3),
        )


def _storage(kind: pa.DataType) -> pa.DataType:
    return getattr(kind, "storage_type", kind)


def _leaf_count(kind: pa.DataType) -> int:
    kind = _storage(kind)
    return sum(_leaf_count(kind.field(i).type) for i in range(kind.num_fields)) or 1


def _leaves_on(kind: pa.DataType, steps: str | None) -> list[int]:
    """The leaves of a nested type that these steps may lead to; all of them for None."""
    kind = _storage(kind)
    fields = [kind.field(i) for i in range(kind.num_fields)]
    is_struct = pa.types.is_struct(kind)
    if steps is None or pa.types.is_map(kind) or not fields:
        return list(range(_leaf_count(kind)))
    choosing = is_struct and not {field.name for field in fields} <= SPARK_VECTOR_FIELDS
    leaves, first = [], 0
    for field in fields:
        if not choosing or field.name in steps:
            leaves += [first + n for n in _leaves_on(field.type, steps)]
        first += _leaf_count(field.type)
    return leaves
