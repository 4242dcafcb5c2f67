"""Add up entries over windows that overlap, without sorting each window."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel

U = np.uint64


@kernel
def find_homes(
    keys: Out, order: Array, firsts: Array | None, starts: Out, homes: Out, kept: Out
) -> None:
    """Give each entry a home, which it shares with those of its segment that have the same key and
    the same first key. `keys` are sorted by `order`, and `starts` becomes those of the homes.

    Each home's key and first key are left in `keys` and `kept`.
    """
    count = first = 0
    for s in range(1, len(starts)):
        tie, last = count, 0
        for i in range(first, starts[s]):
            key, entry = keys[U(i)], U(order[U(i)])
            own = key if firsts is None else firsts[entry]
            if key != last:
                tie, last = count, key
            home = tie
            while home < count and kept[U(home)] != own:
                home += 1
            keys[U(home)], kept[U(home)], homes[entry] = key, own, home
            count += int(home == count)
        first, starts[s] = starts[s], count


@kernel
def sum_windows(
    homes: Array,
    pos: Array,
    neg: Array,
    windows: Array,
    slides: bool,
    starts: Out,
    kept: Out,
    kept_pos: Out,
    kept_neg: Out,
) -> None:
    """Keep each home that has an entry in the window, with the sums of the masses there.

    A window is its first entry and their end, and then its first home and their end. With
    `slides`, its sums follow from those of the one before, which is exact only for counts. The
    outputs need one place to spare.
    """
    sums = np.zeros((windows[:, 3].max(), 2), kept_pos.dtype)
    entries = np.zeros(len(sums), np.int32)
    count = starts[0] = held = end = 0
    for w in range(len(windows)):
        first, stop, low, high = windows[w, 0], windows[w, 1], windows[w, 2], windows[w, 3]
        if not slides or first >= end:
            sums[low:high], entries[low:high] = 0, 0
            held = end = first
        for start, until, sign in ((held, first, -1), (end, stop, 1)):
            for i in range(start, until):
                at = U(homes[U(i)])
                sums[at, 0] += sign * pos[U(i)]
                sums[at, 1] += sign * neg[U(i)]
                entries[at] += sign
        held, end = first, stop
        for home in range(low, high):
            at = U(count)
            kept[at], kept_pos[at], kept_neg[at] = home, sums[U(home), 0], sums[U(home), 1]
            count += int(entries[U(home)] > 0)
        starts[w + 1] = count
