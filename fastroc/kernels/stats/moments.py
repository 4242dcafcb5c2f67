"""Sum the powers of influences, for each model and for the differences between models.

Rows come in the order of their slices, the positives first: `spans` holds where each class of each
slice starts. `other`, if given, is subtracted from `own`. The four sums are of the
squares of the positives, of the negatives and of both together; then of the fourth powers.

`out` has zeros for each column, slice and sum. The first column is the difference, or `own` alone.
With three, `own` and `other` follow it, which spares reading them again.
"""

from __future__ import annotations

import itertools

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.runtime.primitives import AHEAD, prefetch
from fastroc.kernels.runtime.uncompiled import require_few

SUMS, SIZES = 4, 6
LANES = 64  # separate totals, which the processor adds to all at once
STRIP = 16 * LANES  # units that stay in the nearest cache while a pair's three columns are summed

U = np.uint64


@helper
def _value(own: Array, other: Array | None, i: int) -> float:
    value: float = own[U(i)] if other is None else own[U(i)] - other[U(i)]
    return value


@helper
def _powers(x: float, counts: Array | None, i: int) -> tuple[float, float]:
    square = x * x if counts is None else counts[U(i)] * x * x
    return square, square * x * x


@helper
def _add_row_powers(
    own: Array, other: Array | None, counts: Array | None, start: int, stop: int, lanes: Out
) -> None:
    squares, fourths, rest = lanes[0], lanes[1], stop - (stop - start) % (2 * LANES)
    for first in range(start, rest, 2 * LANES):  # two at a time, which halves the stores
        for j in range(LANES):
            i, k = first + j, first + j + LANES
            a = _powers(_value(own, other, i), counts, i)
            b = _powers(_value(own, other, k), counts, k)
            squares[j] += a[0] + b[0]
            fourths[j] += a[1] + b[1]
    for first in range(rest, stop, LANES):
        for j in range(min(LANES, stop - first)):
            a = _powers(_value(own, other, first + j), counts, first + j)
            squares[j] += a[0]
            fourths[j] += a[1]


@helper
def _clear(lanes: Out, columns: int, width: int) -> None:
    for column in range(columns):
        for k in range(lanes.shape[1]):
            for j in range(width):
                lanes[column, k, j] = 0.0


@kernel
def sum_row_powers(
    own: Array, other: Array | None, counts: Array | None, spans: Array, out: Out
) -> None:
    lanes = np.empty((3, 2, LANES))
    for span in range(len(spans) - 1):
        width = min(LANES, spans[span + 1] - spans[span])
        _clear(lanes, len(out), width)
        for start in range(spans[span], spans[span + 1], STRIP):
            stop = min(start + STRIP, spans[span + 1])
            _add_row_powers(own, other, counts, start, stop, lanes[0])
            if other is not None:
                for column in range(1, len(out)):
                    alone = own if column == 1 else other
                    _add_row_powers(alone, None, counts, start, stop, lanes[column])
        for column in range(len(out)):
            sums = out[column, span >> 1]
            for j in range(width):
                sums[span & 1] += lanes[column, 0, j]
                sums[3] += lanes[column, 1, j]
            sums[2] = sums[0] + sums[1]


@sum_row_powers.twin
def _sum_row_powers(
    own: Array, other: Array | None, counts: Array | None, spans: Array, out: Out
) -> None:
    """It adds in the kernel's order, and so gives the same bits."""
    require_few(len(spans))
    values = np.array([own] if other is None else [own - other, own, other][: len(out)])
    squares = values * values if counts is None else counts * values * values
    powers = np.stack([squares, squares * values * values])
    for span, (start, stop) in enumerate(itertools.pairwise(spans.tolist())):
        rest = stop - (stop - start) % (2 * LANES)
        pairs = powers[..., start:rest].reshape(2, len(out), -1, 2, LANES)
        lanes = np.zeros((2, len(out), 1 + LANES))
        lanes[..., 1:] = (pairs[..., 0, :] + pairs[..., 1, :]).sum(axis=2)
        for first in range(rest, stop, LANES):
            lanes[..., 1 : 1 + stop - first] += powers[..., first : min(first + LANES, stop)]
        sums = out[:, span >> 1]
        lanes[1, :, 0] = sums[:, 3]
        sums[:, span & 1], sums[:, 3] = lanes.cumsum(axis=2)[..., -1]
        sums[:, 2] = sums[:, 0] + sums[:, 1]


@kernel
def sum_squared_shares(
    weights: Array, counts: Array | None, spans: Array, total: Array, out: Out
) -> None:
    """For each class and slice, of the rows' shares of its `total`."""
    lanes = np.empty(LANES)
    for span in range(len(spans) - 1):
        whole, width = total[span & 1, span >> 1], min(LANES, spans[span + 1] - spans[span])
        for j in range(width):
            lanes[j] = 0.0
        for first in range(spans[span], spans[span + 1], LANES):
            for j in range(min(LANES, spans[span + 1] - first)):
                lanes[j] += _powers(weights[U(first + j)] / whole, counts, first + j)[0]
        for j in range(width):
            out[span & 1, span >> 1] += lanes[j]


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
            prefetch(latest, clusters[U(min(i + AHEAD, len(clusters) - 1))])
            cluster = U(clusters[U(i)])
            new = int(latest[cluster] < first)
            latest[cluster] += (count - latest[cluster]) & -new  # with no branch to guess
            count += new
            units[U(i)] = 2 * latest[cluster] + (span & 1)
        starts[(span >> 1) + 1] = count


@kernel
def sum_by_unit(values: Array | None, weights: Array | None, units: Array, out: Out) -> None:
    for i in range(len(units)):
        prefetch(out, units[U(min(i + AHEAD, len(units) - 1))])
        value = 1.0 if values is None else values[i]
        out[U(units[i])] += value if weights is None else value * weights[i]


@helper
def _add_cluster_powers(own: Array, other: Array | None, start: int, stop: int, lanes: Out) -> None:
    pos_squares, neg_squares, squares, fourths = lanes[0], lanes[1], lanes[2], lanes[3]
    for first in range(start, stop, LANES):
        for j in range(min(LANES, stop - first)):
            pos = _value(own, other, 2 * (first + j))
            neg = _value(own, other, 2 * (first + j) + 1)
            square = (pos + neg) * (pos + neg)
            pos_squares[j] += pos * pos
            neg_squares[j] += neg * neg
            squares[j] += square
            fourths[j] += square * square


@kernel
def sum_cluster_powers(own: Array, other: Array | None, starts: Array, out: Out) -> None:
    """The arrays have each cluster's positives' sum, then its negatives'."""
    lanes = np.empty((3, SUMS, LANES))
    for s in range(len(starts) - 1):
        width = min(LANES, starts[s + 1] - starts[s])
        _clear(lanes, len(out), width)
        for start in range(starts[s], starts[s + 1], STRIP):
            stop = min(start + STRIP, starts[s + 1])
            _add_cluster_powers(own, other, start, stop, lanes[0])
            if other is not None:
                for column in range(1, len(out)):
                    alone = own if column == 1 else other
                    _add_cluster_powers(alone, None, start, stop, lanes[column])
        for column in range(len(out)):
            for j in range(width):
                for k in range(SUMS):
                    out[column, s, k] += lanes[column, k, j]


@kernel
def measure_clusters(masses: Array, starts: Array, total: Array, out: Out) -> None:
    """For each slice: its clusters with positives, with negatives, and in all; then the sums of
    the clusters' squared shares of the positives, of the negatives, and of all rows.
    """
    for s in range(len(starts) - 1):
        per_pos, per_neg = 1.0 / np.float64(total[0, s]), 1.0 / np.float64(total[1, s])
        per_row = 1.0 / np.float64(total[0, s] + total[1, s])
        with_pos = with_neg = 0
        pos_squares = neg_squares = squares = 0.0
        for unit in range(starts[s], starts[s + 1]):
            pos, neg = masses[U(2 * unit)], masses[U(2 * unit + 1)]
            with_pos += int(pos > 0)
            with_neg += int(neg > 0)
            of_pos, of_neg, of_all = pos * per_pos, neg * per_neg, (pos + neg) * per_row
            pos_squares += of_pos * of_pos
            neg_squares += of_neg * of_neg
            squares += of_all * of_all
        out[0, s], out[1, s], out[2, s] = with_pos, with_neg, starts[s + 1] - starts[s]
        out[3, s], out[4, s], out[5, s] = pos_squares, neg_squares, squares


@kernel
def find_large_clusters(
    masses: Array,
    starts: Array,
    total: Array,
    units: Array,
    spans: Array,
    least: Array,
    least_rows: int,
    shares: Out,
    rows: Out,
) -> None:
    """Store each slice's greatest share that is above its `least`, and a row of that cluster.

    A cluster has a share of the positives, of the negatives and of all rows.
    """
    for s in range(len(starts) - 1):
        wholes, found = (total[0, s], total[1, s], total[0, s] + total[1, s]), -1
        for unit in range(starts[s], starts[s + 1]):
            pos, neg = masses[U(2 * unit)], masses[U(2 * unit + 1)]
            for k, part in enumerate((pos, neg, pos + neg)):
                if part > least[k] * wholes[k] and part > shares[s] * wholes[k]:
                    shares[s], found = part / wholes[k], unit
        if found >= 0:
            count = 0
            for row in range(spans[2 * s], spans[2 * s + 2]):
                if units[U(row)] >> 1 == found:
                    rows[s], count = row, count + 1
            shares[s] *= int(count >= least_rows)
