"""Sorted pieces of one class: cut by score range before a shuffle, and merged after it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.summary import runs
from fastroc.summary.block import Block
from fastroc.summary.builders.sorted_runs import SortedRuns
from fastroc.summary.runs import Columns, Run
from fastroc.summary.store import Layer, RunStore
from fastroc.summary.summary import Summary

PIECE_ENTRIES = 1 << 17  # engines hold hundreds of messages at a time


class Piece(NamedTuple):
    positive: bool
    columns: Columns  # as in a `Run`


def pieces_of(summary: Summary) -> Iterator[Piece]:
    """An exact summary, in pieces that are not empty."""
    store = summary.store
    all_runs: Iterable[Run] = (
        store.runs
        if isinstance(store, RunStore)
        else itertools.chain.from_iterable(map(runs.runs_of, summary.blocks()))
    )
    for run in all_runs:
        for start in range(0, run.length, PIECE_ENTRIES):
            yield Piece(run.positive, tuple(c[start : start + PIECE_ENTRIES] for c in run.columns))


def by_range(piece: Piece, cuts: Array) -> Iterator[tuple[int, Piece]]:
    """The parts of a piece in each range. A cut is the first key of the next range."""
    keys = piece.columns[0]
    starts = np.concatenate([[0], keys.searchsorted(cuts), [len(keys)]])
    for number in np.flatnonzero(np.diff(starts)).tolist():
        rows = slice(*starts[number : number + 2])
        yield number, Piece(piece.positive, tuple(column[rows] for column in piece.columns))


def store_of(pieces: Iterable[Piece], weighted: bool, options: Options, budget: Budget) -> RunStore:
    """Merge pieces that come in any order, on disk if they pass the budget."""
    sorted_runs, held, size = SortedRuns(options, budget), [], 0
    for piece in pieces:
        held.append(piece)
        size += sum(column.nbytes for column in piece.columns) + costs.PIECE_OBJECTS
        if size > budget.share // 4:
            sorted_runs.layers, held, size = sorted_runs.with_layer(_layer(held), weighted), [], 0
    sorted_runs.layers = sorted_runs.with_layer(_layer(held), weighted)
    return sorted_runs.store(weighted)


def _layer(pieces: list[Piece]) -> Layer:
    alike: dict[tuple[bool, int], list[Columns]] = {}
    for positive, columns in pieces:
        alike.setdefault((positive, len(columns)), []).append(columns)
    layer = []
    for (positive, width), parts in alike.items():
        columns = tuple(map(np.concatenate, zip(*parts, strict=True)))
        if width == 1:
            columns[0].sort()
        else:
            columns = runs.in_key_order(columns)
        layer += [Run.of(positive, form) for form in runs.compressed(columns)]
    return tuple(layer)


def joined(blocks: list[Block]) -> Block:
    """Consecutive blocks of an exact summary as one."""
    columns = zip(*blocks, strict=True)
    return Block(*(np.concatenate(each) for each in columns if each[0] is not None))


def in_equal_blocks(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """Blocks of `size` entries but the last, whatever order the pieces arrived in."""
    held: list[Block] = []
    free = size
    for block in blocks:
        while len(block.keys) >= free:
            yield joined([*held, _between(block, 0, free)])
            block, held, free = _between(block, free, None), [], size
        held.append(block)
        free -= len(block.keys)
    if free < size:
        yield joined(held)


def _between(block: Block, start: int, stop: int | None) -> Block:
    return Block(*(column[start:stop] for column in block if column is not None))
