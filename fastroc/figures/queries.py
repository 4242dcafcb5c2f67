"""Figures of the list of rows in each query, and their mean over the queries.

Rows that tie count as the mean over all their orders (McSherry and Najork 2008).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.figures.area import Auc
from fastroc.figures.derived import MeanOfUnits
from fastroc.figures.figure import Better, Caveats, Figure, fit_of, register
from fastroc.figures.thresholds.amounts import OfAmounts
from fastroc.figures.thresholds.at_rate import AtBudget, at_rate
from fastroc.figures.thresholds.cuts import ROUNDING
from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.summary.segments import Segments

U = np.uint64


class Lists(NamedTuple):
    """One model's queries as a block that counts rows, with a segment for each."""

    block: Segments
    gains: Array  # the sum of the grades at each entry
    ideal: Lists | None = None  # the same rows by their grades, if those are not just 0 and 1

    def gained(self, discounts: Array, tops: Array) -> Array:
        """For each query, the sum of the discounted gains in its first so many places."""
        block, out = self.block, np.empty(self.block.count)
        through = np.append(0, discounts.cumsum())
        _sum_gains(block.pos, block.neg, self.gains, block.starts, through, tops, out)
        return out


@dataclass(frozen=True)
class OfQueries(MeanOfUnits):
    """A query that lacks the figure is left out of the mean."""

    lacking: ClassVar[str] = "no positive"

    @property
    def caveats(self) -> Caveats:
        return Caveats(
            (f"queries with {self.lacking} are left out",), f"every query has {self.lacking}"
        )

    def allowed_by(self, total: Array) -> Array:
        """The labels alone decide whether it is defined."""
        return np.zeros(total.shape[1], bool)

    def of_queries(self, lists: Lists) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class GroupAuc(OfQueries):
    """It alone takes a weight for each row, and weighs a query by its rows."""

    lacking = "one class"

    def of_queries(self, lists: Lists) -> Array:
        return fit_of(Auc(), [Auc()(lists.block)], lists.block.total).value


@dataclass(frozen=True)
class Ndcg(OfQueries):
    """The gain is the grade itself, as in scikit-learn."""

    top: float = math.inf

    def of_queries(self, lists: Lists) -> Array:
        total = lists.block.total
        tops = np.minimum(total.sum(axis=0), self.top).astype(np.int64)
        discounts = 1 / np.log2(np.arange(2, tops.max(initial=0) + 2))
        best = np.append(0, discounts.cumsum()).take(np.minimum(total[0], tops))
        best = best if lists.ideal is None else lists.ideal.gained(discounts, tops)
        return np.asarray(np.minimum(1, lists.gained(discounts, tops) / best))


@dataclass(frozen=True)
class ReciprocalRank(OfQueries):
    top: float = math.inf

    def of_queries(self, lists: Lists) -> Array:
        block, out = lists.block, np.empty(lists.block.count)
        _find_first(block.pos, block.neg, block.starts, float(self.top), out)
        return np.where(block.total[0] > 0, out, np.nan)


@dataclass(frozen=True)
class MeanAveragePrecision(OfQueries):
    def of_queries(self, lists: Lists) -> Array:
        block, out = lists.block, np.empty(lists.block.count)
        _sum_precisions_by_row(block.pos, block.neg, block.starts, out)
        return np.asarray(out / block.total[0])


@dataclass(frozen=True)
class WithinQueries(OfQueries):
    """A measure of the confusion table that a budget gives within each query."""

    budget: AtBudget

    lacking = "no value of this measure"

    @property
    def better(self) -> Better:
        return self.budget.better

    @property
    def limits(self) -> tuple[float, float]:  # type: ignore[override]
        return self.budget.limits

    def of_queries(self, lists: Lists) -> Array:
        (pos, neg), block = lists.block.total, lists.block
        tops = ((pos + neg) * (np.nan_to_num(self.budget.share(block.total)) + ROUNDING)).astype(
            int
        )
        tp = Lists(block, block.pos).gained(np.ones(tops.max(initial=0)), tops)
        if (self.budget.measure, self.budget.rate) == ("precision", "top"):
            return np.asarray(tp / self.budget.at)  # an empty place counts as a miss
        cells = np.stack([tp, tops - tp, neg - (tops - tp), pos - tp]).clip(0)
        return self.budget.value_of(cells, np.nan)


def within_queries(figure: Figure) -> OfQueries | None:
    """What a figure's name means where there are queries, if it then is a mean over them."""
    if isinstance(figure, OfAmounts) and getattr(figure.rule, "rate", "") in ("flagged", "top"):
        raise InputError("a budget within each query takes no values or costs of single rows")
    if isinstance(figure, AtBudget):
        return WithinQueries(figure)
    return figure if isinstance(figure, OfQueries) else None


def _top(rows: float) -> float:
    return at_rate(AtBudget, "top", "tpr", rows).at


register("group_auc", GroupAuc)
register("ndcg", Ndcg)
register("ndcg@top=X", lambda rows: Ndcg(_top(rows)))
register("mrr", ReciprocalRank)
register("mrr@top=X", lambda rows: ReciprocalRank(_top(rows)))
register("map", MeanAveragePrecision)


@kernel
def _sum_gains(
    pos: Array, neg: Array, gains: Array, starts: Array, through: Array, tops: Array, out: Out
) -> None:
    """`through[k]` is the sum of the first `k` discounts."""
    for s in range(len(out)):
        total, before = 0.0, 0
        for i in range(starts[s], starts[s + 1]):
            if before >= tops[s]:
                break
            size = pos[U(i)] + neg[U(i)]
            total += (
                gains[U(i)] / size * (through[U(min(before + size, tops[s]))] - through[U(before)])
            )
            before += size
        out[s] = total


@kernel
def _find_first(pos: Array, neg: Array, starts: Array, top: float, out: Out) -> None:
    """Store one over the place of each query's first positive."""
    for s in range(len(out)):
        total, before = 0.0, 0
        for i in range(starts[s], starts[s + 1]):
            if pos[U(i)]:
                none_yet, size = 1.0, pos[U(i)] + neg[U(i)]
                for j in range(neg[U(i)] + 1):
                    here = none_yet * pos[U(i)] / (size - j)
                    total += here / (before + j + 1) if before + j < top else 0.0
                    none_yet -= here
                break
            before += neg[U(i)]
        out[s] = total


@kernel
def _sum_precisions_by_row(pos: Array, neg: Array, starts: Array, out: Out) -> None:
    for s in range(len(out)):
        total, before, tp = 0.0, 0, 0
        for i in range(starts[s], starts[s + 1]):
            own, size = pos[U(i)], pos[U(i)] + neg[U(i)]
            # If place j of the tie has a positive, each place before it has one with this chance.
            others = (own - 1) / max(1, size - 1)
            for j in range(size if own else 0):
                total += own / size * (tp + 1 + j * others) / (before + j + 1)
            before, tp = before + size, tp + own
        out[s] = total
