"""What a reader is asked for, and what it hands back before any checking."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

# A column's name, or its position counted from 0.
Name: TypeAlias = str | int
# A numpy or Arrow array, or `TextCells`. Arrow has no types that a checker can use.
Column: TypeAlias = Any
# For errors only: a row of a part -> "scores.csv, line 1204".
Locate: TypeAlias = Callable[[int], str]


class Place(NamedTuple):
    """Where a column stands in a `Part`."""

    is_number: bool
    position: int


class Wanted(NamedTuple):
    """The columns to read. One name may be in both lists."""

    numbers: tuple[Name, ...]  # scores and weights
    categories: tuple[Name, ...]  # labels and group keys
    labelled: int = 1  # how many of the first categories are labels
    by_number: bool = False  # whether rows are paired by number, so that a blank one counts too


class Needed(NamedTuple):
    """The columns to read of any source: their names or, in memory, perhaps themselves."""

    numbers: list[Column | Name]
    categories: list[Column | Name]
    titles: list[str]  # what messages call them, the numbers first
    labels: int  # how many of the first categories are labels
    by_number: bool = False  # see `Wanted`

    @property
    def columns(self) -> list[Column | Name]:
        return self.numbers + self.categories

    @property
    def places(self) -> list[Place]:
        sizes = (True, len(self.numbers)), (False, len(self.categories))
        return [Place(is_number, i) for is_number, size in sizes for i in range(size)]

    def at(self, place: Place) -> Column | Name:
        return (self.numbers if place.is_number else self.categories)[place.position]


class TextCells(NamedTuple):
    """A category column from a source without types, where "1.0" and "TRUE" are spellings."""

    strings: Any  # an Arrow array of strings, plain or dictionary-encoded; missing cells are null


class Part(NamedTuple):
    """Consecutive rows, as equally long numpy or Arrow arrays in the order of `Wanted`."""

    numbers: list[Column]
    categories: list[Column]
    locate: Locate
    progress: int = 0  # this part's share of `Reading.size`
    filtered: int = 0  # the rows that are gone already, since `where` ruled them out
    dropped: int = 0  # and those that had no partner in a joined table
    # Rows of either table with no partner in the other, if a gate may have to count them.
    unpaired: Part | None = None
    # The values that `where` lists and no row here has. None before any filter.
    unmatched: frozenset[str] | None = None

    @property
    def rows(self) -> int:
        first = (self.numbers or self.categories)[0]
        return len(first.strings if isinstance(first, TextCells) else first)

    def at(self, place: Place) -> Column:
        return (self.numbers if place.is_number else self.categories)[place.position]


@dataclass
class Reading:
    """One pass over a source.

    `tasks` is consumed on one thread. The tasks themselves may run on any, up to
    `threads + 1` at a time, so the costly decoding belongs in them.
    """

    tasks: Iterable[Callable[[], Iterable[Part]]]
    threads: int = 1  # the most that fit in the reader's memory
    rows: int | None = None  # where known in advance
    size: int | None = None  # for a progress bar, in any unit


@dataclass(frozen=True)
class ReadLimits:
    """What a reader may use. Where parts are cut must not depend on `threads`."""

    memory: int
    threads: int | None  # as asked for; None is every core
    csv: Mapping[str, Any] = field(default_factory=dict)  # overrides of the detected dialect
