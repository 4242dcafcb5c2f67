"""Tables that belong together."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option, without_secrets
from fastroc.inputs import frames
from fastroc.inputs.model_files import ModelFiles

Path = str | os.PathLike[str]


@documented
def model_files(
    paths: Path | Sequence[Path] | Mapping[str, Path], on: str | int | Sequence[str | int]
) -> ModelFiles:
    """Return `data` in which each file is one model. The score's name then stands for them all.

    Parameters
    ----------
    paths
        A file for each model, which is named after it; a folder or a pattern of such files; or
        `{model: path}`. All must have the same labels.
    on
        The column of ids by which the files' rows are matched, or a list of columns.

    Raises
    ------
    InputError
        If there is no file or no id, or a file is named twice.

    Examples
    --------
    >>> list(fastroc.model_files(["runs/tree.csv", "runs/linear.csv"], on="id").paths)
    ['tree', 'linear']
    """
    ids: list[Any] = list(on) if isinstance(on, list | tuple) else [on]
    if not ids or not all(map(frames.is_name, ids)):
        raise InputError("with a file for each model, name the column of ids in ", Option("on"))
    given = list(paths.values()) if isinstance(paths, Mapping) else paths
    if not frames.are_paths(given):
        raise InputError("pass the paths of the models' files, or {model: path}")
    files = list(map(os.fspath, given)) if isinstance(given, list | tuple) else [os.fspath(given)]
    if len(files) == 1 and not isinstance(paths, Mapping):
        from fastroc.inputs.files import list_files

        files = [file.name for file in list_files(files)]
    if len(set(map(os.path.normpath, files))) < len(files):
        raise InputError("a model's file is named twice: name each once")
    shown = list(map(without_secrets, files))
    names = list(map(str, paths)) if isinstance(paths, Mapping) else list(map(_stem, shown))
    return ModelFiles(
        dict(zip(names if len(set(names)) == len(files) else shown, files, strict=True)), ids
    )


def _stem(path: str) -> str:
    """The file's name without its format, and without the suffix of any compression."""
    stem, suffix = os.path.splitext(os.path.basename(os.path.normpath(path)))
    return os.path.splitext(stem)[0] if suffix in (".gz", ".bz2", ".xz", ".zst", ".lz4") else stem
