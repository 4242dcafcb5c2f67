"""Heavy libraries that annotations name, imported when one of their names is first read.

With `from fastroc.core.lazy import pa`, the annotation `pa.Table` costs nothing at import, and
`typing.get_type_hints` can still resolve it.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

__all__ = ["mpl_axes", "pa", "pd", "pl", "torch"]


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        # Tools such as doctest and pickle probe each global for special names.
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(importlib.import_module(self._name), attribute)


if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import torch
    from matplotlib import axes as mpl_axes
else:
    mpl_axes = _LazyModule("matplotlib.axes")
    pa = _LazyModule("pyarrow")
    pd = _LazyModule("pandas")
    pl = _LazyModule("polars")
    torch = _LazyModule("torch")
