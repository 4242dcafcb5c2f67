"""The Kolmogorov-Smirnov statistic: the largest gap between the TPR and the FPR."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit, Partial, chosen, register
from fastroc.figures.thresholds.cuts import rate_influences
from fastroc.summary.segments import Segments

# The largest of many noisy gaps is too large, by about this times noise ** (4/3) / ks ** (1/3),
# where noise ** 2 is 1/P + 1/N. See benchmarks/simulate_coverage.py.
BIAS = 0.36
# Noise alone moves no gap further than this many times `noise`, 95 times in 100 (Smirnov 1939).
NOISE_LIMIT = 1.358


@dataclass(frozen=True)
class Ks(Figure):
    @property
    def remarks(self) -> tuple[str, ...]:
        return ("near 0, so the interval allows for noise alone making the largest gap",)

    def partial(self, block: Segments) -> Partial:
        pos, neg = block.total
        if block.weighted or float(pos.max()) * float(neg.max()) >= 2**63:
            gaps, whole = block.tp / block.spread(pos) - block.fp / block.spread(neg), np.ones(1)
        else:
            gaps, whole = block.tp * block.spread(neg) - block.fp * block.spread(pos), pos * neg
        widest = block.largest(np.abs(gaps))
        gap = block.at(gaps, widest, 0)
        if block.count == 1 and gap.dtype.kind == "i":  # Python divides large integers exactly
            gap, whole = gap.astype(object), np.maximum(whole, 1).astype(object)
        rates = np.stack([block.at(block.tp, widest, 0), block.at(block.fp, widest, 0)])
        noise = np.sqrt((1 / block.rows).sum(axis=0))
        return (
            (gap / whole).astype(np.float64),
            block.at(block.keys, widest, 0),
            rates / block.total,
            noise,
        )

    def finish(self, parts: Partial, total: Array) -> Fit:
        gap, key, rates, noise = chosen(parts, np.abs(parts[0]).argmax(axis=0))
        value = np.abs(gap)
        bias = BIAS * noise * np.cbrt(noise / np.maximum(value, noise))
        near_0 = value < 1.5 * NOISE_LIMIT * noise
        allowance = np.stack(
            [np.where(near_0, np.maximum(bias, NOISE_LIMIT * noise / 2), bias), -bias * ~near_0]
        )
        return Fit(value, (np.sign(gap), key, rates), near_0.astype(np.int8), allowance=allowance)

    def influence(self, block: Segments, fit: Fit) -> tuple[Array, Array]:
        sign, key, rates = fit.state
        return rate_influences(
            block, block.keys <= block.spread(key), rates, np.stack([sign, -sign])
        )


register("ks", Ks)
