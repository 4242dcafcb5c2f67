"""A random sample of bounded size that merges. It only balances the work: no figure rests on it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.rows import Rows

SIZE = 1 << 18
TASK_ROWS = 1 << 21  # what a shuffle aims to send to each partition
MOST_PARTITIONS = 1 << 13  # so that each still gets 16 to 32 rows of the sample


class Sample(NamedTuple):
    rows: Rows
    layout: Layout  # of all rows, sampled or not
    seen: int  # the number of all rows
    step: int = 1  # one row in this many is in the sample

    @property
    def task_rows(self) -> int:
        return max(TASK_ROWS, -(-self.seen // MOST_PARTITIONS))

    def _thinned(self, step: int, seed: int) -> Rows:
        if step == self.step:
            return self.rows
        chances = np.random.default_rng([seed, self.seen]).random(self.rows.length, np.float32)
        return self.rows.take(np.flatnonzero(chances < self.step / step))


def merged(one: Sample | None, other: Sample | None) -> Sample | None:
    if not (samples := [sample for sample in (one, other) if sample]):
        return None
    count, layout = sum(s.seen for s in samples), samples[-1].layout
    layout = layout.merged(samples[0].layout)
    step = 1 << ((count - 1) // SIZE).bit_length()
    thinned = [sample._thinned(step, count + i) for i, sample in enumerate(samples)]
    return Sample(layout.joined(thinned), layout, count, step)


def cuts_between(keys: Array, ranges: int) -> Array:
    """The first key of each range but the first, so that the ranges share these keys evenly."""
    places = np.arange(1, ranges) * len(keys) // ranges
    return np.unique(np.sort(keys)[places]) if len(keys) else keys
