"""Estimate every candidate's loss from the influences on all rows, and shortlist the worst.

A figure such as the AUC does not depend on a slice's share of positives. So the influences are
averaged within each class: their sum would accuse a slice whose scores have only shifted.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.options import MIB, Progress
from fastroc.core.types import Array
from fastroc.engine.search.candidates import Bins, Candidate, is_outside
from fastroc.engine.search.influences import OfRows
from fastroc.engine.search.views import View
from fastroc.engine.slices.dataset import Dataset
from fastroc.execution.threads import each_of
from fastroc.inputs.keys.layout import CODES
from fastroc.inputs.rows import Rows
from fastroc.kernels.count import crossing as kernels
from fastroc.kernels.count.crossing import CELL, FIRST_CELL, SIZES

MOST_CELLS = 1 << 18  # in one crossing; past that, it has only the commonest categories
PASS_BYTES = 128 * MIB  # of the cells that one pass over the rows fills
KEPT = 8  # candidates of each crossing
POOLED = 512  # of all crossings, from which the shortlist is taken
SLACK = 3  # standard errors by which the estimate may fall short, and the exact test still succeed


class Suspect(NamedTuple):
    candidate: Candidate
    z_squared: float  # of its estimated loss
    gain: float  # how much of the loss it explains: see `screen_cells`
    rows: float
    is_sure: bool  # by the estimate


class Crossings:
    """Every way to cross up to `depth` views of different columns."""

    def __init__(self, views: Sequence[View], depth: int) -> None:
        # A last view, with one condition that holds every row, fills the places that are not used.
        each = [*(view.conditions for view in views), np.array([[0, 1]])]
        self.conditions, self.starts = np.concatenate(each), np.cumsum([0, *map(len, each)])
        self.views, listed, self.most = len(views), [], 0
        widest_first = sorted(range(len(views)), key=lambda view: -views[view].size)
        for size in range(depth + 1):
            for own in itertools.combinations(widest_first, size):
                if len({views[view].column for view in own}) == size:
                    sizes, unused = _sizes([views[view] for view in own]), 3 - size
                    listed.append([*[len(views)] * unused, *own, *[1] * unused, *sizes, 0])
                    self.most += math.prod(
                        len(each[v]) * n // views[v].size for v, n in zip(own, sizes, strict=True)
                    )
        self.table = np.array(listed, np.int64)

    def in_passes(self, room: int, depth: int) -> Iterator[Array]:
        """Those of up to this depth, as many at a time as have room for their cells."""
        table = self.table[(self.table[:, :SIZES] < self.views).sum(axis=1) <= depth]
        cells = table[:, SIZES:FIRST_CELL].prod(axis=1)
        passes = (cells.cumsum() - cells) // max(1, room // (8 * CELL))
        for some in np.split(np.arange(len(cells)), np.flatnonzero(np.diff(passes)) + 1):
            own = table[some]
            own[:, FIRST_CELL] = cells[some].cumsum() - cells[some]
            yield own

    def views_of_each(self) -> Iterator[frozenset[int]]:
        return (frozenset(own) - {self.views} for own in self.table[:, :SIZES].tolist())

    def candidate(self, numbers: Array) -> Candidate:
        """From the numbers of its conditions."""
        views = (self.starts.searchsorted(numbers, "right") - 1).tolist()
        pairs = sorted(zip(views, self.conditions[numbers].tolist(), strict=True))
        return {view: Bins(*bins) for view, bins in pairs if view < self.views}


def _sizes(views: Sequence[View]) -> list[int]:
    """How many bins of each view a crossing uses."""
    sizes = [view.size for view in views]
    while math.prod(sizes) > MOST_CELLS:
        if not (wide := [i for i, view in enumerate(views) if view.edges is None]):
            break
        widest = max(wide, key=sizes.__getitem__)
        sizes[widest] = sizes[widest] * 9 // 10
    return sizes


class Loss(NamedTuple):
    """What a search looks for: a figure of one model, or a difference, that is past a limit."""

    influences: Sequence[OfRows]  # of the model, and of any baseline
    sign: int  # 1 if higher is worse, -1 if lower is, and 0 if both ways may be
    by_class: bool
    range: float  # see `Paired.range`


class Screen:
    def __init__(self, data: Dataset, crossings: Crossings, loss: Loss, min_rows: int) -> None:
        """The keys of the rows are their bins."""
        self._crossings, self._loss, self._min_rows = crossings, loss, min_rows
        make = functools.partial(_with_losses, loss, crossings.views)
        self._data = data.with_keys(make, [CODES] * (crossings.views + 1))
        self._are_counts = data.shape.metadata.weight_kind == "counts"
        sums = np.sum(list(map(self._class_sums, self._data.batches())), axis=0)
        # A figure such as the recall goes by one class, and one such as a loss takes all as one.
        has_say = sums[2] > 0
        self._uses_both = loss.by_class and bool(has_say.all())
        self._slots = np.array([0, 1] if self._uses_both else ~has_say * loss.by_class, np.uint8)
        rows, self._mass, squares = (np.bincount(self._slots, each, 2) for each in sums)
        unseen = (loss.range * (1 if self._are_counts else self._mass / rows.clip(1))) ** 2 / 8
        self._by_class = np.stack(
            [squares * rows + loss.range**2 / rows.clip(1), unseen + 0 * rows]
        )

    def _class_sums(self, rows: Rows) -> list[Array]:
        weights = np.ones(rows.length) if rows.weights is None else rows.weights
        squares = weights * np.square(rows.keys[-1], dtype=np.float64)
        terms = None, weights, squares if self._are_counts else squares * weights
        return [np.bincount(rows.positive, each, 2) for each in terms]

    def suspects(
        self,
        excess: float,
        critical: float,
        without: Sequence[Candidate],
        show: Progress,
        depth: int,
    ) -> tuple[list[Suspect], list[int]]:
        """The most suspect first, and how many candidates of each crossing have enough rows.

        `excess` is how far all rows are past the limit, and `critical` the `z` that counts as sure.
        """
        data, crossings, done, counts = self._data, self._crossings, 0, list[int]()
        kept = np.zeros((0, kernels.FIELDS))
        rules = float(self._min_rows), max(0.5, critical - SLACK) ** 2, critical**2
        passes = list(crossings.in_passes(min(PASS_BYTES, data.shape.budget.share), depth))
        for some in passes:
            sizes = some[:, SIZES:FIRST_CELL]
            cells = np.zeros(CELL * sizes.prod(axis=1).sum())
            shares = np.array_split(some, min(len(some), 8 * data.threads))
            for rows in data.batches():
                add = functools.partial(kernels.sum_into_cells, *self._terms(rows, excess, without))
                each_of(lambda share: add(share, cells), shares, data.threads)  # noqa: B023
                done += rows.length * len(some)
                show(done, data.length * sum(map(len, passes)))
            found = each_of(
                functools.partial(self._screened, cells, rules), list(some), data.threads
            )
            counts += [own for own, _ in found]
            kept = _highest(np.concatenate([kept, *(own for _, own in found)]))
        return [
            Suspect(
                crossings.candidate(row[kernels.CONDITIONS :].astype(np.int64)),
                row[kernels.Z_SQUARED],
                row[kernels.GAIN],
                row[kernels.KEPT_ROWS],
                bool(row[kernels.RANK] >= kernels.SURE),
            )
            for row in kept
        ], counts

    def _terms(
        self, rows: Rows, excess: float, without: Sequence[Candidate]
    ) -> tuple[Array, Array, Array, Array | None, bool]:
        """The first arguments of `sum_into_cells`."""
        rows = rows.take(np.flatnonzero(is_outside(without, rows))) if without else rows
        slots = self._slots.take(rows.positive.view(np.uint8))
        shift = excess * abs(self._loss.sign) / (1 + self._uses_both)
        losses = (rows.keys[-1] * self._mass.take(slots) + shift).astype(np.float32)
        bins = np.stack([*rows.keys[:-1], np.zeros(rows.length, np.uint16)])
        return bins, slots, losses, rows.weights, self._are_counts

    def _screened(
        self, cells: Array, rules: tuple[float, float, float], crossing: Array
    ) -> tuple[int, Array]:
        _, second, third = crossing[SIZES:FIRST_CELL]
        room, kept = (
            np.empty(CELL * ((second + 2) * third + 1)),
            np.zeros((KEPT, kernels.FIELDS)),
        )
        every = *rules, self._uses_both, self._loss.sign == 0
        lists = self._crossings.conditions, self._crossings.starts
        return kernels.screen_cells(
            cells, crossing, *lists, every, self._by_class, room, kept
        ), kept


def _with_losses(loss: Loss, views: int, rows: Rows) -> Rows:
    own, *others = (of_rows(rows) for of_rows in loss.influences)
    losses = (own - sum(others)) * (loss.sign or 1)
    return rows._replace(keys=[*rows.keys[:views], losses])


def _highest(kept: Array) -> Array:
    order = np.argsort(-kept[:, kernels.RANK], kind="stable")[:POOLED]
    return np.asarray(kept[order[kept[order, kernels.RANK] > 0]])
