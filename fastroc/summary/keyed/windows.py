"""Windows of consecutive groups, such as each country's last 28 days on each day."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.kernels.count.windows import find_homes, sum_windows
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.block import Block
from fastroc.summary.keyed.slice_block import Buckets, SliceBlock

# Each window looks through all the scores of its run of overlapping windows, so runs are cut.
LONGEST_RUN = 512


class Windows(NamedTuple):
    """Each one's first group, and the end of its groups. Neither ever falls."""

    firsts: Array
    stops: Array

    @classmethod
    def each_alone(cls, count: int) -> Windows:
        return cls(np.arange(count), np.arange(1, count + 1))

    @property
    def reach(self) -> tuple[int, int]:
        return self.firsts.item(0), self.stops.item(-1)

    @property
    def _opens_run(self) -> Array:
        """Where a window shares no group with the one before."""
        return np.append(True, self.firsts[1:] >= self.stops[:-1])

    def batches(self, before: Array, limit: int) -> Iterator[Windows]:
        """As many at a time as read at most `limit` entries, or else one alone.

        `before` has the entries before each group.
        """
        places, ends = np.arange(len(self.firsts)), before[self.stops]
        into_run = places - np.maximum.accumulate(places * self._opens_run)
        cuts = np.append(np.flatnonzero(into_run % LONGEST_RUN == LONGEST_RUN - 1) + 1, len(places))
        start = 0
        while start < len(places):
            fitting = ends.searchsorted(before[self.firsts[start]] + limit, "right")
            stop = min(max(start + 1, int(fitting)), int(cuts[cuts.searchsorted(start, "right")]))
            yield Windows(self.firsts[start:stop], self.stops[start:stop])
            start = stop

    def summed(self, groups: SliceBlock, buckets: Buckets, limit: int) -> Iterator[SliceBlock]:
        """A segment for each window, from one for each group. About `limit` entries at a time."""
        firsts, stops = (each - self.firsts[0] for each in self)
        if (self._opens_run & (stops - firsts == 1)).all() and len(stops) == stops[-1]:
            yield groups
            return
        # The scores of each run are sorted once, and every window then adds up by their places.
        run, block = self._opens_run.cumsum() - 1, groups.wide_block
        first_homes = np.append(groups.starts[firsts[self._opens_run]], groups.entries)
        keys, order = sorted_with_order(block.keys, first_homes)
        homes, first_keys = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        find_homes(keys, order, block.firsts, first_homes, homes, first_keys)
        entries = groups.starts[firsts], groups.starts[stops]
        windows = np.stack([*entries, first_homes[run], first_homes[run + 1]], axis=1)
        sizes = np.minimum(windows[:, 1] - windows[:, 0], windows[:, 3] - windows[:, 2])
        bounds = np.stack([firsts, stops], axis=1).ravel()
        levels, counts, sums = (
            add.reduceat(np.concatenate([column, column[:1]]), bounds)[::2]
            for add, column in zip((np.maximum, np.add, np.add), groups[2:5], strict=True)
        )
        turns = np.flatnonzero(np.diff(sizes.cumsum() // limit)) + 1
        for some in np.split(np.arange(len(windows)), turns):
            starts, kept, masses = _sums(block, homes, windows[some], int(sizes[some].sum()))
            found = Block(keys.take(kept), *masses)
            if block.firsts is not None:
                found = found._replace(firsts=first_keys.take(kept))
            slices = SliceBlock(some, starts, levels[some], counts[some], sums[some], found)
            yield slices.in_buckets(buckets) if slices.levels.any() else slices


def _sums(
    block: Block, homes: Array, windows: Array, room: int
) -> tuple[Array, Array, list[Array]]:
    """Where each window's entries start, their homes, and their masses and any squares."""
    starts, kept = np.empty(len(windows) + 1, np.int64), np.empty(room + 1, np.int64)
    is_counted, sums = block.pos.dtype.kind != "f", []
    for pos, neg in (block[1:3], block[3:5]):
        if pos is not None and neg is not None:
            out = np.empty((2, room + 1), pos.dtype)
            sum_windows(homes, pos, neg, windows, is_counted, starts, kept, out[0], out[1])
            sums += list(out[:, : starts[-1]])
    return starts, kept[: starts[-1]], sums
