"""P-values that allow for all the tests of a family (Holm 1979)."""

from __future__ import annotations

import numpy as np

from fastroc.core.types import Array


class Holm:
    def __init__(self, p_values: Array) -> None:
        self._sorted = np.sort(p_values)
        stepped = np.maximum.accumulate(self._sorted * np.arange(len(p_values), 0, -1))
        self._adjusted = np.append(np.minimum(stepped, 1), np.nan)

    def adjusted(self, p_values: Array) -> Array:
        """Of some of the family. NaN stays NaN."""
        return np.asarray(self._adjusted.take(self._sorted.searchsorted(p_values)))


def holm(p_values: Array) -> Array:
    return Holm(p_values).adjusted(p_values)
