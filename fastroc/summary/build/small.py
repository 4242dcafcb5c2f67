"""The summary of a few plain rows: one block, made at once."""

from __future__ import annotations

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.inputs.labels import Labels
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.small import count_entries, pack_rows, weigh_entries
from fastroc.summary.block import Block
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import OneBlock, Summary

MOST_ROWS = 1 << 14  # past it, the usual steps are a small part of the time, and keep less memory

_TYPE_NAMES = {"d": "float64", "f": "float32"}  # `dtype.name` takes microseconds


def small_summary(
    positive: Array,
    scores: Array,
    weights: Array | None,
    labels: Labels,
    options: Options,
    name: str | None,
) -> Summary | None:
    """None if the rows hold something that only the usual way can deal with."""
    type_name = _TYPE_NAMES.get(scores.dtype.char) or scores.dtype.name
    scale, rows = Scale.of(scores, type_name, options.direction), len(scores)
    row_keys, packed, keys = np.empty(rows, "i8"), np.empty(rows, "i8"), np.empty(rows, "i8")
    if not pack_rows(scores, positive, scale.flip, row_keys, packed):
        return None
    packed.sort()
    if weights is None:
        pos, neg = np.empty(rows, "i8"), np.empty(rows, "i8")
        entries, positives = count_entries(packed, row_keys, keys, pos, neg)
        block, negatives = Block(keys[:entries], pos[:entries], neg[:entries]), rows - positives
    else:
        masses = np.empty((4, rows))
        entries, positives, negatives = weigh_entries(packed, row_keys, weights, keys, masses)
        block = Block(keys[:entries], *masses[:, :entries])
    if not entries:
        return None
    metadata = Metadata(
        scale,
        labels,
        weighted=weights is not None,
        weight_kind=options.weight_kind,
        rows=rows,
        positive_rows=positives,
        negative_rows=negatives,
        name=name,
    )
    return Summary(metadata, OneBlock(block), options, Budget.of(options.memory))
