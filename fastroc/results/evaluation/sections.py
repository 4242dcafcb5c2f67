"""An evaluation's findings come in sections, each with a plan of its own.

One binary label has one section. Many classes or tasks have one for each average, one for the
figures of all classes, and last one for the single targets, whose slices count once for each.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.scoring import Sliced
from fastroc.engine.targets.together import EACH, Found
from fastroc.execution.budget import Budget
from fastroc.figures.all_classes import OfAllClasses
from fastroc.figures.averages import ALL_CLASSES, Averaged
from fastroc.inference.holm import Holm
from fastroc.results.evaluation import ranking
from fastroc.results.evaluation.columns import numbers
from fastroc.results.evaluation.ranking import Contest
from fastroc.results.evaluation.tables import Plan

# Makes the rows of a table from a slicing's keys and some of its findings. It can be pickled.
Maker: TypeAlias = Callable[[Sequence[int], Findings], "pa.Table"]

_NAMED_TARGETS = 8


@dataclass
class Section:
    plan: Plan
    sliced: Sequence[Sliced]  # all rows first

    @property
    def count(self) -> int:
        return sum(each.count for each in self.sliced)

    @property
    def overall(self) -> Findings:
        (found,) = self.sliced[0].hold()
        return found

    def in_key_order(self, slicing: int) -> Findings:
        own = self.sliced[slicing]
        return self.plan.in_key_order(own.keys, own.pieces())

    def values(self) -> Maker:
        return self.plan.table

    def differences(self) -> Maker:
        return functools.partial(_differences, self.plan, self._families)

    def marked_values(self) -> Maker:
        """With a column of `ranking.marks`."""
        return functools.partial(_marked, self.plan, list(map(self.contests, self.plan.names)))

    def overall_differences(self) -> pa.Table:
        return self.plan.differences((), self._family(self.sliced[:1]), self.overall)

    @functools.cached_property
    def _families(self) -> list[list[Holm]]:
        """Holm's adjustment is over each figure's slices, with "all" apart."""
        return [self._family(self.sliced[:1]), self._family(self.sliced[1:])]

    def _family(self, slicings: Sequence[Sliced]) -> list[Holm]:
        if not self.plan.pairs:
            return []
        pieces = [piece for each in slicings for piece in each.map(self.plan.p_values)]
        return [Holm(np.concatenate(each)) for each in zip(*pieces, strict=True)]

    def contests(self, figure: str) -> tuple[Contest, Contest]:
        """The tests of one figure: on all rows, and in the slices."""
        place = self.plan.place_of(figure)
        contest = Contest(self.plan, place, self.plan.better[place])
        return contest.over(self.sliced[:1]), contest.over(self.sliced[1:])

    def first_slices(self, count: int) -> pa.Table:
        """The start of the table of values, without making the rest."""
        tables = []
        for each in self.sliced:
            if count > 0:
                firsts = (self._first_of(each, iter([piece]), count) for piece in each.pieces())
                tables.append(self.plan.table(each.keys, self._first_of(each, firsts, count)))
            count -= each.count
        return pa.concat_tables(tables)

    def _first_of(self, sliced: Sliced, pieces: Iterator[Findings], count: int) -> Findings:
        found = self.plan.in_key_order(sliced.keys, pieces)
        return found.take(np.arange(min(count, len(found.rows))))

    def of_target(self, target: int, budget: Budget) -> Section:
        if len(self.plan.targets) < 2:
            return self

        def own(sliced: Sliced) -> Sliced:
            pieces = (f.take(np.flatnonzero(f.target == target)) for f in sliced.hold())
            return Sliced(
                sliced.keys, sliced.key_types, budget, [f._replace(target=None) for f in pieces]
            )

        plan = dataclasses.replace(self.plan, targets=self.plan.targets[target : target + 1])
        return Section(plan, list(map(own, self.sliced)))


def _differences(
    plan: Plan, families: list[list[Holm]], slicing: Sequence[int], found: Findings
) -> pa.Table:
    return plan.differences(slicing, families[bool(slicing)], found)


def _marked(
    plan: Plan, contests: Sequence[Sequence[Contest]], slicing: Sequence[int], found: Findings
) -> pa.Table:
    marks = np.stack([ranking.marks(each[bool(slicing)], found) for each in contests], axis=-1)
    return plan.table(slicing, found).append_column("", numbers(marks))


def sections_of(
    plan: Plan, slicings: Sequence[tuple[int, ...]], found: Sequence[Found], budget: Budget
) -> list[Section]:
    """From what `score_targets` found. `plan` has all the figures and the single targets."""
    of_all = [p for p, figure in enumerate(plan.figures) if isinstance(figure, OfAllClasses)]
    single = plan.of_figures([p for p in range(len(plan.names)) if p not in of_all])
    mean = dataclasses.replace(single, figures=tuple(map(Averaged, single.figures)))
    plans = dict.fromkeys(found[0].keys(), mean) | {ALL_CLASSES: plan.of_figures(of_all)}
    sections = []
    for name in sorted(found[0], key=lambda name: (name == EACH, name == ALL_CLASSES)):
        own = single if name == EACH else dataclasses.replace(plans[name], targets=(name,))
        sliced = [
            Sliced(keys, [plan.keys[key].type for key in keys], budget, [each[name]])
            for keys, each in zip([(), *slicings], found, strict=True)
        ]
        sections.append(Section(own, sliced))
    return sections


def whole_table(sections: Sequence[Section], maker: Callable[[Section], Maker]) -> pa.Table:
    """Each slicing by its keys, and within a slice one section after the other."""
    makers, tables = list(map(maker, sections)), []
    for number, sliced in enumerate(sections[0].sliced):
        pairs = zip(makers, sections, strict=True)
        each = [make(sliced.keys, section.in_key_order(number)) for make, section in pairs]
        table = pa.concat_tables(each)
        if len(each) > 1:
            slices = [np.arange(sliced.count).repeat(len(own) // sliced.count) for own in each]
            table = table.take(numbers(np.concatenate(slices).argsort(kind="stable")))
        tables.append(table)
    return pa.concat_tables(tables)


def in_pieces(sections: Sequence[Section], maker: Callable[[Section], Maker]) -> Iterator[pa.Table]:
    """The same rows, with those of "all" first."""
    makers = list(map(maker, sections))
    for slicing in zip(*(section.sliced for section in sections), strict=True):
        for make, sliced in zip(makers, slicing, strict=True):
            yield from sliced.map(functools.partial(make, sliced.keys))


def chosen(sections: Sequence[Section], figure: str, target: object, budget: Budget) -> Section:
    """A figure's findings for one target. By default, that is the first that has the figure."""
    having = [section for section in sections if figure in section.plan.names]
    if target is None:
        return having[0]
    for section in having:
        if str(target) in section.plan.targets:
            return section.of_target(section.plan.targets.index(str(target)), budget)
    known = [repr(name) for section in having for name in section.plan.targets]
    if not known:
        raise InputError(Option("target"), " is for an evaluation of many classes or tasks")
    listed = ", ".join(known[:_NAMED_TARGETS]) + ", ..." * (len(known) > _NAMED_TARGETS)
    raise InputError(Option("target", target), f" has no {figure}: use one of {listed}")
