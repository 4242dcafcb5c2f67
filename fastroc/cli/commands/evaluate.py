"""`fastroc eval`"""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path
from typing import Annotated, Literal

import fastroc
from fastroc.api.summaries import save_repeatably
from fastroc.cli.flags import (
    COLUMNS,
    FIGURES,
    OUTPUT,
    Approximate,
    Level,
    Method,
    column,
    flag,
    parse_threshold,
    switch,
)
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import PICTURES, Output, check_outputs, write_table
from fastroc.cli.printing import findings, findings_text, from_summaries, slices
from fastroc.cli.printing.findings import Score
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.terminal import note
from fastroc.cli.slicing import DEFAULT_FIGURES, Slicing
from fastroc.core.errors import InputError
from fastroc.views.writing import table_format

EXAMPLE = "fastroc eval scores.parquet --label clicked --score probability --each country"


@dataclasses.dataclass(kw_only=True)
class Questions:
    threshold: Annotated[
        str | None, flag(FIGURES, "SCORE", "Add the confusion table at this threshold.")
    ] = None
    strict: Annotated[bool, switch(FIGURES, "--strict", "Flag score > threshold, not >=.")] = False
    at_fpr: Annotated[
        float | None,
        flag(FIGURES, "RATE", "Add the threshold with the most recall at this FPR or less."),
    ] = None
    only: Annotated[
        Literal["auc"] | None, flag(FIGURES, "auc", "Skip the intervals and the other figures.")
    ] = None
    level: Level = 0.95
    method: Method = "influence"

    def __post_init__(self) -> None:
        self.cut = parse_threshold(self.threshold)
        if self.strict and self.cut is None:
            raise InputError("--strict needs --threshold")
        if self.at_fpr is not None and not 0 <= self.at_fpr <= 1:
            raise InputError(f"--at-fpr {self.at_fpr} must be between 0 and 1")

    def for_slices(self) -> list[str]:
        """The figures that say for each slice what the confusion tables say for all rows."""
        rules = [] if self.cut is None or self.strict else [f"threshold={self.cut}"]
        rules += [] if self.at_fpr is None else [f"overall_fpr={self.at_fpr}"]
        own = [] if self.at_fpr is None else [f"recall@fpr={self.at_fpr}"]
        return [f"{measure}@{rule}" for rule in rules for measure in ("recall", "fpr")] + own

    def answers(self, name: str, roc: fastroc.Roc, may_lack_a_class: bool) -> Score:
        lenient = may_lack_a_class or self.cut is not None
        figures = findings.figures_of_shard if lenient else findings.figures
        found = figures(roc, self.level, self.only == "auc", self.method == "delong")
        score = findings.totals(name, roc) | found
        if self.cut is not None:
            score["confusion"] = findings.table(roc.confusion(self.cut, self.strict))
        if self.at_fpr is not None:
            table = findings.table(roc.threshold_for(max_fpr=self.at_fpr))
            score["at_fpr"] = {"max_fpr": self.at_fpr, **table}
        return score


def run(
    inputs: Inputs,
    slicing: Slicing,
    questions: Questions,
    out: Output,
    baseline: Annotated[
        str | None, column(COLUMNS, "Add each score's tested difference from this one.")
    ] = None,
    output: Annotated[
        Path | None,
        flag(OUTPUT, "FILE", "With --by: write each group's AUC alone.", "--output", "-o"),
    ] = None,
    plot: Annotated[
        Path | None, flag(OUTPUT, "FILE", "Draw the figures by slice, as .png, .svg or .pdf.")
    ] = None,
    save: Annotated[
        Path | None,
        flag(
            OUTPUT, "FILE", "Save the summary. For several scores, out.roc becomes out.SCORE.roc."
        ),
    ] = None,
    approximate: Approximate = False,
) -> None:
    """Print the AUC and other figures, for all rows and by slice."""
    if output and not slicing.by:
        raise InputError("--output writes the groups of --by: for the figures, use --table")
    if questions.only and slicing.figure:
        raise InputError("--only and --figure both choose the figures: give one")
    if plot and plot.suffix.lower() not in PICTURES:
        raise InputError(f"cannot tell the format of {plot}: end it in .png, .svg or .pdf")
    table_format(output)
    check_outputs(inputs.files, output, out.table, plot, save)
    needs_rows = bool(slicing.asked or baseline or plot)
    if needs_rows and approximate:
        raise InputError("slices and their figures are always exact: leave out --approximate")
    # Summaries alone are the quickest way, but they leave most of a table's intervals empty.
    wants_table = (out.table or out.format == "csv") and not (approximate or inputs.saved)
    result = None
    if needs_rows or wants_table:
        result = _evaluate(inputs, slicing, questions, baseline, bool(output), out.format == "json")
    rocs = inputs.rocs(approximate=approximate) if result is None else result.rocs
    saves = _save_paths(save, list(rocs)) if save else {}
    check_outputs(inputs.files, output, out.table, plot, *saves.values())

    lenient = bool(save or slicing.figure)
    scores = [questions.answers(name, roc, lenient) for name, roc in rocs.items()]
    if result is not None:
        findings.add_evaluated(scores, result, bool(slicing.by), bool(slicing.cluster))
        if output:
            write_table({name: each.iter_tables() for name, each in result.groups.items()}, output)
        if plot:
            result.save_plot(plot)
    for name, path in saves.items():
        save_repeatably(rocs[name], path, inputs.recipe(path))
        if path != save:
            note(f"Saved {name} as {path}")
    if result is None:
        _print_summaries(out, scores, rocs)
    else:
        _print_evaluation(out, scores, result, slicing)
    inputs.say_files_read()
    if out.format == "json" and not baseline and len(scores) > from_summaries.MOST_PAIRED:
        note("The differences of so many scores are left out: name a --baseline, or use compare.")
    findings_text.advise(scores)


def _evaluate(
    inputs: Inputs,
    slicing: Slicing,
    questions: Questions,
    baseline: str | None,
    needs_auc: bool,
    wants_pairs: bool,
) -> fastroc.Evaluation:
    figures = [*(slicing.figure or (["auc"] if questions.only else DEFAULT_FIGURES))]
    figures += ["auc"] * needs_auc + (questions.for_slices() if slicing.sliced else [])
    plain = questions.only or (inputs.weights_unexplained and not slicing.cluster)
    few = inputs.score_count() <= from_summaries.MOST_PAIRED if wants_pairs else False
    return slicing.evaluate(
        inputs,
        figures,
        baseline,
        level=None if plain else questions.level,
        method=questions.method,
        differences=bool(baseline) or few,
        keep_rocs="all",
    )


def _print_summaries(out: Output, scores: list[Score], rocs: dict[str, fastroc.Roc]) -> None:
    values = [row for score in scores for row in findings.value_rows(score, rocs[score["name"]])]
    out.write(lambda: [from_summaries.arrow_table(values)])
    if out.format == "json":
        tables = {"table": iter(values), "differences": from_summaries.differences(values)}
        print_json(findings.document(scores) | tables)
    elif out.format != "csv":
        findings_text.print_findings(out.page(), scores)


def _print_evaluation(
    out: Output, scores: list[Score], result: fastroc.Evaluation, slicing: Slicing
) -> None:
    out.write(result.iter_tables)
    if out.format == "json":
        print_json(findings.document(scores) | slices.json_tables(result))
    elif out.format != "csv":
        page = out.page()
        findings_text.print_totals(page, scores)
        if not slicing.figure:
            findings_text.print_figures(page, scores)
        findings_text.print_details(page, scores, slicing.sliced)
        if slicing.asked:
            slices.print_values(page, result)
        if result.baseline is not None:
            slices.print_differences(page, result)


def _save_paths(path: Path, names: list[str]) -> dict[str, Path]:
    if len(names) == 1:
        return {names[0]: path}
    parts = [re.sub(r"[^\w-]", "_", name) for name in names]
    if len({part.casefold() for part in parts}) < len(parts):
        parts = [f"{i}-{part}" for i, part in enumerate(parts)]
    return {n: path.with_stem(f"{path.stem}.{part}") for n, part in zip(names, parts, strict=True)}
