"""From a gate's limits and margins to its checks. What no check would judge is refused."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

from fastroc.core.errors import InputError, Option
from fastroc.figures.registry import figure_named
from fastroc.results.evaluation.tables import Plan

MAX_UNSCORED = 0.01
DIGITS = 15  # of a difference, so that 0.7 - 0.8 meets a margin of 0.1

Limits = Mapping[str, float]


class Check(NamedTuple):
    kind: str  # "minimum", "maximum" or "baseline"
    figure: int  # among the plan's names
    model: int
    limit: float
    from_below: bool  # whether the limit is the least that passes
    baseline: int = -1

    @property
    def sides(self) -> list[list[int]]:
        return [[self.model], [self.baseline]] if self.kind == "baseline" else [[self.model]]


def checks_of(
    plan: Plan,
    baseline: int | None,
    minimum: Limits | None,
    maximum: Limits | None,
    margin: float | Limits,
) -> list[Check]:
    models = [model for model in range(len(plan.models)) if model != baseline]
    checks = [
        Check(kind, figure, model, limit, kind == "minimum")
        for kind, given in (("minimum", minimum), ("maximum", maximum))
        for figure, limit in by_figure(plan, kind, given).items()
        for model in models
    ]
    if not isinstance(margin, Mapping):
        # A figure with no direction can do without the margin only if it has a limit.
        limited = {check.figure for check in checks}
        compared = [
            name
            for figure, name in enumerate(plan.names)
            if figure not in limited or _better(plan, figure) != "neither"
        ]
        margin = dict.fromkeys(compared or (plan.names if margin else []), margin)
    margins = by_figure(plan, "margin", margin)
    if baseline is not None:
        for figure, size in margins.items():
            _require_comparable(plan, figure)
            higher = _better(plan, figure) == "higher"
            limit = 0 - size if higher else size
            checks += [Check("baseline", figure, m, limit, higher, baseline) for m in models]
    elif any(margins.values()):
        raise InputError(Option("margin"), " needs an evaluation with a ", Option("baseline"))
    if not checks:
        raise InputError(
            "there is nothing to check: give ",
            Option("minimum"),
            " or ",
            Option("maximum"),
            ", or evaluate with a ",
            Option("baseline"),
        )
    return checks


def _better(plan: Plan, figure: int) -> str:
    return plan.better[plan.places[figure]]


def _require_comparable(plan: Plan, figure: int) -> None:
    name = plan.names[figure]
    if _better(plan, figure) == "neither":
        raise InputError(
            f"{name} is not known to be better higher or lower, so it has no margin and no check "
            "would judge it: give it a ",
            Option("minimum"),
            " or a ",
            Option("maximum"),
            ", or name the figures to compare, as in ",
            Option("margin", {"auc": 0.01}),
        )
    if not plan.pairs:
        raise InputError(
            f"{name} cannot be compared with the baseline's: evaluate without ",
            Option("differences", False),
        )


def by_figure(plan: Plan, keyword: str, given: Limits | None) -> dict[int, float]:
    if not isinstance(given, Mapping | None):
        raise InputError(Option(keyword), " must give a number for each figure, as in {'auc': 0.8}")
    limits: dict[int, float] = {}
    for name, limit in (given or {}).items():
        if not isinstance(limit, Real) or math.isnan(limit):
            raise InputError(Option(keyword), f" has {limit!r} for {name!r}, which is not a number")
        if (figure := _number_of(plan, name)) in limits:
            raise InputError(Option(keyword), f" names {plan.names[figure]} twice: give it once")
        limits[figure] = float(limit)
        if own := plan.figure_at(plan.places[figure]):
            _require_reachable(keyword, name, limits[figure], own.limits)
    return limits


def _require_reachable(keyword: str, name: str, limit: float, limits: tuple[float, float]) -> None:
    """Refuse a limit that no value could break, such as 5 for an FPR of 5%."""
    least, most = limits
    slack = {"minimum": least - limit, "maximum": limit - most, "margin": limit - (most - least)}
    if slack[keyword] > 0:
        raise InputError(
            Option(keyword),
            f" is {limit:g} for {name}, which lies between {least:g} and {most:g}, so the check "
            "could never fail: give a number on that scale",
        )


def _number_of(plan: Plan, name: str) -> int:
    """A figure's place among the plan's names, by any of its spellings."""
    if name in plan.names:
        return plan.names.index(name)
    for figure, place in enumerate(plan.places):
        if plan.figure_at(place) and figure_named(plan.names[figure]) == figure_named(name):
            return figure
    raise InputError(
        f"{name!r} was not evaluated, only {', '.join(plan.names)}: add it to ", Option("figures")
    )
