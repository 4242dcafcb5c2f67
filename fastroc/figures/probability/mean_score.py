"""The mean score."""

from __future__ import annotations

from dataclasses import dataclass

from fastroc.core.types import Array
from fastroc.figures.figure import Partial, register
from fastroc.figures.probability import Mean
from fastroc.summary.scored_rows import ScoredRows


@dataclass(frozen=True)
class MeanScore(Mean):
    kept_as = "mean_score"

    def row_partial(self, rows: ScoredRows) -> Partial:
        rows.scale.require_numbers("the mean score")
        return super().row_partial(rows)

    def of_rows(self, scores: Array, positive: bool) -> Array:
        return scores


register("mean_score", MeanScore)
