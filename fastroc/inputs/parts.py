"""What a reader is asked for, and what it hands back before any checking."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

# A column's name, or its position counted from 0.
Name: TypeAlias = str | int


class Wanted(NamedTuple):
    """The columns to read. One name may be in both lists."""

    numbers: tuple[Name, ...]  # scores and weights
    categories: tuple[Name, ...]  # labels and group keys
    labelled: bool = True  # whether the first category is the label


class TextCells(NamedTuple):
    """A category column from a source without types, where "1.0" and "TRUE" are spellings."""

    strings: Any  # an Arrow array of strings, plain or dictionary-encoded; missing cells are null


class Part(NamedTuple):
    """Consecutive rows, as equally long numpy or Arrow arrays in the order of `Wanted`."""

    numbers: list[Any]
    categories: list[Any]
    locate: Callable[[int], str]  # row of this part -> "scores.csv, line 1204"; for errors only
    progress: int = 0  # this part's share of `Reading.size`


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
    threads: int
    csv: Mapping[str, Any] = field(default_factory=dict)  # overrides of the detected dialect
