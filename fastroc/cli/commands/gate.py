"""`fastroc gate`"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any

from fastroc.cli.flags import CHECKS, Approximate, Flag, Level, column, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import Output, check_outputs
from fastroc.cli.printing import from_summaries, slices, verdict
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.slicing import Slicing, distinct_figures, is_same_figure
from fastroc.cli.status import GateFailed
from fastroc.cli.summary_checks import check_summaries
from fastroc.core.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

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
        self.least = _by_figure("--minimum", texts + (self.minimum or []))
        self.most = _by_figure("--maximum", self.maximum or [])
        if not (self.least or self.most or self.baseline):
            raise InputError("give --baseline, or a limit such as --min-auc or --maximum brier=0.1")

    def margins(self, figures: list[str] | None) -> dict[str, float]:
        """For each figure that is compared with the baseline's, how much worse it may be."""
        if self.baseline is None:
            return {}
        own = _by_figure("--margin", [text for text in self.margin or [] if "=" in text])
        *extra, shared = [_number("--margin", t, t) for t in self.margin or [] if "=" not in t] or [
            0.0
        ]
        if extra or min([shared, *own.values()]) < 0:
            raise InputError("--margin is 0 or more, and is given once for each figure at most")
        ranked = [name for name in figures or ["auc"] if verdict.better(name) != "neither"]
        if not (ranked or own):
            raise InputError("no --figure is better higher or lower: give them limits instead")
        return {name: own.get(name, shared) for name in distinct_figures([*own, *ranked])}


def _by_figure(name: str, texts: list[str]) -> dict[str, float]:
    # A figure's name may hold "=" too, as in recall@fpr=0.01=0.8.
    limits = [(text.rpartition("=")[0], text) for text in texts]
    for figure, text in limits:
        if not figure or ("@" in figure and "=" not in figure):
            raise InputError(f"{name} {text} must be a figure, = and a number, as in auc=0.8")
    if len(distinct_figures(figure for figure, _ in limits)) < len(limits):
        raise InputError(f"{name} is given twice for one figure: give it once")
    return {figure: _number(name, text, text[len(figure) + 1 :]) for figure, text in limits}


def _number(name: str, whole: str, text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{name} {whole}: {text!r} is not a finite number")


def run(
    inputs: Inputs,
    checks: Checks,
    slicing: Slicing,
    out: Output,
    level: Level = 0.95,
    approximate: Approximate = False,
) -> None:
    """Exit with status 1 unless the scores are good enough."""
    check_outputs(inputs.files, out.table)
    margins, confidence, baseline = (
        checks.margins(slicing.figure),
        checks.confidence,
        checks.baseline,
    )
    limited = [*checks.least, *checks.most]
    for name in [] if baseline else slicing.figure or []:
        if not any(is_same_figure(name, other) for other in limited):
            raise InputError(f"--figure {name} needs a --baseline, a --minimum or a --maximum")
    if checks.min_rows and not slicing.sliced:
        raise InputError("--min-rows is for slices: it needs --by or --each")
    if baseline and inputs.saved:
        baseline = inputs.saved_name(baseline)
    if baseline and not inputs.saved and inputs.score_count(baseline) < 2:
        raise InputError("name a --score other than the baseline")
    needs_rows = slicing.sliced or slicing.cluster or (baseline and confidence)
    pieces: Callable[[], Iterable[pa.Table]]
    if (inputs.saved or approximate) and not needs_rows:
        rocs = inputs.rocs(baseline, approximate=approximate)
        rows, values = check_summaries(
            rocs, checks.least, checks.most, margins, baseline, confidence
        )
        table = from_summaries.arrow_table(rows)
        failures = table.filter([not row["passed"] for row in rows])
        pieces = functools.partial(list, [table])
        tables: dict[str, Any] = {
            "table": values,
            "differences": from_summaries.differences(values, baseline),
        }
        exact, size = all(roc.exact for roc in rocs.values()), None
    else:
        if approximate and (slicing.sliced or slicing.cluster):
            raise InputError("slices and clusters are always exact: leave out --approximate")
        plain = inputs.weights_unexplained and not (needs_rows or confidence)
        figures = [*(slicing.figure or []), *limited, *margins]
        result = slicing.evaluate(
            inputs, figures, baseline, level=None if plain else level, differences=bool(baseline)
        )
        found = result.gate(checks.least, checks.most, margins, confidence, checks.min_rows)
        pieces, failures = found.iter_tables, found.failures
        tables = slices.json_tables(result) if out.format == "json" else {}
        exact, size = True, slices.size_of(result)

    maxima = bool(checks.most) or any(verdict.better(name) != "higher" for name in margins)
    basis = verdict.basis(confidence, exact, slicing.sliced, maxima)
    out.write(pieces)
    if out.format == "json":
        listed = verdict.json_checks(pieces)
        print_json({"passed": not len(failures), "basis": basis, "checks": listed, **tables})
    elif out.format != "csv":
        verdict.print_verdict(out.page(), pieces(), failures, basis, level, size)
    inputs.say_files_read()
    if len(failures):
        raise GateFailed
