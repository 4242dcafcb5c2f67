"""The share of the rows that is positive."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, Partial, register
from fastroc.figures.probability import Mean
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class BaseRate(Mean):
    @property
    def limits(self) -> tuple[float, float]:
        return 0.0, 1.0

    def of_rows(self, block: Segments) -> tuple[Array, Array]:
        return np.ones(len(block.keys)), np.zeros(len(block.keys))

    def finish(self, parts: Partial, total: Array) -> Fit:
        return super().finish(parts, total)._replace(value=total[0] / total.sum(axis=0))


register("base_rate", BaseRate)
