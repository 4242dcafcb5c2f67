"""`fastroc curve`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import fastroc
from fastroc.cli.inputs import Approximate, Inputs, with_inputs
from fastroc.cli.terminal import note
from fastroc.errors import InputError

PICTURES = (".png", ".svg", ".pdf")


@with_inputs
def curve(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .csv, .tsv or .parquet table, or a .png, .svg or .pdf plot. "
            "The default is CSV on standard output.",
        ),
    ] = None,
    measures: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="The columns, as in precision,recall; else fpr,tpr."),
    ] = None,
    max_points: Annotated[
        int | None, typer.Option(help="Thin the curve to this many rows.")
    ] = None,
    beta: Annotated[float, typer.Option(help="For the measure f.")] = 1,
    cost_fp: Annotated[float, typer.Option(help="For the measure cost.")] = 1,
    cost_fn: Annotated[float, typer.Option(help="For the measure cost.")] = 1,
    kind: Annotated[
        str | None, typer.Option(help="What to plot, as in roc, pr, det or calibration.")
    ] = None,
    colorize: Annotated[
        bool, typer.Option("--colorize", metavar="", help="Colour a plot by cut-off.")
    ] = False,
    approximate: Approximate = False,
) -> None:
    """Write a row for each threshold, or draw the curve.

    Example: fastroc curve scores.csv --label y --score s --output roc.parquet
    """
    inputs.check_output(output)
    drawn = output is not None and output.suffix.lower() in PICTURES
    if drawn and measures:
        raise InputError("--measures is for tables: choose a plot with --kind")
    if not drawn:
        if kind or colorize:
            raise InputError("--kind and --colorize are for plots, as in --output roc.png")
        fastroc.table_format(output)
    rocs = inputs.rocs(approximate=approximate)
    if not all(roc.exact for roc in rocs.values()):
        note("This curve is approximate: its points are exact, but those between are left out.")
    if output and drawn:
        fastroc.save_plot(rocs, output, kind or "roc", colorize=colorize)
        return
    names = [name.strip() for each in measures or ["fpr,tpr"] for name in each.split(",")]
    given: dict[str, Any] = {"beta": beta, "cost_fp": cost_fp, "cost_fn": cost_fn}
    tables: dict[str, Any] = {}
    for name, roc in rocs.items():
        if not (roc.positives and roc.negatives):
            roc.curve()  # raises, and says which class is lacking
        if max_points is None:
            tables[name] = roc.iter_measures(*names, **given)
        else:
            tables[name] = [roc.measures(*names, max_points=max_points, **given)]
    fastroc.write_tables(tables, output)
