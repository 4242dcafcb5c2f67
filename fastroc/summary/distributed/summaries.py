"""Summarise each partition; then merge small summaries in a tree, and shuffle large ones."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.partitions import (
    Messages,
    Partitions,
    Reader,
    bodies,
    body,
    guarded_route,
    header,
    total,
)
from fastroc.inputs.distributed.reading import Reading
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.inputs.source import Source
from fastroc.summary.builders import building
from fastroc.summary.distributed import ranges, sample
from fastroc.summary.distributed.sample import Sample
from fastroc.summary.distributed.store import DistributedStore, block_entries
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import OneBlock, Store, Summary

SMALL = 1 << 17  # distinct scores, up to which a summary goes to the driver


class _Note(NamedTuple):
    """What the tree learns of one score column."""

    metadata: Metadata
    small: Summary | None
    sample: Sample | None  # of the entries that a shuffle would move


def summarise(
    reader: Reader, reading: Reading, approximate: bool
) -> list[tuple[Metadata, Store, int]]:
    """For each score, the parts of its `Summary`."""
    task = reading.task(functools.partial(_summarised, approximate))
    partitions = reader(task) if approximate else reader(task).kept()
    try:
        notes = total(partitions, functools.partial(_merged_notes, reading))
        if notes is None:  # no partitions, which is the same as an empty one
            empty = building.summarise(reading.source([]), approximate)
            notes = [_Note(summary.metadata, summary, None) for summary in empty]
        return [
            (note.metadata, note.small.store, note.small.level)
            if note.small is not None
            else (note.metadata, _shuffled(partitions, reading, column, note), 0)
            for column, note in enumerate(notes)
        ]
    finally:
        partitions.release()


def _summarised(approximate: bool, source: Source) -> Messages:
    notes = []
    for column, summary in enumerate(building.summarise(source, approximate)):
        scale, drawn = summary.scale, None
        for piece in () if approximate else ranges.pieces_of(summary):
            yield body((column, scale, piece))
            scores = scale.scores(piece.columns[0])
            rows = Rows(np.zeros(len(scores), bool), [scores], [], None, [], [])
            drawn = sample.merged(drawn, Sample(rows, Layout((), (scale,)), len(scores)))
        notes.append(_Note(summary.metadata, _if_small(summary), drawn))
    yield header(notes)


def _if_small(summary: Summary) -> Summary | None:
    if summary.metadata.approximate or not len(summary):
        return summary
    if summary.store.entries > 4 * SMALL:  # two summaries, and each class counts apart
        return None
    block = ranges.joined(list(summary.blocks()))
    if len(block.keys) > SMALL:
        return None
    return Summary(summary.metadata, OneBlock(block), summary.options, summary.budget)


def _merged_notes(reading: Reading, notes: list[_Note], others: list[_Note]) -> list[_Note]:
    merged = []
    for one, other in zip(notes, others, strict=True):
        reading.labels(
            one.metadata.labels, other.metadata.labels
        )  # for a message that names the column
        metadata, small = one.metadata.merged(other.metadata), None
        if one.small is not None and other.small is not None:
            small = _if_small(building.merged([one.small, other.small], reading.options))
        merged.append(_Note(metadata, small, sample.merged(one.sample, other.sample)))
    return merged


def _shuffled(
    partitions: Partitions, reading: Reading, column: int, note: _Note
) -> DistributedStore:
    assert note.sample
    scale, entries = note.metadata.scale, note.sample.seen
    size = block_entries(entries, reading.budget)
    keys = scale.keys(note.sample.rows.scores[0])
    cuts = sample.cuts_between(keys, -(-entries // note.sample.task_rows))
    route = guarded_route(functools.partial(_routed, column, scale, cuts))
    shuffled = partitions.shuffled(route, len(cuts) + 1)
    return DistributedStore(shuffled, len(cuts) + 1, reading, note.metadata, size)


def _routed(
    wanted: int, scale: Scale, cuts: Array, _: int, messages: Messages
) -> Iterator[tuple[int, bytes]]:
    for column, own, piece in bodies(messages):
        if column != wanted:
            continue
        if own.family != scale.family:
            keys = scale.keys(own.scores(piece.columns[0]))
            piece = piece._replace(columns=(keys, *piece.columns[1:]))
        for number, part in ranges.by_range(piece, cuts):
            yield number, body(part)
