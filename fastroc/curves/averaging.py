"""The vertical average of several curves (Fawcett 2006), such as those of folds."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_share
from fastroc.core.records import MeanCurve
from fastroc.core.types import Array
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


def fpr_grid(fpr: Iterable[float] | None) -> Array:
    """The false positive rates that were asked for: by default 0, 0.01, ..., 1."""
    if fpr is None:
        return np.arange(101) / 100
    if not np.iterable(fpr) or not (rates := [require_share("fpr", rate) for rate in fpr]):
        raise InputError(Option("fpr"), " must list at least one rate, as in [0.01, 0.1]")
    return np.array(rates)


def _runs(fpr: Array, bottoms: Array, tops: Array, sums: Array, counts: Array) -> Array:
    """One column for each vertical run: its FPR, its two ends, and its points' sum and number."""
    starts = np.flatnonzero(np.diff(fpr, prepend=-1))
    ends = np.append(starts[1:], len(fpr)) - 1
    added = (np.add.reduceat(column, starts) for column in (sums, counts))
    return np.stack([fpr[starts], bottoms[starts], tops[ends], *added])


def _beside(grid: Array, segment: Segments) -> Array:
    """The runs next to each grid point, and those that may go on in another block."""
    tpr = segment.tp / segment.whole.pos
    runs = _runs(segment.fp / segment.whole.neg, tpr, tpr, tpr, np.ones(len(tpr)))
    after, last = runs[0].searchsorted(grid), runs.shape[1] - 1
    return runs[:, np.unique(np.clip(np.concatenate([after - 1, after, [0, last]]), 0, last))]


def _heights(summary: Summary, grid: Array, method: str) -> Array:
    summary.require_exact("an average curve")
    summary.require_classes()
    origin = np.array([[0.0, 0, 0, 0, 1]]).T
    found = np.concatenate([origin, *summary.map(functools.partial(_beside, grid))], axis=1)
    fpr, bottoms, tops, sums, counts = _runs(*found)
    if method == "rocr":
        return np.asarray(np.interp(grid, fpr, sums / counts))
    left = fpr.searchsorted(grid, "right") - 1
    right = np.minimum(left + 1, len(fpr) - 1)
    along = (grid - fpr[left]) / np.where(right > left, fpr[right] - fpr[left], 1)
    return np.asarray(tops[left] + along * (bottoms[right] - tops[left]))


def mean_curve(summaries: Sequence[Summary], grid: Array, method: str) -> MeanCurve:
    require_choice("method", method, ("height", "rocr"))
    if len(summaries) < 2:
        raise InputError("an average needs at least two curves")
    heights = np.stack([_heights(summary, grid, method) for summary in summaries])
    return MeanCurve(grid, heights.mean(axis=0), heights.std(axis=0, ddof=1))
