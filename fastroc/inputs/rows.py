"""Check the rows of a part, and hand them on as arrays that kernels take."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.inputs.classes import classes_of, labels_named
from fastroc.inputs.labels import Locator
from fastroc.inputs.parts import Part, TextCells
from fastroc.inputs.values import Values, labels_of, numbers_of
from fastroc.kernels.count.checks import are_weights, has_nan


class ColumnTitles(NamedTuple):
    """What messages call each column. A part's columns come in this order."""

    scores: tuple[str, ...]
    weights: str | None
    label: str | None  # None where the classes are read as a key
    keys: tuple[str, ...] = ()


class Rows(NamedTuple):
    """Checked rows. Arrays are contiguous and may be the caller's own: never write to them."""

    positive: Array  # bool
    scores: list[Array]  # float64, float32, int64, int32 or uint64; no NaN
    types: list[str]  # the scores' types before widening
    weights: Array | None  # float64
    keys: list[Any]  # group keys: numpy or Arrow arrays, or `TextCells`
    labels: list[Any]  # the labels seen
    dropped: int = 0
    locate: Locator | None = None


def check(part: Part, titles: ColumnTitles, options: Options) -> Rows:
    """Apply the rules for missing values, labels and weights to a part with at least one row."""
    count = len(titles.scores)
    absent: list[tuple[Array, str, str]] = []
    scores, types, weights = [], [], None
    for column, title in zip(part.numbers, titles.scores, strict=False):
        values = numbers_of(column, title)
        data, name = widened(values.data, title)
        _note_absent(values, data, title, absent)
        scores.append(data)
        types.append(name)
    if titles.weights:
        values = numbers_of(part.numbers[count], titles.weights)
        weights = np.require(values.data, np.float64, ("C", "A"))
        _note_absent(values, weights, titles.weights, absent)
    keys = part.categories[1:] if titles.label else part.categories
    for column, title in zip(keys, titles.keys, strict=True):
        _note_absent_keys(column, title, absent)
    labels = Values(np.zeros(0, bool))
    if titles.label:
        labels = labels_of(part.categories[0], titles.label)
        labels = labels._replace(data=widened_labels(labels.data))
        _note_absent(labels, labels.data, titles.label, absent)

    dropped, kept = 0, None
    if absent:
        if options.missing == "raise":
            row, title, word = min((int(rows.argmax()), t, w) for rows, t, w in absent)
            raise InputError(
                f"{part.locate(row)}: {title} is {word}: fill it in, or leave such rows out with ",
                Option("missing", "drop"),
            )
        kept = ~np.logical_or.reduce([rows for rows, _, _ in absent])
        dropped = len(kept) - int(np.count_nonzero(kept))
        scores, keys = [s[kept] for s in scores], [_filtered(k, kept) for k in keys]
        weights = None if weights is None else weights[kept]
        labels = labels._replace(data=labels.data[kept]) if titles.label else labels
    if weights is not None and not are_weights(weights):
        bad = int(((weights < 0) | np.isinf(weights)).argmax())
        where = _place(part, kept, bad)
        fault = "negative" if weights[bad] < 0 else "not finite"
        raise InputError(f"{where}: {titles.weights} is {fault} ({weights[bad]}): correct it")
    locate = functools.partial(_rarest, part, kept, labels)
    positive, seen = classes_of(labels, options, titles.label or "", locate)
    return Rows(positive, scores, types, weights, keys, seen, dropped, locate)


def _place(part: Part, kept: Array | None, row: int) -> str:
    return part.locate(row if kept is None else int(np.flatnonzero(kept)[row]))


def _rarest(part: Part, kept: Array | None, labels: Values, among: frozenset[Any]) -> str:
    """Where the rarest of these labels first stands, since a stray one is likely a slip."""
    codes, firsts, counts = np.unique(labels.data, return_index=True, return_counts=True)
    names = labels_named(labels, codes.tolist())
    _, row, name = min(f for f in zip(counts, firsts, names, strict=True) if f[2] in among)
    return f"{_place(part, kept, int(row))} has {repr(name)[:40]}"


@functools.cache
def _kernel_type(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], str]:
    if dtype.kind == "f":
        wide = np.dtype(np.float64 if dtype.itemsize >= 8 else np.float32)
        return wide, "float64" if dtype.itemsize >= 8 else dtype.name
    narrow = np.can_cast(dtype, np.int32)
    return np.dtype("i4" if narrow else "u8" if dtype.name == "uint64" else "i8"), dtype.name


def widened(data: Array, title: str) -> tuple[Array, str]:
    dtype, name = _kernel_type(data.dtype)
    if data.dtype.metadata:
        name = data.dtype.metadata.get("was", name)
    elif data.dtype is dtype and data.flags.c_contiguous and data.flags.aligned:
        return data, name
    with np.errstate(over="ignore"):
        wide = np.require(data, dtype, ("C", "A")).view(dtype)
    if data.itemsize > 8 and not np.array_equal(wide, data, equal_nan=True):
        raise InputError(f"{title} holds long doubles that float64 would round: convert it first")
    return wide, name


def widened_labels(data: Array) -> Array:
    if data.dtype.kind == "f":
        return np.require(data, _kernel_type(data.dtype)[0], ("C", "A"))
    if data.dtype.isnative and data.flags.c_contiguous and data.flags.aligned:
        return data
    return np.require(data, data.dtype.newbyteorder("="), ("C", "A"))


def _note_absent(values: Values, data: Array, title: str, absent: list[Any]) -> None:
    if values.absent is not None and values.absent.any():
        absent.append((values.absent, title, values.word))
    if data.dtype.kind == "f" and has_nan(data):
        nan = np.isnan(data) if values.absent is None else np.isnan(data) & ~values.absent
        if nan.any():
            absent.append((nan, title, "NaN"))


def _note_absent_keys(column: Any, title: str, absent: list[Any]) -> None:
    array = column.strings if isinstance(column, TextCells) else column
    if not isinstance(array, np.ndarray):
        import pyarrow as pa

        listed = getattr(array, "dictionary", array)
        if not (array.null_count or listed.null_count or pa.types.is_floating(listed.type)):
            return  # spares encoding keys that may be as many as the rows
    elif array.dtype.kind in "mM" and type(array) is np.ndarray:
        if (not_a_time := np.isnat(array)).any():
            absent.append((not_a_time, title, "null"))
        return
    elif array.dtype.kind in "SU" and not isinstance(array, np.ma.MaskedArray):
        return
    values = labels_of(array, title)
    _note_absent(values, widened_labels(values.data), title, absent)


def _filtered(column: Any, kept: Array) -> Any:
    if isinstance(column, TextCells):
        return TextCells(_filtered(column.strings, kept))
    if isinstance(column, np.ndarray):
        return np.asarray(column)[kept]
    import pyarrow as pa

    plain = column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column
    return plain.filter(pa.array(kept))
