"""Summaries of a source, and of other summaries."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from fastroc.errors import InputError
from fastroc.inputs.budget import Budget
from fastroc.inputs.options import STREAM_MEMORY, Options
from fastroc.inputs.source import Source
from fastroc.kernels.jit import Array
from fastroc.summary.collector import Collector
from fastroc.summary.facts import Facts
from fastroc.summary.sample import sample_scores
from fastroc.summary.summary import Summary
from fastroc.summary.tallied import tallied

SAMPLE_FROM = 1 << 17  # rows, below which a sample costs more than it can save
SAMPLE_SIZE = 1 << 13


def sample_of(source: Source, column: int = 0) -> Array | None:
    """A sample, if the source has many rows in memory."""
    if source.parts is None or (source.rows or 0) < SAMPLE_FROM:
        return None
    return sample_scores(source.parts, column, source.titles.scores[column], SAMPLE_SIZE)


def blank_facts(source: Source, approximate: bool = False) -> list[Facts]:
    """For each score column, what is known before any row is read."""
    blank, weighted = Facts.blank(source.options, approximate), source.titles.weights is not None
    return [dataclasses.replace(blank, weighted=weighted, name=n) for n in source.request.names]


def summarise(
    source: Source, approximate: bool = False, sample: Array | None = None
) -> list[Summary]:
    """A summary for each score column, from one pass."""
    named = blank_facts(source, approximate)
    if len(named) > 1 or named[0].weighted:
        sample = None
    elif sample is None:
        sample = sample_of(source)
    if sample is not None and (summary := tallied(source, named[0], sample)) is not None:
        return [summary]
    budget = source.budget.divided(len(named))
    collectors: list[Collector] = []
    for batch in source.batches():
        # A file's row count is known only once reading has begun.
        collectors = collectors or [
            Collector(f, source.options, budget, source.rows) for f in named
        ]
        for column, collector in enumerate(collectors):
            collector.add(batch, column)
    collectors = collectors or [Collector(facts, source.options, budget) for facts in named]
    return [collector.summary(source.labels) for collector in collectors]


def collector_like(facts: Facts, options: Options, ways: int = 1) -> Collector:
    """An empty collector that summaries with these facts can be added to."""
    blank = Facts(
        facts.scale,
        facts.labels,
        facts.approximate,
        facts.weighted,
        options.weight_kind,
        name=facts.name,
    )
    return Collector(blank, options, Budget.of(options.memory or STREAM_MEMORY).divided(ways))


def merged(summaries: Iterable[Summary], options: Options) -> Summary:
    collector = None
    for summary in summaries:
        collector = collector or collector_like(summary.facts, options)
        collector.add_summary(summary)
    if collector is None:
        raise InputError("there is nothing to merge: the list of summaries is empty")
    return collector.summary()
