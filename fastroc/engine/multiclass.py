"""AUCs for more than two classes: each against the rest, or in pairs (Hand and Till 2001)."""

from __future__ import annotations

import math

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.engine.columnwise import Columns, auc_of
from fastroc.engine.slices.ranking import Ranks
from fastroc.inputs.keys.values import taken
from fastroc.inputs.scale import WHOLE_FLOATS, Scale
from fastroc.kernels.count.classes import sum_by_class, weigh_codes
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


def doubled_wins_of(
    own: int, scores: Array, flip: int, codes: Array, mass: Array | None, count: int
) -> Array:
    """Twice the pairs that one class wins against each. A tie counts half."""
    is_own = codes == own
    ranks = Ranks.of(scores, flip, is_own)
    rows, entries = np.flatnonzero(is_own), 2 * len(ranks.positives) + 1
    through = running(np.append(0, class_masses(ranks.homes[rows], entries, taken(mass, rows))))
    sums = np.zeros((count, 2), through.dtype)
    sum_by_class(through[:-1] + through[1:], ranks.homes, codes, mass, sums)
    return np.asarray(sums.sum(axis=1))


class Pairs:
    """Compares each class with each other. All classes have weight."""

    def __init__(self, codes: Array, masses: Array, weights: Array | None) -> None:
        self.codes, self.masses, self.weights = codes.astype(np.int32), masses, None
        if weights is not None:  # each class weighs about 1, so that products stay in range
            units = np.array(list(map(unit_of, masses.tolist())))
            self.masses, self.weights = masses * units, weights * units[codes]

    def _against_each(self, own: int, scores: Array, direction: str) -> Array:
        flip, masses = Scale(scores.dtype.name, direction).flip, self.masses
        wins = doubled_wins_of(own, scores, flip, self.codes, self.weights, len(masses))
        if masses.dtype.kind == "i" and 2 * int(masses.max()) ** 2 > WHOLE_FLOATS:
            wins, masses = wins.astype(object), masses.astype(object)  # which divide exactly
        return np.asarray(np.minimum(1.0, wins / (2 * masses[own] * masses)), np.float64)

    def hand_till(self, columns: Columns, options: Options) -> Array:
        """For each pair of classes, the mean of the AUCs that their two columns give."""
        rows = columns.map(lambda c, s, _: self._against_each(c, s, options.direction), options)
        table = np.array(rows)
        return np.asarray((table + table.T)[np.triu_indices(len(table), 1)] / 2)

    def ordered(self, scores: Array, direction: str) -> Array:
        """For each pair of classes, the AUC of one score, the later class being positive."""
        table = np.array(
            [self._against_each(c, scores, direction) for c in range(len(self.masses))]
        )
        return table.T[np.triu_indices(len(table), 1)]


def pair_masses(masses: Array) -> Array:
    """The mass of each pair of classes, in the order (0, 1), (0, 2), ..., (1, 2), ..."""
    first, second = np.triu_indices(len(masses), 1)
    return np.asarray(masses[first] + masses[second])
