"""A figure's variance is the sum of the squared influences of its independent units.

A unit is a row, or a cluster of rows. The small-sample factors are those of DeLong, DeLong and
Clarke-Pearson (1988) for rows, and of Obuchowski (1997) for clusters. `sizes` and `moments` add up
over any split of the units.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.threads import each_of, stretches
from fastroc.kernels.stats import moments as kernels
from fastroc.summary.segments import split_sums

# A cluster is large if it holds more than so much of a slice's positives, negatives or rows.
LARGE_SHARES = np.array([1 / 2, 1 / 2, 1 / 5])
LARGE_ROWS = 20  # and at least so many rows, since any cluster is a large share of a tiny slice

# For each row. Or, so that they need never be in memory at once, what gives those of some rows.
Influences: TypeAlias = Array | Callable[[slice], Array]


class Design(NamedTuple):
    """How the rows were sampled."""

    weight_kind: str | None = None  # None without weights
    clustered: bool = False

    @property
    def sampled(self) -> bool:
        """Whether the rows have sampling weights."""
        return self.weight_kind == "sampling"

    @property
    def has_equal_units(self) -> bool:
        return not (self.clustered or self.sampled)

    def effective(self, sizes: Array) -> Array:
        """The effective sample size (Kish 1965) of the positives, the negatives and all rows."""
        if self.has_equal_units:
            return sizes[:3]
        return np.divide(1, sizes[3:], out=np.zeros(sizes[3:].shape), where=sizes[3:] > 0)


class Variance(NamedTuple):
    """A variance, and what shows how far it can be trusted."""

    squares: Array  # the plain sum of the squared influences
    noise: Array  # the variance of that sum, from their fourth powers
    unbiased: Array  # the sum with the published small-sample factors
    of_positives: Array  # the positives' part of that


def variances(
    moments: Array, sizes: Array, clustered: bool, by_class: bool, more: Array | float = 0
) -> Array:
    """The fields of `Variance` along a last axis, for each slice and column.

    `more` is variance that comes from outside the slice.
    """
    counts = sizes[:3, :, None] if by_class else sizes[2:3, :, None].repeat(3, axis=0)
    pos, neg, both = np.where(counts > 1, 1 + 1 / np.maximum(counts - 1, 1e-300), 1)
    squares, unbiased = moments[..., 2], pos * moments[..., 0] + neg * moments[..., 1]
    if clustered:
        unbiased += both * (squares - moments[..., 0] - moments[..., 1])
    noise = moments[..., 3] - squares**2 / sizes[2, :, None]
    fields = squares + more, noise, unbiased + more, pos * moments[..., 0]
    return np.maximum(np.stack(fields, axis=-1), 0)


class RowUnits:
    """Rows in the order of their slices, the positives first. `spans` says where each starts."""

    clustered, threads = False, 1

    def __init__(self, spans: Array, weights: Array | None, counts: Array | None = None) -> None:
        """`weights` are those of sampling. With `counts`, a row stands for so many equal units."""
        self.spans, self.weights, self.counts = spans, weights, counts
        self.starts = spans[::2]  # of the slices' units

    @staticmethod
    def of(spans: Array, weights: Array | None, weight_kind: str | None) -> RowUnits:
        return (
            RowUnits(spans, None, weights) if weight_kind == "counts" else RowUnits(spans, weights)
        )

    def sizes(self, total: Array) -> Array:
        """As `kernels.measure_clusters`."""
        rows = np.diff(self.spans).reshape(-1, 2).T.astype(np.float64)
        squares = np.zeros(rows.shape)
        if self.counts is not None:
            rows = np.add(*split_sums(self.counts, self.spans)).reshape(-1, 2).T
        if self.weights is not None:
            kernels.sum_squared_shares(self.weights, self.counts, self.spans, total, squares)
        of_all = np.nansum(squares * (total / total.sum(axis=0)) ** 2, axis=0)
        return np.vstack([rows, rows.sum(axis=0), squares, of_all])

    def summed(self, influences: Influences) -> Array:
        """Each unit's influence."""
        own = influences(slice(0, self.spans[-1])) if callable(influences) else influences
        return own if self.weights is None else own * self.weights

    def shared(self, carried: Array, dependence: Array) -> Array:
        """What the units add to each slice's figure through a figure of all rows."""
        return self.summed(carried * dependence.repeat(np.diff(self.starts)))

    def store_powers(self, own: Array, other: Array | None, out: Array) -> None:
        kernels.sum_row_powers(own, other, self.counts, self.spans, out)

    def _powers(self, sums: Sequence[Array], columns: Array) -> Array:
        found = np.empty((len(columns), len(self.starts) - 1, kernels.SUMS))
        left = set(range(len(sums)))  # the models' own columns, which a pair may fill on its way
        for place, (own, other) in reversed(list(enumerate(columns.tolist()))):
            if other >= 0 or own in left:
                places = [place, own, other] if {own, other} <= left else [place]
                out = np.zeros((len(places), *found.shape[1:]))
                self.store_powers(sums[own], None if other < 0 else sums[other], out)
                found[places] = out
                left -= set(places)
        return found.swapaxes(0, 1)

    def moments(self, influences: Sequence[Influences], columns: Array) -> Array:
        """The sums of `kernels.stats.moments` for each slice and column.

        A column is a model and the one to subtract from it, or -1. Those with -1 come first, one
        for each model in turn.
        """
        return self._powers(each_of(self.summed, influences, self.threads), columns)

    def moments_with_shared(
        self,
        influences: Sequence[Influences],
        columns: Array,
        carried: Sequence[Array],
        dependence: Array,
    ) -> Array:
        """The squares of what is `shared` are left out: the caller adds those of all rows."""
        shared = list(map(self.shared, carried, dependence))
        sums = [self.summed(own) + more for own, more in zip(influences, shared, strict=True)]
        moments = self._powers(sums, columns)
        moments[..., :3] -= self._powers(shared, columns)[..., :3]
        return moments


class ClusterUnits(RowUnits):
    clustered = True

    def __init__(
        self, spans: Array, weights: Array | None, clusters: Array, count: int, threads: int = 1
    ) -> None:
        """`clusters` has a number below `count` for each row."""
        self.spans, self.weights, self.threads = spans, weights, threads
        self.units, self.starts = (
            np.empty(len(clusters), np.int32),
            np.empty(len(spans) // 2 + 1, np.int64),
        )
        kernels.number_within_slices(
            clusters, spans, np.full(count, -1, np.int32), self.units, self.starts
        )
        self.masses = self.summed(None)

    def sizes(self, total: Array) -> Array:
        out = np.empty((kernels.SIZES, len(self.starts) - 1))
        kernels.measure_clusters(self.masses, self.starts, total, out)
        return out

    def largest(self, total: Array, least_rows: int = LARGE_ROWS) -> tuple[Array, Array]:
        """For each slice, the greatest share that makes a cluster large, and a row of that cluster.

        The share is 0 where no cluster is large.
        """
        shares, rows = np.zeros(total.shape[1]), np.zeros(total.shape[1], np.int64)
        kernels.find_large_clusters(
            self.masses,
            self.starts,
            total,
            self.units,
            self.spans,
            LARGE_SHARES,
            least_rows,
            shares,
            rows,
        )
        return shares, rows

    def summed(self, influences: Influences | None) -> Array:
        """None stands for an influence of 1."""
        sums = np.zeros(2 * self.starts.item(-1))
        for some in stretches(len(self.units)):
            own = influences(some) if callable(influences) else _among(influences, some)
            kernels.sum_by_unit(own, _among(self.weights, some), self.units[some], sums)
        return sums

    def shared(self, carried: Array, dependence: Array) -> Array:
        """Each row carries the total of its whole cluster, which must count once."""
        mass = (self.masses[::2] + self.masses[1::2]).repeat(2)
        return np.asarray(self.summed(carried) / mass * dependence.repeat(2 * np.diff(self.starts)))

    def store_powers(self, own: Array, other: Array | None, out: Array) -> None:
        kernels.sum_cluster_powers(own, other, self.starts, out)


def _among(column: Array | None, some: slice) -> Array | None:
    return None if column is None else column[some]
