"""Read, check and merge saved summaries of any version, with their keys or without."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.execution.budget import Budget
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, thread_count
from fastroc.inputs.files import File
from fastroc.kernels.runtime import uncompiled
from fastroc.summary import storage
from fastroc.summary.builders.building import collector_like
from fastroc.summary.keyed import storage as keyed_storage
from fastroc.summary.keyed.collector import Merger
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.grouped import task_entries, whole_of
from fastroc.summary.keyed.slice_block import SliceBlock, counts_of
from fastroc.summary.keyed.summary import KeyedSummary
from fastroc.summary.metadata import Metadata
from fastroc.summary.origins import Ledger, Origins
from fastroc.summary.summary import Summary

MOST_READERS = 4  # threads, each of which holds a small file


class Saved(NamedTuple):
    """One model's summary in a file."""

    file: File
    footer: dict[str, Any]
    model: int
    metadata: Metadata
    entries: int

    @property
    def is_keyed(self) -> bool:
        return bool(self.footer["version"] == storage.KEYED_VERSION)

    @property
    def keys(self) -> list[str]:
        return [name for name, _ in self.footer.get("keys", ())]

    @property
    def thresholds(self) -> Sequence[Any]:
        return self.footer["models"][self.model]["thresholds"] if self.is_keyed else ()

    def slice_blocks(self) -> Iterator[tuple[Directory, SliceBlock]]:
        with storage.opened(self.file) as (parquet, footer):
            _require_unchanged(self, footer)
            if self.is_keyed:
                yield from keyed_storage.blocks_in(parquet, footer, self.model)
                return
            one, blank = (
                Directory.of_columns({}, 1),
                SliceBlock.empty(np.zeros(1, int), self.metadata),
            )
            yield one, blank._replace(counts=counts_of(self.metadata))
            for block in storage.blocks_in(parquet, self.metadata, footer):
                yield one, SliceBlock.of_one(block, self.metadata, footer["level"])


def _require_unchanged(saved: Saved, footer: dict[str, Any]) -> None:
    if footer["checksum"] != saved.footer["checksum"]:
        raise ValueError("it was replaced while it was being read")


def saved_in(file: File) -> list[Saved]:
    """From the footer alone."""
    with storage.opened(file) as (parquet, footer):
        if footer["version"] != storage.KEYED_VERSION:
            origins = storage.origins_of(file, parquet, footer)
            records = [(footer, origins, parquet.metadata.num_rows)]
        else:
            storage.Checksum().require(footer)
            records = [
                (each, Origins(frozenset(each["holds"]), complete=True), sum(each["row_groups"]))
                for each in footer["models"]
            ]
        return [
            Saved(file, footer, model, dataclasses.replace(storage.metadata_of(r), origins=o), size)
            for model, (r, o, size) in enumerate(records)
        ]


def load(saved: Sequence[Saved], options: Options, ways: int = 1) -> Summary:
    """One model's summary of all rows, in one of `ways` equal parts of the memory."""
    collector, ledger = collector_like(saved[0].metadata, options, ways), Ledger()
    for each in saved:
        ledger.enter(each.file.name, each.metadata.origins)
        if each.is_keyed:
            (keyed,) = load_keyed({"": [each]}, options, 2 * ways).values()
            (whole,) = whole_of(keyed).summaries()
            whole.metadata = each.metadata
            collector.add_summary(whole)
            continue
        with storage.opened(each.file) as (parquet, footer):
            _require_unchanged(each, footer)
            blocks = storage.blocks_in(parquet, each.metadata, footer)
            collector.add_blocks(each.metadata, blocks, footer["level"])
    return storage.set_origins(collector.summary(), ledger.origins)


def load_keyed(
    models: Mapping[str, Sequence[Saved]],
    options: Options,
    ways: int = 1,
    keys: Sequence[str] | None = None,
) -> dict[str, KeyedSummary]:
    """With `keys`, slices that differ only in other keys are merged."""
    budget = Budget.of(options.memory or STREAM_MEMORY).divided(ways)
    merger, listed = Merger(options, budget), [(m, s) for m, own in models.items() for s in own]

    def read(saved: Saved) -> Iterable[tuple[Directory, SliceBlock]]:
        """A small file is read at once, on a thread, and a large one as it is needed."""
        blocks = saved.slice_blocks()
        return list(blocks) if saved.entries <= task_entries(budget) else blocks

    entries = sum(saved.entries for _, saved in listed)
    if entries > uncompiled.PROCESS_STEPS:  # each file is small, but the job is not
        uncompiled.end()
    threads = min(MOST_READERS, thread_count(options.threads, entries))
    found = zip(listed, in_order(read, [saved for _, saved in listed], threads), strict=True)
    with progress_bar(options.progress, "Reading") as show:
        for done, ((model, saved), blocks) in enumerate(found, 1):
            metadata = dataclasses.replace(saved.metadata, name=model)
            names, name = saved.keys if keys is None else keys, saved.file.name
            with _naming(name):
                collector = merger.admitted(name, metadata, names, saved.thresholds)
                for directory, slices in blocks:
                    own = directory if set(names) == set(saved.keys) else directory.of_names(names)
                    collector.add(own, slices, metadata.scale)
            show(done, len(listed))
    return merger.summaries()


@contextlib.contextmanager
def _naming(file: str) -> Iterator[None]:
    """One file that does not fit would be hard to find among a year's."""
    try:
        yield
    except InputError as error:
        if file in str(error):
            raise
        raise InputError(f"{file}: ", *error.parts) from None
