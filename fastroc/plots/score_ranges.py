"""A `Roc`'s scores on an axis of round numbers, and the classes in each range of it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.curves import along
from fastroc.figures.measures import COUNTS
from fastroc.plots.log_axis import LogAxis
from fastroc.plots.score_axis import LIMIT, ScoreAxis

if TYPE_CHECKING:
    from fastroc.questions.answers import Answers

CELLS = along.Question(COUNTS)
TAIL = 0.02  # of a class, at each end, may be outliers
REACH = 4  # times the range of the rest: outliers further away than this are left off the axis
# Scores are crowded when this share of a class lies within this share of the axis from a point.
CROWD, NEAR = 0.4, 0.02

Axis = ScoreAxis | LogAxis


class Cuts(NamedTuple):
    """Confusion tables along the curve, from the origin on."""

    thresholds: Array
    tp: Array
    fp: Array
    tn: Array
    fn: Array

    @classmethod
    def of(cls, roc: Answers, most: int | None) -> Cuts:
        return cls(*along.whole(roc._summary, CELLS, most))

    @classmethod
    def at(cls, roc: Answers, thresholds: Sequence[Any]) -> Cuts:
        return cls(*along.at_thresholds(roc._summary, CELLS, thresholds, False))


def scores_of(roc: Answers, cuts: Cuts) -> list[Any]:
    """The thresholds after the origin, as Python numbers."""
    scores = cuts.thresholds[1:].tolist()
    return scores if roc._summary.scale.floats else list(map(int, scores))


def are_probabilities(roc: Answers, scale: float) -> bool:
    if roc._summary.scale.categories:
        return False
    least, most = roc._summary.score_range
    return bool(roc.direction == "higher" and least >= 0 and most <= scale)


def axis_of(roc: Answers, cuts: Cuts, scale: float = 1) -> Axis:
    """A linear axis, unless it would squeeze a class at 0 or at certainty."""
    return axes_of(roc, cuts, scale)[0]


def axes_of(roc: Answers, cuts: Cuts, scale: float = 1) -> list[Axis]:
    """The linear axis and, if the scores span a power of ten, a log one. The better comes first."""
    linear = _linear_axis(roc, cuts, scale)
    scores = np.array(scores_of(roc, cuts), np.float64)
    masses = np.maximum(np.diff([cuts.fp, cuts.tp]), 0)
    centres = [0, scale] if are_probabilities(roc, scale) else [0]
    at_ends = [masses[:, abs(scores - end) < NEAR * scale].sum(axis=1) for end in centres]
    # To stretch one end would squeeze the other.
    both_ends = sum((mass > CROWD / 2 * masses.sum(axis=1)).any() for mass in at_ends) == 2
    spare: list[Axis] = []
    for centre in centres:
        # No axis spreads a tie at the centre, or infinite scores.
        usable = (scores != centre) & (abs(scores) <= LIMIT)
        away, mass = scores[usable] - centre, masses[:, usable]
        if not mass.any():
            continue
        near = mass[:, abs(away) < NEAR * float(linear.high - linear.low)]
        if not both_ends and (near.sum(axis=1) > CROWD * mass.sum(axis=1)).any():
            return [_log_axis(centre, away, mass), linear]
        if not spare and abs(away).max() >= 10 * abs(away).min():
            spare.append(_log_axis(centre, away, mass))
    return [linear, *spare]


def _log_axis(centre: float, away: Array, masses: Array) -> LogAxis:
    ends = [
        np.quantile(abs(away), [TAIL, 1 - TAIL], weights=mass, method="inverted_cdf")
        for mass in masses
        if mass.any()
    ]
    below, above = (min(side.max(initial=0), 100 * np.max(ends)) for side in (-away, away))
    return LogAxis.around(centre, np.min(ends), below, above)


def _linear_axis(roc: Answers, cuts: Cuts, scale: float) -> ScoreAxis:
    """An axis for the bulk of both classes, and for all scores unless some lie far from it."""
    scores = scores_of(roc, cuts)
    finite = [score for score in scores if abs(score) <= LIMIT] or [0]
    least, most = min(finite), max(finite)
    ends = [
        scores[int(flagged[1:].searchsorted(share * flagged[-1]))]
        for flagged in (cuts.tp, cuts.fp)
        for share in (TAIL, 1 - TAIL)
        if flagged[-1]
    ]
    low, high = (min(max(end, least), most) for end in (min(ends), max(ends)))
    reach = REACH * (high - low) or math.inf
    low, high = least if low - least <= reach else low, most if most - high <= reach else high
    if are_probabilities(roc, scale) and high - low >= scale / 2:
        return ScoreAxis.around(0, scale)
    return ScoreAxis.around(low, high)


def bars_for(roc: Answers) -> int:
    """The most bars that these rows fill without looking ragged."""
    return 25 if roc.rows < 2000 else 50 if roc.rows < 50_000 else 100


def overflows(roc: Answers, axis: Axis) -> bool:
    """Whether some scores lie past the ends of the axis."""
    scale, (least, most) = roc._summary.scale, roc._summary.score_range
    ends = axis.low, axis.high
    low, high = map(scale.rounded, ends) if scale.floats else ends
    return bool(least < low or most > high)


def classes_in(roc: Answers, edges: Sequence[Fraction]) -> tuple[Array, Array]:
    """The negative and the positive mass between the edges. The end ranges take what is beyond.

    A score on an edge goes to the more positive side, as it would with the edge as threshold.
    """
    step = -1 if roc.direction == "higher" else 1
    inner = list(edges[1:-1])[::step]
    if roc.exact:
        cuts = Cuts.at(roc, inner)
        flagged = cuts.fp, cuts.tp
    else:  # a sketch's bucket goes whole to the range of its least positive score
        cuts, scale = Cuts.of(roc, None), roc._summary.scale
        keys = scale.keys(cuts.thresholds[1:])
        rows = keys.searchsorted([scale.last_flagged(edge, False) for edge in inner], "right")
        flagged = cuts.fp[rows], cuts.tp[rows]
    negative, positive = (
        np.diff(mass, prepend=0, append=total)[::step]
        for mass, total in zip(flagged, (roc.negatives, roc.positives), strict=True)
    )
    return negative, positive
