"""The two variances of an AUC that Hanley and McNeil (1982) give."""

from __future__ import annotations

import math

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.figures import area
from fastroc.inference import delong
from fastroc.inference.variance import Variance
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

METHODS = ("hanley_mcneil", "exponential")


def _within_ties(segment: Segments) -> tuple[float, float]:
    """What breaking ties at random adds to the variance of each class's placements."""
    pos, neg = segment.pos / segment.whole.pos, segment.neg / segment.whole.neg
    return float((pos * neg**2).sum()) / 12, float((neg * pos**2).sum()) / 12


def variance_of(summary: Summary, weight_kind: str | None, method: str) -> Variance:
    if weight_kind == "sampling":
        raise InputError(
            Option("method", method),
            " needs counted rows, so it does not hold with ",
            Option("weight_kind", "sampling"),
        )
    sizes, auc = delong.class_rows(summary, weight_kind), area.auc(summary)
    # The variance of each class's placements: the paper's Q2 and Q1, less the squared AUC.
    if method == "exponential":
        placements = [auc**2 * (1 - auc) / (1 + auc), auc * (1 - auc) ** 2 / (2 - auc)]
    else:
        of_means = delong.class_variances(summary, weight_kind)
        ties = map(math.fsum, zip(*summary.parts(_within_ties), strict=True))
        placements = [v * (n - 1) + tie for v, n, tie in zip(of_means, sizes, ties, strict=True)]
    pos, neg = sizes
    total = auc * (1 - auc) + (neg - 1) * placements[0] + (pos - 1) * placements[1]
    return Variance(*np.full((len(Variance._fields), 1), total / pos / neg))
