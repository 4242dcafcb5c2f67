"""Refuse files that hold the same rows, which would also narrow every interval."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Hashable

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import File
from fastroc.inputs.files.finding.skipping import PACKED_SUFFIX, TABLE_SUFFIX
from fastroc.inputs.files.formats import is_summary

# A backup, or a download or write that was not finished.
_LEFTOVER = r"(?:~|\.~\d+~|\.(?:bak|backup|orig|old|save|swp|te?mp|part|partial|crdownload)\d*)"
_LEFTOVER_NAME = re.compile(rf".+{_LEFTOVER}(?:{PACKED_SUFFIX})?", re.IGNORECASE)
_SUFFIXES = re.compile(
    rf"(?:{TABLE_SUFFIX}|{PACKED_SUFFIX}|\.(?:json|txt|snappy|zstd|gzip))+$", re.IGNORECASE
)
# How browsers, file managers and people name a copy.
_COPY = re.compile(r"^copy of |(?: ?\(\d+\)|[ _.-]+(?:copy|backup|bak)(?: \(?\d+\)?)?)$", re.I)
_NUMBERED_PART = re.compile(r".*\.part\d+(\.\w+)?", re.IGNORECASE)
# Smaller shards can be equal by chance.
_LEAST_COMPARED = 1024
_SAMPLE_BYTES = 256
_MOST_NAMED = 8


def refuse_twins(files: list[File]) -> None:
    if len(files) > 1:
        _refuse_one_file_twice(files)
        _refuse_by_name(files)
        _refuse_equal_copies(files)


def _refuse_one_file_twice(files: list[File]) -> None:
    seen: dict[Hashable, File] = {}
    for file in files:
        first = seen.setdefault(_identity(file), file)
        if first is not file:
            also = "" if first.name == file.name else f" (also as {first.name})"
            raise InputError(
                f"{file.name} is named twice{also}, which would count its rows twice: name it once"
            )


def _identity(file: File) -> Hashable:
    if not file.is_local or file.size is None:
        return file.name
    status = os.stat(file.path)  # hard links share their number; some filesystems give none
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(file.path)


def _refuse_by_name(files: list[File]) -> None:
    by_stem: dict[tuple[str, str, bool | None], list[File]] = {}
    for file in files:
        folder, name = os.path.split(os.path.abspath(file.path) if file.is_local else file.name)
        by_stem.setdefault((folder, _SUFFIXES.sub("", name), file.positive), []).append(file)
    doubtful: list[File] = []
    for (folder, stem, positive), same in by_stem.items():
        if len(same) > 1:
            doubtful += same
        elif _COPY.search(stem):
            original = by_stem.get((folder, _COPY.sub("", stem), positive))
            doubtful += [*original, *same] if original else []
    leftovers = [file for file in files if _is_leftover(file.path)]
    problems = []
    if doubtful:
        problems.append(f"{_listed(doubtful)} look like the same rows saved more than once")
    if 0 < len(leftovers) < len(files):  # a glob for backups alone means them
        looks = "looks like a backup or an unfinished file"
        if len(leftovers) > 1:
            looks = "look like backups or unfinished files"
        problems.append(f"{_listed(leftovers)} {looks}")
    if problems:
        raise InputError(
            f"{', and '.join(problems)}. Rows could count twice: name only the files that you "
            "mean, as with a glob such as '*.csv', or rename those that hold rows of their own"
        )


def _is_leftover(path: str) -> bool:
    return bool(_LEFTOVER_NAME.fullmatch(path)) and not _NUMBERED_PART.fullmatch(path)


def _refuse_equal_copies(files: list[File]) -> None:
    """As with latest.csv and 2024-05-01.csv. Under key=value folders, they are other rows."""
    by_size: dict[Hashable, list[File]] = {}
    for file in sorted(files, key=lambda file: len(os.path.basename(file.path))):
        # A table's log lists each file on purpose.
        is_plain = file.is_local and not file.scan and file.table_schema is None
        if is_plain and (file.size or 0) >= _LEAST_COMPARED:
            by_size.setdefault((file.size, *file.folders.items()), []).append(file)
    for alike in by_size.values():
        for same in _alike_in(_sample, alike):
            if is_summary(same[0]):  # a summary records what it holds, and is checked by that
                continue
            for first, copy, *_ in _alike_in(_digest, same):
                raise InputError(
                    f"{copy.name} is a copy of {first.name}, which would count its rows "
                    "twice: name only one of them"
                )


def _alike_in(feature: Callable[[File], bytes], files: list[File]) -> list[list[File]]:
    groups: dict[bytes, list[File]] = {}
    for file in files if len(files) > 1 else ():
        with file.faults():
            groups.setdefault(feature(file), []).append(file)
    return [group for group in groups.values() if len(group) > 1]


def _sample(file: File) -> bytes:
    """A few bytes from four places, which tell nearly all shards of one size apart."""
    with file.open() as source:
        places = (quarter * source.size() // 4 for quarter in range(4))
        return b"".join(source.read_at(_SAMPLE_BYTES, place) for place in places)


def _digest(file: File) -> bytes:
    with open(file.path, "rb") as source:
        return hashlib.file_digest(source, "sha256").digest()


def _listed(files: list[File]) -> str:
    names = list(dict.fromkeys(file.name for file in files))
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
