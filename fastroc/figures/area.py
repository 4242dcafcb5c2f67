"""The area under the ROC curve: the share of positive-negative pairs in the right order."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from fastroc.inputs.source import Source
from fastroc.kernels.stats.sums import rank_moments, unit_of, weighted_ranks
from fastroc.summary.block import Mass, Span, running
from fastroc.summary.build import building, ranged
from fastroc.summary.build.tallied import has_few_scores
from fastroc.summary.metadata import Metadata
from fastroc.summary.store import RunStore
from fastroc.summary.summary import Summary, require_classes, require_finite
from fastroc.summary.sums import whole_sum

WEIGHTED_SLACK = 1e-12


def doubled_ranks(span: Span, side: int, power: int) -> tuple[int, int]:
    """For one class (0 is positive), sum twice the other class's rows above each of its rows.

    Returns that sum and, if `power` is 2, the sum of the squares; both are exact.
    """
    counts, others = (span.neg, span.pos) if side else (span.pos, span.neg)
    rows, other_rows = (span.through[s] - span.above[s] for s in (side, 1 - side))
    if rows * (2 * other_rows) ** power < 2**63:
        first, second = rank_moments(counts, others)
    else:
        first, second = rank_moments.function(counts.astype(object), others.astype(object))
    offset = 2 * span.above[1 - side]
    return first + rows * offset, second + 2 * offset * first + rows * offset**2


def pair_sums(span: Span) -> Any:
    """Twice the ordered pairs or, with weights, the shares in the right and the wrong order."""
    if not span.weighted:
        return doubled_ranks(span, 1, 1)[0]
    pos_unit, neg_unit = map(unit_of, span.total)
    return (
        weighted_ranks(span.neg, span.pos, span.above.pos, neg_unit, pos_unit),
        weighted_ranks(span.pos, span.neg, span.above.neg, pos_unit, neg_unit),
    )


def auc_of_pairs(twice_ordered: int, positives: int, negatives: int) -> float:
    return twice_ordered / (2 * positives * negatives)  # Python rounds this once


def auc(summary: Summary) -> float:
    """On a sketch, pairs in one bucket count half, which gives the middle of the bounds."""
    summary.require_classes()
    store = summary.store
    if isinstance(store, RunStore) and store.is_many_plain_runs and not summary.knows(pair_sums):
        return auc_of_pairs(store.twice_ordered_pairs, *summary.total)
    parts = summary.parts(pair_sums)
    if not summary.metadata.weighted:
        return auc_of_pairs(sum(parts), *summary.total)
    right, wrong = map(whole_sum, zip(*parts, strict=True))
    return right / (right + wrong)


def auc_of_source(source: Source) -> float:
    """The AUC alone, for which many rows in memory need no lasting summary."""
    sample, weighted = building.sample_of(source), source.titles.weights
    if sample is not None and ranged.fits(source, sample):
        if weighted:
            return _auc_of_ranges(*ranged.weighted_ranges(source, sample))
        if not has_few_scores(sample, source.rows or 0):
            pairs, total = ranged.ordered_pairs(source, sample)
            return auc_of_pairs(pairs, *total)
    return auc(building.summarise(source, sample=sample)[0])


def _auc_of_ranges(ranges: list[ranged.RangePairs], metadata: Metadata) -> float:
    pos, neg, *within = np.array(ranges, np.float64).T.copy()
    with np.errstate(over="ignore"):
        total = Mass(float(pos.sum()), float(neg.sum()))
    require_finite(total)
    require_classes(metadata, total)
    pos_unit, neg_unit = map(unit_of, total)
    rescale = np.array(
        [
            pos_unit / unit_of(r.pos) * (neg_unit / unit_of(r.neg)) / 2 if r.right + r.wrong else 0
            for r in ranges
        ]
    )
    pos, neg = pos * pos_unit, neg * neg_unit
    across = neg[1:] * running(pos)[:-1], pos[1:] * running(neg)[:-1]
    right, wrong = (math.fsum([*a, *w * rescale]) for a, w in zip(across, within, strict=True))
    return right / (right + wrong)


def gini(summary: Summary) -> float:
    summary.require_exact("the Gini coefficient")
    summary.require_classes()
    parts = summary.parts(pair_sums)
    if not summary.metadata.weighted:
        pairs: int = summary.total.pos * summary.total.neg
        return int(sum(parts) - pairs) / pairs
    right, wrong = map(whole_sum, zip(*parts, strict=True))
    return (right - wrong) / (right + wrong)


def auc_bounds(summary: Summary) -> tuple[float, float]:
    middle = auc(summary)
    if not summary.level:
        return middle, middle
    doubt = sum(summary.parts(_pairs_in_doubt))
    if summary.metadata.weighted:
        reach = doubt / 2 + WEIGHTED_SLACK
        return max(0.0, middle - reach), min(1.0, middle + reach)
    pairs = sum(summary.parts(pair_sums))
    return auc_of_pairs(pairs - doubt, *summary.total), auc_of_pairs(pairs + doubt, *summary.total)


def _pairs_in_doubt(span: Span) -> Any:
    """The pairs in buckets of several scores: a count or, with weights, a share."""
    wide: Any = span.block.firsts != span.keys
    if span.weighted:
        return float((span.pos * wide / span.total.pos * (span.neg / span.total.neg)).sum())
    kind = object if span.total.pos * span.total.neg >= 2**63 else span.pos.dtype
    return int((span.pos * wide).astype(kind, copy=False) @ span.neg.astype(kind, copy=False))
