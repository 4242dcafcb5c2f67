"""The flags that ask for slices, clusters and figures."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Annotated, Any

import fastroc
from fastroc.api.lookups import figure_named
from fastroc.cli.flags import FIGURES, SLICES, column, flag
from fastroc.cli.inputs import Inputs

DEFAULT_FIGURES = ["auc", "average_precision"]

Each = Annotated[
    list[str] | None,
    flag(SLICES, "KEY", "Slice by this key on its own, as in country. Repeat for more."),
]
Cluster = Annotated[str | None, column(SLICES, "Allow for rows that share a user or a patient.")]


@dataclasses.dataclass(kw_only=True)
class Slicing:
    by: Annotated[
        list[str] | None,
        flag(SLICES, "KEY", "Slice by a column, time:day or age:18,65. Repeat to cross keys."),
    ] = None
    each: Each = None
    cluster: Cluster = None
    figure: Annotated[
        list[str] | None,
        flag(FIGURES, "NAME", "A figure, such as auc, brier or recall@fpr=0.01. Repeat for more."),
    ] = None

    @property
    def sliced(self) -> bool:
        return bool(self.by or self.each)

    @property
    def asked(self) -> bool:
        return bool(self.sliced or self.cluster or self.figure)

    def evaluate(
        self, inputs: Inputs, figures: Iterable[str], baseline: str | None, **more: Any
    ) -> fastroc.Evaluation:
        """Read the rows, once."""
        slices: dict[str, Any] = {
            "by": self.by or None,
            "each": self.each or None,
            "cluster": self.cluster,
        }
        figures = distinct_figures(figures)
        return fastroc.evaluate(
            **inputs.rows(baseline), figures=figures, baseline=baseline, **slices, **more
        )


def distinct_figures(names: Iterable[str]) -> list[str]:
    """Each figure once, under the first of its spellings."""
    first: dict[object, str] = {}
    for name in names:
        first.setdefault(figure_named(name), name)
    return list(first.values())


def is_same_figure(name: str, other: str) -> bool:
    return figure_named(name) == figure_named(other)
