"""A slice's counts at every cut, as short text. `assets/data/packing.js` reads it back."""

from __future__ import annotations

import base64
import string

import numpy as np

from fastroc.core.types import Array

DIGITS = np.frombuffer((string.ascii_letters + string.digits + "-_").encode(), np.uint8)
BITS = 5  # of a number in each character; the sixth says that more characters follow


def packed(totals: Array, weighted: bool) -> str:
    """Running totals, exactly: sums of weights by their bytes, and counts by their steps."""
    if weighted:
        return base64.b64encode(totals.astype("<f8").tobytes()).decode()
    steps = np.diff(totals, prepend=0)
    places = np.arange(int(steps.max()).bit_length() // BITS + 1)
    rests = steps[:, None] >> (BITS * places)
    digits = rests % 2**BITS + 2**BITS * (rests >= 2**BITS)
    return str(DIGITS[digits[(rests > 0) | (places == 0)]].tobytes().decode())
