"""Student's t distribution, for any degrees of freedom from 1 to infinity.

Importing scipy takes longer than scoring a million rows. So wherever the degrees are not few,
t is turned into a normal deviate by Hill's expansion (1970, algorithm 395), which is good to six
digits there. Elsewhere a power series answers for a few values, and scipy for many.
"""

from __future__ import annotations

import functools
import math
from statistics import NormalDist
from typing import Any

import numpy as np

from fastroc.core.types import Array

FEW_DEGREES, MOST_DEGREES = 10, 1e30
FEW_VALUES = 512
TERMS = np.arange(80)  # of the series, whose last is then below 1e-17


@functools.lru_cache(maxsize=16)
def normal_quantile(level: float) -> float:
    """The standard errors on each side of a normal interval."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def upper_tail(t: Array, degrees: Array) -> Array:
    """The probability of a value above `t`."""
    degrees = np.minimum(degrees, MOST_DEGREES)
    t = t.clip(-1e100, 1e100)
    square = (degrees - 0.5) * np.log1p(t * t / degrees)
    z = np.sign(t) * np.sqrt(square) * _correction(square, degrees)
    tail = np.asarray(np.frompyfunc(math.erfc, 1, 1)(z / 2**0.5), np.float64) / 2
    if (hard := _is_hard(t, degrees)).any():
        tail[hard] = _exact_tail(t[hard], degrees[hard])
    return tail


def quantile(level: float, degrees: Array) -> Array:
    """The standard errors on each side of an interval."""
    degrees, z_squared = np.minimum(degrees, MOST_DEGREES), normal_quantile(level) ** 2
    square: Any = z_squared
    # On one number, Python's arithmetic takes a twentieth of the time of numpy's.
    own = degrees.item() if degrees.size == 1 else degrees
    for _ in range(4):  # the correction is near 1, so each turn gains two or three digits
        correction = _correction(square, own)
        square = z_squared / (correction * correction)
    t = np.asarray(np.sqrt(degrees * np.expm1(square / (degrees - 0.5))))
    if (hard := _is_hard(t, degrees)).any():
        t[hard] = _exact_quantile((1 - level) / 2, degrees[hard], t[hard])
    return t


def _correction(y: Any, degrees: Any) -> Any:
    b = 48 * ((degrees - 0.5) * (degrees - 0.5))
    cubic = ((0.4 * y + 3.3) * y + 24) * y + 85.5
    return 1 + (y + 3 - cubic / (0.8 * y * y + 100 + b)) / b


def _is_hard(t: Array, degrees: Array) -> Array:
    return np.asarray((degrees < FEW_DEGREES) | (t * t > 4 * degrees))


def _exact_tail(t: Array, degrees: Array) -> Array:
    if len(t) > FEW_VALUES:
        from scipy.special import stdtr

        return np.asarray(stdtr(degrees, -t))
    tail = _tail_and_slope(np.abs(t), degrees)[0]
    return np.where(t < 0, 1 - tail, tail)


def _exact_quantile(tail: float, degrees: Array, guess: Array) -> Array:
    if len(degrees) > FEW_VALUES:
        from scipy.special import stdtrit

        return np.asarray(-stdtrit(degrees, tail))
    for _ in range(20):  # Newton's steps, on the logarithms of both
        found, slope = _tail_and_slope(guess, degrees)
        step = np.log(found / tail) * found / slope
        guess = guess * np.exp(step)
        if not (np.abs(step) > 1e-7).any():
            break
    return guess


def _tail_and_slope(t: Array, degrees: Array) -> tuple[Array, Array]:
    """The tail above a `t` of 0 or more, and `t` times the density there.

    It is the incomplete beta function's series (Abramowitz and Stegun 26.5.4), from its nearer end.
    """
    half, ratio = degrees / 2, t * t / degrees
    gammas = np.array([math.lgamma(each + 0.5) - math.lgamma(each) for each in half.tolist()])
    slope = np.exp(gammas - (half + 0.5) * np.log1p(ratio)) * np.sqrt(ratio / np.pi)
    first, x = np.where(ratio > 1, half, 0.5), np.minimum(1, ratio) / (1 + ratio)
    factors = (half[:, None] + 0.5 + TERMS) / (first[:, None] + 1 + TERMS) * x[:, None]
    share = slope * (1 + factors.cumprod(axis=1).sum(axis=1)) / (2 * first)
    return np.where(ratio > 1, share, 0.5 - share), slope
