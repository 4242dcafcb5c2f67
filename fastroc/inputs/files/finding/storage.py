"""The local disk, or the filesystem of a URI, as far as finding files needs it."""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import File

URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_QUERY = re.compile(r"\?[a-z_]+=[^?]*$")
_DENIED = re.compile(r"ACCESS_DENIED|PERMISSION_DENIED|Permission denied|\b403\b")


class Access(NamedTuple):
    """What an S3 URI says of how to reach its store, for libraries that take only the path."""

    endpoint: str | None = None
    region: str | None = None
    key_id: str | None = None
    secret: str | None = None

    @classmethod
    def of(cls, uri: str) -> Access:
        parts = urlsplit(escaped(uri))
        if parts.scheme != "s3":
            return cls()
        settings = dict(parse_qsl(parts.query))
        if (endpoint := settings.get("endpoint_override")) and not URI.match(endpoint):
            endpoint = f"{settings.get('scheme', 'https')}://{endpoint}"
        key_id, secret = (text and unquote(text) for text in (parts.username, parts.password))
        return cls(endpoint, settings.get("region"), key_id, secret)

    def named(self, *names: str) -> dict[str, str]:
        """The settings that were given, under a library's names for the four."""
        return {name: value for name, value in zip(names, self, strict=True) if value}


class Disk:
    """Local paths. What is learnt about a folder is kept, so use one for a single listing."""

    def __init__(self) -> None:
        self.filesystem: Any = None
        self.access = Access()
        self._resolved: dict[str, str] = {}
        self._names: dict[str, list[str]] = {}

    def names(self, folder: str) -> list[str]:
        if folder not in self._names:
            self._names[folder] = sorted(self._list(folder))
        return self._names[folder]

    def _list(self, folder: str) -> list[str]:
        return os.listdir(folder or ".")

    def has(self, folder: str, name: str) -> bool:
        try:
            os.stat(os.path.join(folder, name))
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return False
        return True

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def join(self, folder: str, name: str) -> str:
        """A table's log parts the folders in `name` with slashes, on Windows too."""
        return os.path.join(folder, *name.split("/")) if name[:1] != "/" else name

    def resolved(self, path: str) -> str:
        """The one spelling of a path."""
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):
            return os.path.realpath(path)
        if folder not in self._resolved:
            self._resolved[folder] = os.path.realpath(folder)
        return os.path.join(self._resolved[folder], name)

    def address(self, path: str) -> str:
        """What messages and other libraries call a path."""
        return path

    def path_of(self, address: str) -> str:
        return re.sub(r"^file:(//)?", "", address)

    def file(self, path: str) -> File:
        try:
            status = os.stat(path)
        except FileNotFoundError:
            raise InputError(f"{path}: no such file or folder") from None
        size = status.st_size if stat.S_ISREG(status.st_mode) else None
        return File(path, path, size, None, folder_columns(os.path.abspath(path)))

    def read(self, path: str, most: int | None = None) -> bytes:
        with self.file(path).open() as source:
            return bytes(source.read(most))


class Remote(Disk):
    """Paths on a pyarrow filesystem. Each request is slow, so folders are listed in bulk."""

    def __init__(self, scheme: str, filesystem: object, access: Access | None = None) -> None:
        super().__init__()
        self._scheme, self.filesystem, self.access = scheme, filesystem, access or Access()
        self._infos: dict[str, Any] = {}

    def info(self, path: str) -> Any:
        if path not in self._infos:
            self._infos[path] = self.filesystem.get_file_info(path)
        return self._infos[path]

    def _list(self, folder: str) -> list[str]:
        return self._learn(folder, recursive=False)[folder]

    def learn_all_below(self, folder: str) -> None:
        for parent, names in self._learn(folder, recursive=True).items():
            self._names[parent] = sorted(names)

    def _learn(self, folder: str, recursive: bool) -> dict[str, list[str]]:
        from pyarrow import fs

        names: dict[str, list[str]] = defaultdict(list)
        for info in self.filesystem.get_file_info(fs.FileSelector(folder, recursive=recursive)):
            self._infos[info.path] = info
            names[os.path.dirname(info.path)].append(info.base_name)
        return names

    def has(self, folder: str, name: str) -> bool:
        path = self.join(folder, name)
        if folder in self._names:
            return path in self._infos and self.exists(path)
        try:
            return self.exists(path)
        except OSError as error:
            # One may be allowed to read a file, and nothing above it. Any other failure, such as
            # a busy server, says nothing of whether a log is there.
            if isinstance(error, PermissionError) or _DENIED.search(str(error).replace(path, "")):
                return False
            raise

    def exists(self, path: str) -> bool:
        return bool(self.info(path).is_file) or self.is_folder(path)

    def is_folder(self, path: str) -> bool:
        return bool(self.info(path).type.name == "Directory")

    def join(self, folder: str, name: str) -> str:
        return f"{folder.rstrip('/')}/{name}"

    def resolved(self, path: str) -> str:
        return super().resolved(path).replace(os.sep, "/") if self._scheme == "file" else path

    def address(self, path: str) -> str:
        return f"{self._scheme}://{path}"

    def path_of(self, address: str) -> str:
        return super().path_of(address).rpartition("://")[2]

    def file(self, path: str) -> File:
        name, info = self.address(path), self.info(path)
        if not info.is_file:
            raise InputError(f"{name}: no such file or folder")
        return File(name, path, info.size, self.filesystem, folder_columns(path))


def open_uri(uri: str) -> tuple[Remote, str]:
    from pyarrow import fs

    filesystem, path = fs.FileSystem.from_uri(escaped(uri))
    remote = Remote(uri.partition("://")[0].lower(), filesystem, Access.of(uri))
    return remote, path.rstrip("/") or "/"


def escaped(uri: str) -> str:
    """`?` is a wildcard unless it starts settings, as in ?region=eu-west-1, and `#` is text."""
    query = None if uri.lower().startswith("file:") else _QUERY.search(uri)
    end = query.start() if query else len(uri)
    start = uri.find("/", uri.index("://") + 3, end) % (end + 1)  # where the path does
    return uri[:start] + quote(uri[start:end], safe="/%=:") + uri[end:]


def folder_columns(path: str) -> dict[str, str | None]:
    if "=" not in path:
        return {}
    pairs = (folder.partition("=") for folder in PurePath(path).parent.parts)
    return {
        unquote(key): None if value in ("", "__HIVE_DEFAULT_PARTITION__") else unquote(value)
        for key, equals, value in pairs
        if key and equals
    }
