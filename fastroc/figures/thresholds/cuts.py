"""Thresholds, as each slice's own scores decide them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Partial, chosen
from fastroc.figures.support import ALL_ROWS, NEGATIVES, POSITIVES
from fastroc.inputs.scale import LEAST_KEY
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments

ROUNDING = 1e-15  # 1 - 0.9 means 0.1, and three rows of ten are 0.3 whatever each weighs
UNLIKELY = 0.025  # the chance that one side of a 95% interval is wrong

# The rows that each rate is a share of. "top" is a number of all rows.
SIDES = {"recall": POSITIVES, "fpr": NEGATIVES, "flagged": ALL_ROWS, "top": ALL_ROWS}


def of_side(by_class: Array, side: int) -> Array:
    return np.asarray(by_class.sum(axis=0) if side == ALL_ROWS else by_class[side])


def reached(block: Segments, side: int) -> Array:
    """For each entry, the mass of that side at or above its score."""
    return block.tp + block.fp if side == ALL_ROWS else block.fp if side else block.tp


class Cut(NamedTuple):
    """A threshold for each slice."""

    key: Array  # the last that is flagged, if any is
    cells: Array  # rows of tp, fp, tn and fn

    def by_cell(self, rows: ScoredRows, values: Array) -> Array:
        """For each row, the value of its cell. `values` is laid out as `cells` is."""
        passed = values[[3, 2]]
        flagged = np.where(self.flags_any, values[:2], passed)
        return rows.step(self.key, flagged, flagged, passed)

    @property
    def flags_any(self) -> Array:
        return np.asarray(self.cells[0] + self.cells[1] > 0)


def candidate(block: Segments, rate: str, limit: Array) -> Partial:
    """The block's best threshold with at most this "fpr", or with at least this "recall".

    A budget of flagged rows is used up as far as ties allow, since nobody knows the labels yet.
    """
    if SIDES[rate] == ALL_ROWS:
        return nearest(block, rate, limit[None])
    first, (pos, neg) = block.starts[:-1], block.total
    if rate == "fpr":
        within = block.search(block.fp, neg * (limit + ROUNDING * (limit > 0)), right=True)
        tp = block.at(block.tp, within - 1, block.above[0])
        found, end = tp > block.above[0], block.search(block.tp, tp) + 1
    else:
        reaching = block.search(block.tp, pos * (limit - ROUNDING * (limit < 1)))
        if block.weighted:  # running sums may miss the total by a rounding error
            reaching = np.where(limit < 1, reaching, block.search(-block.fn, np.zeros(block.count)))
        fp = np.where(limit > 0, block.at(block.fp, reaching, -1), 0)
        end = block.search(block.fp, fp, right=True)
        found = end > first
    return found, block.at(block.keys, end - 1, LEAST_KEY), block.cells(end)


def nearest(block: Segments, rate: str, limits: Array) -> Partial:
    """As `candidate`, but the threshold whose rate is nearest, even if it gains nothing by that.

    It gives three arrays for each row of limits.
    """
    if side := SIDES[rate]:
        most = of_side(block.total, side) * (limits + ROUNDING)
        end = block.search(reached(block, side), most, right=True)
    else:
        end = block.search(block.tp, block.total[0] * (limits - ROUNDING)) + (limits > 0)
        end = np.where(
            block.above[0] < block.total[0] * limits, np.minimum(end, block.starts[1:]), 0
        )
    found, keys = end > block.starts[:-1], block.at(block.keys, end - 1, LEAST_KEY)
    cuts = zip(found, keys, block.cells(end).swapaxes(0, 1), strict=True)
    return [part for cut in cuts for part in cut]


def best_cut(parts: Partial, total: Array, rate: str = "fpr") -> Cut:
    """The best of the blocks' candidates: what `Roc.threshold_for` gives."""
    found = parts[0]
    if rate == "recall":
        false_alarms = np.where(found, parts[2][:, 1], np.inf)
        found = found & (false_alarms == false_alarms.min(axis=0))
    found, key, cells = chosen([found, *parts[1:]], len(found) - 1 - found[::-1].argmax(axis=0))
    origin = np.concatenate([0 * total, total[::-1]])
    return Cut(key, np.where(found, cells, origin))


def window(rate: Array | float, rows: Array, errors: float = 2) -> tuple[Array, Array]:
    """The rates between which a threshold at this rate may fall in another sample.

    The curve's slope is taken over two standard errors, after Woodruff (1952).
    """
    reach = errors * np.sqrt(rate * (1 - rate) / np.maximum(rows, 1))
    return np.maximum(0, rate - reach), np.minimum(1, rate + reach)


def beyond_last_row(rate: Array | float, rows: Array) -> Array:
    """Whether the true threshold at this rate may lie above all these rows; then, below them all.

    No sample can then bound that side, whatever the distribution of the scores.
    """
    return np.asarray(np.reshape([1 - rate, rate], (2, -1)) ** rows > UNLIKELY)


def rate_influences(
    rows: ScoredRows, key: Array, rates: Array, factors: Array, share: Array | float = 1
) -> Array:
    """The influences on the TPR and on the FPR at a fixed threshold, each times its factor.

    `share` is how much of the tie at `key` is flagged.
    """
    return rows.step(key, *((flag - rates) * (factors / rows.total) for flag in (1, share, 0)))
