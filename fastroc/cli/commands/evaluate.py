"""`fastroc eval`"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import fastroc
from fastroc.api.saved import save_repeatably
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
from fastroc.cli.printing import findings, findings_text, slices
from fastroc.cli.printing.findings import Score
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.terminal import note
from fastroc.cli.slicing import (
    DEFAULT_FIGURES,
    Slicing,
    distinct_figures,
    is_sketch,
    models_in,
    weights_unexplained,
)
from fastroc.core.errors import InputError
from fastroc.results.evaluation.asking import Asked
from fastroc.views.writing import table_format

EXAMPLE = "fastroc eval scores.parquet --label clicked --score probability --each country"
MOST_PAIRED = 4  # scores whose every pair is listed unasked; pairs grow with their square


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
            OUTPUT,
            "FILE",
            "Save the summary, with its slices. Without any, several scores get a file each.",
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
    if save and inputs.saved and inputs.where:
        raise InputError("--save keeps all the slices of saved summaries: leave out --where")
    if save and inputs.saved and approximate:
        raise InputError("--approximate needs the rows: give it where the summary is built")
    slicing.settle(inputs)
    of_curves = output or save or approximate or questions.threshold or questions.at_fpr
    if not slicing.is_binary and (of_curves or questions.at_fpr == 0):
        raise InputError(
            "--output, --save, --approximate, --threshold and --at-fpr are for one binary label: "
            "name figures instead, as in --figure recall@fpr=0.01"
        )
    needs_table = bool(slicing.asked or baseline or plot or out.table or out.format == "csv")
    asked = _asked(slicing, questions, baseline, bool(output))
    result, rocs, keyed = _evaluated(
        inputs, slicing, questions, asked, needs_table, out, approximate, bool(save)
    )
    saves = _to_save(save, rocs, keyed()) if save else {}
    check_outputs(inputs.files, output, out.table, plot, *saves)

    lenient = bool(save or slicing.figure)
    scores = [questions.answers(name, roc, lenient) for name, roc in rocs.items()]
    if result is not None:
        if scores:
            by_groups = bool(slicing.by) and result.has_rows
            findings.add_evaluated(scores, result, by_groups, bool(slicing.cluster))
        if output:
            write_table({name: each.iter_tables() for name, each in result.groups.items()}, output)
        if plot:
            result.save_plot(plot)
    for path, (name, summary) in saves.items():
        save_repeatably(summary, path, inputs.recipe(path))
        if path != save:
            note(f"Saved {name} as {path}")
    if result is None:
        findings_text.print_findings(out.page(), scores)
    else:
        _print_evaluation(out, scores, result, slicing)
    inputs.say_files_read()
    if out.format == "json" and not baseline and result and len(result.models) > MOST_PAIRED:
        note("The differences of so many scores are left out: name a --baseline, or use compare.")
    findings_text.advise(scores)


def _asked(slicing: Slicing, questions: Questions, baseline: str | None, needs_auc: bool) -> Asked:
    figures = [
        *(
            slicing.figure
            or (["auc"] if questions.only else slicing.default_figures(DEFAULT_FIGURES))
        )
    ]
    figures += ["auc"] * needs_auc + (questions.for_slices() if slicing.sliced else [])
    level = None if questions.only else questions.level
    return Asked(distinct_figures(figures), baseline, level, questions.method)


class _Evaluated(NamedTuple):
    result: fastroc.Evaluation | None  # None if no table is printed
    rocs: dict[str, fastroc.Roc]
    keyed: Callable[[], fastroc.Summaries | None]  # gives the summaries by slice, if there are any


def _evaluated(
    inputs: Inputs,
    slicing: Slicing,
    questions: Questions,
    asked: Asked,
    needs_table: bool,
    out: Output,
    approximate: bool,
    to_save: bool,
) -> _Evaluated:
    """Summaries are the quickest way, but only rows give pairs and clusters."""

    def fitted(models: Callable[[], int], has_no_level: bool) -> Asked:
        is_paired = bool(asked.baseline) or (out.format == "json" and models() <= MOST_PAIRED)
        return asked._replace(level=None if has_no_level else asked.level, differences=is_paired)

    if needs_table and not (inputs.saved or approximate):
        asked = fitted(inputs.score_count, inputs.weights_unexplained and not slicing.cluster)
        result, keyed = slicing.evaluate(inputs, asked, keep_rocs=slicing.is_binary)
        return _Evaluated(
            result,
            result.rocs if slicing.is_binary else {},
            keyed if slicing.sliced else lambda: None,
        )
    if inputs.saved and asked.baseline:
        asked = asked._replace(baseline=inputs.saved_name(asked.baseline))
    cuts = [] if questions.cut is None else [questions.cut]
    found = inputs.summaries(
        asked.baseline, approximate=approximate, keys=slicing.keys, thresholds=cuts, to_save=to_save
    )
    kept = found if isinstance(found, fastroc.Summaries) else None
    if not (needs_table or out.format == "json"):
        return _Evaluated(None, inputs.as_rocs(found), lambda: kept)
    models = len(models_in(found))
    asked = fitted(lambda: models, weights_unexplained(found) or is_sketch(found))
    result = slicing.evaluate_summaries(inputs, found, asked)
    return _Evaluated(result, result.rocs, lambda: kept)


def _print_evaluation(
    out: Output, scores: list[Score], result: fastroc.Evaluation, slicing: Slicing
) -> None:
    out.write(result.iter_tables)
    if out.format == "json":
        counts = {name: getattr(result, name) for name in ("rows", "dropped", "filtered")}
        print_json((findings.document(scores) if scores else counts) | slices.json_tables(result))
    elif out.format != "csv":
        page = out.page()
        if scores:
            findings_text.print_totals(page, scores)
            if not slicing.figure:
                findings_text.print_figures(page, scores)
            findings_text.print_details(page, scores, slicing.sliced)
        else:
            page.paragraph(result._extent.told(page))
        if slicing.asked:
            slices.print_values(page, result)
        if result.baseline is not None:
            slices.print_differences(page, result)


def _to_save(
    path: Path, rocs: dict[str, fastroc.Roc], keyed: fastroc.Summaries | None
) -> dict[Path, tuple[str, fastroc.Roc | fastroc.Summaries]]:
    """Summaries with keys share a file, and others get one each: out.roc becomes out.SCORE.roc."""
    if keyed is not None:
        return {path: ("", keyed)}
    if len(rocs) == 1:
        return {path: next(iter(rocs.items()))}
    parts = [re.sub(r"[^\w-]", "_", name) for name in rocs]
    if len({part.casefold() for part in parts}) < len(parts):
        parts = [f"{i}-{part}" for i, part in enumerate(parts)]
    paths = (path.with_stem(f"{path.stem}.{part}") for part in parts)
    return dict(zip(paths, rocs.items(), strict=True))
