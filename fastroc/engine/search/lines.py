"""Columns whose values lie on a line, as numbers and times do. Text may spell either."""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.inputs.keys.numbering import numbered
from fastroc.inputs.keys.values import Key, KeyType, is_coded, taken

_NUMBER = r"^[+-]?(((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?|[iI]nf)$"
_TIME = r"^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:[.,]\d+)? ?(?:Z|UTC|[+-]\d\d:?\d*)?)?$"
_CODE = r"^[+-]?\d{16}"  # too long for a float to tell from its neighbour
_DECIMAL_COMMA = r",(\d{1,2}|\d{4,})([eE]|$)"  # with three digits, it may part the thousands
_UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
DAY = 86_400


class Line(NamedTuple):
    """How a column becomes float64, and how those are shown. Times become whole seconds."""

    type: KeyType
    kind: Literal["number", "time", "duration"]
    mark: str = "."  # the decimal mark, in text
    by_day: bool = False  # whether a time stands for its whole day

    @classmethod
    def of(cls, type: KeyType, sample: Key) -> Line | None:
        """None for a column of categories. The sample has no missing values."""
        if type.order or type == KeyType() or str(type) in ("bool", "large_binary"):
            return None
        if type.scale is not None and type.arrow is None:
            return None if type.scale.large else cls(type, "number")
        if type.scale is not None:
            is_time = pa.types.is_date(type.arrow) or pa.types.is_timestamp(type.arrow)
            return cls(type, "time" if is_time else "duration")
        texts = sample.dictionary if is_coded(sample) else sample
        mark = "," if _matches(texts, _DECIMAL_COMMA).any() else "."
        for line in (
            () if _matches(texts, _CODE).any() else (cls(type, "number", mark), cls(type, "time"))
        ):
            values, is_blank = line.values(sample)
            if (np.isnan(values) == is_blank).all() and not is_blank.all():
                known = taken(sample, np.flatnonzero(~is_blank)), values[~is_blank]
                return None if line.kind == "number" and _merges_codes(*known) else line
        return None

    def values(self, key: Key) -> tuple[Array, Array]:
        """NaN is where text spells no such value. With them comes where it spells a missing one."""
        from fastroc.core import arrays

        if self.by_day:
            values, is_blank = self._replace(by_day=False).values(key)
            return values // DAY * DAY, is_blank
        if is_coded(key):
            codes = arrays.values_of(key.indices, np.int32)
            values, is_blank = self.values(key.dictionary)
            return values[codes], is_blank[codes]
        if not isinstance(key, np.ndarray):
            return self._of_text(key)
        if (kind := self.type.arrow) is not None:
            if getattr(kind, "tz", None):
                import pyarrow.compute as pc

                key = arrays.values_of(pc.local_timestamp(self.type.shown(key)), np.int64)
            key = key * DAY if kind == pa.date32() else key // _UNITS[getattr(kind, "unit", "ms")]
        return key.astype(np.float64, copy=False), np.zeros(len(key), bool)

    def _of_text(self, texts: pa.Array) -> tuple[Array, Array]:
        import pyarrow.compute as pc

        from fastroc.core import arrays
        from fastroc.inputs.files.cells import NO_NUMBER

        blanks = arrays.strings_of([*NO_NUMBER, "NaT"]).cast(texts.type)
        is_blank = _flags(pc.is_in(texts, blanks))
        if self.kind == "number":
            texts = pc.replace_substring(texts, ",", ".") if self.mark == "," else texts
            fitting = texts.take(arrays.from_numpy(np.arange(len(texts)), _matches(texts, _NUMBER)))
            return arrays.floats_of(pa.chunked_array([fitting.cast(pa.float64())])), is_blank
        # The clock is taken as it is written, whatever zone follows.
        clock = pc.replace_substring_regex(texts, _TIME, r"\1T\2\3")
        clock = pc.replace_substring_regex(clock, r"T(\d\d:\d\d)$", r"T\1:00")
        clock = pc.replace_substring_regex(clock, r"T$", "T00:00:00")
        times = pc.strptime(clock, "%Y-%m-%dT%H:%M:%S", "s", error_is_null=True)
        return np.where(arrays.valid_of(times), arrays.values_of(times, np.int64), np.nan), is_blank

    def text(self, value: float) -> str:
        if self.kind == "duration":
            return "-" * (value < 0) + str(datetime.timedelta(seconds=abs(value)))
        if self.kind == "time":
            unit = "D" if value % DAY == 0 else "m" if value % 60 == 0 else "s"
            return str(np.datetime64(int(value), "s").astype(f"M8[{unit}]"))
        is_narrow = str(self.type) in ("float16", "float32")
        return str(np.float32(value) if is_narrow else float(value)).removesuffix(".0")

    def plain_between(self, low: float, high: float) -> float:
        """The value that reads most plainly of those above `low`, and up to `high`."""
        if not (low < high and math.isfinite(high - low)):
            return high
        rounded = self.type.scale.rounded if self.type.scale and self.type.scale.floats else float
        return next((x for x in map(rounded, self._floors(high)) if low < x <= high), high)

    def _floors(self, value: float) -> Iterator[float]:
        """The value rounded down, ever more finely."""
        if self.kind != "number":
            yield from (value // step * step for step in (DAY, 3600, 60))
        elif 1e-200 < abs(value) < 1e200:
            largest = math.ceil(math.log10(abs(value)))
            for power in range(largest, largest - 12, -1):
                yield float(f"{math.floor(value / 10.0**power)}e{power}")


def _merges_codes(texts: Key, values: Array) -> bool:
    """Whether the texts are codes that numbers would confuse, as the versions 1.1 and 1.10 are."""
    spellings = numbered([texts])[1]
    return len(np.unique(values)) < spellings <= len(texts) // 2


def _matches(texts: pa.Array, pattern: str) -> Array:
    import pyarrow.compute as pc

    return _flags(pc.match_substring_regex(texts, pattern))


def _flags(column: pa.Array) -> Array:
    return np.from_dlpack(column.cast("uint8")).view(bool)
