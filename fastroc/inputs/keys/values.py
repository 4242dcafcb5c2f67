"""Group keys of any type as a `Key`: 64-bit numbers in numpy, or strings of bytes in Arrow.

Nothing is rounded or tidied on the way, so different keys stay different. Strings that come with
a short dictionary keep it, since days and regions would be several times larger spelled out.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.inputs.parts import TextCells
from fastroc.inputs.rows import widened
from fastroc.inputs.scale import Scale
from fastroc.inputs.values import numbers_of
from fastroc.kernels.sort.hashing import read_integers

Key: TypeAlias = Any
REPEATS = 64  # rows for each entry, from which a dictionary is worth carrying along


class Kind(NamedTuple):
    """What a key column holds."""

    scale: Scale | None  # None for strings
    type: Any = None  # its Arrow type, unless it holds plain numbers

    def __str__(self) -> str:
        return self.scale.type if self.type is None and self.scale else str(self.type)

    def merged(self, other: Kind, title: str) -> Kind:
        if self.type is None and other.type is None and self.scale and other.scale:
            with contextlib.suppress(InputError):
                return Kind(self.scale.widened(other.scale))
        elif self.type == other.type:
            return self
        for text, numbers in ((self, other), (other, self)):
            if str(text) == "large_string" and str(numbers).startswith(("int", "uint")):
                return text
        raise InputError(f"{title} mixes the types {self} and {other}: convert it to one type")

    def joined(self, keys: Sequence[Key]) -> Key:
        """Keys that were read as this kind or as one that it was merged from."""
        if self.scale:
            return np.concatenate(keys, dtype=self.scale.family, casting="unsafe")
        import pyarrow as pa

        from fastroc.core.arrays import from_numpy

        keys = [from_numpy(k).cast(self.type) if isinstance(k, np.ndarray) else k for k in keys]
        if all(map(is_coded, keys)) and _repeats(coded := pa.concat_arrays(keys)):
            return coded
        return pa.concat_arrays(list(map(_decoded, keys)), pa.system_memory_pool())

    def shown(self, key: Key) -> Any:
        """An Arrow array of the caller's type."""
        from fastroc.core.arrays import from_numpy

        if self.scale is None:
            return _decoded(key).cast(self.type)
        if self.type is None:  # not every tool reads or sorts float16
            narrow = self.scale.type == "float16"
            return from_numpy(key.astype(np.float32 if narrow else self.scale.dtype))
        return from_numpy(key.astype(f"i{self.type.bit_width // 8}")).view(self.type)


def key_of(column: Any, title: str) -> tuple[Key, Kind]:
    """A checked, non-empty key column."""
    import pyarrow as pa

    if isinstance(column, TextCells):
        return _spelled(column.strings, title)
    if isinstance(column, np.ndarray):
        if column.dtype.kind in "biuf":
            return _numbers(column, title)
        column = _as_arrow(np.asarray(column), title)
    kind, types = column.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        return key_of(column.storage, title)
    if types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return key_of(pc.run_end_decode(column), title)
    if types.is_dictionary(kind):
        return _from_dictionary(column, title)
    if types.is_boolean(kind) or types.is_integer(kind) or types.is_floating(kind):
        return _numbers(column, title)
    if types.is_temporal(kind) and not types.is_interval(kind):
        whole = column.view(pa.int64() if kind.bit_width == 64 else pa.int32())
        return _numbers(whole, title)[0], Kind(Scale("int64", "lower"), kind)
    if types.is_decimal(kind):
        return column.cast(pa.large_string()), Kind(None, kind)
    for word, plain in (("string", pa.large_string()), ("binary", pa.large_binary())):
        if word in str(kind) and not types.is_nested(kind):
            return column.cast(plain), Kind(None, plain)
    raise InputError(f"{title} has the type {kind}, which cannot be a key: convert it to text")


def _numbers(column: Any, title: str) -> tuple[Key, Kind]:
    data, name = widened(numbers_of(column, title).data, title)
    scale = Scale.of(data, name, "lower")
    data = data.astype(scale.family, copy=False)
    return data + 0.0 if scale.floats else data, Kind(scale)  # the sum turns -0.0 into 0.0


def _from_dictionary(column: Any, title: str) -> tuple[Key, Kind]:
    import pyarrow as pa

    listed = _viewless(column.dictionary)
    if _repeats(column) and "string" in str(listed.type) and not listed.null_count:
        listed, kind = key_of(listed, title)
        return pa.DictionaryArray.from_arrays(column.indices.cast("int32"), listed), kind
    return key_of(taken(listed, column.indices), title)


def is_coded(key: Key) -> bool:
    return hasattr(key, "dictionary")


def _repeats(coded: Any) -> bool:
    return len(coded) >= REPEATS * len(coded.dictionary)


def _decoded(key: Key) -> Key:
    return taken(key.dictionary, key.indices) if is_coded(key) else key


def taken(column: Any, rows: Any, empty: Callable[[int, Any], Array] = np.empty) -> Any:
    if isinstance(column, np.ndarray):  # "clip" is the quickest mode; no row is out of range
        return column.take(rows, out=empty(len(rows), column.dtype), mode="clip")
    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.core.arrays import from_numpy

    # Arrow's own allocator would keep what is freed, beside what numpy's keeps.
    rows = from_numpy(rows) if isinstance(rows, np.ndarray) else rows
    return pc.take(column, rows, memory_pool=pa.system_memory_pool())


def _spelled(strings: Any, title: str) -> tuple[Key, Kind]:
    """Text that only spells integers becomes them, which sorts as people expect."""
    key, kind = key_of(strings, title)
    offsets, text, entries = bytes_of(key)
    integers = np.empty(len(offsets) - 1, np.int64)
    if not read_integers(offsets, text, integers):
        return key, kind
    return _numbers(integers if entries is None else integers[entries], title)


def _viewless(array: Any) -> Any:
    import pyarrow as pa

    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return array.cast(plain.get(array.type, array.type))


def _as_arrow(column: Array, title: str) -> Any:
    import pyarrow as pa

    from fastroc.core.arrays import whole

    if column.dtype.kind in "mM" and np.datetime_data(column.dtype)[0] in "YMWhm":
        column = column.astype(f"{column.dtype.kind}8[s]")  # Arrow lacks the coarse units
    if column.dtype.kind == "O" and {str, bytes} <= set(map(type, column)):
        raise InputError(f"{title} mixes text and bytes: convert it to one type")
    try:
        # Arrow would cut numpy's strings at their first NUL.
        array = pa.array(column.astype(object) if column.dtype.kind in "SUT" else column)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError) as error:
        raise InputError(
            f"{title} holds keys that have no common type ({error}): convert them to text"
        ) from None
    return whole(array) if isinstance(array, pa.ChunkedArray) else array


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
