"""The best cuts for round targets of FPR, recall and precision, all found in one pass.

Each is the cut that `Roc.threshold_for` gives, which would take a pass for each target.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.curves.points import Points
from fastroc.curves.thresholds import WEIGHTED_SLACK
from fastroc.figures.measures import Cells, Parameters, measure
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


class Targets(NamedTuple):
    fpr: list[float]  # at most
    tpr: list[float]  # at least
    precision: list[float]  # at least

    @classmethod
    def round(cls, fine: bool) -> Targets:
        """Whole percentages and single digits below 1% or, if not `fine`, the roundest of those."""
        digits, step = (range(1, 10), 1) if fine else ((1, 2, 5), 10)
        small = [float(f"{digit}e-{power}") for power in range(2, 7) for digit in digits]
        percents = [percent / 100 for percent in range(0, 101, step)]
        high = sorted({*percents[1:], 0.25, 0.75, 0.85, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999})
        return cls(sorted({*small, *percents}), high, high)


def target_keys(summary: Summary, targets: Targets) -> Array:
    """The keys of the best cuts. The best of all blocks is among the best of each."""
    candidates = Points.joined(summary.map(functools.partial(_best, targets)))
    return _best(targets, candidates).keys


def _best(targets: Targets, points: Segments | Points) -> Points:
    cells, slack = Cells(points, Parameters()), WEIGHTED_SLACK * (points.tp.dtype.kind == "f")
    tp, fp = points.tp, points.fp
    most_fpr = np.array(targets.fpr) * (1 + slack)
    least_tpr, least_precision = (
        np.array([limit * (1 - slack * (limit < 1)) for limit in limits]) for limits in targets[1:]
    )
    # For each point, the best precision from there on, from the last point backward.
    precision_ahead = np.maximum.accumulate(np.nan_to_num(measure("precision", cells))[::-1])
    lasts_within = np.append(
        measure("fpr", cells).searchsorted(most_fpr, "right") - 1,
        len(tp) - 1 - precision_ahead.searchsorted(least_precision),
    )
    firsts_within = measure("tpr", cells).searchsorted(least_tpr)
    # Of points with the same recall take the first, and of those with the same FPR the last.
    most_recall = tp.searchsorted(tp[lasts_within[lasts_within >= 0]])
    fewest_alarms = fp.searchsorted(fp[firsts_within[firsts_within < len(fp)]], "right") - 1
    # The last point stays, since a block may continue its run of equal FPRs.
    return Points.of(points, np.unique([*most_recall, *fewest_alarms, len(tp) - 1]))
