"""Float sums whose bits do not depend on where blocks end."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.stats.sums import split_sum

Part = tuple[float, float]


def part_sum(values: Array) -> Part:
    return split_sum(np.ascontiguousarray(values, np.float64))


def whole_sum(parts: Iterable[Part]) -> float:
    return math.fsum(itertools.chain.from_iterable(parts))
