"""The best value that any threshold gives: of F1, and of the detection cost."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.options import require_share
from fastroc.core.types import Array
from fastroc.figures.figure import Better, Caveats, Fit, Partial, chosen, register
from fastroc.figures.support import NEGATIVES, POSITIVES, Sample, Support
from fastroc.figures.thresholds.cuts import Cut
from fastroc.figures.thresholds.measure_at import REMARKS, Measure, State
from fastroc.inputs.scale import LEAST_KEY
from fastroc.summary.segments import Segments


@dataclass(frozen=True)
class Best(Measure):
    """A small move of the best threshold changes nothing, so the influences are those at it."""

    needs_every_score = False
    caveats = Caveats(REMARKS)

    def merit(self, tp: Array, fp: Array, pos: Array, neg: Array) -> Array:
        """Highest at the best threshold."""
        return np.asarray(2 * tp / (tp + fp + pos))

    def partial(self, block: Segments) -> Partial:
        merits = self.merit(block.tp, block.fp, *map(block.spread, block.total))
        best = block.largest(merits)
        merit, key = block.at(merits, best, -np.inf), block.at(block.keys, best, LEAST_KEY)
        return merit, key, block.cells(best + 1)

    def finish(self, parts: Partial, total: Array) -> Fit:
        merit, key, cells = chosen(parts, parts[0].argmax(axis=0))
        nothing = np.concatenate([0 * total, total[::-1]])
        flags_any = merit > self.merit(nothing[0], nothing[1], *total)
        return self.fitted(Cut(key, np.where(flags_any, cells, nothing)), np.nan)

    def support(self, fit: Fit, sample: Sample) -> Support:
        """The best of many noisy values is too good, by a share of its error that falls with the
        sixth root of the rows that decide it (Kim and Pollard 1990).
        """
        state: State = fit.state
        cells, found = state.cut.cells, super().support(fit, sample)
        weights = sample.row_weights[[POSITIVES, NEGATIVES, NEGATIVES, POSITIVES]]
        variances = state.gradient**2 * cells * weights
        # The rows that would give this variance if they all were as telling as those that do.
        rows = variances.sum(axis=0) ** 2 / (variances * state.gradient**2 * weights**2).sum(axis=0)
        bias = np.nan_to_num(np.sqrt(variances.sum(axis=0)) * rows ** (-1 / 6))
        return found._replace(bias=bias if self.better == "higher" else -bias)


@dataclass(frozen=True)
class LeastDetectionCost(Best):
    """minDCF with equal costs, over the cost of the better of flagging all rows and none."""

    prior: float

    caveats = Caveats(REMARKS, shares_doubt=True)

    @property
    def better(self) -> Better:
        return "lower"

    def merit(self, tp: Array, fp: Array, pos: Array, neg: Array) -> Array:
        cost = self.prior * ((pos - tp) / pos) + (1 - self.prior) * (fp / neg)
        return np.asarray(-cost / min(self.prior, 1 - self.prior))

    def value_of(self, cells: Array, threshold: Array | float) -> Array:
        tp, fp, tn, fn = cells
        return 0 - self.merit(tp, fp, tp + fn, fp + tn)

    def support(self, fit: Fit, sample: Sample) -> Support:
        """Under a small prior, one false alarm costs as much as many misses. The best threshold
        stops just short of one, so the truth may be worse by that much.
        """
        odds, (pos, neg) = (1 - self.prior) / self.prior, sample.rows[:2]
        rows = np.minimum(pos * min(1, odds), neg / max(1, odds))
        return super().support(fit, sample)._replace(rows=rows, above=1 / rows)


register("best_f1", lambda: Best("f1"))
register(
    "min_dcf@prior=X",
    lambda x: LeastDetectionCost("balanced_accuracy", require_share("prior", x, ends=False)),
)
