"""What the text of a cell means: a number, a truth value or nothing."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from fastroc.core import arrays
from fastroc.core.errors import InputError, Option
from fastroc.inputs.files.names import shown

# "None" and "none" are left out here, since they are common names for a class.
NO_CATEGORY = frozenset(
    ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", r"\N"]
)
NO_KEY = frozenset([""])  # "NA" is Namibia
NO_NUMBER = NO_CATEGORY | {"None", "none", "na", "Null", "?"}

_TRUTHS = {"true": True, "false": False}
_INTEGER = re.compile(r"[+-]?[0-9]{1,20}")
_LONG_INTEGER = re.compile(rb"(?<![0-9.])[0-9]{16,20}(?![0-9.eE])")
_REAL = re.compile(r"[+-]?(([0-9]++\.?[0-9]*+|\.[0-9]++)(e[+-]?[0-9]++)?|inf|infinity|nan)", re.I)
_DECIMAL_COMMAS = r"^[^.]*\d,\d+,?[\s;]+[^.]*$"  # as in "0,2 0,8", where spaces part the items
_ANY_SIZE = Context(traps=[])
_SPELLINGS = {
    ".": str.maketrans({"−": "-", "∞": "inf"}),
    ",": str.maketrans({"−": "-", "∞": "inf", ",": ".", ".": ","}),
}


def number(cell: str, mark: str) -> float | None:
    """The bool, int or float that a cell spells with this decimal mark, if any."""
    # Weka stars the probability of the class that it predicts.
    text = cell.strip().removeprefix("*").translate(_SPELLINGS[mark])
    if text.endswith("%") and _REAL.fullmatch(share := text[:-1].rstrip()):
        return float(Decimal(share).scaleb(-2, _ANY_SIZE))
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _REAL.fullmatch(text) else _TRUTHS.get(text.lower())


def is_number(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def number_type(values: list[Any]) -> Any:
    """The numpy type that holds these numbers: an integer type wherever one does."""
    if values and all(isinstance(value, bool) for value in values):
        return np.bool_
    if all(isinstance(value, int) for value in values):
        low, high = min(values, default=0), max(values, default=0)
        if low >= -(2**63) and high < 2**63:
            return np.int64
        if low >= 0 and high < 2**64:
            return np.uint64
    return np.float64


def numbers(
    cells: pa.Array,
    mark: str,
    name: str,
    locate: Callable[[int], str],
    csv: bool,
    missing: frozenset[str] = NO_NUMBER,
) -> pa.Array:
    """Dictionary-encoded strings as numbers. It is slow, but takes every spelling."""
    if not len(cells.dictionary):
        return pa.nulls(len(cells), pa.float64())
    codes, valid = arrays.values_of(cells, np.int32), arrays.valid_of(cells)

    def named(code: int) -> str:
        where = locate(int(np.argmax((codes == code) & valid)))
        return f"{where}: {shown(cells.dictionary[code].as_py())} in column {name!r}"

    def refuse(code: int) -> InputError:
        cell, problem = cells.dictionary[code].as_py(), f"{named(code)} is not a number"
        other = "," if mark == "." else "."
        if not csv or not isinstance(number(cell, other), float) or other not in cell:
            if not csv or any(map(str.isdigit, cell)):
                return InputError(problem)
            word = cell.strip()[:60]
            return InputError(
                f"{problem}. If it marks a missing value, say so with ",
                Option("csv", {"missing": [word]}, f"--missing-as {shlex.quote(word)}"),
            )
        return InputError(
            f"{problem} with the decimal mark {mark!r}: use one mark throughout and no "
            "thousands separators, or set the CSV option ",
            Option("decimal", other),
        )

    present = np.zeros(len(cells.dictionary), bool)
    values = []
    for code, cell in enumerate(arrays.each(cells.dictionary)):
        if cell.strip() not in missing:
            value = number(cell, mark)
            if value is None:
                raise refuse(code)
            present[code] = True
            values.append(value)
    table = np.zeros(len(present), number_type(values))
    truths = [isinstance(value, bool) for value in values]
    if any(truths) and not all(truths):
        raise refuse(int(np.flatnonzero(present)[truths.index(True)]))
    if table.dtype.kind == "f" and not all(fitting := list(map(_fits_a_float, values))):
        raise InputError(
            f"{named(int(np.flatnonzero(present)[fitting.index(False)]))} is an integer past "
            "2**53, and no 64-bit type holds both it and the column's other numbers exactly"
        )
    table[present] = np.array(values, table.dtype)
    return arrays.from_numpy(table[codes], present[codes] & valid)


def lists(cells: pa.Array) -> pa.Array:
    """Cells such as "[0.2, 0.8]" or "[0.2 0.8]", as lists of their items' text."""
    import pyarrow.compute as pc

    inside = pc.utf8_trim(categories(cells, NO_NUMBER).cast(pa.string()), "[](){} \t\r\n")
    if pc.any(pc.match_substring_regex(inside, _DECIMAL_COMMAS)).as_py():
        inside = pc.replace_substring_regex(inside, r"(\d),(\d)", r"\1.\2")
    return pc.split_pattern_regex(inside, r"\s*[,;]\s*|\s+")


def without(column: pa.Array, stand_ins: list[float]) -> pa.Array:
    """Numbers with these made null, so that -999 stands for -999.0 too."""
    if not stand_ins or pa.types.is_boolean(column.type):
        return column
    values = arrays.values_of(column, np.dtype(str(column.type)).type)
    return arrays.from_numpy(values, arrays.valid_of(column) & ~np.isin(values, stand_ins))


def categories(cells: pa.Array, missing: frozenset[str]) -> pa.Array:
    """Strings, dictionary-encoded, with the cells that spell "missing" made null."""
    if cells.type == pa.string():
        flags = _zeros_and_ones(cells)
        cells = cells.dictionary_encode() if flags is None else flags
    texts = arrays.each(cells.dictionary)
    present = np.fromiter((text.strip() not in missing for text in texts), bool)
    if present.all():
        return cells
    codes = arrays.values_of(cells, np.int32)
    return arrays.coded(codes, cells.dictionary, present[codes])


def _zeros_and_ones(cells: pa.Array) -> pa.Array:
    """Where every cell is "0" or "1", the bytes give the codes directly."""
    count = len(cells)
    offsets = np.frombuffer(cells.buffers()[1], np.int32, count + 1, 4 * cells.offset)
    if offsets[-1] - offsets[0] != count or (offsets[1:] == offsets[:-1]).any():
        return None
    digits = np.frombuffer(cells.buffers()[2], np.uint8, count, int(offsets[0]))
    low, high = int(digits.min()), int(digits.max())
    if low < ord("0") or high > ord("1"):
        return None
    texts = arrays.from_texts(map(chr, range(low, high + 1))).dictionary
    return arrays.coded((digits - np.uint8(low)).astype(np.int32), texts)


def may_be_rounded(column: pa.Array, text: bytes) -> bool:
    """Whether these floats may have been integers that a float64 cannot tell apart."""
    if column.type != pa.float64():
        return False
    sizes = np.abs(arrays.values_of(column, np.float64))
    if sizes.max() < 2**53:
        return False
    large = (sizes >= 2**53) & (sizes < np.inf) & arrays.valid_of(column)
    return bool(large.any() and _LONG_INTEGER.search(text))


def _fits_a_float(value: object) -> bool:
    """Some programs print a large float as its shortest digits, followed by zeros."""
    return not isinstance(value, int) or value in (float(value), Decimal(repr(float(value))))
