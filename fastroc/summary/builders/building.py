"""Summaries of a source, and of other summaries."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from fastroc.core.errors import InputError
from fastroc.core.options import STREAM_MEMORY, Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.inputs.source import Source, are_paths
from fastroc.summary.builders.collector import Collector
from fastroc.summary.builders.sample import sample_scores
from fastroc.summary.builders.tallied import tallied
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary

SAMPLE_FROM = 1 << 17  # rows, below which a sample costs more than it can save
SAMPLE_SIZE = 1 << 13


def sample_of(source: Source, column: int = 0) -> Array | None:
    """A sample, if the source has many rows in memory."""
    if source.parts is None or (source.rows or 0) < SAMPLE_FROM:
        return None
    return sample_scores(source.parts, column, source.titles.scores[column], SAMPLE_SIZE)


def blank_metadata(source: Source, approximate: bool = False) -> list[Metadata]:
    """For each score column, what is known before any row is read."""
    options, weighted = source.options, source.titles.weights is not None
    return [
        dataclasses.replace(Metadata.blank(options, approximate, i), weighted=weighted, name=name)
        for i, name in enumerate(source.request.names)
    ]


def summarise(
    source: Source, approximate: bool = False, sample: Array | None = None
) -> list[Summary]:
    """A summary for each score column, from one pass."""
    named = blank_metadata(source, approximate)
    if len(named) > 1 or named[0].weighted:
        sample = None
    elif sample is None:
        sample = sample_of(source)
    if sample is not None and (summary := tallied(source, named[0], sample)) is not None:
        return [summary]
    budget = source.budget.divided(len(named))
    lasting = source.parts is not None or are_paths(source.request.data)
    collectors: list[Collector] = []
    for batch in source.batches():
        # A file's row count is known only once reading has begun.
        collectors = collectors or [
            Collector(f, source.options, budget, source.rows, lasting) for f in named
        ]
        for column, collector in enumerate(collectors):
            collector.add(batch, column)
    collectors = collectors or [Collector(metadata, source.options, budget) for metadata in named]
    return [collector.summary(source.labels) for collector in collectors]


def collector_like(metadata: Metadata, options: Options, ways: int = 1) -> Collector:
    """An empty collector that summaries with these metadata can be added to."""
    blank = metadata.without_rows(options.weight_kind)
    return Collector(blank, options, Budget.of(options.memory or STREAM_MEMORY).divided(ways))


def merged(summaries: Iterable[Summary], options: Options) -> Summary:
    collector = None
    for summary in summaries:
        collector = collector or collector_like(summary.metadata, options)
        collector.add_summary(summary)
    if collector is None:
        raise InputError("there is nothing to merge: the list of summaries is empty")
    return collector.summary()
