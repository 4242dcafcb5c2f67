"""Where a model has broken, so that its figure is undefined or misleads. The monitor asks too."""

from __future__ import annotations

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.figures.figure import BACKWARD, Figure
from fastroc.figures.support import Support

_BIAS = Support._fields.index("bias")


def is_backward(figure: Figure | None, found: Findings, place: int) -> Array:
    """For each slice and model, whether a figure that is blind to direction has turned around."""
    remarks = figure.caveats.remarks if figure else ()
    if BACKWARD not in remarks or found.remarks is None:
        return np.zeros(found.values[:, place].shape, bool)
    return np.asarray(found.remarks[:, place] == remarks.index(BACKWARD) + 1)


def as_zero(found: Findings, place: int, marked: Array) -> Findings:
    """The findings with a value of 0 for those slices and models."""
    if not marked.any():
        return found
    found = found.take(np.arange(len(marked)))  # a copy
    found.values[:, place][marked] = 0
    if found.support is not None:
        found.support[:, place, :, _BIAS][marked] = 0
    return found


def by_chance(flagged: Array, usual: Array, is_extreme: Array, found: Findings) -> Array:
    """The p-value of an undefined figure: a good model too may flag none of a few rows, or all.

    This is the sign test against the rows that are usually on the other side of the threshold.
    What does not come from a threshold is never chance. The arrays have a row for each slice.
    """
    # Between those ends, a ratio is 0 or infinite because one class lies all on one side.
    smaller = (found.masses.min(axis=1) / found.masses.sum(axis=1))[:, None]
    share = np.select([flagged == 0, flagged == 1, is_extreme], [usual, 1 - usual, smaller], np.inf)
    return np.where(np.isnan(flagged), 0, 0.5 ** (share * found.rows[:, None]))
