"""One stretch of a column as plain numpy values, with its missing rows marked."""

from __future__ import annotations

from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.columns import as_nested, holds_items
from fastroc.inputs.labelling.labels import plain_label, spelled_label
from fastroc.inputs.labelling.two_labels import few_texts, two_texts
from fastroc.inputs.nested import named_whole
from fastroc.inputs.parts import TextCells
from fastroc.inputs.scale import Categories

_NONE = np.array(None)


class Values(NamedTuple):
    data: Array
    absent: Array | None = None  # the rows that are null or masked; NaN is left in `data`
    word: str = "null"
    categories: list[Any] | None = None  # if given, `data` holds positions in this list


def numbers_of(column: object, title: str) -> Values:
    values = _unmasked(column) if isinstance(column, np.ndarray) else _from_arrow(column, title)
    if values.categories is not None:
        listed = _from_objects(np.array(values.categories, object), title)
        if listed.absent is not None:
            gone = listed.absent[values.data]
            values = values._replace(absent=gone if values.absent is None else gone | values.absent)
        return values._replace(data=listed.data[values.data], categories=None)
    if values.data.dtype.kind == "O":
        data = values.data if values.absent is None else np.where(values.absent, _NONE, values.data)
        found = _from_objects(data, title)
        return found if values.absent is None else found._replace(word=values.word)
    if values.data.dtype.kind not in "biuf":
        raise _not_numbers(title, f"values of type {values.data.dtype}")
    return values


def ranks_of(column: Any, title: str) -> tuple[Values, Categories] | None:
    """Ordered categories as their ranks. None for other scores, and for numbers in their order."""
    if not hasattr(column, "dictionary"):
        return None
    ordered, kind = column.type.ordered, str(column.type.value_type)
    if not ordered and "string" not in kind:  # spares a look at numbers that are only encoded
        return None
    values = _from_arrow(column, title)
    listed = [None if is_absent(each) else plain_label(each) for each in values.categories or ()]
    categories = tuple(dict.fromkeys(each for each in listed if each is not None))
    numbers = not any(isinstance(category, str) for category in categories)
    if numbers and (not ordered or list(categories) == sorted(categories)):
        return None
    if not ordered:
        raise InputError(
            f"{title} holds categories with no order, such as {repr(categories[0])[:40]}, but must "
            "hold numbers or ordered categories: give their order, as in "
            "pd.Categorical(ratings, ['low', 'high'], ordered=True) or pl.Enum(['low', 'high'])"
        )
    rank_of = {category: rank for rank, category in enumerate(categories, 1)}
    ranks = np.array([rank_of.get(each, 1) for each in listed], np.int32)
    absent = _without_null_categories(values._replace(categories=listed)).absent
    return Values(ranks[values.data], absent), categories


def labels_of(column: object, title: str) -> Values:
    tidy: Any
    if isinstance(column, TextCells):
        values, tidy = _from_arrow(column.strings, title), spelled_label
    elif isinstance(column, np.ndarray):
        values, tidy = _unmasked(column), plain_label
    else:
        values, tidy = _from_arrow(column, title), plain_label
    if values.categories is None and values.data.dtype.kind not in "biuf":
        values = _encoded(values, title)
    if values.categories is None:
        return values
    categories = [None if is_absent(c) else tidy(c) for c in values.categories]
    if isinstance(column, TextCells):
        categories = [None if c == "" else c for c in categories]
    return _without_null_categories(values._replace(categories=categories))


def _unmasked(column: Array) -> Values:
    # Importing `np.ma` takes longer than a small call, so plain arrays do not ask for it.
    if type(column) is not np.ndarray and isinstance(column, np.ma.MaskedArray):
        return Values(np.asarray(column.data), np.ma.getmaskarray(column), "masked")
    return Values(column)


def is_absent(value: object) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return isinstance(value, float | np.floating | Decimal) and bool(value != value)


def _without_null_categories(values: Values) -> Values:
    assert values.categories is not None
    if None not in values.categories:
        return values
    null = np.array([c is None for c in values.categories])[values.data]
    return values._replace(absent=null if values.absent is None else null | values.absent)


def _encoded(values: Values, title: str) -> Values:
    if few := two_texts(values.data) or few_texts(values.data):
        return values._replace(data=few[0], categories=few[1])
    items = values.data.tolist()
    try:
        codes = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError:
        raise InputError(f"{title} holds lists or arrays: pass one label a row") from None
    data = np.fromiter(map(codes.__getitem__, items), np.int32, len(items))
    return values._replace(data=data, categories=list(codes))


def _from_objects(objects: Array, title: str) -> Values:
    items = [item.item() if isinstance(item, np.generic) else item for item in objects.tolist()]
    absent = list(map(is_absent, items))
    numbers = [0 if gone else item for item, gone in zip(items, absent, strict=True)]
    for number in numbers:
        if not isinstance(number, int | float | Real | Decimal):
            if holds_items(number):
                raise named_whole(title, as_nested([number], title).type)
            raise _not_numbers(title, repr(number)[:40])
    whole = [int(number) for number in numbers if isinstance(number, int | Integral)]
    try:
        if len(whole) == len(numbers):
            data = np.array(whole, np.uint64 if max(whole, default=0) >= 2**63 else np.int64)
        elif all(float(number) == number for number in whole):
            data = np.array([float(number) for number in numbers])
        else:
            raise OverflowError
    except OverflowError:
        raise InputError(
            f"{title} holds numbers that no 64-bit type holds exactly: convert them to one type"
        ) from None
    first = next((item for item, gone in zip(items, absent, strict=True) if gone), None)
    word = "NaN" if isinstance(first, float) else "null"
    return Values(data, np.array(absent, bool) if any(absent) else None, word)


def _not_numbers(title: str, found: str) -> InputError:
    return InputError(f"{title} holds {found}, but must hold numbers: convert it first")


def _from_arrow(array: Any, title: str) -> Values:
    """Read the buffers directly: `to_numpy` would import pandas."""
    import pyarrow as pa

    kind, rows = array.type, len(array)
    if isinstance(kind, pa.BaseExtensionType):
        return _from_arrow(array.storage, title)
    if pa.types.is_null(kind):
        return Values(np.zeros(rows, bool), np.ones(rows, bool))
    if pa.types.is_decimal(kind):  # the direct cast misrounds
        return _from_arrow(array.cast(pa.string()).cast(pa.float64()), title)
    if pa.types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return _from_arrow(pc.run_end_decode(array), title)
    if pa.types.is_dictionary(kind):
        codes, absent = _from_arrow(array.indices, title)[:2]
        categories = array.dictionary.to_pylist() or [None]
        codes = codes if absent is None else np.where(absent, 0, codes)
        return _without_null_categories(Values(codes, absent, categories=categories))
    if pa.types.is_boolean(kind):
        data = _bits(array.buffers()[1], array.offset, rows)
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind):
        letter = "f" if pa.types.is_floating(kind) else str(kind)[0]
        width = kind.bit_width // 8
        data = np.frombuffer(array.buffers()[1], f"{letter}{width}", rows, array.offset * width)
    elif pa.types.is_nested(kind):
        raise named_whole(title, kind)
    else:
        plain = array.cast(pa.large_string()) if pa.types.is_string_view(kind) else array
        return _from_arrow(plain.dictionary_encode(), title)
    return Values(
        data, ~_bits(array.buffers()[0], array.offset, rows) if array.null_count else None
    )


def _bits(buffer: Any, offset: int, rows: int) -> Array:
    packed = np.frombuffer(buffer, np.uint8)[offset // 8 : (offset + rows + 7) // 8]
    return np.unpackbits(packed, bitorder="little")[offset % 8 :][:rows].view(bool)
