"""A *view* cuts one column into bins, and lists its conditions: each is a range of those bins."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.search.lines import Line
from fastroc.inputs.keys.numbering import numbered
from fastroc.inputs.keys.spelling import key_text, name_text, plain_keys, range_text
from fastroc.inputs.keys.values import Key, KeyType, is_coded, taken
from fastroc.kernels.count.crossing import count_edges_below

QUANTILES = np.array([0.01, *np.arange(1, 10) / 10, 0.99])
LEEWAY = 0.05  # of the smaller side of a quantile, by which an edge may move to read plainly
OTHER, MISSING = 0, 1  # bins: of the values that are in no condition, and of missing ones


class View(NamedTuple):
    column: int  # among those that are searched
    name: str
    type: KeyType
    has_missing: bool
    line: Line | None = None
    # Either the categories, the commonest first; or where each range but the first starts.
    categories: Key = None
    edges: Array | None = None
    points: Array | None = None  # each range's one value, if the column has no others
    ends: Sequence[int] = ()  # the bins at which a condition of several bins may start or stop

    @classmethod
    def of_quantiles(cls, bare: View, sample: Array) -> View:
        """`sample` is sorted. A value that ties across a quantile gets a range of its own."""
        assert bare.line
        leeway, edges = LEEWAY * np.minimum(QUANTILES, 1 - QUANTILES), set[float]()
        lows, highs = (_at(sample, QUANTILES + side * leeway).tolist() for side in (-1, 1))
        for low, high in zip(lows, highs, strict=True):
            edges.add(bare.line.plain_between(low, high))
            if low == high < sample[-1]:
                following = sample.item(sample.searchsorted(high, "right"))
                edges.add(bare.line.plain_between(high, following))
        inner = np.array(sorted(edge for edge in edges if edge > sample[0]))
        return bare._replace(edges=inner, ends=range(len(inner) + 2))

    @classmethod
    def of_points(cls, bare: View, points: Array, sample: Array, has_every_range: bool) -> View:
        """For a column with only these few values, which ascend."""
        ends = {0, *points.searchsorted(_at(sample, QUANTILES)).tolist(), len(points)}
        return bare._replace(
            edges=points[1:],
            points=points,
            ends=range(len(points) + 1) if has_every_range else sorted(ends),
        )

    @property
    def first(self) -> int:
        """The first bin of values."""
        return MISSING + self.has_missing

    @property
    def size(self) -> int:
        return self.first + (len(self.categories) if self.edges is None else len(self.edges) + 1)

    @property
    def conditions(self) -> Array:
        """In order, a row for each: its first bin, and the one after its last."""
        ranges = {(place, place + 1) for place in range(self.size - self.first)}
        ranges |= set(itertools.combinations(self.ends, 2))
        if self.edges is not None and not self.has_missing:  # it would hold every row
            ranges.discard((0, len(self.edges) + 1))
        listed = [(-1, 0)] * self.has_missing + sorted(ranges)
        return np.array(listed, np.int64).reshape(-1, 2) + self.first

    def bins(self, key: Key, missing: Array) -> Array:
        if self.line is not None:
            key, is_blank = self.line.values(key)
            missing = missing | is_blank
        if self.edges is None:
            bins = self._places(key)
        else:
            bins = np.empty(len(key), np.uint16)
            count_edges_below(key, self.edges, self.first, bins)
            if self.type.scale is None:  # text that spells no number
                bins[np.isnan(key)] = OTHER
        if missing.any():
            bins[missing] = MISSING if self.has_missing else OTHER
        return bins

    def _places(self, key: Key) -> Array:
        if is_coded(key):
            from fastroc.core.arrays import values_of

            return self._places(key.dictionary).take(values_of(key.indices, np.int32))
        both, known = [self.categories, key], self.size - self.first
        numbers = numbered([np.concatenate(both) if self.line else self.type.joined(both)])[0][
            known:
        ]
        return np.where(numbers < known, numbers + self.first, OTHER).astype(np.uint16)

    def text(self, low: int, high: int) -> str:
        """The name of the condition with these bins."""
        return (
            f"{name_text(self.name)}={key_text(self._value(low - self.first, high - self.first))}"
        )

    def _value(self, low: int, high: int) -> object:
        if low < 0:
            return None
        if self.line is None:
            return plain_keys(self.type.shown(taken(self.categories, np.array([low]))))[0]
        singles = self.categories if self.edges is None else self.points
        if singles is not None and high - low == 1:
            return self.line.text(singles[low])
        assert self.edges is not None
        edges = [None, *map(self.line.text, self.edges.tolist()), None]
        return range_text(edges[low], edges[high]) if edges[low] or edges[high] else "(not missing)"


def _at(sample: Array, shares: Array) -> Array:
    return np.asarray(sample[(shares * len(sample)).astype(int)])
