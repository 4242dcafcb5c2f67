"""`ScoredRows`: what a figure needs for influences that do not depend on a row's rank."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from fastroc.core.types import Array
from fastroc.inputs.scale import Scale
from fastroc.kernels.stats import segments as kernels


class ScoredRows:
    """Some rows of some slices: each slice's positives, then its negatives, in any order of score.

    `spans` holds where each of those starts. `total` has the whole slices' masses, as a row for
    the positives and one for the negatives.
    """

    def __init__(self, keys: Array, spans: Array, total: Array, scale: Scale) -> None:
        self.keys, self.spans, self.total, self.scale = keys, spans, total, scale

    @functools.cached_property
    def scores(self) -> Array:
        return self.scale.scores(self.keys).astype(np.float64, copy=False)

    def spread(self, values: Array) -> Array:
        """A value for each slice, as one for each of its rows."""
        return values if len(values) == 1 else values.repeat(np.diff(self.spans[::2]))

    def by_class(self, work: Callable[[Array, bool], Array | float]) -> Array:
        """For each row, what `work` gives for its class's scores and whether that is positive."""
        out = np.empty(len(self.keys))
        if len(self.spans) == 3:
            classes: list[slice] | list[Array] = [slice(self.spans[1]), slice(self.spans[1], None)]
        else:
            positive = np.tile([True, False], len(self.spans) // 2).repeat(np.diff(self.spans))
            classes = [positive, ~positive]
        for own, is_positive in zip(classes, (True, False), strict=True):
            out[own] = work(self.scores[own], is_positive)
        return out

    def step(self, key: Array, before: Array, at: Array, after: Array) -> Array:
        """For each row, one of three values, by where it stands against its slice's `key`.

        The values are laid out as `total` is.
        """
        out, values = np.empty(len(self.keys)), np.array([before, at, after], np.float64)
        kernels.choose_by_key(self.keys, self.spans, np.ascontiguousarray(key), values, out)
        return out
