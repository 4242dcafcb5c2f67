"""Save the time of every run that goes on things that no command uses."""

from __future__ import annotations

import atexit
import gc
import os


def trim() -> None:
    # Imports make many objects and no garbage, and the last collection would only delay the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
