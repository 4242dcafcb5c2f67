"""The keywords that all functions share."""

from __future__ import annotations

import os
import re
import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, TypeAlias, TypedDict

import numpy as np

from fastroc.core.errors import InputError, Option

MIB = 1 << 20
STREAM_MEMORY = 1 << 30
LEAST_MEMORY = 8 * MIB
WEIGHT_KINDS = ("counts", "sampling")

# Called with the work done so far, and with all of it where that is known.
Progress = Callable[[int, int | None], None]
# For each column, the value or the list of values to keep.
Where: TypeAlias = Mapping[Any, object]
# The id's column or columns; or, where the two tables' names differ, {the data's: the other's}.
On: TypeAlias = str | int | Sequence[str | int] | Mapping[Any, str | int]


class SummaryKeywords(TypedDict, total=False):
    """The shared keywords, less those that choose or add to the rows of a table."""

    pos_label: Any
    missing: str
    direction: str
    weight_kind: str | None
    threads: int | None
    memory: int | str | None
    temp_dir: str | os.PathLike[str] | None
    progress: bool | Progress
    csv: Mapping[str, Any] | None


class Keywords(SummaryKeywords, total=False):
    where: Where | None
    join: object
    on: On | None


@dataclass(frozen=True)
class Options:
    pos_label: Any = None
    missing: str = "raise"
    direction: str = "higher"
    weight_kind: str | None = None
    threads: int | None = None
    memory: int | None = None
    temp_dir: str | os.PathLike[str] | None = None
    progress: bool | Progress = False
    csv: Mapping[str, Any] | None = None
    where: Where | None = None
    join: object = None
    on: On | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Options:
        """Check the shared keywords."""
        if not keywords:
            return DEFAULTS
        if unknown := keywords.keys() - _DEFAULT_VALUES.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        changed = {name: v for name, v in keywords.items() if v is not _DEFAULT_VALUES[name]}
        if not changed:
            return DEFAULTS
        for name, value in changed.items():
            _CHECKS[name](name, value)
        if ("join" in changed) != ("on" in changed):
            raise InputError(
                "give ",
                Option("join"),
                " and ",
                Option("on"),
                " together: the second table, and the column of ids that both tables have",
            )
        if "memory" in changed:
            changed["memory"] = parse_memory(changed["memory"])
        return cls(**changed)


DEFAULTS = Options()
_DEFAULT_VALUES = {field.name: field.default for field in fields(Options)}


def _require(holds: object, name: str, value: object, expected: str) -> None:
    if not holds:
        raise InputError(Option(name), f" got {reprlib.repr(value)}, but must be {expected}")


def _is_name(value: object) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool)


def _require_label(name: str, value: object) -> None:
    several = isinstance(value, Collection) and not isinstance(value, str | bytes)
    one = getattr(value, "size", None) == 1 or getattr(value, "ndim", None) == 0
    _require(one or not (several or callable(value)), name, value, "one label")


def _require_folder(name: str, value: object) -> None:
    _require(isinstance(value, str | os.PathLike), name, value, "the path of a folder")
    if isinstance(value, str | os.PathLike) and not os.path.isdir(value):
        raise InputError(Option(name, os.fspath(value)), " is not a folder")


def _require_progress(name: str, value: object) -> None:
    holds = value is None or callable(value) or is_flag(value)
    _require(holds, name, value, "True, False or a function of (done, total)")


def _require_csv(name: str, value: object) -> None:
    _require(isinstance(value, Mapping), name, value, "a dict, as in {'delimiter': ';'}")


def _require_where(name: str, value: object) -> None:
    holds = isinstance(value, Mapping) and all(map(_is_name, value))
    _require(holds, name, value, "a dict of columns and their values, as in {'split': 'test'}")


def _require_on(name: str, value: object) -> None:
    names = list(value) if isinstance(value, list | tuple | Mapping) else [value]
    names += value.values() if isinstance(value, Mapping) else []
    _require(names and all(map(_is_name, names)), name, value, "a column's name, or a list of them")


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "pos_label": _require_label,
    "missing": lambda name, value: require_choice(name, value, ("raise", "drop")),
    "direction": lambda name, value: require_choice(name, value, ("higher", "lower")),
    "weight_kind": lambda name, value: require_choice(name, value, WEIGHT_KINDS),
    "threads": lambda name, value: require_count(name, value),
    "memory": lambda name, value: parse_memory(value),
    "temp_dir": _require_folder,
    "progress": _require_progress,
    "csv": _require_csv,
    "where": _require_where,
    "join": lambda name, value: None,  # checked as `data` is, when it is read
    "on": _require_on,
}


def is_flag(value: object) -> bool:
    """Whether this is True or False, perhaps as numpy's or as 1 or 0."""
    return isinstance(value, Integral | np.bool_) and value in (0, 1)


def require_flag(name: str, value: object) -> bool:
    """Refuse what is only true by accident, such as the text "no"."""
    if value is not False and value is not None:
        _require(is_flag(value), name, value, "True or False")
    return bool(value)


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        known = " or ".join(map(repr, choices))
        raise InputError(Option(name, value), f" is not known: use {known}")


def require_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(Option(name, value), f" must be a whole number, {least} or more")
    if most is not None and int(value) > most:
        raise InputError(Option(name, value), f" is past the limit of {most:,}")


def require_share(name: str, value: Any, *, ends: bool = True) -> float:
    """Check a number between 0 and 1; `ends` says whether those two are allowed."""
    try:
        if np.ndim(value) == 0 and (0 < value < 1 or (ends and value in (0, 1))):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(Option(name, value), f" must be {'' if ends else 'strictly '}between 0 and 1")


def parse_memory(memory: int | float | str | None, least: int = LEAST_MEMORY) -> int | None:
    """Bytes from a number, or from text such as "512MiB" or "2 GB". "512M" means MiB."""
    if memory is None:
        return None
    match = re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:([kmgt])(ib|i|b)?|b)?\s*", str(memory).lower())
    if not match:
        raise InputError(Option("memory", memory), " is not a size: write it as in '512MiB'")
    number, prefix, suffix = match.groups()
    size = int(float(number) * (1000 if suffix == "b" else 1024) ** " kmgt".index(prefix or " "))
    if size < least:
        raise InputError(
            Option("memory", memory), f" is too small to work in: the least is {least // MIB}MiB"
        )
    return size


def checked_max_fpr(max_fpr: float) -> float:
    if not require_share("max_fpr", max_fpr):
        raise InputError(Option("max_fpr", max_fpr), " must be above 0")
    return float(max_fpr)
