"""The outcomes of checks, and the rows of a verdict's table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.results.evaluation.columns import numbers, table_of, texts_at
from fastroc.results.evaluation.tables import Plan

OUTCOMES = ("failed", "inconclusive", "passed")
FAILED, INCONCLUSIVE, PASSED, NOT_JUDGED = range(4)
SURELY = 0.05  # the chance that any slice of a model that is good enough fails
NUMBERS = ("value", "low", "high", "bound", "limit", "p_adjusted")


class Checked(NamedTuple):
    """Some rows of a verdict's table, and what to sort them by."""

    table: pa.Table
    outcomes: Array
    excess: Array  # how far each value is past its limit

    @classmethod
    def of(
        cls,
        plan: Plan,
        slicing: Sequence[int],
        found: Findings,
        slices: Array,
        models: Array,
        columns: Mapping[str, pa.Array],
        outcomes: Array,
        excess: Array,
    ) -> Checked:
        """`slices` and `models` say what each row is about. Other columns are null."""
        from fastroc.core.arrays import from_numpy

        def own(name: str) -> pa.Array:
            kind = pa.float64() if name in NUMBERS else pa.string()
            return columns[name] if name in columns else pa.nulls(len(slices), kind)

        judged = outcomes != NOT_JUDGED
        table = table_of(
            {
                **plan.leading(slicing, found, slices),
                **{name: own(name) for name in ("model", "baseline", "figure", "check", *NUMBERS)},
                **plan.sizes(found, slices, models),
                "passed": from_numpy(outcomes == PASSED, judged),
                "note": own("note"),
                "outcome": texts_at(OUTCOMES, np.where(judged, outcomes, -1)),
                "test": own("test"),
            }
        )
        return cls(table, outcomes, excess)

    def not_passed(self) -> Checked:
        rows = np.flatnonzero(self.outcomes < PASSED)
        return Checked(self.table.take(numbers(rows)), self.outcomes[rows], self.excess[rows])


def worst_first(pieces: Sequence[Checked]) -> pa.Table:
    """Failures, the worst of them first; then what is inconclusive, what passed, and the rest."""
    tables, *columns = zip(*pieces, strict=True)
    outcomes, excess = map(np.concatenate, columns)
    badness = np.where(outcomes < PASSED, np.nan_to_num(excess, nan=np.inf), 0)
    return pa.concat_tables(tables).take(numbers(np.lexsort((-badness, outcomes))))
