"""The periods of a time key: their order, the window that ends with each, and the reference."""

from __future__ import annotations

import contextlib
import datetime
import re
from numbers import Integral, Real
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.results.evaluation.columns import numbers

LEAST_REFERENCE = 3  # periods: fewer cannot show how much periods differ
_LENGTH = re.compile(r"([1-9][0-9]{0,5}) *(min|minute|h|hour|d|day|w|week|)s?")
_UNITS = {"m": "m", "h": "h", "d": "D", "w": "W"}
_DAY = np.timedelta64(1, "D")
_LONGEST_GAP = 366  # numbers that lie further apart, such as seconds since 1970, are not days
_PACKED_DAYS = range(19000101, 30000101)  # whole numbers such as 20240131


class Periods:
    """The distinct values of a time key, from the earliest."""

    def __init__(self, name: str, values: pa.Array) -> None:
        """`values` are in any order, and none is missing."""
        self.name, self.type = name, values.type
        instants, clock = _places(name, values)
        self.order = instants.argsort(kind="stable")
        self.values, self.count = values.take(numbers(self.order)), len(values)
        self._instants, self.clock = instants[self.order], np.maximum.accumulate(clock[self.order])

    def firsts(self, window: object) -> Array:
        """For each period, the first one in the window that ends with it."""
        length = _length_of(window)
        if isinstance(length, int):
            return np.maximum(0, np.arange(self.count) + 1 - length)
        is_days = length % _DAY == np.timedelta64(0)
        if self.clock.dtype.kind == "M":
            # Days go by the local clock, on which one of them may have 23 hours.
            places = self.clock if is_days else self._instants
            return np.asarray(places.searchsorted(places - length, "right"))
        is_near = self.count < 2 or np.diff(self.clock).min() <= _LONGEST_GAP
        if is_days and is_near and not pa.types.is_dictionary(self.type):  # they number the days
            return np.asarray(self.clock.searchsorted(self.clock - length // _DAY, "right"))
        raise InputError(
            f"the key {self.name!r} holds no times, so give the window as a number of periods: ",
            Option("window", 7),
        )

    def between(self, reference: object) -> tuple[int, int]:
        """The first period of a reference, and the end of its periods."""
        if not isinstance(reference, list | tuple) or len(reference) != 2:
            raise InputError(Option("reference"), " must be its first and its last period")
        start = self.clock[0] if reference[0] is None else self._span_of(reference[0])[0]
        end = self.clock[-1] if reference[1] is None else self._span_of(reference[1])[1]
        if start > end and None not in reference:
            raise InputError(
                Option("reference"), " ends before it starts: give the first one first"
            )
        first, stop = (
            int(self.clock.searchsorted(start)),
            int(self.clock.searchsorted(end, "right")),
        )
        if stop - first < LEAST_REFERENCE:
            raise InputError(
                Option("reference"),
                f" holds {max(0, stop - first)} of the periods from {self.values[0]} to "
                f"{self.values[-1]}, and it takes {LEAST_REFERENCE} to see how much periods differ",
            )
        return first, stop

    def _span_of(self, period: Any) -> tuple[Any, Any]:
        """Where it starts and ends. A date is its whole day, and "2024-03" its whole month."""
        with contextlib.suppress(ValueError, TypeError):
            if pa.types.is_dictionary(self.type):
                place = list(map(str, self.values.dictionary.to_pylist())).index(str(period))
                return place, place
            if self.clock.dtype.kind != "M":
                return float(period), float(period)
            if getattr(period, "tzinfo", None) and getattr(self.type, "tz", None):
                period = pa.scalar(period).cast(pa.timestamp("us", self.type.tz)).as_py()
            start = _time_of(period)
            if start == start:
                return start, (start + 1).astype("M8[us]") - 1
        raise InputError(
            Option("reference"), f" has {period!r}, which is not a period like {self.values[0]}"
        )


def _time_of(value: Any) -> Any:
    """As a numpy time whose unit is as coarse as what was written. A zone is ignored."""
    if isinstance(value, Real) or re.fullmatch("[0-9]{8}", str(value)):
        value = datetime.datetime.strptime(str(value), "%Y%m%d").date()
    elif isinstance(value, str) and not re.fullmatch(r"[0-9]{4}(-[0-9]{2}){1,2}", value.strip()):
        value = datetime.datetime.fromisoformat(value.strip())
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None)
    return np.datetime64(value.strip() if isinstance(value, str) else value)


def _places(name: str, values: pa.Array) -> tuple[Array, Array]:
    """Numbers or times that order the values; and the same on the local clock."""
    import pyarrow.compute as pc

    from fastroc.core.arrays import values_of

    kind, types = values.type, pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        instants = values.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
        clock = pc.local_timestamp(instants)
        return values_of(instants, np.int64).view("M8[us]"), values_of(clock, np.int64).view(
            "M8[us]"
        )
    if types.is_dictionary(kind):
        return values.indices.to_numpy(), values.indices.to_numpy()
    listed, is_number = values.to_pylist(), types.is_integer(kind) or types.is_floating(kind)
    try:
        if not is_number or (types.is_integer(kind) and all(x in _PACKED_DAYS for x in listed)):
            days = np.array(list(map(_time_of, listed)), "M8[us]")
            return days, days
    except (ValueError, TypeError):
        if not is_number:
            raise InputError(
                f"the key {name!r} gives no order in time, with values such as {listed[0]!r}: it "
                "must hold dates, times, text such as 2024-01-31, numbers or ordered categories"
            ) from None
    return np.array(listed), np.array(listed)


def _length_of(window: object) -> Any:
    """A number of periods, or a length of time."""
    if isinstance(window, Integral) and not isinstance(window, bool) and int(window) > 0:
        return min(int(window), 2**31)
    if isinstance(window, datetime.timedelta | np.timedelta64):
        if (length := np.timedelta64(window)) > np.timedelta64(0):
            return length
    elif isinstance(window, str) and (match := _LENGTH.fullmatch(window.strip().lower())):
        count, unit = int(match[1]), match[2]
        if unit or match[0].isdecimal():
            return np.timedelta64(count, _UNITS[unit[0]]) if unit else count  # type: ignore[call-overload]
    raise InputError(
        Option("window", window),
        " is not a length: write it as '7d', '4w', '12h' or '30min', or as a number of periods",
    )
