"""`Directory`: the keys of each slice, whose place in it is the slice's number."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.inputs.keys.numbering import numbered, one_row_each
from fastroc.inputs.keys.values import Key, KeyType, decoded, key_of, taken
from fastroc.inputs.selecting import made_keys
from fastroc.inputs.selecting.conditions import Condition, nothing_kept

_UNITS = ("D", "s", "ms", "us", "ns")


class Directory(NamedTuple):
    names: tuple[str, ...]
    types: tuple[KeyType, ...]
    keys: Sequence[Key]
    gaps: Array  # bit `k` is set where key `k` is missing

    @classmethod
    def empty(cls, names: Sequence[str]) -> Directory:
        nothing = np.zeros(0, np.int64)
        return cls(tuple(names), (KeyType(),) * len(names), [nothing] * len(names), nothing)

    @classmethod
    def of_columns(cls, columns: Mapping[str, pa.Array], length: int) -> Directory:
        if not length:
            return cls.empty(list(columns))
        found = [key_of(column, _title(name)) for name, column in columns.items()]
        gaps = np.zeros(length, np.int64)
        for place, key in enumerate(found):
            gaps |= 0 if key.missing is None else key.missing.astype(np.int64) << place
        types, keys = tuple(key.type for key in found), [decoded(key.values) for key in found]
        return cls(tuple(columns), types, keys, gaps)

    @classmethod
    def joined(cls, directories: Sequence[Directory]) -> Directory:
        """One after the other, with the keys in the order of the first."""
        first = directories[0]
        alike = [each.in_order_of(first.names) for each in directories]
        for place in range(len(first.names)):
            alike = _with_one_type_of_time(alike, place)
        types = functools.reduce(first.types_with, (each.types for each in alike))
        keys = map(KeyType.joined, types, zip(*(each.keys for each in alike), strict=True))
        return cls(first.names, types, list(keys), np.concatenate([each.gaps for each in alike]))

    def types_with(self, one: Sequence[KeyType], other: Sequence[KeyType]) -> tuple[KeyType, ...]:
        return tuple(map(KeyType.merged, one, other, map(_title, self.names)))

    def in_order_of(self, names: tuple[str, ...]) -> Directory:
        if names == self.names:
            return self
        if set(names) != set(self.names):
            one, other = (", ".join(map(repr, each)) or "no key" for each in (self.names, names))
            raise InputError(
                f"these rows are sliced by {one} and the earlier ones by {other}, so they do not "
                "merge: name only the keys that all have in ",
                Option("by"),
            )
        return self.of_keys([self.names.index(name) for name in names])

    @property
    def length(self) -> int:
        return len(self.gaps)

    def of_keys(self, places: Sequence[int]) -> Directory:
        gaps = np.zeros(self.length, np.int64)
        for new, old in enumerate(places):
            gaps |= (self.gaps >> old & 1) << new
        names, types = tuple(self.names[k] for k in places), tuple(self.types[k] for k in places)
        return Directory(names, types, [self.keys[k] for k in places], gaps)

    def of_names(self, names: Sequence[str]) -> Directory:
        """These keys of every slice, of which some may be made from the stored ones."""
        return Directory.of_columns({name: self.column(name) for name in names}, self.length)

    def gaps_at(self, places: Sequence[int]) -> Array:
        """`gaps` for a longer list of keys, in which the first of these have these places."""
        gaps = np.zeros(self.length, np.int64)
        for own, place in enumerate(places):
            gaps |= (self.gaps >> own & 1) << place
        return gaps

    def take(self, slices: Array) -> Directory:
        return self._replace(keys=[taken(key, slices) for key in self.keys], gaps=self.gaps[slices])

    def distinct(self) -> tuple[Directory, Array]:
        """Each slice once, in order of first appearance; and each one's place among those."""
        numbers, count = numbered([*self.keys, self.gaps])
        return self.take(one_row_each(numbers, count)), numbers.astype(np.int64)

    def column(self, name: str) -> pa.Array:
        """A key in the caller's type, or one made from it, such as "day:month"."""
        if name in self.names:
            place = self.names.index(name)
            return self.types[place].shown(self.keys[place], self.gaps >> place & 1 == 1)
        if (made := made_keys.parse(name)) and made[0] in self.names:
            return made[1].key(self.column(made[0]), _title(made[0]), lambda _: "a summary")
        known = ", ".join(map(repr, self.names))
        raise InputError(
            f"the summaries have no key {name!r}, {f'only {known}' if known else 'nor any other'}: "
            "build them with it in ",
            Option("by"),
        )

    def matching(self, where: Mapping[object, object], rows: int) -> tuple[Array, frozenset[str]]:
        """The slices that a filter keeps, and the values in it that none of those has."""
        conditions = [self._condition(str(name), wanted) for name, wanted in where.items()]
        kept = np.ones(self.length, bool)
        for condition, column in conditions:
            kept &= condition.marks(column)
        if conditions and not kept.any():
            raise nothing_kept(rows, ((each, each.examples(column)) for each, column in conditions))
        places = np.flatnonzero(kept)
        unmatched = (each.unmatched(taken(column, places)) for each, column in conditions)
        return kept, frozenset().union(*unmatched)

    def _condition(self, name: str, wanted: object) -> tuple[Condition, pa.Array]:
        column, made = self.column(name), made_keys.parse(name)
        if not (made and isinstance(made[1], made_keys.Period)):
            return Condition(_title(name), wanted), column
        period = made[1].fitted_to(Condition(_title(name), wanted).values, _title(name))
        column = period.key(column, _title(name), lambda _: "a summary")
        return Condition(_title(name), wanted, periods=True), column


def _with_one_type_of_time(directories: list[Directory], place: int) -> list[Directory]:
    """One day may come as text from CSV, as a date from Parquet, and as a time from pandas."""
    types = {each.types[place].arrow for each in directories} - {None}
    times = [kind for kind in types if pa.types.is_date(kind) or pa.types.is_timestamp(kind)]
    if len(types) < 2 or len({getattr(kind, "tz", None) for kind in times}) != 1:
        return directories
    finest = max(times, key=lambda kind: _UNITS.index(getattr(kind, "unit", "D")))

    def converted(directory: Directory) -> Directory:
        if directory.types[place].arrow not in {*times, pa.large_string()} - {finest}:
            return directory
        columns = {name: directory.column(name) for name in directory.names}
        name = directory.names[place]
        columns[name] = columns[name].cast(finest)
        return Directory.of_columns(columns, directory.length)

    try:
        return list(map(converted, directories))
    except pa.ArrowInvalid:
        return directories  # whose types are then refused


def _title(name: str) -> str:
    return f"the key {name!r}"
