"""An item of a list column, or a field of a struct column: "probability[1]", "result.score"."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array

if TYPE_CHECKING:
    import pyarrow as pa

_ITEM = re.compile(r"\[\s*(-?[0-9]{1,18})\s*\]")
_CHOSEN_ITEM = re.compile(r"\[([^\]=]+)=([^\]]*)\]")
_QUOTED_FIELD = re.compile(r"""\[\s*(['"])(.*?)\1\s*\]""")
_STEP_START = re.compile(r"[.\[]")
_SPARSE = 0  # the "type" field of a Spark vector; a dense one has 1


class Path(NamedTuple):
    """A column, and the steps into it as they were written: ("result", ".scores[1]")."""

    column: str
    steps: str


def parse(asked: str | int, is_column: Callable[[str], object]) -> Path | None:
    """The path that a name spells; None if it is a column's own name, or starts with none.

    Names may hold dots and brackets themselves, so the longest one that fits is taken.
    """
    if not isinstance(asked, str) or not _STEP_START.search(asked) or is_column(asked):
        return None
    for step in reversed(list(_STEP_START.finditer(asked))):
        if step.start() and is_column(asked[: step.start()]):
            return Path(asked[: step.start()], asked[step.start() :])
    return None


def pick(column: pa.Array | pa.ChunkedArray, path: Path) -> pa.Array | pa.ChunkedArray:
    """What the path leads to in each row. It is null where a list or a struct is null or empty."""
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        chunks = column.chunks or [pa.nulls(0, column.type)]
        return pa.chunked_array([pick(chunk, path) for chunk in chunks])
    here, steps = path
    while steps:
        column = _stored(column)
        if pa.types.is_null(column.type):  # a stretch of JSON in which the column never appears
            break
        column, length = _step(column, steps, here)
        here, steps = here + steps[:length], steps[length:]
    return column


def is_list(kind: pa.DataType) -> bool:
    """Whether each row of this type holds numbered items."""
    import pyarrow as pa

    kind = getattr(kind, "storage_type", kind)
    return _is_vector(kind) or (
        pa.types.is_nested(kind) and "list" in type(kind).__name__.lower()  # maps are not lists
    )


def lengths(column: pa.Array | pa.ChunkedArray) -> set[int]:
    """The numbers of items that the rows of a list column have; null and empty rows aside."""
    found: set[int] = set()
    for chunk in map(_stored, getattr(column, "chunks", [column])):
        sizes = _vector_sizes(chunk) if _is_vector(chunk.type) else _spans(chunk)[1]
        found.update(np.unique(sizes).tolist())
    return found - {0}


def named_whole(title: str, kind: pa.DataType) -> InputError:
    """The error for a list or struct column that stands where one value a row is needed."""
    import pyarrow as pa

    quoted = re.fullmatch(r"column '(.*)'", title)
    name = quoted[1] if quoted else "probability"
    items = getattr(kind, "value_type", pa.null())
    if is_list(kind) and pa.types.is_struct(items) and items.num_fields > 1:
        # Such items are often sorted by their score, so a position would mix the classes.
        holds = f"a list of items with the fields {_fields(items)}: choose one by a field's value"
        key, *_, value = sorted(items, key=lambda field: pa.types.is_floating(field.type))
        example = f"{name}[{key.name}=VALUE].{value.name}"
    elif is_list(kind):
        holds, example = "a list in each row: name one item", f"{name}[1]"
    elif pa.types.is_struct(kind) and kind.num_fields:
        holds, example = f"the fields {_fields(kind)}: name one", f"{name}.{kind[0].name}"
    else:
        holds, example = f"values of type {kind}: name one entry", f"{name}.key"
    return InputError(f"{title} holds {holds}, as in {example!r}")


def _stored(column: pa.Array) -> pa.Array:
    return getattr(column, "storage", column)


def _step(column: pa.Array, steps: str, here: str) -> tuple[pa.Array, int]:
    """Take the first of the steps. Returns the result, and how many characters the step had."""
    import pyarrow as pa

    kind, item = column.type, _ITEM.match(steps)
    if item and _is_vector(kind):
        return _vector_item(column, int(item[1]), here), item.end()
    if item and is_list(kind):
        return _list_item(column, int(item[1]), here), item.end()
    if is_list(kind) and not _is_vector(kind) and (chosen := _CHOSEN_ITEM.match(steps)):
        field, value = (text.strip().strip("'\"") for text in chosen.groups())
        return _chosen_item(column, field, value, here), chosen.end()
    if pa.types.is_struct(kind) or pa.types.is_map(kind):
        names = [field.name for field in kind] if pa.types.is_struct(kind) else []
        name, length = (item[1], item.end()) if item else _field_name(steps, names)
        if pa.types.is_map(kind):
            return _map_entry(column, name, here), length
        if names.count(name) != 1:
            raise InputError(
                f"column {here!r} has no single field {name!r}: its fields are {_fields(kind)}"
            )
        return column.flatten()[names.index(name)], length  # `field` would ignore null structs
    if is_list(kind):
        raise named_whole(f"column {here!r}", kind)
    raise InputError(
        f"column {here!r} holds single values of type {kind}, so it has no {steps!r}: "
        "check the column's name"
    )


def _field_name(steps: str, names: list[str]) -> tuple[str, int]:
    if quoted := _QUOTED_FIELD.match(steps):
        return quoted[2], quoted.end()
    if steps[0] != ".":
        return steps, len(steps)
    text = steps[1:]
    path = parse(text, names.__contains__)
    name = text if text in names else path.column if path else _STEP_START.split(text)[0]
    return name, 1 + len(name)


def _fields(kind: pa.DataType) -> str:
    names = [repr(field.name[:60]) for field in kind]
    return ", ".join(names[:20]) + " and more" * (len(names) > 20)


def _map_entry(column: pa.Array, name: str, here: str) -> pa.Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    try:
        key = pa.scalar(name).cast(column.type.key_type)
        return pc.map_lookup(column, key, "last")
    except pa.ArrowException:
        raise InputError(
            f"column {here!r} has keys of type {column.type.key_type}, and {name!r} is not one"
        ) from None


def _integers(column: pa.Array) -> Array:
    """As int64, with 0 for null."""
    import pyarrow as pa

    from fastroc.core import arrays

    if not len(column) or column.null_count == len(column):
        return np.zeros(len(column), np.int64)
    values = arrays.values_of(column.cast(pa.int64()), np.int64)
    return np.where(arrays.valid_of(column), values, 0) if column.null_count else values


def _spans(lists: pa.Array) -> tuple[Array, Array]:
    """Where each row's items start in `lists.values`, and how many they are."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_null(lists.type):
        return np.zeros(len(lists), np.int64), np.zeros(len(lists), np.int64)
    if pa.types.is_fixed_size_list(lists.type):
        starts = (lists.offset + np.arange(len(lists))) * lists.type.list_size
    else:
        starts = _integers(lists.offsets)[: len(lists)]
    return starts, _integers(pc.list_value_length(lists))


def _positions(sizes: Array, index: int, here: str) -> Array:
    """Each row's position of the item. A list that is too short is a slip, not a missing value."""
    positions = np.full(len(sizes), index) if index >= 0 else sizes + index
    short = (sizes > 0) & ((positions >= sizes) | (positions < 0))
    if short.any():
        size = int(sizes[short.argmax()])
        raise InputError(
            f"column {here!r} has a row of {size} item{'s' * (size > 1)}, so it has no item "
            f"{index}: items are counted from 0"
        )
    return positions


def _taken(values: pa.Array, places: Array, valid: Array) -> pa.Array:
    import pyarrow as pa

    from fastroc.core import arrays

    plain = values.cast(pa.large_string()) if pa.types.is_string_view(values.type) else values
    return plain.take(arrays.from_numpy(places, valid))


def _list_item(lists: pa.Array, index: int, here: str) -> pa.Array:
    starts, sizes = _spans(lists)
    return _taken(lists.values, starts + _positions(sizes, index, here), sizes > 0)


def _chosen_item(lists: pa.Array, field: str, value: str, here: str) -> pa.Array:
    """In each row, the item whose field has this value. It is null where there is none."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.inputs.selecting.conditions import Condition

    items = pc.list_flatten(lists)
    if pa.types.is_null(items.type):
        return pa.nulls(len(lists))
    marks = Condition(f"column {here!r}", value).marks(pick(items, Path(f"{here}[]", f".{field}")))
    hits = np.flatnonzero(marks)
    rows = np.repeat(np.arange(len(lists)), _spans(lists)[1])[hits]
    if (rows[1:] == rows[:-1]).any():
        raise InputError(f"column {here!r} has a row with several items whose {field} is {value!r}")
    places = np.full(len(lists), -1)
    places[rows] = hits
    return _taken(items, places, places >= 0)


def _is_vector(kind: pa.DataType) -> bool:
    """Whether this is how Spark stores a vector. Its JSON leaves out the fields that are null."""
    import pyarrow as pa

    if not pa.types.is_struct(kind):
        return False
    names = {field.name for field in kind}
    return {"type", "values"} <= names <= {"type", "size", "indices", "values"} and (
        pa.types.is_integer(kind.field("type").type)
        and (is_list(kind.field("values").type) or pa.types.is_null(kind.field("values").type))
    )


def _vector_fields(vectors: pa.Array) -> tuple[dict[str, pa.Array], Array]:
    """The fields by name, and which rows are sparse."""
    import pyarrow as pa

    from fastroc.core import arrays

    fields = {"size": pa.nulls(len(vectors)), "indices": pa.nulls(len(vectors))}
    fields.update(zip([field.name for field in vectors.type], vectors.flatten(), strict=True))
    return fields, (_integers(fields["type"]) == _SPARSE) & arrays.valid_of(fields["type"])


def _vector_sizes(vectors: pa.Array) -> Array:
    fields, sparse = _vector_fields(vectors)
    return np.where(sparse, _integers(fields["size"]), _spans(fields["values"])[1])


def _vector_item(vectors: pa.Array, index: int, here: str) -> pa.Array:
    import pyarrow as pa

    from fastroc.core import arrays

    fields, sparse = _vector_fields(vectors)
    sizes, (starts, stored) = _vector_sizes(vectors), _spans(fields["values"])
    positions = _positions(sizes, index, here)
    found = ~sparse & (sizes > 0)
    if sparse.any() and stored[sparse].any():
        firsts, counts = _spans(fields["indices"])
        if (counts != stored)[sparse].any():
            raise InputError(f"column {here!r} has a sparse vector whose indices and values differ")
        rows = np.repeat(np.arange(len(sizes)), counts)
        within = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        indices = _integers(fields["indices"].values)[firsts[rows] + within]
        hits = (indices == positions[rows]) & sparse[rows]
        positions[rows[hits]], found[rows[hits]] = within[hits], True
    items, valid = np.zeros(len(sizes)), sizes > 0  # what a sparse vector leaves out is 0
    if found.any():
        picked = _taken(fields["values"].values, starts + positions, found).cast(pa.float64())
        items[found] = arrays.values_of(picked, np.float64)[found]
        valid &= ~found | arrays.valid_of(picked)
    return arrays.from_numpy(items, valid)
