"""An axis for scores that crowd at one value: each step away from it is a power of ten."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from fastroc.plots.score_axis import LIMIT, as_printed, number_text

MOST_STEPS = 10


class LogAxis(NamedTuple):
    """The first step on each side of `centre` is linear, so the centre has a place too."""

    centre: Fraction
    first: int  # the power of ten at which the first step ends
    decades: int  # in each later step
    below: int  # steps on each side
    above: int

    @classmethod
    def around(cls, centre: object, near: float, below: float, above: float) -> LogAxis:
        """Distances from `near` upward spread out, as far as `below` and `above` on each side."""
        # Beside a centre other than 0, floats run out of digits.
        first = max(math.floor(math.log10(near)), -13 if centre else -300)
        tops = [max(math.ceil(math.log10(far)), first) if far else None for far in (below, above)]
        known = [top for top in tops if top is not None]
        decades = max(1, math.ceil(sum(top - first for top in known) / (MOST_STEPS - len(known))))
        first = max(known) - decades * math.ceil((max(known) - first) / decades)
        if first < -300:
            first += decades
        steps = (0 if top is None else 1 + max(0, -((first - top) // decades)) for top in tops)
        return cls(as_printed(centre), first, decades, *steps)

    @property
    def low(self) -> Fraction:
        return self._tick(-self.below)

    @property
    def high(self) -> Fraction:
        return self._tick(self.above)

    @property
    def offset(self) -> Fraction:
        return Fraction(0)

    @property
    def title(self) -> str:
        toward = f" toward {number_text(self.centre)}" if self.centre else ""
        return f"Score, on a log scale{toward}"

    def _tick(self, step: int) -> Fraction:
        distance = Fraction(10) ** (self.first + self.decades * (abs(step) - 1))
        return self.centre + distance * ((step > 0) - (step < 0))

    def ticks(self) -> list[Fraction]:
        return [self._tick(step) for step in range(-self.below, self.above + 1)]

    def edges(self, most: int) -> list[Fraction]:
        """The ticks and, if `most` ranges allow it, points evenly placed between them."""
        parts = max(1, most // (self.below + self.above))
        return [
            Fraction(float(self.score_at(i / parts))) if i % parts else self._tick(i // parts)
            for i in range(-self.below * parts, self.above * parts + 1)
        ]

    def round_scores(self, most: int) -> list[Fraction]:
        """At most `most` scores that a reader might type."""
        powers = range(self.first, self.first + self.decades * (max(self.below, self.above) - 1))
        for halves in (range(2, 20), range(2, 20, 2), (2, 4, 10), (2,)):
            distances = [Fraction(10) ** power * half / 2 for power in powers for half in halves]
            scores = {self.centre + sign * each for each in distances for sign in (-1, 1)}
            scores = {*self.ticks(), *(each for each in scores if self.low < each < self.high)}
            if len(scores) <= most:
                return sorted(scores)
        return self.ticks()

    def steps_to(self, scores: object) -> Any:
        """How many steps the scores lie above the centre."""
        away, unit = np.asarray(scores, np.float64) - float(self.centre), 10.0**self.first
        later = (np.log10(np.maximum(abs(away), unit)) - self.first) / self.decades
        return np.sign(away) * (np.minimum(abs(away), unit) / unit + later)

    def score_at(self, steps: Any) -> Any:
        power = np.minimum(self.first + self.decades * np.maximum(np.abs(steps) - 1, 0), 308)
        return float(self.centre) + np.clip(steps, -1, 1) * 10.0**power

    def place(self, score: Any, beyond: float = 0) -> float:
        """As `ScoreAxis.place`."""
        if abs(score) > 2 * LIMIT:
            return 1 + beyond if score > 0 else -beyond
        if not self.low <= (exact := as_printed(score)) <= self.high:
            return 1 + beyond if exact > self.high else -beyond
        return min(
            max((float(self.steps_to(score)) + self.below) / (self.below + self.above), 0), 1
        )
