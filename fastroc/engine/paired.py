"""DeLong's variances for scores of the same rows, and Obuchowski's (1997) for clusters.

Each is a sum of squares. So a model becomes a few vectors of influences: their squared length
is the variance of its AUC, and the squared distance between two models that of the difference.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.held import Held
from fastroc.execution.threads import in_order, thread_count
from fastroc.figures.area import auc_of_pairs
from fastroc.inference.delong import correction
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.kernels.stats.placements import place, squared_distance
from fastroc.summary.block import running


class Influences(NamedTuple):
    auc: float
    vectors: list[Array]  # without clusters: of the positives, and of the negatives

    def variances(self, other: Influences | None = None) -> list[float]:
        """The parts of the variance of the AUC, or of its difference from the other's."""
        return [
            squared_distance(vector, None if other is None else other.vectors[i])
            for i, vector in enumerate(self.vectors)
        ]


def influences(held: Held, weight_kind: str | None, model: int) -> Influences:
    threads = min(2, thread_count(held.threads, held.metadata.rows))
    ranked = list(in_order(sorted_with_order, held.keys[model], threads))
    (pos, _), (neg, doubled) = in_order(functools.partial(_above, held, ranked), (0, 1), threads)
    del ranked
    if held.weights is None:
        auc = auc_of_pairs(doubled, *held.total)
    else:
        auc = min(1.0, float((neg * held.shares(1)).sum() / held.total.pos))
    # Each row's placement less the AUC, still in units of the other class's mass.
    pos -= (1 - auc) * held.total.neg
    neg -= auc * held.total.pos
    for side, (vector, unit) in enumerate([(pos, -held.total.neg), (neg, held.total.pos)]):
        factor = held.shares(side)
        if held.clusters is None:
            factor = factor if weight_kind == "sampling" else np.sqrt(factor)
            factor *= math.sqrt(correction(weight_kind, held.total[side], len(vector)))
        vector *= factor / unit
    return Influences(auc, [pos, neg] if held.clusters is None else _of_clusters(held, pos, neg))


def _above(held: Held, ranked: list[tuple[Array, Array]], side: int) -> tuple[Array, int]:
    """The other class's mass above each row of this one, and the sum of the doubled ranks."""
    (keys, order), (others, their_order) = ranked[side], ranked[1 - side]
    masses = None
    if held.weights is not None:
        masses = running(np.append(0.0, held.weights[1 - side].take(their_order)))
    out = np.empty(len(keys))
    return out, place(keys, order, others, masses, out)


def _of_clusters(held: Held, pos: Array, neg: Array) -> list[Array]:
    """The paper's three terms, each with its own `n / (n - 1)`, regrouped as squares."""
    assert held.clusters is not None
    sums = [held.by_cluster(0, pos), held.by_cluster(1, neg)]
    present = [np.bincount(codes, minlength=len(sums[0])) > 0 for codes in held.clusters]
    *own, both = (1 / (np.count_nonzero(p) - 1) for p in (*present, present[0] | present[1]))
    return [
        math.sqrt(1 + both) * (sums[0] + sums[1]),
        *(math.sqrt(own[side] - both) * sums[side] for side in (0, 1)),
    ]
