"""Each row's rank among the other class, for tests that pair rows."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import count_below
from fastroc.kernels.stats.sums import add

# A merge waits on each comparison, and mispredicts half. So a few keys are each compared with
# one window of the others at once, which takes a third of the time.
TOGETHER, WINDOW = 4, 16

U = np.uint64


@kernel
def place(keys: Array, order: Array, others: Array, masses: Array | None, out: Out) -> int:
    """Store the others' mass before each row, ties counting half; return the doubled ranks' sum.

    Both classes' keys ascend. `masses[j]` is the mass of the first `j` others; without it, each
    weighs 1.
    """
    total = before = through = 0
    for first in range(0, len(keys), TOGETHER):
        start = before
        for i in range(first, min(first + TOGETHER, len(keys))):
            key, step = keys[U(i)], WINDOW
            if start + WINDOW <= len(others):
                step = count_below(others, start, key, WINDOW)
                before = max(before, start + step) if step == WINDOW else start + step
            while step == WINDOW and before < len(others) and others[U(before)] < key:
                before += 1
            through = max(through, before)
            while through < len(others) and others[U(through)] == key:
                through += 1
            total += before + through
            if masses is None:
                out[U(order[U(i)])] = 0.5 * (before + through)
            else:
                out[U(order[U(i)])] = 0.5 * masses[U(before)] + 0.5 * masses[U(through)]
    return total


@kernel
def squared_distance(first: Array, second: Array | None) -> float:
    """The sum of the squared differences; without `second`, of the squares."""
    total = lost = 0.0
    for i in range(len(first)):
        gap = first[i] if second is None else first[i] - second[i]
        total, lost = add(total, lost, gap * gap)
    return total + lost
