"""Sum the powers of influences, for each model and for the differences between models.

Rows come in the order of their slices, the positives first: `spans` holds where each class of each
slice starts. A column is a model and the one to subtract from it, or -1. The five sums are of the
squares of the positives, of the negatives and of both together; then of cubes, and fourth powers.
"""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel

LANES = 64  # separate totals, which the processor adds to all at once

U = np.uint64


@kernel
def sum_row_powers(
    influences: Array, counts: Array | None, spans: Array, columns: Array, out: Out
) -> None:
    """`out` has zeros for each slice, column and sum."""
    lanes = np.empty((3, LANES))
    squares, cubes, fourths = lanes[0], lanes[1], lanes[2]
    for span in range(len(spans) - 1):
        start, stop = spans[span], spans[span + 1]
        width = min(LANES, stop - start)
        for c in range(len(columns)):
            own, other = influences[columns[c, 0]], influences[max(columns[c, 1], 0)]
            paired = columns[c, 1] >= 0
            for j in range(width):
                squares[j] = cubes[j] = fourths[j] = 0.0
            for first in range(start, stop, LANES):
                for j in range(min(LANES, stop - first)):
                    i = U(first + j)
                    x = own[i] - other[i] if paired else own[i]
                    square = x * x if counts is None else counts[i] * x * x
                    squares[j] += square
                    cubes[j] += square * x
                    fourths[j] += square * x * x
            sums = out[span >> 1, c]
            for j in range(width):
                sums[span & 1] += squares[j]
                sums[3] += cubes[j]
                sums[4] += fourths[j]
            sums[2] = sums[0] + sums[1]


@kernel
def number_within_slices(
    clusters: Array, spans: Array, latest: Out, units: Out, starts: Out
) -> None:
    """Number each slice's clusters apart. A row gets twice that number, plus 1 if it is negative.

    `latest` has a -1 for each cluster.
    """
    count = starts[0] = 0
    for span in range(len(spans) - 1):
        first = starts[span >> 1]
        for i in range(spans[span], spans[span + 1]):
            cluster = U(clusters[U(i)])
            new = latest[cluster] < first
            latest[cluster] = count if new else latest[cluster]
            count += int(new)
            units[U(i)] = 2 * latest[cluster] + (span & 1)
        starts[(span >> 1) + 1] = count


@kernel
def sum_by_unit(values: Array, weights: Array | None, units: Array, out: Out) -> None:
    for i in range(len(units)):
        out[U(units[i])] += values[i] if weights is None else values[i] * weights[i]


@kernel
def sum_cluster_powers(sums: Array, starts: Array, columns: Array, out: Out) -> None:
    """`sums` has a row for each model: each cluster's positives' sum, then its negatives'."""
    for s in range(len(starts) - 1):
        for c in range(len(columns)):
            own, other = sums[columns[c, 0]], sums[max(columns[c, 1], 0)]
            paired = columns[c, 1] >= 0
            pos_squares = neg_squares = squares = cubes = fourths = 0.0
            for unit in range(starts[s], starts[s + 1]):
                i = U(2 * unit)
                pos = own[i] - other[i] if paired else own[i]
                neg = own[i + U(1)] - other[i + U(1)] if paired else own[i + U(1)]
                square = (pos + neg) * (pos + neg)
                pos_squares += pos * pos
                neg_squares += neg * neg
                squares += square
                cubes += square * (pos + neg)
                fourths += square * square
            found = out[s, c]
            found[0], found[1], found[2], found[3], found[4] = (
                pos_squares,
                neg_squares,
                squares,
                cubes,
                fourths,
            )


@kernel
def measure_clusters(masses: Array, starts: Array, total: Array, out: Out) -> None:
    """For each slice: its clusters with positives, with negatives, and in all; then for each class
    the sum of the clusters' squared shares.
    """
    for s in range(len(starts) - 1):
        for side in range(2):
            present, squares, per_mass = 0, 0.0, 1.0 / np.float64(total[side, s])
            for unit in range(starts[s], starts[s + 1]):
                share = masses[U(2 * unit + side)] * per_mass
                present += int(share > 0)
                squares += share * share
            out[side, s], out[3 + side, s] = present, squares
        out[2, s] = starts[s + 1] - starts[s]
