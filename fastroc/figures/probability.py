"""Losses of scores that are probabilities."""

from __future__ import annotations

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.summary.block import Span
from fastroc.summary.summary import Summary
from fastroc.summary.sums import Part, part_sum, whole_sum


def require_probabilities(summary: Summary, figure: str, scale: float = 1) -> None:
    summary.require_mass()
    if summary.scale.direction != "higher":
        raise InputError(
            f"{figure} needs the probability of the positive class, which a score with ",
            Option("direction", "lower"),
            " is not: make the other label positive",
        )
    least, most = summary.score_range
    if least < 0 or most > scale:
        percentages = figure == "calibration" and least >= 0 and most <= 100
        hint: list[str | Option] = [": for percentages, give ", Option("scale", 100)]
        raise InputError(
            f"{figure} needs probabilities in [0, {scale:g}], "
            f"but the scores run from {least:g} to {most:g}",
            *(hint if percentages else []),
        )


def brier(summary: Summary) -> float:
    summary.require_exact("the Brier score")
    require_probabilities(summary, "the Brier score")
    return whole_sum(summary.parts(_squared_errors))


def _squared_errors(span: Span) -> Part:
    risk, rows = span.scores.astype(np.float64), sum(span.total)
    return part_sum(span.pos / rows * (1 - risk) ** 2 + span.neg / rows * risk**2)


def log_loss(summary: Summary) -> float:
    """Infinite if a row's own class was given probability 0: scores are never clipped."""
    summary.require_exact("the log loss")
    require_probabilities(summary, "the log loss")
    return whole_sum(summary.parts(_log_losses))


def _log_losses(span: Span) -> Part:
    risk, rows = span.scores.astype(np.float64), sum(span.total)
    with np.errstate(divide="ignore"):
        on_pos = np.log(np.where(span.pos > 0, risk, 1))
        on_neg = np.log1p(np.where(span.neg > 0, -risk, 0))
    return part_sum(-(span.pos / rows * on_pos + span.neg / rows * on_neg))
