"""`fastroc compare`"""

from __future__ import annotations

from typing import Annotated, Any, Literal

import fastroc
from fastroc.cli.flags import COLUMNS, FIGURES, Json, Level, flag, switch, with_flag_groups
from fastroc.cli.inputs import Inputs
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.page import Page
from fastroc.cli.printing.terminal import figure as shown
from fastroc.cli.printing.terminal import interval, note
from fastroc.core.errors import InputError

EXAMPLE = "fastroc compare scores.csv --label y --score new --baseline old"
TITLES = {"auc": "AUC", "partial_auc": "partial AUC", "average_precision": "average precision"}


@with_flag_groups
def run(
    inputs: Inputs,
    baseline: Annotated[
        str | None, flag(COLUMNS, "COLUMN", "Compare each score with this one only.")
    ] = None,
    cluster: Annotated[
        str | None, flag(COLUMNS, "COLUMN", "Rows that share a user or a patient.")
    ] = None,
    figure: Annotated[
        Literal["auc", "partial_auc", "average_precision"],
        flag(FIGURES, "NAME", "What to compare."),
    ] = "auc",
    max_fpr: Annotated[
        float | None, flag(FIGURES, "RATE", "Compare the partial AUC up to this FPR.")
    ] = None,
    level: Level = 0.95,
    resamples: Annotated[int, flag(FIGURES, "N", "For the bootstrap.")] = 2000,
    seed: Annotated[int, flag(FIGURES, "N", "For the bootstrap.")] = 0,
    unpaired: Annotated[
        bool, switch(FIGURES, "--unpaired", "Compare two saved summaries of different rows.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Test whether models differ on the same rows."""
    figure = "partial_auc" if figure == "auc" and max_fpr is not None else figure
    if (figure == "partial_auc") != (max_fpr is not None):
        raise InputError("--max-fpr and --figure partial_auc go together")
    if unpaired:
        if len(inputs.data) != 2 or not inputs.saved or baseline or cluster or figure != "auc":
            raise InputError("--unpaired compares the AUCs of two saved summaries, and no more")
        one, other = (fastroc.load(file, **inputs.keywords) for file in inputs.data)
        (row,) = fastroc.compare_unpaired(one, other, level=level).to_pylist()
        rows = [row | dict(zip(("model", "other"), inputs.data, strict=True))]
    elif inputs.saved:
        raise InputError(
            "a paired test needs the rows: for summaries of different rows, add --unpaired"
        )
    else:
        given: dict[str, Any] = {"figure": figure, "resamples": resamples, "seed": seed}
        if max_fpr is not None:
            given |= {"fpr": (0, max_fpr), "standardize": True}
        columns = inputs.rows(*filter(None, [baseline]))
        table = fastroc.compare(**columns, baseline=baseline, cluster=cluster, level=level, **given)
        rows = table.to_pylist()
    note(f"Read {len(inputs.files):,} files.")
    if as_json:
        print_json({"figure": figure, "level": level, "paired": not unpaired, "comparisons": rows})
        return
    method = "DeLong test" if figure == "auc" else "bootstrap"
    page = Page()
    page.heading(f"{'Unpaired' if unpaired else 'Paired'} {method} of the {TITLES[figure]}")
    header = ["model", "other", "model's", "other's", "difference", f"{level * 100:g}% interval"]
    page.table([*header, "p", "Holm p"], map(_cells, rows), left=2)


def _cells(row: dict[str, Any]) -> list[str]:
    model, other, *figures = list(row.values())[:5]
    chances = (f"{row[name]:.3g}" for name in ("p_value", "p_adjusted"))
    return [model, other, *map(shown, figures), interval(row["low"], row["high"]), *chances]
