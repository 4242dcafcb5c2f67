"""How far apart the slices are: the worst from the best, or each from a reference slice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.scoring import Sliced
from fastroc.figures.shared import Sharing
from fastroc.results.evaluation.columns import numbers, table_of, texts_at
from fastroc.results.evaluation.ranking import merit
from fastroc.results.evaluation.sections import Section
from fastroc.results.evaluation.tables import Plan

_SHOWN_NAMES = 5


def gaps_in(section: Section, reference: str | None, min_rows: int) -> pa.Table:
    """For findings of at most one target."""
    plan, sliced = section.plan, section.sliced
    table = (
        extremes(plan, sliced[1:], min_rows)
        if reference is None
        else against(plan, sliced, reference, min_rows)
    )
    if not plan.targets:
        return table
    target = texts_at(plan.targets, np.zeros(len(table), np.int64))
    return table.add_column(table.column_names.index("model"), "target", target)


class _Bounded(NamedTuple):
    """One figure's values and bounds, with an axis for the slices and one for the models."""

    value: Array
    low: Array
    high: Array


def _bounded(plan: Plan, found: Findings, place: int, level: float | None) -> _Bounded:
    """A value on too few rows for an interval may be anywhere in the figure's range."""
    value = found.values[:, place]
    if level is None or (single := plan.single(found, place, slice(None))) is None:
        return _Bounded(value, *np.full((2, *value.shape), np.nan))
    low, high = single.bounds(level)
    least, most = (np.where(np.isnan(value), np.nan, limit) for limit in single.limits)
    return _Bounded(
        value, np.where(np.isnan(low), least, low), np.where(np.isnan(high), most, high)
    )


def _names(plan: Plan, sliced: Sliced, found: Findings) -> list[str]:
    return plan.slice_names(sliced.keys, plan.key_columns(sliced.keys, found))


def slicing_name(plan: Plan, sliced: Sliced) -> str:
    return ", ".join(plan.keys[key].name for key in sliced.keys)


class _Extremes:
    """One model's worst and best slice for one figure, among the pieces seen so far."""

    def __init__(self, plan: Plan, sliced: Sliced, better: str) -> None:
        self.plan, self.sliced, self.better = plan, sliced, better
        # Each candidate is its sort key, its name and its value.
        self.worst: list[tuple[float, str, float]] = []
        self.best: list[tuple[float, str, float]] = []
        self.bounds: list[tuple[float, float, float, float]] = []

    def add(self, found: Findings, value: Array, low: Array, high: Array) -> None:
        merits = merit(value, self.better)
        if np.isnan(merits).all():
            return
        for candidates, keys in (self.worst, merits), (self.best, -merits):
            # Ties go by name, so that where the pieces were cut does not matter.
            tied = np.flatnonzero(keys == np.nanmin(keys))
            name, row = min(
                zip(_names(self.plan, self.sliced, found.take(tied)), tied, strict=True)
            )
            candidates.append((keys[row], name, value[row]))
        ends = merit(low, self.better), merit(high, self.better)
        lower, upper = np.minimum(*ends), np.maximum(*ends)
        if self.better == "nearer 1":
            upper = np.where((low <= 1) & (high >= 1), 0, upper)
        least, most = np.fmin.reduce, np.fmax.reduce
        self.bounds.append((least(lower), most(lower), least(upper), most(upper)))

    def result(self) -> tuple[str | None, str | None, list[float]]:
        """The two names, and the numbers of a row of the table."""
        if not self.worst:
            return None, None, [np.nan] * 6
        (least, worst, worst_value), (most, best, best_value) = min(self.worst), min(self.best)
        (least_low, _, least_high, _), (_, most_low, _, most_high) = (
            extreme(np.array(self.bounds), axis=0) for extreme in (np.min, np.max)
        )
        smaller, greater = sorted([worst_value, best_value])
        ratio = smaller / greater if smaller >= 0 else np.nan
        low, high = np.maximum(0, most_low - least_high), most_high - least_low
        return worst, best, [abs(-most - least), low, high, ratio, worst_value, best_value]


def extremes(plan: Plan, slicings: Sequence[Sliced], min_rows: int) -> pa.Table:
    """The gap's interval comes from bounds that hold for all slices at once (Bonferroni).

    An interval for the two slices that happen to be the extremes would be far too sure: 50 equal
    slices span about 4.5 standard errors.
    """
    with np.errstate(all="ignore"):
        return pa.concat_tables([_extremes_of(plan, sliced, min_rows) for sliced in slicings])


def _large_enough(sliced: Sliced, min_rows: int) -> Iterator[Findings]:
    return (found.take(np.flatnonzero(found.rows >= min_rows)) for found in sliced.pieces())


def _extremes_of(plan: Plan, sliced: Sliced, min_rows: int) -> pa.Table:
    counts = np.zeros((len(plan.places), len(plan.models)), np.int64)
    for found in _large_enough(sliced, min_rows):
        counts += (~np.isnan(found.values)).sum(axis=0)
    seen = {
        (model, place): _Extremes(plan, sliced, plan.better[place])
        for model in range(len(plan.models))
        for place in plan.places
    }
    for found in _large_enough(sliced, min_rows):
        for place in plan.places:
            level = plan.level and 1 - (1 - plan.level) / max(1, counts[place].max())
            bounded = _bounded(plan, found, place, level)
            for model in range(len(plan.models)):
                seen[model, place].add(found, *(each[:, model] for each in bounded))
    worst, best, figures = zip(*(each.result() for each in seen.values()), strict=True)
    used = counts[list(plan.places)].T.ravel()
    columns = np.where(used > 1, np.array(figures, np.float64).T, np.nan)
    models, names = np.indices((len(plan.models), len(plan.names))).reshape(2, -1)
    titles = "gap", "low", "high", "ratio", "worst_value", "best_value"
    return table_of(
        {
            "slicing": texts_at([slicing_name(plan, sliced)], 0 * models),
            "model": texts_at(plan.models, models),
            "figure": texts_at(plan.names, names),
            "worst": pa.array(worst, pa.string(), mask=used < 2),
            "best": pa.array(best, pa.string(), mask=used < 2),
            **dict(zip(titles, map(numbers, columns), strict=True)),
            "slices": numbers(used),
            "note": pa.array(
                [_note(count, sliced.count, min_rows) for count in used.tolist()], pa.string()
            ),
        }
    )


def _note(used: int, slices: int, min_rows: int) -> str | None:
    if used < 2:
        return "fewer than two slices have this figure" + " and enough rows" * bool(min_rows)
    why = "undefined" + " or too small" * bool(min_rows)
    return f"{slices - used:,} of {slices:,} slices left out as {why}" if used < slices else None


def against(plan: Plan, slicings: Sequence[Sliced], reference: str, min_rows: int) -> pa.Table:
    """Each other slice of the reference's slicing, or every slice if the reference is "all"."""
    home, row = _find(plan, slicings, reference)
    with np.errstate(all="ignore"):
        tables = [
            _against(plan, sliced, row, reference, min_rows, overlapping=not home.keys)
            for sliced in ([home] if home.keys else slicings[1:])
        ]
    return pa.concat_tables(tables)


def _find(plan: Plan, slicings: Sequence[Sliced], name: str) -> tuple[Sliced, Findings]:
    known: list[str] = []
    for sliced in slicings:
        for found in sliced.pieces():
            if name in (names := _names(plan, sliced, found)):
                return sliced, found.take(np.array([names.index(name)]))
            known += names[: _SHOWN_NAMES - len(known)]
    raise InputError(
        Option("reference", name),
        " is not a slice: use a name from the column 'slice', such as ",
        ", ".join(map(repr, known)),
    )


def _against(
    plan: Plan, sliced: Sliced, row: Findings, reference: str, min_rows: int, overlapping: bool
) -> pa.Table:
    found = plan.in_key_order(sliced.keys, _large_enough(sliced, min_rows))
    found = found.take(np.flatnonzero([name != reference for name in _names(plan, sliced, found)]))
    columns = np.empty((8, len(found.rows), len(plan.models), len(plan.names)))
    for number, place in enumerate(plan.places):
        one, other = (_bounded(plan, each, place, plan.level) for each in (found, row))
        # Slices share rows with "all", and may share clusters or a threshold with each other.
        shared = isinstance(plan.figure_at(place), Sharing)
        independent = not (overlapping or plan.design.clustered or shared)
        columns[..., number] = (
            *_difference(one, other, independent),
            *_ratio(one, other, independent),
            *np.broadcast_arrays(one.value, other.value),
        )
    rows, model, figure = np.indices(columns.shape[1:]).reshape(3, -1)
    titles = "gap", "low", "high", "ratio", "ratio_low", "ratio_high", "value", "reference_value"
    return table_of(
        {
            "slicing": texts_at([slicing_name(plan, sliced)], 0 * rows),
            "slice": texts_at(_names(plan, sliced, found) or [""], rows),
            "reference": texts_at([reference], 0 * rows),
            "model": texts_at(plan.models, model),
            "figure": texts_at(plan.names, figure),
            **dict(zip(titles, map(numbers, columns), strict=True)),
        }
    )


def _difference(one: _Bounded, other: _Bounded, independent: bool) -> _Bounded:
    """From the arms of the two intervals (Newcombe 1998), which add up at the worst."""
    joined = np.hypot if independent else np.add
    gap = one.value - other.value
    down = joined(one.value - one.low, other.high - other.value)
    up = joined(one.high - one.value, other.value - other.low)
    return _Bounded(gap, gap - down, gap + up)


def _ratio(one: _Bounded, other: _Bounded, independent: bool) -> _Bounded:
    """The same on the scale of logarithms. A value of 0 has none, so its bounds are divided."""
    logs = (_Bounded(*np.log(np.maximum(side, 0))) for side in (one, other))
    _, low, high = np.exp(_difference(next(logs), next(logs), independent))
    zero = (one.value == 0) | (other.value == 0)
    low = np.where(zero, np.maximum(one.low, 0) / other.high, low)
    high = np.where(zero, one.high / np.maximum(other.low, 0), high)
    signed = (one.value < 0) | (other.value < 0)
    return _Bounded(*np.where(signed, np.nan, (one.value / other.value, low, high)))
