"""The power of a test of AUCs, and the rows that it needs (Obuchowski, Lieber and Wians 2004)."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import NamedTuple

from fastroc.core.errors import InputError, Option
from fastroc.core.records import SampleSize

CHANCE_VARIANCE = 0.0792  # `binormal_variance` at an AUC of 0.5, for each class

# What one positive and one negative row add to a variance; more rows divide their part.
PerRow = tuple[float, float]


def binormal_variance(auc: float) -> PerRow:
    """Obuchowski's (1994) approximation, with its constants as published."""
    if auc in (0, 1):
        raise InputError(f"an AUC of {auc:g} has no variance to plan with: give an expected AUC")
    squared = (NormalDist().inv_cdf(auc) * 1.414) ** 2
    factor = 0.0099 * math.exp(-squared / 2)
    return factor * (5 * squared + 8), factor * (squared + 8)


class Study(NamedTuple):
    effect: float
    first: PerRow
    second: PerRow | None = None  # None for a test against chance
    shared: PerRow | float = 0.0  # the two curves' covariance, or their correlation

    def _errors(self, positives: float, negatives: float) -> list[float]:
        """The standard error if there is no difference, and if there is this one."""

        def scaled(parts: PerRow) -> float:
            return parts[0] / positives + parts[1] / negatives

        first = scaled(self.first)
        if self.second is None:
            variances = [scaled((CHANCE_VARIANCE, CHANCE_VARIANCE)), first]
        else:
            second = scaled(self.second)
            if isinstance(self.shared, tuple):
                shared = scaled(self.shared)
            else:
                shared = self.shared * math.sqrt(first * second)
            # If the curves do not differ, both are taken to vary as the first does.
            variances = [2 * (first - shared), first + second - 2 * shared]
        if min(variances) <= 1e-12 * first:
            raise InputError(
                "the difference has no variance to plan with: put the curve that varies more "
                "first, or give expected AUCs and ",
                Option("correlation"),
            )
        return list(map(math.sqrt, variances))

    def power(self, positives: float, negatives: float, tail: float) -> float:
        null, alternative = self._errors(positives, negatives)
        return NormalDist().cdf((self.effect + NormalDist().inv_cdf(tail) * null) / alternative)

    def sample_size(self, power: float, ratio: float, tail: float) -> SampleSize:
        if not self.effect:
            raise InputError("the AUCs to tell apart are equal, so no sample is large enough")
        null, alternative = self._errors(1, ratio)
        reach = NormalDist().inv_cdf(power) * alternative - NormalDist().inv_cdf(tail) * null
        if reach <= 0:
            raise InputError(Option("power", power), " is so low that any sample has it: raise it")
        positives = (reach / self.effect) ** 2
        return SampleSize(positives, positives * ratio)
