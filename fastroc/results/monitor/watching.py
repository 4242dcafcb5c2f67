"""From keyed summaries to the monitor's table: score each window, and judge it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.lazy import pa
from fastroc.core.options import require_share
from fastroc.core.types import Array
from fastroc.engine.keyed.scoring import ModelScorer, side_by_side
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.execution import costs
from fastroc.figures.background import AgainstBackground
from fastroc.figures.measures import GROWING_WITH_ROWS
from fastroc.figures.support import Support
from fastroc.inference.holm import holm
from fastroc.inference.intervals import Single
from fastroc.inference.variance import Variance
from fastroc.inputs.rows import Rows
from fastroc.results.evaluation.asking import Asked, with_keys
from fastroc.results.evaluation.columns import key_order, numbers, texts_at
from fastroc.results.evaluation.of_summaries import key_names, planned
from fastroc.results.evaluation.tables import RESERVED, Plan
from fastroc.results.gate import broken
from fastroc.results.gate.checks import by_figure
from fastroc.results.gate.outcomes import SURELY
from fastroc.results.monitor import alerts
from fastroc.results.monitor.alerts import Series, Spans, Timeline
from fastroc.results.monitor.monitor import Monitor
from fastroc.results.monitor.periods import Periods
from fastroc.summary.keyed.directory import Directory
from fastroc.summary.keyed.grouped import Grouped, whole_of
from fastroc.summary.keyed.selection import Selection
from fastroc.summary.keyed.slice_block import ROWS
from fastroc.summary.keyed.windows import Windows

_OWN_COLUMNS = frozenset(["reference", "change", "alert"])
_NOTES = (
    "more of the labelled rows have no score than in the reference",
    "not judged: the reference has too few periods",
    "not judged: the reference has no interval",
)
_UNSCORED, _TOO_NEW, _NO_REFERENCE = range(len(_NOTES))


class _Scored(NamedTuple):
    """One slicing. The first two have a place for each slice and, within that, each period."""

    periods: Findings
    windows: Findings
    reference: Findings | None  # a place for each slice


def watch(
    selection: Selection,
    asked: Asked,
    time: object,
    window: object,
    by: object,
    each: object,
    margin: float | Mapping[str, float],
    reference: object,
) -> Monitor:
    require_share("level", asked.level, ends=False)
    metadata = {str(own.metadata.name): own.metadata for own in selection.summaries}
    job, plan, designs = planned(asked, metadata, None)
    margins, (names, slicings) = _margins(plan, margin), key_names(by, each)
    if not isinstance(time, str) or time in names:
        raise InputError(Option("time"), " must name one key, and not one that also makes slices")
    keys = selection.keys([*names, time])
    plan = with_keys(plan, keys.names, keys.types, RESERVED | _OWN_COLUMNS)
    periods, period_of = _periods(keys.of_keys([len(names)]))
    places = np.arange(periods.count)
    windows, fixed = Spans(periods.firsts(window), places + 1), None
    references = Spans(0 * places, windows.firsts)
    if reference is not None:
        fixed = periods.between(reference)
        references = Spans(*(np.full(periods.count, end) for end in fixed))
    scorers = [
        ModelScorer(job, model, designs[model], whole_of(summary, kept) if job.sharing else None)
        for model, (summary, kept) in enumerate(
            zip(selection.summaries, selection.kept, strict=True)
        )
    ]
    tables, timeline = [], Timeline(windows, references)
    for slicing in [(), *slicings]:
        slices, slice_of = _in_key_order(keys.of_keys(slicing))
        size = slices.length * periods.count * job.models * len(plan.names) * costs.WATCHED_ROW
        what = f"a table of {slices.length:,} slices over {periods.count:,} periods"
        selection.summaries[0].budget.require(size, what)
        groups = selection.by_model(
            np.where(period_of < 0, -1, slice_of * periods.count + period_of)
        )
        scored = _scored(job, scorers, selection, groups, slices.length, windows, fixed)
        tables.append(_table(plan, slicing, slices, scored, timeline, margins))
    undated = zip(
        selection.summaries, selection.by_model(np.where(period_of < 0, 0, -1)), strict=True
    )
    rows = max(int(summary.counts[own == 0, ROWS].sum()) for summary, own in undated)
    return _monitor(plan, periods, tables, rows)


def _margins(plan: Plan, margin: float | Mapping[str, float]) -> list[float]:
    for name, place in zip(plan.names, plan.places, strict=True):
        figure = plan.figure_at(place)
        if figure is None or isinstance(figure, AgainstBackground):
            raise InputError(f"{name} has no interval over a window, so it could raise no alert")
        if getattr(figure, "measure", None) in GROWING_WITH_ROWS:
            raise InputError(f"{name} grows with the number of rows: monitor a rate in its place")
    given = margin if isinstance(margin, Mapping) else dict.fromkeys(plan.names, margin)
    margins = by_figure(plan, "margin", given)
    if min(margins.values(), default=0) < 0:
        raise InputError(Option("margin"), " must be 0 or more")
    return [margins.get(figure, 0.0) for figure in range(len(plan.names))]


def _periods(times: Directory) -> tuple[Periods, Array]:
    """And each slice's period, or -1 if its time is missing."""
    dated, period_of = np.flatnonzero(times.gaps == 0), np.full(times.length, -1)
    if not len(dated):
        raise InputError(f"no row has a value of the key {times.names[0]!r}, so none has a period")
    distinct, numbers = times.take(dated).distinct()
    periods = Periods(times.names[0], distinct.column(times.names[0]))
    period_of[dated] = periods.order.argsort()[numbers]
    return periods, period_of


def _in_key_order(keys: Directory) -> tuple[Directory, Array]:
    slices, numbers = keys.distinct()
    if not keys.names:
        return slices, numbers
    order = np.from_dlpack(key_order(list(map(slices.column, slices.names)))).astype(np.int64)
    return slices.take(order), order.argsort()[numbers]


def _scored(
    job: Job,
    scorers: Sequence[ModelScorer],
    selection: Selection,
    groups: Sequence[Array],
    slices: int,
    windows: Spans,
    fixed: tuple[int, int] | None,
) -> _Scored:
    origins = np.arange(slices)[:, None] * len(windows.firsts)
    trailing = Windows(*((origins + ends).ravel() for ends in windows))
    reference = fixed and Windows(origins.ravel() + fixed[0], origins.ravel() + fixed[1])
    models = []
    for scorer, summary, own in zip(scorers, selection.summaries, groups, strict=True):
        grouped = Grouped(summary, own, len(trailing.firsts))
        alone = scorer.in_groups(grouped)
        is_wider = (trailing.stops - trailing.firsts > 1).any()
        wider = scorer.in_groups(grouped, trailing) if is_wider else alone
        models.append(
            [alone, wider, *([scorer.in_groups(grouped, reference)] if reference else [])]
        )
    periods, found, *others = (side_by_side(job, each) for each in zip(*models, strict=True))
    return _Scored(periods, found, others[0] if others else None)


def _over_time(plan: Plan, found: Findings, place: int, slices: int) -> Single:
    """With an axis for the slices, one for the periods and one for the models."""
    found = broken.as_zero(found, place, broken.is_backward(plan.figures[place], found, place))
    single = plan.single(found, place, slice(None))
    assert single is not None

    def shaped(values: Array | float) -> Array:
        return np.reshape(values, (slices, -1, len(plan.models)))

    variance, support = map(shaped, single.variance), map(shaped, single.support)
    return dataclasses.replace(
        single, value=shaped(single.value), variance=Variance(*variance), support=Support(*support)
    )


class _Rows(NamedTuple):
    """One slicing's rows of the table, and a place in each array for each of those."""

    table: pa.Table
    period: Array
    reference: Array
    p_value: Array
    notes: Array  # places in `_NOTES`, or -1


def _table(
    plan: Plan,
    slicing: tuple[int, ...],
    slices: Directory,
    scored: _Scored,
    timeline: Timeline,
    margins: Sequence[float],
) -> _Rows:
    periods, figures = len(timeline.windows.firsts), []
    assert scored.windows.unscored is not None
    lacks_scores, unscored = scored.windows.unscored.any(axis=(1, 2)), np.full(1, np.nan)
    with np.errstate(all="ignore"):
        if lacks_scores.any():
            shares = Series._make(f and alerts.unscored_share(f, slices.length) for f in scored)
            unscored = np.where(
                shares.windows.value > 0, alerts.more_unscored(timeline, shares), np.nan
            )
        for place, margin in zip(plan.places, margins, strict=True):
            series = Series._make(f and _over_time(plan, f, place, slices.length) for f in scored)
            found = alerts.judged(plan.figures[place], margin, timeline, series, scored.windows)
            figures.append(_with_unscored(found, unscored))
    used = np.flatnonzero((scored.windows.rows > 0) | lacks_scores)  # other windows are left out
    named = Rows.of_keys(slices.keys, slices.gaps_at(slicing)).take(used // periods)
    assert named.gaps is not None
    windows = scored.windows.take(used)._replace(keys=named.keys, gaps=named.gaps)
    each = len(plan.models) * len(plan.names)
    columns = (np.stack(own, axis=-1).reshape(-1, each)[used] for own in zip(*figures, strict=True))
    period = (used % periods).repeat(each)
    return _Rows(plan.table(slicing, windows), period, *(column.ravel() for column in columns))


def _with_unscored(found: alerts.Judged, unscored: Array) -> tuple[Array, Array, Array]:
    """The last three fields of `_Rows`. A model that stops giving scores alerts on each figure."""
    is_lacking = (unscored <= SURELY) & ~(found.p_value <= unscored)
    p_value = np.where(is_lacking, unscored, found.p_value)
    reasons = is_lacking, p_value == p_value, found.is_new
    return found.reference, p_value, np.select(reasons, [_UNSCORED, -1, _TOO_NEW], _NO_REFERENCE)


def _monitor(plan: Plan, periods: Periods, slicings: Sequence[_Rows], undated: int) -> Monitor:
    import pyarrow.compute as pc

    from fastroc.core.arrays import floats_of, from_numpy

    tables, *columns = zip(*slicings, strict=True)
    order = np.concatenate(columns[0]).argsort(kind="stable")
    period, reference, p_value, why = (np.concatenate(each)[order] for each in columns)
    table, p_adjusted = pa.concat_tables(tables).take(numbers(order)), p_value.copy()
    # All the checks of one period are one family, so quiet periods seldom raise any alert.
    for own in np.split(p_adjusted, np.flatnonzero(np.diff(period)) + 1):
        own[own == own] = holm(own[own == own])
    time, values = plan.keys[-1].column, floats_of(table["value"])
    table = table.drop_columns(time).add_column(0, time, periods.values.take(numbers(period)))
    urgent = texts_at(_NOTES, np.where(why == _UNSCORED, why, -1))
    notes = pc.coalesce(urgent, table["note"], texts_at(_NOTES, why))
    table = table.set_column(table.column_names.index("note"), "note", notes)
    with np.errstate(invalid="ignore"):
        added = {"reference": reference, "change": values - reference, "p_adjusted": p_adjusted}
    for name, column in added.items():
        table = table.append_column(name, numbers(column))
    table = table.append_column("alert", from_numpy(p_adjusted <= SURELY, p_adjusted == p_adjusted))
    return Monitor(table, plan, periods, period, undated)
