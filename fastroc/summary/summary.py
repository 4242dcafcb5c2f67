"""A summary is a sequence of blocks. Analyses map over them, wherever they are kept."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from fastroc.core.errors import InputError, LacksClass, Option
from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.progress import progress_bar
from fastroc.inputs.scale import Scale
from fastroc.summary.block import Block, Mass, running
from fastroc.summary.metadata import Metadata
from fastroc.summary.segments import Position, Segments

T = TypeVar("T")


class Store(Protocol):
    """Where the blocks are: in memory, on disk or on a cluster. No block is empty."""

    entries: int  # the blocks hold at most this many

    @property
    def firsts(self) -> Array:
        """Each block's first key."""

    @property
    def masses(self) -> Array:
        """A row per block: its positive and its negative mass."""

    def map(
        self, work: Callable[[Block, int], T], numbers: Sequence[int], small: bool = False
    ) -> Iterator[T]:
        """Call `work`, which can be pickled, with each block and its number. Answers come in order.

        `small` says that many answers may wait in memory.
        """


class OneBlock:
    """The store of a summary that is small by construction."""

    def __init__(self, block: Block, total: Mass | None = None) -> None:
        self.block, self.entries = block, len(block.keys)
        self.total = total or Mass(block.pos.sum().item(), block.neg.sum().item())

    # These are made when asked for, since a small call is over before it needs them.
    @functools.cached_property
    def firsts(self) -> Array:
        return (self.block.keys if self.block.firsts is None else self.block.firsts)[:1]

    @functools.cached_property
    def masses(self) -> Array:
        return np.array([self.total])[: len(self.firsts)]

    def map(
        self, work: Callable[[Block, int], T], numbers: Sequence[int], small: bool = False
    ) -> Iterator[T]:
        return (work(self.block, number) for number in numbers)


class _Positions(NamedTuple):
    """What gives each block of a summary its position. It travels with a question."""

    above: Array
    below: Array
    total: Array
    rows: Array
    scale: Scale

    def ask(self, question: Callable[[Segments], T], block: Block, number: int) -> T:
        above, through = self.above[number : number + 2, :, None]
        below = self.below[number + 1, :, None]
        position = Position(above, below, self.total, self.rows, number, through)
        return question(Segments(block, np.array([0, len(block.keys)]), position, self.scale))


class Summary:
    def __init__(
        self, metadata: Metadata, store: Store, options: Options, budget: Budget, level: int = 0
    ) -> None:
        self.metadata, self.scale, self.store, self.budget = metadata, metadata.scale, store, budget
        self.options = options
        self.level = level  # of a sketch's buckets; 0 is exact
        # The whole summary, if it is at hand as one block. Small calls then skip `map`.
        self.only_block: Block | None = None
        if isinstance(store, OneBlock):
            self.only_block, self.total = store.block, store.total
        else:
            self.total = Mass(*self.above[-1].tolist())
        require_finite(self.total)
        self._parts: dict[Any, list[Any]] = {}

    @functools.cached_property
    def above(self) -> Array:
        """Each class's mass above the top of each block, and above the end."""
        return _from_the_top(self.store.masses)

    @functools.cached_property
    def below(self) -> Array:
        return _from_the_top(self.store.masses[::-1])[::-1].copy()

    @property
    def totals(self) -> Array:
        """`total`, as figures take it."""
        return np.ascontiguousarray(self.above[-1:].T)

    def ranked(self) -> Summary:
        """The same rows with numbers as scores: ordered categories become their ranks, from 1."""
        if not self.scale.categories:
            return self
        scale = dataclasses.replace(self.scale, categories=None)
        metadata = dataclasses.replace(self.metadata, scale=scale)
        return Summary(metadata, self.store, self.options, self.budget, self.level)

    def with_weight_kind(self, kind: str | None) -> Summary:
        if kind in (None, self.metadata.weight_kind):
            return self
        metadata = dataclasses.replace(self.metadata, weight_kind=kind)
        return Summary(metadata, self.store, self.options, self.budget, self.level)

    def __len__(self) -> int:
        return len(self.store.firsts)

    def __getstate__(self) -> dict[str, Any]:
        # Folders and callbacks mean nothing in another process.
        return {**vars(self), "options": Options(), "_parts": {}}

    def map(
        self,
        question: Callable[[Segments], T],
        blocks: Iterable[int] | None = None,
        small: bool = False,
    ) -> Iterator[T]:
        """The answers of a picklable function for all blocks, or for those numbered."""
        numbers = range(len(self)) if blocks is None else list(blocks)
        answers = self.store.map(functools.partial(self._positions.ask, question), numbers, small)
        with progress_bar(self.options.progress is True, "Scoring") as show:
            for done, answer in enumerate(answers, 1):
                show(done, len(numbers))
                yield answer

    def parts(self, question: Callable[[Segments], T]) -> list[T]:
        """As `map`, for small answers, which are remembered."""
        self.prepare(question)
        return self._parts[question]

    def knows(self, question: Callable[[Segments], Any]) -> bool:
        return question in self._parts

    def prepare(self, *questions: Callable[[Segments], Any]) -> None:
        """Answer several questions in one pass over the blocks, ready for `parts`."""
        if new := [question for question in questions if question not in self._parts]:
            answers = list(self.map(functools.partial(_ask_all, new), small=True))
            self._parts.update({q: [each[i] for each in answers] for i, q in enumerate(new)})

    def blocks(self) -> Iterator[Block]:
        return self.map(_block)

    @functools.cached_property
    def score_range(self) -> tuple[Any, Any]:
        """The least and the greatest score; of categories, their ranks."""
        (last,) = self.map(_last_key, [len(self) - 1])
        ends = self.scale.scores(np.array([self.store.firsts[0], last], np.int64)).tolist()
        return min(ends), max(ends)

    def block_reaching(self, pos: float, neg: float, amount: float) -> int:
        """The first block through which `pos * tp + neg * fp` reaches this amount."""
        reached = pos * self.above[1:, 0] + neg * self.above[1:, 1]
        return min(int(reached.searchsorted(amount)), len(self) - 1)

    @property
    def class_rows(self) -> Array:
        """The rows that weigh something, laid out as `totals` is."""
        return np.array([[self.metadata.positive_rows], [self.metadata.negative_rows]])

    @property
    def _positions(self) -> _Positions:
        rows = self.totals if self.metadata.weight_kind == "counts" else self.class_rows
        return _Positions(self.above, self.below, self.totals, rows.astype(np.float64), self.scale)

    def require_classes(self) -> None:
        require_classes(self.metadata, self.total)

    def require_mass(self) -> None:
        if not sum(self.total):
            self.require_classes()

    def require_exact(self, figure: str) -> None:
        if self.level:
            raise InputError(
                f"an approximate summary cannot give {figure}: build it without ",
                Option("approximate", True),
            )


def _from_the_top(masses: Array) -> Array:
    totals = np.zeros((len(masses) + 1, 2), masses.dtype)
    for side in (0, 1):
        totals[1:, side] = running(masses[:, side])
    return totals


def require_finite(masses: Iterable[float]) -> None:
    if not math.isfinite(sum(masses)):
        raise InputError("the sum of the weights is not finite: divide them all by a constant")


def require_classes(metadata: Metadata, total: Mass) -> None:
    if total.pos and total.neg:
        return
    if not metadata.rows:
        why = f" (all {metadata.dropped:,} were dropped as missing)" if metadata.dropped else ""
        if metadata.filtered:
            why += f" ({metadata.filtered:,} were left out by the filter)"
        raise LacksClass(f"the data is empty: there are no rows to score{why}")
    if not (total.pos or total.neg):
        raise LacksClass("every weight is zero, so each class is empty")
    lacking = "negative" if total.pos else "positive"
    if len(metadata.labels.seen) == 2:
        raise LacksClass(f"the {lacking} class has no weight, and this figure needs both classes")
    raise LacksClass(
        f"there is only one class (the label {next(iter(metadata.labels.seen))!r}) and no "
        f"{lacking} row: this figure needs both classes"
    )


def _ask_all(questions: list[Callable[[Segments], Any]], segment: Segments) -> list[Any]:
    return [question(segment) for question in questions]


def _block(segment: Segments) -> Block:
    return segment.block


def _last_key(segment: Segments) -> int:
    return int(segment.keys[-1])
