"""A summary that stays on the cluster: each part holds one range of scores, a few blocks long.

The driver keeps only each block's first key and masses. Blocks grow with the data, up to what a
task can hold, so that this index does not.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, NoReturn, TypeVar

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.executor import Executor, Piece
from fastroc.execution.partitions import changed_rows
from fastroc.summary import runs
from fastroc.summary.block import Block
from fastroc.summary.builders.sorted_runs import SortedRuns
from fastroc.summary.metadata import Metadata
from fastroc.summary.store import Layer
from fastroc.summary.sums import part_sum

T = TypeVar("T")

LEAST_ENTRIES = 1 << 17  # in a block
USUAL_BLOCKS = 1 << 10
MOST_BLOCKS = 1 << 16


def block_entries(entries: int, budget: Budget) -> int:
    """The length of the blocks for up to this many distinct scores."""
    longest = max(1, 2 * budget.share // costs.BLOCK_ROW)
    if entries > longest * MOST_BLOCKS:
        raise InputError(
            f"up to {entries:,} distinct scores are past the {longest * MOST_BLOCKS:,} that tasks "
            "of this size can take: raise ",
            Option("memory"),
            ", or use ",
            Option("approximate", True),
        )
    return min(longest, max(LEAST_ENTRIES, -(-entries // USUAL_BLOCKS)))


class RangeReader(NamedTuple):
    """How a task makes the blocks of its range, from pieces of runs that are tagged by class."""

    options: Options
    budget: Budget
    weighted: bool
    size: int  # of every block but the last, whatever order the pieces arrived in

    def blocks(self, pieces: Iterable[Piece]) -> Iterator[Block]:
        held: list[Block] = []
        free = self.size
        for block in self._sorted(pieces).store(self.weighted).blocks():
            while len(block.keys) >= free:
                yield Block.joined([*held, block.take(slice(free))])
                block, held, free = block.take(slice(free, None)), [], self.size
            held.append(block)
            free -= len(block.keys)
        if free < self.size:
            yield Block.joined(held)

    def _sorted(self, pieces: Iterable[Piece]) -> SortedRuns:
        found, held, size = SortedRuns(self.options, self.budget.divided(2)), [], 0
        for piece in pieces:
            held.append(piece)
            size += sum(column.nbytes for column in piece.columns) + costs.PIECE_OBJECTS
            if size > self.budget.share // 8:
                found.layers, held, size = found.with_layer(_layer(held), self.weighted), [], 0
        found.layers = found.with_layer(_layer(held), self.weighted)
        return found

    def describe(self, _: int, pieces: Iterator[Piece]) -> Iterator[list[tuple[int, int, Array]]]:
        yield [(b.keys.item(0), len(b.keys), _masses(b)) for b in self.blocks(pieces)]


def _layer(pieces: list[Piece]) -> Layer:
    alike: dict[tuple[bool, int], list[Sequence[Array]]] = {}
    for positive, columns in pieces:
        alike.setdefault((positive, len(columns)), []).append(columns)
    layer = []
    for (positive, width), parts in alike.items():
        columns = tuple(map(np.concatenate, zip(*parts, strict=True)))
        if width == 1:
            columns[0].sort()
        else:
            columns = runs.in_key_order(columns)
        layer += [runs.Run.of(positive, form) for form in runs.compressed(columns)]
    return tuple(layer)


def _masses(block: Block) -> Array:
    weighted = block.pos.dtype.kind == "f"
    return np.array([sum(part_sum(mass)) if weighted else mass.sum() for mass in block[1:3]])


class _Index(NamedTuple):
    """What the driver knows of the blocks."""

    starts: Array  # each part's first block, and the end of the last
    firsts: Array
    lengths: Array
    masses: Array

    def matches(self, number: int, block: Block) -> bool:
        # Tied weights are summed in the order in which the engine delivers them.
        is_alike = (block.keys[0], len(block.keys)) == (self.firsts[number], self.lengths[number])
        return is_alike and np.allclose(_masses(block), self.masses[number], 1e-13, 0)


class ClusterStore:
    def __init__(self, ranges: Executor, reader: RangeReader, metadata: Metadata) -> None:
        self._ranges, self._reader = ranges, reader
        found = list(ranges.map(reader.describe))
        columns = map(np.array, zip(*itertools.chain.from_iterable(found), strict=True))
        self._index = _Index(np.cumsum([0, *map(len, found)]), *columns)
        _, self.firsts, lengths, self.masses = self._index
        self.entries = int(lengths.sum())
        expected = [metadata.positive_rows, metadata.negative_rows]
        if not metadata.weighted and self.masses.sum(axis=0).tolist() != expected:
            raise changed_rows()

    def map(
        self, work: Callable[[Block, int], T], numbers: Sequence[int], small: bool = False
    ) -> Iterator[T]:
        # A task goes through its blocks once, in order, so each rising stretch is a job.
        asked = np.array(numbers, np.int64)
        for rising in np.split(asked, np.flatnonzero(np.diff(asked) <= 0) + 1):
            parts = np.unique(self._index.starts.searchsorted(rising, "right") - 1)
            task = functools.partial(_answers, self._reader, self._index, work, rising)
            yield from self._ranges.map(task, parts.tolist())

    def __reduce__(self) -> NoReturn:
        raise TypeError("this Roc lives on its cluster and cannot be pickled: use its save method")


def _answers(
    reader: RangeReader,
    index: _Index,
    work: Callable[[Block, int], T],
    asked: Array,
    part: int,
    pieces: Iterator[Piece],
) -> Iterator[T]:
    first, stop = index.starts[part : part + 2].tolist()
    blocks = enumerate(reader.blocks(pieces), first)
    for wanted in asked[(first <= asked) & (asked < stop)].tolist():
        block = next((block for number, block in blocks if number == wanted), None)
        if block is None or not index.matches(wanted, block):
            raise changed_rows()
        yield work(block, wanted)
