"""Runs: the sorted keys of one class, from which blocks are put together on demand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.spill import SpillFile
from fastroc.kernels.sort.merging import interleave, interleave_rows
from fastroc.kernels.sort.runs import count_distinct, sum_between, tie_starts
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.summary.block import Block

FENCE = 1024  # every key this far apart stays in memory, to plan blocks with
SAMPLED_FROM, SAMPLE_STEP = 1 << 20, 251  # a prime, which few patterns of ties share

# Keys; then their masses, unless each is one row; then squared weights, unless mass is a weight.
Columns = tuple[Array, ...]


class Run(NamedTuple):
    positive: bool
    columns: tuple[Any, ...]  # arrays, or anything that gives arrays when sliced
    fences: Array
    held: int  # bytes in memory

    @classmethod
    def of(cls, positive: bool, columns: Columns) -> Run:
        return cls(positive, columns, columns[0][::FENCE].copy(), sum(c.nbytes for c in columns))

    @property
    def length(self) -> int:
        return len(self.columns[0])

    def pieces(self, rows: int) -> list[Run]:
        """Views of at most this many rows each; only itself, if it is not plain arrays."""
        if self.length <= rows or not all(type(c) is np.ndarray for c in self.columns):
            return [self]
        starts = range(0, self.length, rows)
        return [Run.of(self.positive, tuple(c[s : s + rows] for c in self.columns)) for s in starts]

    def spilled(self, file: SpillFile) -> Run:
        if not self.held:
            return self
        return self._replace(columns=tuple(file.write(c[:]) for c in self.columns), held=0)

    def rekeyed(self, convert: Callable[[Array], Array]) -> Run:
        keys = _Converted(self.columns[0], convert)
        return self._replace(columns=(keys, *self.columns[1:]), fences=convert(self.fences))


class _Converted:
    def __init__(self, source: Any, convert: Callable[[Array], Array]) -> None:
        self.source, self.convert = source, convert

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: Any) -> Array:
        return self.convert(self.source[rows])

    def __reduce__(self) -> tuple[object, ...]:
        return np.asarray, (self[:],)


def compressed(columns: Columns) -> list[Columns]:
    """Sorted rows in their smallest form. No form repeats a key so often that it swells a block."""
    keys = columns[0]
    fences = keys[::FENCE]
    if _is_mostly_ties(keys):
        return [collapsed(columns)] if len(keys) else []
    heavy = np.unique(fences[1:][fences[1:] == fences[:-1]]) if len(fences) > 1 else fences[:0]
    if not len(heavy):
        return [columns]
    ends = np.stack([keys.searchsorted(heavy), keys.searchsorted(heavy, "right")], axis=1).ravel()
    pieces = [np.split(column, ends) for column in columns]
    ties = [collapsed(tie) for tie in zip(*(p[1::2] for p in pieces), strict=True)]
    rest = tuple(np.concatenate(p[::2]) for p in pieces)
    return [tuple(map(np.concatenate, zip(*ties, strict=True))), *([rest] if len(rest[0]) else [])]


def _is_mostly_ties(keys: Array) -> bool:
    """Long runs are judged by some of their rows: this decides their size, and no result."""
    if len(keys) <= SAMPLED_FROM:
        return count_distinct(keys) * 3 <= len(keys)
    changes = keys[1::SAMPLE_STEP] != keys[:-1:SAMPLE_STEP]
    return bool(np.count_nonzero(changes) * 3 <= len(changes))


def collapsed(columns: Columns) -> Columns:
    """One entry per key, with all the columns that its kind can have."""
    keys, distinct = columns[0], count_distinct(columns[0])
    if distinct == len(keys):
        return _complete(columns)
    starts = tie_bounds(keys, distinct)
    if len(columns) == 1:
        return keys[starts[:-1]], np.diff(starts)
    return keys[starts[:-1]], *(summed(column, starts) for column in _complete(columns)[1:])


def tie_bounds(keys: Array, distinct: int) -> Array:
    starts = np.empty(distinct + 1, np.int64)
    tie_starts(keys, starts)
    return starts


def summed(values: Array, starts: Array) -> Array:
    sums = np.empty(len(starts) - 1, values.dtype)
    sum_between(values, starts, sums)
    return sums


def _complete(columns: Columns) -> Columns:
    if len(columns) == 1:
        return columns[0], np.ones(len(columns[0]), np.int64)
    if len(columns) == 2 and columns[1].dtype.kind == "f":
        with np.errstate(over="ignore"):  # the variance, which alone needs squares, checks them
            return *columns, np.square(columns[1])
    return columns


def in_key_order(columns: Columns) -> Columns:
    keys, order = sorted_with_order(columns[0])
    return keys, *(column.take(order) for column in columns[1:])


def _joined(pieces: Sequence[Columns]) -> Columns:
    if len(pieces) == 1:
        return pieces[0]
    if all(len(piece) == 1 for piece in pieces):
        keys = np.concatenate([piece[0] for piece in pieces])
        keys.sort()
        return (keys,)
    if len({len(piece) for piece in pieces}) > 1:
        pieces = list(map(_complete, pieces))
    return in_key_order(tuple(map(np.concatenate, zip(*pieces, strict=True))))


def block_of(positives: Sequence[Columns], negatives: Sequence[Columns]) -> Block:
    """Merge sorted, non-empty pieces of the two classes."""
    if not (positives and negatives):
        keys, *masses = collapsed(_joined(positives or negatives))
        pairs = [(m, np.zeros_like(m))[:: 1 if positives else -1] for m in masses]
        return Block(keys, *(column for pair in pairs for column in pair))
    pos, neg = _joined(positives), _joined(negatives)
    if len(pos) == len(neg) == 1:
        out = np.empty((3, len(pos[0]) + len(neg[0])), np.int64)
        return Block(*out[:, : interleave_rows(pos[0], neg[0], *out)])
    if all(len(c) == 2 and c[1].dtype.kind == "f" and _is_distinct(c[0]) for c in (pos, neg)):
        keys, *masses = _interleaved(pos[0], pos[1], neg[0], neg[1])
        return Block(keys, *masses, *(_complete((keys, mass))[2] for mass in masses))
    pos, neg = collapsed(pos), collapsed(neg)
    squares = _interleaved(pos[0], pos[2], neg[0], neg[2])[1:] if len(pos) == 3 else ()
    return Block(*_interleaved(pos[0], pos[1], neg[0], neg[1]), *squares)


def _is_distinct(keys: Array) -> bool:
    return count_distinct(keys) == len(keys)


def _interleaved(pos_keys: Array, pos: Array, neg_keys: Array, neg: Array) -> Columns:
    room, dtype = len(pos_keys) + len(neg_keys), pos.dtype
    out = np.empty(room, np.int64), np.empty(room, dtype), np.empty(room, dtype)
    entries = interleave(pos_keys, pos, neg_keys, neg, *out)
    return tuple(column[:entries] for column in out)


def runs_of(block: Block) -> list[Run]:
    """The reverse of `block_of`."""
    runs = []
    for positive, mass, squares in (
        (True, block.pos, block.pos_squares),
        (False, block.neg, block.neg_squares),
    ):
        if not len(present := np.flatnonzero(mass > 0)):
            continue
        keys, mass = block.keys[present], mass[present]
        if squares is not None:
            runs.append(Run.of(positive, (keys, mass, squares[present])))
        elif mass.sum() < 2 * len(keys) and mass.max() <= FENCE:
            runs.append(Run.of(positive, (keys.repeat(mass),)))
        else:
            runs.append(Run.of(positive, (keys, mass)))
    return runs
