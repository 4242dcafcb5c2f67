"""An axis of round numbers for scores of any size. Fractions keep its arithmetic exact."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

LIMIT = 1e300  # scores past this are drawn like infinite ones
OFFSET_FROM = 100_000  # when the scores are this many times their own range, ticks get too long


def _round_steps(least: Fraction) -> Iterator[Fraction]:
    """1, 2 and 5 times the powers of ten, from `least` upward."""
    power = Fraction(10) ** (len(str(least.numerator)) - len(str(least.denominator)) - 1)
    while True:
        yield from (step for step in (power, 2 * power, 5 * power) if step >= least)
        power *= 10


def as_printed(score: Any) -> Fraction:
    """A float counts as the decimal that it prints as, or 0.1 would lie past an end at 1/10."""
    return Fraction(str(score) if isinstance(score, float) else score)


def number_text(value: Fraction) -> str:
    """A round number, briefly."""
    whole = value.denominator == 1 and abs(value) < 2**64
    return str(value.numerator) if whole else repr(float(value))


def tick_text(tick: Fraction) -> str:
    plain, short = number_text(tick), np.format_float_scientific(float(tick), trim="-")
    return plain if len(plain) <= max(7, len(short)) else short


class ScoreAxis(NamedTuple):
    low: Fraction
    high: Fraction
    step: Fraction

    @classmethod
    def around(cls, least: Any, most: Any, steps: int = 10) -> ScoreAxis:
        """The axis of at most about `steps` round steps that holds both scores."""
        low, high = (as_printed(min(max(end, -LIMIT), LIMIT)) for end in (least, most))
        if low == high:
            reach = abs(low) or 1
            low, high = low - reach, high + reach
        step = next(_round_steps((high - low) / steps))
        return cls(math.floor(low / step) * step, math.ceil(high / step) * step, step)

    def edges(self, most: int) -> list[Fraction]:
        """Both ends and the round numbers between, in at most `most` equal steps if any fit."""
        length = self.high - self.low
        fitting = (
            step for step in _round_steps(length / most) if step > self.step or not self.step % step
        )
        step = min(next(fitting), self.step)
        return [self.low + i * step for i in range(int(length / step) + 1)]

    def round_scores(self, most: int) -> list[Fraction]:
        """Scores that a reader might type."""
        return self.edges(most)

    def ticks(self) -> list[Fraction]:
        return self.edges(1)

    @property
    def offset(self) -> Fraction:
        """What is taken off the scores where they are shown."""
        return self.low if abs(self.low) > OFFSET_FROM * (self.high - self.low) else Fraction(0)

    @property
    def title(self) -> str:
        if not self.offset:
            return "Score"
        return f"Score {'−' if self.offset > 0 else '+'} {number_text(abs(self.offset))}"

    def place(self, score: Any, beyond: float = 0) -> float:
        """From 0 at the low end to 1 at the high end, and `beyond` outside for scores past them."""
        if abs(score) > 2 * LIMIT:
            return 1 + beyond if score > 0 else -beyond
        place = (as_printed(score) - self.low) / (self.high - self.low)
        return 1 + beyond if place > 1 else -beyond if place < 0 else float(place)
