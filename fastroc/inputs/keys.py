"""Group keys of any type as a `Key`: 64-bit numbers in numpy, or strings of bytes in Arrow.

Nothing is rounded or tidied on the way, so different keys stay different.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastroc.errors import InputError, Option
from fastroc.inputs import frames
from fastroc.inputs.batches import widened
from fastroc.inputs.parts import Spelled
from fastroc.inputs.scale import Scale
from fastroc.inputs.source import named_scores
from fastroc.inputs.values import numbers_of
from fastroc.kernels.hashing import read_integers
from fastroc.kernels.jit import Array

Key: TypeAlias = Any
FIGURES = ("positives", "negatives", "auc")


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

        from fastroc.inputs.files.arrays import from_numpy

        return pa.concat_arrays(
            [from_numpy(k).cast(self.type) if isinstance(k, np.ndarray) else k for k in keys]
        )

    def shown(self, key: Key) -> Any:
        """An Arrow array of the caller's type."""
        from fastroc.inputs.files.arrays import from_numpy

        if self.scale is None:
            return key.cast(self.type)
        if self.type is None:  # not every tool reads or sorts float16
            narrow = self.scale.type == "float16"
            return from_numpy(key.astype(np.float32 if narrow else self.scale.dtype))
        return from_numpy(key.astype(f"i{self.type.bit_width // 8}")).view(self.type)


def key_of(column: Any, title: str) -> tuple[Key, Kind]:
    """A checked, non-empty key column."""
    import pyarrow as pa

    if isinstance(column, Spelled):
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
        return key_of(_viewless(column.dictionary).take(column.indices), title)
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


def _spelled(strings: Any, title: str) -> tuple[Key, Kind]:
    """Text that only spells integers becomes them, which sorts as people expect."""
    key, kind = key_of(strings, title)
    integers = np.empty(len(key), np.int64)
    return _numbers(integers, title) if read_integers(*bytes_of(key), integers) else (key, kind)


def _viewless(array: Any) -> Any:
    import pyarrow as pa

    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return array.cast(plain.get(array.type, array.type))


def _as_arrow(column: Array, title: str) -> Any:
    import pyarrow as pa

    from fastroc.inputs.files.arrays import whole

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


def bytes_of(key: Key) -> tuple[Array, Array]:
    """Where each string starts, with the end of the last; and the bytes."""
    _, offsets, text = key.buffers()
    return (
        np.frombuffer(offsets, np.int64, len(key) + 1, 8 * key.offset),
        np.frombuffer(text or b"", np.uint8),
    )


def named_keys(groups: Any, data: Any) -> dict[str, Any]:
    """The key columns, by the names that they get in the result."""
    listed = isinstance(groups, list | tuple) and len(groups) > 0
    if listed and data is not None and all(map(frames.is_name, groups)):
        several = len(set(groups)) == len(groups)  # else it is a column of keys
    elif listed and np.ndim(groups[0]) and len(groups[0]) > 1:
        raise InputError("pass several keys as {name: column}, or as names with ", Option("data"))
    else:
        several = isinstance(groups, Mapping) or hasattr(type(groups), "columns")
    if not several:
        if groups is None:
            raise InputError("groups is None: pass a column of keys, or its name")
        return {"group": groups}
    try:
        named = named_scores(groups, data if listed else None)
    except InputError:
        raise InputError("name at least one key column, and each only once") from None
    if len(named) == 1:
        return {"group": next(iter(named.values()))}
    if taken := [name for name in named if name in FIGURES]:
        raise InputError(
            f"the result has its own column {taken[0]!r}: give that key another name, "
            f"as in groups={{'key': {taken[0]!r}, ...}}"
        )
    return named
