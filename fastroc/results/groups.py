"""`GroupAucs`: an AUC for each group of rows, and the means over the groups."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, get_args

import numpy as np

from fastroc.core import display
from fastroc.core.choices import GroupMean
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError
from fastroc.core.lazy import pa
from fastroc.core.options import require_choice, require_count, require_share
from fastroc.core.result import Printout, Result, table_printout
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.scoring import Sliced
from fastroc.execution.budget import Budget
from fastroc.figures.support import Support
from fastroc.inference.estimate import Estimate
from fastroc.inference.intervals import Paired, Single
from fastroc.inference.variance import Variance
from fastroc.inputs.keys.names import FIGURES
from fastroc.inputs.keys.values import KeyType
from fastroc.inputs.rows import DROPPED
from fastroc.results.differences import comparisons, names_of_tests
from fastroc.results.evaluation.columns import key_order, numbers
from fastroc.results.roc import Roc
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary
from fastroc.summary.sums import part_sum

MEANS = get_args(GroupMean)
SORTING_COPIES = 3  # of a table: its pieces, the order, and the result
SHOWN_GROUPS = 10


class _Totals(NamedTuple):
    groups: int
    skipped: int
    without_key: int  # rows
    key_bytes: int
    # For each kind of mean: its weights' sum, then the weighted sum of each model's AUCs.
    sums: Array | int


def _with_key(found: Findings) -> Findings:
    keyed = found.gaps & ~DROPPED == 0
    return found if keyed.all() else found.take(np.flatnonzero(keyed))


def _scored(found: Findings, place: int) -> tuple[list[tuple[Array, int]], Array]:
    """Of the groups with both classes: each mean's weights over a power of two, and the AUCs.

    A product of sums of weights may lie beyond the range of floats.
    """
    used = ~np.isnan(found.values[:, place, 0]) & (found.gaps & ~DROPPED == 0)
    pos, neg = (side[used].astype(np.float64) for side in found.masses.T)
    weights = []
    for factors in ([pos + neg], [pos, neg], [np.ones(len(pos))], [pos]) if len(pos) else ():
        digits, powers = np.frexp(factors)
        power = powers.sum(axis=0, dtype=np.int32)
        weights.append((np.ldexp(digits.prod(axis=0), power - power.max()), int(power.max())))
    return weights, found.values[used, place].T


def _totals_of(place: int, found: Findings) -> _Totals:
    keyed, (weights, aucs) = _with_key(found), _scored(found, place)
    sums = [
        [Fraction(2) ** power * sum(map(Fraction, part_sum(own * each))) for each in (1, *aucs)]
        for own, power in weights
    ]
    groups, without_key = len(keyed.rows), int(found.rows.sum() - keyed.rows.sum())
    key_bytes = sum(key.nbytes for key in keyed.keys)
    return _Totals(
        groups,
        groups - aucs.shape[1],
        without_key,
        key_bytes,
        np.array(sums, object) if sums else 0,
    )


def _powers(
    place: int, mean: int, total: Fraction, factors: Array, centre: float, found: Findings
) -> Array:
    """The sums of the groups' squared shares, and of the powers of their influences."""
    weights, aucs = _scored(found, place)
    if not weights:
        return np.zeros(3)
    shares = weights[mean][0] * float(Fraction(2) ** weights[mean][1] / total)
    influences = shares * (factors @ aucs - centre)
    return np.array([shares @ shares, *((influences**power).sum() for power in (2, 4))])


def _table(
    names: Sequence[str],
    types: Sequence[KeyType],
    at: tuple[int, int],
    most: int | None,
    found: Findings,
) -> pa.Table:
    found = _with_key(found)
    columns = [*map(KeyType.shown, types, found.keys), *map(numbers, found.masses.T)]
    table = pa.Table.from_arrays(
        [*columns, numbers(found.values[:, at[0], at[1]])], [*names, *FIGURES]
    )
    return table if most is None else _first(most, len(names), table)


def _first(most: int | None, keys: int, *tables: pa.Table) -> pa.Table:
    """The rows of these tables in order of key, up to `most` of them."""
    table = pa.concat_tables(tables).combine_chunks()
    if not table.num_rows:
        return table
    return table.take(key_order([column.chunk(0) for column in table.columns[:keys]])[:most])


@documented
class GroupAucs(Result):
    """A row for each group, and the means over the groups that have both classes.

    Attributes
    ----------
    keys
        The names of the table's key columns.
    groups, skipped
        The number of groups, and of those that lack a class and so have no AUC.
    rows, dropped, filtered
        The rows in the groups, those left out as missing, and those that `where` left out.
    overall
        The `Roc` of all rows, if it was asked for.

    Examples
    --------
    >>> by_user = fastroc.auc_by_group([0, 1, 0, 1], [1, 2, 4, 3], ["ann", "ann", "bo", "bo"])
    >>> by_user.groups, by_user.mean()
    (2, 0.5)
    """

    def __init__(
        self,
        name: str,
        sliced: Sliced,
        at: tuple[int, int],
        keys: Sequence[str],
        totals: _Totals,
        metadata: Metadata,
        budget: Budget,
        overall: Roc | None,
    ) -> None:
        self._name, self._sliced, self._at = name, sliced, at
        self._totals, self._budget = totals, budget
        self.keys, self.overall = tuple(keys), overall
        self.groups, self.skipped = totals.groups, totals.skipped
        self.rows, self.filtered = metadata.rows - totals.without_key, metadata.filtered
        self.dropped = metadata.dropped + totals.without_key

    @classmethod
    def _for_models(
        cls,
        models: Sequence[str],
        sliced: Sliced,
        place: int,
        keys: Sequence[str],
        metadata: Metadata,
        budget: Budget,
        summaries: Sequence[Summary],
    ) -> dict[str, GroupAucs]:
        each = sliced.map(functools.partial(_totals_of, place))
        totals = functools.reduce(lambda a, b: _Totals(*map(operator.add, a, b)), each)
        return {
            name: cls(
                name,
                sliced,
                (place, m),
                keys,
                totals,
                metadata,
                budget,
                Roc(summaries[m]) if summaries else None,
            )
            for m, name in enumerate(models)
        }

    def mean(self, by: GroupMean = "rows") -> float:
        """Return the mean AUC of the groups that have both classes, often called GAUC.

        Parameters
        ----------
        by
            What a group weighs: its "rows", its "pairs", its "positives", or all "equal".

        Raises
        ------
        InputError
            If every group lacks a class.

        Examples
        --------
        >>> fastroc.auc_by_group([0, 1, 0, 1, 1], [1, 2, 4, 3, 2], [7, 7, 8, 8, 8]).mean("equal")
        0.5
        """
        sums = self._sums(by)
        return min(1.0, float(sums[1 + self._at[1]] / sums[0]))

    def mean_interval(self, by: GroupMean = "rows", level: float = 0.95) -> Estimate:
        """Return `mean` with its interval, taking the groups as a random sample of groups.

        Parameters
        ----------
        by
            As for `mean`.

        Raises
        ------
        InputError
            If fewer than 2 groups have both classes.

        Examples
        --------
        >>> found = fastroc.auc_by_group("label", "new", "user", data=frame).mean_interval()
        >>> found.low < found.value < found.high
        True
        """
        single = Single.of(*self._varying(by, None), (0.0, 1.0))
        return single.estimate(require_share("level", level, ends=False))

    def compare(self, other: GroupAucs, by: GroupMean = "rows", level: float = 0.95) -> pa.Table:
        """Return the paired test of this mean less another's, with the columns of `compare`.

        Parameters
        ----------
        other
            Another score's result from the same call of `aucs_by_group`.
        by
            As for `mean`.

        Raises
        ------
        InputError
            If the two come from different calls, or fewer than 2 groups have both classes.

        Examples
        --------
        >>> by_user = fastroc.aucs_by_group("label", ["new", "old"], "user", data=frame)
        >>> by_user["new"].compare(by_user["old"]).column_names[:5]
        ['model', 'other', 'auc', 'other_auc', 'difference']
        """
        if not isinstance(other, GroupAucs) or other._sliced is not self._sliced:
            raise InputError("a paired test needs two results of one call of aucs_by_group")
        level = require_share("level", level, ends=False)
        test, means = (
            Paired(*self._varying(by, other), (-1.0, 1.0)),
            [self.mean(by), other.mean(by)],
        )
        pairs = [(self._name, other._name)]
        return comparisons(pairs, np.array(means)[:, None], test, level, names_of_tests()[1])

    def _sums(self, by: GroupMean) -> Array:
        require_choice("by", by, MEANS)
        if isinstance(self._totals.sums, int):
            raise InputError(
                f"every group has only one class ({self.groups:,} in all), so there is no AUC "
                "to average: use coarser groups"
            )
        return np.asarray(self._totals.sums[MEANS.index(by)])

    def _varying(self, by: GroupMean, other: GroupAucs | None) -> tuple[Array, Variance, Support]:
        """The mean or the difference, its variance, and the effective number of groups."""
        sums, count = self._sums(by), self.groups - self.skipped
        factors, value = np.eye(len(sums) - 1)[self._at[1]], self.mean(by)
        if other is not None:
            factors, value = factors - np.eye(len(sums) - 1)[other._at[1]], value - other.mean(by)
        powers = functools.partial(_powers, self._at[0], MEANS.index(by), sums[0], factors, value)
        shares, squares, fourths = np.sum(list(self._sliced.map(powers)), axis=0)[:, None]
        if 1 / shares < 2 - 1e-9:
            raise InputError("uncertainty needs at least 2 effective groups with both classes")
        noise = np.maximum(fourths - squares**2 / count, 0)
        variance = Variance(squares, noise, squares * count / (count - 1), squares)
        return np.array([value]), variance, Support(1 / shares, 1 / shares)

    @functools.cached_property
    def table(self) -> pa.Table:
        """The key, `positives`, `negatives` and `auc` (null for one class), sorted by key."""
        self._require_room(self.groups, ", or take it in pieces with iter_tables")
        return _first(None, len(self.keys), *self._tables())

    def head(self, n: int = 10) -> pa.Table:
        """Return the first rows of `table`, however large that is.

        Parameters
        ----------
        n
            The number of rows.

        Raises
        ------
        InputError
            If so many rows would pass the memory limit.

        Examples
        --------
        >>> fastroc.auc_by_group("label", "new", "user", data=frame).head(3).num_rows
        3
        """
        require_count("n", n, 0)
        if n >= self.groups:
            return self.table
        self._require_room(2 * n, ", ask for fewer, or use iter_tables")
        held: list[pa.Table] = []
        for table in self._tables(int(n)):
            held.append(table)
            if sum(map(len, held)) > 2 * n:
                held = [_first(n, len(self.keys), *held)]
        return _first(n, len(self.keys), *held)

    def iter_tables(self) -> Iterator[pa.Table]:
        """Return every group once: `table` if that fits in memory, else pieces in no order.

        Examples
        --------
        >>> by_user = fastroc.auc_by_group("label", "new", "user", data=frame)
        >>> sum(piece.num_rows for piece in by_user.iter_tables()) == by_user.groups
        True
        """
        return (
            iter([self.table]) if self._size(self.groups) <= self._budget.room else self._tables()
        )

    def to_arrow(self) -> pa.Table:
        """Return `table`.

        Examples
        --------
        >>> fastroc.auc_by_group("label", "new", "user", data=frame).to_arrow().column_names
        ['group', 'positives', 'negatives', 'auc']
        """
        return self.table

    def _tables(self, most: int | None = None) -> Iterator[pa.Table]:
        return self._sliced.map(
            functools.partial(_table, self.keys, self._sliced.key_types, self._at, most)
        )

    def _size(self, groups: int) -> int:
        return SORTING_COPIES * (
            self._totals.key_bytes * groups // max(1, self.groups) + 24 * groups
        )

    def _require_room(self, groups: int, remedy: str) -> None:
        self._budget.require(self._size(groups), f"a table of {self.groups:,} groups", remedy)

    def _printout(self) -> Printout:
        caption = (
            f"AUC by group: {self.groups:,} groups, {self.skipped:,} skipped for lacking a class"
        )
        if self.skipped < self.groups:
            caption += f"; the mean by rows is {display.figure(self.mean())}"
        printout = table_printout(caption, self.head(SHOWN_GROUPS))
        more = f"The first {SHOWN_GROUPS} are shown: table or iter_tables() gives all."
        return printout._replace(footer=more if self.groups > SHOWN_GROUPS else "")
