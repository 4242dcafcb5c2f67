"""A rate where the curve crosses a straight line, such as the equal error rate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import (
    Better,
    Fit,
    Partial,
    RowFigure,
    chosen,
    fit_of,
    register,
    units_of,
)
from fastroc.figures.support import Sample, Support
from fastroc.figures.thresholds.cuts import beyond_last_row, rate_influences, window
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Segments
from fastroc.summary.summary import Summary


class _State(NamedTuple):
    key: Array
    share: Array  # of the tie at `key` that lies before the line
    rates: Array  # the TPR and the FPR
    factors: Array  # how much the figure moves with each, as the threshold follows the line


@dataclass(frozen=True)
class AtCrossing(RowFigure):
    """The TPR or the FPR at which `pos * tp + neg * fp` is some amount, linear inside a tie."""

    limits = 0.0, 1.0
    needs_every_score = False

    @property
    def side(self) -> int:
        """0 for the TPR, and 1 for the FPR."""
        raise NotImplementedError

    def line(self, total: Array) -> tuple[Array, Array]:
        """The factors `pos` and `neg` as two rows, and the amount."""
        raise NotImplementedError

    def _amounts(self, block: Segments) -> tuple[Array, Array, list[Array]]:
        """The factors; the amount that each entry reaches; and the line's, with two beside it."""
        factors, amount = self.line(block.total)
        reached = block.spread(factors[0]) * block.tp + block.spread(factors[1]) * block.fp
        # The curve's slope is taken over as much of it as sampling may move the crossing.
        span = factors * block.total
        rows = span.sum(axis=0) ** 2 / (span**2 / block.rows).sum(axis=0)
        ends = window(amount / span.sum(axis=0), rows)
        return factors, reached, [amount, *(end * span.sum(axis=0) for end in ends)]

    def close_up(self, block: Segments) -> tuple[Array, Array]:
        _, reached, amounts = self._amounts(block)
        entries = block.search(reached, np.stack(amounts))
        return entries.min(axis=0), entries.max(axis=0)

    def partial(self, block: Segments) -> Partial:
        factors, reached, amounts = self._amounts(block)
        return [part for each in amounts for part in _crossing(block, reached, factors, each)]

    def finish(self, parts: Partial, total: Array) -> Fit:
        (key, share, masses), (*_, low), (*_, high) = (_first(parts[i : i + 4]) for i in (0, 4, 8))
        line, rise, rates = self.line(total)[0] * total, (high - low) / total, masses / total
        moved = (line * rise).sum(axis=0)
        factors = np.eye(2)[:, self.side, None] - np.where(
            moved > 0, line * rise[self.side] / moved, 0
        )
        return Fit(rates[self.side], _State(key, share, rates, factors))

    def row_influence(self, rows: ScoredRows, fit: Fit) -> Array:
        key, share, rates, factors = fit.state
        return rate_influences(rows, key, rates, factors, share)


def _crossing(block: Segments, reached: Array, factors: Array, amount: Array) -> Partial:
    first, last = block.starts[:-1], block.starts[1:] - 1
    reaching = block.search(reached, amount)
    entry = np.minimum(reaching, last)
    before = block.cells(entry)[:2]
    tie = np.stack([block.at(block.pos, entry, 0), block.at(block.neg, entry, 0)])
    share = (amount - factors[0] * before[0] - factors[1] * before[1]) / (
        factors[0] * tie[0] + factors[1] * tie[1]
    )
    share = np.where(np.isfinite(share), share, 0)
    # The first block that gets there counts; failing that, for a rounding error, the last.
    rank = np.where(reaching <= last, -1, np.where(last < first, np.inf, 1 / (1 + block.number)))
    return rank, block.at(block.keys, entry, 0), share, before + share * tie


def _first(parts: Partial) -> list[Array]:
    return chosen(parts[1:], parts[0].argmin(axis=0))


@dataclass(frozen=True)
class EqualErrorRate(AtCrossing):
    better: ClassVar[Better] = "lower"

    @property
    def side(self) -> int:
        return 1

    def line(self, total: Array) -> tuple[Array, Array]:
        shares = total * units_of(total.sum(axis=0))
        return shares[::-1], shares[1] * total[0]


register("equal_error_rate", EqualErrorRate)


@dataclass(frozen=True)
class BreakEven(AtCrossing):
    """Precision equals recall where as many rows are flagged as are positive."""

    @property
    def side(self) -> int:
        return 0

    def line(self, total: Array) -> tuple[Array, Array]:
        return np.ones_like(total), total[0]


@dataclass(frozen=True)
class Height(AtCrossing):
    """The TPR at an FPR, or the FPR at a TPR. `rate` names the one that is given."""

    rate: str
    at: float

    @property
    def side(self) -> int:
        return int(self.rate == "tpr")

    def line(self, total: Array) -> tuple[Array, Array]:
        factors = np.eye(2)[:, 1 - self.side, None] * np.ones(total.shape)
        return factors, self.at * total[1 - self.side]

    def support(self, fit: Fit, sample: Sample) -> Support:
        is_open = beyond_last_row(self.at, sample.rows[1 - self.side])
        below, above = np.where(is_open, np.inf, 0)
        units = sample.of_smaller_class().units
        return Support(units, sample.rows[self.side], below=below, above=above)


def crossing_on(summary: Summary, figure: AtCrossing, title: str) -> tuple[float, Any]:
    """The figure and its threshold, from the one block that holds them."""
    summary.require_classes()
    summary.require_exact(title)
    factors, amount = figure.line(summary.totals)
    block = summary.block_reaching(factors.item(0), factors.item(1), amount.item(0))
    fit = fit_of(figure, summary.map(figure, [block]), summary.totals)
    return float(fit.value[0]), summary.scale.score(fit.state.key[0])
