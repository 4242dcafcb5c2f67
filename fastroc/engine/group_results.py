"""A row per group, in tables that may lie on disk, and the totals that the means come from."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.engine.buckets import restored, stored
from fastroc.execution.spill import SpillFile
from fastroc.inputs.keys.values import Kind
from fastroc.summary.summary import require_finite
from fastroc.summary.sums import part_sum

T = TypeVar("T")
MEANS = ("rows", "pairs", "equal")


class Scored(NamedTuple):
    """Some whole groups."""

    keys: list[Any]  # Arrow arrays
    masses: Array  # a row per group: positives and negatives
    aucs: list[Array]  # for each score; NaN for one class

    @classmethod
    def of(cls, kinds: Iterable[Kind], keys: Iterable[Any], masses: Array, aucs: Any) -> Scored:
        with np.errstate(over="ignore"):
            require_finite([masses.sum(axis=1).max(initial=0)])
        return cls(list(map(Kind.shown, kinds, keys)), masses, aucs)

    def table(self, names: list[str], column: int) -> Any:
        import pyarrow as pa

        from fastroc.core.arrays import from_numpy

        masses = list(map(from_numpy, self.masses.T))
        aucs = from_numpy(self.aucs[column], ~np.isnan(self.aucs[column]))
        return pa.Table.from_arrays([*self.keys, *masses, aucs], names)


class Totals(NamedTuple):
    groups: int = 0
    skipped: int = 0
    nbytes: int = 0  # of one score's table
    # For each kind of mean: its weights' sum, then the weighted sum of each score's AUCs.
    sums: Any = 0

    @classmethod
    def of(cls, scored: Scored) -> Totals:
        groups, used = len(scored.masses), ~np.isnan(scored.aucs[0])
        nbytes = sum(key.nbytes for key in scored.keys) + 24 * groups
        if not used.any():
            return cls(groups, groups, nbytes)
        pos, neg = (side[used].astype(np.float64) for side in scored.masses.T)
        values = [np.ones(len(pos)), *(aucs[used] for aucs in scored.aucs)]
        factors = [pos + neg], [pos, neg], [values[0]]
        sums = np.array([_weighted_sums(each, values) for each in factors], object)
        return cls(groups, groups - len(pos), nbytes, sums)

    def merged(self, other: Totals) -> Totals:
        return Totals(*map(operator.add, self, other))

    def mean(self, kind: str, column: int) -> float:
        sums = self.sums[MEANS.index(kind)]
        return min(1.0, float(sums[1 + column] / sums[0]))


def _weighted_sums(factors: list[Array], values: list[Array]) -> list[Fraction]:
    """Weigh by the product of the factors, which may lie beyond the range of floats."""
    digits, powers = np.frexp(factors)
    power = powers.sum(axis=0, dtype=np.int32)
    top = int(power.max())
    weights = np.ldexp(digits.prod(axis=0), power - top)
    unit = Fraction(2) ** top
    return [unit * sum(map(Fraction, part_sum(weights * each))) for each in values]


class Results(Protocol):
    """Where the groups are: in memory, on disk or on a cluster."""

    totals: Totals

    def map(self, work: Callable[[Scored], T]) -> Iterator[T]:
        """Call `work`, which can be pickled, on each set of groups."""


class LocalResults:
    def __init__(self, parts: Iterable[Scored], room: int, options: Options) -> None:
        self.totals = Totals()
        self._parts: list[Any] = []
        file = None
        for scored in parts:
            self.totals = self.totals.merged(Totals.of(scored))
            if self.totals.nbytes + 8 * self.totals.groups * (len(scored.aucs) - 1) > room:
                file = file or SpillFile(options.temp_dir)
                self._parts.append(stored(file, scored))
            else:
                self._parts.append(scored)

    def map(self, work: Callable[[Scored], T]) -> Iterator[T]:
        return (work(p if isinstance(p, Scored) else restored(p)) for p in self._parts)
