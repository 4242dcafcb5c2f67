"""The area over a range of FPR or TPR, linear inside a tie (McClish 1989)."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_share
from fastroc.figures.area import auc
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary
from fastroc.summary.sums import Part, part_sum, whole_sum


def checked_range(fpr: Any, tpr: Any) -> tuple[str, float, float]:
    """Which rate is limited, and from where to where."""
    if (fpr is None) == (tpr is None):
        raise InputError(
            "give one range: ", Option("fpr", (0, 0.1)), " or ", Option("tpr", (0.9, 1))
        )
    name, given = ("fpr", fpr) if tpr is None else ("tpr", tpr)
    if np.shape(given) != (2,) or require_share(name, given[0]) >= require_share(name, given[1]):
        raise InputError(Option(name, given), " must be two rates, the lower first")
    return name, float(given[0]), float(given[1])


def standardized(area: Any, rate: str, low: float, high: float) -> Any:
    """Rescale so that chance gives 0.5 and a perfect score 1."""
    middle = (low + high) / 2
    chance = middle if rate == "fpr" else 1 - middle
    return 0.5 * (1 + (area / (high - low) - chance) / (1 - chance))


def partial_auc(summary: Summary, rate: str, low: float, high: float, standardize: bool) -> float:
    summary.require_exact("a partial AUC")
    summary.require_classes()
    if (low, high) == (0, 1):
        return auc(summary)
    side = int(rate == "fpr")
    first, last = (
        summary.block_reaching(1 - side, side, end * summary.total[side]) for end in (low, high)
    )
    question = functools.partial(_strip, side, low, high)
    total = whole_sum(summary.map(question, range(first, last + 1)))
    area = total / float(np.prod([mass * unit_of(mass) for mass in summary.total]))
    area = min(area, high - low)
    return float(standardized(area, rate, low, high)) if standardize else area


def _strip(side: int, low: float, high: float, span: Span) -> Part:
    """Integrate tp over fp (side 1) or tn over tp (side 0)."""
    along, across = (span.neg, span.pos) if side else (span.pos, span.neg)
    ends = span.fp if side else span.tp
    starts = np.append(span.above[side], ends[:-1])
    low, high = low * span.total[side], high * span.total[side]
    at = np.flatnonzero((along > 0) & (ends >= low) & (starts <= high))
    along, across, starts, ends = along[at], across[at], starts[at], ends[at]
    # A whole step keeps its own width: a difference of running totals would lose digits.
    whole = (starts >= low) & (ends <= high)
    width = np.where(whole, along, np.minimum(ends, high) - np.maximum(starts, low))
    middle = np.minimum((np.maximum(low - starts, 0) + width / 2) / along, 1)
    if side:
        height = np.append(span.above.pos, span.tp[:-1])[at] + across * middle
    else:
        height = span.tn[at] + across * (1 - middle)
    return part_sum(width * unit_of(span.total[side]) * (height * unit_of(span.total[1 - side])))
