"""The area under the ROC curve: the share of positive-negative pairs in the right order."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.figures.figure import (
    Caveats,
    Figure,
    Fit,
    Partial,
    added,
    register,
    units_of,
    value_on,
)
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel
from fastroc.kernels.stats.sums import add, unit_of
from fastroc.summary.block import Block, Mass
from fastroc.summary.segments import Segments
from fastroc.summary.store import RunStore
from fastroc.summary.summary import Summary

ROUNDING_SLACK = 1e-12

U = np.uint64


@dataclass(frozen=True)
class Auc(Figure):
    limits = 0.0, 1.0
    needs_every_score = False
    caveats = Caveats(is_unbiased=True)

    def partial(self, block: Segments) -> Partial:
        """Twice the ordered pairs or, with weights, the shares in the right and the wrong order."""
        if block.weighted:
            shares = np.empty((4, block.count))
            _weigh_pairs(
                block.pos, block.neg, block.starts, block.above, units_of(block.total), shares
            )
            return list(shares)
        pos, neg = block.total - block.above - block.below
        pairs = np.empty(block.count, np.int64)
        if 2 * int(pos.max()) * int(neg.max()) < 2**63:
            _count_pairs(block.pos, block.neg, block.starts, pairs)
        else:  # in Python's integers
            pairs = pairs.astype(object)
            _count_pairs.function(
                block.pos.astype(object), block.neg.astype(object), block.starts, pairs
            )
        if block.count > 1:
            return [pairs]
        # The pairs of one large slice may not fit 64 bits, even if those of each block do.
        return [np.array([pairs.item(0) + 2 * block.above.item(0) * neg.item(0)], object)]

    def right_and_wrong(self, parts: Partial, total: Array) -> tuple[Array, Array]:
        """The pairs in each order, in any one unit. Without weights they are exact."""
        if len(parts) > 1:
            return added(*parts[:2]), added(*parts[2:])
        right, (pos, neg) = parts[0].sum(axis=0), total.astype(parts[0].dtype)
        return right, np.maximum(1, 2 * pos * neg) - right

    def finish(self, parts: Partial, total: Array) -> Fit:
        right, wrong = self.right_and_wrong(parts, total)
        return Fit(right / (right + wrong))

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        """A row's placement, which is the share of the other class that it is in order with."""
        out = np.empty((2, len(block.keys)))
        _place(block.pos, block.neg, block.starts, block.above, block.total, fit.value, out)
        return out[0], out[1]


register("auc", Auc)


@kernel
def _count_pairs(pos: Array, neg: Array, starts: Array, out: Out) -> None:
    for s in range(len(out)):
        pairs = tp = 0
        for i in range(starts[s], starts[s + 1]):
            pairs += neg[U(i)] * (2 * tp + pos[U(i)])
            tp += pos[U(i)]
        out[s] = pairs


@kernel
def _weigh_pairs(
    pos: Array, neg: Array, starts: Array, above: Array, units: Array, out: Out
) -> None:
    for s in range(len(starts) - 1):
        own_pos, own_neg = pos[starts[s] : starts[s + 1]], neg[starts[s] : starts[s + 1]]
        out[0, s], out[1, s] = _ranks(own_neg, own_pos, above[0, s], units[1, s], units[0, s])
        out[2, s], out[3, s] = _ranks(own_pos, own_neg, above[1, s], units[0, s], units[1, s])


@kernel
def _weigh_whole(pos: Array, neg: Array, positives: float, negatives: float) -> float:
    pos_unit, neg_unit = unit_of(positives), unit_of(negatives)
    right, right_lost = _ranks(neg, pos, 0.0, neg_unit, pos_unit)
    wrong, wrong_lost = _ranks(pos, neg, 0.0, pos_unit, neg_unit)
    share: float = (right + right_lost) / ((right + right_lost) + (wrong + wrong_lost))
    return share


@helper
def _ranks(mass: Array, others: Array, start: Any, unit: object, other_unit: Any) -> Any:
    """Sum each mass times the others' mass before it, ties counting half."""
    before, before_lost = start * other_unit, 0.0
    total = lost = 0.0
    for i in range(len(mass)):
        other = others[i] * other_unit
        total, lost = add(total, lost, mass[i] * unit * (before + (before_lost + 0.5 * other)))
        before, before_lost = add(before, before_lost, other)
    return total, lost


@kernel
def _place(
    pos: Array, neg: Array, starts: Array, above: Array, total: Array, aucs: Array, out: Out
) -> None:
    for s in range(len(aucs)):
        tp, fp, auc = above[0, s], above[1, s], aucs[s]
        per_pos, per_neg = 1.0 / np.float64(total[0, s]), 1.0 / np.float64(total[1, s])
        for i in range(starts[s], starts[s + 1]):
            out[0, U(i)] = (1.0 - auc - (fp + 0.5 * neg[U(i)]) * per_neg) * per_pos
            out[1, U(i)] = ((tp + 0.5 * pos[U(i)]) * per_pos - auc) * per_neg
            tp += pos[U(i)]
            fp += neg[U(i)]


def auc_of_pairs(twice_ordered: int, positives: int, negatives: int) -> float:
    return twice_ordered / (2 * positives * negatives)  # Python rounds this once


def weighted_auc_of(block: Block, total: Mass) -> float:
    """What `Auc` gives when all rows are one block, in one call."""
    return _weigh_whole(block.pos, block.neg, total.pos, total.neg)


def auc(summary: Summary) -> float:
    """On a sketch, pairs in one bucket count half, which gives the middle of the bounds."""
    summary.require_classes()
    store = summary.store
    if (block := summary.only_block) is not None and summary.metadata.weighted:
        return weighted_auc_of(block, summary.total)
    if isinstance(store, RunStore) and store.is_many_plain_runs and not summary.knows(Auc()):
        return auc_of_pairs(store.twice_ordered_pairs, *summary.total)
    return value_on(summary, Auc())


def auc_bounds(summary: Summary) -> tuple[float, float]:
    middle = auc(summary)
    if not summary.level:
        return middle, middle
    reach = float(np.sum(summary.parts(auc_doubt)))
    return max(0.0, middle - reach), min(1.0, middle + reach)


def auc_doubt(block: Segments) -> Array:
    """How far the AUC of a sketch may be off: half the share of the pairs in buckets of several
    scores.
    """
    units = units_of(block.total)
    with np.errstate(all="ignore"):  # a slice may lack a class
        pairs = np.zeros(block.count)
        _pairs_within(
            block.block.firsts, block.keys, block.pos, block.neg, block.starts, units, pairs
        )
        share = pairs / (block.total * units).prod(axis=0)
    return np.where(share > 0, share / 2 + ROUNDING_SLACK, 0)


@kernel
def _pairs_within(
    firsts: Any, lasts: Array, pos: Array, neg: Array, starts: Array, units: Array, out: Out
) -> None:
    for s in range(len(out)):
        pairs, pos_unit, neg_unit = 0.0, units[0, s], units[1, s]
        for i in range(starts[s], starts[s + 1]):
            is_wide = int(firsts[U(i)] != lasts[U(i)])
            pairs += is_wide * (pos[U(i)] * pos_unit) * (neg[U(i)] * neg_unit)
        out[s] = pairs
