"""numpy's files, a block of rows at a time.

An .npy file is one table: a matrix, an array with named fields, or a single column.
In an .npz file each array is a column, and a matrix is a column of lists.
"""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from fastroc.core import arrays
from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs import nested
from fastroc.inputs.files.budget import LONGEST_LINE, ReadPlan, Task, part_rows
from fastroc.inputs.files.file import File
from fastroc.inputs.files.names import named
from fastroc.inputs.files.opening.archive import Archive
from fastroc.inputs.files.opening.stream import Stream
from fastroc.inputs.files.selection import Selection
from fastroc.inputs.parts import Wanted

_WIDEST_SHORT_TABLE = 100
_BEFORE_HEADER = 12  # bytes: the signature, the version and the header's length


class _Stored:
    """One saved array. `reopen` gives its bytes from the start, and is None for a pipe."""

    def __init__(
        self, file: File, source: Any, size: int | None, reopen: Callable[[], Any] | None
    ) -> None:
        self.file, self._source, self._reopen = file, _Counted(source), reopen
        with file.faults(ValueError, SyntaxError, TypeError, TokenError):
            major, _ = npy.read_magic(self._source)
            read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
            self.shape, by_column, self.dtype = read_header(self._source)
        self._start = self._source.count
        self.rows = self.shape[0] if self.shape else 0
        self.row_bytes = self.dtype.itemsize * math.prod(self.shape[1:])
        self.by_column = by_column and len(self.shape) == 2 and self.shape[1] > 1
        end = self._start + self.dtype.itemsize * math.prod(self.shape)
        if min(self.shape, default=0) < 0 or (size and size < end and not self.dtype.hasobject):
            raise file.damaged("it is shorter than its header says")
        if size and size > end and not self.dtype.hasobject:
            raise self._more_than_one()

    def _more_than_one(self) -> InputError:
        return InputError(f"{self.file.name} goes on after its array: save one array to a file")

    def blocks(self, rows: int) -> Iterator[Array]:
        for block in self._read(self._source, rows, self.row_bytes):
            yield block.reshape(-1, *self.shape[1:])
        if self._source.read(1):  # this also has an archive check its checksum
            raise self._more_than_one()

    def column_blocks(self, rows: int, column: int) -> Iterator[Array]:
        """For a matrix that is stored column after column, as pandas' are."""
        if self._reopen is None:
            raise InputError(f"{self.file.name} is stored by column, which needs a plain file")
        source = self._reopen()
        source.seek(self._start + column * self.rows * self.dtype.itemsize)
        return self._read(source, rows, self.dtype.itemsize)

    def _read(self, source: Any, rows: int, row_bytes: int) -> Iterator[Array]:
        for first in range(0, self.rows, rows):
            size = min(rows, self.rows - first) * row_bytes
            if len(data := source.read(size)) < size:
                raise self.file.damaged("it is shorter than its header says")
            yield np.frombuffer(data, self.dtype)


class _Counted:
    def __init__(self, source: Any) -> None:
        self._source, self.count = source, 0

    def read(self, size: int = -1) -> bytes:
        if self.count <= _BEFORE_HEADER and size > LONGEST_LINE:
            raise ValueError("its header is too long")
        data = bytes(self._source.read(size))
        self.count += len(data)
        return data


class _Column(NamedTuple):
    stored: _Stored
    field: str | None = None
    item: int | None = None

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return (self.stored.dtype[self.field] if self.field else self.stored.dtype).base

    @property
    def row_shape(self) -> tuple[int, ...]:
        inner = self.stored.dtype[self.field].shape if self.field else ()
        return () if self.item is not None else (*self.stored.shape[1:], *inner)

    def of(self, block: Array) -> Array:
        values = (block[self.field] if self.field else block).reshape(len(block), -1)
        return values[:, self.item or 0]


def plan_of_npy(
    file: File, stream: Stream, wanted: Wanted, memory: int, held: contextlib.ExitStack
) -> ReadPlan:
    if stream.compressed or file.size is None:
        stored = _Stored(file, stream, None, None)
    else:
        stored = _Stored(file, stream, file.size, lambda: held.enter_context(file.open()))
    return _plan(file, _columns_of_table(stored), wanted, memory)


def plan_of_npz(archive: Archive, wanted: Wanted, memory: int) -> ReadPlan:
    columns = {}
    for info in archive.members:
        reopen = functools.partial(archive.open, info)
        stored = _Stored(archive.file, reopen(), info.file_size, reopen)
        columns[info.filename.removesuffix(".npy")] = _Column(stored)

    def is_array(name: Any) -> bool:
        return bool(named(name, list(columns)))

    asked = wanted.numbers + wanted.categories
    if len(columns) == 1 and not any(is_array(a) or nested.parse(a, is_array) for a in asked):
        columns = _columns_of_table(stored)
    return _plan(archive.file, columns, wanted, memory)


def _columns_of_table(stored: _Stored) -> dict[str, _Column]:
    if stored.dtype.names:
        return {name: _Column(stored, name) for name in stored.dtype.names}
    if len(stored.shape) != 2:
        return {"0": _Column(stored)}
    if stored.shape[1] > max(stored.rows, _WIDEST_SHORT_TABLE):
        raise InputError(
            f"{stored.file.name} has the shape {stored.shape}, so its columns seem to lie in "
            "rows: save it transposed"
        )
    return {str(i): _Column(stored, item=i) for i in range(stored.shape[1])}


def _plan(file: File, found: dict[str, _Column], wanted: Wanted, memory: int) -> ReadPlan:
    listed = list(found.values())
    numeric = [i for i, column in enumerate(listed) if column.dtype.kind in "fiu"]
    selection = Selection(file, list(found), wanted, numeric)
    columns = [
        _entered(selection, i, listed[selection.stored_column(i)]) for i in selection.columns
    ]
    sources = list(dict.fromkeys(column.stored for column in columns))
    total = sources[0].rows
    row_bytes = sum(8 if s.by_column else s.row_bytes for s in sources) + 8 * len(columns)
    rows = part_rows(memory, row_bytes + selection.given_bytes)

    def tasks(allowance: int) -> Iterator[Task]:
        _require_columns(selection, columns, memory)
        shared = {s: s.blocks(rows) for s in sources if not s.by_column}
        own = {c: c.stored.column_blocks(rows, c.item or 0) for c in columns if c.stored.by_column}
        size, row = file.size or 0, 0
        for blocks in zip(*shared.values(), *own.values(), strict=True):
            block: dict[object, Array] = dict(zip([*shared, *own], blocks, strict=True))
            values = [_as_arrow(block[c] if c in own else c.of(block[c.stored])) for c in columns]
            if selection.may_be_nested and math.prod(columns[0].row_shape) > 1:
                values = [_numbered_items(columns[0])]  # only their count is asked for
            end = row + len(blocks[0])
            progress = size * end // total - size * row // total
            yield functools.partial(list, [selection.stored_part(values, row, progress)])
            row = end

    return ReadPlan(tasks, 2 * rows * row_bytes, selection, total)


def _entered(selection: Selection, i: int, column: _Column) -> _Column:
    """The column with the item that a path such as "probability[1]" names."""
    count = math.prod(column.row_shape)
    if count > LONGEST_LINE // 8 or len(column.row_shape) > 1 or not column.stored.shape:
        if not selection.may_be_nested:
            raise InputError(
                f"{selection.file.name}: {selection.title(i)!r} has the shape "
                f"{column.stored.shape}: save one value, or one short list, for each row"
            )
    elif i in selection.paths:
        items = _numbered_items(column) if column.row_shape else _as_arrow(np.zeros(1))
        return column._replace(item=selection.pick(i, items)[0].as_py())
    elif count != 1:
        selection.require_single_values(i, _numbered_items(column).type)
    return column


def _numbered_items(column: _Column) -> Any:
    """One row that holds each item's position."""
    count = math.prod(column.row_shape)
    return pa.FixedSizeListArray.from_arrays(arrays.from_numpy(np.arange(count)), count)


def _require_columns(selection: Selection, columns: list[_Column], memory: int) -> None:
    name, first = selection.file.name, selection.title(selection.columns[0])
    for i, column in zip(selection.columns, columns, strict=True):
        stored, kind, title = column.stored, column.dtype, selection.title(i)
        if stored.dtype.hasobject:
            raise InputError(
                f"{name}: {title!r} is saved with Python objects, and loading those could run "
                "any code: save numbers, or text with astype(str)"
            )
        if kind.kind not in "biufSUM" or (kind.kind == "f" and kind.itemsize > 8):
            raise InputError(f"{name}: {title!r} holds {kind}: save it as float64, or as text")
        if not stored.by_column and not 0 < stored.row_bytes <= max(1 << 16, memory // 64):
            raise InputError(
                f"{name}: {title!r} has rows of {stored.row_bytes:,} bytes: "
                "save the columns that you need on their own"
            )
        if stored.rows != columns[0].stored.rows:
            raise InputError(
                f"{name}: {first!r} has {columns[0].stored.rows:,} rows, but {title!r} has "
                f"{stored.rows:,}: they must be equally long"
            )


def _as_arrow(values: Array) -> Any:
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if values.dtype.kind in "biuf":
        return arrays.from_numpy(values)
    if values.dtype.kind == "M":
        coarse = np.datetime_data(values.dtype)[0] in ("Y", "M", "W", "h", "m")
        return pa.array(values.astype("M8[s]") if coarse else values)
    return pa.array(values, pa.string())
