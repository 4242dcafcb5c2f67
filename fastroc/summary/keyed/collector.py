"""Build one model's keyed summary from blocks of slices: those of rows, of files or of others."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from fastroc.core.errors import Option
from fastroc.core.options import Options
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.local import LocalExecutor, Machine
from fastroc.execution.threads import thread_count
from fastroc.inputs.scale import Scale
from fastroc.summary.builders.collector import conversion
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.grouped import GROUP_ENTRIES, in_slice_order, task_entries
from fastroc.summary.keyed.slice_block import SliceBlock
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Ledger


def machine_for(options: Options, budget: Budget) -> Machine:
    """One for all the models of a call, which then share the memory for pieces."""
    quiet = dataclasses.replace(options, progress=False)
    return Machine(quiet, budget, thread_count(options.threads))


class KeyedCollector:
    def __init__(
        self, metadata: Metadata, names: Sequence[str], thresholds: Sequence[Any], machine: Machine
    ) -> None:
        """`metadata` is that of no rows."""
        self.metadata, self._thresholds, self._machine = metadata, tuple(thresholds), machine
        self._directory, self._parts = Directory.empty(names), LocalExecutor(machine)
        self._waiting: list[tuple[Directory, SliceBlock]] = []  # too small to be pieces yet
        self._waiting_entries = self._entries = self._segments = 0
        self._merge_at = machine.budget.share // (2 * costs.STORED_ENTRY)  # in entries
        self._is_widened = True  # see `sketch.widened`

    def admit(self, metadata: Metadata, thresholds: Sequence[Any] | None = None) -> None:
        """Take in the metadata of rows that are to be added. If it does not fit, nothing changes.

        A summary gives its `thresholds`, and only those that all have stay exact.
        """
        merged, old = self.metadata.merged(metadata), self.metadata.scale
        if convert := self.metadata.rows and conversion(old, merged.scale):
            self._flush()
            self._replace(each.rekeyed(convert) for each in self._as_it_is().blocks())
        if thresholds is None:
            self._is_widened = False
        else:
            self._thresholds = tuple(each for each in self._thresholds if each in thresholds)
        if self.metadata.rows and metadata.rows and old.type != metadata.scale.type:
            # A threshold is rounded to the scores' type, so it may not mean the same in both.
            self._thresholds = tuple(
                each
                for each in self._thresholds
                if not (old.floats and metadata.scale.floats)
                or old.rounded(each) == metadata.scale.rounded(each)
            )
        self.metadata = dataclasses.replace(merged, name=self.metadata.name)

    def add(self, directory: Directory, slices: SliceBlock, scale: Scale) -> None:
        """`directory` has the keys of each segment. `admit` must have had the rows' metadata."""
        if convert := slices.entries and conversion(scale, self.metadata.scale):
            slices = slices.rekeyed(convert)
        directory = directory.in_order_of(self._directory.names)
        last = self._waiting[-1][0] if self._waiting else self._directory
        if directory.types != last.types:
            Directory.joined([last, directory])  # refuse now, while the caller can name the source
        self._waiting.append((directory, slices))
        self._waiting_entries += slices.entries + GROUP_ENTRIES * directory.length
        if 2 * self._waiting_entries >= task_entries(self._machine.budget):
            self._flush()
            if self._entries + GROUP_ENTRIES * self._segments >= self._merge_at:
                self._merge_pieces()

    def _flush(self) -> None:
        if not self._waiting:
            return
        directories, waiting = zip(*self._waiting, strict=True)
        directory, numbers = Directory.joined([self._directory, *directories]).distinct()
        self._machine.budget.require(
            directory.length * costs.KEYED_SLICE,
            f"the list of {directory.length:,} slices",
            ", or give coarser keys in ",
            Option("by"),
        )
        slices = SliceBlock.joined(waiting)._replace(numbers=numbers[self._directory.length :])
        self._keep(slices)
        self._directory, self._waiting, self._waiting_entries = directory, [], 0

    def _keep(self, slices: SliceBlock) -> None:
        self._parts.append(slices.as_piece())
        self._entries += slices.entries
        self._segments += len(slices.numbers)

    def _replace(self, blocks: Iterable[SliceBlock]) -> None:
        parts = LocalExecutor.of(self._machine, ([each.as_piece()] for each in blocks))
        indexes = [index for (index,) in parts.tags()]
        self._parts, self._entries = parts, sum(index.entries for index in indexes)
        self._segments = sum(len(index.numbers) for index in indexes)

    def _merge_pieces(self) -> None:
        """Join ties, buckets and segments. While that gains little, it is done more seldom."""
        before = self._entries + GROUP_ENTRIES * self._segments
        if self._segments > self._directory.length:
            self._replace(in_slice_order(self._as_it_is()))
        after = self._entries + GROUP_ENTRIES * self._segments
        self._merge_at = max(self._merge_at, after * (2 if 5 * after < 4 * before else 8))

    def _as_it_is(self) -> KeyedSummary:
        machine, parts = self._machine, self._parts.snapshot()
        return KeyedSummary(
            self.metadata, self._directory, self._thresholds, parts, machine.options, machine.budget
        )

    def summary(self) -> KeyedSummary:
        """The summary so far. Adding may go on."""
        self._flush()
        found = self._as_it_is()
        is_settled = self._is_widened and self._segments == self._directory.length
        if is_settled or not self.metadata.approximate:
            return found
        settled = in_slice_order(found)
        if self._directory.names:
            settled = (each.widened(found.buckets(stored=True)) for each in settled)
        parts = LocalExecutor.of(self._machine, ([each.as_piece()] for each in settled))
        return dataclasses.replace(found, parts=parts)


class Merger:
    """Merges keyed summaries by model, and refuses to count any twice."""

    def __init__(self, options: Options, budget: Budget) -> None:
        self._machine = machine_for(options, budget)
        self._models: dict[str, tuple[KeyedCollector, Ledger]] = {}
        self._keys: Directory | None = None

    def admitted(
        self, title: str, metadata: Metadata, names: Sequence[str], thresholds: Sequence[Any]
    ) -> KeyedCollector:
        """The collector that takes the slices of this summary. `title` names it in messages."""
        self._keys = Directory.empty(names) if self._keys is None else self._keys
        Directory.empty(names).in_order_of(self._keys.names)
        if (model := str(metadata.name)) not in self._models:
            blank = metadata.without_rows(self._machine.options.weight_kind)
            collector = KeyedCollector(blank, self._keys.names, thresholds, self._machine)
            self._models[model] = collector, Ledger()
        collector, ledger = self._models[model]
        ledger.enter(title, metadata.origins)
        collector.admit(metadata, thresholds)
        return collector

    def add(self, title: str, summary: KeyedSummary) -> None:
        metadata, directory = summary.metadata, summary.directory
        collector = self.admitted(title, metadata, directory.names, summary.thresholds)
        for slices in summary.blocks():
            collector.add(directory.take(slices.numbers), slices, metadata.scale)

    def summaries(self) -> dict[str, KeyedSummary]:
        found = {model: collector.summary() for model, (collector, _) in self._models.items()}
        for each, (_, ledger) in zip(found.values(), self._models.values(), strict=True):
            each.metadata = dataclasses.replace(each.metadata, origins=ledger.origins)
        return found
