"""Parquet: one task decodes a row group, or a run of small ones."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from fastroc.core.errors import InputError, Option
from fastroc.inputs.files.budget import KIB, MIB, Plan, Task, part_rows
from fastroc.inputs.files.file import File
from fastroc.inputs.files.formats import SUMMARY_KEY
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.parts import Part, ReadLimits, Wanted

# A column being decoded holds its dictionary and one page, both packed and unpacked.
_PAGE_BYTES = 3 * MIB
_FOOTER_GROWTH = 9  # when it is parsed


class _Run(NamedTuple):
    groups: list[int]
    first_row: int
    rows: int


def plan(file: File, wanted: Wanted, limits: ReadLimits) -> Plan:
    reader = _Reader(file, wanted, limits.memory)
    task_bytes = max(map(reader.bytes_for, reader.runs), default=1)
    return Plan(reader.tasks, task_bytes, reader.selection.by_position, reader.metadata.num_rows)


class _Reader:
    def __init__(self, file: File, wanted: Wanted, memory: int) -> None:
        with file.open() as source:
            _require_small_footer(file, source, memory)
            opened = pq.ParquetFile(source)
            self.metadata, schema = opened.metadata, opened.schema_arrow
        if SUMMARY_KEY in (self.metadata.metadata or {}):
            raise InputError(
                f"{file.name} is a saved fastroc summary, not rows of data: keep it apart from "
                "data files, and open it with fastroc.load or on its own with fastroc eval"
            )
        self.file = file
        self.selection = Selection(file, schema.names, wanted)
        # Parquet numbers the leaves of nested columns, where Arrow numbers the columns.
        counts = [_leaf_count(kind) for kind in schema.types]
        self.leaves: list[int] = []
        self.coded: list[int] = []
        self.row_bytes = self.page_bytes = 0
        for i in self.selection.columns:
            self._add_column(schema.field(i), sum(counts[:i]), i not in self.selection.numbers)
        self.part_rows = part_rows(memory, self.row_bytes + 4 * len(file.folders))
        self.buffer_size = max(4 * KIB, min(256 * KIB, memory // (64 * len(self.leaves))))
        self.runs = list(self._runs())

    def _add_column(self, field: Any, leaf: int, category: bool) -> None:
        if _storage(field.type).num_fields:
            raise InputError(
                f"{self.file.name}: column {field.name!r} holds {field.type}, not one value per row"
            )
        groups = map(self.metadata.row_group, range(self.metadata.num_row_groups))
        sizes = [group.column(leaf).total_uncompressed_size for group in groups]
        stored_width = sum(sizes) // max(1, self.metadata.num_rows)
        self.leaves.append(leaf)
        self.page_bytes += min(_PAGE_BYTES, 2 * max(sizes, default=0))
        column = self.metadata.schema.column(leaf)
        if column.physical_type != "BYTE_ARRAY" or pa.types.is_decimal(field.type):
            self.row_bytes += max(1, field.type.bit_width // 8) if field.type != pa.null() else 1
        elif category and stored_width < 4:  # so short that it must be stored as codes
            self.coded.append(leaf)
            self.row_bytes += 4
        else:
            self.row_bytes += 2 * stored_width + 16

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
                yield self.selection.stored_part(batch.columns, row, progress)
                row = end
        if row != run.first_row + run.rows:
            raise self.file.damaged("a row group does not hold the rows that it declares")


def _require_small_footer(file: File, source: Any, memory: int) -> None:
    end = source.read_at(8, max(0, source.size() - 8))
    needed = _FOOTER_GROWTH * int.from_bytes(end[:4], "little")
    if end[4:] == b"PAR1" and _FOOTER_GROWTH * source.size() > needed > max(3 * memory, 32 * MIB):
        raise InputError(
            f"{file.name} has so many row groups and columns that their index takes "
            f"{needed // MIB:,} MiB: write larger row groups, or allow more with ",
            Option("memory"),
        )


def _storage(kind: Any) -> Any:
    return getattr(kind, "storage_type", kind)


def _leaf_count(kind: Any) -> int:
    kind = _storage(kind)
    return sum(_leaf_count(kind.field(i).type) for i in range(kind.num_fields)) or 1
