"""How flags are declared, and the single flags that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from fastroc.core.errors import InputError, Option

# The groups of flags in --help, in order.
INPUT = "Input"
COLUMNS = "Columns"
CHECKS = "Checks"
FIGURES = "Figures"
SLICES = "Slices"
KINDS = "Classes, tasks, queries and money"
PLOTS = "Plots"
OUTPUT = "Output"
ROWS = "Rows"
FILES = "Text files and workbooks (detected unless given)"
RESOURCES = "Resources"
PANELS = (INPUT, COLUMNS, CHECKS, FIGURES, SLICES, KINDS, OUTPUT, PLOTS, ROWS, FILES, RESOURCES)


class Flag(NamedTuple):
    panel: str
    metavar: str
    text: str
    names: tuple[str, ...] = ()  # by default, the parameter's
    check: Callable[[Any], object] | None = None
    positional: bool = False


def flag(
    panel: str, metavar: str, text: str, *names: str, check: Callable[[Any], object] | None = None
) -> Flag:
    """A flag that takes a value."""
    return Flag(panel, metavar, text, names, check)


def switch(panel: str, names: str, text: str) -> Flag:
    """A flag that takes no value."""
    return Flag(panel, "", text, (names,))


def argument(metavar: str, text: str) -> Flag:
    return Flag(INPUT, metavar, text, positional=True)


def column(panel: str, text: str) -> Flag:
    """An optional column. An unset shell variable must not silently switch off what it asks for."""
    return flag(panel, "COLUMN", text, check=_check_named)


def _check_named(name: str) -> None:
    if not name:
        raise InputError(
            "--baseline, --cluster, --query and --value name a column, and cannot be empty"
        )


def _check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(Option("level", level), " must be between 0 and 1, as in 0.95")


Json = Annotated[bool, switch(OUTPUT, "--json", "Print JSON.")]
Level = Annotated[
    float, flag(FIGURES, "SHARE", "The confidence level of intervals.", check=_check_level)
]
Method = Annotated[
    Literal["influence", "delong"],
    flag(FIGURES, "influence|delong", "With delong, the AUC gets the published interval and test."),
]
Approximate = Annotated[
    bool, switch(RESOURCES, "--approximate", "Use a sketch of at most 4 MiB, and no disk.")
]


def parse_threshold(text: str | None) -> Any:
    """A number, or else the name of an ordered category.

    Whole numbers stay whole, since a float would round those past 2**53.
    """
    try:
        return None if text is None else int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        return text
