"""One fault makes many overlapping candidates suspect. These rules say which one stands for it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from fastroc.engine.search.candidates import Bins, Candidate
from fastroc.engine.search.screening import Suspect
from fastroc.engine.search.views import View

SHORTLIST, SPARES = 24, 8  # candidates that get the exact test; and further ones, which are finer
COPIES = 3  # of all rows, which the shortlist's rows may add up to


def prices_of(views: Sequence[View]) -> list[float]:
    """About the most that the best of so many conditions adds to the square of `z` by chance."""
    return [2 * math.log(len(views) * len(view.conditions)) for view in views]


def shortlist(suspects: Sequence[Suspect], prices: Sequence[float], rows: int) -> list[Suspect]:
    """In the order in which they are to be believed.

    Among many conditions, some will trim a slice a little by chance. So each further condition
    must add its view's price to the square of `z`, or else the plainer candidate comes first.
    """
    plain, finer = list[Suspect](), list[Suspect]()
    for suspect in suspects:
        is_finer = any(_is_as_good(other, suspect, prices) for other in suspects)
        (finer if is_finer else plain).append(suspect)
        if len(plain) == SHORTLIST:
            break
    chosen, room = [], float(COPIES * rows)
    for suspect in [*plain, *finer[:SPARES]]:
        if suspect.rows <= room:
            chosen.append(suspect)
            room -= suspect.rows
    return chosen


def _is_as_good(plain: Suspect, fine: Suspect, prices: Sequence[float]) -> bool:
    ours, theirs = plain.candidate, fine.candidate
    if not ours.keys() < theirs.keys():
        return False
    added = (1 - plain.gain / fine.gain) * fine.z_squared
    is_around = all(bins.overlaps(theirs[view]) for view, bins in ours.items())
    return is_around and added <= sum(prices[view] for view in theirs.keys() - ours.keys())


def borders_on(new: Candidate, known: Candidate, views: Sequence[View]) -> bool:
    """Whether it lies along an edge of a known slice, as a fault's rest may when a range is off."""

    def touches(view: int, ours: Bins, theirs: Bins) -> bool:
        are_ranges = (
            views[view].edges is not None and min(ours.low, theirs.low) >= views[view].first
        )
        return ours == theirs or (
            are_ranges and ours.low <= theirs.high and theirs.low <= ours.high
        )

    return bool(known) and all(
        view in new and touches(view, new[view], bins) for view, bins in known.items()
    )


def around_both(one: Candidate, other: Candidate) -> Candidate:
    """For candidates of the same views."""
    return {
        view: Bins(min(bins.low, other[view].low), max(bins.high, other[view].high))
        for view, bins in one.items()
    }


def padded(candidate: Candidate, views: Sequence[View]) -> Candidate:
    """With a further bin at each end of each range. A single value is no range."""

    def wider(view: View, bins: Bins) -> Bins:
        is_single = view.points is not None and bins.high - bins.low == 1
        if view.edges is None or bins.low < view.first or is_single:
            return bins
        return Bins(max(view.first, bins.low - 1), min(view.size, bins.high + 1))

    return {view: wider(views[view], bins) for view, bins in candidate.items()}


def in_single_bins(candidate: Candidate) -> Iterator[list[Candidate]]:
    """For each of its ranges, the candidate cut into that range's bins."""
    for view, (low, high) in candidate.items():
        if high - low > 1:
            yield [candidate | {view: Bins(place, place + 1)} for place in range(low, high)]
