"""`fastroc merge`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fastroc.cli import findings
from fastroc.cli.findings_text import show
from fastroc.cli.inputs import Inputs, Json, with_inputs
from fastroc.core.errors import InputError


@with_inputs
def merge(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", "--save", help="Where to save the merged summary.")
    ],
    as_json: Json = False,
) -> None:
    """Merge saved summaries into that of all their rows.

    Example: fastroc merge monday.roc tuesday.roc --output week.roc
    """
    if not inputs.saved:  # a running total may be both input and output
        inputs.check_output(output)
    rocs = inputs.rocs()
    if len(rocs) > 1:
        raise InputError(
            f"these are summaries of different scores ({', '.join(map(repr, rocs))}): "
            "choose one with --score"
        )
    ((name, roc),) = rocs.items()
    score = findings.totals(name, roc) | findings.figures_of_shard(roc, 0.95, only_auc=True)
    roc.save(output)
    show([score], as_json)
