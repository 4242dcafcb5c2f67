"""`fastroc warm-up`"""

from fastroc.api.warming import warm_up
from fastroc.cli.printing.terminal import say

EXAMPLE = "NUMBA_CACHE_DIR=/opt/kernels fastroc warm-up"


def run() -> None:
    """Compile the kernels now, as when building an image."""
    say(str(warm_up()))
