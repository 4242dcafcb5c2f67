"""AUCs for more than two classes: each against the rest, or in pairs (Hand and Till 2001)."""

from __future__ import annotations

import itertools
import math

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.engine.columnwise import Columns, auc_of
from fastroc.inputs.scale import Scale
from fastroc.kernels.count.classes import doubled_wins, weigh_codes
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import running
from fastroc.summary.summary import require_finite


def class_masses(codes: Array, count: int, weights: Array | None) -> Array:
    """For each code below `count`, its number of rows or the sum of their weights."""
    if weights is None:
        return np.bincount(codes, minlength=count)
    sums = np.zeros((count, 2), weights.dtype)
    weigh_codes(np.ascontiguousarray(codes, np.int64), weights, sums)
    with np.errstate(all="ignore"):
        masses: Array = sums.sum(axis=1)
        require_finite([masses.sum()])
    return masses


def mean(values: Array, masses: Array | None = None) -> float:
    """The mean, in which a value without mass has no part, even if it is NaN."""
    if masses is None:
        return math.fsum(values) / len(values)
    shares = masses[masses > 0] * unit_of(masses.max())
    return math.fsum(values[masses > 0] * shares) / math.fsum(shares)


def one_against_rest(
    codes: Array, columns: Columns, weights: Array | None, options: Options
) -> Array:
    """The AUC of each class by its own column."""
    return np.array(columns.map(lambda c, s, o: auc_of(codes == c, s, weights, o), options))


def doubled_wins_of(own: int, keys: Array, mass: Array, bounds: Array) -> Array:
    """Twice the pairs that one class wins against each. Keys ascend within each class's bounds."""
    wins = np.empty(len(bounds) - 1, mass.dtype)
    doubled_wins(
        keys, mass, bounds, own, running(np.append(0, mass[bounds[own] : bounds[own + 1]])), wins
    )
    return wins


class Pairs:
    """The rows by class, for comparing each class with each other. All classes have weight."""

    def __init__(self, codes: Array, masses: Array, weights: Array | None) -> None:
        count = len(masses)
        # A stable sort of narrow integers takes linear time.
        self.order = codes.astype(np.min_scalar_type(count)).argsort(kind="stable")
        self.bounds = np.append(0, class_masses(codes, count, None).cumsum())
        self.masses, self.weights = masses, None
        if weights is not None:  # each class weighs about 1, so that products stay in range
            units = np.array(list(map(unit_of, masses.tolist())))
            self.masses, self.weights = masses * units, (weights * units[codes])[self.order]

    def _sorted(self, scores: Array, direction: str) -> tuple[Array, Array]:
        """The keys, ascending within each class, and their masses."""
        keys = Scale(scores.dtype.name, direction).keys(scores.take(self.order))
        mass = np.ones(len(keys), np.int64) if self.weights is None else self.weights.copy()
        for start, stop in itertools.pairwise(self.bounds.tolist()):
            if self.weights is None:
                keys[start:stop].sort()
            else:
                order = start + keys[start:stop].argsort()
                keys[start:stop], mass[start:stop] = keys[order], mass[order]
        return keys, mass

    def _against_each(self, own: int, keys: Array, mass: Array) -> list[float]:
        wins, masses = doubled_wins_of(own, keys, mass, self.bounds), self.masses.tolist()
        pairs = zip(wins.tolist(), masses, strict=True)
        return [min(1.0, won / (2 * masses[own] * other)) for won, other in pairs]

    def hand_till(self, columns: Columns, options: Options) -> Array:
        """For each pair of classes, the mean of the AUCs that their two columns give."""

        def row(own: int, scores: Array, _: Options) -> Array:
            return np.array(self._against_each(own, *self._sorted(scores, options.direction)))

        table = np.array(columns.map(row, options))
        return np.asarray((table + table.T)[np.triu_indices(len(table), 1)] / 2)

    def ordered(self, scores: Array, direction: str) -> Array:
        """For each pair of classes, the AUC of one score, the later class being positive."""
        keys, mass = self._sorted(scores, direction)
        table = np.array([self._against_each(c, keys, mass) for c in range(len(self.masses))])
        return table.T[np.triu_indices(len(table), 1)]


def pair_masses(masses: Array) -> Array:
    """The mass of each pair of classes, in the order (0, 1), (0, 2), ..., (1, 2), ..."""
    first, second = np.triu_indices(len(masses), 1)
    return np.asarray(masses[first] + masses[second])
