"""The summary of a few plain rows: one block, made at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.execution.budget import Budget
from fastroc.inputs.plain import NUMBERS, SCORES, plain_classes, plain_columns
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.small import count_entries, pack_rows, weigh_entries
from fastroc.summary.block import Block, Mass
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import OneBlock, Summary

MOST_ROWS = 1 << 14  # past it, the usual steps are a small part of the time, and keep less memory

_TYPE_NAMES = {"d": "float64", "f": "float32"}  # `dtype.name` takes microseconds
_NO_LIMIT = Budget.of(None)


def small_summary(columns: list[Any], data: Any, options: Options) -> Summary | None:
    """Of labels, scores and perhaps weights. None if only the usual way can deal with them."""
    arrays = plain_columns(columns, data, MOST_ROWS)
    if arrays is None or (scores := arrays[1]).dtype not in SCORES:
        return None
    if len(arrays) > 2 and arrays[2].dtype not in NUMBERS:
        return None
    if (classes := plain_classes(arrays[0], options.pos_label)) is None:
        return None
    positive, labels = classes
    weights = np.asarray(arrays[2], np.float64) if len(arrays) > 2 else None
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
        total = Mass(positives, negatives)
    else:
        masses = np.empty((4, rows))
        entries, positives, negatives, *sums = weigh_entries(
            packed, row_keys, weights, keys, masses
        )
        block, total = Block(keys[:entries], *masses[:, :entries]), Mass(*sums)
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
        name=None if data is None else columns[1],
    )
    budget = Budget.of(options.memory) if options.memory else _NO_LIMIT
    return Summary(metadata, OneBlock(block, total), options, budget)
