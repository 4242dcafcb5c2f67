"""Count the labelled rows that each model has no score for. `DROPPED` says how they come."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.inputs.rows import DROPPED, MARKS, UNLISTED, Rows


class Unscored(NamedTuple):
    """Each array has a place for each slice. Those of any split of the rows add up."""

    listed: Array  # the rows for which the slice is listed
    scored: Array
    unscored: Array

    @classmethod
    def of(cls, rows: Rows, models: int, slices: Array, count: int, counts: bool) -> Unscored:
        """`counts` says that a row stands for as many rows as its weight."""
        gaps = np.zeros(rows.length, np.int64) if rows.gaps is None else rows.gaps
        cells, dropped, unlisted = 2 * slices + ~rows.positive, gaps >= DROPPED, gaps & UNLISTED > 0
        # A row with no partner lacks the other table's keys, so nothing says which slice it is in.
        placed = np.flatnonzero(dropped & ~(unlisted & (gaps & ~MARKS > 0)))

        def totals(places: Array, sizes: Array | None) -> Array:
            sums = np.bincount(cells[places], None if sizes is None else sizes[places], 2 * count)
            return sums.astype(np.int64).reshape(-1, 2)

        return cls(
            np.bincount(slices[~unlisted], minlength=count),
            totals(~dropped, rows.weights if counts else None),
            np.stack([totals(placed, scores) for scores in rows.scores[:models]], axis=2),
        )

    def added_to(self, found: Findings, slices: Array | slice = slice(None)) -> Findings:
        listed, scored, unscored = (each[slices] for each in self)
        gaps = found.gaps | np.where(listed, 0, UNLISTED)
        return found._replace(gaps=gaps, scored=scored, unscored=unscored)
