"""What a figure rests on, which decides how wide its interval is. See `docs/uncertainty.md`."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array

POSITIVES, NEGATIVES, ALL_ROWS = range(3)


class Support(NamedTuple):
    """What the interval of a figure needs to know besides its variance, for each slice."""

    units: Array  # the effective sample size of its denominator, in independent units
    rows: Array  # the same in rows, which differs from `units` with clusters
    bias: Array | float = 0  # the interval is built around the value less this
    # How much further down, and up, the true value may lie than the influences can show.
    below: Array | float = 0
    above: Array | float = 0
    flagged: Array | float = math.nan  # the share of the rows that a threshold flags
    # The same both ways, for a bias that cancels in a difference. Infinity leaves no interval.
    slack: Array | float = 0
    remark: Array | int = 0  # unless it is 0, it takes the place of `Fit.remark`


class Sample(NamedTuple):
    """The effective sample sizes (Kish 1965) of some slices.

    `units` and `rows` have a row each for `POSITIVES`, `NEGATIVES` and `ALL_ROWS`.
    """

    units: Array
    rows: Array
    mass: Array  # of the positives and of the negatives
    clustered: bool = False
    # The units in `RowFigure.denominator`. It is None where every row is one unit of equal weight.
    in_denominator: Array | None = None

    def of(self, side: int) -> Support:
        """The support of a figure whose denominator is one class, or all rows."""
        return Support(self.units[side], self.rows[side])

    def of_smaller_class(self) -> Support:
        return Support(self.units[:2].min(axis=0), self.rows[:2].min(axis=0))

    def of_some_rows(self, mass: Array) -> Support:
        """For a denominator with this mass of both classes, such as the flagged rows."""
        if self.in_denominator is None:
            return Support(mass, mass)
        rows = self.in_heavier_rows(mass)
        return Support(
            self.in_denominator, rows if self.clustered else np.fmin(rows, self.in_denominator)
        )

    def in_heavier_rows(self, mass: Array) -> Array:
        """A mass in rows of the class whose rows weigh more, since an unseen row may be of it."""
        return np.asarray(mass / np.fmax.reduce(self.row_weights))

    @property
    def row_weights(self) -> Array:
        """For each class, what a row weighs: the sum of the squared weights over their sum."""
        return np.asarray(self.mass / self.rows[:2])

    @property
    def has_heavy_negatives(self) -> Array:
        """Whether a negative weighs over twice as much as a positive, as after sampling them."""
        return np.asarray(self.row_weights[NEGATIVES] > 2 * self.row_weights[POSITIVES])
