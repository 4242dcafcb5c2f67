"""The log loss over that of always foretelling the base rate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Better, register
from fastroc.figures.probability import Mean, Ratio
from fastroc.figures.probability.base_rate import BaseRate
from fastroc.figures.probability.log_loss import LogLoss


@dataclass(frozen=True)
class NormalizedEntropy(Ratio):
    better: ClassVar[Better] = "lower"

    @property
    def figures(self) -> tuple[Mean, Mean]:
        return LogLoss(), BaseRate()

    def divisor(self, value: Array) -> tuple[Array, Array]:
        on_pos, on_neg = -np.log(value), -np.log1p(-value)
        return value * on_pos + (1 - value) * on_neg, on_pos - on_neg


register("normalized_entropy", NormalizedEntropy)
