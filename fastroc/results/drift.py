"""`Drift`: how far a set of scores has moved from a reference."""

from __future__ import annotations

import dataclasses
from typing import Any

from fastroc.core.lazy import pa
from fastroc.core.result import (
    SHOWN_ROWS,
    Printout,
    Result,
    cell_text,
    left_out_rows,
    with_plain_values,
)

FIGURES = ("psi", "psi_by_chance", "ks", "ks_by_chance", "reference_rows", "current_rows")


@dataclasses.dataclass(frozen=True, repr=False)
class Drift(Result):
    """How far the current scores have moved from the reference. Make one with `drift`.

    Attributes
    ----------
    psi
        The population stability index: the sum over the bins of
        `(current_share - reference_share) * log(current_share / reference_share)`.
    ks
        The largest gap between the two distribution functions, from 0 to 1. It uses no bins.
    psi_by_chance, ks_by_chance
        What two samples of these sizes from one population pass only once in twenty times.
        None if there are weights of an unknown kind.
    reference_rows, current_rows
        The rows used, or the sums of their weights.
    dropped, filtered
        The rows of both sets that were left out as missing, and by `where`.
    exact
        False if a summary is a sketch that has joined different scores. The bins then end where
        its buckets do, and `ks` may be a little low.
    table
        A row for each bin, the lowest first: `bin`, its least and greatest score `low` and `high`,
        `reference_rows`, `current_rows`, `reference_share`, `current_share` and its part of `psi`.
    slices
        A row for "all" and for each slice of `by`: `slice`, a column for each key, the figures
        above and a `note`. This is what `to_pandas` and `to_polars` give.

    Examples
    --------
    >>> found = fastroc.drift(frame["old"], frame["new"], bins=4)
    >>> found.psi > found.psi_by_chance
    True
    >>> found.table.select(["reference_rows", "current_rows"]).to_pydict()
    {'reference_rows': [252, 248, 251, 249], 'current_rows': [206, 283, 283, 228]}
    """

    psi: float
    ks: float
    psi_by_chance: float | None
    ks_by_chance: float | None
    reference_rows: float
    current_rows: float
    dropped: int
    filtered: int
    exact: bool
    table: pa.Table
    slices: pa.Table

    def to_arrow(self) -> pa.Table:
        """Return `slices`: the figures of all rows, and of each slice."""
        return self.slices

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as plain values, with each table as a list of records."""
        tables = {
            "table": self.table.to_pylist(),
            "slices": with_plain_values(self.slices).to_pylist(),
        }
        return {**vars(self), **tables}

    def _printout(self) -> Printout:
        # Where the table is cut short, the slices that moved most must be among those shown.
        moved = self.slices[1:].sort_by([("psi", "descending")])
        slices = pa.concat_tables([self.slices[:1], moved])
        names = ["slice", *FIGURES, *["note"] * (slices["note"].null_count < len(slices))]
        headings = {"psi": "PSI", "ks": "KS", "psi_by_chance": "chance", "ks_by_chance": "chance"}
        rows = [[headings.get(name, name.replace("_", " ")) for name in names]]
        rows += [[cell_text(n, row[n]) for n in names] for row in slices[:SHOWN_ROWS].to_pylist()]
        footer = [
            f"{SHOWN_ROWS} of {len(slices):,} rows are shown, by PSI: `slices` gives all."
            * (len(slices) > SHOWN_ROWS),
            "chance: with no drift, a figure is above this once in 20 times."
            if self.psi_by_chance is not None
            else "What chance gives depends on the kind of the weights, and needs exact summaries.",
            left_out_rows(self.dropped, self.filtered),
            "A summary is approximate, so KS may be a little low." * (not self.exact),
        ]
        caption = "Drift of the current scores from the reference"
        return Printout(caption, rows, "\n".join(filter(None, footer)))
