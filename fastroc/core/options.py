"""The keywords that all functions share."""

from __future__ import annotations

import fnmatch
import os
import re
import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, TypeAlias, TypedDict, get_args

import numpy as np

from fastroc.core.choices import Direction, Missing, Undefined, WeightKind
from fastroc.core.errors import InputError, Option

MIB = 1 << 20
STREAM_MEMORY = 1 << 30
LEAST_MEMORY = 8 * MIB
DIRECTIONS, WEIGHT_KINDS = get_args(Direction), get_args(WeightKind)

# Called with the work done so far, and with all of it where that is known.
Progress = Callable[[int, int | None], None]
# For each column, the value or the list of values to keep.
Where: TypeAlias = Mapping[Any, object]
# The id's column or columns; or, where the two tables' names differ, {the data's: the other's}.
On: TypeAlias = str | int | Sequence[str | int] | Mapping[Any, str | int]


class SummaryKeywords(TypedDict, total=False):
    """The shared keywords, less those that choose or add to the rows of a table."""

    pos_label: Any
    one_vs_rest: bool
    ignore_label: Any
    missing_label: Any
    missing: Missing
    direction: Direction | Mapping[Any, Direction]
    weight_kind: WeightKind | None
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
    pos_label: Any = None  # a tuple if there are several
    one_vs_rest: bool = False
    ignore_label: tuple[Any, ...] | None = None
    missing_label: Any = None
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
    # Where `direction` was a dict. `for_scores` turns it into a direction for each score column.
    directions: Mapping[Any, str] | tuple[str, ...] = ()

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
        if isinstance(changed.get("direction"), Mapping):
            changed["directions"] = changed.pop("direction")
        if "ignore_label" in changed:
            changed["ignore_label"] = _labels_in(changed["ignore_label"])
        if _is_several(changed.get("pos_label")):
            positives = _labels_in(changed["pos_label"])
            changed["pos_label"] = positives if len(positives) > 1 else positives[0]
        if changed.get("one_vs_rest") and "pos_label" not in changed:
            raise InputError(Option("one_vs_rest", True), " needs a ", Option("pos_label"))
        return cls(**changed)

    @property
    def relabels(self) -> bool:
        """Whether labels must be mended or gathered before they make two classes."""
        is_plain = self.ignore_label is self.missing_label is None and not self.one_vs_rest
        return not is_plain or type(self.pos_label) is tuple

    def without_labels(self) -> Options:
        """For rows whose classes are known already, or that have none."""
        if self.pos_label is None and not self.relabels:
            return self
        return replace(
            self, pos_label=None, one_vs_rest=False, ignore_label=None, missing_label=None
        )

    def for_scores(self, names: Sequence[Sequence[object]]) -> Options:
        """Settle the direction of each score column, given the names that each goes by."""
        if not isinstance(self.directions, Mapping):
            return self
        given = {str(key): direction for key, direction in self.directions.items()}
        spelled = [[str(name) for name in own if _is_name(name)] for own in names]
        found: list[str | None] = [None] * len(names)
        # A score's own name wins over a pattern.
        for key in sorted(given, key=lambda key: any(key in own for own in spelled)):
            meant = [i for i, own in enumerate(spelled) if key in own] or [
                i for i, own in enumerate(spelled) if fnmatch.filter(own, key)
            ]
            if not meant:
                known = ", ".join(
                    " or ".join(map(repr, dict.fromkeys(own))) for own in spelled[:20]
                )
                raise InputError(Option("direction"), f" names {key!r}, but the scores are {known}")
            for i in meant:
                found[i] = given[key]
        each = tuple(direction or self.direction for direction in found)
        return replace(self, direction=each[0], directions=each if len(set(each)) > 1 else ())

    def direction_of(self, score: int) -> str:
        assert not isinstance(self.directions, Mapping)
        return self.directions[score] if self.directions else self.direction

    def require_one_direction(self, why: str) -> None:
        if isinstance(self.directions, Mapping):
            raise InputError(Option("direction"), f' must be "higher" or "lower" here: {why}')


DEFAULTS = Options()
_DEFAULT_VALUES = {field.name: field.default for field in fields(Options)}
del _DEFAULT_VALUES["directions"]


def _require(holds: object, name: str, value: object, expected: str) -> None:
    if not holds:
        raise InputError(Option(name), f" got {reprlib.repr(value)}, but must be {expected}")


def _is_name(value: object) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool)


def _is_several(value: object) -> bool:
    if value is None or isinstance(value, int | str | bytes):
        return False
    return isinstance(value, Collection) and getattr(value, "ndim", 1) > 0


def _labels_in(value: Any) -> tuple[Any, ...]:
    return tuple(value) if _is_several(value) else (value,)


def _require_label(name: str, value: object) -> None:
    _require(not (_is_several(value) or callable(value)), name, value, "one label")


def _require_labels(name: str, value: object) -> None:
    if isinstance(value, int | str):
        return
    labels = () if isinstance(value, Mapping) else _labels_in(value)
    odd = any(each is None or _is_several(each) or callable(each) for each in labels)
    _require(labels and not odd, name, value, "one label, or a list of labels")


def _require_direction(name: str, value: object) -> None:
    for each in value.values() if isinstance(value, Mapping) else [value]:
        require_choice(name, each, DIRECTIONS)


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
    "pos_label": _require_labels,
    "one_vs_rest": lambda name, value: require_flag(name, value),
    "ignore_label": _require_labels,
    "missing_label": _require_label,
    "missing": lambda name, value: require_choice(name, value, ("raise", "drop")),
    "direction": _require_direction,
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


def allows_nan(undefined: object) -> bool:
    require_choice("undefined", undefined, get_args(Undefined))
    return undefined == "nan"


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
