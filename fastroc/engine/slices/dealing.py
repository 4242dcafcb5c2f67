"""Deal the rows into parts that one task can take.

A small slice lies whole in one part, perhaps beside others. A large one is split over several,
with each cluster kept together. A random sample shows which are large; it may change the time
taken, never a value.
"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices import row_order, runs
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.engine.slices.ranges import Cuts
from fastroc.execution import costs
from fastroc.execution.executor import Executor, Page, Piece
from fastroc.inputs.keys.layout import Layout, gathered
from fastroc.inputs.keys.numbering import (
    buckets_for,
    number_if_few,
    numbered,
    one_row_each,
    ordered,
    parted,
)
from fastroc.inputs.keys.values import Key, KeyType, taken
from fastroc.inputs.rows import MARKS, Rows
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.hashing import spread_over_parts

PART_ROWS = 1 << 17  # stays in the cache
USUAL_PARTS = 32  # of a split slice: more would cut the ranges into too many pieces
PIECE_ROWS = 1 << 11  # of one range in one part: fewer are not worth a call
WHOLE_ROWS = 1 << 30  # whose places and entries fit 32 bits
DISTRIBUTED_ROWS = 9 << 17  # in one task: more would leave a cluster's other workers idle
FEW_SLICES = 512  # up to here, rows go straight to their slices' places, with no dealing
RANGE_PARTS, SPARSE_PARTS = 3, 5  # in one block: if all its rows are sorted, and if only positives
SAMPLED = 128  # rows for each part
LEAST_SAMPLED, MOST_SAMPLED = 1 << 10, 1 << 18


class Sizes(NamedTuple):
    """In rows. They depend on the memory limit and never on the threads, so no result does."""

    whole: int  # the largest slice that is not split
    split: int  # a part of one that is split
    range: int  # one model's range of scores in such a slice
    range_positives: int  # the same, if all were positives
    bucket: int  # a part of small slices
    shared: int  # a part of slices that are large enough to be placed one by one
    row_bytes: int  # what a task takes for each row of whole slices
    split_bytes: int  # and for a whole part of a split one

    @classmethod
    def of(cls, data: Dataset, work_bytes: int, sorts_all: bool) -> Sizes:
        parts = RANGE_PARTS if sorts_all else SPARSE_PARTS
        row_bytes = 2 * data.row_bytes + work_bytes
        room = data.shape.budget.for_tasks // 2  # for two threads
        fitting = max(2, room // row_bytes)
        # A part of a split slice makes no block, and so needs less.
        unranked = row_bytes - min(costs.BLOCK_OF_ROW, work_bytes // 2)
        split = min(max(2, room // unranked), max(PART_ROWS, data.length // USUAL_PARTS), 1 << 24)
        most = min(WHOLE_ROWS, DISTRIBUTED_ROWS) if data.is_distributed else WHOLE_ROWS
        whole = min(fitting, max(most, split))
        small = max(PART_ROWS, PIECE_ROWS * data.length // split)
        one_range = max(2, min(max(small, parts * PART_ROWS), room // costs.RANGE_ROW, 1 << 24))
        bucket = max(1, min(small, split, whole * 2 // 3))
        shared = max(1, min(parts * bucket, whole * 2 // 3))
        return cls(
            whole,
            split,
            one_range,
            min(one_range, max(small, one_range // 2) // 2 + 1),
            bucket,
            shared,
            row_bytes,
            split * unranked,
        )


class Large(NamedTuple):
    """A slice that is split."""

    example: Rows  # one row, with the slice's keys
    parts: range


@dataclasses.dataclass(frozen=True)
class Placement:
    """Where each row goes. The first parts are buckets, for the slices that are not listed."""

    shape: Shape  # of the dealt rows, whose keys are the slicing's and then any cluster
    slicing: tuple[int, ...]
    cluster: int | None
    sizes: Sizes
    buckets: int
    count: int
    listed: Rows | None = None  # a row of each slice that is placed on its own
    firsts: Array | None = None  # its first part
    widths: Array | None = None  # and its number of parts
    large: Sequence[Large] = ()
    heavy: Key | None = None  # clusters that are too large to keep together
    bounds: Array | None = None  # if each part is consecutive rows: where each starts
    most_rows: int = 0  # about, in a part of whole slices

    @property
    def whole_parts(self) -> range:
        return range(self.large[0].parts.start if self.large else self.count)

    def reduced(self, rows: Rows) -> Rows:
        """The rows without the keys of other slicings."""
        kept = [*self.slicing, *([] if self.cluster is None else [self.cluster])]
        mask = sum(1 << key for key in self.slicing) | MARKS
        gaps = None if rows.gaps is None else rows.gaps & mask
        gaps = gaps if gaps is not None and gaps.any() else None
        return rows._replace(keys=[rows.keys[key] for key in kept], gaps=gaps)

    def slices_of(self, rows: Rows) -> tuple[Array, int]:
        """Each reduced row's slice, numbered in order of first appearance, and their number."""
        if not self.slicing:
            return np.zeros(rows.length, np.int32), 1
        return numbered(self._keys_of(rows))

    def _keys_of(self, rows: Rows) -> list[Key]:
        return [
            *rows.keys[: len(self.slicing)],
            *([] if rows.gaps is None else [rows.gaps & ~MARKS]),
        ]

    def sliced(self, rows: Rows, threads: int = 1, room: Array | None = None) -> tuple[Array, Rows]:
        """Each reduced row's slice, as in `slices_of`; and a row of each, with its keys alone."""
        if not self.slicing:
            slices, examples = np.zeros(rows.length, np.int32), np.zeros(1, np.int64)
        else:
            slices = np.empty(rows.length, np.int32) if room is None else room
            examples = number_if_few(self._keys_of(rows), threads, slices)
        bare = rows._replace(scores=[], weights=None, keys=rows.keys[: len(self.slicing)])
        return slices, bare.take(examples)

    def heavy_places(self, clusters: Key) -> tuple[Array, int]:
        """Each row's cluster, numbered so that the heavy ones come first, and their number."""
        if self.heavy is None:
            return numbered([clusters])
        numbers, count = numbered([self.shape.layout.key_types[-1].joined([self.heavy, clusters])])
        return numbers[len(self.heavy) :], count

    def parts_of(self, rows: Rows, first_row: int) -> Array:
        keys = rows.keys[: len(self.slicing)]
        if self.listed is None:
            return buckets_for(keys, self.buckets) if keys else np.zeros(rows.length, np.int32)
        if not keys and self.cluster is not None and self.heavy is None:
            return buckets_for(rows.keys[-1:], self.count)
        assert self.firsts is not None
        assert self.widths is not None
        (slices, own), known = self.sliced(rows), self.listed.length
        layout = Layout(self.shape.layout.key_types[: len(keys)], ())
        places = self.slices_of(layout.joined([self.listed, own]))[0][known:]
        firsts = self.firsts.take(places, mode="clip")
        if (unlisted := places >= known).any():
            firsts[unlisted] = buckets_for(own.keys, self.buckets)[unlisted]
        widths = np.where(unlisted, 1, self.widths.take(places, mode="clip"))
        if widths.max() == 1:
            return firsts.take(slices)
        parts = np.empty(rows.length, np.int32)
        spread_over_parts(slices, firsts, widths, self._turns(rows, first_row), parts)
        return parts

    def _turns(self, rows: Rows, first_row: int) -> Array:
        """Rows with the same turn go to the same one of their slice's parts."""
        if self.cluster is None:
            return self._stretches(rows.length, first_row)
        hashed = buckets_for(rows.keys[-1:], 2**31 - 1)
        if self.heavy is None:
            return hashed
        is_heavy = self.heavy_places(rows.keys[-1])[0] < len(self.heavy)
        return np.where(is_heavy, self._stretches(rows.length, first_row), hashed)

    def _stretches(self, length: int, first_row: int) -> Array:
        """Stretches of rows take turns, so that any order of the rows fills the parts evenly."""
        stretch = max(1, self.sizes.split // 16)
        numbers = np.arange(first_row // stretch, (first_row + length) // stretch + 1)
        return numbers.astype(np.int32).repeat(stretch)[first_row % stretch :][:length]


class Dealer:
    """Deals one dataset by any number of slicings."""

    def __init__(
        self, data: Dataset, work_bytes: int, cluster: int | None = None, sorts_all: bool = True
    ) -> None:
        """`sorts_all` is false if only the positives will be sorted."""
        self.data, self.sizes, self.cluster = data, Sizes.of(data, work_bytes, sorts_all), cluster
        self._samples: dict[object, Rows] = {}  # of the large slices

    @functools.cached_property
    def held(self) -> Rows | None:
        """All rows, if they are on this machine and one task can take them."""
        data = self.data
        if data.is_distributed or data.length > self.sizes.whole:
            return None
        return data.shape.layout.joined(list(data.batches()), copy=False)

    @functools.cached_property
    def _sample(self) -> Rows:
        data = self.data
        most = min(
            MOST_SAMPLED, max(LEAST_SAMPLED, data.shape.budget.share // (2 * data.row_bytes))
        )
        rate = min(1.0, SAMPLED / self.sizes.bucket, most / data.length)
        if self.held is not None:
            return next(_sampled(data.shape, rate, 0, iter([Piece(None, self.held.columns)])))
        task = functools.partial(_sampled, data.shape, rate)
        # Rows in memory take a moment, which threads would spend waiting for each other.
        held = data.length * data.row_bytes <= data.shape.budget.share
        task_bytes = data.shape.budget.for_tasks if held else data.shape.budget.share // 2
        return data.shape.layout.joined(list(data.parts.map(task, None, task_bytes)))

    def placement(self, slicing: tuple[int, ...]) -> Placement:
        data, sizes = self.data, self.sizes
        kept = [*slicing, *([] if self.cluster is None else [self.cluster])]
        key_types: tuple[KeyType, ...] = tuple(data.shape.layout.key_types[key] for key in kept)
        shape = dataclasses.replace(
            data.shape, layout=data.shape.layout._replace(key_types=key_types)
        )
        plain = Placement(shape, slicing, self.cluster, sizes, 1, 1, most_rows=data.length)
        if data.length <= (sizes.bucket if slicing else sizes.whole):
            return plain

        sample = plain.reduced(self._sample)
        slices, examples = plain.sliced(sample)
        count = examples.length
        order, starts = ordered(slices, count)
        step = data.length / sample.length
        estimates = np.diff(starts) * step
        # A slice that was seen once stands for as many unseen ones as a sampled row does for rows.
        unseen = np.count_nonzero(estimates == step) * step
        if data.length <= sizes.whole and count + unseen / 8 <= FEW_SLICES:
            return plain
        if slicing and (bounds := runs.bounds(data, slicing, sizes.shared)) is not None:
            most = int(np.diff(bounds).max())
            if most <= sizes.whole:
                return dataclasses.replace(
                    plain, count=len(bounds) - 1, bounds=bounds, most_rows=most
                )
        listed = np.flatnonzero(estimates > sizes.bucket / 8)
        buckets = (
            int(max(0, data.length - estimates[listed].sum()) // sizes.bucket) + 1 if slicing else 0
        )
        is_split = (estimates > (0.9 * sizes.whole if slicing else 0))[listed]
        # The largest whole slices go first, so that the threads end together.
        listed = listed[np.lexsort((-estimates[listed], is_split))]
        whole = np.count_nonzero(~is_split)
        firsts, widths, large = [], [], []
        parts, filled, most_rows = buckets, math.inf, 1.3 * sizes.bucket
        for place, each in enumerate(listed.tolist()):
            rows = estimates[each]
            if place < whole:
                if filled + rows > sizes.shared:
                    parts, filled = parts + 1, 0
                filled, most_rows = filled + rows, max(most_rows, filled + rows)
                firsts.append(parts - 1)
                widths.append(1)
                continue
            own = range(parts, parts + int(-(-rows // sizes.split)))
            large.append(Large(examples.take(np.array([each])), own))
            self._samples[slicing, own.start] = sample.take(order[starts[each] : starts[each + 1]])
            firsts.append(parts)
            widths.append(len(own))
            parts = own.stop
        return dataclasses.replace(
            plain,
            buckets=buckets,
            count=parts,
            listed=examples.take(listed) if len(listed) else None,
            firsts=np.array(firsts, np.int32),
            widths=np.array(widths, np.int32),
            large=large,
            heavy=self._heavy(sample.keys[-1], step)
            if large and self.cluster is not None
            else None,
            most_rows=min(sizes.whole, int(most_rows)),
        )

    def sample_of(self, placement: Placement, large: Large) -> Rows:
        return self._samples[placement.slicing, large.parts.start]

    def cuts(self, sample: Rows, scales: Sequence[Scale]) -> list[Cuts]:
        """For each model, how to cut a large slice into ranges, from its part of the sample."""
        sizes, step = self.sizes, self.data.length / self._sample.length
        shares = step / np.where(sample.positive, sizes.range_positives, sizes.range)
        return [_cuts(s.keys(own), shares) for s, own in zip(scales, sample.scores, strict=False)]

    def _heavy(self, clusters: Key, step: float) -> Key | None:
        numbers, count = numbered([clusters])
        heavy = np.bincount(numbers) * step > self.sizes.split / 4
        return taken(clusters, one_row_each(numbers, count)[heavy]) if heavy.any() else None

    @functools.cached_property
    def _checksums(self) -> dict[int, int]:
        return row_order.checksums(self.data)

    def dealt(self, placement: Placement, all_keys: bool = False) -> Executor:
        first_rows = np.cumsum([0, *self.data.lengths]).tolist()
        checksums = self._checksums if self.data.is_distributed and placement.large else None
        task = functools.partial(
            _pages, self.data.shape, placement, first_rows, all_keys, checksums
        )
        longest = self.data.row_bytes * max(self.data.lengths)
        page_bytes = 4 * min(longest, self.data.shape.budget.for_page * 5 // 4)
        return self.data.parts.shuffle(task, placement.count, page_bytes)


def _sampled(shape: Shape, rate: float, number: int, pieces: Iterator[Piece]) -> Iterator[Rows]:
    random = np.random.default_rng(number)
    each = [
        rows.take(
            np.arange(rows.length)
            if rate == 1
            else random.integers(0, rows.length, int(rate * rows.length + random.random()))
        )
        for rows in shape.rows_in(pieces)
    ]
    yield from [shape.layout.joined(each)] if len(each) > 1 else each


def _cuts(sample: Array, shares: Array) -> Cuts:
    """Each sampled key stands for this share of a range."""
    keys, inverse = np.unique(sample, return_inverse=True)
    own = np.bincount(inverse, shares)
    ranges = math.ceil(own.sum())
    places = own.cumsum().searchsorted(np.arange(1, ranges) * own.sum() / ranges)
    tied = 2 * len(keys) < len(sample) or 2 * ranges * own.max() > own.sum()
    return Cuts(np.unique(keys[places]), bool(tied))


def _pages(
    shape: Shape,
    placement: Placement,
    first_rows: list[int],
    all_keys: bool,
    checksums: dict[int, int] | None,
    number: int,
    pieces: Iterator[Piece],
) -> Iterator[Page]:
    """A page's tag is its first row, by which a part's pieces are put in order again."""
    first_row, total = first_rows[number], first_rows[-1]
    batches = shape.rows_in(pieces)
    if checksums is not None:
        batches = row_order.repeatable(shape, batches, checksums.get(number))
    bounds = placement.bounds
    if placement.count == 1 or not (placement.slicing or placement.cluster is not None):
        bounds = np.arange(placement.count + 1) * total // placement.count
    # Consecutive rows need no copy.
    for some in gathered(batches, shape.budget.for_page if bounds is None else 0):
        whole = some[0] if len(some) == 1 else shape.layout.joined(some, copy=False)
        rows = placement.reduced(whole)
        columns = (whole if all_keys else rows).columns
        if bounds is not None:
            starts = (bounds - first_row).clip(0, rows.length)
        else:
            columns, _, starts = parted(
                placement.parts_of(rows, first_row), placement.count, columns
            )
        yield Page(Piece((first_row,), columns), 0, starts.astype(np.int32))
        first_row += rows.length
