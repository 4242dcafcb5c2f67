"""A summary that stays on the cluster: a partition holds one range of scores, a few blocks long.

The driver keeps only each block's first key and masses. Blocks grow with the data, up to what a
task can hold, so that this index does not.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.partitions import Messages, Partitions, bodies, changed_rows, in_waves
from fastroc.inputs.distributed.reading import Reading
from fastroc.summary.block import Block, BlockPosition
from fastroc.summary.distributed import ranges
from fastroc.summary.metadata import Metadata
from fastroc.summary.sums import part_sum

T = TypeVar("T")

LEAST_ENTRIES = 1 << 17  # in a block
USUAL_BLOCKS = 1 << 10
MOST_BLOCKS = 1 << 16


class Entry(NamedTuple):
    """What the index knows of a block."""

    first: int
    length: int
    pos: Any
    neg: Any

    @classmethod
    def of(cls, block: Block) -> Entry:
        masses = (
            sum(part_sum(mass)) if mass.dtype.kind == "f" else int(mass.sum())
            for mass in (block.pos, block.neg)
        )
        return cls(int(block.keys[0]), len(block.keys), *masses)

    def matches(self, other: Entry) -> bool:
        # Tied weights are summed in the order in which the engine delivers them.
        same = functools.partial(math.isclose, rel_tol=1e-13)
        return all(
            (same if isinstance(mine, float) else operator.eq)(mine, theirs)
            for mine, theirs in zip(self, other, strict=True)
        )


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


class _Merging(NamedTuple):
    """How a task makes its range's blocks."""

    reading: Reading
    weighted: bool
    size: int

    def blocks(self, messages: Messages) -> Iterator[Block]:
        _, options, budget = self.reading
        store = ranges.store_of(bodies(messages), self.weighted, options, budget.divided(2))
        return ranges.in_equal_blocks(store.blocks(), self.size)

    def entries(self, _: None, done: int, messages: Messages) -> list[list[Entry]]:
        return [list(map(Entry.of, self.blocks(messages)))]

    def answers(
        self,
        work: Callable[[Block, BlockPosition], T],
        jobs: list[tuple[int, Entry, BlockPosition]],
        done: int,
        messages: Messages,
    ) -> Iterator[T]:
        blocks = enumerate(self.blocks(messages))
        for wanted, entry, place in jobs[done:]:
            block = next((block for number, block in blocks if number == wanted), None)
            if block is None or not entry.matches(Entry.of(block)):
                raise changed_rows()
            yield work(block, place)


class DistributedStore:
    def __init__(
        self, partitions: Partitions, count: int, reading: Reading, metadata: Metadata, size: int
    ) -> None:
        self._partitions, self._merging = partitions, _Merging(reading, metadata.weighted, size)
        found = list(in_waves(partitions, self._merging.entries, [(i, None) for i in range(count)]))
        self._starts = np.cumsum([0, *map(len, found)])  # each partition's first block
        firsts, lengths, *masses = zip(*itertools.chain.from_iterable(found), strict=True)
        self.firsts, self._lengths = np.array(firsts, np.int64), np.array(lengths)
        self.masses, self.entries = np.stack(masses, axis=1), sum(lengths)
        expected = [metadata.positive_rows, metadata.negative_rows]
        if not metadata.weighted and self.masses.sum(axis=0).tolist() != expected:
            raise changed_rows()

    def map(
        self,
        work: Callable[[Block, BlockPosition], T],
        jobs: Sequence[tuple[int, BlockPosition]],
        small: bool = False,
    ) -> Iterator[T]:
        answer = functools.partial(self._merging.answers, work)
        asked: dict[int, list[tuple[int, Entry, BlockPosition]]] = {}
        previous = -1
        for block, place in jobs:
            if block <= previous:  # a task goes through its blocks once, in order
                yield from in_waves(self._partitions, answer, list(asked.items()))
                asked = {}
            partition, previous = int(self._starts.searchsorted(block, "right")) - 1, block
            entry = Entry(
                self.firsts.item(block), self._lengths.item(block), *self.masses[block].tolist()
            )
            job = block - self._starts.item(partition), entry, place
            asked.setdefault(partition, []).append(job)
        yield from in_waves(self._partitions, answer, list(asked.items()))

    def __reduce__(self) -> NoReturn:
        raise TypeError("this Roc lives on its cluster and cannot be pickled: use its save method")
