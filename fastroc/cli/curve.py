"""`fastroc curve`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import fastroc
from fastroc.api.writing import table_format
from fastroc.cli.inputs import Approximate, Inputs, parse_threshold, with_inputs
from fastroc.cli.terminal import note
from fastroc.core.errors import InputError

PICTURES = (".png", ".svg", ".pdf")


def _plot(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="Plots")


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
        str | None,
        _plot(
            "roc (the default), pr, det, gains, lift, hull, binormal, cost_curve, "
            "calibration, scores, confusion or a measure."
        ),
    ] = None,
    against: Annotated[str | None, _plot("The measure on the x axis; else the threshold.")] = None,
    threshold: Annotated[str | None, _plot("Mark this threshold.", metavar="SCORE")] = None,
    strict: Annotated[
        bool, _plot("Flag score > threshold, not >=.", "--strict", metavar="")
    ] = False,
    colorize: Annotated[bool, _plot("Colour by cut-off.", "--colorize", metavar="")] = False,
    band: Annotated[bool, _plot("Add a 95% confidence band.", "--band", metavar="")] = False,
    log: Annotated[bool, _plot("Use a logarithmic axis.", "--log", metavar="")] = False,
    scale: Annotated[float | None, _plot("For calibration: 100 for percentages.")] = None,
    approximate: Approximate = False,
) -> None:
    """Write a row for each threshold, or draw the curve.

    Example: fastroc curve scores.csv --label y --score s --output roc.parquet
    """
    inputs.check_output(output)
    drawn = output is not None and output.suffix.lower() in PICTURES
    given: dict[str, Any] = {"beta": beta, "cost_fp": cost_fp, "cost_fn": cost_fn}
    looks: dict[str, Any] = {
        "against": against,
        "threshold": parse_threshold(threshold),
        "scale": scale,
    }
    looks = {name: value for name, value in looks.items() if value is not None}
    switches = {"strict": strict, "colorize": colorize, "band": band, "log": log}
    looks |= {name: True for name, on in switches.items() if on}
    if drawn and (measures or max_points):
        raise InputError("--measures and --max-points are for tables: choose a plot with --kind")
    if not drawn:
        if kind or looks:
            raise InputError(f"--{next(iter(looks), 'kind')} is for plots, as in --output roc.png")
        table_format(output)
    rocs = inputs.rocs(approximate=approximate)
    if not all(roc.exact for roc in rocs.values()):
        note("This curve is approximate: its points are exact, but those between are left out.")
    if output and drawn:
        fastroc.save_plot(rocs, output, kind or "roc", **given, **looks)
        return
    names = [name.strip() for each in measures or ["fpr,tpr"] for name in each.split(",")]
    tables: dict[str, Any] = {}
    for name, roc in rocs.items():
        if not (roc.positives and roc.negatives):
            roc.curve()  # raises, and says which class is lacking
        if max_points is None:
            tables[name] = roc.iter_measures(*names, **given)
        else:
            tables[name] = [roc.measures(*names, max_points=max_points, **given)]
    fastroc.write_tables(tables, output)
