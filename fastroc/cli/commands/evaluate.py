"""`fastroc eval`"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import fastroc
from fastroc.api.summaries import save_repeatably
from fastroc.api.writing import table_format
from fastroc.cli.flags import (
    FIGURES,
    OUTPUT,
    SLICES,
    Approximate,
    Json,
    Level,
    flag,
    parse_threshold,
    switch,
    with_flag_groups,
)
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import check_outputs, write_table
from fastroc.cli.printing import findings, findings_text
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.page import Page
from fastroc.cli.printing.terminal import note
from fastroc.core.errors import InputError

EXAMPLE = "fastroc eval scores.parquet --label clicked --score probability"


@with_flag_groups
def run(
    inputs: Inputs,
    threshold: Annotated[
        str | None, flag(FIGURES, "SCORE", "Add the confusion table at this threshold.")
    ] = None,
    strict: Annotated[bool, switch(FIGURES, "--strict", "Flag score > threshold, not >=.")] = False,
    at_fpr: Annotated[
        float | None,
        flag(FIGURES, "RATE", "Add the threshold with the most recall at this FPR or less."),
    ] = None,
    by: Annotated[
        list[str] | None,
        flag(SLICES, "COLUMN", "Add the AUC of each group. Repeat for several keys."),
    ] = None,
    output: Annotated[
        Path | None,
        flag(
            OUTPUT, "FILE", "With --by: write each group's AUC as CSV or Parquet.", "--output", "-o"
        ),
    ] = None,
    only: Annotated[Literal["auc"] | None, flag(FIGURES, "auc", "Skip the other figures.")] = None,
    level: Level = 0.95,
    approximate: Approximate = False,
    save: Annotated[
        Path | None,
        flag(
            OUTPUT, "FILE", "Save the summary. For several scores, out.roc becomes out.SCORE.roc."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print the AUC with its interval, the average precision and KS."""
    cut = parse_threshold(threshold)
    if strict and cut is None:
        raise InputError("--strict needs --threshold")
    if output and not by:
        raise InputError("--output writes the groups of --by: for the figures, use --json")
    if by and approximate:
        raise InputError("groups are always exact: leave out --approximate")
    check_outputs(inputs.files, output, save)
    if output:
        table_format(output)
    grouped = fastroc.aucs_by_group(**inputs.rows(), groups=by, overall=True) if by else {}
    rocs: dict[str, Any] = {name: groups.overall for name, groups in grouped.items()}
    rocs = rocs or inputs.rocs(approximate=approximate)
    saves = _save_paths(save, list(rocs)) if save else {}
    check_outputs(inputs.files, output, *saves.values())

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
        write_table({name: g.iter_tables() for name, g in grouped.items()}, output)
    for name, path in saves.items():
        save_repeatably(rocs[name], path, inputs.recipe(path))
        if path != save:
            note(f"Saved {name} as {path}")
    if as_json:
        print_json(findings.document(scores))
    else:
        findings_text.print_findings(Page(), scores)
    inputs.say_files_read()
    findings_text.advise(scores)


def _save_paths(path: Path, names: list[str]) -> dict[str, Path]:
    if len(names) == 1:
        return {names[0]: path}
    parts = [re.sub(r"[^\w-]", "_", name) for name in names]
    if len({part.casefold() for part in parts}) < len(parts):
        parts = [f"{i}-{part}" for i, part in enumerate(parts)]
    return {n: path.with_stem(f"{path.stem}.{part}") for n, part in zip(names, parts, strict=True)}
