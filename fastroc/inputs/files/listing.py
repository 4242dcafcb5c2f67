"""Paths, folders, globs and URIs -> the files they stand for."""

from __future__ import annotations

import fnmatch
import glob
import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, TypeAlias
from urllib.parse import unquote

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import STDIN, File

Paths: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_WILDCARD = re.compile(r"[*?\[]")
# Only what is known to hold no rows is skipped: a skipped part would give a wrong figure.
_SIDECAR = re.compile(
    r"(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini|~\$.*|.*_\$folder\$"
    r"|.*\.(crc|md5|sha1|sha256|md|html|pdf|png|svg|ya?ml)",
    re.IGNORECASE,
)


def list_files(data: Paths) -> list[File]:
    """Every file that `data` names, in a fixed order."""
    entries = [data] if isinstance(data, str | os.PathLike) else data
    files: dict[tuple[str, str], File] = {}
    for entry in map(os.fsdecode, entries):
        try:
            found = _under_uri(entry) if _URI.match(entry) else _local(entry)
        except OSError as error:
            raise InputError(f"cannot read {entry}: {error.strerror or error}") from error
        if not found:
            raise InputError(f"{entry} holds no data files")
        for file in found:
            first = files.setdefault(_identity(file), file)
            if first is not file:
                also = "" if first.name == file.name else f" (also as {first.name})"
                raise InputError(
                    f"{file.name} is named twice{also}, which would count its rows twice: "
                    "name it once"
                )
    if not files:
        raise InputError("the list of files is empty")
    return list(files.values())


def _identity(file: File) -> tuple[str, str]:
    if file.filesystem is None or file.filesystem.type_name == "local":
        return "local", os.path.realpath(file.path)
    return file.filesystem.type_name, file.name


def _local(entry: str) -> list[File]:
    if entry == STDIN:
        return [File("standard input", STDIN, None)]
    if not os.path.lexists(entry):
        entry = os.path.expanduser(entry)
    if os.path.lexists(entry) or not _WILDCARD.search(entry):
        paths = list(_walk(entry))
    else:
        matches = glob.glob(entry, recursive=True)
        if not matches:
            raise InputError(f"no file matches {entry}")
        spelled_out = PurePath(entry).parts
        kept = (m for m in matches if not any(map(_skipped, {*PurePath(m).parts} - {*spelled_out})))
        # "**" matches both a folder and the files in it.
        paths = sorted({path for match in kept for path in _walk(match)})
    return [File(path, path, _size(path), None, _folders(os.path.abspath(path))) for path in paths]


def _walk(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
        return
    names = sorted(os.listdir(path))
    _refuse_table_log(path, names)
    for name in names:
        if not _skipped(name):
            yield from _walk(os.path.join(path, name))


def _size(path: str) -> int | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file or folder") from None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def _under_uri(uri: str) -> list[File]:
    from pyarrow import ArrowException, fs

    try:
        filesystem, path = fs.FileSystem.from_uri(uri)
        info = filesystem.get_file_info(path)
    except ArrowException as error:
        raise InputError(f"cannot read {uri}: {error}") from error
    if info.is_file:
        return [File(uri, path, info.size, filesystem, _folders(path))]
    root, pattern = path.rstrip("/"), []
    if info.type == fs.FileType.NotFound:
        wildcard = _WILDCARD.search(path)
        if not wildcard:
            raise InputError(f"{uri}: no such file or folder")
        root = path[: wildcard.start()].rpartition("/")[0]
        pattern = path[len(root) :].strip("/").split("/")
    infos: list[Any] = filesystem.get_file_info(fs.FileSelector(root, recursive=True))
    scheme, files = uri.partition("://")[0], []
    for info in sorted(infos, key=lambda info: info.path.split("/")):
        steps = info.path[len(root) :].strip("/").split("/")
        if info.is_file and _matches(steps, pattern):
            _refuse_table_log(uri, steps)
            if not any(map(_skipped, {*steps} - {*pattern})):
                name = f"{scheme}://{info.path}"
                files.append(File(name, info.path, info.size, filesystem, _folders(info.path)))
    return files


def _matches(steps: list[str], pattern: list[str]) -> bool:
    """Whether the pattern matches this path or a folder above it."""
    if not pattern or not steps:
        return not pattern
    if pattern[0] == "**":
        return _matches(steps, pattern[1:]) or _matches(steps[1:], pattern)
    return fnmatch.fnmatchcase(steps[0], pattern[0]) and _matches(steps[1:], pattern[1:])


def _skipped(name: str) -> bool:
    hidden = name.startswith(".") or (name.startswith("_") and "=" not in name)
    return hidden or ("=" not in name and _SIDECAR.fullmatch(name) is not None)


def _refuse_table_log(where: str, names: list[str]) -> None:
    if "_delta_log" in names or ".hoodie" in names:
        raise InputError(
            f"{where} is a Delta or Hudi table, whose files also hold deleted rows: "
            "pass an Arrow stream from its own reader, or export it"
        )


def _folders(path: str) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in PurePath(path).parent.parts)
    return {
        unquote(key): None if value in ("", "__HIVE_DEFAULT_PARTITION__") else unquote(value)
        for key, equals, value in pairs
        if key and equals
    }
