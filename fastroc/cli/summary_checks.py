"""A gate's checks on saved summaries and sketches, whose rows are not at hand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

import fastroc
from fastroc.api.lookups import figure_named
from fastroc.cli.printing import from_summaries
from fastroc.cli.printing.slices import ALL
from fastroc.cli.slicing import is_same_figure
from fastroc.core.errors import InputError
from fastroc.core.pages import Extent, Row
from fastroc.execution.budget import Budget
from fastroc.results.gate.checks import DIGITS, Limits, require_reachable
from fastroc.results.gate.outcomes import OUTCOMES, Checked
from fastroc.results.gate.telling import Basis
from fastroc.results.gate.unscored import UNSCORED

Bounds = tuple[float, float] | None


def check_summaries(
    rocs: Mapping[str, fastroc.Roc],
    minimum: Limits,
    maximum: Limits,
    margins: Limits,
    baseline: str | None,
    confidence: float | None,
    max_unscored: float,
) -> tuple[fastroc.Verdict, list[Row]]:
    """The verdict, and rows as in `Evaluation.table`."""
    for keyword, limits in ("minimum", minimum), ("maximum", maximum), ("margin", margins):
        for figure, limit in limits.items():
            require_reachable(keyword, figure, limit, figure_named(figure).limits)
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
        if (share := roc.dropped / (roc.rows + roc.dropped)) > max_unscored:
            note = f"{roc.dropped:,} rows were dropped, and a summary does not say what they lacked"
            unscored = _check(model, None, UNSCORED, UNSCORED, share, None, max_unscored, roc)
            checks.append(unscored | {"passed": False, "outcome": "inconclusive", "note": note})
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
    outcomes = np.array([OUTCOMES.index(row["outcome"]) for row in checks])
    checked = Checked(from_summaries.arrow_table(checks), outcomes, np.zeros(len(checks)))

    def pieces(failures: bool, _: bool) -> Iterator[Checked]:
        yield checked.not_passed() if failures else checked

    exact = all(roc.exact for roc in rocs.values())
    basis = Basis(None, confidence, False, bool(maximum), exact)
    first = next(roc for model, roc in rocs.items() if model != baseline)
    extent = Extent(first.rows, first.dropped, first.filtered)
    return fastroc.Verdict(pieces, len(checks), Budget.of(None), basis, extent), values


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
    sign = -1 if kind == "maximum" else 1
    within = [sign * x >= sign * limit for x in (value, value if bound is None else bound)]
    outcome = "passed" if all(within) else "inconclusive" if within[0] else "failed"
    return {
        **{"slice": ALL, "model": model, "baseline": baseline, "figure": figure, "check": kind},
        **{"value": value, "low": None, "high": None, "bound": bound, "limit": limit},
        **{"p_adjusted": None, **from_summaries.sizes(roc), "passed": all(within), "note": None},
        **{"outcome": outcome, "test": None},
    }
