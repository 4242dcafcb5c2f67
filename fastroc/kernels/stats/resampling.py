"""Draw resamples, and walk their curves.

A cell is a range of scores. Masses have a row per resample and a column per cell, the most
positive first. A curve may come in pieces: `before` holds each resample's mass above the piece.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.sort.hashing import GOLDEN, mixed

U = np.uint64


@kernel
def draw_rows(cell_of_row: Array, draws: Array, seeds: Array, masses: Out) -> None:
    """For each resample, pick `draws` rows with replacement, and count them by cell."""
    rows = float(len(cell_of_row)) / 2.0**53
    last = len(cell_of_row) - 1
    for r in range(len(draws)):
        state, counts = seeds[r], masses[r]
        for _ in range(draws[r]):
            state += GOLDEN
            row = min(last, int(np.int64(mixed(state) >> U(11)) * rows))
            counts[U(cell_of_row[U(row)])] += 1


@kernel
def add_by_cell(cell_of_row: Array, row_masses: Array, masses: Out) -> None:
    for r in range(len(masses)):
        for row in range(len(cell_of_row)):
            masses[r, U(cell_of_row[row])] += row_masses[r, row]


@kernel
def add_areas(
    along: Array, across: Array, before: Array, totals: Array, low: float, high: float, out: Out
) -> None:
    """Integrate one class's rate over a range of the other's, linearly inside a cell."""
    for r in range(len(out)):
        x, y = before[0, r], before[1, r]
        start, stop = low * totals[0, r], high * totals[0, r]
        area = 0.0
        for c in range(along.shape[1]):
            width, rise = along[r, c], across[r, c]
            if start <= x and x + width <= stop:
                area += width * (y + 0.5 * rise)
            elif x >= stop:
                break
            elif x + width > start:
                left, right = max(start - x, 0.0), min(stop - x, width)
                area += (right - left) * (y + rise * (0.5 * (left + right) / width))
            x += width
            y += rise
        out[r, 0] += area / totals[0, r] / totals[1, r]


@kernel
def find_heights(
    along: Array,
    across: Array,
    before: Array,
    totals: Array,
    rates: Array,
    nudge: float,
    inside: float,
    out: Out,
) -> None:
    """Store one class's rate where the other's first passes each ascending rate, unless known.

    `nudge` moves the rates by a rounding error, to one side of a vertical step. `inside` is
    the part of a cell's rise to take, or NaN to interpolate. Unknown heights are NaN.
    """
    for r in range(len(out)):
        k = 0
        while k < len(rates) and not np.isnan(out[r, k]):
            k += 1
        x = y = 0.0  # sums within the piece lose fewer digits
        c = 0
        while k < len(rates) and c < along.shape[1]:
            target = rates[k] * totals[0, r]
            if x + along[r, c] > target * nudge - before[0, r]:
                part = (target - before[0, r] - x) / along[r, c] if np.isnan(inside) else inside
                height = before[1, r] + y + across[r, c] * min(max(part, 0.0), 1.0)
                out[r, k] = min(height / totals[1, r], 1.0)
                k += 1
            else:
                x += along[r, c]
                y += across[r, c]
                c += 1


@kernel
def add_precisions(pos: Array, neg: Array, before: Array, totals: Array, out: Out) -> None:
    """Sum each cell's gain in recall times the precision there."""
    for r in range(len(out)):
        tp, fp, total = before[0, r], before[1, r], 0.0
        for c in range(pos.shape[1]):
            tp += pos[r, c]
            fp += neg[r, c]
            total += pos[r, c] * (tp / max(tp + fp, 5e-324))
        out[r, 0] += total / totals[0, r]
