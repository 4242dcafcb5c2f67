"""A shortcut for many small slices of unweighted rows, when the bare AUC is all that is asked."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings, findings_of
from fastroc.engine.slices.job import Job
from fastroc.figures.area import Auc
from fastroc.figures.figure import Fit
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.count.groups import count_groups, deal_by_group

MOST_ROWS = 1 << 20  # more gain from threads, which this does not use


def applies(job: Job, rows: Rows) -> bool:
    is_plain = rows.weights is None and rows.gaps is None and rows.length <= MOST_ROWS
    is_bare = not (job.design or job.functions) and [each[0] for each in job.figures] == [Auc()]
    return is_plain and is_bare


def values(
    job: Job, scales: Sequence[Scale], rows: Rows, slices: Array, examples: Rows
) -> Findings:
    """Without variances. Counting the pairs takes no sort, and less than half the time."""
    fits, dealt = [], np.empty(rows.length, np.int64)
    for scale, scores in zip(scales, rows.scores, strict=False):
        aucs, masses = np.empty(examples.length), np.zeros(2 * examples.length, np.int64)
        deal_by_group(slices, rows.positive, scores, scale.flip, masses, dealt)
        count_groups(masses, dealt, aucs)
        fits.append(Fit(aucs))
    return findings_of(job, examples, masses[::2] + masses[1::2], masses.reshape(-1, 2).T, [fits])
