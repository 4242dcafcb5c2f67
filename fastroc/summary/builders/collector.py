"""Build one score column's summary from batches and from other summaries."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.threads import in_background, thread_count
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.runs import append_if_plain
from fastroc.summary import sketch
from fastroc.summary.block import Block
from fastroc.summary.builders.buffer import Buffer
from fastroc.summary.builders.sorted_runs import SortedRuns, rekeyed
from fastroc.summary.metadata import Metadata, mixed_weights
from fastroc.summary.sketch import Sketch
from fastroc.summary.store import Layer, RunStore
from fastroc.summary.summary import OneBlock, Store, Summary

MOST_BUFFERED = 1 << 33
SKETCH_BUFFERED = 1 << 20
MOST_PROMISED = 1 << 21


class Collector:
    def __init__(
        self,
        metadata: Metadata,
        options: Options,
        budget: Budget,
        expected_rows: int | None = None,
        lasting: bool = False,
    ) -> None:
        """`lasting` says that no batch's arrays are filled again, so that copying them can wait."""
        self.most_promised = min(MOST_PROMISED, budget.share // costs.PROMISED_ROW) * (
            lasting and options.threads != 1
        )
        self.options, self.budget, self.expected_rows = options, budget, expected_rows or 0
        self.metadata = metadata  # as of the last flush; the next four are always current
        self.scale, self.weighted = metadata.scale, metadata.weighted
        self.rows = self.dropped = self.filtered = 0
        self.buffer, self.sorted_runs = Buffer(), SortedRuns(options, budget)
        self.sketch: Sketch | None = None
        self._sorting: Callable[[], tuple[Layer, ...]] | None = None  # waits for the new layers

    def add(self, batch: Rows, column: int = 0) -> None:
        scores, positive, weights = batch.scores[column], batch.positive, batch.weights
        if len(scores):
            own = Scale.of(scores, batch.types[column], self.scale.direction)
            if not self.rows:
                self.scale, self.weighted = own, weights is not None
            elif self.weighted != (weights is not None):
                raise mixed_weights()
            elif own is not self.scale:
                self._widen(self.scale.widened(own))
            if own.family != self.scale.family:
                scores = scores.astype(self.scale.family)
            self._append(scores, positive, weights)
        self.rows += len(scores)
        self.dropped += batch.dropped
        self.filtered += batch.filtered

    def add_plain(self, labels: Array, scores: Array, classes: tuple[float, float]) -> bool:
        """Add unchecked rows at once, if they are just like the earlier ones and there is room."""
        b, rows = self.buffer, len(scores)
        if self.weighted or rows > b.back - b.front or not self.rows:
            return False
        if scores.dtype.char != self.scale.plain or scores.dtype.metadata:
            return False
        found = append_if_plain(labels, scores, *classes, self.scale.flip, b.keys, b.front, b.back)
        if found >= 0:
            b.front, b.back, self.rows = b.front + found, b.back - rows + found, self.rows + rows
        return found >= 0

    def _append(self, scores: Array, positive: Array, weights: Array | None) -> None:
        while len(scores) > (free := self.buffer.back - self.buffer.front):
            capacity, size = self._capacity(self.weighted), len(self.buffer.keys)
            if size < capacity:
                wanted = max(4 * size, self.buffer.filled + len(scores), self.expected_rows)
                # Growing holds two buffers for a moment, so the last step starts early.
                exact = wanted == self.expected_rows or 4 * wanted < capacity
                size = min(wanted, capacity) if exact else capacity
                self.buffer = self._filled().copied(size, self.weighted)
                continue
            self._append(
                scores[:free], positive[:free], None if weights is None else weights[:free]
            )
            scores, positive = scores[free:], positive[free:]
            weights = None if weights is None else weights[free:]
            self.flush(wait=not self.most_promised)
            self.expected_rows = capacity
        if weights is not None or not self.most_promised:
            self.buffer.append(scores, positive, weights, self.scale.flip)
            return
        self.buffer.promise(scores, positive, self.scale.flip)
        if self.buffer.promised_rows >= self.most_promised:
            self._filled()

    def _filled(self) -> Buffer:
        self.buffer.fill(self.options.threads)
        return self.buffer

    def _capacity(self, weighted: bool) -> int:
        rows = self.budget.share // (
            costs.BUFFERED_WEIGHTED_ROW if weighted else costs.BUFFERED_ROW
        )
        return max(1, min(rows, SKETCH_BUFFERED if self.metadata.approximate else MOST_BUFFERED))

    def flush(self, wait: bool = True) -> None:
        """Sort the buffered rows. If that fails, they stay buffered.

        Without `wait`, they are sorted and spilled while more rows are read, and a failure ends
        the collector. The buffer then takes the place of the runs in memory.
        """
        buffer, threads = self._filled(), self.options.threads
        usable, runs, weighted = (
            thread_count(threads, buffer.filled),
            self.sorted_runs,
            self.weighted,
        )
        later = not (wait or usable == 1 or self.metadata.approximate)
        layer = buffer.sorted(threads) if buffer.filled and not later else ()
        self._finish_sorting()
        layers, sketched, room = runs.layers, self.sketch, self.budget.share // 8
        if later:  # on half the threads, since the others go on reading
            self._sorting = in_background(
                lambda: runs.with_layer(buffer.sorted(usable // 2), weighted, room)
            )
        elif layer and self.metadata.approximate:
            store = RunStore([layer], weighted, self.budget, threads)
            sketched = sketch.including(sketched, store.blocks(), self.scale)
        elif layer:
            layers = runs.with_layer(layer, weighted)
        metadata = dataclasses.replace(
            self.metadata,
            scale=self.scale,
            weighted=self.weighted,
            rows=self.rows,
            dropped=self.dropped,
            filtered=self.filtered,
            positive_rows=self.metadata.positive_rows + buffer.front,
            negative_rows=self.metadata.negative_rows + buffer.filled - buffer.front,
        )
        self.buffer, self.sorted_runs.layers, self.sketch, self.metadata = (
            Buffer(),
            layers,
            sketched,
            metadata,
        )

    def _finish_sorting(self) -> None:
        if self._sorting:
            self.sorted_runs.layers, self._sorting = self._sorting(), None

    def _widen(self, scale: Scale) -> None:
        if convert := conversion(self.scale, scale):
            self._finish_sorting()
            self.sketch = self.sketch and self.sketch.rekeyed(convert)
            self.sorted_runs.layers = tuple(
                rekeyed(layer, convert) for layer in self.sorted_runs.layers
            )
            self.buffer = self._filled().copied(len(self.buffer.keys), self.weighted, convert)
        self.scale = scale

    def checkpoint(self, rows: int, weighted: bool) -> tuple[Any, ...]:
        """A state that `restore` can return to while up to `rows` rows are added."""
        buffer = self.buffer
        if rows > buffer.back - buffer.front and rows + buffer.filled > self._capacity(weighted):
            self.flush()  # a later flush would shuffle new rows among the old
            buffer = self.buffer
        return vars(self).copy(), buffer.front, buffer.back, self.sorted_runs.layers

    def restore(self, state: tuple[Any, ...]) -> None:
        vars(self).update(state[0])
        self.buffer.front, self.buffer.back, self.sorted_runs.layers = state[1:]

    def add_summary(self, summary: Summary) -> None:
        if not isinstance(summary.store, RunStore):
            self.add_blocks(summary.metadata, summary.blocks(), summary.level)
            return
        convert = self._admit(summary.metadata)
        for layer in summary.store.layers:
            layer = rekeyed(layer, convert) if convert else layer
            self.sorted_runs.layers = self.sorted_runs.with_layer(layer, self.weighted)

    def add_blocks(self, metadata: Metadata, blocks: Iterable[Block], level: int = 0) -> None:
        """Add the consecutive blocks of the summary that `metadata` describes."""
        convert = self._admit(metadata)
        if metadata.approximate:
            for block in blocks:
                more = Sketch(level, block).rekeyed(convert) if convert else Sketch(level, block)
                self.sketch = sketch.joined([*filter(None, [self.sketch]), more], self.scale)
        else:
            layer = self.sorted_runs.layer_of(blocks)
            layer = rekeyed(layer, convert) if convert else layer
            self.sorted_runs.layers = self.sorted_runs.with_layer(layer, self.weighted)

    def _admit(self, metadata: Metadata) -> Callable[[Array], Array] | None:
        """Take in another summary's metadata, and return what its keys need to become ours."""
        self.flush()
        self.metadata = self.metadata.merged(metadata)
        self._widen(self.metadata.scale)
        self.weighted, self.rows, self.dropped = (
            self.metadata.weighted,
            self.metadata.rows,
            self.metadata.dropped,
        )
        self.filtered = self.metadata.filtered
        return conversion(metadata.scale, self.scale)

    def summary(self, labels: Labels | None = None) -> Summary:
        """The summary so far. Adding may go on."""
        self.flush()
        metadata = dataclasses.replace(self.metadata, labels=labels or self.metadata.labels)
        if self.sketch is None:
            store: Store = self.sorted_runs.store(self.weighted)
            return Summary(metadata, store, self.options, self.budget)
        return Summary(
            metadata, OneBlock(self.sketch.block), self.options, self.budget, self.sketch.level
        )


def conversion(old: Scale, new: Scale) -> Callable[[Array], Array] | None:
    """What turns the keys of one scale into those of a wider one, unless they are the same."""
    if old.family == new.family:
        return None
    return lambda keys: new.keys(np.asarray(old.scores(keys), new.family))
