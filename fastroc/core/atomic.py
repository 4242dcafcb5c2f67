"""Files that appear whole or not at all."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from fastroc.core.errors import InputError

_NAME_END = 50  # characters of the target's name kept in the draft's, which must not be too long
_WRITE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EPIPE}
_drafts: set[Path] = set()


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to, whose file replaces `path` only once it is whole."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file to write, not a {type(path).__name__}")
    with _blaming(path):
        target = Path(path).expanduser()
        direct = target.exists() and not target.is_file() and not target.is_dir()
    if direct:  # a pipe or a device
        with _blaming(path, only=target):
            yield target
        return
    target = Path(os.path.realpath(target))
    draft = target.parent / f".{secrets.token_hex(4)}.{target.name[-_NAME_END:]}"
    _drafts.add(draft)
    try:
        with _blaming(path):
            mode = target.stat().st_mode if target.is_file() else None
            # A private file's draft is private too.
            draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
        with _blaming(path, only=draft):
            yield draft
        with _blaming(path):
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if mode is not None:
                draft.chmod(mode)
            draft.replace(target)
    finally:
        _remove(draft)


def remove_drafts() -> None:
    """Remove every unfinished file, as the process is about to end."""
    for draft in list(_drafts):
        _remove(draft)


def _remove(draft: Path) -> None:
    with contextlib.suppress(OSError):
        draft.unlink()
    _drafts.discard(draft)


@contextlib.contextmanager
def _blaming(path: str | os.PathLike[str], only: Path | None = None) -> Iterator[None]:
    """Report failures as those of writing `path`; with `only`, just those that are about it."""
    try:
        yield
    except OSError as error:
        if only and error.errno not in _WRITE_FAULTS and only.name not in str(error):
            raise  # the caller was reading its input
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot write {os.fspath(path)}: {reason}") from error
