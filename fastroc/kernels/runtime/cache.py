"""Compiled kernels on disk: a file for each variant and processor, written whole or not at all.

numba's own cache ignores a folder that it cannot write to, and code from another processor.
Both are the rule in containers.

What is loaded from here is run, so no other user may have been able to write it.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

# x86 features that a compiler uses only when the source asks for them, as no kernel does.
_NEVER_USED = re.compile(
    r"amx-.*|v?aes|v?pclmul.*|sha.*|sm\d|(wide)?kl|xsave.*|rd(rnd|seed|pid|pru)|cl(wb|zero|flushopt"
    r"|demote)|sgx|rtm|tsxldtrk|pku|shstk|uintr|invpcid|wbnoinvd|pconfig|ptwrite|waitpkg|mwaitx"
    r"|serialize|enqcmd|movdir.*|hreset|fsgsbase"
)
_LEVEL_2 = "64bit cmov cx8 fxsr mmx sse sse2 crc32 cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3"
# What the portable targets imply. They are compiled for with no features listed.
_LEVELS = {
    "generic": "",
    "x86-64": "",
    "x86-64-v2": _LEVEL_2,
    "x86-64-v3": f"{_LEVEL_2} avx avx2 bmi bmi2 f16c fma lzcnt movbe",
}


class Processor(NamedTuple):
    """What LLVM compiles for."""

    triple: str
    model: str
    features: str  # as in "+avx2,-avx512f"

    @property
    def enabled(self) -> set[str]:
        listed = {each[1:] for each in self.features.split(",") if each.startswith("+")}
        return listed.union(_LEVELS.get(self.model, "").split())

    def runs_code_of(self, other: Processor) -> bool:
        # A model implies features. Only on x86 does a full list then rule each one in or out.
        listed = (
            other.triple.startswith("x86_64")
            and "+sse2" in other.features
            and (other._named >= self._named)
        )
        known = listed or other.model in _LEVELS or other.model == self.model
        lacking = other.enabled - self.enabled
        return self.triple == other.triple and known and all(map(_NEVER_USED.fullmatch, lacking))

    @property
    def _named(self) -> set[str]:
        return {each[1:] for each in self.features.split(",")}


def load(name: str, processor: Processor) -> bytes | None:
    """The code for this processor or, failing that, the richest that it can run."""
    found = [
        (built_for == processor, len(built_for.enabled), code)
        for folder, _ in _folders()
        for built_for, code in _entries(folder, name)
        if processor.runs_code_of(built_for)
    ]
    return max(found)[2] if found else None


def save(name: str, processor: Processor, code: bytes) -> None:
    """Keep the code, if there is anywhere to keep it."""
    if (folder := writable_folder()) is None:
        return
    header = json.dumps(processor).encode()
    body, draft = b"%s\n%s" % (header, code), folder / f".{secrets.token_hex(8)}"
    with contextlib.suppress(OSError):  # a full disk only costs the next process some time
        try:
            draft.touch(0o644, exist_ok=False)
            draft.write_bytes(_digest(name.encode() + body) + body)
            draft.replace(folder / f"{name}.{_digest(header)[:8].decode()}.kernel")
        finally:
            draft.unlink(missing_ok=True)


def kernel_names() -> set[str]:
    """Those of the kernels that have been compiled, for whichever types and processor."""
    files = (file for folder, _ in _folders() for file in folder.glob("*.kernel"))
    return {file.name.rpartition("_")[0] for file in files}


def writable_folder() -> Path | None:
    return next((folder for folder, writable in _folders() if writable), None)


def _folders() -> Iterator[tuple[Path, bool]]:
    """The folders to read, up to the first that can be written to."""
    for folder in _candidates():
        with contextlib.suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            # Its group may add files, but those are theirs, and so are not loaded.
            if _is_trusted(folder.stat(), stat.S_IWOTH):
                yield folder, (writable := _takes_files(folder))
                if writable:
                    return


def _is_trusted(status: os.stat_result, others_write: int) -> bool:
    """The administrator, and whoever installed the libraries, could change their code anyway."""
    if not hasattr(os, "geteuid"):  # Windows keeps each user's folders apart by other means
        return True
    owners = os.geteuid(), 0, os.stat(np.__file__).st_uid
    return status.st_uid in owners and not status.st_mode & others_write


def _takes_files(folder: Path) -> bool:
    """Only a try can tell, since on Windows `os.access` calls every folder writable."""
    try:
        (probe := folder / f".{secrets.token_hex(8)}").touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


def _candidates() -> Iterator[Path]:
    from numba.core import config
    from numba.misc.appdirs import user_cache_dir

    if chosen := os.environ.get("NUMBA_CACHE_DIR") or config.CACHE_DIR:
        yield Path(chosen, "fastroc")
    yield Path(__file__).parent.parent / "__pycache__"
    yield Path(user_cache_dir("fastroc", appauthor=False))


def _entries(folder: Path, name: str) -> Iterator[tuple[Processor, bytes]]:
    """The files of one variant that are whole."""
    with contextlib.suppress(OSError):
        for file in os.listdir(folder):
            if file.startswith(f"{name}."):
                stored = _read_if_trusted(folder / file)
                digest, body = stored[:64], stored[64:]
                if digest == _digest(name.encode() + body):
                    header, _, code = body.partition(b"\n")
                    yield Processor(*json.loads(header)), code


def _read_if_trusted(path: Path) -> bytes:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        is_own = os.path.samestat(status, path.lstat())  # a link could lead anywhere
        return file.read() if is_own and _is_trusted(status, stat.S_IWGRP | stat.S_IWOTH) else b""


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
