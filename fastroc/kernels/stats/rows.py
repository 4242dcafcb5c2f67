"""Loops over rows in no order of score: `spans` holds where each class of each slice starts."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.stats.sums import add, multiply

LANES = 128  # separate totals, which the processor adds to several at a time

U = np.uint64


@kernel
def part_by_class(pos: Array, neg: Array, starts: Array, homes: Out, mass: Out, spans: Out) -> None:
    """Make a row of each entry's class that has mass. `homes` and `mass` need a spare place."""
    row = 0
    for span in range(len(spans) - 1):
        own = neg if span & 1 else pos
        for i in range(starts[span >> 1], starts[(span >> 1) + 1]):
            homes[U(row)], mass[U(row)] = i, own[U(i)]
            row += int(own[U(i)] > 0)
        spans[span + 1] = row


@kernel
def find_outer_keys(keys: Array, starts: Array, out: Out) -> None:
    """Store each slice's least key in `out[0]` and its greatest in `out[1]`, if it has any."""
    for s in range(len(starts) - 1):
        if starts[s] < starts[s + 1]:
            least = most = keys[starts[s]]
            for i in range(starts[s], starts[s + 1]):
                least, most = min(least, keys[U(i)]), max(most, keys[U(i)])
            out[0, s], out[1, s] = least, most


@kernel
def sum_each_side(
    keys: Array, mass: Array | None, spans: Array, cuts: Array, flag_any: Array, out: Out
) -> None:
    """Store each span's mass at the keys up to its cut in `out[0]`, and the rest in `out[1]`."""
    zero = out.dtype.type(0)
    for span in range(len(spans) - 1):
        cut, flags_any = cuts[span >> 1], flag_any[span >> 1]
        flagged = flagged_lost = passed = passed_lost = zero
        for i in range(spans[span], spans[span + 1]):
            is_flagged = np.int64((keys[U(i)] <= cut) & flags_any)
            own = zero + (1 if mass is None else mass[U(i)])
            flagged, flagged_lost = add(flagged, flagged_lost, own * is_flagged)
            passed, passed_lost = add(passed, passed_lost, own * (1 - is_flagged))
        out[0, span], out[1, span] = flagged + flagged_lost, passed + passed_lost


@kernel
def sum_terms(terms: Array, mass: Array | None, starts: Array, units: Array, out: Out) -> None:
    """As `split_sums`, of each term times its mass and its slice's unit, a power of two.

    The products lose nothing either, so tied rows give the same bits together as one by one.
    """
    totals, losses = np.empty(LANES), np.empty(LANES)
    for s in range(len(units)):
        unit, width = units[s], min(LANES, starts[s + 1] - starts[s])
        for k in range(width):
            totals[k] = losses[k] = 0.0
        for first in range(starts[s], starts[s + 1], LANES):
            for k in range(min(LANES, starts[s + 1] - first)):
                i = U(first + k)
                if mass is None:
                    totals[k], losses[k] = add(totals[k], losses[k], terms[i] * unit)
                else:
                    product, lost = multiply(terms[i], np.float64(mass[i]) * unit)
                    totals[k], losses[k] = add(totals[k], losses[k] + lost, product)
        total = lost = 0.0
        for k in range(width):
            total, lost = add(total, lost + losses[k], totals[k])
        out[0, s], out[1, s] = total, lost if np.isfinite(total) else 0.0


@kernel
def choose_by_key(keys: Array, spans: Array, cuts: Array, values: Array, out: Out) -> None:
    """See `ScoredRows.step`."""
    for span in range(len(spans) - 1):
        cut, own = cuts[span >> 1], values[:, span & 1, span >> 1]
        before, at, after = own[0], own[1], own[2]
        for i in range(spans[span], spans[span + 1]):
            key = keys[U(i)]
            out[U(i)] = before if key < cut else at if key == cut else after


@kernel
def add_to_rows(
    values: Array, rows: Array, spans: Array, factors: Array, extras: Array, out: Out
) -> None:
    """Add each value times its slice's factor to its row, and for a positive its slice's extra."""
    for span in range(len(spans) - 1):
        factor, extra = factors[span >> 1], 0.0 if span & 1 else extras[span >> 1]
        if factor:  # else the values may be undefined
            for i in range(spans[span], spans[span + 1]):
                out[U(rows[U(i)])] += factor * values[U(i)] + extra
        elif extra:
            for i in range(spans[span], spans[span + 1]):
                out[U(rows[U(i)])] += extra
