"""A confusion table straight from the rows: one pass, no sort, no summary."""

from __future__ import annotations

import dataclasses
import functools
import math
from typing import Any, NamedTuple

import numpy as np

from fastroc.curves.confusion import Confusion, Setting
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import FLOAT_TYPES, LEAST_KEY, MOST_KEY, Scale
from fastroc.kernels.count.checks import are_shares
from fastroc.kernels.stats.sums import count_cells, weigh_cells
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import require_finite


class Counts(NamedTuple):
    """The cells of some rows, for each type that the scores may yet widen to.

    A threshold is rounded to the type of all the scores, which a stream shows only at its end.
    """

    scale: Scale | None  # None without rows
    cells: dict[str, tuple[Any, ...]]  # by type: tp, fp, tn, fn
    shares: bool  # whether all scores lie in [0, 1]
    dropped: int
    filtered: int = 0

    def merged(self, other: Counts) -> Counts:
        dropped, filtered = self.dropped + other.dropped, self.filtered + other.filtered
        if self.scale is None or other.scale is None:
            return (other if self.scale is None else self)._replace(
                dropped=dropped, filtered=filtered
            )
        cells = {
            kind: tuple(map(_added, self.cells[kind], other.cells[kind]))
            for kind in self.cells.keys() & other.cells.keys()
        }
        return Counts(
            self.scale.widened(other.scale), cells, self.shares and other.shares, dropped, filtered
        )


NO_COUNTS = Counts(None, {}, True, 0)
_WHOLE = "whole numbers"


def _added(one: Any, other: Any) -> Any:
    """Add counts, or sums of weights that are kept as a total and what its rounding lost."""
    if isinstance(one, int):
        return one + other
    total = one[0] + other[0]
    return total, math.fsum([*one, *other, -total]) if math.isfinite(total) else 0.0


@functools.lru_cache(maxsize=64, typed=True)
def _cuts(scale: Scale, threshold: object, strict: bool) -> dict[str, int]:
    """For each possible final type, the `sort_key` after which the prediction changes."""
    lasts = {scale.type if scale.floats else _WHOLE: scale.last_flagged(threshold, strict)}
    for kind in () if scale.categories else FLOAT_TYPES[1:]:
        if np.can_cast(scale.dtype, kind):
            wide = Scale(kind, scale.direction)
            rounded = wide.rounded(threshold)
            lasts[kind] = (wide if scale.floats else scale).last_flagged(rounded, strict)
    return {kind: ~last - 1 if scale.flip else last for kind, last in lasts.items()}


def count(threshold: object, strict: bool, direction: str, batch: Rows) -> Counts:
    if not len(scores := batch.scores[0]):
        return NO_COUNTS._replace(dropped=batch.dropped, filtered=batch.filtered)
    scale = Scale.of(scores, batch.types[0], direction)
    cuts = _cuts(scale, threshold, strict)
    by_cut = {cut: _cells(batch, cut, direction) for cut in set(cuts.values())}
    cells = {kind: by_cut[cut] for kind, cut in cuts.items()}
    shares = are_shares(scores) and not scale.categories
    return Counts(scale, cells, shares, batch.dropped, batch.filtered)


def _cells(batch: Rows, cut: int, direction: str) -> tuple[Any, ...]:
    all_above = cut < LEAST_KEY
    scores, cut = batch.scores[0], MOST_KEY if all_above else cut
    cells: list[Any]
    if batch.weights is None:
        both, above, positives = count_cells(scores, batch.positive, cut)
        cells = [len(scores) - above - positives + both, positives - both, above - both, both]
    else:
        sums = np.zeros((4, 2))
        weigh_cells(scores, batch.positive, batch.weights, cut, sums)
        cells = [(total, lost if math.isfinite(total) else 0.0) for total, lost in sums.tolist()]
    tn, fn, fp, tp = cells if (direction == "higher") != all_above else cells[2:] + cells[:2]
    return tp, fp, tn, fn


def confusion_of(counts: Counts, metadata: Metadata, threshold: object, strict: bool) -> Confusion:
    cells: Any = (0.0 if metadata.weighted else 0,) * 4
    if (scale := counts.scale) is not None:
        cells = counts.cells[scale.type if scale.floats else _WHOLE]
        cells = tuple(map(sum, cells)) if metadata.weighted else cells
    require_finite(cells)
    if counts.dropped or counts.filtered:
        metadata = dataclasses.replace(metadata, dropped=counts.dropped, filtered=counts.filtered)
    setting = Setting.of(metadata, counts.shares)
    tp, fp, tn, fn = cells
    return Confusion(threshold, strict, tp, fp, tn, fn, setting)
