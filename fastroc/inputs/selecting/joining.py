"""Give each row the columns of the row with the same id in a second table.

Arrow looks the ids up. A second table that does not fit in memory is first dealt into piles on
disk by a hash of the id, and so are the rows; then each pair of piles is joined alone.
"""

from __future__ import annotations

import functools
import itertools
import pickle
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fastroc.core import arrays
from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.spill import Spilled, SpillFile
from fastroc.inputs.parts import Column, Needed, Part, Place, TextCells
from fastroc.inputs.selecting.cells import (
    as_arrow,
    decoded,
    is_text,
    normalised,
    rows_of,
    without_zero_fraction,
)
from fastroc.inputs.selecting.steps import Steps

PILE_BITS = 5
HASH_BITS = 32
SPARE_ROWS = 1 << 15  # in one part
_ID = "id"
_UNTYPED = "text "  # starts the name of a column of `TextCells`
_BETWEEN_IDS = "\x1f"


class Joined(NamedTuple):
    """Rows with the columns of both tables. Those of the second are null without a partner."""

    part: Part
    ids: pa.Array
    matched: Array
    spare: bool = False  # whether these are rows of the second table that are nobody's partner


class Sides(NamedTuple):
    """What is read of each table. The last `ids` categories of both are the id's columns."""

    own: Needed
    other: Needed
    ids: int
    own_places: frozenset[Place]  # the columns of the joined rows that come from the data
    borrowed: frozenset[Place]  # and those that come from the second table
    keeps_unpaired: bool  # see `Part.unpaired`
    keeps_spare: bool  # whether that takes in the rows of the second table too
    fills_labels: bool = False  # whether a row with no partner stays, with `missing_label`

    def combined(self, own: Part, other: Part) -> Part:
        def merged(
            is_number: bool, mine: Sequence[Column], theirs: Sequence[Column]
        ) -> list[Column]:
            sides = iter(mine), iter(theirs)
            places = (Place(is_number, i) for i in range(len(mine) + len(theirs)))
            return [next(sides[place in self.borrowed]) for place in places]

        return own._replace(
            numbers=merged(True, own.numbers, other.numbers),
            categories=merged(False, own.categories, other.categories),
        )


def table_of(part: Part, needed: Needed, id_count: int) -> pa.Table:
    """A part as a table, whose last column is the id as text."""
    columns = [*part.numbers, *part.categories]
    ids = ids_of(columns[-id_count:], needed.titles[-id_count:])
    return table_with_ids(columns[:-id_count], needed.titles, ids)


def table_with_ids(columns: Sequence[Column], titles: Sequence[str], ids: pa.Array) -> pa.Table:
    named = {
        f"{_UNTYPED * isinstance(column, TextCells)}{i}": _compact(as_arrow(column, title))
        for i, (column, title) in enumerate(zip(columns, titles, strict=False))
    }
    return pa.Table.from_arrays([*named.values(), ids], [*named, _ID])


def _compact(column: pa.Array) -> pa.Array:
    """Each piece of a dictionary array would carry all its entries; only an order needs that."""
    return column if getattr(column.type, "ordered", False) else decoded(column)


def ids_of(columns: Sequence[Column], titles: Sequence[str]) -> pa.Array:
    """Ids as text, so that the 17 of a Parquet file meets the "17" of a CSV file."""
    texts = list(map(_id_text, columns, titles))
    if len(texts) == 1:
        return texts[0]
    between = arrays.from_texts([_BETWEEN_IDS]).dictionary.cast(pa.large_string())[0]
    return pc.binary_join_element_wise(*texts, between)


def _id_text(column: Column, title: str) -> pa.Array:
    ids = decoded(as_arrow(column, title))
    if is_text(ids.type):
        ids = normalised(pc.utf8_trim_whitespace(ids) if isinstance(column, TextCells) else ids)
        ids = without_zero_fraction(ids)
    elif pa.types.is_floating(ids.type):
        values = arrays.values_of(ids.cast(pa.float64()), np.float64)
        valid = arrays.valid_of(ids) & (values == values)
        whole = valid & (np.abs(values) < 2.0**63) & (values == np.trunc(values))
        integers = arrays.from_numpy(np.where(whole, values, 0).astype(np.int64), whole)
        floats = arrays.from_numpy(values, valid & ~whole)
        ids = pc.coalesce(integers.cast(pa.string()), floats.cast(pa.string()))
    elif "binary" in str(ids.type) and not pa.types.is_nested(ids.type):
        ids = decoded(arrays.from_texts(map(_bytes_as_text, arrays.each(ids))))
    elif pa.types.is_timestamp(ids.type):
        ids = ids.cast(pa.timestamp("ns", ids.type.tz and "UTC"), safe=False)
    try:
        return ids.cast(pa.large_string())
    except pa.ArrowException:
        raise InputError(
            f"{title} has the type {ids.type}, which cannot be an id: name another column in ",
            Option("on"),
        ) from None


def _bytes_as_text(cell: bytes | None) -> str | None:
    if cell is None:
        return None
    try:
        if (text := cell.decode()).isprintable():
            return text
    except UnicodeDecodeError:
        pass
    return str(uuid.UUID(bytes=cell)) if len(cell) == 16 else repr(cell)


def shown_id(ids: pa.Array, row: int) -> str:
    text = ids[row].as_py()
    if text is None:
        return "no id"
    return f"the id {', '.join(repr(piece[:60]) for piece in text.split(_BETWEEN_IDS))}"


def repeated_id(shown: str) -> InputError:
    return InputError(
        "the table of ",
        Option("join"),
        f" has {shown} more than once: keep one row for each id, or add a column that tells them "
        "apart to ",
        Option("on"),
    )


def part_of(table: pa.Table, numbers: int) -> Part:
    """The columns of `table_of` but for the id, which names the rows in messages."""
    columns = [
        TextCells(arrays.whole(column)) if name.startswith(_UNTYPED) else arrays.whole(column)
        for name, column in zip(table.column_names[:-1], table.columns, strict=False)
    ]
    locate = functools.partial(_row_with_id, table[_ID])
    return Part(columns[:numbers], columns[numbers:], locate, len(table))


def _row_with_id(ids: pa.Array, row: int) -> str:
    return f"the row with {shown_id(ids, row)}"


def size_of(table: pa.Table) -> int:
    return int(table.nbytes) + costs.LOOKUP_ROW * len(table)


def _up_to(tables: Iterator[pa.Table], size: int) -> tuple[list[pa.Table], bool]:
    """The next tables, until they pass this size; and whether they did."""
    taken, total = [], 0
    for table in tables:
        taken.append(table)
        if (total := total + size_of(table)) > size:
            return taken, True
    return taken, False


def lookup_table(tables: Sequence[pa.Table]) -> pa.Table | None:
    """The second table in one piece, checked. Rows with no id can be nobody's partner."""
    if not tables:
        return None
    try:
        if len({tuple(table.column_names) for table in tables}) > 1:
            raise pa.ArrowTypeError("some files have types, and others are text")
        table = pa.concat_tables(tables, promote_options="permissive")
        _require_one_order(table)
        table = table.combine_chunks()
    except pa.ArrowException as error:
        raise InputError(
            "the parts of the table of ",
            Option("join"),
            f" differ in type ({error}): save them alike",
        ) from None
    table = table.filter(table[_ID].is_valid()) if table[_ID].null_count else table
    if not len(table):
        return None
    ids = arrays.whole(table[_ID])
    firsts = arrays.values_of(pc.index_in(ids, ids), np.int32)
    if (again := firsts != np.arange(len(firsts))).any():
        raise repeated_id(shown_id(ids, int(again.argmax())))
    return table


def _require_one_order(table: pa.Table) -> None:
    for column in table.columns:
        listed = [chunk.dictionary for chunk in column.chunks if hasattr(chunk, "dictionary")]
        if not all(entries.equals(listed[0]) for entries in listed):
            raise pa.ArrowTypeError("their ordered categories are not the same")


def looked_up(
    tables: Iterable[pa.Table], lookup: pa.Table | None, sides: Sides, used: Array | None = None
) -> Iterator[Joined]:
    """The rows in their order, each beside its partner. The partners are marked in `used`."""
    if lookup is None:
        width = len(sides.other.titles) - sides.ids
        blank = [*[pa.nulls(0)] * width, pa.nulls(0, pa.large_string())]
        lookup = pa.Table.from_arrays(blank, [*map(str, range(width)), _ID])
    remaining, known = iter(tables), arrays.whole(lookup[_ID])
    # Arrow builds its hash table anew for each call, so a call takes as many rows as that has.
    while group := _up_to(remaining, size_of(lookup))[0]:
        ids = [arrays.whole(table[_ID]) for table in group]
        found, start = pc.index_in(pa.concat_arrays(ids), known), 0
        if used is not None:
            used[arrays.values_of(found, np.int32)[arrays.valid_of(found)]] = True
        for table, own_ids in zip(group, ids, strict=True):
            rows, start = found[start : start + len(table)], start + len(table)
            own = part_of(table, len(sides.own.numbers))
            other = part_of(lookup.take(rows), len(sides.other.numbers))
            yield Joined(sides.combined(own, other), own_ids, arrays.valid_of(rows))


def spare_rows(lookup: pa.Table, used: Array, sides: Sides) -> Iterator[Joined]:
    """The rows of the second table that are nobody's partner. The data's columns are null."""
    spare = np.flatnonzero(~used)
    for first in range(0, len(spare), SPARE_ROWS):
        table = lookup.take(arrays.from_numpy(spare[first : first + SPARE_ROWS]))
        other, blank = part_of(table, len(sides.other.numbers)), pa.nulls(len(table))
        own = other._replace(
            numbers=[blank] * len(sides.own.numbers),
            categories=[blank] * (len(sides.own.categories) - sides.ids),
        )
        yield Joined(sides.combined(own, other), table[_ID], np.zeros(len(table), bool), True)


def joined(
    own: Iterable[pa.Table],
    other: Iterable[pa.Table],
    sides: Sides,
    room: int,
    options: Options,
    used_bits: int = 0,
) -> Iterator[Joined]:
    """Join two tables of any size, holding about `room` bytes of each at a time."""
    remaining = iter(other)
    held, more = _up_to(remaining, room)
    lookup = lookup_table(held)  # now, since one id on every row could never be dealt apart
    if not more or used_bits + PILE_BITS > HASH_BITS:
        rest = list(remaining)
        whole = lookup_table([*held, *rest]) if rest else lookup
        del held
        used = np.zeros(len(whole), bool) if whole is not None and sides.keeps_spare else None
        yield from looked_up(own, whole, sides, used)
        if used is not None:
            yield from spare_rows(whole, used, sides)
        return
    file = SpillFile(options.temp_dir)
    theirs = _piles(itertools.chain(held, remaining), file, room, used_bits, nameless=False)
    del held, lookup
    mine = _piles(own, file, room, used_bits, nameless=True)
    for own_pile, other_pile in zip(mine, theirs, strict=True):
        pair = map(_loaded, own_pile), map(_loaded, other_pile)
        yield from joined(*pair, sides, room, options, used_bits + PILE_BITS)


def _piles(
    tables: Iterable[pa.Table], file: SpillFile, room: int, used_bits: int, nameless: bool
) -> list[list[Spilled]]:
    """Deal rows by the next bits of their id's hash. `nameless` keeps the rows with no id."""
    piles: list[list[Spilled]] = [[] for _ in range(1 << PILE_BITS)]
    remaining = iter(tables)
    while group := _up_to(remaining, room)[0]:
        for _, alike in itertools.groupby(group, _form):
            table = pa.concat_tables(alike).combine_chunks()
            table = table if nameless else table.filter(table[_ID].is_valid())
            ids = arrays.each(table[_ID].cast(pa.large_binary()))
            hashes = np.fromiter((zlib.crc32(text or b"") for text in ids), np.uint32, len(table))
            numbers = (hashes >> used_bits).astype(np.uint8) % len(piles)
            for number in np.unique(numbers).tolist():
                piece = table.take(arrays.from_numpy(np.flatnonzero(numbers == number)))
                piles[number].append(file.write(np.frombuffer(pickle.dumps(piece), np.uint8)))
    return piles


def _form(table: pa.Table) -> tuple[pa.Schema, list[pa.Array]]:
    chunks = (chunk for column in table.columns for chunk in column.chunks)
    return table.schema, [chunk.dictionary for chunk in chunks if hasattr(chunk, "dictionary")]


def _loaded(piece: Spilled) -> pa.Table:
    return pickle.loads(piece[:].data)  # written by this process, to a file that has no name


def with_partners(
    rows: Iterable[Joined], sides: Sides, steps: Steps | None, options: Options
) -> Iterator[Part]:
    """Leave out or refuse the rows with no partner. Those that `where` rules out need none."""
    lonely, example = 0, ""
    for part, ids, matched, spare in rows:
        if not matched.all() and (spare or not sides.fills_labels):
            blank = sides.own_places if spare else sides.borrowed
            wanted = ~matched & steps.kept(part, blank) if steps else ~matched
            count = int(np.count_nonzero(wanted))
            if count and options.missing == "raise" and not spare:
                lonely, example = lonely + count, example or shown_id(ids, int(wanted.argmax()))
            unpaired = rows_of(part, wanted) if count and sides.keeps_unpaired else None
            others = int(np.count_nonzero(~matched)) - count
            part = rows_of(part, matched)._replace(unpaired=unpaired)
            part = part if spare else part._replace(dropped=count, filtered=others)
        if not lonely:
            yield part
    if lonely:
        raise InputError(
            f"{lonely:,} row{' has' if lonely == 1 else 's have'} no partner in the table of ",
            Option("join"),
            f", such as the one with {example}: add what is lacking, or leave such rows out with ",
            Option("missing", "drop"),
        )
