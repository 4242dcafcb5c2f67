"""`fastroc report`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import fastroc
from fastroc.cli.flags import (
    COLUMNS,
    FIGURES,
    OUTPUT,
    SLICES,
    Approximate,
    Level,
    Method,
    column,
    flag,
    parse_threshold,
)
from fastroc.cli.inputs import Inputs
from fastroc.cli.kinds import Classes, listed, matrices
from fastroc.cli.outputs import check_outputs
from fastroc.cli.printing.terminal import note
from fastroc.cli.slicing import By, Cluster, Depth, Each, Reference, Window, ends_of
from fastroc.results.search.rounds import DEPTH

EXAMPLE = "fastroc report scores.csv --label y --score a --score b --output report.html"


def run(
    inputs: Inputs,
    output: Annotated[Path, flag(OUTPUT, "FILE", "The HTML file to write.", "--output", "-o")],
    threshold: Annotated[
        str | None, flag(FIGURES, "SCORE", "The cut at which the page opens.")
    ] = None,
    scale: Annotated[
        float | None,
        flag(FIGURES, "NUMBER", "The score that means certainty: 100 for percentages."),
    ] = None,
    title: Annotated[str | None, flag(OUTPUT, "TEXT", "The page's heading.")] = None,
    baseline: Annotated[
        str | None, column(COLUMNS, "Compare each score with this one only.")
    ] = None,
    by: By = None,
    each: Each = None,
    cluster: Cluster = None,
    classes: Classes = None,
    search: Annotated[
        list[str] | None,
        flag(SLICES, "COLUMN", "Search these columns, as in 'col_*', for slices that got worse."),
    ] = None,
    depth: Depth = DEPTH,
    time: Annotated[
        str | None, flag(SLICES, "KEY", "Show the AUC over the periods of this key, with alerts.")
    ] = None,
    window: Window = "1",
    reference: Reference = None,
    margin: Annotated[
        float, flag(FIGURES, "NUMBER", "How much worse is no finding of --search, and no alert.")
    ] = 0,
    level: Level = 0.95,
    method: Method = "influence",
    approximate: Approximate = False,
) -> None:
    """Write an offline page on which anyone can choose a threshold."""
    check_outputs(inputs.files, output)
    inputs.has_matrices = classes is not None
    given: dict[str, Any] = {
        "path": output,
        "threshold": parse_threshold(threshold),
        "baseline": baseline.partition("=")[0] if baseline and classes else baseline,
        "by": by or None,
        "each": inputs.crossed(each),
        "cluster": cluster,
        "reference": ends_of(reference),
        "classes": None if classes is None else listed(classes),
        "search": inputs.listed_columns(search) if search else None,
    }
    given |= {"depth": depth, "time": time, "window": window, "margin": margin}
    given |= {"scale": scale, "title": title, "level": level, "method": method}
    if inputs.saved:
        fastroc.report(
            None, inputs.summaries(baseline), where=inputs.keywords.get("where"), **given
        )
    else:
        rows = inputs.rows(baseline)
        rows["scores"] = matrices(rows["scores"]) if classes else rows["scores"]
        fastroc.report(**rows, approximate=approximate, **given)
    inputs.say_files_read()
    note(f"Wrote {output}")
