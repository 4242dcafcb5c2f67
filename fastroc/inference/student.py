"""Student's t distribution, for any degrees of freedom from 1 to infinity.

Importing scipy takes longer than scoring a million rows. So wherever the degrees are not few,
t is turned into a normal deviate by Hill's expansion (1970, algorithm 395), which is good to six
digits there. scipy answers for the rest.
"""

from __future__ import annotations

import functools
import math
from statistics import NormalDist
from typing import Any

import numpy as np

from fastroc.core.types import Array

FEW_DEGREES, MOST_DEGREES = 10, 1e30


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
        from scipy.special import stdtr

        tail[hard] = stdtr(degrees[hard], -t[hard])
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
        from scipy.special import stdtrit

        t[hard] = -stdtrit(degrees[hard], (1 - level) / 2)
    return t


def _correction(y: Any, degrees: Any) -> Any:
    b = 48 * ((degrees - 0.5) * (degrees - 0.5))
    cubic = ((0.4 * y + 3.3) * y + 24) * y + 85.5
    return 1 + (y + 3 - cubic / (0.8 * y * y + 100 + b)) / b


def _is_hard(t: Array, degrees: Array) -> Array:
    return np.asarray((degrees < FEW_DEGREES) | (t * t > 4 * degrees))
