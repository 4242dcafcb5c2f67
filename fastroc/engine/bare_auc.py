"""The AUC alone, for which many rows in memory need no lasting summary."""

from __future__ import annotations

import math

import numpy as np

from fastroc.figures.area import auc, auc_of_pairs
from fastroc.figures.partial_area import partial_auc
from fastroc.inputs.source import Source
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.block import Mass, running
from fastroc.summary.builders import building, ranged, rare_class
from fastroc.summary.builders.tallied import has_few_scores
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import Summary, require_classes, require_finite


def auc_of_source(source: Source, max_fpr: float | None = None) -> float:
    sample, weighted = building.sample_of(source), source.titles.weights
    whole = max_fpr in (None, 1)
    if sample is not None and ranged.fits(source, sample, sorting=not whole):
        if weighted and max_fpr is None:
            return _auc_of_ranges(*ranged.weighted_ranges(source, sample))
        if not (weighted or has_few_scores(sample, source.rows or 0, source.threads)):
            if max_fpr is not None and not whole:
                return auc_up_to(ranged.summary_up_to(source, sample, max_fpr), max_fpr)
            rare = rare_class.rare_class(source, sample)
            found = None if rare is None else rare_class.ordered_pairs(source, rare)
            pairs, total = found or ranged.ordered_pairs(source, sample)
            if source.options.direction == "lower":
                pairs = 2 * total.pos * total.neg - pairs
            return auc_of_pairs(pairs, *total)
    return auc_up_to(building.summarise(source, sample=sample)[0], max_fpr)


def auc_up_to(summary: Summary, max_fpr: float | None) -> float:
    return auc(summary) if max_fpr is None else partial_auc(summary, "fpr", 0.0, max_fpr, True)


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
