"""How many cuts the page holds. Every slice has counts at each, so many slices mean fewer."""

from __future__ import annotations

from typing import NamedTuple

from fastroc.views.report.packing import BITS
from fastroc.views.report.targets import Targets

MOST_CUTS, MOST_WEIGHTED_CUTS, MOST_ROUND_CUTS = 2400, 1500, 500
# The room for all models' cuts in a page with slices, and about what one cut takes of it.
SLICED_BYTES = 3_600_000
CUT_BYTES, WEIGHTED_CUT_BYTES = 110, 170
WEIGHTED_SLICE_BYTES = 22
FEW_CUTS = 200
FINE_TARGETS_FROM = 1200  # cuts


class Detail(NamedTuple):
    """The most cuts of each kind, for one model."""

    along_curve: int
    round_scores: int
    bars: int
    targets: Targets

    @classmethod
    def of(cls, models: int, slices: int, rows: int, weighted: bool, classes: int = 1) -> Detail:
        along_curve = MOST_WEIGHTED_CUTS if weighted else MOST_CUTS
        models *= classes
        if not slices and classes == 1:
            return cls(along_curve, MOST_ROUND_CUTS, 100, Targets.round(fine=True))
        if weighted:
            room = SLICED_BYTES // (models * (WEIGHTED_CUT_BYTES + slices * WEIGHTED_SLICE_BYTES))
        else:
            # Each class packs its count of the slice's rows from one cut to the next.
            slice_bytes = 2 * max(2, (rows // max(1, slices) // FEW_CUTS).bit_length() // BITS + 1)
            room = SLICED_BYTES // (models * (CUT_BYTES + slices * slice_bytes))
        targets = Targets.round(fine=room >= FINE_TARGETS_FROM)
        left = max(room - sum(map(len, targets)), 100)
        # Bars count twice, since there may be two axes.
        bars, round_scores = min(100, left // 10), min(MOST_ROUND_CUTS, left // 5)
        return cls(min(along_curve, left - 2 * bars - round_scores), round_scores, bars, targets)
