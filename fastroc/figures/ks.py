"""The Kolmogorov-Smirnov statistic: the largest gap between the TPR and the FPR."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import BACKWARD, Caveats, Fit, Partial, RowFigure, chosen, register
from fastroc.figures.support import POSITIVES, Sample, Support
from fastroc.figures.thresholds.cuts import rate_influences
from fastroc.kernels.runtime.jit import Out, kernel
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments

# Noise alone makes no gap wider than this many times `_noise`, 95 times in 100 (Smirnov 1939).
NOISE_LIMIT = 1.358
# By so many of its steps, a random walk's maximum falls short of a continuous one (Siegmund 1979).
OVERSHOOT = 0.583
FEW_WEIGHTED_ROWS = 100  # effective ones in the smaller class, for a note
_REMARKS = (
    "noise alone could make such a gap from one near 0, and the interval allows for that",
    BACKWARD,
    "few weighted rows: the interval is too narrow if the weights depend on the scores",
)


@dataclass(frozen=True)
class Ks(RowFigure):
    limits = 0.0, 1.0
    needs_every_score = False
    caveats = Caveats(_REMARKS, shares_doubt=True)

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
            block.at(block.pos, widest, 0) / block.total[0],
        )

    def finish(self, parts: Partial, total: Array) -> Fit:
        gap, key, rates, tie = chosen(parts, np.abs(parts[0]).argmax(axis=0))
        return Fit(
            np.minimum(1, np.abs(gap)), (np.sign(gap), key, rates, tie), np.where(gap < 0, 2, 0)
        )

    def support(self, fit: Fit, sample: Sample) -> Support:
        noise, positives = _noise(sample), sample.rows[POSITIVES]
        # With sampling weights, a large share at one score may be a heavy row, and no tie.
        tied = np.fmax(0, fit.state[3] - 1 / positives) * (positives == sample.mass[POSITIVES])
        is_noise, is_weighted = fit.value < NOISE_LIMIT * noise, sample.rows[:2] != sample.mass
        is_fragile = is_weighted.any(axis=0) & (sample.rows.min(axis=0) < FEW_WEIGHTED_ROWS)
        return sample.of_smaller_class()._replace(
            bias=_bias(fit.value, noise, tied),
            below=np.where(is_noise, fit.value, 0),
            remark=np.select([is_noise, is_fragile & (fit.remark == 0)], [1, 3]),
        )

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        sign, key, rates, _ = fit.state
        return rate_influences(rows, key, rates, np.stack([sign, -sign]))


register("ks", Ks)


def _noise(sample: Sample) -> Array:
    """It goes by rows even with clusters, since neighbouring scores are seldom of one cluster."""
    return np.asarray(np.sqrt((1 / sample.rows[:2]).sum(axis=0)))


def _bias(ks: Array, noise: Array, tied: Array) -> Array:
    """By how much the largest of many noisy gaps is too large, if the scores are binormal.

    Near its peak the gap is a parabola plus Brownian motion, and this is the mean excess of the
    maximum. `shift` is the distance between two standard normal classes that have this KS.
    `tied` is the share of the positives that tie with the one at the peak, and so lessen it.
    """
    inner = np.nan_to_num((1 + np.fmax(ks, noise)) / 2).clip(0.5, np.nextafter(1, 0))
    shift = 2 * np.asarray(np.frompyfunc(NormalDist().inv_cdf, 1, 1)(inner), np.float64)
    density = np.exp(-(shift**2) / 8) / np.sqrt(2 * np.pi)
    return np.asarray(
        noise * np.fmax(0, np.cbrt(noise * density / shift) - OVERSHOOT * np.sqrt(tied))
    )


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
