"""Keep sorted runs within a budget, by merging them or moving them to disk."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Callable, Iterable

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.spill import SpillFile
from fastroc.execution.threads import in_order, thread_count
from fastroc.summary import runs
from fastroc.summary.block import Block
from fastroc.summary.runs import Run, runs_of
from fastroc.summary.store import Layer, RunStore

MOST_LAYERS = 256
FILES = 8
PIECE_FENCES = 512


class SortedRuns:
    """`layers` is replaced, never changed, so that a failed step leaves it whole."""

    def __init__(self, options: Options, budget: Budget) -> None:
        self.layers: tuple[Layer, ...] = ()
        self.threads, self.folder, self.budget = options.threads, options.temp_dir, budget
        # A block may take a fence's worth of rows too many from each layer.
        room = max(budget.for_blocks, min(budget.limit // 4, costs.LEAST_FOR_MERGING))
        self.most_layers = min(MOST_LAYERS, max(4, room // (runs.FENCE * costs.BLOCK_ROW)))
        self._files: dict[int, SpillFile] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_files": {}}

    def store(self, weighted: bool) -> RunStore:
        return RunStore(self.layers, weighted, self.budget, self.threads)

    def with_layer(
        self, layer: Layer, weighted: bool, room: int | None = None
    ) -> tuple[Layer, ...]:
        """At most `room` bytes stay in memory; by default, a share."""
        room = self.budget.share if room is None else room
        layers = [*self.layers, layer] if layer else list(self.layers)
        if len(layers) > self.most_layers:
            layers.sort(key=lambda each: sum(run.length for run in each))
            half = len(layers) // 2 + 1
            layers[:half] = [self._merged(layers[:half], weighted)]
        if sum(map(_held, layers)) <= room:
            return tuple(layers)
        tied = [each for each in layers if _is_tied(each, weighted)]
        if len(tied) > 1:  # they probably hold the same scores
            layers = [each for each in layers if not _is_tied(each, weighted)]
            layers.append(self._merged(tied, weighted))
        while sum(map(_held, layers)) > room:
            largest = max(range(len(layers)), key=lambda i: _held(layers[i]))
            layers[largest] = self._spilled_layer(layers[largest])
        return tuple(layers)

    def layer_of(self, blocks: Iterable[Block]) -> Layer:
        """Consecutive blocks as runs, of which at most half a share stays in memory."""
        layer: list[Run] = []
        held = 0
        for block in blocks:
            for run in runs_of(block):
                held += run.held
                layer.append(run if held <= self.budget.share // 2 else run.spilled(self._file(0)))
        return tuple(layer)

    def _merged(self, layers: list[Layer], weighted: bool) -> Layer:
        return self.layer_of(RunStore(layers, weighted, self.budget, self.threads).blocks())

    def _spilled_layer(self, layer: Layer) -> Layer:
        """Long runs are cut, and go to several files at once: a file takes one write at a time."""
        jobs = [
            functools.partial(piece.spilled, self._file(number % FILES))
            for run in layer
            for number, piece in enumerate(run.pieces(PIECE_FENCES * runs.FENCE))
        ]
        threads = thread_count(self.threads, sum(run.length for run in layer))
        return tuple(in_order(operator.call, jobs, min(threads, FILES)))

    def _file(self, number: int) -> SpillFile:
        # After a fork, parent and child would append to the same place.
        if number not in self._files or self._files[number].owner != os.getpid():
            self._files[number] = SpillFile(self.folder)
        return self._files[number]


def rekeyed(layer: Layer, convert: Callable[[Array], Array]) -> Layer:
    return tuple(run.rekeyed(convert) for run in layer)


def _held(layer: Layer) -> int:
    return sum(run.held for run in layer)


def _is_tied(layer: Layer, weighted: bool) -> bool:
    """Whether the layer is in memory, and mostly made of collapsed ties."""
    counted = sum(run.held for run in layer if len(run.columns) == 2 + weighted)
    return all(run.held for run in layer) and 2 * counted > _held(layer)
