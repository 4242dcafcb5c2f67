"""The `fastroc` command."""

from __future__ import annotations

import sys
import traceback
import warnings
from typing import NoReturn

from fastroc.cli import process
from fastroc.cli.printing.terminal import OutputError, flush, note
from fastroc.cli.status import BAD_INPUT, CRASHED, GATE_FAILED, GateFailed
from fastroc.core.errors import InputError


def start() -> NoReturn:
    """Run as a process of its own, where settings for all of Python harm nobody."""
    process.take_over()
    main()


def main() -> NoReturn:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: note(f"warning: {message}")
        sys.exit(_status())


def _status() -> int:
    try:
        try:
            # Imported here, so that a broken installation counts as a crash too.
            from fastroc.cli.app import app

            app(prog_name="fastroc")
        finally:
            flush()
    except SystemExit as stop:  # click gives status 1 to failures of its own
        return stop.code if isinstance(stop.code, int) and stop.code != GATE_FAILED else CRASHED
    except GateFailed:
        return GATE_FAILED
    except InputError as error:
        note(f"error: {error.with_flags()}")
        return BAD_INPUT
    except OutputError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        note("error: out of memory: give a --memory that this machine has")
        return CRASHED
    except Exception:
        note(*traceback.format_exc().splitlines(), "error: fastroc crashed, and has no result")
        return CRASHED
    return 0
