"""Each row's rank among the other class, for tests that pair rows."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.jit import Array, Out, kernel
from fastroc.kernels.sums import add

U = np.uint64


@kernel
def count_before(keys: Array, others: Array, counts: Out) -> None:
    """For each ascending key, count the ascending others that are less."""
    i = j = U(0)
    while i < U(len(keys)) and j < U(len(others)):
        is_less = others[j] < keys[i]  # no branch: the classes alternate at random
        counts[i] = j
        j += U(is_less)
        i += U(not is_less)
    counts[i:] = len(others)


@kernel
def place(
    keys: Array, order: Array, others: Array, before: Array, masses: Array | None, out: Out
) -> int:
    """Store the others' mass before each row, ties counting half; return the doubled ranks' sum.

    `masses[j]` is the mass of the first `j` others; without it, each weighs 1.
    """
    total = through = 0
    for i in range(len(keys)):
        through = max(through, before[i])
        while through < len(others) and others[U(through)] == keys[i]:
            through += 1
        total += before[i] + through
        if masses is None:
            out[U(order[i])] = 0.5 * (before[i] + through)
        else:
            out[U(order[i])] = 0.5 * masses[U(before[i])] + 0.5 * masses[U(through)]
    return total


@kernel
def squared_distance(first: Array, second: Array | None) -> float:
    """The sum of the squared differences; without `second`, of the squares."""
    total = lost = 0.0
    for i in range(len(first)):
        gap = first[i] if second is None else first[i] - second[i]
        total, lost = add(total, lost, gap * gap)
    return total + lost
