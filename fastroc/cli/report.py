"""`fastroc report`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import fastroc
from fastroc.cli.inputs import Inputs, with_inputs
from fastroc.cli.terminal import note


@with_inputs
def report(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")],
    scale: Annotated[
        float | None, typer.Option(help="The score that means certainty: 100 for percentages.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
) -> None:
    """Write an offline page on which anyone can choose a threshold.

    Example: fastroc report scores.csv --label y --score a --score b --output report.html
    """
    inputs.check_output(output)
    if inputs.saved:
        fastroc.report(None, inputs.rocs(), output, scale=scale, title=title)
    else:
        fastroc.report(**inputs.rows(), path=output, scale=scale, title=title)
    note(f"Wrote {output}")
