"""`fastroc gate`"""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import fastroc
from fastroc.cli.flags import CHECKS, Approximate, Json, flag, with_flag_groups
from fastroc.cli.inputs import Inputs
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.terminal import say
from fastroc.cli.status import GateFailed
from fastroc.core.errors import InputError

EXAMPLE = "fastroc gate scores.csv --label y --score new --baseline old --margin 0.005"


class Check(NamedTuple):
    score: str
    figure: str
    value: float
    bound: float | None  # what is judged, where that is not the value
    minimum: float

    @property
    def judged(self) -> float:
        return self.value if self.bound is None else min(self.value, self.bound)

    @property
    def passed(self) -> bool:
        return self.judged >= self.minimum and self.bound == self.bound  # NaN never passes

    @property
    def reason(self) -> str:
        # Enough digits that a narrow miss does not print as equal.
        digits = next((d for d in range(6, 17) if round(self.judged, d) != self.minimum), 6)
        bound = "" if self.bound is None else f"; its lower bound {self.bound:.{digits}f}"
        verdict = "is at least" if self.passed else "is below"
        return (
            f"{self.score}: {self.figure} {self.value:.{digits}f}{bound} {verdict} {self.minimum}"
        )


def _checked_share(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"a gate's limits lie between 0 and 1, and {value} does not")
    return value


def _minimum(text: str) -> Any:
    return flag(CHECKS, "SHARE", text, callback=_checked_share)


@with_flag_groups
def run(
    inputs: Inputs,
    min_auc: Annotated[float | None, _minimum("The least AUC that passes.")] = None,
    min_average_precision: Annotated[
        float | None,
        _minimum("The least average precision."),
    ] = None,
    min_recall: Annotated[float | None, _minimum("The least recall at --at-fpr.")] = None,
    at_fpr: Annotated[float | None, _minimum("The highest FPR allowed for --min-recall.")] = None,
    baseline: Annotated[
        str | None, flag(CHECKS, "COLUMN", "Fail if the AUC is below this score's.")
    ] = None,
    margin: Annotated[float | None, _minimum("How far below the baseline still passes.")] = None,
    confidence: Annotated[
        float | None, flag(CHECKS, "SHARE", "Judge one-sided lower bounds, not point figures.")
    ] = None,
    approximate: Approximate = False,
    as_json: Json = False,
) -> None:
    """Exit with status 1 unless the scores are good enough."""
    if (min_recall is None) != (at_fpr is None):
        raise InputError("--min-recall and --at-fpr go together")
    if margin is not None and baseline is None:
        raise InputError("--margin needs --baseline")
    if {min_auc, min_average_precision, min_recall, baseline} == {None}:
        raise InputError("give --min-auc, --min-average-precision, --min-recall or --baseline")
    if confidence is not None and not 0.5 < confidence < 1:
        raise InputError("--confidence must be between 0.5 and 1, as in 0.95")
    level = None if confidence is None else 2 * confidence - 1
    if baseline and inputs.saved:
        baseline = inputs.saved_name(baseline)
    others = [] if baseline is None else [baseline]
    lows: dict[str, float] = {}
    if level and others:
        pairs = fastroc.paired(**inputs.rows(*others))
        rows = pairs.table(baseline=baseline, level=level, cautious=True).to_pylist()
        rocs, lows = pairs.rocs, {row["model"]: row["low"] for row in rows}
    else:
        rocs = inputs.rocs(*others, approximate=approximate)

    checks = []
    for name, roc in rocs.items():
        if name == baseline:
            continue
        least = None if roc.exact else roc.auc_bounds()[0]
        if min_auc is not None:
            low = roc.auc_interval(level).low if level else least
            checks.append(Check(name, "AUC", roc.auc(), low, min_auc))
        if min_average_precision is not None:
            low = roc.average_precision_interval(level=level).low if level else None
            value = roc.average_precision()
            checks.append(Check(name, "average precision", value, low, min_average_precision))
        if min_recall is not None and at_fpr is not None:
            low = roc.tpr_interval(at_fpr, level=level, interpolate=False).low if level else None
            recall = roc.threshold_for(max_fpr=at_fpr).tpr
            checks.append(Check(name, f"recall (FPR <= {at_fpr})", recall, low, min_recall))
        if baseline is not None:
            old, low = rocs[baseline], lows.get(name)
            if not (roc.exact and old.exact):
                low = roc.auc_bounds()[0] - old.auc_bounds()[1]
            if (roc.rows, roc.classes) != (old.rows, old.classes):
                raise InputError(f"the summaries of {name} and {baseline} are of different rows")
            gain = round(roc.auc() - old.auc(), 15)  # so that 0.7 - 0.8 meets a margin of 0.1
            checks.append(Check(name, f"AUC minus {baseline}'s", gain, low, 0 - (margin or 0)))
    if not checks:
        raise InputError("name a --score other than the baseline")
    _conclude(inputs, checks, _basis(confidence, all(roc.exact for roc in rocs.values())), as_json)


def _basis(confidence: float | None, exact: bool) -> str:
    if confidence is not None:
        return f"one-sided {confidence * 100:g}% lower bounds"
    figures = "point figures" if exact else "the sure bounds of approximate point figures"
    return f"{figures}, with no allowance for sampling error (see --confidence)"


def _conclude(inputs: Inputs, checks: list[Check], basis: str, as_json: bool) -> None:
    passed = all(check.passed for check in checks)
    if as_json:
        listed = [c._asdict() | {"passed": c.passed, "reason": c.reason} for c in checks]
        print_json({"passed": passed, "basis": basis, "checks": listed})
    else:
        reasons = (f"{'pass' if c.passed else 'FAIL'}  {c.reason}" for c in checks)
        say(*reasons, f"The gate {'passed' if passed else 'failed'}, judged on {basis}.")
    inputs.say_files_read()
    if not passed:
        raise GateFailed
