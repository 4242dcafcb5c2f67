"""The expected calibration error, in bins of equal width (Naeini, Cooper and Hauskrecht 2015)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Better, Caveats, Fit, Partial, SumFigure, register
from fastroc.figures.probability import NOT_PROBABILITIES, are_unfit
from fastroc.figures.support import ALL_ROWS, Sample, Support
from fastroc.summary.scored_rows import ScoredRows

BINS = 15
NOISY = 2  # standard errors, within which a bin's gap may be noise alone


def _cells(rows: ScoredRows, scores: Array) -> Array:
    """Each row's place in an array with a row for each bin and a column for each slice."""
    bins = (scores * BINS).clip(0, BINS - 1).astype(np.int64)
    return np.asarray(bins * rows.count + rows.spread(np.arange(rows.count)))


@dataclass(frozen=True)
class CalibrationError(SumFigure):
    """The mean gap between a bin's share of positives and its mean score, weighted by its rows."""

    limits = 0.0, 1.0
    needs_both_classes = False
    caveats = Caveats((NOT_PROBABILITIES,), by_class=False)

    @property
    def better(self) -> Better:
        return "lower"

    def row_partial(self, rows: ScoredRows) -> Partial:
        unfit, scores = are_unfit(rows), rows.scores
        cells, mass = _cells(rows, scores), 1 if rows.mass is None else rows.mass
        terms = rows.positive - scores, scores * (1 - scores)
        sums = (np.bincount(cells, mass * each, BINS * rows.count) for each in terms)
        return *(each.reshape(BINS, -1) for each in sums), unfit

    def finish(self, parts: Partial, total: Array) -> Fit:
        gaps, variances = (part.sum(axis=0) / total.sum(axis=0) for part in parts[:2])
        unfit = np.asarray(parts[2].any(axis=0))
        value = np.where(unfit, np.nan, np.abs(gaps).sum(axis=0))
        return Fit(value, (gaps, variances), unfit.astype(np.int8))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        scores = rows.scores
        signs = np.sign(fit.state[0]).ravel().take(_cells(rows, scores))
        own = signs * (rows.positive - scores) - rows.spread(fit.value)
        return np.asarray(own / rows.spread(rows.total.sum(axis=0)))

    def support(self, fit: Fit, sample: Sample) -> Support:
        """Noise adds to every bin's gap, so the truth may be lower by the gaps that it explains."""
        gaps, errors = np.abs(fit.state[0]), np.sqrt(fit.state[1] / sample.rows[ALL_ROWS])
        below = np.where(gaps < NOISY * errors, gaps, 0).sum(axis=0)
        return sample.of(ALL_ROWS)._replace(below=below)


register("ece", CalibrationError)
