"""Gains and calibration tables. A tie always stays in one bin."""

from __future__ import annotations

import functools
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_count
from fastroc.core.types import Array
from fastroc.figures.probability import require_probabilities
from fastroc.summary.block import running
from fastroc.summary.runs import summed
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

MOST_BINS = 100_000


class _Bins(NamedTuple):
    """The bins that hold rows, the most positive first."""

    number: Array
    first_key: Array
    last_key: Array
    pos: Array
    neg: Array
    score_shares: Array  # scores times their share of all rows, if asked for

    def joined(self) -> _Bins:
        """One row for each number."""
        starts = np.flatnonzero(np.diff(self.number, prepend=-1, append=-1))
        firsts, lasts = starts[:-1], starts[1:] - 1
        sums = [summed(column, starts) for column in self[3:]]
        return _Bins(self.number[firsts], self.first_key[firsts], self.last_key[lasts], *sums)


def _bin_of_middles(middles: Array, rows: float, count: int) -> Array:
    return np.maximum.accumulate(np.clip((middles / rows * count).astype(np.int64), 0, count - 1))


def _segment_bins(count: int, cuts: Array | None, with_scores: bool, segment: Segments) -> _Bins:
    mass, rows = segment.pos + segment.neg, sum(segment.whole)
    if cuts is None:  # a tie goes where its middle row would
        number = _bin_of_middles(segment.tp + segment.fp - mass / 2, rows, count)
    else:
        number = cuts.searchsorted(segment.keys)
    shares = np.zeros(len(mass))
    if with_scores:
        shares = np.clip(segment.scores, -1e300, 1e300) * (mass / rows)
    return _Bins(number, segment.keys, segment.keys, segment.pos, segment.neg, shares).joined()


def _inner_blocks(summary: Summary, count: int, cuts: Array | None) -> Array:
    """For each block, its bin if the blocks on either side lie in that bin too; else -1."""
    if cuts is None:
        bounds = _bin_of_middles(summary.above.sum(axis=1), sum(summary.total), count)
    else:
        bounds = np.append(cuts.searchsorted(summary.store.firsts), count)
    numbers = np.full(len(summary), -1)
    numbers[1:-1] = np.where(bounds[:-3] == bounds[3:], bounds[:-3], -1)
    return numbers


def _binned(
    summary: Summary, count: int, edges: Array | None, with_scores: bool
) -> tuple[_Bins, Array, Array]:
    """The bins, and where each starts and ends: at its edges if given, else at its scores."""
    scale, cuts = summary.scale, None
    if edges is not None:
        edges = edges[::-1] if scale.flip else edges
        cuts = np.array([scale.last_flagged(edge, False) for edge in edges[1:-1]], np.int64)
    # A block in the middle of a bin adds only its masses, which are known without reading it.
    inner = np.full(len(summary), -1) if with_scores else _inner_blocks(summary, count, cuts)
    question = functools.partial(_segment_bins, count, cuts, with_scores)
    read = iter(list(summary.map(question, np.flatnonzero(inner < 0).tolist())))
    keys, (pos, neg) = summary.store.firsts, summary.store.masses.T
    unread = _Bins(inner, keys, keys, pos, neg, np.zeros(len(keys)))
    parts = [
        next(read) if number < 0 else [column[block : block + 1] for column in unread]
        for block, number in enumerate(inner.tolist())
    ]
    bins = _Bins(*map(np.concatenate, zip(*parts, strict=True))).joined()
    if edges is None:
        near, far = scale.shown(bins.first_key), scale.shown(bins.last_key)
    else:
        near, far = edges[bins.number], edges[bins.number + 1]
    return (bins, far, near) if scale.flip else (bins, near, far)


def _check(summary: Summary, figure: str, count: int, by: str) -> None:
    require_count("bins", count, most=MOST_BINS)
    require_choice("by", by, ("count", "width"))
    summary.require_exact(figure)
    summary.require_mass()


def _finite_ends(segment: Segments) -> list[float]:
    scores = segment.scores
    finite = scores[np.isfinite(scores)]
    return [*finite[:1], *finite[-1:]]


def _edges(low: Any, high: Any, count: int) -> Array:
    """Worked out in decimals, so that a round score falls on its edge and not just below it."""
    start, width = Fraction(str(low)), (Fraction(str(high)) - Fraction(str(low))) / count
    inner = np.array([float(start + width * step) for step in range(1, count)])
    return np.concatenate([[low], inner.clip(low, high), [high]], dtype=np.float64)


def gains(summary: Summary, count: int, by: str) -> dict[str, Array]:
    _check(summary, "a gains table", count, by)
    edges = None
    if by == "width":
        summary.scale.require_numbers("a table with bins of equal width")
        kind = summary.scale.dtype.type if summary.scale.floats else float
        # Either infinity is one entry, so the finite ends lie in the outer two blocks.
        outer = [i for i in range(len(summary)) if i < 2 or i >= len(summary) - 2]
        ends = [kind(end) for part in summary.map(_finite_ends, outer) for end in part] or [0.0]
        edges = _edges(min(ends), max(ends), count)
    bins, low, high = _binned(summary, count, edges, with_scores=False)
    rows = bins.pos + bins.neg
    caught, flagged = running(bins.pos), running(rows)
    with np.errstate(invalid="ignore"):
        prevalence = caught[-1] / flagged[-1]
        return {
            "bin": bins.number + 1,
            "low": low,
            "high": high,
            "threshold": summary.scale.shown(bins.last_key),
            "rows": rows,
            "positives": bins.pos,
            "negatives": bins.neg,
            "positive_rate": bins.pos / rows,
            "lift": bins.pos / rows / prevalence,
            "flagged": flagged / flagged[-1],
            "gain": caught / caught[-1],
            "cumulative_lift": caught / flagged / prevalence,
        }


def calibration(summary: Summary, count: int, by: str, scale: object) -> dict[str, Array]:
    _check(summary, "a calibration table", count, by)
    if not (isinstance(scale, Real) and not isinstance(scale, bool) and 0 < float(scale) < 1e300):
        raise InputError(Option("scale", scale), " must be the score that stands for certainty")
    require_probabilities(summary, "calibration", float(scale))
    edges = _edges(0, scale, count) if by == "width" else None
    bins, low, high = _binned(summary, count, edges, with_scores=True)
    rows = bins.pos + bins.neg
    columns = {
        "bin": count - bins.number,
        "low": low,
        "high": high,
        "rows": rows,
        "positives": bins.pos,
        "mean_score": bins.score_shares / (rows / sum(summary.total)),
        "positive_rate": bins.pos / rows,
    }
    return {name: column[::-1] for name, column in columns.items()}
