"""Keys made from a column: ranges of a number ("age:18,65"), or periods of time ("time:day")."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from datetime import UTC
from typing import TYPE_CHECKING, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.inputs.keys.spelling import range_text
from fastroc.inputs.parts import Column, Locate
from fastroc.inputs.scale import Scale
from fastroc.inputs.selecting.cells import as_arrow, decoded, is_text
from fastroc.inputs.values import numbers_of
from fastroc.inputs.widening import widened

if TYPE_CHECKING:
    import pyarrow as pa

PERIODS = ("hour", "day", "week", "month", "year")
_EDGE = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
# What follows the hour in ISO 8601: minutes, seconds, their fraction, and a zone.
_AFTER_HOUR = r"^(\d{4}-\d\d-\d\d[T ]\d\d)(:\d\d(:\d\d([.,]\d+)?)?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$"
_NO_TIME = ["", "NA", "N/A", "n/a", "NaT", "NaN", "nan", "NULL", "null", "None", r"\N"]


class Ranges(NamedTuple):
    """Each range holds its lower edge, as a threshold does."""

    edges: tuple[str, ...]  # as they were written

    def key(self, column: Column, title: str, locate: Locate) -> pa.Array:
        import pyarrow as pa

        from fastroc.core import arrays

        values = numbers_of(column, title)
        data, kind = widened(values.data, title)
        valid = data == data if values.absent is None else (data == data) & ~values.absent
        scale = Scale(kind, "lower")  # its keys ascend with the numbers
        lasts = [scale.last_flagged(_number(edge), strict=True) for edge in self.edges]
        below = np.array([last for last in lasts if last >= -(2**63)], np.int64)
        codes = len(lasts) - len(below) + below.searchsorted(scale.keys(np.where(valid, data, 0)))
        names = list(itertools.starmap(range_text, itertools.pairwise([None, *self.edges, None])))
        indices = arrays.from_numpy(codes.astype(np.int32), valid)
        return pa.DictionaryArray.from_arrays(
            indices, arrays.from_texts(names).dictionary, ordered=True
        )


class Period(NamedTuple):
    """The start of each time's period, on the clock of the time's own zone."""

    unit: str

    def key(self, column: Column, title: str, locate: Locate) -> pa.Array:
        import pyarrow as pa

        from fastroc.core import arrays

        times = _times(decoded(as_arrow(column, title)), title, locate)
        zone, valid = times.type.tz, arrays.valid_of(times)
        clock = _local_times(times, valid) if zone else _numpy_times(times, valid)
        if self.unit == "hour":
            # Counted back from the instant, so that an hour that a clock repeats stays two.
            starts = _numpy_times(times, valid) - (clock - clock.astype("M8[h]"))
            seconds = starts.astype("M8[s]").view(np.int64)
            return arrays.from_numpy(seconds, valid).view(pa.timestamp("s", zone))
        coarse = {"month": "M8[M]", "year": "M8[Y]"}.get(self.unit, "M8[D]")
        days = clock.astype(coarse).astype("M8[D]").view(np.int64)
        if self.unit == "week":
            days = days - (days + 3) % 7  # day 0 was a Thursday, and weeks start on Monday
        return arrays.from_numpy(days.astype(np.int32), valid).view(pa.date32())

    def fitted_to(self, values: Iterable[object], title: str) -> Period:
        """The period that a filter's values spell: "2024" is the whole year, whatever the rule."""
        spelled = {"year": r"[0-9]{4}", "month": r"[0-9]{4}-[0-9]{2}"}
        spelled |= {"day": r"[0-9]{4}-[0-9]{2}-[0-9]{2}"} if self.unit == "hour" else {}
        units = {
            next((unit for unit, form in spelled.items() if re.fullmatch(form, str(x))), self.unit)
            for x in values
        }
        if len(units) > 1:
            mixed = " and ".join(f"{unit}s" for unit in sorted(units))
            raise InputError(Option("where"), f" mixes {mixed} for {title}: list one kind")
        return Period(units.pop()) if units else self


def parse(asked: str) -> tuple[str, Ranges | Period] | None:
    """The column and the rule that a key's name spells, if it spells one."""
    column, _, rule = asked.rpartition(":")
    if not column:
        return None
    if rule.strip().lower() in PERIODS:
        return column, Period(rule.strip().lower())
    edges = tuple(edge.strip() for edge in rule.split(","))
    if not all(map(_EDGE.fullmatch, edges)):
        return None
    if any(low >= high for low, high in itertools.pairwise(map(_number, edges))):
        raise InputError(f"the edges in the key {asked!r} must rise, as in '{column}:18,65'")
    return column, Ranges(edges)


def parse_quantiles(asked: str) -> tuple[str, int] | None:
    """The column and the number of equal parts in a key such as "age:q4"."""
    found = re.fullmatch(r"(.+): *q([0-9]{1,9}) *", asked, re.IGNORECASE | re.DOTALL)
    return (found[1], int(found[2])) if found else None


def unknown_rule(asked: str) -> InputError:
    column = asked.rpartition(":")[0]
    if parse_quantiles(asked):
        return InputError(
            f"{asked!r} can make slices, but cannot choose rows: write the edges, as in "
            f"'{column}:18,65'"
        )
    return InputError(
        f"the key {asked!r} is not understood: after '{column}:', write the edges of ranges, as "
        f"in '{column}:18,65', quantiles as in '{column}:q4', or one of " + ", ".join(PERIODS)
    )


def _number(edge: str) -> float:
    return int(edge) if edge.lstrip("+-").isdecimal() else float(edge)


def _numpy_times(times: pa.Array, valid: Array) -> Array:
    from fastroc.core import arrays

    return np.where(valid, arrays.values_of(times, np.int64), 0).view(f"M8[{times.type.unit}]")


def _local_times(times: pa.Array, valid: Array) -> Array:
    """Arrow knows no summer time after 2037, so later times get their offsets from Python."""
    import pyarrow.compute as pc

    instants, clock = _numpy_times(times, valid), _numpy_times(pc.local_timestamp(times), valid)
    steps = instants.astype("M8[15m]")  # clocks change only at a quarter of an hour
    late = (steps >= np.datetime64("2038")) & (steps < np.datetime64("9999"))
    if late.any() and times.type.tz[0] not in "+-":
        zone, (found, places) = ZoneInfo(times.type.tz), np.unique(steps[late], return_inverse=True)
        offsets = [each.replace(tzinfo=UTC).astimezone(zone).utcoffset() for each in found.tolist()]
        clock[late] = instants[late] + np.array(offsets, "m8[s]")[places]
    return clock


def _times(column: pa.Array, title: str, locate: Locate) -> pa.Array:
    import pyarrow as pa

    if pa.types.is_timestamp(column.type):
        return column
    if pa.types.is_date(column.type):
        return column.cast(pa.timestamp("ms"))
    if column.null_count == len(column) or pa.types.is_null(column.type):
        return pa.nulls(len(column), pa.timestamp("s"))
    if not is_text(column.type):
        raise InputError(
            f"{title} has the type {column.type}, so it has no days or months: it must hold dates, "
            "timestamps, or text such as 2024-01-31T09:30. For a number, give the edges of ranges"
        )
    return _parsed(column, title, locate)


def _parsed(texts: pa.Array, title: str, locate: Locate) -> pa.Array:
    """ISO 8601 text, to the hour. The clock is taken as it is written, whatever zone follows."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from fastroc.core import arrays

    texts = pc.utf8_trim_whitespace(texts)
    absent = pc.is_in(texts, arrays.from_texts(_NO_TIME).dictionary.cast(texts.type))
    hours = pc.replace_substring_regex(texts, _AFTER_HOUR, r"\1")
    hours = pc.if_else(absent, pa.nulls(len(hours), hours.type), hours)
    try:
        return hours.cast(pa.timestamp("s"))
    except pa.ArrowInvalid:
        low, high = 0, len(hours)  # Arrow does not say which row it was
        while high - low > 1:
            middle = (low + high) // 2
            try:
                hours[low:middle].cast(pa.timestamp("s"))
                low = middle
            except pa.ArrowInvalid:
                high = middle
        raise InputError(
            f"{locate(low)}: {texts[low].as_py()[:60]!r} in {title} is not a time in ISO form: "
            "write it as in 2024-01-31 or 2024-01-31T09:30:00"
        ) from None
