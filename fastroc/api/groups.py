"""An AUC for each group of rows: a day, a region, a user."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

from fastroc.core.display import amount, html_table
from fastroc.core.errors import InputError
from fastroc.core.options import Keywords, Options, require_choice, require_count
from fastroc.engine.choice import distributed_job
from fastroc.engine.group_results import MEANS, Scored
from fastroc.engine.groups import Grouped, by_group
from fastroc.execution.budget import Budget
from fastroc.inputs.columns import is_distributed
from fastroc.inputs.keys.names import FIGURES, named_keys
from fastroc.inputs.source import Request, Source, named_scores
from fastroc.results.roc import Roc

if TYPE_CHECKING:
    import pyarrow as pa

SORTING_COPIES = 3  # of a table: its pieces, the order, and the result


class GroupAucs:
    """A row per group, and the means over the groups that have both classes."""

    def __init__(self, grouped: Grouped, score: int, keys: list[str], budget: Budget) -> None:
        self._results, self._column = grouped.results[score]
        self._totals, self._budget = self._results.totals, budget
        self.keys = tuple(keys)  # the names of the key columns
        self.groups, self.skipped = self._totals.groups, self._totals.skipped
        self.rows, self.dropped = grouped.rows, grouped.dropped
        self.overall = Roc(grouped.overall[score]) if grouped.overall else None

    def mean(self, by: str = "rows") -> float:
        """The mean AUC, with groups weighted by their "rows", by their "pairs", or "equal"."""
        require_choice("by", by, MEANS)
        if self.skipped == self.groups:
            raise InputError(
                f"every group has only one class ({self.groups:,} in all), so there is no AUC "
                "to average: use coarser groups"
            )
        return self._totals.mean(by, self._column)

    @functools.cached_property
    def table(self) -> pa.Table:
        """The key, `positives`, `negatives` and `auc` (null for one class), sorted by key."""
        self._require_room(self.groups, ", or take it in pieces with iter_tables")
        return _first(None, self.keys, *self._tables())

    def head(self, n: int = 10) -> pa.Table:
        """The first rows of `table`, however large that is."""
        require_count("n", n, 0)
        if n >= self.groups:
            return self.table
        self._require_room(2 * n, ", ask for fewer, or use iter_tables")
        held: list[pa.Table] = []
        for table in self._tables(int(n)):
            held.append(table)
            if sum(map(len, held)) > 2 * n:
                held = [_first(n, self.keys, *held)]
        return _first(n, self.keys, *held)

    def iter_tables(self) -> Iterator[pa.Table]:
        """Every group once: `table` itself if that fits in memory, else pieces in no order."""
        fits = SORTING_COPIES * self._totals.nbytes <= self._budget.room
        return iter([self.table]) if fits else self._tables()

    def _tables(self, most: int | None = None) -> Iterator[pa.Table]:
        return self._results.map(functools.partial(_table, self.keys, self._column, most))

    def _require_room(self, groups: int, remedy: str) -> None:
        size = SORTING_COPIES * self._totals.nbytes * groups // self.groups
        self._budget.require(size, f"a table of {self.groups:,} groups", remedy)

    def _shown(self) -> dict[str, str]:
        shown = {"groups": amount(self.groups), "skipped": amount(self.skipped)}
        for by in MEANS if self.skipped < self.groups else ():
            shown[f"mean ({by})"] = f"{self.mean(by):.6f}"
        return shown

    def __repr__(self) -> str:
        return f"<GroupAucs: {', '.join(map(' '.join, self._shown().items()))}>"

    def _repr_html_(self) -> str:
        shown = self._shown()
        return html_table("AUC by group", [["", *shown], ["", *shown.values()]])


def _table(keys: tuple[str, ...], column: int, most: int | None, scored: Scored) -> pa.Table:
    table = scored.table([*keys, *FIGURES], column)
    return table if most is None else _first(most, keys, table)


def _first(most: int | None, keys: tuple[str, ...], *tables: pa.Table) -> pa.Table:
    """The rows of these tables in order of key, up to `most` of them."""
    import pyarrow as pa
    import pyarrow.compute as pc

    table = pa.concat_tables(tables).combine_chunks()
    # By position: Arrow would read a name that starts with a dot as a path.
    order = pc.sort_indices(table, [(pc.field(i), "ascending") for i in range(len(keys))])
    return table.take(order[:most])


def auc_by_group(
    y_true: Any,
    y_score: Any,
    groups: Any,
    *,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> GroupAucs:
    """The exact AUC within each group.

    `groups` is a column or its name; for several keys, `{name: column}` or a list of names.
    """
    scores = {"y_score": y_score}
    return aucs_by_group(
        y_true, scores, groups, data=data, sample_weight=sample_weight, **keywords
    )["y_score"]


def aucs_by_group(
    y_true: Any,
    scores: Any,
    groups: Any,
    *,
    overall: bool = False,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> dict[str, GroupAucs]:
    """`auc_by_group` for each of several scores, from one pass over the same rows.

    With `overall`, each result's `.overall` is the `Roc` of all rows.
    """
    if (
        is_distributed(data)
        and isinstance(groups, list | tuple)
        and any(map(is_distributed, groups))
    ):
        groups = named_scores(groups, data)
    named, keys = named_scores(scores, data), named_keys(groups, data)
    if y_true is None:
        raise InputError("y_true is None: pass a column of labels, or its name")
    request = Request(y_true, named, sample_weight, list(keys.values()), data)
    options = Options.of(keywords)
    if cluster := distributed_job(request, options):
        grouped, budget = cluster.by_group(bool(overall)), cluster.budget
    else:
        source = Source(request, options)
        grouped, budget = by_group(source, bool(overall)), source.budget
    return {name: GroupAucs(grouped, i, list(keys), budget) for i, name in enumerate(named)}
