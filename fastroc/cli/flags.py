"""How flags are declared, and the single flags that several commands share."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from fastroc.core.errors import InputError, Option

# The groups of flags in --help, in order.
COLUMNS = "Columns"
CHECKS = "Checks"
FIGURES = "Figures"
SLICES = "Slices"
PLOTS = "Plots"
OUTPUT = "Output"
ROWS = "Rows"
FILES = "Text files and workbooks (detected unless given)"
RESOURCES = "Resources"
_PANELS = (COLUMNS, CHECKS, FIGURES, SLICES, OUTPUT, PLOTS, ROWS, FILES, RESOURCES)


def flag(panel: str, metavar: str, text: str, *names: str, **settings: Any) -> Any:
    """A flag that takes a value."""
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, **settings)


def switch(panel: str, names: str, text: str, **settings: Any) -> Any:
    """A flag that takes no value."""
    return flag(panel, "", text, names, show_default=False, **settings)


def _checked_level(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(Option("level", level), " must be between 0 and 1, as in 0.95")
    return level


Json = Annotated[bool, switch(OUTPUT, "--json", "Print JSON.")]
Level = Annotated[
    float, flag(FIGURES, "SHARE", "The confidence level of intervals.", callback=_checked_level)
]
Approximate = Annotated[
    bool, switch(RESOURCES, "--approximate", "Use a sketch of at most 4 MiB, and no disk.")
]


def parse_threshold(text: str | None) -> float | None:
    """Whole numbers stay whole, since a float would round those past 2**53."""
    try:
        return None if text is None else int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise InputError(Option("threshold", text), " is not a number") from None


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter of a command that is a dataclass by a flag for each of its fields."""
    groups: dict[str, Any] = {}
    parameters = []
    for own in inspect.signature(command, eval_str=True).parameters.values():
        if dataclasses.is_dataclass(own.annotation):
            groups[own.name] = own.annotation
            parameters += _parameters_of(groups[own.name])
        else:
            parameters.append(own.replace(kind=own.KEYWORD_ONLY))

    @functools.wraps(command)
    def run(**flags: Any) -> None:
        import pyarrow

        pyarrow.enable_signal_handlers(False)  # its own can lose a Ctrl-C
        for name, group in groups.items():
            flags[name] = group(**{p.name: flags.pop(p.name) for p in _parameters_of(group)})
        command(**flags)

    parameters.sort(key=_place_in_help)
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    vars(run)["__signature__"] = inspect.Signature(parameters)
    return run


@functools.cache
def _parameters_of(group: type) -> list[inspect.Parameter]:
    hints: dict[str, Any] = {}
    for each in group.__mro__[:-1]:
        hints |= inspect.get_annotations(each, eval_str=True)
    keyword = inspect.Parameter.KEYWORD_ONLY
    return [
        inspect.Parameter(field.name, keyword, default=field.default, annotation=hints[field.name])
        for field in dataclasses.fields(group)
    ]


def _place_in_help(parameter: inspect.Parameter) -> int:
    panel = parameter.annotation.__metadata__[0].rich_help_panel
    return _PANELS.index(panel) if panel else -1
