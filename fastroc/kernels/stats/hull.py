"""The upper convex hull of a rising curve (Andrew's monotone chain)."""

from __future__ import annotations

from fastroc.kernels.runtime.jit import Array, Out, kernel


@kernel
def upper_hull(x: Array, y: Array, corners: Out) -> int:
    """Store the indexes of the hull's corners, and return their number."""
    found = 0
    for i in range(len(x)):
        while found >= 2:
            a, b = corners[found - 2], corners[found - 1]
            if (y[b] - y[a]) * (x[i] - x[a]) > (y[i] - y[a]) * (x[b] - x[a]):
                break
            found -= 1
        corners[found] = i
        found += 1
    return found
