"""`fastroc report`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import fastroc
from fastroc.cli.flags import (
    FIGURES,
    OUTPUT,
    Approximate,
    Level,
    Method,
    flag,
    parse_threshold,
)
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import check_outputs
from fastroc.cli.printing.terminal import note
from fastroc.cli.slicing import Cluster, Each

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
    each: Each = None,
    cluster: Cluster = None,
    level: Level = 0.95,
    method: Method = "influence",
    approximate: Approximate = False,
) -> None:
    """Write an offline page on which anyone can choose a threshold."""
    check_outputs(inputs.files, output)
    given: dict[str, Any] = {"path": output, "scale": scale, "title": title, "level": level}
    given |= {
        "threshold": parse_threshold(threshold),
        "each": inputs.crossed(each),
        "cluster": cluster,
    }
    given["method"] = method
    if inputs.saved:
        fastroc.report(None, inputs.summaries(), where=inputs.keywords.get("where"), **given)
    else:
        fastroc.report(**inputs.rows(), approximate=approximate, **given)
    inputs.say_files_read()
    note(f"Wrote {output}")
