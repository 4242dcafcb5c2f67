"""`ScoredRows`: what a figure needs for influences that do not depend on a row's rank."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.scale import Scale
from fastroc.kernels.stats import segments as kernels


def positive_in(spans: Array) -> Array:
    """For each row, whether it is in a span of positives."""
    return np.tile([True, False], len(spans) // 2).repeat(np.diff(spans))


class ScoredRows:
    """Some rows of some slices: each slice's positives, then its negatives, in any order of score.

    `spans` holds where each of those starts. `total` has the whole slices' masses, as a row for
    the positives and one for the negatives.
    """

    def __init__(self, keys: Array, spans: Array, total: Array, scale: Scale) -> None:
        self.keys, self.spans, self.total, self.scale = keys, spans, total, scale

    @property
    def scores(self) -> Array:
        return self.scale.scores(self.keys).astype(np.float64, copy=False)

    @property
    def positive(self) -> Array:
        return positive_in(self.spans)

    def spread(self, values: Array) -> Array:
        """A value for each slice, as one for each of its rows."""
        return values if len(values) == 1 else values.repeat(np.diff(self.spans[::2]))

    def from_mean(
        self, of_rows: Callable[[Array, bool], Array | float], means: Array, sign: int
    ) -> Array:
        """Each row's influence on its slice's mean of `sign` times `of_rows`."""
        out = self.scores
        classes: list[slice | Array] = [slice(self.spans[1]), slice(self.spans[1], None)]
        if len(self.spans) > 3:
            positive = self.positive
            classes = [positive, ~positive]
        for own, is_positive in zip(classes, (True, False), strict=True):
            out[own] = of_rows(out[own], is_positive)
        kernels.standardise(
            out, self.spans[::2].copy(), sign * means, sign / self.total.sum(axis=0)
        )
        return out

    def step(self, key: Array, before: Array, at: Array, after: Array) -> Array:
        """For each row, one of three values, by where it stands against its slice's `key`.

        The values are laid out as `total` is.
        """
        out, values = np.empty(len(self.keys)), np.array([before, at, after], np.float64)
        kernels.choose_by_key(self.keys, self.spans, np.ascontiguousarray(key), values, out)
        return out
