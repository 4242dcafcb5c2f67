"""Why a figure or its interval is missing, or should be read with care. Notes change no number."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.figures.figure import Caveats, Figure
from fastroc.inference.intervals import Single, Uncertain
from fastroc.inference.variance import Design

# Effective clusters in the smaller class, and the rows of a whole slice.
VERY_FEW_CLUSTERS, FEW_CLUSTERS, MANY_ROWS = 10, 30, 1000
BIASED = (
    "no interval: on so few rows each class or task's figure is biased, by more than the error of "
    "their mean; differences between models still have one"
)

Add = Callable[[Array | bool, str], None]


def add_notes(
    add: Add,
    found: Findings,
    place: int,
    figure: Figure | None,
    sides: Sequence[Sequence[int]],
    unsure: Uncertain | None,
    design: Design,
) -> None:
    """Offer each note that applies, the most telling first. `figure` is None for a function."""
    caveats = figure.caveats if figure else Caveats()
    pos, neg = found.masses.T[:, :, None]
    undefined = np.asarray(np.isnan(found.values[:, place].take(sides, axis=1)).any(axis=1))
    if found.own_sizes is not None:
        lacking = np.any([found.own_sizes[:, side, 0] == 0 for side in sides], axis=0)
        add(lacking, "no rows: this slice is not in the model's summaries")
    if undefined.any():
        add(undefined & (found.rows[:, None] == 0), "no rows: all were dropped as missing")
        add(undefined & (pos + neg == 0), "no weight")
        if figure is None or figure.needs_both_classes or not caveats.why_undefined:
            add(undefined & (pos == 0), "one class: there are no positives")
            add(undefined & (neg == 0), "one class: there are no negatives")
    remarks = [] if found.remarks is None else [found.remarks[:, place][:, side] for side in sides]
    without_interval = False if unsure is None else ~unsure.usable  # which has its own reason
    is_biased = False if unsure is None else unsure.usable & np.isinf(unsure.support.slack)
    for code, text in enumerate(caveats.remarks if any(map(np.count_nonzero, remarks)) else (), 1):
        applies = np.any([own == code for own in remarks], axis=0)
        is_moot = undefined | (without_interval & (not text.startswith("no interval")))
        add(applies & is_biased, f"{text}; {BIASED}")
        add(applies & (text.startswith("undefined") | ~is_moot), text)
    add(is_biased, BIASED)
    add(undefined, f"undefined: {caveats.why_undefined or 'it is 0/0 on these rows'}")
    if unsure is not None:
        _add_doubts(add, found, unsure, design)


def _add_doubts(add: Add, found: Findings, unsure: Uncertain, design: Design) -> None:
    units = "clusters" if design.clustered else "rows"
    if not unsure.usable.all():
        has_one_class = ~found.masses.all(axis=1, keepdims=True)
        add(unsure.too_few & has_one_class, "one class: this interval needs both")
        add(unsure.too_few, f"too few {units} for an interval")
        add(~unsure.usable, "an infinite value has no interval")
    if unsure.rule != "binomial":
        # Without limits, nothing says how far away an unseen value may lie.
        allows = unsure.bounded or not isinstance(unsure, Single)
        consequence = ", so the interval allows for unseen ones" * allows
        add(unsure.without_variance, f"these {units} show no variance{consequence}")
    if design.clustered and found.sizes is not None:
        clusters = found.sizes.min(axis=1, keepdims=True)
        lopsided = (clusters < VERY_FEW_CLUSTERS) & (found.rows[:, None] >= MANY_ROWS)
        add(lopsided, "a few large clusters count for most, so the interval is wide")
        add(clusters < FEW_CLUSTERS, "few clusters: the interval is too narrow if rare ones differ")
