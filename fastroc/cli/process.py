"""Settings for the whole process: signals, and what makes a run start and end quickly."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import os
import signal
import sys

from fastroc.core.atomic import remove_drafts

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
_SHOW_CURSOR = b"\x1b[?25h\n"


def take_over() -> None:
    for name in _STOPPING:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    if hasattr(signal, "SIGPIPE"):  # end quietly when piped to `head`
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports make many objects and no garbage, and the last collection would only delay the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _stop(number: int, _frame: object) -> None:
    # Not by an exception, which is lost if it arrives in a destructor or in a callback from C.
    remove_drafts()
    with contextlib.suppress(OSError):
        if os.isatty(2):  # a progress bar may have hidden it
            os.write(2, _SHOW_CURSOR)
    os._exit(128 + number)


def survive_closed_pipe() -> None:
    """From now on, writing to a closed pipe raises an error and does not end the process."""
    if hasattr(signal, "SIGPIPE") and signal.getsignal(signal.SIGPIPE) == signal.SIG_DFL:
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
