"""What some slices' findings say about one check, before any allowance for the other checks."""

from __future__ import annotations

import functools

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.figures.support import Support
from fastroc.inference.intervals import Uncertain
from fastroc.results.evaluation.tables import Plan
from fastroc.results.gate import broken
from fastroc.results.gate.checks import DIGITS, Check

_UNITS, _ROWS, _FLAGGED = map(Support._fields.index, ("units", "rows", "flagged"))


class Evidence:
    """Arrays have a row for each slice, and one column. Callers silence numpy's warnings."""

    def __init__(self, plan: Plan, check: Check, found: Findings, overall: Findings) -> None:
        self.plan, self.check = plan, check
        self._overall = overall if found.target is None else overall.take(found.target)
        self.place, self.is_paired = plan.places[check.figure], check.kind == "baseline"
        self.figure = plan.figure_at(self.place)
        self.found = self._forward(found)
        self._own, *others = (self.found.values[:, self.place][:, side] for side in check.sides)
        self._other = others[0] if others else np.zeros(1)
        self.value = self._own
        if self.is_paired:
            is_distance = plan.better[self.place] == "nearer 1"
            own, other = (np.abs(x - 1) if is_distance else x for x in (self._own, self._other))
            self.value = np.round(own - other, DIGITS)
        self.excess = (check.limit - self.value) * (1 if check.from_below else -1)

    def _forward(self, found: Findings) -> Findings:
        """A figure that is blind to direction counts as 0 where the candidate has turned around."""
        backward = broken.is_backward(self.figure, found, self.place)
        if self.is_paired:
            backward &= ~backward[:, [self.check.baseline]]
        return broken.as_zero(found, self.place, backward)

    def _uncertain(self, found: Findings) -> Uncertain | None:
        if not self.is_paired:
            return self.plan.single(found, self.place, [self.check.model])
        pair = self.plan.pairs.index((self.check.model, self.check.baseline))
        return self.plan.contest(found, self.place, slice(pair, pair + 1))

    @functools.cached_property
    def unsure(self) -> Uncertain | None:
        return self._uncertain(self.found)

    def bounds(self, level: float | None) -> tuple[Array, Array]:
        unknown = np.full(self.value.shape, np.nan)
        return self.unsure.bounds(level) if self.unsure and level else (unknown, unknown)

    @functools.cached_property
    def exact_ends(self) -> tuple[Array, Array]:
        """The least and the most that the value would be, had a sketch not joined some scores."""
        if self.found.doubt is None:
            return self.value, self.value
        own, *others = (self.found.doubt[:, self.place][:, side] for side in self.check.sides)
        if self.is_paired and self.figure and self.figure.better == "nearer 1":
            own, others = own.max(axis=-1, keepdims=True), [others[0].max(axis=-1, keepdims=True)]
        reach = own + others[0][..., ::-1] if others else own
        return self.value - reach[..., 0], self.value + reach[..., -1]

    def is_within(self, values: Array) -> Array:
        limit = self.check.limit
        return np.asarray(values >= limit if self.check.from_below else values <= limit)

    @property
    def _is_extreme(self) -> Array:
        """Where the figure is infinite, or is so on the log scale that its interval has."""
        on_log_scale = self.figure and not self.is_paired and self.figure.limits == (0, np.inf)
        return np.asarray(np.isinf(self._own) | (bool(on_log_scale) & (self._own == 0)))

    @functools.cached_property
    def is_broken(self) -> Array:
        """Where the candidate alone is why the figure is undefined, or infinitely bad."""
        total = self.found.masses.T
        allowed = self.figure.allowed_by(total) if self.figure else total.min(axis=0) > 0
        is_lost = np.isnan(self._own) | (self._is_extreme & (self.excess > 0))
        return np.asarray(is_lost & allowed[:, None] & ~np.isnan(self._other))

    @functools.cached_property
    def p_value(self) -> Array:
        """The one-sided p-value for being past the limit, or NaN where there is no test."""
        p_value = self._p_value_of(self.unsure)
        return np.where(self.is_broken, self._broken_by_chance(), p_value)

    def p_value_by_rows(self) -> Array:
        """The same, but with the rows taken as independent in slices that have a large cluster."""
        found = self.found
        if found.cluster_share is None or found.support is None or not found.cluster_share.any():
            return self.p_value
        support = found.support.copy()
        support[..., _UNITS] = support[..., _ROWS]
        by_rows = self._uncertain(found._replace(support=support, variance=found.row_variance))
        p_value = np.fmin(self.p_value, self._p_value_of(by_rows))
        return np.where(found.cluster_share[:, None] > 0, p_value, self.p_value)

    def _p_value_of(self, unsure: Uncertain | None) -> Array:
        if unsure is None:
            return np.full(self.value.shape, np.nan)
        return unsure.p_value_past(self.check.limit, self.check.from_below)

    def _broken_by_chance(self) -> Array:
        """What is usual is the baseline's share of flagged rows, or else that of all rows."""
        found, overall, check = self.found, self._overall, self.check
        if not self.figure or found.support is None or overall.support is None:
            return np.zeros(1)
        flagged = found.support[:, self.place, :, _FLAGGED]
        usual = flagged[:, [check.baseline]]
        if not self.is_paired:
            usual = overall.support[:, self.place, [check.model], _FLAGGED]
        return broken.by_chance(flagged[:, [check.model]], usual, self._is_extreme, found)
