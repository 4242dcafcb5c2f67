"""Figures of rows that the engine has made: one for each query, or for each row of many classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Caveats, Fit, Partial, SumFigure
from fastroc.figures.support import POSITIVES, Sample, Support
from fastroc.summary.scored_rows import ScoredRows


@dataclass(frozen=True)
class MeanOfUnits(SumFigure):
    """The mean of the scores. A row that is to be left out is a negative, and has a score of 0."""

    limits = 0.0, 1.0
    needs_both_classes = False

    def row_partial(self, rows: ScoredRows) -> Partial:
        return [rows.sums(rows.scores)[POSITIVES]]

    def finish(self, parts: Partial, total: Array) -> Fit:
        """The first remark is for where some rows are left out."""
        return Fit(parts[0].sum(axis=0) / total[POSITIVES], remark=(total[1] > 0).astype(np.int8))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        away = rows.scores - rows.spread(fit.value)
        return np.asarray(away * rows.positive / rows.spread(rows.total[POSITIVES]))

    def support(self, fit: Fit, sample: Sample) -> Support:
        return sample.of(POSITIVES)


@dataclass(frozen=True)
class Given(SumFigure):
    """Its influences are a carried column, and only their variance is of use."""

    column: int

    needs_both_classes = False
    caveats = Caveats(by_class=False)

    def row_partial(self, rows: ScoredRows) -> Partial:
        return [np.zeros(rows.count)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        return Fit(parts[0][0])

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        return rows.carried[self.column]

    def support(self, fit: Fit, sample: Sample) -> Support:
        return sample.of(POSITIVES)
