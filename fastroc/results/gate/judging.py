"""The gate's rules: from the evidence on each check to its outcome."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.pages import Extent
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.execution.budget import Budget
from fastroc.figures.background import AgainstBackground
from fastroc.inference.holm import Holm
from fastroc.inference.intervals import Paired
from fastroc.results.evaluation.columns import Place, Texts, numbers, texts_at
from fastroc.results.evaluation.sections import Section
from fastroc.results.evaluation.tables import Plan
from fastroc.results.gate import unscored
from fastroc.results.gate.checks import Check
from fastroc.results.gate.evidence import Evidence
from fastroc.results.gate.outcomes import (
    FAILED,
    INCONCLUSIVE,
    NOT_JUDGED,
    NUMBERS,
    PASSED,
    SURELY,
    Checked,
)
from fastroc.results.gate.telling import Basis
from fastroc.results.gate.verdict import Verdict

_ONLY_ROWS_TELL = "worse by more than the margin, and it takes the rows to tell how surely"


class Rules(NamedTuple):
    confidence: float | None
    min_rows: int
    max_unscored: float


class Searched(NamedTuple):
    """What a search for slices adds to a verdict."""

    failures: Sequence[Checked]
    scope: Sequence[str]  # in sentences


def verdict_on(
    plan: Plan,
    sections: Sequence[Section],
    checks: Sequence[Check],
    rules: Rules,
    budget: Budget,
    extent: Extent,
    searched: Searched | None = None,
) -> Verdict:
    """`plan` has the figures of all sections. The checks of all their slices are one family."""
    is_sliced = len(sections[0].sliced) > 1 or len(sections[-1].plan.targets) > 1
    if plan.level is None and (rules.confidence is not None or is_sliced):
        raise InputError(
            "slices, classes, tasks and ",
            Option("confidence"),
            " are judged by their uncertainty: evaluate with a ",
            Option("level"),
        )
    judges = (Judge(each.plan, _checks_on(each.plan, plan, checks), *rules) for each in sections)
    cases = [(judge, each) for judge, each in zip(judges, sections, strict=True) if judge.checks]
    p_values = np.hstack([judge.p_values_in(section) for judge, section in cases])
    families = [Holm(each[each == each]) for each in p_values]
    first, overall = cases[0][0], cases[0][1].overall
    further = (
        _unscored_in(first, [cases[0][1], sections[-1]]) if overall.unscored is not None else []
    )
    further += searched.failures if searched else ()

    def pieces(failures: bool, by_key: bool) -> Iterator[Checked]:
        yield from further
        for judge, section in cases:
            yield from judge.checked_in(section, families, failures, by_key)

    count = sum(len(judge.checks) * section.count for judge, section in cases)
    basis = Basis(
        plan.level,
        rules.confidence,
        is_sliced or bool(searched),
        bool(plan.targets),
        not all(check.from_below for check in checks),
        overall.doubt is None or not overall.doubt.any(),
        {name: plan.better[plan.place_of(name)] for name in plan.names},
        searched.scope if searched else (),
    )
    return Verdict(pieces, count + sum(len(each.table) for each in further), budget, basis, extent)


def _unscored_in(judge: Judge, sections: Sequence[Section]) -> list[Checked]:
    """Of the first section that has any. The last has the single classes, if there are classes."""
    first, last = sections
    found = list(judge.unscored_in(first))
    if found or not last.plan.targets:
        return found
    lacking = last.overall.unscored
    if (
        len(last.plan.targets) == 1
        and judge.max_unscored < 1
        and lacking is not None
        and lacking[..., [check.model for check in judge.checks]].any()
    ):
        raise InputError(
            "some rows have no score, and it takes a figure of each class to tell whether a whole "
            "class is among them: add one, such as f1"
        )
    return list(dataclasses.replace(judge, plan=last.plan).unscored_in(last))


def _checks_on(own: Plan, whole: Plan, checks: Sequence[Check]) -> list[Check]:
    named = ((whole.names[check.figure], check) for check in checks)
    return [
        check._replace(figure=own.names.index(name)) for name, check in named if name in own.names
    ]


@dataclasses.dataclass(frozen=True)
class Judge:
    """Of one section. It holds no findings, so that it can travel to where they are."""

    plan: Plan
    checks: Sequence[Check]
    confidence: float | None
    min_rows: int
    max_unscored: float

    def _are_slices(self, slicing: Sequence[int]) -> bool:
        """A single class or task is judged as a slice is, on all rows too."""
        return bool(slicing) or len(self.plan.targets) > 1

    def p_values_in(self, section: Section) -> Array:
        """The two rows of `_p_values`, over all slices. It refuses what cannot be judged."""
        for sliced in () if self.plan.has_rows else section.sliced:
            for found in sliced.hold():
                self._require_same_rows(found)
        tested = functools.partial(self._p_values, section.overall)
        pieces = (p for s in section.sliced if self._are_slices(s.keys) for p in s.map(tested))
        p_values = np.concatenate([np.zeros((2, 0, len(self.checks))), *pieces], axis=1)
        if not self._are_slices(()):
            self._require_judged(section.overall, p_values[0])
        return p_values.reshape(2, -1)

    def checked_in(
        self, section: Section, families: Sequence[Holm], failures: bool, by_key: bool
    ) -> Iterator[Checked]:
        for number, sliced in enumerate(section.sliced):
            make = functools.partial(
                self._checked, sliced.keys, section.overall, families, failures
            )
            yield from [make(section.in_key_order(number))] if by_key else sliced.map(make)

    def _require_same_rows(self, found: Findings) -> None:
        for check in self.checks:
            pair = check.model, check.baseline
            is_unlike = pair in self.plan.unlike_pairs
            if found.own_sizes is not None and check.kind == "baseline":
                own, other = (found.own_sizes[:, model] for model in pair)
                is_unlike |= (own[:, 0] != other[:, 0]).any() or not np.allclose(
                    own, other, 1e-12, 0
                )
            if is_unlike:
                raise InputError(
                    f"the summaries of {' and '.join(self.plan.models[m] for m in pair)} are of "
                    "different rows: if they have keys, choose the slices that both have with ",
                    Option("where"),
                )

    def unscored_in(self, section: Section) -> Iterator[Checked]:
        candidates = [check.model for check in self.checks]
        rule = functools.partial(
            unscored.failures,
            self.plan,
            candidates,
            self.max_unscored,
            self.min_rows,
            section.count,
        )
        for each in section.sliced:
            found = each.map(functools.partial(rule, each.keys), unlisted=True)
            yield from (piece for piece in found if len(piece.table))

    def _require_judged(self, overall: Findings, p_values: Array) -> None:
        """`p_values` has a row for each slice, and a column for each check."""
        rows = self._checked((), overall, [], False, overall).table.to_pylist()
        for check, row, own in zip(self.checks, rows, p_values.T, strict=True):
            name = f"the {row['figure']} of {row['model']!r}"
            if isinstance(self.plan.figure_at(self.plan.places[check.figure]), AgainstBackground):
                if np.isnan(own).all():
                    raise InputError(
                        f"{name} sets a slice against the other rows, and no slice can be judged: "
                        "give ",
                        Option("each"),
                        " a key whose slices have enough rows",
                    )
            elif row["outcome"] is None:
                raise InputError(f"{name} cannot be judged on all rows ({row['note']})")

    def _p_values(self, overall: Findings, found: Findings) -> Array:
        """Two tables with a row for each slice and a column for each check: see `Evidence`."""
        with np.errstate(all="ignore"):
            each = [Evidence(self.plan, check, found, overall) for check in self.checks]
            p_values = np.concatenate(
                [(own.p_value, own.p_value_by_rows()) for own in each], axis=2
            )
        return np.where(found.rows[:, None] >= self.min_rows, p_values, np.nan)

    def _checked(
        self,
        slicing: Sequence[int],
        overall: Findings,
        families: Sequence[Holm],
        failures: bool,
        found: Findings,
    ) -> Checked:
        """The rows of all checks on these slices, or of those that did not pass."""
        plan, checks, shape = self.plan, self.checks, (len(found.rows), len(self.checks), 1)
        columns, outcomes = np.full((len(NUMBERS) + 1, *shape), np.nan), np.empty(shape, np.int64)
        notes, tests = Texts(shape), Texts(shape)
        with np.errstate(all="ignore"):
            for c, check in enumerate(checks):
                evidence, at = Evidence(plan, check, found, overall), np.s_[:, c]
                ruling = _Ruling(self, evidence, notes, at)
                outcomes[at] = (
                    ruling.on_slices(*families)
                    if self._are_slices(slicing)
                    else ruling.on_all_rows()
                )
                columns[:, :, c] = np.broadcast_arrays(*ruling.numbers(), evidence.excess)
                plan.explain(notes, at, found, evidence.place, check.sides, evidence.unsure)
                if isinstance(evidence.unsure, Paired):
                    plan.name_tests(tests, at, evidence.unsure)
        slices, number = np.indices(shape[:2]).reshape(2, -1)
        models = np.take([check.model for check in checks], number)
        named = {
            "model": texts_at(plan.models, models),
            "baseline": texts_at(plan.models, np.take([c.baseline for c in checks], number)),
            "figure": texts_at([plan.names[c.figure] for c in checks], number),
            "check": texts_at([c.kind for c in checks], number),
            **dict(zip(NUMBERS, map(numbers, columns), strict=False)),
            "note": notes.column(),
            "test": tests.column(),
        }
        checked = Checked.of(
            plan, slicing, found, slices, models, named, outcomes.ravel(), columns[-1].ravel()
        )
        return checked.not_passed() if failures else checked


class _Ruling:
    """One check on some slices. It adds a note wherever the outcome needs one."""

    def __init__(self, judge: Judge, evidence: Evidence, notes: Texts, at: Place) -> None:
        self.judge, self.evidence, self.notes, self.at = judge, evidence, notes, at
        self.low, self.high = evidence.bounds(judge.plan.level)
        self.far = int(not evidence.check.from_below)  # the end of an interval that is worse
        self.bound = evidence.bounds(judge.confidence and 2 * judge.confidence - 1)[self.far]
        self.p_adjusted: Array | float = np.nan

    def numbers(self) -> tuple[Array | float, ...]:
        """Those of `NUMBERS`."""
        value, limit = self.evidence.value, self.evidence.check.limit
        return value, self.low, self.high, self.bound, limit, self.p_adjusted

    def on_all_rows(self) -> Array:
        """They are judged by their figure as it is."""
        evidence, ends = self.evidence, (self.low, self.high)
        is_past = evidence.excess > 0
        outcome = np.select(
            [evidence.is_broken | is_past, evidence.is_within(evidence.value)],
            [FAILED, PASSED],
            NOT_JUDGED,
        )
        in_noise = is_past & evidence.is_paired & evidence.is_within(ends[1 - self.far])
        far = ends[self.far] if self.judge.confidence is None else self.bound
        self._note(in_noise & (not self.judge.plan.has_rows), _ONLY_ROWS_TELL)
        self._suggest_margin(in_noise, "worse, but within noise", far)
        outcome[in_noise] = INCONCLUSIVE
        blind = evidence.is_paired & np.isinf(evidence.value) & (outcome == PASSED)
        self._note(blind, "the baseline's is infinite, so any candidate would pass")
        outcome[blind] = INCONCLUSIVE
        self._allow_for_summaries(outcome)
        if self.judge.confidence is None:
            return outcome
        has_no_bound = np.isfinite(evidence.value) & np.isnan(self.bound)
        return np.where(has_no_bound, NOT_JUDGED, self._if_shown(outcome, outcome == PASSED))

    def _allow_for_summaries(self, outcome: Array) -> None:
        """A sketch's figure decides nothing while the limit lies within its bounds."""
        evidence, ends = self.evidence, self.evidence.exact_ends
        is_open = evidence.is_within(ends[1 - self.far]) & ~evidence.is_within(ends[self.far])
        self._note(is_open, "the limit lies within the bounds of this approximate figure")
        outcome[is_open] = INCONCLUSIVE
        if self.judge.confidence is None:
            self.bound = np.where(ends[0] < ends[1], ends[self.far], np.nan)

    def on_slices(self, family: Holm, by_rows: Holm) -> Array:
        """A slice fails only if it is surely past its limit."""
        evidence, found, judge = self.evidence, self.evidence.found, self.judge
        small = found.rows[:, None] < judge.min_rows
        self._note(small, f"not judged: fewer than {judge.min_rows:,} rows")
        self.p_adjusted = np.where(small, np.nan, family.adjusted(evidence.p_value))
        is_bad, is_tested = evidence.is_broken | (evidence.excess > 0), self.p_adjusted >= 0
        outcome = np.select(
            [is_bad & (self.p_adjusted <= SURELY), is_tested & ~evidence.is_broken],
            [FAILED, PASSED],
            NOT_JUDGED,
        )
        undecided = is_bad & (outcome != FAILED) & ~small
        if evidence.figure is None:
            self._note(
                undecided, "past its limit, but a function has no interval to tell how surely"
            )
            outcome[undecided] = INCONCLUSIVE
        elif evidence.is_paired and not judge.plan.has_rows:
            self._note(undecided & is_tested, _ONLY_ROWS_TELL)
            outcome[undecided & is_tested] = INCONCLUSIVE
        elif found.cluster_share is not None and undecided.any():
            saved = undecided & (by_rows.adjusted(evidence.p_value_by_rows()) <= SURELY)
            saved &= found.cluster_share[:, None] > 0
            self._name_clusters(saved)
            outcome[saved] = INCONCLUSIVE
        if judge.confidence is not None:
            outcome = self._if_shown(outcome, (outcome >= PASSED) & ~small)
        return outcome

    def _if_shown(self, outcome: Array, open_to_doubt: Array) -> Array:
        """With `confidence`, what the one-sided bound does not show is inconclusive."""
        not_shown = open_to_doubt & ~self.evidence.is_within(self.bound)
        self._suggest_margin(not_shown & self.evidence.is_paired, "not shown", self.bound)
        return np.where(not_shown, INCONCLUSIVE, outcome)

    def _note(self, applies: Array, text: str) -> None:
        self.notes.add(self.at, applies, text)

    def _suggest_margin(self, applies: Array, finding: str, bounds: Array) -> None:
        applies = applies & np.isfinite(bounds)
        upward = Context(prec=2, rounding=ROUND_CEILING)
        margins = (upward.create_decimal(abs(bound)) for bound in bounds[applies].tolist())
        texts = (f"{finding}: these rows can show a margin of {margin:f}" for margin in margins)
        self.notes.add_each(self.at, applies, texts)

    def _name_clusters(self, saved: Array) -> None:
        if not saved.any():
            return
        own = self.evidence.found.take(np.flatnonzero(saved))
        assert own.cluster_share is not None
        texts = (
            f"this would fail on independent rows, but the cluster {name!r} holds {share:.0%} of "
            "the slice or of a class in it: if its rows are independent, give each an id of its own"
            for name, share in zip(
                self.judge.plan.cluster_names(own), own.cluster_share, strict=True
            )
        )
        self.notes.add_each(self.at, saved, texts)
