"""Where the best point of the curve can be, for a merit that rises with tp and falls with fp.

No point of a stretch beats the corner that has all its positives and none of its negatives. So a
stretch whose corner is worse than the end of another need not be looked at.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fastroc.core.types import Array
from fastroc.curves.points import Points
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary

Merit = Callable[[Points], list[Array]]  # only the first array counts here

SLACK = 1e-9  # relative, and far more than rounding can move a value
STRETCH = 128  # entries


def promising_blocks(summary: Summary, merit: Merit) -> list[int]:
    """These are judged from their masses, and the others are never read."""
    if len(summary) == 1:
        return [0]
    (tp, fp), (fn, tn) = summary.above.T, summary.below.T
    ends = Points(np.zeros(len(tp), np.int64), tp, fp, tn, fn)
    return np.flatnonzero(_is_promising(ends, merit)).tolist()


def promising_points(segment: Segments, merit: Merit) -> Points:
    last = len(segment.keys) - 1
    if last < 4 * STRETCH:
        return Points.of(segment)
    ends = np.append(np.arange(0, last, STRETCH), last)
    kept = _is_promising(Points.of(segment, ends), merit).repeat(np.diff(ends))
    return Points.of(segment, np.flatnonzero(np.append(kept, False) | np.append(False, kept)))


def _is_promising(ends: Points, merit: Merit) -> Array:
    """For the stretch between each two neighbouring points."""
    corners = Points(ends.keys[1:], ends.tp[1:], ends.fp[:-1], ends.tn[:-1], ends.fn[1:])
    at_ends, at_corners = np.split(merit(Points.joined([ends, corners]))[0], [len(ends.keys)])
    reached = np.fmax.reduce(at_ends)
    return np.asarray(~(at_corners < reached - SLACK * abs(reached)))
