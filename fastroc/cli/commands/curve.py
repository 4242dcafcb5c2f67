"""`fastroc curve`"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import fastroc
from fastroc.cli.flags import (
    FIGURES,
    OUTPUT,
    PLOTS,
    Approximate,
    flag,
    parse_threshold,
    switch,
)
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import PICTURES, check_outputs, write_table
from fastroc.cli.printing.terminal import note
from fastroc.core.errors import InputError
from fastroc.views.writing import table_format

if TYPE_CHECKING:
    import pyarrow as pa

EXAMPLE = "fastroc curve scores.csv --label y --score s --output roc.parquet"


def run(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        flag(
            OUTPUT,
            "FILE",
            "A .csv, .tsv or .parquet table, or a .png, .svg or .pdf plot. "
            "The default is CSV on standard output.",
            "--output",
            "-o",
        ),
    ] = None,
    measures: Annotated[
        list[str] | None,
        flag(FIGURES, "NAMES", "The columns, as in precision,recall; else fpr,tpr."),
    ] = None,
    max_points: Annotated[
        int | None, flag(OUTPUT, "N", "Thin the curve to this many rows.")
    ] = None,
    beta: Annotated[float, flag(FIGURES, "NUMBER", "For the measure f.")] = 1,
    cost_fp: Annotated[float, flag(FIGURES, "NUMBER", "For the measure cost.")] = 1,
    cost_fn: Annotated[float, flag(FIGURES, "NUMBER", "For the measure cost.")] = 1,
    kind: Annotated[
        str | None,
        flag(
            PLOTS,
            "KIND",
            "roc (the default), pr, det, gains, lift, hull, binormal, cost_curve, "
            "calibration, scores, confusion or a measure.",
            "--kind",
        ),
    ] = None,
    against: Annotated[
        str | None, flag(PLOTS, "MEASURE", "The measure on the x axis; else the threshold.")
    ] = None,
    threshold: Annotated[str | None, flag(PLOTS, "SCORE", "Mark this threshold.")] = None,
    strict: Annotated[bool, switch(PLOTS, "--strict", "Flag score > threshold, not >=.")] = False,
    colorize: Annotated[bool, switch(PLOTS, "--colorize", "Colour by cut-off.")] = False,
    band: Annotated[bool, switch(PLOTS, "--band", "Add a 95% confidence band.")] = False,
    log: Annotated[bool, switch(PLOTS, "--log", "Use a logarithmic axis.")] = False,
    scale: Annotated[
        float | None, flag(PLOTS, "NUMBER", "For calibration: 100 for percentages.")
    ] = None,
    approximate: Approximate = False,
) -> None:
    """Write a row for each threshold, or draw the curve."""
    check_outputs(inputs.files, output)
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
    else:
        names = [name.strip() for each in measures or ["fpr,tpr"] for name in each.split(",")]
        write_table({n: _pieces(roc, names, max_points, given) for n, roc in rocs.items()}, output)
    inputs.say_files_read()


def _pieces(
    roc: fastroc.Roc, names: list[str], max_points: int | None, given: dict[str, Any]
) -> Iterable[pa.Table]:
    if not (roc.positives and roc.negatives):
        roc.curve()  # raises, and says which class is lacking
    if max_points is None:
        return roc.iter_measures(*names, **given)
    return [roc.measures(*names, max_points=max_points, **given)]
