"""`fastroc eval`"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import fastroc
from fastroc.api.writing import table_format
from fastroc.cli import findings
from fastroc.cli.findings_text import show
from fastroc.cli.inputs import (
    Approximate,
    Inputs,
    Json,
    Level,
    Strict,
    parse_threshold,
    with_inputs,
)
from fastroc.cli.terminal import note
from fastroc.core.errors import InputError


@with_inputs
def evaluate(
    inputs: Inputs,
    threshold: Annotated[
        str | None, typer.Option(metavar="SCORE", help="Add the confusion table at this threshold.")
    ] = None,
    strict: Strict = False,
    at_fpr: Annotated[
        float | None,
        typer.Option(help="Add the threshold with the most recall at this FPR or less."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Add the AUC of each group. Repeat for several keys."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="With --by: write all groups to this CSV or Parquet file."
        ),
    ] = None,
    only: Annotated[Literal["auc"] | None, typer.Option(help="Skip the other figures.")] = None,
    level: Level = 0.95,
    approximate: Approximate = False,
    save: Annotated[
        Path | None,
        typer.Option(help="Save the summary. For several scores, out.roc becomes out.SCORE.roc."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print the AUC with its interval, the average precision and KS.

    Example: fastroc eval scores.parquet --label clicked --score probability
    """
    cut = parse_threshold(threshold)
    if strict and cut is None:
        raise InputError("--strict needs --threshold")
    if output and not by:
        raise InputError("--output writes the groups of --by: for the figures, use --json")
    if by and approximate:
        raise InputError("groups are always exact: leave out --approximate")
    inputs.check_output(output, save)
    if output:
        table_format(output)
    grouped = fastroc.aucs_by_group(**inputs.rows(), groups=by, overall=True) if by else {}
    rocs: dict[str, Any] = {name: groups.overall for name, groups in grouped.items()}
    rocs = rocs or inputs.rocs(approximate=approximate)
    saves = _save_paths(save, list(rocs)) if save else {}
    inputs.check_output(*saves.values())

    scores = []
    for name, roc in rocs.items():
        figures = findings.figures_of_shard if save or cut is not None else findings.figures
        score = findings.totals(name, roc) | figures(roc, level, only == "auc")
        if cut is not None:
            score["confusion"] = findings.table(roc.confusion(cut, strict))
        if at_fpr is not None:
            score["at_fpr"] = {
                "max_fpr": at_fpr,
                **findings.table(roc.threshold_for(max_fpr=at_fpr)),
            }
        if by:
            score["groups"] = findings.groups(grouped[name])
        scores.append(score)
    if output:
        fastroc.write_tables({name: g.iter_tables() for name, g in grouped.items()}, output)
    for name, path in saves.items():
        rocs[name].save(path)
        if path != save:
            note(f"Saved {name} as {path}")
    show(scores, as_json)


def _save_paths(path: Path, names: list[str]) -> dict[str, Path]:
    if len(names) == 1:
        return {names[0]: path}
    parts = [re.sub(r"[^\w-]", "_", name) for name in names]
    if len({part.casefold() for part in parts}) < len(parts):
        parts = [f"{i}-{part}" for i, part in enumerate(parts)]
    return {n: path.with_stem(f"{path.stem}.{part}") for n, part in zip(names, parts, strict=True)}
