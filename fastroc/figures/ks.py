"""The Kolmogorov-Smirnov statistic: the largest gap between the TPR and the FPR."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Fit, Partial, RowFigure, Sample, chosen, register, sure_share
from fastroc.figures.thresholds.cuts import rate_influences
from fastroc.kernels.runtime.jit import Out, kernel
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments

# The largest of many noisy gaps is too large, by about this times noise ** (4/3) / ks ** (1/3),
# where noise ** 2 is 1/P + 1/N. See benchmarks/simulate_coverage.py.
BIAS = 0.36
# Noise alone moves no gap further than this many times `noise`, 95 times in 100 (Smirnov 1939).
NOISE_LIMIT = 1.358
MOST_TOSSES = 10  # for each cluster, since a few clusters may agree by chance


@dataclass(frozen=True)
class Ks(RowFigure):
    limits = 0.0, 1.0
    needs_every_score = False
    remarks = (
        "noise alone could make such a gap from one near 0, and the interval allows for that",
    )
    allowance_is_bias = True

    def partial(self, block: Segments) -> Partial:
        pos, neg = block.total
        if block.weighted or float(pos.max()) * float(neg.max()) >= 2**63:
            gaps = block.tp / block.spread(pos) - block.fp / block.spread(neg)
            widest = block.largest(np.abs(gaps))
            gap, whole = block.at(gaps, widest, 0), np.ones(1)
            rates = np.stack([block.at(block.tp, widest, 0), block.at(block.fp, widest, 0)])
        else:
            found = np.zeros((3, block.count), np.int64)
            _find_widest(block.pos, block.neg, block.starts, block.above, block.total, found)
            widest, rates = found[0], found[1:]
            gap, whole = rates[0] * neg - rates[1] * pos, pos * neg
            if block.count == 1:  # Python divides large integers exactly
                gap, whole = gap.astype(object), np.maximum(whole, 1).astype(object)
        return (
            (gap / whole).astype(np.float64),
            block.at(block.keys, widest, 0),
            rates / block.total,
        )

    def finish(self, parts: Partial, total: Array) -> Fit:
        gap, key, rates = chosen(parts, np.abs(parts[0]).argmax(axis=0))
        return Fit(np.minimum(1, np.abs(gap)), (np.sign(gap), key, rates))

    def with_allowance(self, fit: Fit, sample: Sample) -> Fit:
        # Clusters count as the rows that would vary as much, but weights for no more than they are.
        most = sample.units * (1 if sample.weighted else MOST_TOSSES)
        sizes = np.minimum(most, sample.tosses(fit.state[2], 1))
        noise = np.sqrt((1 / sizes).sum(axis=0))
        bias = BIAS * noise * np.cbrt(noise / np.maximum(fit.value, noise))
        near_0, rows = fit.value < 1.5 * NOISE_LIMIT * noise, sizes.min(axis=0)
        down = np.where(near_0, np.maximum(bias, NOISE_LIMIT * noise / 2), bias)
        # A gap moves by whole rows, and a small weighted sample may have missed a heavy one.
        down += (0.5 + 2 * sample.weighted / (1 + (rows / 50) ** 4)) / rows
        up = -bias * ~near_0 * sure_share(rows)
        return fit._replace(remark=near_0.astype(np.int8), allowance=np.stack([down, up]))

    def share_of_error(self, units: Array) -> Array:
        """The largest of many gaps varies less than the gap at any one threshold does."""
        return np.asarray(1 - 0.2 * sure_share(units) / np.cbrt(units))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        sign, key, rates = fit.state
        return rate_influences(rows, key, rates, np.stack([sign, -sign]))


register("ks", Ks)


@kernel
def _find_widest(
    pos: Array, neg: Array, starts: Array, above: Array, total: Array, out: Out
) -> None:
    """For each segment of whole rows: its first entry with the widest gap, and tp and fp there."""
    for s in range(len(starts) - 1):
        tp, fp, positives, negatives = above[0, s], above[1, s], total[0, s], total[1, s]
        best, widest = starts[s], -1
        for i in range(starts[s], starts[s + 1]):
            tp += pos[np.uint64(i)]
            fp += neg[np.uint64(i)]
            gap = abs(tp * negatives - fp * positives)
            # Chosen without a branch, since the widest so far changes at random.
            wider = -np.int64(gap > widest)
            best += (i - best) & wider
            widest = max(widest, gap)
        out[0, s] = best
        if best < starts[s + 1]:
            out[1, s] = above[0, s] + pos[starts[s] : best + 1].sum()
            out[2, s] = above[1, s] + neg[starts[s] : best + 1].sum()
