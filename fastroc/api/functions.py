"""From rows to an AUC, a confusion table or a `Roc`.

Columns are arrays, or names looked up in `data`. The shared keywords are in `docs/guide.md`.
"""

from __future__ import annotations

import dataclasses
import functools
from typing import Any, Unpack

from fastroc.core.options import Keywords, Options, checked_max_fpr
from fastroc.curves import counting
from fastroc.curves.confusion import Confusion
from fastroc.engine.choice import distributed_job
from fastroc.figures import area
from fastroc.inputs.memory import are_plain
from fastroc.inputs.scale import plain_threshold
from fastroc.inputs.source import Request, Source, named_scores
from fastroc.kernels.count.pairs import small_auc
from fastroc.results.roc import Roc
from fastroc.summary.build import building
from fastroc.summary.metadata import Metadata


def roc_auc(
    y_true: Any,
    y_score: Any,
    *,
    max_fpr: float | None = None,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> float:
    """The exact area under the ROC curve; with `max_fpr`, the standardised partial area."""
    if (
        max_fpr is data is sample_weight is None
        and not keywords
        and are_plain(y_true, y_score)
        and len(y_score) < building.SAMPLE_FROM
        # NaN means unusual input, which the way below accepts or explains.
        and (auc := small_auc(y_true, y_score)) == auc
    ):
        return auc
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    options = Options.of(keywords)
    if max_fpr is not None:
        max_fpr = checked_max_fpr(max_fpr)
    if max_fpr is not None or distributed_job(request, options):
        return _rocs(request, options)[0].auc(max_fpr)
    return area.auc_of_source(Source(request, options))


def confusion(
    y_true: Any,
    y_score: Any,
    threshold: Any,
    *,
    strict: bool = False,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> Confusion:
    """The table when `score >= threshold` is predicted positive (`>` if strict). One pass."""
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    options, threshold, strict = Options.of(keywords), plain_threshold(threshold), bool(strict)
    count = functools.partial(counting.count, threshold, strict, options.direction)
    source = distributed_job(request, options) or Source(request, options)
    counts = source.reduce(count, counting.Counts.merged, counting.NO_COUNTS)
    weighted = sample_weight is not None
    metadata = dataclasses.replace(Metadata.blank(options), labels=source.labels, weighted=weighted)
    return counting.confusion_of(counts, metadata, threshold, strict)


def roc(
    y_true: Any,
    y_score: Any,
    *,
    approximate: bool = False,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> Roc:
    """Summarise the rows, for any number of questions. `approximate` keeps it under 4 MiB."""
    request = Request(y_true, {"y_score": y_score}, sample_weight, data=data)
    return _rocs(request, Options.of(keywords), approximate)[0]


def rocs(
    y_true: Any,
    scores: Any,
    *,
    approximate: bool = False,
    data: Any = None,
    sample_weight: Any = None,
    **keywords: Unpack[Keywords],
) -> dict[str, Roc]:
    """A `Roc` for each of several scores, from one pass over the same rows.

    `scores` is `{name: column}`, a frame, a 2-D array, or a list of names in `data`.
    """
    named = named_scores(scores, data)
    request = Request(y_true, named, sample_weight, data=data)
    return dict(zip(named, _rocs(request, Options.of(keywords), approximate), strict=True))


def _rocs(request: Request, options: Options, approximate: bool = False) -> list[Roc]:
    if cluster := distributed_job(request, options):
        return list(map(Roc, cluster.summarise(bool(approximate))))
    return list(map(Roc, building.summarise(Source(request, options), bool(approximate))))
