"""`ScoredRows`: rows in no order of score, and what figures learn from them without ranking."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.scale import LEAST_KEY, Scale
from fastroc.kernels.stats import rows as kernels
from fastroc.summary.segments import Segments, split_sums

LONG_SPAN = 2048  # rows, from which a span is worth calls of its own
STRETCH = 1 << 15  # rows whose scores, and what is made of them, stay in the cache

# What a row adds to a mean, from its score and from whether it is positive.
OfRows = Callable[[Array, bool], Array | float]


def positive_in(spans: Array) -> Array:
    """For each row, whether it is in a span of positives."""
    return np.tile([True, False], len(spans) // 2).repeat(np.diff(spans))


class ScoredRows:
    """Some rows of some slices: each slice's positives, then its negatives, in any order of score.

    `spans` holds where each of those starts. `total` has the whole slices' masses, as a row for
    the positives and one for the negatives. Without `mass`, each row counts once.
    """

    def __init__(
        self, keys: Array, spans: Array, total: Array, scale: Scale, mass: Array | None = None
    ) -> None:
        self.keys, self.spans, self.total, self.scale, self.mass = keys, spans, total, scale, mass
        self.count = len(spans) // 2
        self._terms: dict[object, Array] = {}
        self.carried: Sequence[Array] = ()  # further columns, such as each row's value
        self.fits: dict[Any, Any] = {}  # by figure: see `SumFigure`
        self.sketch: Segments | None = None  # if these rows stand for its buckets

    @classmethod
    def of_block(cls, block: Segments) -> tuple[ScoredRows, Array]:
        """A row for each class that has mass at an entry; and each row's entry."""
        room = 2 * len(block.keys) + 1
        homes, mass = np.empty(room, np.int32), np.empty(room, block.pos.dtype)
        spans = np.zeros(2 * block.count + 1, np.int64)
        kernels.part_by_class(block.pos, block.neg, block.starts, homes, mass, spans)
        homes, mass = homes[: spans[-1]], mass[: spans[-1]]
        rows = cls(block.keys.take(homes), spans, block.total, block.scale, mass)
        rows.sketch = None if block.block.firsts is None else block
        return rows, homes

    def between(self, some: slice) -> ScoredRows:
        """Some consecutive rows. They keep all slices, of which many may then be empty."""
        if some.stop - some.start == self.spans[-1]:
            return self
        mass = None if self.mass is None else self.mass[some]
        spans = self.spans.clip(some.start, some.stop) - some.start
        rows = ScoredRows(self.keys[some], spans, self.total, self.scale, mass)
        rows.carried = [column[some] for column in self.carried]
        rows._terms = {figure: terms[some] for figure, terms in self._terms.items()}
        return rows

    @property
    def starts(self) -> Array:
        """Of each slice, and the end of the last."""
        return self.spans[::2].copy()

    @property
    def scores(self) -> Array:
        return self._scores_of(self.keys)

    def _scores_of(self, keys: Array) -> Array:
        return self.scale.scores(keys).astype(np.float64, copy=False)

    @property
    def positive(self) -> Array:
        return positive_in(self.spans)

    def spread(self, values: Array) -> Array:
        """A value for each slice, as one for each of its rows."""
        return values if len(values) == 1 else values.repeat(np.diff(self.starts))

    def outer_scores(self) -> Array:
        """Each slice's most positive score, and below that its least. NaN if it has no rows."""
        keys, starts = np.zeros((2, self.count), np.int64), self.starts
        kernels.find_outer_keys(self.keys, starts, keys)
        if (sketch := self.sketch) and sketch.block.firsts is not None:
            keys[0] = sketch.at(sketch.block.firsts, sketch.starts[:-1], 0)
        return np.where(np.diff(starts), self._scores_of(keys.ravel()).reshape(2, -1), np.nan)

    def terms(self, figure: object, of_rows: OfRows) -> Array:
        """What each row adds to a figure. It is remembered, since the influences need it too."""
        if figure not in self._terms:
            self._terms[figure] = terms = np.empty(len(self.keys))
            for rows, is_positive in self._of_one_class():
                terms[rows] = of_rows(self._scores_of(self.keys[rows]), is_positive)
        return self._terms[figure]

    def by_class(self, figure: object, of_pos: Array | float, of_neg: Array | float) -> Array:
        """For each row, the number or the value in the column of its class. See `terms`."""
        if figure not in self._terms:
            self._terms[figure] = np.where(self.positive, of_pos, of_neg).astype(float, copy=False)
        return self._terms[figure]

    def _of_one_class(self) -> Iterator[tuple[slice | Array, bool]]:
        if self.count > 1 and LONG_SPAN * self.count > len(self.keys):
            positive = self.positive
            yield from ((positive, True), (~positive, False))
            return
        for span, (start, stop) in enumerate(itertools.pairwise(self.spans.tolist())):
            for first in range(start, stop, STRETCH):
                yield slice(first, min(first + STRETCH, stop)), span % 2 == 0

    def sums(self, values: Array) -> Array:
        """Each row's value times its mass, summed for each class and slice as in `total`."""
        weighed = values if self.mass is None else values * self.mass
        return np.asarray(np.add(*split_sums(weighed, self.spans)).reshape(-1, 2).T)

    def cells(self, last_key: int) -> Array:
        """Rows of tp, fp, tn and fn among these rows, when the keys up to this one are flagged."""
        cuts = np.full(self.count, max(last_key, LEAST_KEY))
        return self.cells_at(cuts, np.full(self.count, last_key >= LEAST_KEY))

    def cells_at(self, keys: Array, flag_any: Array, values: Array | None = None) -> Array:
        """The same for a key in each slice. With `values`, each row's mass counts so many times."""
        mass = self.mass if values is None else values if self.mass is None else values * self.mass
        sides = np.empty((2, 2 * self.count), self.total.dtype if values is None else np.float64)
        kernels.sum_each_side(self.keys, mass, self.spans, keys, flag_any, sides)
        (tp, fp), (fn, tn) = sides.reshape(2, -1, 2).swapaxes(1, 2)
        return np.stack([tp, fp, tn, fn])

    def step(self, key: Array, before: Array, at: Array, after: Array) -> Array:
        """For each row, one of three values, by where it stands against its slice's `key`.

        The values are laid out as `total` is. Those of one slice hold for all.
        """
        out, values = np.empty(len(self.keys)), np.array([before, at, after], np.float64)
        if len(key) < self.count:
            key, values = key.repeat(self.count), values.repeat(self.count, axis=-1)
        kernels.choose_by_key(self.keys, self.spans, np.ascontiguousarray(key), values, out)
        return out
