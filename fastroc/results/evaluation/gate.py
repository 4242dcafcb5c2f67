"""The release gate: is every figure within its limits, on all rows and in every slice?"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.result import Printout, Result, table_printout
from fastroc.core.tables import readable
from fastroc.core.types import Array
from fastroc.engine.slices.job import Findings
from fastroc.engine.slices.scoring import Sliced
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.figures.background import AgainstBackground
from fastroc.figures.registry import figure_named
from fastroc.inference.differences import Holm
from fastroc.inference.influence import Paired, Single
from fastroc.results.evaluation.tables import Notes, Plan, numbers, table_of, texts_at

SURELY = 0.05  # the chance that any slice of a model that is good enough fails
DIGITS = 15  # so that 0.7 - 0.8 meets a margin of 0.1


class _Check(NamedTuple):
    kind: str  # "minimum", "maximum" or "baseline"
    figure: int  # among the plan's names
    number: int  # of the model or, for "baseline", of the pair
    limit: float
    from_below: bool  # whether the limit is the least that passes


class _Judged(NamedTuple):
    """One check on some slices."""

    value: Array
    unsure: Single | Paired | None
    sides: list[list[int]]


@dataclass(frozen=True)
class _Rules:
    plan: Plan
    checks: Sequence[_Check]
    confidence: float | None
    min_rows: int

    def _measured(self, check: _Check, found: Findings) -> _Judged:
        plan, place = self.plan, self.plan.places[check.figure]
        if check.kind != "baseline":
            models = [check.number]
            return _Judged(
                found.values[:, place][:, models], plan.single(found, place, models), [models]
            )
        sides = [[model] for model in plan.pairs[check.number]]
        one, other = (found.values[:, place][:, side] for side in sides)
        test, nearer_1 = (
            plan.paired(found, place, slice(check.number, check.number + 1)),
            plan.figures[place].better == "nearer 1",
        )
        gap = np.abs(one - 1) - np.abs(other - 1) if nearer_1 else one - other
        if test is not None and nearer_1 and found.variance is not None:
            # On opposite sides of 1, the distances differ by the sum of the two values.
            own = sum(found.variance[:, place, side, 0] for side in sides)
            total = np.where(
                (one > 1) == (other > 1), test.variance.total, 2 * own - test.variance.total
            )
            test = test._replace(difference=gap, variance=test.variance._replace(total=total))
        return _Judged(np.round(gap, DIGITS), test, sides)

    def _chance(self, check: _Check, judged: _Judged, found: Findings) -> Array:
        if judged.unsure is None:
            return np.full(judged.value.shape, np.nan)
        # Far in the tail, the fourth powers that a sample shows are too few: halve the freedom.
        variance = judged.unsure.variance._replace(fourths=2 * judged.unsure.variance.fourths)
        chance = judged.unsure._replace(variance=variance).chance_if_at(
            check.limit, check.from_below
        )
        return np.where(found.rows[:, None] >= self.min_rows, chance, np.nan)

    def chances(self, found: Findings) -> Array:
        """The one-sided p-values of the slices that can be judged."""
        with np.errstate(all="ignore"):
            each = np.hstack(
                [self._chance(c, self._measured(c, found), found) for c in self.checks]
            )
        return np.asarray(each[each == each])

    def table(
        self, slicing: Sequence[int], holm: Holm | None, failures: bool, found: Findings
    ) -> tuple[pa.Table, Array]:
        """The rows of the checks, or of those that failed; and what to sort them by."""
        from fastroc.core.arrays import from_numpy

        plan, shape = self.plan, (len(found.rows), len(self.checks), 1)
        columns, notes = np.full((7, *shape), np.nan), Notes(shape)
        with np.errstate(all="ignore"):
            for c, check in enumerate(self.checks):
                judged = self._measured(check, found)
                columns[:, :, c] = self._outcome(check, judged, found, bool(slicing), holm)
                small = found.rows[:, None] < (self.min_rows if slicing else 0)
                notes.add(np.s_[:, c], small, f"not judged: fewer than {self.min_rows:,} rows")
                plan.explain(
                    notes,
                    np.s_[:, c],
                    found,
                    plan.places[check.figure],
                    judged.sides,
                    judged.unsure,
                )
        value, low, high, bound, p_adjusted, passed, excess = columns.reshape(7, -1)
        rows, number = np.indices(shape[:2]).reshape(2, -1)
        pairs = [
            plan.pairs[c.number] if c.kind == "baseline" else (c.number, -1) for c in self.checks
        ]
        model, baseline = (texts_at(plan.models, side.take(number)) for side in np.array(pairs).T)
        table = table_of(
            {
                **plan.leading(slicing, found, rows),
                "model": model,
                "baseline": baseline,
                "figure": texts_at([plan.names[c.figure] for c in self.checks], number),
                "check": texts_at([c.kind for c in self.checks], number),
                "value": numbers(value),
                "low": numbers(low),
                "high": numbers(high),
                "bound": numbers(bound),
                "limit": numbers(np.array([c.limit for c in self.checks]).take(number)),
                "p_adjusted": numbers(p_adjusted),
                **plan.sizes(found, rows),
                "passed": from_numpy(passed == 1, passed == passed),
                "note": notes.column(),
            }
        )
        # Failures come first, the worst of them first; then what passed; then the rest.
        rank = np.stack(
            [
                np.nan_to_num(passed, nan=2),
                np.where(passed == 0, np.nan_to_num(-excess, nan=np.inf), 0),
            ]
        )
        return (
            (table.filter(from_numpy(passed == 0)), rank[:, passed == 0])
            if failures
            else (table, rank)
        )

    def _outcome(
        self, check: _Check, judged: _Judged, found: Findings, is_slice: bool, holm: Holm | None
    ) -> list[Array]:
        value, unsure, _ = judged
        sign, unknown = 1 if check.from_below else -1, np.full(value.shape, np.nan)
        low = high = bound = p_adjusted = unknown
        if unsure is not None and self.plan.level is not None:
            low, high = unsure.bounds(self.plan.level)
        passed = np.where(value == value, sign * value >= sign * check.limit, np.nan)
        if self.confidence is not None:
            level = 2 * self.confidence - 1
            if isinstance(unsure, Paired):
                bound = unsure.bounds(level, cautious=True)[not check.from_below]
            elif unsure is not None:
                bound = unsure.bounds(level)[not check.from_below]
            passed = (passed == 1) & (sign * bound >= sign * check.limit)
        elif is_slice and holm is not None:
            p_adjusted = holm.adjusted(self._chance(check, judged, found))
            # An infinite loss has no interval, and needs none.
            passed = np.where(
                p_adjusted == p_adjusted,
                (passed == 1) | (p_adjusted > SURELY),
                np.where(np.isinf(value) & (passed == 0), 0, np.nan),
            )
        if is_slice:
            passed = np.where(found.rows[:, None] < self.min_rows, np.nan, passed)
        elif isinstance(self.plan.figure_at(self.plan.places[check.figure]), AgainstBackground):
            passed = unknown  # all rows have no background
        return [value, low, high, bound, p_adjusted, passed, sign * (check.limit - value)]


@documented
class Verdict(Result):
    """What `Evaluation.gate` found. It is true if the gate passed.

    Attributes
    ----------
    passed
        Whether no check failed.
    failures
        The rows of `table` that failed.

    Examples
    --------
    >>> result = fastroc.evaluate("label", "new", data=frame, each="country")
    >>> verdict = result.gate(minimum={"auc": 0.5})
    >>> verdict.passed, verdict.failures.num_rows
    (True, 0)
    """

    def __init__(
        self,
        tables: Callable[[bool, bool], Iterator[tuple[pa.Table, Array]]],
        checks: int,
        budget: Budget,
    ) -> None:
        self._tables, self._checks, self._budget = tables, checks, budget
        self.failures = self._sorted(True, "Failed checks")
        self.passed: bool = self.failures.num_rows == 0

    def _sorted(self, failures: bool, title: str) -> pa.Table:
        from fastroc.core.arrays import from_numpy

        tables, ranks = zip(*self._tables(failures, not failures), strict=True)
        order = np.lexsort(np.hstack(ranks)[::-1])
        return readable(pa.concat_tables(tables).take(from_numpy(order)), title)

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each check: the failures, worst first; those that passed; those not judged."""
        self._budget.require(
            self._checks * costs.VERDICT_ROW,
            f"a table of {self._checks:,} checks",
            ", or look at its failures",
        )
        return self._sorted(False, "Checks")

    def iter_tables(self) -> Iterator[pa.Table]:
        """Return every row of `table` once: whole if that fits in memory, else in unsorted pieces.

        Examples
        --------
        >>> verdict = fastroc.evaluate("label", "new", data=frame).gate(minimum={"auc": 0.5})
        >>> [piece.num_rows for piece in verdict.iter_tables()]
        [1]
        """
        if self._checks * costs.VERDICT_ROW <= self._budget.room:
            return iter([self.table])
        return (table for table, _ in self._tables(False, False))

    def __bool__(self) -> bool:
        return self.passed

    def to_arrow(self) -> pa.Table:
        """Return `table`.

        Examples
        --------
        >>> result = fastroc.evaluate("label", "new", data=frame)
        >>> result.gate(minimum={"auc": 0.5}).to_arrow().num_rows
        1
        """
        return self.table

    def _printout(self) -> Printout:
        unjudged = sum(table["passed"].null_count for table in self.iter_tables())
        if self.passed:
            counts = [
                ["checks", "failed", "not judged"],
                [f"{self._checks:,}", "0", f"{unjudged:,}"],
            ]
            return Printout("The gate passed.", counts, left=0)
        shown = [
            "slice",
            "model",
            "figure",
            "check",
            "value",
            "low",
            "high",
            "limit",
            "rows",
            "note",
        ]
        caption = f"The gate failed {self.failures.num_rows:,} of {self._checks:,} checks."
        caption += f" {unjudged:,} could not be judged." if unjudged else ""
        return table_printout(caption, self.failures.select(shown))


def _limits(plan: Plan, keyword: str, given: Mapping[str, float] | None) -> dict[int, float]:
    if not isinstance(given, Mapping | None):
        raise InputError(Option(keyword), " must give a number for each figure, as in {'auc': 0.8}")
    limits: dict[int, float] = {}
    for name, limit in (given or {}).items():
        if not isinstance(limit, Real) or math.isnan(limit):
            raise InputError(Option(keyword), f" has {limit!r} for {name!r}, which is not a number")
        if name in plan.names:
            limits[plan.names.index(name)] = float(limit)
            continue
        same = [
            f for f, place in enumerate(plan.places) if plan.figure_at(place) == figure_named(name)
        ]
        if not same:
            raise InputError(
                f"{name!r} was not evaluated, only {', '.join(plan.names)}: add it to ",
                Option("figures"),
            )
        limits[same[0]] = float(limit)
    return limits


def _checks(
    plan: Plan,
    baseline: int | None,
    minimum: Mapping[str, float] | None,
    maximum: Mapping[str, float] | None,
    margin: float | Mapping[str, float],
) -> list[_Check]:
    models = [model for model in range(len(plan.models)) if model != baseline]
    checks = [
        _Check(kind, figure, model, limit, kind == "minimum")
        for kind, given in (("minimum", minimum), ("maximum", maximum))
        for figure, limit in _limits(plan, kind, given).items()
        for model in models
    ]
    better = [own.better if (own := plan.figure_at(place)) else "neither" for place in plan.places]
    if not isinstance(margin, Mapping):
        margin = {
            name: margin for name, way in zip(plan.names, better, strict=True) if way != "neither"
        }
    margins = _limits(plan, "margin", margin)
    if baseline is None and any(margins.values()):
        raise InputError(Option("margin"), " needs an evaluation with a ", Option("baseline"))
    for figure, size in margins.items() if baseline is not None else ():
        if better[figure] == "neither":
            raise InputError(
                f"{plan.names[figure]} is neither better higher nor lower, so it has no margin: "
                "give it limits"
            )
        higher = better[figure] == "higher"
        checks += [
            _Check("baseline", figure, pair, 0 - size if higher else size, higher)
            for pair in range(len(plan.pairs))
        ]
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


def judge(
    plan: Plan,
    sliced: Sequence[Sliced],
    budget: Budget,
    baseline: int | None,
    minimum: Mapping[str, float] | None,
    maximum: Mapping[str, float] | None,
    margin: float | Mapping[str, float],
    confidence: float | None,
    min_rows: int,
) -> Verdict:
    rules = _Rules(plan, _checks(plan, baseline, minimum, maximum, margin), confidence, min_rows)
    if plan.level is None and (confidence is not None or len(sliced) > 1):
        raise InputError(
            "slices and ",
            Option("confidence"),
            " are judged by their uncertainty: evaluate with a ",
            Option("level"),
        )
    (overall,) = sliced[0].hold()
    for row in rules.table((), None, False, overall)[0].to_pylist():
        unknown = row["value"] is None or (
            confidence is not None and row["bound"] is None and math.isfinite(row["value"])
        )
        if unknown and not isinstance(
            plan.figure_at(plan.places[plan.names.index(row["figure"])]), AgainstBackground
        ):
            raise InputError(
                f"the {row['figure']} of {row['model']!r} cannot be judged on all rows "
                f"({row['note']})"
            )
    holm = None
    if confidence is None:
        holm = Holm(
            np.concatenate(
                [np.zeros(0), *(p for each in sliced[1:] for p in each.map(rules.chances))]
            )
        )

    def tables(failures: bool, by_key: bool) -> Iterator[tuple[pa.Table, Array]]:
        for each in sliced:
            make = functools.partial(rules.table, each.keys, holm, failures)
            yield from (
                [make(plan.in_key_order(each.keys, each.pieces()))] if by_key else each.map(make)
            )

    return Verdict(tables, len(rules.checks) * sum(each.count for each in sliced), budget)
