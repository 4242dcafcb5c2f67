"""The types that hold all rows seen so far, by which batches of different types are joined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.inputs.keys.values import Key, KeyType
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale

# The type of a key that the engine has made, whose arrays keep their own narrow type.
CODES = KeyType(Scale("codes", "lower"))


class Layout(NamedTuple):
    key_types: tuple[KeyType, ...]
    scales: tuple[Scale, ...]  # empty while every row so far was dropped

    @classmethod
    def of(cls, rows: Rows, options: Options) -> Layout:
        columns = zip(rows.scores, rows.types, strict=False) if rows.length else ()
        scales = (Scale.of(*each, options.direction_of(i)) for i, each in enumerate(columns))
        return cls(rows.key_types, tuple(scales))

    def merged(self, other: Layout | None, titles: Sequence[str] = ()) -> Layout:
        if other is None or other == self:
            return self
        scales = tuple(map(Scale.widened, other.scales, self.scales)) or self.scales or other.scales
        return Layout(tuple(map(KeyType.merged, other.key_types, self.key_types, titles)), scales)

    def joined(self, pieces: Sequence[Rows], copy: bool = True) -> Rows:
        """The pieces as one. Score columns past those with a scale stay as they are.

        Without `copy`, columns that lie side by side in one array are left there.
        """
        join = np.concatenate if copy else _joined_in_place
        weights = [piece.weights for piece in pieces if piece.weights is not None]
        scores = zip(*(piece.scores for piece in pieces), strict=True)
        keys = zip(
            self.key_types, zip(*(piece.keys for piece in pieces), strict=True), strict=False
        )
        gaps = None
        if any(piece.gaps is not None for piece in pieces):
            gaps = np.concatenate(
                [np.zeros(p.length, np.int64) if p.gaps is None else p.gaps for p in pieces]
            )
        return Rows(
            join([piece.positive for piece in pieces]),
            [self.joined_scores(number, columns, copy) for number, columns in enumerate(scores)],
            [scale.categories or scale.type for scale in self.scales],
            join(weights) if weights else None,
            [_joined_keys(kind, columns, copy) for kind, columns in keys],
            [],
            gaps=gaps,
        )

    def joined_scores(self, number: int, columns: Sequence[Array], copy: bool = True) -> Array:
        if number >= len(self.scales):
            return np.concatenate(columns) if copy else _joined_in_place(columns)
        dtype = self.scales[number].stored
        if not copy and all(each.dtype == dtype for each in columns):
            return _joined_in_place(columns)
        return np.concatenate(columns, dtype=dtype, casting="unsafe")


def _joined_keys(kind: KeyType, columns: Sequence[Key], copy: bool) -> Key:
    if kind == CODES:
        return _joined_in_place(columns)
    family = kind.scale and kind.scale.family
    if not copy and family and all(getattr(each, "dtype", "") == family for each in columns):
        return _joined_in_place(columns)
    return kind.joined(columns)


def _joined_in_place(columns: Sequence[Array]) -> Array:
    first = columns[0]
    if len(columns) == 1:
        return np.ascontiguousarray(first)
    if first.base is None or first.strides != (first.itemsize,):
        return np.concatenate(columns)
    end = first.__array_interface__["data"][0]
    for each in columns:
        is_alike = each.base is first.base and (each.dtype, each.strides) == (
            first.dtype,
            first.strides,
        )
        if not (is_alike and each.__array_interface__["data"][0] == end):
            return np.concatenate(columns)
        end += each.nbytes
    return as_strided(first, (sum(map(len, columns)),), writeable=False)


def _bytes_of(rows: Rows) -> int:
    return rows.nbytes + costs.PIECE_OBJECTS


def gathered(
    pieces: Iterable[Rows], size: int, size_of: Callable[[Rows], int] = _bytes_of
) -> Iterator[list[Rows]]:
    """Consecutive pieces, in lists of about this size."""
    held: list[Rows] = []
    filled = 0
    for piece in pieces:
        held.append(piece)
        filled += size_of(piece)
        if filled >= size:
            yield held
            held, filled = [], 0
    if held:
        yield held
