"""Save about half a second of every run, which goes on things that no command uses."""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import sys

_BLAS = "scipy.linalg.cython_blas"


def trim() -> None:
    # Imports make many objects and no garbage, and the last collection would only delay the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if len(sys.argv) > 2 and not {"--help", "-h"} & set(sys.argv):
        # numba would load all of scipy.linalg, only to see whether BLAS is there.
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        importlib.import_module("numba.np.arraymath")
        del sys.modules[_BLAS]
