"""The mean of a figure over many classes or tasks. The engine finds it from their findings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import get_args

import numpy as np

from fastroc.core.choices import Average
from fastroc.core.types import Array
from fastroc.figures.figure import Better, Caveats, Figure

AVERAGES = get_args(Average)
ALL_CLASSES = "all"  # the target of the figures that are of all classes at once
_LEFT_OUT = "classes or tasks that lack this figure here are left out of the mean"
_NOT_ADDED = "no interval: this figure's errors cannot be added up over classes or tasks"
_REMARKS = (
    _LEFT_OUT,
    "a class that is never predicted counts as 0 in the mean",
    _NOT_ADDED,
    f"{_NOT_ADDED}; {_LEFT_OUT}",
)
LEFT_OUT, COUNTED_AS_ZERO, NOT_ADDED, NOT_ADDED_AND_LEFT_OUT = range(1, len(_REMARKS) + 1)


@dataclass(frozen=True)
class Averaged(Figure):
    figure: Figure

    needs_both_classes = False

    @property
    def better(self) -> Better:
        return self.figure.better

    @property
    def limits(self) -> tuple[float, float]:
        return self.figure.limits

    @property
    def caveats(self) -> Caveats:
        why = "no class or task has this figure here, or this model lacks it for one"
        return Caveats(_REMARKS, why, shares_doubt=self.figure.caveats.shares_doubt)

    def allowed_by(self, total: Array) -> Array:
        """The classes' own checks show where a model is why it is undefined."""
        return np.zeros(total.shape[1], bool)
