"""What a plot shows, as plain numbers and words."""

from __future__ import annotations

from typing import Any, NamedTuple

from fastroc.core.types import Array


class Mark(NamedTuple):
    """One point of a line, with the rule that gives it."""

    x: float
    y: float
    rule: str


class Band(NamedTuple):
    x: Array
    low: Array
    high: Array
    label: str
    open_below: Array | None = None  # the curve's height where there is no lower limit, else NaN


class Line(NamedTuple):
    x: Array
    y: Array
    label: str | None
    steps: str = "default"  # a matplotlib draw style
    thresholds: Array | None = None  # given to colour the line by them
    band: Band | None = None
    mark: Mark | None = None
    dots: bool = False
    source: tuple[Array, Array] | None = None  # the curve it was made from, drawn faintly


class Guide(NamedTuple):
    """A faint line to judge the others by."""

    x: Any
    y: Any
    label: str | None = None


class Frame(NamedTuple):
    """The axes of a plot of lines."""

    x_title: str
    y_title: str
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    x_scale: str = "linear"  # or "log", or "normal" for normal deviates
    y_scale: str = "linear"
    legend: str = "best"
    guides: tuple[Guide, ...] = ()
