"""`fastroc warm-up`"""

from fastroc.api.warming import warm_up
from fastroc.cli.printing.page import TextPage
from fastroc.cli.printing.terminal import write

EXAMPLE = "NUMBA_CACHE_DIR=/opt/kernels fastroc warm-up"


def run() -> None:
    """Compile the kernels now, as when building an image."""
    TextPage(write).paragraph(str(warm_up()))
