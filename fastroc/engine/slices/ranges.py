"""Rows on their way to ranges of scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.executor import Piece
from fastroc.inputs.keys.numbering import parted
from fastroc.kernels.sort import collapsing
from fastroc.kernels.sort.searching import find_ranges
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.segments import split_sums


class Cuts(NamedTuple):
    """How one model's scores are cut into ranges."""

    keys: Array  # the greatest of each range but the last
    tied: bool  # whether many rows share a score


class Run(NamedTuple):
    """Rows in the order of their ranges."""

    keys: Array
    classes: Array
    mass: Array | None  # None if each stands for one row
    places: Array  # for each row that was given, the one that stands for it
    starts: Array  # of each range, and the end of the last

    @classmethod
    def of(
        cls, keys: Array, classes: Array, class_count: int, weights: Array | None, cuts: Cuts
    ) -> Run:
        if cuts.tied:
            return cls._collapsed(keys, classes, class_count, weights, cuts.keys)
        ranges = np.empty(len(keys), np.int32)
        find_ranges(keys, cuts.keys, ranges)
        columns, places, starts = parted(ranges, len(cuts.keys) + 1, [keys, classes, weights])
        return cls(columns[0], columns[1], columns[2], places, starts)

    @classmethod
    def _collapsed(
        cls, keys: Array, classes: Array, class_count: int, weights: Array | None, cuts: Array
    ) -> Run:
        """One row is left for each distinct score and class, so that no score overfills a range."""
        keys, order = sorted_with_order(keys)
        kept, places = np.empty(len(keys), classes.dtype), np.empty(len(keys), np.int32)
        mass = np.zeros(len(keys), np.int32 if weights is None else np.float64)
        lost = np.zeros(0 if weights is None else len(keys), mass.dtype)
        latest = np.full(class_count, -1, np.int64)
        count = collapsing.collapse_by_class(
            keys, order, classes, weights, latest, kept, mass, lost, places
        )
        starts = np.array([0, *keys[:count].searchsorted(cuts, "right"), count], np.int32)
        mass = mass[:count].copy() if weights is None else mass[:count] + lost[:count]
        return cls(keys[:count].copy(), kept[:count].copy(), mass, places, starts)

    def positives_first(self) -> Run:
        """The same rows, with class 1 before class 0 in each range."""
        ranges = len(self.starts) - 1
        spans = np.arange(0, 2 * ranges, 2, dtype=np.int32).repeat(np.diff(self.starts))
        columns, moved, _ = parted(spans + (self.classes == 0), 2 * ranges, self[:3])
        return Run(columns[0], columns[1], columns[2], moved.take(self.places), self.starts)

    def masses(self) -> Array:
        """Of classes 1 and 0, as two rows with a place for each range."""
        if self.mass is None:
            positives = np.diff(np.flatnonzero(self.classes.view(bool)).searchsorted(self.starts))
            return np.array([positives, np.diff(self.starts) - positives], np.int32)
        starts = self.starts.astype(np.int64)
        sums = [np.add(*split_sums(self.mass * (self.classes == c), starts)) for c in (1, 0)]
        return np.array(sums, self.mass.dtype)


def joined_runs(pieces: Sequence[Sequence[Array | None]]) -> tuple[Array, Array, Array | None]:
    """The keys, classes and masses of some stretches of runs."""
    keys, classes, masses = zip(*pieces, strict=True)
    mass = None if masses[0] is None else np.concatenate(masses)
    return np.concatenate(keys), np.concatenate(classes), mass


class Senders(NamedTuple):
    """The parts that sent one range its rows. Each sent its positives, then its negatives."""

    table: Array  # a row for each: its number, and how many rows of each class it sent

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> Senders:
        sent = [(tag, np.count_nonzero(classes), len(classes)) for tag, (_, classes, _) in pieces]
        return cls(np.array([(part, pos, rows - pos) for part, pos, rows in sent], np.int64))

    @property
    def spans(self) -> Array:
        """Where each class of each part starts, in the order in which they were sent."""
        return np.append(0, self.table[:, 1:].cumsum())

    @property
    def class_spans(self) -> Array:
        """Where the positives start in what `by_class` gives, the negatives start, and they end."""
        return np.append(0, self.table[:, 1:].sum(axis=0).cumsum())

    def by_class(self, columns: Sequence[Array]) -> Array:
        """From each part's column, all positives and then all negatives."""
        own = list(zip(columns, self.table[:, 1].tolist(), strict=True))
        return np.concatenate([each[:pos] for each, pos in own] + [each[pos:] for each, pos in own])

    def as_sent(self, values: Array) -> Array:
        """The reverse of `by_class`, as one column."""
        bounds, parts = [0, *self.table[:, 1:].T.cumsum().tolist()], len(self.table)
        stretches = (at for part in range(parts) for at in (part, parts + part))
        return np.concatenate([values[bounds[at] : bounds[at + 1]] for at in stretches])

    def starts_among(self, parts: range) -> Array:
        """Where each of these parts' rows start in that column, and where the last end."""
        lengths = np.zeros(len(parts) + 1, np.int32)
        lengths[self.table[:, 0] - parts.start + 1] = self.table[:, 1:].sum(axis=1)
        return lengths.cumsum(dtype=np.int32)
