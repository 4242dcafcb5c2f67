"""The keywords that all functions share."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, TypedDict

from fastroc.core.errors import InputError, Option

MIB = 1 << 20
STREAM_MEMORY = 1 << 30
LEAST_MEMORY = 8 * MIB
WEIGHT_KINDS = ("counts", "sampling")

# Called with the work done so far, and with all of it where that is known.
Progress = Callable[[int, int | None], None]


class Keywords(TypedDict, total=False):
    pos_label: Any
    missing: str
    direction: str
    weight_kind: str | None
    threads: int | None
    memory: int | str | None
    temp_dir: str | os.PathLike[str] | None
    progress: bool | Progress
    csv: Mapping[str, Any] | None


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

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Options:
        if not keywords:
            return _DEFAULTS
        if unknown := keywords.keys() - _NAMES:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        options = cls(**{**keywords, "memory": parse_memory(keywords.get("memory"))})
        require_choice("missing", options.missing, ("raise", "drop"))
        require_choice("direction", options.direction, ("higher", "lower"))
        if options.weight_kind is not None:
            require_choice("weight_kind", options.weight_kind, WEIGHT_KINDS)
        if options.threads is not None:
            require_count("threads", options.threads)
        if options.temp_dir is not None and not os.path.isdir(options.temp_dir):
            raise InputError(Option("temp_dir", os.fspath(options.temp_dir)), " is not a folder")
        return options


_DEFAULTS = Options()
_NAMES = {field.name for field in fields(Options)}


def require_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        known = " or ".join(map(repr, choices))
        raise InputError(Option(name, value), f" is not known: use {known}")


def require_count(name: str, value: Any, least: int = 1, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(Option(name, value), f" must be a whole number, {least} or more")
    if most is not None and int(value) > most:
        raise InputError(Option(name, value), f" is past the limit of {most:,}")


def require_share(name: str, value: Any, *, ends: bool = True) -> float:
    """Check a number between 0 and 1; `ends` says whether those two are allowed."""
    try:
        if 0 < value < 1 or (ends and value in (0, 1)):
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
