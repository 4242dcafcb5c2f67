"""`fastroc report`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import fastroc
from fastroc.cli.inputs import Approximate, Inputs, Level, with_inputs
from fastroc.cli.terminal import note


@with_inputs
def report(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")],
    scale: Annotated[
        float | None, typer.Option(help="The score that means certainty: 100 for percentages.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    level: Level = 0.95,
    approximate: Approximate = False,
) -> None:
    """Write an offline page on which anyone can choose a threshold.

    Example: fastroc report scores.csv --label y --score a --score b --output report.html
    """
    inputs.check_output(output)
    given: dict[str, Any] = {"path": output, "scale": scale, "title": title, "level": level}
    if inputs.saved:
        fastroc.report(None, inputs.rocs(), **given)
    else:
        fastroc.report(**inputs.rows(), approximate=approximate, **given)
    note(f"Wrote {output}")
