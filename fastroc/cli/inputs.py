"""The input flags, which all commands share."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import fastroc
from fastroc.api.summaries import files_in, is_saved
from fastroc.core.errors import InputError, Option
from fastroc.core.options import parse_memory

MIB = 1 << 20
# --memory bounds the whole process, and Python and numpy take this much before any work.
MEMORY_AT_START = 48 * MIB
LEAST_MEMORY = 320 * MIB


def _flag(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(
        *names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False
    )


def _checked_level(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(Option("level", level), " must be between 0 and 1, as in 0.95")
    return level


_column = functools.partial(_flag, "Columns")
_resource = functools.partial(_flag, "Resources")
_csv = functools.partial(_flag, "CSV (detected unless given)")

Json = Annotated[bool, typer.Option("--json", metavar="", help="Print JSON in place of a table.")]
Level = Annotated[
    float, typer.Option(callback=_checked_level, help="The confidence level of intervals.")
]
Approximate = Annotated[
    bool,
    typer.Option("--approximate", metavar="", help="Use a sketch of at most 4 MiB, and no disk."),
]
Strict = Annotated[
    bool, typer.Option("--strict", metavar="", help="Flag score > threshold, not >=.")
]


@dataclasses.dataclass
class Inputs:
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            show_default=False,
            help="Parquet, CSV, Arrow or JSON Lines files, folders, globs or URIs; "
            "- for standard input; or saved summaries (not from a pipe).",
        ),
    ]
    label: Annotated[
        str | None, _column("COLUMN", "The true classes, by name or by position from 0.")
    ] = None
    score: Annotated[list[str] | None, _column("COLUMN", "A model's scores. Repeat for more.")] = (
        None
    )
    weight: Annotated[
        str | None, _column("COLUMN", "The rows' weights.", "--weight", "--sample-weight")
    ] = None
    weight_kind: Annotated[
        Literal["counts", "sampling"] | None,
        _column(None, "What the weights mean. Intervals and tests need it."),
    ] = None
    pos_label: Annotated[
        str | None, _column("LABEL", "The positive class. Not needed for true/false, 0/1 or -1/1.")
    ] = None
    direction: Annotated[
        Literal["higher", "lower"] | None,
        _column(None, "Which scores mean positive. The default is higher."),
    ] = None
    missing: Annotated[
        Literal["raise", "drop"] | None,
        _column(None, "Stop at a missing value (the default), or leave its row out."),
    ] = None
    memory: Annotated[
        str | None,
        _resource("SIZE", "The most the process may hold, as in 512MiB; else about 1GiB."),
    ] = None
    temp_dir: Annotated[
        Path | None, _resource("FOLDER", "Where to spill past the memory limit.")
    ] = None
    threads: Annotated[int | None, _resource("N", "The default is all usable cores.")] = None
    progress: Annotated[bool, _resource("", "Show a bar for long work, on a terminal.")] = True
    delimiter: Annotated[str | None, _csv("CHARACTER", "What separates the cells.")] = None
    decimal: Annotated[str | None, _csv("CHARACTER", "The decimal mark.")] = None
    skip_rows: Annotated[int | None, _csv("N", "Lines above the header.")] = None
    header: Annotated[
        bool | None, _csv("", "Whether the columns have names.", "--header/--no-header")
    ] = None
    encoding: Annotated[str | None, _csv("NAME", "The text encoding, as in cp1250.")] = None

    def _given(self, names: str) -> dict[str, Any]:
        return {name: x for name in names.split() if (x := getattr(self, name)) is not None}

    @property
    def keywords(self) -> dict[str, Any]:
        """The library's shared keywords."""
        keywords = self._given("weight_kind pos_label direction missing temp_dir threads progress")
        if size := parse_memory(self.memory, LEAST_MEMORY):
            keywords["memory"] = size - MEMORY_AT_START
        return {**keywords, "csv": self._given("delimiter decimal skip_rows header encoding")}

    @functools.cached_property
    def saved(self) -> bool:
        return is_saved(self.files)

    def rows(self, *more_scores: str) -> dict[str, Any]:
        """The arguments of a library function that takes rows and several scores."""
        if self.saved:
            raise InputError("this needs the rows, and a saved summary does not hold them")
        if self.label is None or not self.score:
            raise InputError("name the columns, as in --label clicked --score probability")
        scores = self.score + [name for name in more_scores if name not in self.score]
        columns = {"y_true": self.label, "scores": scores, "sample_weight": self.weight}
        return {**columns, "data": self.files, **self.keywords}

    def rocs(self, *more_scores: str, approximate: bool = False) -> dict[str, fastroc.Roc]:
        """A summary for each score: from the rows, or as saved."""
        if not self.saved:
            return fastroc.rocs(**self.rows(*more_scores), approximate=approximate)
        found = fastroc.load_each(self.files, **self.keywords)
        if self.weight is not None and not all(roc.weighted for roc in found.values()):
            raise InputError(Option("weight"), " cannot add weights to a saved summary")
        wanted = [*(self.score or found), *more_scores]
        if unknown := [name for name in wanted if name not in found]:
            names = ", ".join(map(repr, found))
            raise InputError(f"no summary is of the score {unknown[0]!r}: they are of {names}")
        return {name: found[name] for name in wanted}

    def check_output(self, *paths: Path | None) -> None:
        """Refuse, before the work, a path that cannot be written or that holds input."""
        for path in filter(None, paths):
            if path.is_dir() or not path.parent.is_dir():
                fault = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
                raise InputError(f"cannot write {path}: {fault}")
            if path.is_file() and any(
                os.path.exists(name) and path.samefile(name) for name in files_in(self.files)
            ):
                raise InputError(f"{path} is an input, and would be lost: write to another file")


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter, an `Inputs`, by a flag for each of its fields."""
    shared = inspect.signature(Inputs.__init__, eval_str=True).parameters
    hints = inspect.get_annotations(Inputs, eval_str=True)
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]

    @functools.wraps(command)
    def run(**flags: Any) -> None:
        import pyarrow

        pyarrow.enable_signal_handlers(False)  # its own can lose a Ctrl-C
        command(Inputs(**{name: flags.pop(name) for name in hints}), **flags)

    parameters = [shared[name].replace(annotation=hint) for name, hint in hints.items()] + own
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    by_name = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    vars(run)["__signature__"] = inspect.Signature(by_name)
    return run


def parse_threshold(text: str | None) -> float | None:
    """Whole numbers stay whole, since a float would round those past 2**53."""
    try:
        return None if text is None else int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise InputError(Option("threshold", text), " is not a number") from None
