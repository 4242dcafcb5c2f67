"""Scores, and the int64 keys that stand for them.

Keys ascend from the most positive score to the least, whatever the type and direction.
Floats of all widths share keys, and so do all integers but uint64.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.kernels.sort.runs import make_floats, make_keys

LEAST_KEY, MOST_KEY = -(2**63), 2**63 - 1
FLOAT_TYPES = ("bfloat16", "float16", "float32", "float64")
WHOLE_FLOATS = 2**53  # float64 holds every integer up to here

# Ordered categories, the lowest first. As scores they are their ranks, counted from 1.
Categories: TypeAlias = tuple[str | float, ...]
# What scores were before they were widened: a numpy name, "bfloat16", or their categories.
ScoreType: TypeAlias = str | Categories


@dataclass(frozen=True)
class Scale:
    """The scores' type and direction."""

    type: str  # a numpy name, or "bfloat16"
    direction: str
    # For 64-bit integers, which decide how they may widen: any below 0, past 2**53, past int64.
    negative: bool = False
    large: bool = False
    huge: bool = False
    categories: Categories | None = None

    @classmethod
    def of(cls, scores: Array, type: ScoreType, direction: str) -> Scale:
        if not isinstance(type, str):
            return cls("int32", direction, categories=type)
        if type[0] not in "iu" or not len(scores):
            return _plain(type, direction)
        least, most = int(scores.min()), int(scores.max())
        return cls(type, direction, least < 0, max(most, -least) > WHOLE_FLOATS, most > MOST_KEY)

    @functools.cached_property
    def floats(self) -> bool:
        return self.type in FLOAT_TYPES

    @functools.cached_property
    def family(self) -> str:
        """The widest type with the same keys."""
        return "float64" if self.floats else "uint64" if self.type == "uint64" else "int64"

    @functools.cached_property
    def flip(self) -> int:
        return -1 if self.direction == "higher" else 0

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("float32" if self.type == "bfloat16" else self.type)

    @functools.cached_property
    def stored(self) -> str:
        """The type in which columns of this scale are joined."""
        return "float32" if self.floats and self.dtype.itemsize < 8 else self.family

    @functools.cached_property
    def plain(self) -> str | None:
        """numpy's code for arrays that have this scale whatever their values."""
        return {"float32": "f", "float64": "d"}.get(self.type)

    def reversed(self) -> Scale:
        """The same scores, with the other end as the positive one."""
        return replace(self, direction="lower" if self.flip else "higher")

    def widened(self, other: Scale) -> Scale:
        """The scale that holds both exactly."""
        if other is self or other == self:
            return self
        if self.categories or other.categories:
            raise InputError(
                f"some scores are {self._described}, and others {other._described}: "
                "give all the same categories, in the same order"
            )
        negative, large = self.negative or other.negative, self.large or other.large
        huge = self.huge or other.huge
        name = (
            self.type if self.type == other.type else np.result_type(self.dtype, other.dtype).name
        )
        if name in FLOAT_TYPES and not (self.floats or other.floats):
            name = "uint64" if huge else "int64"
        if (name in FLOAT_TYPES and large) or (huge and negative):
            raise InputError(
                f"the scores mix {self.type} and {other.type}, and no type holds both exactly "
                "(some integers are past 2**53): convert them all to one type"
            )
        if name in FLOAT_TYPES:
            return _plain(name, self.direction)
        return Scale(name, self.direction, negative, large, huge)

    @property
    def _described(self) -> str:
        if not self.categories:
            return "numbers"
        names = [repr(category)[:40] for category in self.categories[:12]]
        return f"the categories {' < '.join(names)}" + " < ..." * (len(self.categories) > 12)

    def require_numbers(self, figure: str) -> None:
        if self.categories:
            raise InputError(
                f"{figure} needs scores that are numbers, but these are ordered categories: "
                "give each category a number first"
            )

    def rank(self, threshold: object) -> Any:
        """A threshold as a number to compare scores with: a category's rank, or itself."""
        value = plain_threshold(threshold)
        if not self.categories:
            if isinstance(value, str):
                raise InputError(
                    Option("threshold", value), " is not a number that scores can reach"
                )
            return value
        for known in self.categories, list(map(str, self.categories)):
            if value in known:
                return known.index(value) + 1
        if value in (math.inf, -math.inf):  # a curve's origin
            return value
        raise InputError(Option("threshold", value), f" is not one of {self._described}")

    def keys(self, scores: Array) -> Array:
        keys = np.empty(len(scores), np.int64)
        make_keys(np.ascontiguousarray(scores, self.family), self.flip, keys)
        return keys

    def scores(self, keys: Array) -> Array:
        """The scores of these keys, in the type `family`."""
        if self.floats:
            scores = np.empty(len(keys))
            make_floats(np.ascontiguousarray(keys), self.flip, scores)
            return scores
        ordered = keys ^ np.int64(self.flip)
        return (ordered ^ LEAST_KEY).view(np.uint64) if self.type == "uint64" else ordered

    def shown(self, keys: Array) -> Array:
        """The scores of these keys as the caller knows them: categories, and not their ranks."""
        scores = self.scores(keys)
        if not self.categories:
            return scores
        return np.array(self.categories, object).take(scores - 1, mode="clip")

    def score(self, key: int) -> Any:
        return self.shown(np.array([key], np.int64)).item()

    @property
    def origin(self) -> float:
        """The threshold that a curve's first point carries."""
        return math.inf if self.direction == "higher" else -math.inf

    @functools.cached_property
    def threshold_dtype(self) -> np.dtype[np.generic]:
        """A type that holds every score exactly, and infinity too."""
        return (
            self.dtype
            if self.floats
            else np.dtype(object if self.large or self.categories else np.float64)
        )

    def last_flagged(self, threshold: object, strict: bool) -> int:
        """The largest key that is predicted positive; `LEAST_KEY - 1` if none can be."""
        value = self.rank(threshold)
        ordered: int | float
        if self.floats:
            key = int(self.keys(np.array([self.rounded(value)]))[0])
            return key - strict
        if abs(value) >= 2**65:
            ordered = 2**65 if value > 0 else -(2**65)
        else:
            ordered = math.ceil(value) if self.direction == "higher" else math.floor(value)
            strict = strict and ordered == value
        key = (int(ordered) + LEAST_KEY * (self.type == "uint64")) ^ self.flip
        return min(max(key - strict, LEAST_KEY - 1), MOST_KEY)

    def rounded(self, value: Any) -> float:
        """A threshold in the scores' float type."""
        try:
            number = float(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf
        with np.errstate(over="ignore"):
            if self.type == "bfloat16" and abs(number) < 2.0**128:
                step = 2.0 ** max(math.frexp(number)[1] - 8, -133)  # 8 significant bits
                number = round(number / step) * step
            return float(self.dtype.type(number))


@functools.cache
def _plain(type: str, direction: str) -> Scale:
    return Scale(type, direction)


def plain_threshold(threshold: Any) -> Any:
    """A threshold as a Python number or, since it may be a category, as text."""
    value = threshold.item() if getattr(threshold, "ndim", None) == 0 else threshold
    if isinstance(value, str) or type(value).__name__ in ("Interval", "Period"):  # of pandas
        return str(value)
    if not isinstance(value, Real | Decimal) or value != value:
        raise InputError(Option("threshold", value), " is not a number that scores can reach")
    return value
