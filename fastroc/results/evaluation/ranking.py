"""Which model is ahead of which. Wins come from the paired tests, never from the ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.scoring import Sliced
from fastroc.inference.holm import Holm
from fastroc.results.evaluation.columns import numbers, table_of, texts_at
from fastroc.results.evaluation.tables import Plan


def merit(values: Array, better: str) -> Array:
    """Values turned so that higher is better. Those with no direction stay as they are."""
    if better == "nearer 1":
        return np.asarray(-np.abs(values - 1))
    return -values if better == "lower" else values


class Contest(NamedTuple):
    """The models' paired tests of one figure."""

    plan: Plan
    place: int  # of the figure among the findings
    better: str
    holm: Holm | None = None  # of the family that the slices' tests belong to

    def outcomes(self, found: Findings) -> Array:
        """For each slice and pair: 1 if its first model is surely better, -1 if its second is.

        It is 0 if neither is, and NaN if there is no test.
        """
        with np.errstate(all="ignore"):
            test = self.plan.contest(found, self.place) if self.plan.has_rows else None
            if self.holm is None or self.plan.level is None or test is None:
                return np.full((len(found.rows), len(self.plan.pairs)), np.nan)
            p_values = self.holm.adjusted(test.p_value())
        lead = np.sign(test.value) * (-1 if self.better in ("lower", "nearer 1") else 1)
        return np.where(np.isnan(p_values), np.nan, lead * (p_values < 1 - self.plan.level))

    def p_values(self, found: Findings) -> Array:
        """Those that are defined, before any adjustment."""
        with np.errstate(all="ignore"):
            test = self.plan.contest(found, self.place) if self.plan.has_rows else None
            p_values = np.zeros(0) if test is None else test.p_value().ravel()
        return np.asarray(p_values[p_values == p_values])

    def over(self, slicings: Sequence[Sliced]) -> Contest:
        """The same, with the tests in these slicings as its family."""
        if not self.plan.pairs or not slicings:
            return self
        pieces = [piece for sliced in slicings for piece in sliced.map(self.p_values)]
        return self._replace(holm=Holm(np.concatenate(pieces)))

    def wins_and_losses(self, found: Findings) -> Array:
        """A row of wins and a row of losses, with a place for each model."""
        outcomes, models = self.outcomes(found), len(self.plan.models)
        if np.isnan(outcomes).all():
            return np.full((2, models), np.nan)
        won, lost = (outcomes > 0).sum(axis=0), (outcomes < 0).sum(axis=0)
        sides = np.array(self.plan.pairs).T.ravel()
        counts = np.append(won, lost), np.append(lost, won)
        return np.array([np.bincount(sides, each, models) for each in counts])


def ranking(slicings: Sequence[Sliced], overall: Contest, within: Contest) -> pa.Table:
    from scipy.stats import rankdata

    plan, place, better, _ = overall
    (whole,) = slicings[0].pieces()
    values = whole.values[0, place]
    rank_sums, ranked = np.zeros(len(values)), 0
    slice_counts = np.full((2, len(values)), np.nan)
    for found in (piece for sliced in slicings[1:] or slicings for piece in sliced.pieces()):
        # Ranks are comparable only where every model that has the figure at all has it.
        merits = merit(found.values[:, place], better)[:, ~np.isnan(values)]
        merits = merits[~np.isnan(merits).any(axis=1)]
        rank_sums[~np.isnan(values)] += rankdata(-merits, axis=1).sum(axis=0)
        ranked += len(merits)
        if len(slicings) > 1:
            counts = within.wins_and_losses(found)
            slice_counts = np.where(
                np.isnan(slice_counts), counts, slice_counts + np.nan_to_num(counts)
            )
    mean_ranks = np.where(~np.isnan(values) & (ranked > 0), rank_sums / max(ranked, 1), np.nan)
    order = np.lexsort((mean_ranks, -merit(values, better)))
    counts = np.concatenate([overall.wins_and_losses(whole), slice_counts])
    titles = "wins", "losses", "slice_wins", "slice_losses"
    columns = {
        "model": texts_at(plan.models, order),
        "value": numbers(values[order]),
        "mean_rank": numbers(mean_ranks[order]),
        **{t: numbers(c[order]).cast(pa.int64()) for t, c in zip(titles, counts, strict=True)},
    }
    return table_of(columns)


BEST, NOT_WORSE = 2, 1


def marks(contest: Contest, found: Findings) -> Array:
    """For each slice and model: `BEST`, `NOT_WORSE` if its test against the best is open, or 0."""
    merits = merit(found.values[:, contest.place], contest.better)
    if contest.better == "neither" or merits.shape[1] < 2:
        return np.zeros(merits.shape, np.int64)
    best = merits == np.fmax.reduce(merits, axis=1, keepdims=True)
    level_with_best = np.zeros(merits.shape, bool)
    for (one, other), outcome in zip(contest.plan.pairs, contest.outcomes(found).T, strict=True):
        level_with_best[:, one] |= best[:, other] & (outcome == 0)
        level_with_best[:, other] |= best[:, one] & (outcome == 0)
    return np.where(best, BEST, level_with_best * NOT_WORSE)
