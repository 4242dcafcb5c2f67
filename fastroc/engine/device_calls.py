"""Calls on tensors on a GPU, whose rows stay there."""

from __future__ import annotations

import dataclasses

from fastroc.core.lazy import torch
from fastroc.core.options import Options
from fastroc.curves import counting
from fastroc.curves.confusion import Confusion
from fastroc.engine.bare_auc import auc_up_to
from fastroc.figures.area import auc_of_pairs
from fastroc.inputs.scale import Scale
from fastroc.inputs.tensors import LEFT_OUT, NEGATIVE, POSITIVE, Checked
from fastroc.summary.builders import on_device
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary


def _metadata(rows: Checked, options: Options) -> Metadata:
    weighted = rows.cells.weights is not None
    return dataclasses.replace(Metadata.blank(options), labels=rows.labels, weighted=weighted)


def summary(rows: Checked, options: Options) -> Summary:
    (found,) = on_device.summaries_of(rows.cells, _metadata(rows, options), options)
    found.metadata = dataclasses.replace(found.metadata, dropped=rows.dropped)
    return found


def auc(rows: Checked, options: Options, max_fpr: float | None) -> float:
    if max_fpr is None and (found := on_device.pairs_of(rows.cells)):
        pairs, pos, neg = found[0]
        if pos and neg:
            return auc_of_pairs(
                pairs if options.direction == "higher" else 2 * pos * neg - pairs, pos, neg
            )
    return auc_up_to(summary(rows, options), max_fpr)


def confusion(rows: Checked, options: Options, threshold: object, strict: bool) -> Confusion | None:
    """None if the device has no room."""
    (scores, labels, weights), scale = rows.cells, Scale(rows.cells.type, options.direction)
    cut = scale.rounded(scale.rank(threshold))  # which the scores' type then holds exactly
    try:
        is_past = scores > cut if options.direction == "higher" else scores < cut
        flagged = is_past if strict else is_past | (scores == cut)
        corners = (
            (flagged, POSITIVE),
            (flagged, NEGATIVE),
            (~flagged, NEGATIVE),
            (~flagged, POSITIVE),
        )
        masks = (side & (labels == label) for side, label in corners)
        sums = torch.stack([(m if weights is None else weights.where(m, 0)).sum() for m in masks])
        are_shares = not (((scores < 0) | (scores > 1)) & (labels < LEFT_OUT)).any()
    except torch.OutOfMemoryError:
        return None
    cells = tuple(each if weights is None else (each, 0.0) for each in sums.tolist())
    counts = counting.Counts(scale, {scale.type: cells}, are_shares, rows.dropped)
    return counting.confusion_of(counts, _metadata(rows, options), threshold, strict)
