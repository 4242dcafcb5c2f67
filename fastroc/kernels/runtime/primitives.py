"""Operations that numba lacks. Each is defined here in Python, and in LLVM in `lowering`.

The Python versions run when kernels do so uncompiled. Those of the keys also take whole arrays.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.types import Array

AHEAD = 192  # short steps of a loop, which take as long as a fetch from memory does
SIGN_BIT = np.int64(-(2**63))


def ordered_bits(score: Any) -> Any:
    """A signed integer of the score's width that sorts as the score does; -0.0 gives 0."""
    kind, signed = score.dtype.kind, f"i{score.itemsize}"
    if kind == "f":
        bits = score.view(signed)
        sign = bits >> (8 * score.itemsize - 1)
        return (abs(score).view(signed) ^ sign) - sign
    return score.view(signed) ^ np.iinfo(signed).min if kind == "u" else score


def sort_key(score: Any) -> Any:
    """As `ordered_bits`, but always 64 bits, so that equal scores of any width agree."""
    wide = score.astype(np.float64) if score.dtype.kind == "f" else score
    return ordered_bits(wide).astype(np.int64)


def count_below(keys: Array, start: Any, key: Any, width: int) -> int:
    """How many of `keys[start:start + width]` are below `key`: one vector comparison."""
    return int((keys[start : start + width] < key).sum())


def count_above(keys: Array, start: Any, key: Any, width: int) -> int:
    """How many of `keys[start:start + width]` are above `key`."""
    return int((keys[start : start + width] > key).sum())


def bit_length(value: Any) -> int:
    """The number of bits that an unsigned 64-bit value needs."""
    return (int(value) % 2**64).bit_length()


def bit_count(value: Any) -> int:
    """The number of bits that are set in an unsigned 64-bit value."""
    return int(value).bit_count()


def prefetch(array: Array, index: Any) -> None:
    """Hint that `array[index]` is wanted soon. The index may lie past the end."""


def float_of_bits(bits: Any) -> Any:
    """The float64 that has these 64 bits."""
    return np.int64(bits).view(np.float64)


def float_of_key(key: Any) -> Any:
    """The reverse of `sort_key`."""
    return (abs(key) | (key & SIGN_BIT)).view(np.float64)
