"""Figures read from one place on the curve: KS, the break-even point, the equal error rate."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Mass, Span
from fastroc.summary.summary import Summary


class Crossing(NamedTuple):
    """The value that two rates share, and the first threshold at or past which they meet."""

    value: float
    threshold: Any


def widest_gap(span: Span) -> float:
    pos, neg = span.total
    if span.weighted or pos * neg >= 2**63:
        return float(np.abs(span.tp / pos - span.fp / neg).max())
    gaps = span.tp * neg - span.fp * pos
    return int(max(gaps.max(), -gaps.min())) / int(pos * neg)


def ks(summary: Summary) -> float:
    """The largest distance between the classes' distribution functions."""
    summary.require_exact("KS")
    summary.require_classes()
    return max(summary.parts(widest_gap))


def break_even(summary: Summary) -> Crossing:
    """Precision equals recall where as many rows are flagged as are positive."""
    summary.require_classes()
    tp, _, threshold = _crossing(summary, "the break-even point", 1, 1, summary.total.pos)
    return Crossing(tp / summary.total.pos, threshold)


def equal_error_rate(summary: Summary) -> Crossing:
    summary.require_classes()
    pos, neg = (mass * unit_of(sum(summary.total)) for mass in summary.total)
    amount = neg * summary.total.pos
    _, fp, threshold = _crossing(summary, "the equal error rate", neg, pos, amount)
    return Crossing(fp / summary.total.neg, threshold)


def _crossing(summary: Summary, figure: str, pos: float, neg: float, amount: float) -> Any:
    """The tp, fp and threshold at which `pos * tp + neg * fp` is `amount`, linear in a tie."""
    summary.require_exact(figure)
    question = functools.partial(_cross, Mass(pos, neg), amount)
    (found,) = summary.map(question, [summary.block_reaching(pos, neg, amount)])
    return found


def _cross(factor: Mass, amount: float, span: Span) -> tuple[float, float, Any]:
    reached = factor.pos * span.tp + factor.neg * span.fp
    row = min(int(reached.searchsorted(amount)), len(reached) - 1)
    tp, fp = (span.tp.item(row - 1), span.fp.item(row - 1)) if row else span.above
    pos, neg = span.pos.item(row), span.neg.item(row)
    share = (amount - factor.pos * tp - factor.neg * fp) / (factor.pos * pos + factor.neg * neg)
    return tp + share * pos, fp + share * neg, span.scale.score(span.keys[row])
