"""Files that appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from fastroc.core.errors import InputError


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to, whose file replaces `path` only once it is whole."""
    target = Path(path).expanduser()
    direct = target.exists() and not target.is_file() and not target.is_dir()  # a pipe or device
    target = target if direct else target.resolve()
    draft = target if direct else target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield draft
        if not direct:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot write {os.fspath(path)}: {reason}") from error
    finally:
        if not direct:
            with contextlib.suppress(OSError):
                draft.unlink()
