"""Keys of any type as a `Key`: 64-bit numbers in numpy, or strings of bytes in Arrow.

Nothing is rounded on the way, so different keys stay different. Strings that repeat often are kept
as codes of a dictionary, since days and regions would be several times larger spelled out.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.parts import TextCells
from fastroc.inputs.scale import Scale
from fastroc.inputs.selecting.cells import is_text, normalised, without_zero_fraction
from fastroc.inputs.values import numbers_of
from fastroc.inputs.widening import widened
from fastroc.kernels.sort.hashing import read_integers

Key: TypeAlias = Any
ArrowArray: TypeAlias = Any
REPEATS = 64  # rows for each entry, from which a dictionary is worth carrying along
LONGEST_KEY = 4096  # bytes: rows are dealt in parts whose size counts on short keys
PROBE_ROWS = 1024  # that show whether strings repeat so often


class KeyType(NamedTuple):
    """What a key column holds. All fields are empty while every key so far is missing."""

    scale: Scale | None = None  # None for strings
    arrow: Any = None  # its Arrow type, unless it holds plain numbers
    order: tuple[Any, ...] = ()  # of ordered categories

    def __str__(self) -> str:
        return self.scale.type if self.arrow is None and self.scale else str(self.arrow)

    def merged(self, other: KeyType, title: str) -> KeyType:
        if KeyType() in (self, other):
            return other if self == KeyType() else self
        order = _merged_order(self.order, other.order)
        if self.arrow is None and other.arrow is None and self.scale and other.scale:
            with contextlib.suppress(InputError):
                return KeyType(self.scale.widened(other.scale), order=order)
        elif self.arrow == other.arrow:
            return self._replace(order=order)
        for text, numbers in ((self, other), (other, self)):
            if str(text) == "large_string" and str(numbers).startswith(("int", "uint")):
                return text._replace(order=())
        raise InputError(f"{title} mixes the types {self} and {other}: convert it to one type")

    def joined(self, keys: Sequence[Key]) -> Key:
        """Keys that were read as this type or as one that it was merged from."""
        if self.scale or self.arrow is None:
            family = self.scale.family if self.scale else "int64"
            return np.concatenate(keys, dtype=family, casting="unsafe")
        import pyarrow as pa

        from fastroc.core.arrays import from_numpy

        stored = self.arrow if self.arrow == pa.large_binary() else pa.large_string()
        keys = [
            from_numpy(key).cast(pa.large_string()).cast(stored)
            if isinstance(key, np.ndarray)
            else key
            for key in keys
        ]
        if all(map(is_coded, keys)) and _repeats(coded := pa.concat_arrays(keys)):
            return coded
        return pa.concat_arrays(list(map(decoded, keys)), pa.system_memory_pool())

    def shown(self, key: Key, missing: Array | None = None) -> ArrowArray:
        """An Arrow array of the caller's type."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from fastroc.core.arrays import from_numpy

        if self == KeyType():
            return pa.nulls(len(key), pa.large_string())
        if self.scale is None:
            column = decoded(key).cast(self.arrow)
        elif self.arrow is None:  # not every tool reads or sorts float16
            narrow = self.scale.type == "float16"
            column = from_numpy(key.astype(np.float32 if narrow else self.scale.dtype))
        else:
            column = from_numpy(key.astype(f"i{self.arrow.bit_width // 8}")).view(self.arrow)
        if missing is not None and missing.any():
            column = column.take(from_numpy(np.arange(len(key)), ~missing))
        if not self.order:
            return column
        categories = pa.array(self.order, column.type)
        return pa.DictionaryArray.from_arrays(
            pc.index_in(column, categories), categories, ordered=True
        )


def _merged_order(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
    """Both lists' categories. A new one goes before the next that the lists share."""
    if one == other or not (one and other):
        return one and other
    known, before = set(one), {}
    new: list[Any] = []
    for category in other:
        if category in known:
            before[category], new = new, []
        else:
            new.append(category)
    return (*(each for category in one for each in (*before.get(category, ()), category)), *new)


class KeyColumn(NamedTuple):
    """Missing rows hold 0 or "0", which are one key whichever type the column ends up with."""

    values: Key
    type: KeyType
    missing: Array | None = None
    word: str = "null"  # for a message


def key_of(column: Any, title: str) -> KeyColumn:
    """A key column that is not empty."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return _numbers(column, title)
    import pyarrow as pa

    if isinstance(column, TextCells):
        return _from_text_cells(column.strings, title)
    if isinstance(column, np.ndarray):
        column = _as_arrow(column, title)
    kind, types = column.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        return key_of(column.storage, title)
    if types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return key_of(pc.run_end_decode(column), title)
    if column.null_count == len(column):
        return KeyColumn(np.zeros(len(column), np.int64), KeyType(), np.ones(len(column), bool))
    if types.is_dictionary(kind):
        return _from_dictionary(column, title)
    if types.is_boolean(kind) or types.is_integer(kind) or types.is_floating(kind):
        return _numbers(column, title)
    if types.is_temporal(kind) and not types.is_interval(kind):
        whole = column.view(pa.int64() if kind.bit_width == 64 else pa.int32())
        return _numbers(whole, title)._replace(type=KeyType(Scale("int64", "lower"), kind))
    if types.is_decimal(kind):
        return _strings(column.cast(pa.large_string()))._replace(type=KeyType(None, kind))
    for word, plain in (("string", pa.large_string()), ("binary", pa.large_binary())):
        if word in str(kind) and not types.is_nested(kind):
            return _strings(_tidy(column.cast(plain), title))
    raise InputError(f"{title} has the type {kind}, which cannot be a key: convert it to text")


def _numbers(column: object, title: str) -> KeyColumn:
    values = numbers_of(column, title)
    (data, name), missing, word = widened(values.data, title), values.absent, values.word
    if data.dtype.kind == "f" and (nan := np.isnan(data)).any():
        missing, word = (nan, "NaN") if missing is None else (nan | missing, word)
    if missing is not None and missing.any():
        data = np.where(missing, data.dtype.type(0), data)
    else:
        missing = None
    scale = Scale.of(data, name, "lower")
    data = data.astype(scale.family, copy=False)
    # The sum turns -0.0 into 0.0.
    return KeyColumn(data + 0.0 if scale.floats else data, KeyType(scale), missing, word)


def _tidy(strings: ArrowArray, title: str) -> ArrowArray:
    """Large strings or bytes of no great length. Text comes in one Unicode form."""
    offsets, text, _ = bytes_of(strings)
    if (longest := int(np.diff(offsets).max(initial=0))) > LONGEST_KEY:
        raise InputError(
            f"{title} has a key of {longest:,} bytes, past the limit of {LONGEST_KEY:,}: use an id "
            "or a hash in its place"
        )
    is_ascii = text[offsets[0] : offsets[-1]].max(initial=0) < 128
    return strings if is_ascii or not is_text(strings.type) else normalised(strings)


def _strings(column: ArrowArray) -> KeyColumn:
    import pyarrow as pa

    from fastroc.core.arrays import from_texts, valid_of

    kind, missing = KeyType(None, column.type), None
    if column.null_count:
        missing = ~valid_of(column)
        column = column.fill_null(from_texts(["0"]).dictionary.cast(column.type)[0])
    if len(column) > PROBE_ROWS and 2 * len(column[:PROBE_ROWS].unique()) < PROBE_ROWS:
        import pyarrow.compute as pc

        coded = pc.dictionary_encode(column, memory_pool=pa.system_memory_pool())
        column = coded if _repeats(coded) else column
    return KeyColumn(column, kind, missing)


def _from_dictionary(column: ArrowArray, title: str) -> KeyColumn:
    import pyarrow as pa

    from fastroc.core.arrays import from_numpy, from_texts, valid_of, values_of

    listed, kind = column.dictionary, str(column.dictionary.type)
    if ("string" in kind or "binary" in kind) and not listed.type.num_fields:
        listed = _tidy(listed.cast("large_string" if "string" in kind else "large_binary"), title)
    if _repeats(column) and is_text(listed.type):
        codes, entries, missing = column.indices.cast("int32"), listed, None
        if listed.null_count or codes.null_count:
            places, valid = values_of(codes, np.int32), valid_of(codes)
            missing = ~(valid & valid_of(listed).take(places, mode="clip"))
            zero = from_texts(["0"]).dictionary.cast(listed.type)
            entries = pa.concat_arrays([listed.fill_null(zero[0]), zero])
            codes = from_numpy(np.where(valid, places, np.int32(len(listed))))
        coded = pa.DictionaryArray.from_arrays(codes, entries)
        key = KeyColumn(coded, KeyType(None, pa.large_string()), missing)
        if missing is not None and missing.all():
            key = key_of(pa.nulls(len(column)), title)
    else:
        key = key_of(taken(listed, column.indices), title)
    if not column.type.ordered or key.type == KeyType():
        return key
    return key._replace(
        type=key.type._replace(order=tuple(listed.drop_null().unique().to_pylist()))
    )


def _from_text_cells(strings: ArrowArray, title: str) -> KeyColumn:
    """Spaces around a cell mean nothing. Text that only spells integers becomes them."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.core.arrays import from_numpy, valid_of, values_of

    coded = strings if is_coded(strings) else strings.dictionary_encode()
    listed = without_zero_fraction(pc.utf8_trim_whitespace(coded.dictionary))
    filled = valid_of(listed) & (values_of(pc.binary_length(listed).cast("int64"), np.int64) > 0)
    if not filled.all():
        listed = listed.take(from_numpy(np.arange(len(listed)), filled))
    key = key_of(pa.DictionaryArray.from_arrays(coded.indices, listed), title)
    if key.type == KeyType():
        return key
    offsets, text, entries = bytes_of(key.values)
    integers = np.empty(len(offsets) - 1, np.int64)
    if not read_integers(offsets, text, integers):
        return key
    return _numbers(integers if entries is None else integers[entries], title)._replace(
        missing=key.missing
    )


def _as_arrow(column: Array, title: str) -> ArrowArray:
    import pyarrow as pa

    from fastroc.core.arrays import whole

    masked = np.ma.getmaskarray(column) if isinstance(column, np.ma.MaskedArray) else None
    column = np.asarray(column)
    if column.dtype.kind in "mM" and np.datetime_data(column.dtype)[0] in "YMWhm":
        column = column.astype(f"{column.dtype.kind}8[s]")  # Arrow lacks the coarse units
    if column.dtype.kind == "O" and {str, bytes} <= set(map(type, column)):
        raise InputError(f"{title} mixes text and bytes: convert it to one type")
    try:
        # Arrow would cut numpy's strings at their first NUL.
        given = column.astype(object) if column.dtype.kind in "SUT" else column
        array = pa.array(given, mask=masked, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError) as error:
        raise InputError(
            f"{title} holds keys that have no common type ({error}): convert them to text"
        ) from None
    return whole(array) if isinstance(array, pa.ChunkedArray) else array


def is_coded(key: Key) -> bool:
    return hasattr(key, "dictionary")


def _repeats(coded: ArrowArray) -> bool:
    return len(coded) >= REPEATS * len(coded.dictionary)


def decoded(key: Key) -> Key:
    return taken(key.dictionary, key.indices) if is_coded(key) else key


def taken(column: Any, rows: Any) -> Any:
    """These rows of a numpy or Arrow array; None stays None."""
    if column is None:
        return None
    if isinstance(column, np.ndarray):  # "clip" is the quickest mode; no row is out of range
        return column.take(rows, axis=0, mode="clip")
    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.core.arrays import from_numpy

    # Arrow's own allocator would keep what is freed, beside what numpy's keeps.
    rows = from_numpy(rows) if isinstance(rows, np.ndarray) else rows
    return pc.take(column, rows, memory_pool=pa.system_memory_pool())


def bytes_of(key: Key) -> tuple[Array, Array, Array | None]:
    """Where each string starts and the last ends, the bytes, and any dictionary's row codes."""
    from fastroc.core.arrays import values_of

    strings = key.dictionary if is_coded(key) else key
    _, offsets, text = strings.buffers()
    return (
        np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset),
        np.frombuffer(text or b"", np.uint8),
        values_of(key.indices, np.int32) if is_coded(key) else None,
    )
