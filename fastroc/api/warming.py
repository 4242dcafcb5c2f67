"""Compile ahead of time, as when building an image."""

from __future__ import annotations

import itertools
from pathlib import Path

import numpy as np

from fastroc.api.accumulating import Accumulator
from fastroc.api.auc import roc_auc
from fastroc.api.comparing import compare
from fastroc.api.evaluating import evaluate
from fastroc.api.functions import confusion, roc
from fastroc.api.groups import auc_by_group
from fastroc.api.keyed import summaries
from fastroc.core.choices import WeightKind
from fastroc.core.errors import InputError
from fastroc.core.types import Array
from fastroc.kernels.runtime import cache, uncompiled

SMALL_INPUT, LARGE_INPUT = 1000, 400_000  # enough to take the ways of large inputs, and to spill
# A partial AUC changes how the rows are ranked.
FIGURES = [["auc", "average_precision", "ks", "log_loss", "recall@fpr=0.1"], ["auc@fpr=0.1"]]


def warm_up() -> Path:
    """Compile the kernels of the usual calls now, and return the folder that keeps them.

    That covers float64 and float32 scores, with and without weights, and takes a minute or two
    the first time. Later processes load from the folder, even if it is then read-only.

    Returns
    -------
    pathlib.Path
        The cache folder. `NUMBA_CACHE_DIR` chooses where it is.

    Raises
    ------
    InputError
        If no cache folder can be written to.

    Examples
    --------
    >>> folder = fastroc.warm_up()  # doctest: +SKIP
    """
    if (folder := cache.writable_folder()) is None:
        raise InputError("there is no folder to keep kernels in: name one in NUMBA_CACHE_DIR")
    uncompiled.end()
    random = np.random.default_rng(0)
    for rows in (SMALL_INPUT, LARGE_INPUT):
        positive, uniform = random.random(rows) < 0.3, random.random(rows)
        for scores in (uniform, uniform.astype(np.float32), uniform.round(2)):
            for label_type in ("bool", "int8", "int32", "int64", "float32", "float64"):
                labels = positive.astype(label_type)
                roc_auc(labels, scores), roc(labels, scores)
                _in_batches(labels, scores, None)
            roc_auc(np.arange(rows) % 100 == 0, scores)  # a rare class
            for weights in (None, uniform):
                _usual_calls(positive, scores, weights)
        for text in ("U", "O"):
            roc_auc(np.where(positive, "yes", "no").astype(text), uniform, pos_label="yes")
    compare(np.arange(rows) % 4 > 0, {"a": uniform, "b": 1 - uniform})  # mostly positives
    # Many text keys, each too small to be dealt on its own.
    auc_by_group(positive, uniform, np.char.add("user", (np.arange(rows) // 9).astype("U")))
    return folder


def _usual_calls(labels: Array, scores: Array, weights: Array | None) -> None:
    kind: WeightKind | None = None if weights is None else "sampling"
    keys = np.arange(len(labels)) % 50
    for memory in (None, "8MiB"):
        roc_auc(labels, scores, sample_weight=weights, memory=memory)
        summary = roc(labels, scores, sample_weight=weights, weight_kind=kind, memory=memory)
        summary.overview(), summary.curve(100), summary.best_threshold(), summary.gains()
        summary.log_loss(), summary.brier(), summary.auc(0.1), summary.convex_hull()
    roc(labels, scores, sample_weight=weights).curve()
    roc(labels, scores, sample_weight=weights, approximate=True).auc()
    roc_auc(labels, scores, sample_weight=weights, max_fpr=0.1)
    confusion(labels, scores, 0.5, sample_weight=weights)
    auc_by_group(labels, scores, keys, sample_weight=weights)
    roc(labels, scores, sample_weight=weights, weight_kind=kind).average_precision_interval()
    models, names = {"a": scores, "b": 1 - scores}, np.array(["x", "y"])[keys % 2]
    for cluster, figures in itertools.product((None, np.arange(len(labels)) // 4), FIGURES):
        evaluate(
            labels,
            models,
            figures=figures,
            each={"number": keys, "name": names},
            cluster=cluster,
            sample_weight=weights,
            weight_kind=kind,
        )
    for approximate in (False, True):
        by, weighted = {"day": keys, "name": names}, {"sample_weight": weights, "weight_kind": kind}
        kept = summaries(labels, scores, by=by, approximate=approximate, **weighted)  # type: ignore[arg-type]
        kept.monitor("day", 7, each="name", figures=FIGURES[0])
    _in_batches(labels, scores, weights)


def _in_batches(labels: Array, scores: Array, weights: Array | None) -> None:
    accumulator = Accumulator()
    for batch in (slice(20), slice(20, 22), slice(22, 24)):
        weight = None if weights is None else weights[batch]
        accumulator.update(labels[batch], scores[batch], sample_weight=weight)
