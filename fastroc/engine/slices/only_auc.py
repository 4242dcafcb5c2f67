"""Two shortcuts for whole slices of unweighted rows, when the AUC is the only figure."""

from __future__ import annotations

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings, findings_of
from fastroc.engine.slices.job import Job
from fastroc.figures.area import Auc, auc_of_pairs
from fastroc.figures.figure import Fit
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.rows import Rows
from fastroc.kernels.count.groups import count_groups, deal_by_group
from fastroc.kernels.sort.merging import store_ranks
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.kernels.stats.segments import standardise

MANY_POSITIVES = 1 << 17  # from here, searching among them leaves the cache


def applies(job: Job, rows: Rows) -> bool:
    return rows.weights is None and [each[0] for each in job.figures] == [Auc()]


def is_large(job: Job, rows: Rows, total: Array) -> bool:
    """Whether `with_influences` can take slices of these masses, and is the quicker way."""
    is_one_slice = total.shape[1] == 1 and total.all()
    return bool(applies(job, rows) and is_one_slice and total[0, 0] >= MANY_POSITIVES)


def values(job: Job, layout: Layout, rows: Rows, slices: Array, examples: Rows) -> Findings:
    """Without variances. Counting the pairs takes no sort, and less than half the time."""
    fits, dealt = [], np.empty(rows.length, np.int64)
    for scale, scores in zip(layout.scales, rows.scores, strict=True):
        aucs, masses = np.empty(examples.length), np.zeros(2 * examples.length, np.int64)
        deal_by_group(slices, rows.positive, scores, scale.flip, masses, dealt)
        count_groups(masses, dealt, aucs)
        fits.append(Fit(aucs))
    return findings_of(job, examples, masses[::2] + masses[1::2], masses.reshape(-1, 2).T, [fits])


def with_influences(keys: Array, positives: int) -> tuple[Fit, Array]:
    """Of one slice whose positives come first. It makes no block, and takes half the time."""
    negatives, ranks = len(keys) - positives, np.empty(len(keys))
    pos, neg = sorted_with_order(keys[:positives]), sorted_with_order(keys[positives:])
    store_ranks(*pos, neg[0], ranks[:positives])
    auc = auc_of_pairs(store_ranks(*neg, pos[0], ranks[positives:]), positives, negatives)
    means, per_pair = np.array([(1 - auc) * negatives, auc * positives]), 1 / positives / negatives
    spans, influences = np.array([0, positives, len(keys)]), np.empty(len(keys))
    standardise(ranks, spans, means, np.array([-per_pair, per_pair]), influences)
    return Fit(np.array([auc])), influences
