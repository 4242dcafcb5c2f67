"""From a figure's name to the figure. Every file in this folder may register some."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import re

from fastroc import figures
from fastroc.core.errors import InputError, Option
from fastroc.figures.figure import REGISTRY, Figure
from fastroc.figures.measures import NAMES


@functools.cache
def _import_all() -> None:
    for module in pkgutil.walk_packages(figures.__path__, f"{figures.__name__}."):
        importlib.import_module(module.name)


def figure_named(name: object) -> Figure:
    _import_all()
    head, at, rest = name.partition("@") if isinstance(name, str) else ("", "", "")
    head = re.sub(r"[ -]", "_", head.strip().lower())
    rule, equals, text = (part.strip() for part in rest.partition("="))
    if not equals and (make := REGISTRY.get(f"{head}{at}{rule.lower()}")):
        return make()
    if not equals and head in NAMES and (make := REGISTRY.get(f"MEASURE{at}{rule.lower()}")):
        return make(NAMES[head])
    rule, number = rule.lower(), _number(text)
    if isinstance(number, str) and not (rule == "threshold" and text):  # it may be a category
        raise _unknown(name)
    try:
        if make := REGISTRY.get(f"{head}@{rule}=X"):
            return make(number)
        if (make := REGISTRY.get(f"MEASURE@{rule}=X")) and head in NAMES:
            return make(NAMES[head], number)
    except InputError as error:  # the number is part of a name, and no keyword or flag of its own
        parts = (rule if isinstance(part, Option) else part for part in error.parts)
        raise InputError(f"in the figure {name!r}, ", *parts) from None
    raise _unknown(name)


def _number(text: str) -> float | str:
    """Whole numbers stay whole, since a float would round those past 2**53."""
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        return text


def _unknown(name: object) -> InputError:
    if found := re.fullmatch(r"(\w+)@(?:k=)?([0-9]+)", str(name).strip()):
        return InputError(f"{name!r} is not a figure: write {found[1]}@top={found[2]}")
    patterns = sorted(REGISTRY, key=lambda pattern: ("@" in pattern, pattern.swapcase()))
    measures = (main for main in dict.fromkeys(NAMES.values()) if main != "sar")
    return InputError(
        f"{name!r} is not a figure: use one of {', '.join(patterns)}; where X is a number, and "
        f"MEASURE is recall or one of {', '.join(measures)}"
    )
