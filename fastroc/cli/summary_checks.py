"""A gate's checks on saved summaries and sketches, whose rows are not at hand."""

from __future__ import annotations

from collections.abc import Mapping

import fastroc
from fastroc.cli.printing import from_summaries
from fastroc.cli.printing.slices import ALL, Row
from fastroc.cli.slicing import is_same_figure
from fastroc.core.errors import InputError

Limits = Mapping[str, float]
Bounds = tuple[float, float] | None

DIGITS = 15  # so that 0.7 - 0.8 meets a margin of 0.1


def check_summaries(
    rocs: Mapping[str, fastroc.Roc],
    minimum: Limits,
    maximum: Limits,
    margins: Limits,
    baseline: str | None,
    confidence: float | None,
) -> tuple[list[Row], list[Row]]:
    """Rows as in `Verdict.table`, and rows as in `Evaluation.table`."""
    if set(rocs) == {baseline}:
        raise InputError("name a --score other than the baseline")
    level = None if confidence is None else 2 * confidence - 1
    measured = {
        (model, figure): _measured(roc, figure, level)
        for model, roc in rocs.items()
        for figure in (margins if model == baseline else {**minimum, **maximum, **margins})
    }
    checks = []
    for model, roc in rocs.items():
        if model == baseline:
            continue
        for kind, limits in ("minimum", minimum), ("maximum", maximum):
            for figure, limit in limits.items():
                value, bounds = measured[model, figure]
                bound = bounds and bounds[kind == "maximum"]
                checks.append(_check(model, None, figure, kind, value, bound, limit, roc))
        for figure, margin in margins.items():
            old = rocs[str(baseline)]
            if (roc.rows, roc.classes) != (old.rows, old.classes):
                raise InputError(f"the summaries of {model} and {baseline} are of different rows")
            (value, own), (other, others) = measured[model, figure], measured[str(baseline), figure]
            least = (own or (value,))[0] - (others or (other,))[-1] if own or others else None
            gain = round(value - other, DIGITS)
            checks.append(_check(model, baseline, figure, "baseline", gain, least, 0 - margin, roc))
    values = [
        from_summaries.value_row(model, rocs[model], figure, value)
        for (model, figure), (value, _) in measured.items()
    ]
    return checks, values


def _measured(roc: fastroc.Roc, figure: str, level: float | None) -> tuple[float, Bounds]:
    """A figure, and the bounds to judge in its place, if any. All are better when higher."""
    if is_same_figure(figure, "auc"):
        if level is None:
            return roc.auc(), None if roc.exact else roc.auc_bounds()
        found = roc.auc_interval(level)
    elif is_same_figure(figure, "average_precision"):
        if level is None:
            return roc.average_precision(), None
        found = roc.average_precision_interval(level=level)
    elif "=" in figure and is_same_figure(figure, f"recall@fpr={figure.rpartition('=')[2]}"):
        fpr = float(figure.rpartition("=")[2])
        if level is None:
            return roc.threshold_for(max_fpr=fpr).tpr, None
        found = roc.tpr_interval(fpr, level=level, interpolate=False)
    else:
        raise InputError(
            f"a gate on {figure} needs the rows: on saved summaries and sketches, it checks "
            "auc, average_precision and recall@fpr=X"
        )
    return found.value, (found.low, found.high)


def _check(
    model: str,
    baseline: str | None,
    figure: str,
    kind: str,
    value: float,
    bound: float | None,
    limit: float,
    roc: fastroc.Roc,
) -> Row:
    judged = [value] if bound is None else [value, bound]
    passed = all(x <= limit if kind == "maximum" else x >= limit for x in judged)  # never for NaN
    return {
        **{"slice": ALL, "model": model, "baseline": baseline, "figure": figure, "check": kind},
        **{"value": value, "low": None, "high": None, "bound": bound, "limit": limit},
        **{"p_adjusted": None, **from_summaries.sizes(roc), "passed": passed, "note": None},
    }
