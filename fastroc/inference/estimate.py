"""A figure with its confidence interval."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.display import html_table
from fastroc.core.errors import InputError, Option
from fastroc.core.options import WEIGHT_KINDS, require_choice


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    std_error: float
    level: float
    method: str

    def __str__(self) -> str:
        return (
            f"{self.value:.4f} ({self.level * 100:g}% interval {self.low:.4f} to {self.high:.4f})"
        )

    def _repr_html_(self) -> str:
        figures = [f"{x:.4g}" for x in (self.value, self.low, self.high, self.std_error)]
        rows = [["", "value", "low", "high", "std. error"], [self.method, *figures]]
        return html_table(f"Estimate with {self.level * 100:g}% interval", rows)


def known_weight_kind(weighted: bool, recorded: str | None, asked: str | None) -> str | None:
    """The kind of the weights, which is never guessed; None if there are no weights."""
    if asked is not None:
        require_choice("weight_kind", asked, WEIGHT_KINDS)
    if weighted and not (asked or recorded):
        raise InputError(
            "uncertainty depends on what the weights mean: give ",
            Option("weight_kind", "counts"),
            " if a row stands for that many equal rows, or ",
            Option("weight_kind", "sampling"),
            " if it is one row of a weighted sample",
        )
    return (asked or recorded) if weighted else None
