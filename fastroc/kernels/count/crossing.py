"""Screen the slices that cross three lists of conditions.

A *cell* is one combination of the three columns' bins. It has `LANES` sums for each of two classes,
and a condition is a range of bins, so any crossed slice's sums follow from the cells.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel

ROWS, MASS, SUM, SQUARES = range(4)
LANES, CELL = 4, 8
# The fields of a crossing: three views, how many bins of each it uses, and its first cell.
SIZES, FIRST_CELL = 3, 6
# The fields of what is kept of a slice, which are followed by its three conditions.
RANK, Z_SQUARED, GAIN, KEPT_ROWS, CONDITIONS = range(5)
FIELDS = CONDITIONS + 3
SURE = 1e9  # added to the rank of a slice that is past the critical value

U = np.uint64


@kernel
def count_edges_below(values: Array, edges: Array, first: int, out: Out) -> None:
    """Store `first` plus the number of edges at or below each value."""
    for i in range(len(values)):
        out[i] = first
    for edge in edges:
        for i in range(len(values)):
            out[i] += np.uint16(values[i] >= edge)


@count_edges_below.twin
def _count_edges_below(values: Array, edges: Array, first: int, out: Out) -> None:
    out[:] = first + np.where(values == values, edges.searchsorted(values, "right"), 0)


@kernel
def sum_into_cells(
    bins: Array,
    classes: Array,
    losses: Array,
    weights: Array | None,
    are_counts: bool,
    crossings: Array,
    cells: Out,
) -> None:
    """`bins` has a row for each view. A bin past those that a crossing uses counts as bin 0."""
    for t in range(len(crossings)):
        one, two, three = bins[crossings[t, 0]], bins[crossings[t, 1]], bins[crossings[t, 2]]
        size_a, size_b, size_c = U(crossings[t, 3]), U(crossings[t, 4]), U(crossings[t, 5])
        own = cells[crossings[t, FIRST_CELL] * CELL :]
        for i in range(len(losses)):
            a, b, c = U(one[i]), U(two[i]), U(three[i])
            cell = (a * U(a < size_a) * size_b + b * U(b < size_b)) * size_c + c * U(c < size_c)
            at = cell * U(CELL) + U(classes[i]) * U(LANES)
            loss, weight = np.float64(losses[i]), 1.0 if weights is None else weights[i]
            own[at + U(ROWS)] += 1.0
            own[at + U(MASS)] += weight
            own[at + U(SUM)] += weight * loss
            own[at + U(SQUARES)] += weight * loss * loss * (1.0 if are_counts else weight)


@helper
def _sum_bins(
    source: Array, width: int, conditions: Array, k: int, is_first: bool, out: Out
) -> float:
    """Make `out` the sum of condition `k`'s bins, each `width` numbers long. Returns its rows.

    Conditions are in order, so one that starts where the last did only adds to that one's sum.
    """
    start = conditions[k, 0]
    if is_first or start != conditions[k - 1, 0]:
        for i in range(width):
            out[U(i)] = 0.0
    else:
        start = conditions[k - 1, 1]
    for place in range(start, conditions[k, 1]):
        for i in range(width):
            out[U(i)] += source[U(place * width + i)]
    rows = 0.0
    for i in range(width // LANES):
        rows += out[U(i * LANES)]
    return rows


@helper
def _between(through: Array, low: int, high: int, lane: int) -> float:
    return through[U(high * CELL + lane)] - through[U(low * CELL + lane)]  # type: ignore[no-any-return]


@helper
def _keep(kept: Out, z_squared: float, gain: float, critical: float, rows: float) -> int:
    """Put a slice in the place of the lowest that is kept, if it ranks higher. Else return -1."""
    rank = SURE + np.sqrt(gain) if z_squared >= critical else np.sqrt(gain) * z_squared / critical
    lowest = 0
    for place in range(len(kept)):
        lowest = place if kept[place, RANK] < kept[lowest, RANK] else lowest
    if not rank > kept[lowest, RANK]:
        return -1
    kept[lowest, RANK], kept[lowest, Z_SQUARED] = rank, z_squared
    kept[lowest, GAIN], kept[lowest, KEPT_ROWS] = gain, rows
    return lowest


@kernel
def screen_cells(
    cells: Array,
    crossing: Array,
    conditions: Array,
    starts: Array,
    rules: tuple[float, float, float, bool, bool],
    by_class: Array,
    room: Out,
    kept: Out,
) -> int:
    """Keep the crossing's most suspect slices, and return how many have enough rows.

    A slice's loss is its mean in the first class, plus that in the second if both count. `z` is
    that loss over its own standard error, and the gain is its square over the variance that any
    rows of that number would have. `by_class` has rows for that variance times the number, and for
    the square that stands for an unseen row.
    """
    min_rows, least, critical, uses_both, is_two_sided = rules
    size_a, size_b, size_c = crossing[SIZES], crossing[SIZES + 1], crossing[SIZES + 2]
    own, width, count = cells[crossing[FIRST_CELL] * CELL :], size_c * CELL, 0
    line, through, slab = room[:width], room[width : 2 * width + CELL], room[2 * width + CELL :]
    first_a, first_b, first_c = starts[crossing[0]], starts[crossing[1]], starts[crossing[2]]
    for a in range(first_a, starts[crossing[0] + 1]):
        if conditions[a, 1] > size_a:
            break
        if _sum_bins(own, size_b * width, conditions, a, a == first_a, slab) < min_rows:
            continue
        for b in range(first_b, starts[crossing[1] + 1]):
            if conditions[b, 1] > size_b:
                break
            if _sum_bins(slab, width, conditions, b, b == first_b, line) < min_rows:
                continue
            for i in range(CELL):
                through[i] = 0.0
            for i in range(width):
                through[U(i + CELL)] = through[U(i)] + line[U(i)]
            for c in range(first_c, starts[crossing[2] + 1]):
                low, high = conditions[U(c), 0], conditions[U(c), 1]
                if high > size_c:
                    break
                rows = _between(through, low, high, ROWS)
                other_rows = _between(through, low, high, LANES + ROWS)
                if rows + other_rows < min_rows:
                    continue
                count += 1
                # To spare divisions, the loss and its error are both times the classes' masses.
                loss, scale = _between(through, low, high, SUM), _between(through, low, high, MASS)
                variance = _between(through, low, high, SQUARES) + by_class[1, 0]
                if uses_both:
                    other = _between(through, low, high, LANES + MASS)
                    squares = _between(through, low, high, LANES + SQUARES) + by_class[1, 1]
                    loss = loss * other + _between(through, low, high, LANES + SUM) * scale
                    variance = variance * other * other + squares * scale * scale
                    scale *= other
                signed = loss * (loss if is_two_sided else abs(loss))
                if signed > least * variance and rows > 0 and (other_rows > 0 or not uses_both):
                    usual = by_class[0, 0] / rows + (
                        by_class[0, 1] / other_rows if uses_both else 0
                    )
                    gain = signed / (scale * scale * usual)
                    place = _keep(kept, signed / variance, gain, critical, rows + other_rows)
                    if place >= 0:
                        kept[place, CONDITIONS], kept[place, CONDITIONS + 1] = a, b
                        kept[place, CONDITIONS + 2] = c
    return count
