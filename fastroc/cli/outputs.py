"""The files that a command writes."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import fastroc
from fastroc.api.listing import File
from fastroc.cli.printing.terminal import flush, writing_result
from fastroc.core.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

PICTURES = (".png", ".svg", ".pdf")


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
    if file.filesystem is not None and file.filesystem.type_name != "local":
        return False
    with contextlib.suppress(OSError, AttributeError):  # standard input may be closed
        status = os.fstat(sys.stdin.fileno()) if file.path == "-" else os.stat(file.path)
        return os.path.samestat(status, path.stat())
    return False
