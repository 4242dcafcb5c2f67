"""Summaries of rows on Dask or Spark: small ones merge in a tree, and large ones are shuffled."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.distributed import DistributedExecutor
from fastroc.execution.executor import Page, Piece
from fastroc.inputs.scale import Scale
from fastroc.summary.block import Block
from fastroc.summary.builders import building
from fastroc.summary.cluster_store import ClusterStore, RangeReader, block_entries
from fastroc.summary.metadata import Metadata
from fastroc.summary.runs import Run, runs_of
from fastroc.summary.store import RunStore
from fastroc.summary.summary import OneBlock, Summary

SMALL = 1 << 17  # distinct scores, up to which a summary goes to the driver
PIECE_ENTRIES = 1 << 17  # engines hold hundreds of messages at a time
RANGE_ENTRIES = 1 << 21  # what a shuffle aims to send to each part
MOST_RANGES = 1 << 13
SAMPLED = 32 * MOST_RANGES


class _Note(NamedTuple):
    """What the tree of merges learns of one score column."""

    metadata: Metadata
    small: Summary | None
    entries: int  # that a shuffle would move
    # Each entry draws a random number, and those with the least numbers are the sample.
    draws: Array
    sample: Array


def pieces_of(summaries: Sequence[Summary]) -> Iterator[Piece]:
    """One partition's sorted runs, and then a piece without columns that has a note for each."""
    notes = []
    for column, summary in enumerate(summaries):
        sample, entries = [np.zeros(0, np.int64)], 0
        rate = min(1.0, SAMPLED / max(1, summary.store.entries))
        random = np.random.default_rng(summary.store.firsts.view(np.uint64))
        for run in () if summary.metadata.approximate else _runs(summary):
            for start in range(0, run.length, PIECE_ENTRIES):
                keys, *_ = columns = [each[start : start + PIECE_ENTRIES] for each in run.columns]
                yield Piece((column, summary.scale, run.positive), columns)
                sample.append(random.choice(keys, int(rate * len(keys) + random.random())))
            entries += run.length
        scores = summary.scale.scores(np.concatenate(sample))
        draws = rate * random.random(len(scores))
        notes.append(_Note(summary.metadata, _if_small(summary), entries, draws, scores))
    yield Piece(notes)


def _runs(summary: Summary) -> Iterator[Run]:
    if isinstance(summary.store, RunStore):
        return iter(summary.store.runs)
    return itertools.chain.from_iterable(map(runs_of, summary.blocks()))


def _if_small(summary: Summary) -> Summary | None:
    if summary.metadata.approximate or not len(summary):
        return summary
    if summary.store.entries > 4 * SMALL:  # two summaries, and each class counts apart
        return None
    block = Block.joined(list(summary.blocks()))
    if len(block.keys) > SMALL:
        return None
    return Summary(summary.metadata, OneBlock(block), summary.options, summary.budget)


def summaries_on(
    parts: DistributedExecutor, options: Options, budget: Budget, label_title: str = ""
) -> list[Summary]:
    """A summary for each score column, from parts that hold what `pieces_of` gave."""
    try:
        summaries = []
        notes = parts.reduce(_notes_in, functools.partial(_merged, options, label_title))
        for column, note in enumerate(notes or ()):
            if note.small is not None:
                summaries.append(note.small)
                continue
            size = block_entries(note.entries, budget)
            reader = RangeReader(options, budget, note.metadata.weighted, size)
            store = ClusterStore(_by_range(parts, column, note), reader, note.metadata)
            summaries.append(Summary(note.metadata, store, options, budget))
        return summaries
    finally:
        parts.release()


def _notes_in(_: int, pieces: Iterator[Piece]) -> Iterator[list[_Note]]:
    return (piece.tag for piece in pieces if not piece.columns)


def _merged(
    options: Options, label_title: str, notes: list[_Note], others: list[_Note]
) -> list[_Note]:
    merged = []
    for one, other in zip(notes, others, strict=True):
        # This raises what `merged` would, but with a message that names the column.
        one.metadata.labels.including(other.metadata.labels.seen, label_title)
        metadata, small = one.metadata.merged(other.metadata), None
        if one.small is not None and other.small is not None:
            small = _if_small(building.merged([one.small, other.small], options))
        draws, sample = np.append(one.draws, other.draws), np.append(one.sample, other.sample)
        least = draws.argpartition(SAMPLED)[:SAMPLED] if len(draws) > SAMPLED else slice(None)
        entries = one.entries + other.entries
        merged.append(_Note(metadata, small, entries, draws[least], sample[least]))
    return merged


def _by_range(parts: DistributedExecutor, column: int, note: _Note) -> DistributedExecutor:
    scale, ranges = note.metadata.scale, min(MOST_RANGES, -(-note.entries // RANGE_ENTRIES))
    keys = np.sort(scale.keys(note.sample))
    cuts = np.unique(keys[np.arange(1, ranges) * len(keys) // ranges])
    return parts.shuffle(functools.partial(_to_ranges, column, scale, cuts), len(cuts) + 1)


def _to_ranges(
    wanted: int, scale: Scale, cuts: Array, _: int, pieces: Iterator[Piece]
) -> Iterator[Page]:
    """A cut is the first key of the next range."""
    for (column, own, positive), (keys, *masses) in (each for each in pieces if each.columns):
        if column == wanted:
            keys = keys if own.family == scale.family else scale.keys(own.scores(keys))
            starts = np.concatenate([[0], keys.searchsorted(cuts), [len(keys)]])
            yield Page(Piece(positive, [keys, *masses]), 0, starts)
