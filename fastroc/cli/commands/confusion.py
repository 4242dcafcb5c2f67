"""`fastroc confusion`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import fastroc
from fastroc.cli.flags import COLUMNS, OUTPUT, Level, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.kinds import Classes, listed, matrices
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing.json_document import print_json
from fastroc.core.errors import InputError
from fastroc.core.pages import records

EXAMPLE = "fastroc confusion predictions.csv --label animal --predicted guess"


def run(
    inputs: Inputs,
    out: Output,
    predicted: Annotated[
        str | None, flag(COLUMNS, "COLUMN", "The predicted labels, in place of --score.")
    ] = None,
    classes: Classes = None,
    level: Level = 0.95,
    plot: Annotated[
        Path | None, flag(OUTPUT, "FILE", "Draw the table, as .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Print the confusion table of any number of classes, with each one's rates."""
    check_outputs(inputs.files, out.table, plot)
    if (predicted is None) == (inputs.score is None):
        raise InputError(
            "give either --predicted, or --classes and a --score for each, as in 'p_*'"
        )
    scores, inputs.score = inputs.score, inputs.score or [predicted or ""]
    rows = inputs.rows()
    del rows["scores"]
    given: Any = predicted or scores
    if scores and len(scores) > 1 and all("=" in text for text in scores):
        raise InputError("a confusion table is of one model: give one --score, as in 'new_*'")
    if scores and len(scores) == 1:
        (given,) = matrices(scores).values()
    found = fastroc.confusion_table(
        predicted=given, classes=None if classes is None else listed(classes), level=level, **rows
    )
    if plot:
        found.save_plot(plot)
    out.write(lambda: [found.table])
    if out.format == "json":
        names = "rows", "dropped", "filtered", "accuracy", "classes"
        document = {name: getattr(found, name) for name in names}
        print_json(
            document | {"matrix": iter(found.matrix.tolist()), "table": records([found.table])}
        )
    elif out.format != "csv":
        page = out.page()
        for caption, (header, *lines), footer, left in [
            found._printout(),
            *found._further_printouts(),
        ]:
            page.table(header, lines, left, caption)
            page.below(*footer.splitlines())
    inputs.say_files_read()
