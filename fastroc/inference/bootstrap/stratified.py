"""The stratified bootstrap of a summary.

The curve streams past in pieces of a fixed size, and each resample keeps only its running totals.
Resamples form fixed groups with a generator each. So neither the threads nor the ends of the
summary's blocks change a result.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice, require_count, require_share
from fastroc.core.types import Array
from fastroc.execution import costs
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_shares, thread_count
from fastroc.inference.bootstrap.draws import Multipliers, Urn, rows_to_draw
from fastroc.inference.bootstrap.walks import ROUNDING, Figure, cell_starts
from fastroc.inference.delong import class_rows
from fastroc.inference.intervals import implied_error
from fastroc.kernels.stats.sums import unit_of
from fastroc.summary.summary import Summary

PIECE_CELLS = 4096
GROUP = 16  # resamples
LEAST_RESAMPLES, USUAL_RESAMPLES, MOST_RESAMPLES = 20, 2000, 1_000_000


class Resampling(NamedTuple):
    level: float
    resamples: int
    seed: int

    @classmethod
    def of(cls, level: float, resamples: int, seed: int) -> Resampling:
        level = require_share("level", level, ends=False)
        require_count("resamples", resamples, LEAST_RESAMPLES, MOST_RESAMPLES)
        require_count("seed", seed, 0)
        return cls(level, int(resamples), int(seed))

    @classmethod
    def if_asked(
        cls, method: str | None, level: float, resamples: int | None, seed: int | None
    ) -> Resampling | None:
        """None for the quick method. Resamples or a seed ask for the bootstrap too."""
        if method is not None:
            require_choice("method", method, ("influence", "bootstrap"))
        given = resamples is not None or seed is not None
        if method == "influence" and given:
            raise InputError("resamples and a seed are for ", Option("method", "bootstrap"))
        if method == "bootstrap" or given:
            return cls.of(
                level,
                USUAL_RESAMPLES if resamples is None else resamples,
                0 if seed is None else seed,
            )
        return None

    def groups(self, size: int) -> list[slice]:
        return [slice(s, min(s + size, self.resamples)) for s in range(0, self.resamples, size)]

    def generator(self, group: slice) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=[group.start]))


class Bounds(NamedTuple):
    """An entry for each of a figure's values."""

    low: Array
    high: Array
    std_error: Array


def _pieces(summary: Summary, figure: Figure, squares: bool) -> Iterator[Array]:
    """Rows of positive and negative masses, and of their squares if wanted."""
    held = np.zeros((4 if squares else 2, 0))
    for block in summary.blocks():
        columns: Any = block[1 : 1 + len(held)]
        held = np.concatenate([held, np.stack(columns)], axis=1)
        starts = np.flatnonzero(cell_starts(figure, held[0] > 0, held[1] > 0))
        held = np.add.reduceat(held, starts, axis=1)
        while held.shape[1] > PIECE_CELLS:  # the last cell may go on in the next block
            yield np.ascontiguousarray(held[:, :PIECE_CELLS])
            held = held[:, PIECE_CELLS:]
    yield np.ascontiguousarray(held)


def observed(summary: Summary, figure: Figure) -> Array:
    """The figure's values on the rows as they are."""
    out, totals = figure.start(1), np.array(summary.total, float)[:, None]
    before = np.zeros((2, 1))
    for piece in _pieces(summary, figure, False):
        figure.add(list(piece[:, None]), before, totals, out)
        before += piece.sum(axis=1, keepdims=True)
    return np.asarray(figure.finish(out)[0])


class _Group:
    """Some resamples, on their way down the curve."""

    def __init__(self, plan: Resampling, rows: slice, out: Array, totals: Array) -> None:
        self.restart = functools.partial(plan.generator, rows)
        self.random, self.out = self.restart(), out[rows]
        self.before = np.zeros((2, len(self.out)))
        self.totals = self.before + totals[:, None]
        self.undrawn = self.totals.astype(np.int64)

    def draw(self, source: Urn | Multipliers, side: int, rest: float) -> Array:
        """`rest` is the class's mass from this piece on."""
        if isinstance(source, Multipliers):
            return source.draw(self.random, len(self.out))
        chance = source.mass / max(rest, source.mass) if source.mass else 0.0
        draws = self.random.binomial(self.undrawn[side], chance)
        self.undrawn[side] -= draws
        return source.draw(self.random, draws)


def _advance(
    figure: Figure | None, sources: list[Any], rest: Array, groups: Sequence[_Group]
) -> None:
    for group in groups:
        masses = [group.draw(sources[side], side, rest[side]) for side in (0, 1)]
        if figure is not None:
            figure.add(masses, group.before, group.totals, group.out)
        group.before += [mass.sum(axis=1) for mass in masses]


def resampled(summary: Summary, weight_kind: str | None, figure: Figure, plan: Resampling) -> Array:
    """The figure's values, a row for each resample."""
    sampling, budget = weight_kind == "sampling", summary.budget
    size = plan.resamples * (3 * figure.start(1).nbytes + costs.RESAMPLE_GROUP // GROUP)
    budget.require(size, "the bootstrap", ", or lower ", Option("resamples"))
    out = figure.start(plan.resamples)
    totals = np.array([0.0 if sampling else rows_to_draw(mass) for mass in summary.total], float)
    groups = [_Group(plan, rows, out, totals) for rows in plan.groups(GROUP)]
    most_threads = max(1, budget.share // (32 * GROUP * PIECE_CELLS))
    unit = unit_of(max(summary.total))  # keeps products of weights in range

    def walk(followed: Figure | None) -> None:
        rest = np.array(summary.total, float)
        with progress_bar(summary.options.progress is True, "Resampling") as show:
            for piece in _pieces(summary, figure, sampling):
                sources = [
                    Multipliers(piece[side], piece[2 + side], unit)
                    if sampling
                    else Urn(piece[side])
                    for side in (0, 1)
                ]
                threads = thread_count(summary.options.threads, piece.size * plan.resamples // 8)
                advance = functools.partial(_advance, followed, sources, rest)
                in_shares(advance, groups, min(threads, most_threads))
                rest -= piece[:2].sum(axis=1)
                show(round(1000 * (1 - rest.sum() / sum(summary.total))), 1000)

    if sampling:  # rates need the totals, which are known only once all is drawn
        walk(None)
        for group in groups:
            group.random, group.totals, group.before = group.restart(), group.before, group.totals
    walk(figure)
    return figure.finish(out)


def _unseen_share(rows: float, level: float) -> float:
    """The largest share of a class that a sample of this size may have missed altogether."""
    return -math.expm1(math.log((1 - level) / 2) / rows)


def bounds(
    summary: Summary, weight_kind: str | None, figure: Figure, plan: Resampling, values: Array
) -> Bounds:
    """Percentile intervals, widened where the sample holds too little to resample."""
    sizes, tail = class_rows(summary, weight_kind), (1 - plan.level) / 2
    if plan.resamples * tail < 1 - 1e-9:
        raise InputError(
            Option("resamples", plan.resamples),
            f" is too few to find the ends of a {plan.level * 100:g}% interval: use at least "
            f"{np.ceil(1 / tail - 1e-6):.0f}",
        )
    draws = resampled(summary, weight_kind, figure, plan)
    low, high = np.quantile(draws, [tail, 1 - tail], axis=0)
    limits = figure.limits()
    slack = 100 * ROUNDING * abs(limits[1] - limits[0])
    flat = high - low < slack
    starved = flat | (low < min(limits) + slack) | (high > max(limits) - slack)
    starved |= weight_kind == "sampling"  # multipliers never drop a row, so they show no such sign
    reaches = figure.reach(*(_unseen_share(size, plan.level) for size in sizes))
    ends = [
        values + np.where(starved | (reach == 1), reach, 0) * (limit - values)
        for reach, limit in zip(reaches, limits, strict=True)
    ]
    low, high = np.minimum.reduce([low, *ends]), np.maximum.reduce([high, *ends])
    implied = implied_error(values, low, high, plan.level)
    return Bounds(low, high, np.where(flat, implied, draws.std(axis=0, ddof=1)))
