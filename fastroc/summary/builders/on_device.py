"""Reduce cells on their device to distinct scores with counts, and copy only those to the host."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.lazy import torch
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.inputs.scale import Scale
from fastroc.inputs.tensors import LEFT_OUT, NEGATIVE, POSITIVE, STRAY, Cells
from fastroc.summary.block import Block
from fastroc.summary.builders import building
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import OneBlock, Summary

PATTERNS = 1 << 16  # of a 16-bit score
GRID_COLUMNS = 32  # each of which takes 2 MiB
GRID_STRETCH = 1 << 24  # cells that are counted at a time
MOST_SORTED = (1 << 31) - 1  # CUDA's sort refuses more
LEAST_PIECE = 1 << 12  # rows: a device with no room for these has none for any work
_CLASSES = (POSITIVE, NEGATIVE)


class Entries(NamedTuple):
    """Each column's distinct scores, the highest first, one column after the other."""

    scores: torch.Tensor
    masses: Sequence[torch.Tensor]  # as in a `Block`; some entries may have none
    starts: torch.Tensor  # of each column, and the end of the last

    @classmethod
    def of(cls, cells: Cells) -> Entries:
        columns, rows = cells.scores.shape
        scores, order = cells.scores.where(cells.labels < LEFT_OUT, 0).sort(dim=1, descending=True)
        labels, is_last = (
            cells.labels.gather(1, order).flatten(),
            torch.ones_like(scores, dtype=torch.bool),
        )
        is_last[:, :-1] = scores[:, :-1] != scores[:, 1:]
        ends = is_last.flatten().nonzero().flatten()
        if cells.weights is None:
            totals = ((labels == label).cumsum(0)[ends] for label in _CLASSES)
            masses = [each.diff(prepend=each.new_zeros(1)) for each in totals]
        else:  # a difference of running sums would lose the digits of a light row
            weights, homes = cells.weights.gather(1, order).flatten(), is_last.flatten().cumsum(0)
            homes -= is_last.flatten().long()
            masses = [
                weights.new_zeros(len(ends)).index_add_(0, homes, each.where(labels == label, 0))
                for each in (weights, weights.square())
                for label in _CLASSES
            ]
        firsts = torch.arange(columns + 1, device=ends.device) * rows
        return cls(scores.flatten()[ends], masses, torch.searchsorted(ends, firsts))

    def pairs(self) -> list[list[int]]:
        """For each column without weights: twice its ordered pairs, its positives and negatives."""
        pos, neg = self.masses

        def before_starts(through: torch.Tensor) -> torch.Tensor:
            return through[self.starts - 1].where(self.starts > 0, 0)

        tp = pos.cumsum(0)
        above, negatives = before_starts(tp), before_starts(neg.cumsum(0)).diff()
        pairs = before_starts((neg * (2 * tp - pos)).cumsum(0)).diff() - 2 * above[:-1] * negatives
        return torch.stack([pairs, above.diff(), negatives], dim=1).tolist()


class Grid:
    """16-bit scores need no sort: each pattern of bits has a count for each kind of label."""

    def __init__(self, like: Cells) -> None:
        self.dtype, shape = like.scores.dtype, (len(like.scores), STRAY + 1, PATTERNS)
        self.counts = like.scores.new_zeros(shape, dtype=torch.int64)

    @staticmethod
    def takes(cells: Cells) -> bool:
        is_narrow = cells.scores.element_size() == 2 and len(cells.scores) <= GRID_COLUMNS
        return is_narrow and cells.weights is None

    def add(self, cells: Cells) -> Grid:
        """It does not wait for the device."""
        if self.counts.is_inference() and not torch.is_inference_mode_enabled():
            self.counts = self.counts.clone()  # what was made while validating is locked
        step = max(1, GRID_STRETCH // len(cells.scores))
        for start in range(0, cells.scores.shape[1], step):
            scores, labels, _ = cells.between(start, start + step)
            places = scores.view(torch.int16).int().bitwise_and_(PATTERNS - 1)
            places.add_(labels, alpha=PATTERNS)
            for counts, own in zip(self.counts, places, strict=True):
                counts.view(-1).index_add_(0, own, counts.new_ones(1).expand(len(own)))
        return self

    def _scores(self) -> torch.Tensor:
        return torch.arange(PATTERNS, device=self.counts.device).to(torch.int16).view(self.dtype)

    def faults(self) -> list[bool]:
        """As for `Cells`."""
        has_nan = self.counts[:, :LEFT_OUT, self._scores().isnan()].any()
        return [bool(self.counts[:, STRAY].any()), bool(has_nan), False]

    def entries(self) -> Entries:
        scores, counts = self._scores(), self.counts[:, :LEFT_OUT].clone()
        counts[..., 0] += counts[..., PATTERNS // 2]  # -0.0 ties with 0.0
        counts[..., PATTERNS // 2] = 0
        order = scores.float().nan_to_num(0, torch.inf, -torch.inf).argsort(descending=True)
        counts = counts[..., order]
        columns, places = counts.any(dim=1).nonzero().T
        starts = torch.searchsorted(
            columns.contiguous(), torch.arange(len(counts) + 1, device=counts.device)
        )
        masses = [counts[columns, label, places] for label in _CLASSES]
        return Entries(scores[order[places]], masses, starts)


def entries_of(cells: Cells) -> Entries:
    is_worth_a_grid = Grid.takes(cells) and cells.scores.shape[1] >= PATTERNS
    return Grid(cells).add(cells).entries() if is_worth_a_grid else Entries.of(cells)


def pairs_of(cells: Cells) -> list[list[int]] | None:
    """See `Entries.pairs`. None if there are weights, or the device has no room for all at once."""
    if cells.weights is not None or cells.scores.shape[1] > MOST_SORTED:
        return None
    try:
        return entries_of(cells).pairs()
    except torch.OutOfMemoryError:
        return None


def summaries_of(cells: Cells, metadata: Metadata, options: Options) -> list[Summary]:
    """One for each column. Where the device has too little room, each half takes its turn."""
    rows = cells.scores.shape[1]
    try:
        sizes = None
        if cells.weights is not None:
            counted = [(cells.labels == label) & (cells.weights > 0) for label in _CLASSES]
            counted.append(cells.labels < LEFT_OUT)
            sizes = torch.stack([each.sum(dim=1) for each in counted], dim=1).tolist()
        if rows <= MOST_SORTED:
            return summaries_from(entries_of(cells), metadata, options, sizes)
    except torch.OutOfMemoryError:
        if rows <= LEAST_PIECE:
            raise
    halves = cells.between(0, rows // 2), cells.between(rows // 2, rows)
    each = [summaries_of(half, metadata, options) for half in halves]
    return [building.merged(own, options) for own in zip(*each, strict=True)]


def summaries_from(
    entries: Entries, metadata: Metadata, options: Options, sizes: list[list[int]] | None = None
) -> list[Summary]:
    """With weights, `sizes` has each column's positives and negatives that weigh, and its rows."""
    type, direction = str(entries.scores.dtype).removeprefix("torch."), options.direction
    scale, budget = Scale(type, direction), Budget.of(options.memory)
    scores = entries.scores if type == "float64" else entries.scores.float()
    columns: list[Array] = [each.cpu().numpy() for each in (scores, *entries.masses)]
    whole, starts, found = Block(scale.keys(columns[0]), *columns[1:]), entries.starts.tolist(), []
    for number in range(len(starts) - 1):
        block = whole.take(slice(starts[number], starts[number + 1]))
        is_used = (block.pos > 0) | (block.neg > 0)
        if direction != "higher" or not is_used.all():
            block = block.take(np.flatnonzero(is_used)[:: 1 if direction == "higher" else -1])
        store = OneBlock(block)
        pos, neg, rows = sizes[number] if sizes else (*store.total, sum(store.total))
        own = dataclasses.replace(
            metadata,
            scale=scale,
            weighted=sizes is not None,
            rows=rows,
            positive_rows=pos,
            negative_rows=neg,
        )
        found.append(
            Summary(own, store, options, budget) if len(block.keys) else empty(own, options)
        )
    return found


def empty(metadata: Metadata, options: Options) -> Summary:
    """Of no rows, or of rows that all weigh nothing."""
    collector = building.collector_like(metadata, options)
    collector.add_blocks(metadata, [])
    return collector.summary()
