"""Sums that keep what rounding would lose (Knuth's two-sum)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import float_of_key, sort_key
from fastroc.kernels.runtime.uncompiled import LOOP_STEPS


@helper
def add(total: Any, lost: Any, value: Any) -> Any:
    """The new total, and all that rounding has lost so far. Integers lose nothing."""
    new = total + value
    taken = new - total
    return new, lost + ((total - (new - taken)) + (value - taken))


@helper
def _halves(value: Any) -> Any:
    """Its leading 26 bits, and the rest."""
    leading = np.copysign(float_of_key(sort_key(np.float64(abs(value))) >> 27 << 27), value)
    return leading, value - leading


@helper
def multiply(one: Any, other: Any) -> Any:
    """The product of two floats, and what its rounding lost (Dekker 1971)."""
    product, (a, b), (c, d) = one * other, _halves(one), _halves(other)
    return product, ((a * c - product) + a * d + b * c) + b * d


@helper
def unit_of(total: float) -> float:
    """A power of two near `1 / total`: it keeps products in range, and rounds nothing."""
    return math.ldexp(1.0, min(1000, -math.frexp(total)[1]))


@kernel
def split_sum(values: Array) -> tuple[float, float]:
    """Two floats that add up to the sum, to about 30 digits. Join them with `math.fsum`."""
    total = lost = 0.0
    for i in range(len(values)):
        total, lost = add(total, lost, values[i])
    return total, lost if np.isfinite(total) else 0.0


@kernel
def running_total(mass: Array, start: Any, totals: Out) -> None:
    total, lost = start, start * 0
    for i in range(len(mass)):
        total, lost = add(total, lost, mass[i])
        totals[i] = total + lost


@kernel
def count_cells(scores: Array, positive: Array, cut: int) -> tuple[int, int, int]:
    """Count the positives above the cut, all rows above it, and all positives."""
    both = above = positives = 0
    for i in range(len(scores)):
        is_above = sort_key(scores[i]) > cut
        both += is_above & positive[i]
        above += is_above
        positives += positive[i]
    return both, above, positives


@count_cells.twin
def _count_cells(scores: Array, positive: Array, cut: int) -> tuple[int, int, int]:
    is_above = sort_key(scores) > cut
    return int((is_above & positive).sum()), int(is_above.sum()), int(positive.sum())


count_cells.call_steps = LOOP_STEPS


@kernel
def weigh_cells(scores: Array, positive: Array, weights: Array, cut: int, cells: Out) -> None:
    """Add each weight to `cells[2 * (above the cut) + positive]`, a total and its loss."""
    for i in range(len(scores)):
        c = np.uint64(2 * (sort_key(scores[i]) > cut) + positive[i])
        cells[c, 0], cells[c, 1] = add(cells[c, 0], cells[c, 1], weights[i])


@kernel
def rank_moments(counts: Array, others: Array) -> tuple[int, int]:
    """Sum each row's doubled rank among the others, and its square."""
    before = first = second = 0
    for i in range(len(counts)):
        rank = 2 * before + others[i]
        first += counts[i] * rank
        second += counts[i] * rank * rank
        before += others[i]
    return first, second
