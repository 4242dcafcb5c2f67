"""Results on standard output, and messages on standard error."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator

from fastroc.core import display


class OutputError(Exception):
    """Standard output cannot be written."""


@contextlib.contextmanager
def writing_result() -> Iterator[None]:
    if sys.stdout is None:
        raise OutputError("cannot write the result: standard output is closed")
    try:
        yield
    except OSError as error:
        _discard(1)
        raise OutputError(f"cannot write the result: {error.strerror or error}") from error


def _discard(descriptor: int) -> None:
    """Give up on a broken stream, or Python would try it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def write(text: str) -> None:
    with writing_result():
        sys.stdout.write(text)


def flush() -> None:
    if sys.stdout is not None:
        with writing_result():
            sys.stdout.flush()


def note(*lines: str) -> None:
    # A message that cannot be shown must not change the exit status.
    try:
        if sys.stderr is not None:
            print(*map(display.one_line, lines), sep="\n", file=sys.stderr, flush=True)
    except OSError:
        _discard(2)
