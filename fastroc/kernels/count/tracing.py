"""The points of a ROC curve, from counts of rows and the keys of float scores."""

from __future__ import annotations

import numpy as np

from fastroc.kernels.runtime.jit import Array, Out, kernel
from fastroc.kernels.runtime.primitives import float_of_key


@kernel
def trace_roc(
    keys: Array,
    pos: Array,
    neg: Array,
    flip: int,
    tp: int,
    fp: int,
    positives: int,
    negatives: int,
    scores: Out,
    fpr: Out,
    tpr: Out,
) -> None:
    """A point for each entry, from `tp` and `fp` on. Outputs with a spare place get the origin."""
    first = len(scores) - len(keys)
    if first:
        scores[0], fpr[0], tpr[0] = np.inf if flip else -np.inf, 0.0, 0.0
    scores, fpr, tpr = scores[first:], fpr[first:], tpr[first:]
    for i in range(len(keys)):
        tp, fp = tp + pos[i], fp + neg[i]
        fpr[i], tpr[i] = fp, tp
    for i in range(len(keys)):  # apart, so that it vectorises
        scores[i] = float_of_key(keys[i] ^ flip)
        fpr[i] /= negatives
        tpr[i] /= positives
