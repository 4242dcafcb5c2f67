"""The vertical average of several curves (Fawcett 2006), such as those of folds."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.errors import InputError
from fastroc.kernels.jit import Array
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary


class MeanCurve(NamedTuple):
    fpr: Array
    tpr: Array
    std: Array  # of the curves' TPR, with n - 1


def _by_fpr(fpr: Array, tpr_sums: Array, counts: Array) -> Array:
    starts = np.flatnonzero(np.diff(fpr, prepend=-1))
    return np.stack([fpr[starts], *(np.add.reduceat(c, starts) for c in (tpr_sums, counts))])


def _beside(grid: Array, span: Span) -> Array:
    """The vertical runs next to each grid point, and those that may go on in another block."""
    runs = _by_fpr(span.fp / span.total.neg, span.tp / span.total.pos, np.ones(len(span.keys)))
    after, last = runs[0].searchsorted(grid), runs.shape[1] - 1
    return runs[:, np.unique(np.clip(np.concatenate([after - 1, after, [0, last]]), 0, last))]


def _heights(summary: Summary, grid: Array) -> Array:
    """Points that share an FPR count as one, at their mean TPR."""
    summary.require_exact("an average curve")
    summary.require_classes()
    origin = np.array([[0.0], [0.0], [1.0]])
    runs = np.concatenate([origin, *summary.map(functools.partial(_beside, grid))], axis=1)
    fpr, sums, counts = _by_fpr(*runs)
    return np.asarray(np.interp(grid, fpr, sums / counts))


def mean_curve(summaries: Sequence[Summary], grid: Array) -> MeanCurve:
    if len(summaries) < 2:
        raise InputError("an average needs at least two curves")
    heights = np.stack([_heights(summary, grid) for summary in summaries])
    return MeanCurve(grid, heights.mean(axis=0), heights.std(axis=0, ddof=1))
