"""Ways to resample the masses of one class."""

from __future__ import annotations

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.kernels.stats.resampling import draw_rows

ROWS_PER_CELL = 24  # past this, a binomial draw for each cell is quicker than drawing rows


def rows_to_draw(mass: float) -> int:
    if mass >= 2**63:
        raise InputError(
            "the counts add up to more rows than a bootstrap can draw (2**63): if they are "
            "not counts, give ",
            Option("weight_kind", "sampling"),
        )
    return round(mass)


class Urn:
    """Counted rows, drawn with replacement."""

    def __init__(self, masses: Array) -> None:
        self.cells, self.mass = len(masses), float(masses.sum())
        self.present = np.flatnonzero(masses)
        own = masses[self.present]
        self.chances = own / (self.mass or 1)
        self.cell_of_row = None
        if self.mass <= ROWS_PER_CELL * len(own) and (own == np.floor(own)).all():
            narrow = self.present.astype(np.uint16 if self.cells <= 1 << 16 else np.int64)
            self.cell_of_row = narrow.repeat(own.astype(np.int64))

    def draw(self, random: np.random.Generator, draws: Array) -> Array:
        """A row of masses for each number of draws."""
        masses = np.zeros((len(draws), self.cells))
        if self.cell_of_row is None:
            masses[:, self.present] = random.multinomial(draws, self.chances)
        else:
            draw_rows(self.cell_of_row, draws, random.bit_generator.random_raw(len(draws)), masses)
        return masses


class Multipliers:
    """Sampling weights, each times a standard exponential (Rubin's Bayesian bootstrap, 1981).

    A cell of several rows gets the gamma distribution with the mean and variance of their sum,
    which is all that a summary knows of them.
    """

    def __init__(self, masses: Array, squares: Array, unit: float = 1) -> None:
        self.cells, self.present = len(masses), np.flatnonzero(masses)
        own, squares = masses[self.present], squares[self.present]
        # A weight whose square rounds to 0 is too small to matter.
        self.shapes = np.maximum(1, (own / np.sqrt(np.where(squares > 0, squares, np.inf))) ** 2)
        self.scales = own * unit / self.shapes

    def draw(self, random: np.random.Generator, resamples: int) -> Array:
        masses = np.zeros((resamples, self.cells))
        shape = resamples, len(self.present)
        masses[:, self.present] = random.standard_gamma(self.shapes, shape) * self.scales
        return masses
