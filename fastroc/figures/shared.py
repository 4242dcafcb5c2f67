"""Figures whose slices all depend on one figure of all rows, such as a threshold."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit, RowFigure


@dataclass(frozen=True)
class Dependent(Figure):
    """What a `Sharing` figure is in a slice."""

    def dependence(self, fit: Fit) -> Array:
        """For each slice, how much the figure moves with the one that is shared."""
        raise NotImplementedError


@dataclass(frozen=True)
class Sharing(Figure):
    """On all rows it is a figure like any other. The slices take what `shared` finds there."""

    @property
    def shared(self) -> RowFigure:
        raise NotImplementedError

    def given(self, shared: Fit) -> Dependent:
        """This figure for slices, once `shared` has been found on all rows."""
        raise NotImplementedError
