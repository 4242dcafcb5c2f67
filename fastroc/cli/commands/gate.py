"""`fastroc gate`"""

from __future__ import annotations

import dataclasses
from typing import Annotated, Any

import fastroc
from fastroc.cli.flags import CHECKS, SLICES, Approximate, Flag, Level, Method, column, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing import slices
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.slicing import (
    Depth,
    Slicing,
    better,
    distinct_figures,
    is_same_figure,
    is_sketch,
    margins_of,
    models_in,
    numbers_by_figure,
    weights_unexplained,
)
from fastroc.cli.status import GateFailed, every_value_matched
from fastroc.core.errors import InputError
from fastroc.results.evaluation.asking import Asked
from fastroc.results.gate import telling
from fastroc.results.gate.checks import MAX_UNSCORED
from fastroc.results.search.rounds import DEPTH

EXAMPLE = "fastroc gate scores.csv --label y --score new --baseline old --margin 0.005 --each city"


def _check_share(value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"this limit lies between 0 and 1, and {value} does not")


def _share(text: str) -> Flag:
    return flag(CHECKS, "SHARE", text, check=_check_share)


@dataclasses.dataclass(kw_only=True)
class Checks:
    baseline: Annotated[
        str | None,
        column(CHECKS, "Fail if the AUC, or each --figure, is worse than this score's."),
    ] = None
    margin: Annotated[
        list[str] | None,
        flag(CHECKS, "NUMBER", "How much worse still passes. For one figure, as in brier=0.01."),
    ] = None
    min_auc: Annotated[float | None, _share("The least AUC that passes.")] = None
    min_average_precision: Annotated[float | None, _share("The least average precision.")] = None
    min_recall: Annotated[float | None, _share("The least recall at --at-fpr.")] = None
    at_fpr: Annotated[float | None, _share("The highest FPR allowed for --min-recall.")] = None
    minimum: Annotated[
        list[str] | None,
        flag(CHECKS, "FIGURE=NUMBER", "The least of any figure, as in ks=0.4. Repeat for more."),
    ] = None
    maximum: Annotated[
        list[str] | None,
        flag(CHECKS, "FIGURE=NUMBER", "The most of any figure, as in brier=0.1. Repeat for more."),
    ] = None
    confidence: Annotated[
        float | None,
        flag(CHECKS, "SHARE", "Pass only what one-sided bounds show to be within the limits."),
    ] = None
    min_rows: Annotated[int, flag(CHECKS, "N", "List smaller slices as not judged.")] = 0
    max_unscored: Annotated[
        float, _share("The most labelled rows that may lack a score. 1 turns the check off.")
    ] = MAX_UNSCORED

    def __post_init__(self) -> None:
        if (self.min_recall is None) != (self.at_fpr is None):
            raise InputError("--min-recall and --at-fpr go together")
        if self.margin and self.baseline is None:
            raise InputError("--margin needs --baseline")
        if self.confidence is not None and not 0.5 < self.confidence < 1:
            raise InputError("--confidence must be between 0.5 and 1, as in 0.95")
        usual = {
            "auc": self.min_auc,
            "average_precision": self.min_average_precision,
            f"recall@fpr={self.at_fpr}": self.min_recall,
        }
        texts = [f"{name}={limit}" for name, limit in usual.items() if limit is not None]
        self.least = numbers_by_figure("--minimum", texts + (self.minimum or []))
        self.most = numbers_by_figure("--maximum", self.maximum or [])
        if not (self.least or self.most or self.baseline):
            raise InputError("give --baseline, or a limit such as --min-auc or --maximum brier=0.1")

    def margins(self, figures: list[str]) -> dict[str, float]:
        """For each figure that is compared with the baseline's, how much worse it may be."""
        if self.baseline is None:
            return {}
        ranked = [name for name in figures if better(name) != "neither"]
        if not (margins := margins_of(self.margin or [], ranked)):
            raise InputError("no --figure is better higher or lower: give them limits instead")
        return margins


def run(
    inputs: Inputs,
    checks: Checks,
    slicing: Slicing,
    out: Output,
    search: Annotated[
        list[str] | None,
        flag(SLICES, "COLUMN", "Also search these columns, as in 'col_*', for a slice that fails."),
    ] = None,
    depth: Depth = DEPTH,
    level: Level = 0.95,
    method: Method = "influence",
    approximate: Approximate = False,
) -> None:
    """Exit with status 1 unless the scores are good enough."""
    check_outputs(inputs.files, out.table)
    slicing.settle(inputs)
    margins, confidence, baseline = (
        checks.margins(slicing.figure or slicing.default_figures(["auc"])),
        checks.confidence,
        checks.baseline,
    )
    limited = [*checks.least, *checks.most]
    for name in slicing.figure or []:
        if not any(is_same_figure(name, other) for other in [*limited, *margins]):
            remedy = (
                "is not better higher or lower, so it needs" if baseline else "needs a --baseline,"
            )
            raise InputError(f"--figure {name} {remedy} a --minimum or a --maximum")
    if checks.min_rows and not (slicing.sliced or inputs.has_matrices or search):
        raise InputError("--min-rows is for slices: it needs --by, --each or --search")
    if search and inputs.saved:
        raise InputError("--search needs the rows, and a saved summary does not hold them")
    if depth != DEPTH and not search:
        raise InputError("--depth needs --search")
    if baseline and inputs.saved:
        baseline = inputs.saved_name(baseline)
    if baseline and not inputs.saved and inputs.score_count(baseline) < 2:
        raise InputError("name a --score other than the baseline")
    figures = distinct_figures([*(slicing.figure or []), *limited, *margins])
    asked = Asked(figures, baseline, level, method, differences=bool(baseline))
    # A sketch neither pairs the models' rows, nor records which of them lacked one.
    needs_rows = baseline and (confidence or slicing.sliced or method == "delong")
    sketched = (
        approximate
        and slicing.is_binary
        and not (needs_rows or search or inputs.join or inputs.missing == "drop")
    )
    needs_level = (
        slicing.sliced
        or search
        or slicing.cluster
        or inputs.has_matrices
        or confidence
        or method == "delong"
    )
    with every_value_matched():
        if inputs.saved or sketched:
            found = inputs.summaries(baseline, approximate=approximate, keys=slicing.keys)
            if models_in(found) == (baseline,):
                raise InputError("name a --score other than the baseline")
            is_plain = (weights_unexplained(found) or is_sketch(found)) and not needs_level
            result = slicing.evaluate_summaries(
                inputs, found, asked._replace(level=None if is_plain else level)
            )
        else:
            is_plain = inputs.weights_unexplained and not needs_level
            result, _ = slicing.evaluate(
                inputs,
                asked._replace(level=None if is_plain else level),
                search=inputs.listed_columns(search) if search else None,
                depth=depth,
            )
    verdict = result.gate(
        checks.least, checks.most, margins, confidence, checks.min_rows, checks.max_unscored
    )

    out.write(verdict.iter_tables)
    if out.format == "json":
        print_json(_document(verdict, out) | slices.json_tables(result))
    elif out.format != "csv":
        verdict._tell(out.page())
    inputs.say_files_read()
    if not verdict.passed:
        raise GateFailed


def _document(verdict: fastroc.Verdict, out: Output) -> dict[str, Any]:
    counts = {
        name: getattr(verdict._extent, name) for name in ("rows", "dropped", "filtered", "unscored")
    }
    return {
        "passed": verdict.passed,
        "outcome": verdict.outcome,
        "basis": verdict._basis.told(out.page()),
        **counts,
        **({"searched": " ".join(told)} if (told := verdict._basis.searched) else {}),
        "checks": telling.json_checks(verdict.iter_tables, verdict._basis),
    }
