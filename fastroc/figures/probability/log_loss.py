"""The mean negative logarithm of the probability that was given to the true class."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, Partial, register
from fastroc.figures.probability import OfProbabilities
from fastroc.kernels.runtime.jit import Out, kernel
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class LogLoss(OfProbabilities):
    """Infinite if a row's own class was given probability 0: scores are never clipped."""

    @property
    def limits(self) -> tuple[float, float]:
        return 0.0, math.inf

    def finish(self, parts: Partial, total: Array) -> Fit:
        """One unseen row of a class that is absent could outweigh all the rest: no interval."""
        return super().finish(parts, total)._replace(basis=np.ones(total.shape) * total.all(axis=0))

    def of_rows(self, block: Segments) -> tuple[Array, Array]:
        on_pos, on_neg = both = np.empty((2, len(block.pos)))
        _arguments(block.scores, block.pos, block.neg, on_pos, on_neg)
        np.log(on_pos, out=on_pos)
        np.log1p(on_neg, out=on_neg)
        np.negative(both, out=both)
        return on_pos, on_neg


@kernel
def _arguments(scores: Array, pos: Array, neg: Array, of_log: Out, of_log1p: Out) -> None:
    """Where a class has no rows, its probability counts as 1."""
    for i in range(len(scores)):
        score = scores[i]
        of_log[i], of_log1p[i] = score if pos[i] > 0 else 1.0, -score if neg[i] > 0 else 0.0


register("log_loss", LogLoss)
