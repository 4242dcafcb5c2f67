"""`fastroc search`"""

from __future__ import annotations

from typing import Annotated

import fastroc
from fastroc.cli.flags import COLUMNS, FIGURES, SLICES, Level, column, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.kinds import Money
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.slicing import Cluster, Depth
from fastroc.core.pages import records
from fastroc.results.search.rounds import DEPTH, MIN_ROWS

EXAMPLE = "fastroc search scores.parquet --label clicked --score new --baseline old"


def run(
    inputs: Inputs,
    money: Money,
    out: Output,
    baseline: Annotated[
        str | None, column(COLUMNS, "Look for where a score is worse than this one.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        flag(
            SLICES,
            "COLUMN",
            "A column to search, or a pattern. Repeat. The default is all.",
            "--columns",
            "--column",
        ),
    ] = None,
    figure: Annotated[str, flag(FIGURES, "NAME", "The figure, such as brier.")] = "auc",
    depth: Depth = DEPTH,
    min_rows: Annotated[int, flag(SLICES, "N", "Leave out smaller slices.")] = MIN_ROWS,
    margin: Annotated[float, flag(FIGURES, "NUMBER", "How much worse is no finding.")] = 0,
    cluster: Cluster = None,
    level: Level = 0.95,
) -> None:
    """Find the slices in which a model is surely worse."""
    check_outputs(inputs.files, out.table)
    found = fastroc.find_slices(
        **inputs.rows(baseline),
        **money.setting,
        columns=inputs.listed_columns(columns or ["*"]),
        baseline=baseline,
        figure=figure,
        depth=depth,
        min_rows=min_rows,
        margin=margin,
        cluster=cluster,
        level=level,
    )
    out.write(lambda: [found.table])
    if out.format == "json":
        names = "rows", "dropped", "filtered", "candidates", "columns", "left_out"
        document = {name: getattr(found, name) for name in names}
        document["detectable_loss"] = {"rows": min_rows, "loss": found.detectable_loss(min_rows)}
        print_json(document | {"table": records([found.table])})
    elif out.format != "csv":
        found._tell(out.page())
    inputs.say_files_read()
