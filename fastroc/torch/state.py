"""What a metric keeps of its batches, and how that becomes a summary for each class or label.

Rows wait as they came while their scores are mostly distinct, since that is then their smallest
form. Once scores repeat, the rows are counted. So memory follows the distinct scores.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
import torch

from fastroc.core.errors import InputError
from fastroc.core.options import DEFAULTS, Options
from fastroc.core.types import Array
from fastroc.engine.columnwise import Columns, auc_of, summary_of
from fastroc.execution.budget import Budget
from fastroc.figures.area import auc_of_pairs
from fastroc.inputs.columns import as_numpy
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.tensors import LEFT_OUT, Cells, is_on_device
from fastroc.summary.block import Block
from fastroc.summary.builders import building, on_device
from fastroc.summary.builders.on_device import Grid
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import OneBlock, Summary
from fastroc.torch.batches import Batch, Task
from fastroc.torch.shelf import Shelf

T = TypeVar("T")

LOOSE_CELLS = 1 << 18  # in single batches, before they are joined
FIRST_LOOK = 1 << 17  # rows, at which their distinct scores are first counted
GROWTH = 8  # of the rows from one such look to the next
ENTRY_ROWS = 5  # an entry of a summary takes the room of so many rows

_BLANK = dataclasses.replace(Metadata.blank(DEFAULTS), labels=Labels(frozenset([0, 1])))


class State:
    def __init__(self, task: Task, logits: bool | None) -> None:
        """`logits` says whether classes get a softmax. None leaves that to be decided."""
        self.task, self.logits, self._is_told = task, logits, logits is not None
        self.loose: list[Batch] = []  # with ids they all stay here
        self.kept = Shelf()
        self.grids: dict[tuple[torch.dtype, torch.device], Grid] = {}
        self.counted: list[Summary] = []  # none, or one for each column
        self.device: torch.device | None = None  # of the last batch
        self._form: tuple[bool, bool] | None = None  # whether batches have weights, and ids
        self._loose_cells, self._next_look = 0, FIRST_LOOK
        self._has_late_logits: torch.Tensor | bool = False
        self._fault: InputError | None = None  # it waits for `compute`, so that all ranks raise it

    @property
    def has_batches(self) -> bool:
        return self._form is not None

    def add(self, batch: Batch) -> None:
        form = batch.weights is not None, batch.ids is not None
        if form != (self._form or form):
            raise InputError("give sample_weight, and likewise ids, in every batch or in none")
        self._form, self.device, cells = form, batch.preds.device, batch.preds.numel()
        if cells:
            self.loose.append(batch)
            self._loose_cells += cells
        if self._loose_cells >= LOOSE_CELLS and batch.ids is None:
            self._join()

    def _join(self) -> None:
        cells = self.task.cells(self.loose)
        if self.task.kind == "multiclass" and not self._is_told:
            if self.logits is None:
                self.logits = bool(_has_logits(cells))
            elif not self.logits:
                self._has_late_logits = _has_logits(cells) | self._has_late_logits
        cells, self.loose, self._loose_cells = _ranked(cells, self.logits), [], 0
        if Grid.takes(cells):
            kind = cells.scores.dtype, cells.scores.device
            self.grids[kind] = (self.grids.get(kind) or Grid(cells)).add(cells)
            return
        self.kept.add(cells)
        if self.kept.rows >= self._next_look and (kept := self.kept.cells):
            self._count_if_smaller(kept)

    def _count_if_smaller(self, kept: Cells) -> None:
        """The one step of an update that waits for the device, and ever more rarely."""
        first = kept.scores[0]
        if self.task.ignore_index is not None:
            first = first[kept.labels[0] != LEFT_OUT]
        distinct = len(
            first.unique() if is_on_device(first) else np.unique(as_numpy(first, "preds"))
        )
        if ENTRY_ROWS * distinct > self.kept.rows:
            self._next_look = GROWTH * self.kept.rows
            return
        try:
            self.counted = merged([self.counted, self._summaries_of(kept)])
        except InputError as error:
            self._fault, self.kept = error, Shelf()
            return
        self.kept = Shelf()
        self._next_look = max(FIRST_LOOK, GROWTH * self.counted[0].store.entries)

    @property
    def ids(self) -> Array:
        each = [batch.ids.cpu().numpy() for batch in self.loose if batch.ids is not None]
        return np.concatenate(each, dtype=np.int64) if each else np.zeros(0, np.int64)

    def has_logits(self) -> bool:
        """Whether the rows so far call for a softmax."""
        if self.task.kind != "multiclass" or self._is_told or self.logits:
            return bool(self.logits)
        return bool(
            self._has_late_logits or (self.loose and _has_logits(self.task.cells(self.loose)))
        )

    def _rest(self, logits: bool, earlier_ids: Array) -> Cells | None:
        """The rows that are not yet counted, without the repeats. The state does not change."""
        if self._fault:
            raise self._fault
        if logits and self.logits is False:
            raise InputError(
                "preds held probabilities at first, and then values outside 0 to 1: if they are "
                "all logits, give logits=True"
            )
        batches = self.loose
        if len(ids := self.ids):
            is_first = np.zeros(len(earlier_ids) + len(ids), bool)
            is_first[np.unique(np.append(earlier_ids, ids), return_index=True)[1]] = True
            sizes = [len(batch.ids) for batch in batches if batch.ids is not None]
            kept = torch.from_numpy(is_first[len(earlier_ids) :]).split(sizes)
            batches = [
                b if own.all() else b.of_samples(own) for b, own in zip(batches, kept, strict=True)
            ]
        cells = (
            self.kept.with_more(_ranked(self.task.cells(batches), logits))
            if batches
            else self.kept.cells
        )
        return cells if cells and cells.scores.numel() else None

    def summaries(self, logits: bool, earlier_ids: Array) -> list[Summary]:
        """For each column. `earlier_ids` are those of the samples that other ranks count."""
        found = [self.counted]
        for grid in self.grids.values():
            self.task.require_sound(grid.faults())
            found.append(on_device.summaries_from(grid.entries(), _BLANK, DEFAULTS))
        if (rest := self._rest(logits, earlier_ids)) is not None:
            found.append(self._summaries_of(rest))
        return merged(found) or [on_device.empty(_BLANK, DEFAULTS)] * self.task.columns

    def _summaries_of(self, cells: Cells) -> list[Summary]:
        self.task.require_sound(cells.faults())
        if is_on_device(cells.scores):
            return on_device.summaries_of(cells, _BLANK, DEFAULTS)
        return _on_host(cells, lambda *column: _with_both_labels(summary_of(*column)))

    def aucs(self) -> list[tuple[float, float]]:
        """Each column's AUC and positives, with no summary. Empty unless all rows are waiting."""
        if self.counted or self.grids or self._form is None or self._form[0]:
            return []
        if (cells := self._rest(self.has_logits(), np.zeros(0, np.int64))) is None:
            return []
        self.task.require_sound(cells.faults())
        if not is_on_device(cells.scores):
            return _on_host(cells._replace(scores=_widened(cells.scores)), _auc_and_positives)
        found = on_device.pairs_of(cells) or []
        return [(auc_of_pairs(*own) if all(own[1:]) else math.nan, own[1]) for own in found]


def _has_logits(cells: Cells) -> torch.Tensor:
    return (((cells.scores < 0) | (cells.scores > 1)) & (cells.labels < LEFT_OUT)).any()


def _ranked(cells: Cells, logits: bool | None) -> Cells:
    """In 32 bits, a softmax would round many different logits to 1."""
    if not logits:
        return cells
    return cells._replace(scores=_softmax(cells.scores.T.contiguous().double()).T.contiguous())


def _softmax(logits: torch.Tensor) -> torch.Tensor:
    """A logit that has overflowed in 16 bits is still the greatest."""
    return logits.clamp(-1e300, 1e300).softmax(1)


def _widened(scores: torch.Tensor) -> torch.Tensor:
    return scores.float() if scores.element_size() < 4 else scores


def _on_host(cells: Cells, work: Callable[[Array, Array, Array | None, Options], T]) -> list[T]:
    """Call `work` with each column's positives, scores and weights. Here kernels beat torch."""
    scores, labels = as_numpy(cells.scores, "preds"), cells.labels.numpy()
    weights = None if cells.weights is None else cells.weights.numpy()

    def of_column(number: int, own: Array, options: Options) -> T:
        rows = slice(None) if labels[number].max() < LEFT_OUT else labels[number] < LEFT_OUT
        mass = None if weights is None else np.ascontiguousarray(weights[number][rows])
        return work(labels[number][rows].view(bool), own[rows], mass, options)

    return Columns(
        len(scores), scores.shape[1], lambda numbers: scores[numbers.start : numbers.stop]
    ).map(of_column, DEFAULTS)


def _auc_and_positives(
    positive: Array, scores: Array, _: object, options: Options
) -> tuple[float, float]:
    positives = int(np.count_nonzero(positive))
    has_both = 0 < positives < len(positive)
    return auc_of(positive, scores, None, options) if has_both else math.nan, positives


def _with_both_labels(summary: Summary) -> Summary:
    summary.metadata = dataclasses.replace(summary.metadata, labels=_BLANK.labels)
    return summary


def merged(lists: Iterable[Sequence[Summary]]) -> list[Summary]:
    """Column by column, each as one block in memory. A list may be empty."""
    each = [own for own in lists if own]
    return (
        list(each[0]) if len(each) == 1 else [_as_one_block(own) for own in zip(*each, strict=True)]
    )


def _as_one_block(summaries: Sequence[Summary]) -> Summary:
    whole = building.merged(summaries, DEFAULTS)
    if not (blocks := list(whole.blocks())):
        return whole
    return Summary(whole.metadata, OneBlock(Block.joined(blocks)), DEFAULTS, Budget.of(None))
