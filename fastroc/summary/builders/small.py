"""The summary of a few plain rows: one block, made at once."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.plain import NUMBERS, SCORES, plain_classes, plain_columns
from fastroc.inputs.scale import Scale
from fastroc.kernels.runtime.primitives import sort_key
from fastroc.kernels.sort.small import count_entries, pack_rows, weigh_entries
from fastroc.summary.block import Block, Mass
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import OneBlock, Summary

MOST_ROWS = 1 << 14  # past it, the usual steps are a small part of the time, and keep less memory

TYPE_NAMES = {"d": "float64", "f": "float32"}  # `dtype.name` takes microseconds
_NO_LIMIT = Budget.of(None)
_BOOLS = Labels(frozenset([False, True]))
_NEAR_INFINITY = int(sort_key(np.float64(np.inf))) - 1
_I8 = np.dtype(np.int64)


class SmallBlock(NamedTuple):
    """Rows of which both classes have weight."""

    block: Block
    total: Mass
    rows: Mass  # that weigh something
    scores: Array
    labels: Labels

    @property
    def is_finite(self) -> bool:
        """Whether the scores surely are. The very largest may give False too."""
        keys = self.block.keys
        return bool(max(abs(keys.item(0)), abs(keys.item(-1))) < _NEAR_INFINITY)


def small_block(
    columns: list[Any], data: object, options: Options, most_rows: int = 0
) -> SmallBlock | None:
    """Of labels, scores and perhaps weights. None if only the usual way can deal with them."""
    arrays = plain_columns(columns, data, most_rows or MOST_ROWS)
    if arrays is None or (scores := arrays[1]).dtype not in SCORES:
        return None
    if len(arrays) > 2 and arrays[2].dtype not in NUMBERS:
        return None
    if options.pos_label is None and arrays[0].dtype.char == "?":
        positive, labels = arrays[0], _BOOLS
    elif (classes := plain_classes(arrays[0], options.pos_label)) is not None:
        positive, labels = classes
    else:
        return None
    rows, flip = len(scores), -(options.direction == "higher")
    row_keys, packed, keys = np.empty(rows, _I8), np.empty(rows, _I8), np.empty(rows, _I8)
    if not pack_rows(scores, positive, flip, row_keys, packed):
        return None
    packed.sort()
    if len(arrays) == 2:
        pos, neg = np.empty(rows, _I8), np.empty(rows, _I8)
        entries, positives = count_entries(packed, row_keys, keys, pos, neg)
        block = (
            Block(keys, pos, neg)
            if entries == rows
            else Block(keys[:entries], pos[:entries], neg[:entries])
        )
        total = counts = Mass(positives, rows - positives)
    else:
        weights, sums = np.asarray(arrays[2], np.float64), np.empty((4, rows))
        entries, positives, negatives, up, down = weigh_entries(
            packed, row_keys, weights, keys, sums
        )
        block = Block(
            keys[:entries],
            sums[0, :entries],
            sums[1, :entries],
            sums[2, :entries],
            sums[3, :entries],
        )
        total, counts = Mass(up, down), Mass(positives, negatives)
    if not (entries and counts.pos and counts.neg and math.isfinite(total.pos + total.neg)):
        return None
    return SmallBlock(block, total, counts, scores, labels)


def small_summary(columns: list[Any], data: object, options: Options) -> Summary | None:
    if (found := small_block(columns, data, options)) is None:
        return None
    block, total, counts, scores, labels = found
    type_name = TYPE_NAMES.get(scores.dtype.char) or scores.dtype.name
    metadata = Metadata(
        Scale.of(scores, type_name, options.direction),
        labels,
        weighted=len(columns) > 2,
        weight_kind=options.weight_kind,
        rows=len(scores),
        positive_rows=counts.pos,
        negative_rows=counts.neg,
        name=None if data is None else columns[1],
    )
    budget = Budget.of(options.memory) if options.memory else _NO_LIMIT
    return Summary(metadata, OneBlock(block, total), options, budget)
