"""Which rows of a column `where=` keeps.

A command line gives every value as text, and a CSV file holds every cell as text. So a value is
read in the column's type, and text matches a number that it spells.
"""

from __future__ import annotations

import contextlib
import datetime
import itertools
import re
from collections.abc import Iterable, Mapping

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.inputs.labelling.labels import plain_label, spelled_label
from fastroc.inputs.parts import Column, TextCells
from fastroc.inputs.values import Values, is_absent, labels_of
from fastroc.inputs.widening import distinct

MOST_SHOWN = 10
_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0*")
_YEAR_OR_MONTH = re.compile(r"([0-9]{4})(-[0-9]{2})?")
_MIDNIGHT = " 00:00:00"
_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ].+)?")


class Condition:
    """The values to keep of one column. None among them keeps the rows that have no value."""

    def __init__(self, title: str, wanted: object, periods: bool = False) -> None:
        """With `periods`, the column holds their starts, and "2024-01" means its first day."""
        self.title, given = title, _listed(title, wanted)
        given = list(map(_first_day, given)) if periods else given
        self.values = [plain_label(value) for value in given if not is_absent(value)]
        self._absent = len(self.values) < len(given)
        texts = [value for value in self.values if isinstance(value, str)]
        self._exact, self._spellings = set(texts), set(map(_spelling, texts))
        self._given_numbers = {value for value in self.values if not isinstance(value, str)}
        spelled = (value for value in map(spelled_label, texts) if not isinstance(value, str))
        self._numbers = self._given_numbers.union(spelled)
        self._by_type: dict[np.dtype[np.generic], Array] = {}

    def marks(self, column: Column) -> Array:
        values = self._values_of(column)
        if values.categories is None:
            if (dtype := values.data.dtype) not in self._by_type:
                self._by_type[dtype] = self._numbers_as(dtype)
            found = np.isin(values.data, self._by_type[dtype])
        else:
            untyped = isinstance(column, TextCells)
            matches = (self._matches(value, untyped) for value in values.categories)
            found = np.fromiter(matches, bool, len(values.categories))[values.data]
        absent = _absent_rows(values)
        return found if absent is None else np.where(absent, self._absent, found)

    def unmatched(self, kept: Column) -> set[str]:
        """The values that none of these rows has, as a message names them.

        One value alone is not listed: without it no row is kept, which is an error of its own.
        """
        if len(self.values) + self._absent < 2:
            return set()
        seen, lacking = self._distinct(kept), self.values
        if seen:  # a float32 is also meant by its short digits
            short = [float(str(np.float32(x))) for x in seen if type(x) is float and abs(x) < 3e38]
            found = Condition(self.title, seen + short)
            lacking = [value for value in lacking if not found._matches(value, True)]
        return {f"{repr(value)[:40]} in {self.title}" for value in lacking}

    def examples(self, column: Column) -> set[str]:
        """Some of the column's values, as a message shows them."""
        shown = {repr(value)[:40] for value in self._distinct(column, MOST_SHOWN + 1)}
        absent = _absent_rows(self._values_of(column))
        return shown | ({"None"} if absent is not None and absent.any() else set())

    def _distinct(self, column: Column, most: int | None = None) -> list[object]:
        values = self._values_of(column)
        absent = _absent_rows(values)
        present = values.data if absent is None else values.data[~absent]
        found = distinct(present)[0][:most] if len(present) else []
        return found if values.categories is None else [values.categories[i] for i in found]

    def _values_of(self, column: Column) -> Values:
        plain = column.strings if isinstance(column, TextCells) else column
        if isinstance(plain, np.ndarray) and plain.dtype.kind == "M":
            plain = plain.astype("M8[us]")  # finer times would come as integers
        return labels_of(plain, self.title)

    def _matches(self, value: object, untyped: bool) -> bool:
        if not isinstance(value, str):
            return value in self._numbers
        if value in self._exact:
            return True
        if (untyped or _TIME.fullmatch(value)) and _spelling(value) in self._spellings:
            return True
        return bool(self._given_numbers) and spelled_label(value) in self._given_numbers

    def _numbers_as(self, dtype: np.dtype[np.generic]) -> Array:
        """The numbers that this type holds. Like a threshold, 0.1 means a float32's 0.1."""
        held = []
        for number in self._numbers:
            with contextlib.suppress(OverflowError), np.errstate(over="ignore"):
                value = np.array(number).astype(dtype).item()
                if value == number or (dtype.kind == "f" and isinstance(number, float)):
                    held.append(value)
        return np.array(held, dtype)


def _first_day(value: object) -> object:
    short = _YEAR_OR_MONTH.fullmatch(str(value))
    return f"{short[1]}{short[2] or '-01'}-01" if short else value


def _absent_rows(values: Values) -> Array | None:
    if values.data.dtype.kind != "f":
        return values.absent
    nan: Array = np.isnan(values.data)
    return nan if values.absent is None else nan | values.absent


def _spelling(text: str) -> str:
    """One form for the ways in which tools write one value. "007" and "1.10" stay as they are."""
    text = text.strip()
    if whole := _WHOLE_FLOAT.fullmatch(text):
        return whole[1]
    if _TIME.fullmatch(text):
        with contextlib.suppress(ValueError):
            return str(datetime.datetime.fromisoformat(text)).removesuffix(_MIDNIGHT)
    return text.lower() if text.lower() in ("true", "false") else text


def _listed(title: str, wanted: object) -> list[object]:
    if hasattr(wanted, "to_pylist"):
        wanted = wanted.to_pylist()
    single = isinstance(wanted, str | bytes | Mapping) or not np.iterable(wanted)
    values = [wanted] if single or not isinstance(wanted, Iterable) else list(wanted)
    for value in values:
        if callable(value) or (np.iterable(value) and not isinstance(value, str | bytes)):
            raise InputError(
                Option("where"),
                f" got a {type(value).__name__} for {title}: give a value or a list of values",
            )
    if not values:
        raise InputError(Option("where"), f" lists no value for {title}: give at least one")
    return [v.astype("M8[us]").item() if isinstance(v, np.datetime64) else v for v in values]


def still_unmatched(
    one: frozenset[str] | None, other: frozenset[str] | None
) -> frozenset[str] | None:
    """The `Part.unmatched` of two parts together."""
    return one if other is None else other if one is None else one & other


def unmatched_text(unmatched: frozenset[str]) -> str:
    more = " and more" * (len(unmatched) > MOST_SHOWN)
    values = ", ".join(sorted(unmatched)[:MOST_SHOWN])
    return f"the filter asks for {values}{more}, but keeps no such row"


def nothing_kept(rows: int, seen: Iterable[tuple[Condition, set[str]]]) -> InputError:
    def listed(values: Iterable[str]) -> str:
        shown = list(itertools.islice(values, MOST_SHOWN + 1))
        return ", ".join(shown[:MOST_SHOWN]) + " and more" * (len(shown) > MOST_SHOWN)

    facts = [
        f"{condition.title} should be {listed(map(repr, condition.values or [None]))} "
        f"and holds {listed(sorted(examples))}"
        for condition, examples in seen
        if examples
    ]
    cause = f": {'; '.join(facts)}" if facts else ""
    return InputError(Option("where"), f" keeps none of the {rows:,} rows{cause}")
