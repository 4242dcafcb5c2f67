"""Where a command's results go, and in what form."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import fastroc
from fastroc.cli.flags import OUTPUT, Json, flag
from fastroc.cli.printing.page import TextPage
from fastroc.cli.printing.terminal import flush, write, writing_result
from fastroc.core.errors import InputError
from fastroc.core.pages import MarkdownPage, Page
from fastroc.inputs.files import File
from fastroc.views.writing import table_format

if TYPE_CHECKING:
    import pyarrow as pa

PICTURES = (".png", ".svg", ".pdf")


@dataclasses.dataclass(kw_only=True)
class Output:
    format: Annotated[
        Literal["text", "json", "markdown", "csv"] | None,
        flag(OUTPUT, "text|json|markdown|csv", "How to print the result. The default is text."),
    ] = None
    as_json: Json = False
    table: Annotated[
        Path | None,
        flag(OUTPUT, "FILE", "Also write all that --format csv prints, as CSV or Parquet."),
    ] = None

    def __post_init__(self) -> None:
        if self.as_json and self.format not in (None, "json"):
            raise InputError(f"--json and --format {self.format} disagree: give one")
        self.format = "json" if self.as_json else self.format or "text"
        if str(self.table) == "-":
            raise InputError("--table names a file: for standard output, use --format csv")
        table_format(self.table)

    def page(self) -> Page:
        return (MarkdownPage if self.format == "markdown" else TextPage)(write, flags=True)

    def write(self, pieces: Callable[[], Iterable[pa.Table]]) -> None:
        """Write the command's main table wherever it is asked for."""
        if self.table:
            write_table({"": pieces()}, self.table)
        if self.format == "csv":
            write_table({"": pieces()}, None)


def check_outputs(inputs: Iterable[File], *outputs: Path | None) -> None:
    """Refuse a path that cannot be written, that holds input, or that is named for two results."""
    paths = [path.expanduser() for path in outputs if path is not None]
    places = [os.path.realpath(path) for path in paths]
    for path, place in zip(paths, places, strict=True):
        if path.is_dir() or not path.parent.is_dir():
            fault = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"cannot write {path}: {fault}")
        if places.count(place) > 1:
            raise InputError(f"{path} is named for two results, and one would be lost: name two")
    existing = [path for path in paths if path.is_file()]
    for file in inputs if existing else ():
        for path in existing:
            if _is_same(file, path):
                raise InputError(f"{path} is an input, and would be lost: write to another file")


def write_table(pieces: Mapping[str, Iterable[pa.Table]], path: Path | None) -> None:
    """Write to the file, or else as CSV to standard output."""
    flush()
    with writing_result() if path is None or str(path) == "-" else contextlib.nullcontext():
        fastroc.write_tables(pieces, path)


def _is_same(file: File, path: Path) -> bool:
    if not file.is_local:
        return False
    with contextlib.suppress(OSError, AttributeError):  # standard input may be closed
        status = os.fstat(sys.stdin.fileno()) if file.path == "-" else os.stat(file.path)
        return os.path.samestat(status, path.stat())
    return False


@contextlib.contextmanager
def one_writer(output: Path) -> Iterator[None]:
    """Wait until no other command is rewriting this file. The lock ends with its process."""
    import filelock

    target = Path(os.path.realpath(output))
    with contextlib.ExitStack() as held:
        # Where nothing can be saved, the check of the output says why.
        if target.parent.is_dir() and (target.is_file() or not target.exists()):
            try:
                held.enter_context(
                    filelock.FileLock(target.with_name(f".{target.name[:200]}.lock"))
                )
            except OSError as error:
                raise InputError(f"cannot write {output}: {error.strerror}") from error
        yield
