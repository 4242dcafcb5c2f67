"""Paths, folders, globs and URIs -> the files they stand for."""

from __future__ import annotations

import dataclasses
import fnmatch
import glob
import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import STDIN, File
from fastroc.inputs.files.finding.class_files import ClassPath, Paths
from fastroc.inputs.files.finding.skipping import is_skipped, looks_like_data
from fastroc.inputs.files.finding.storage import URI, Disk, Remote, open_uri
from fastroc.inputs.files.finding.twins import refuse_twins
from fastroc.inputs.files.tables.logs import Logs

_WILDCARD = re.compile(r"[*?\[]")


class Listing(NamedTuple):
    files: list[File]
    skipped: list[str]  # those that look like data, but were passed over for their names


def list_files(data: Paths) -> list[File]:
    """Every file that `data` names, in a fixed order."""
    return survey(data).files


def survey(data: Paths) -> Listing:
    entries = [data] if isinstance(data, str | os.PathLike) else data
    if not entries:
        raise InputError("the list of files is empty")
    finder, files, all_dead = _Finder(), [], None
    for entry in entries:
        name, dead_before = os.fsdecode(entry), finder.logs.dead_files
        found = finder.find(name)
        if not found and finder.logs.dead_files > dead_before:
            # A shell spells a glob out, so one such name among others is no fault.
            all_dead = all_dead or name
        elif not found:
            also = f": {finder.skipped[-1]} is read only if you name it" if finder.skipped else ""
            raise InputError(f"{name} holds no data files{also}")
        if isinstance(entry, ClassPath):
            found = [dataclasses.replace(file, positive=entry.positive) for file in found]
        files += found
    if not files:
        raise InputError(
            f"{all_dead} holds no live rows: the log of {finder.logs.last_table} does not list "
            "it, so it was deleted or never committed. Name that folder"
        )
    refuse_twins(files)
    read = {file.name for file in files}
    return Listing(files, [name for name in dict.fromkeys(finder.skipped) if name not in read])


class _Finder:
    def __init__(self) -> None:
        self.skipped: list[str] = []
        self.logs = Logs()
        self._local = Disk()

    def find(self, entry: str) -> list[File]:
        if entry == STDIN:
            return [File("standard input", STDIN, None)]
        try:
            disk, paths = self._on_uri(entry) if URI.match(entry) else self._on_disk(entry)
            if len(paths) == 1 and (version := self.logs.version_files(disk, paths[0])):
                return version
            # "**" matches both a folder and the files in it.
            files = {file.path: file for path in paths for file in self._files_at(disk, path)}
        except OSError as error:
            raise InputError(f"cannot read {entry}: {error.strerror or error}") from None
        return list(files.values())

    def _files_at(self, disk: Disk, path: str) -> Iterator[File]:
        if (live := self.logs.live_files(disk, path)) is not None:
            yield from live
        elif not disk.is_folder(path):
            yield disk.file(path)
        else:
            for name in disk.names(path):
                if self._is_kept(disk, path, name):
                    yield from self._files_at(disk, disk.join(path, name))

    def _is_kept(self, disk: Disk, folder: str, name: str) -> bool:
        if not is_skipped(name):
            return True
        if looks_like_data(disk, folder, name):
            self.skipped.append(disk.address(disk.join(folder, name)))
        return False

    def _on_disk(self, entry: str) -> tuple[Disk, list[str]]:
        if not os.path.lexists(entry):
            entry = os.path.expanduser(entry)
        if os.path.lexists(entry) or not _WILDCARD.search(entry):
            return self._local, [entry]
        return self._local, self._kept(self._local, glob.glob(entry, recursive=True), entry, entry)

    def _on_uri(self, uri: str) -> tuple[Disk, list[str]]:
        from pyarrow import ArrowException

        try:
            remote, path = open_uri(uri)
            wildcard = _WILDCARD.search(path)
            if remote.exists(path) or not wildcard:
                if remote.is_folder(path):
                    remote.learn_all_below(path)
                return remote, [path]
            root = path[: wildcard.start()].rpartition("/")[0] or "/"
            remote.learn_all_below(root)
        except ArrowException as error:  # its own text may repeat the URI's secret
            raise InputError(f"cannot read {uri}: {error}") from None
        matches = _matches(remote, root, path[len(root) :].strip("/").split("/"))
        return remote, self._kept(remote, list(matches), path, uri)

    def _kept(self, disk: Disk, matches: list[str], pattern: str, entry: str) -> list[str]:
        """A glob's matches, without those that a folder would skip and it does not spell out."""
        if not matches:
            raise InputError(f"no file matches {entry}")
        spelled_out, kept = set(PurePath(pattern).parts), []
        for match in sorted(set(matches)):
            steps = PurePath(match).parts
            if all(
                step in spelled_out or self._is_kept(disk, os.path.join("", *steps[:i]), step)
                for i, step in enumerate(steps)
            ):
                kept.append(match)
        return kept


def _matches(remote: Remote, path: str, pattern: list[str]) -> Iterator[str]:
    if not pattern or pattern == ["**"]:
        yield path
    elif remote.is_folder(path):
        if pattern[0] == "**":
            yield from _matches(remote, path, pattern[1:])
        for name in remote.names(path):
            if pattern[0] == "**":
                yield from _matches(remote, remote.join(path, name), pattern)
            elif fnmatch.fnmatchcase(name, pattern[0]):
                yield from _matches(remote, remote.join(path, name), pattern[1:])
