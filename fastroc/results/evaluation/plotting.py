"""From an evaluation to the figures that its plot shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice
from fastroc.core.types import Array
from fastroc.plots import canvas
from fastroc.results.evaluation.gaps import slicing_name
from fastroc.results.evaluation.ranking import merit
from fastroc.results.evaluation.sections import Section, whole_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(
    sections: Sequence[Section], figure: str, kind: str, ax: Axes | None, slicing: str | None
) -> Axes:
    """Either one section with a single target, or several without slices."""
    canvas.require_matplotlib()
    from fastroc.plots import slices

    require_choice("kind", kind, ("values", "differences"))
    plan, paired = sections[0].plan, kind == "differences"
    if paired and not plan.pairs:
        raise InputError(Option("kind", kind), " needs two models or more, evaluated in pairs")
    pairs = [f"{plan.models[one]} − {plan.models[other]}" for one, other in plan.pairs]
    series = pairs if paired else plan.models
    table = whole_table(sections, Section.differences if paired else Section.values)
    chosen, slicings = _chosen_slices(sections[0], slicing)
    title = f"Difference in {figure}" if paired else figure
    title += f" ({plan.targets[0]})" if plan.targets and len(sections) == 1 else ""
    if len(series) > slices.MOST_SERIES and slicings and slicing is None:
        chosen[1:], slicings, title = False, [], f"{title} on all rows"
    rows = np.arange(len(table)).reshape(-1, len(series), len(plan.names))
    rows = rows[chosen if len(sections) == 1 else slice(None), :, plan.names.index(figure)]

    def column(name: str) -> Array:
        return np.asarray(table[name].to_numpy()[rows])

    value = column("difference" if paired else "value")
    better = plan.better[plan.place_of(figure)]
    figures = slices.SliceFigures(
        table["slice" if len(sections) == 1 else "target"].take(rows[:, 0]).to_pylist(),
        series,
        value,
        column("low"),
        column("high"),
        merit(value + 1 if paired and better == "nearer 1" else value, better),
        title,
        plan.level,
        0 if paired else 1 if better == "nearer 1" else None,
    )
    if len(slicings) == 1 and len(slicings[0]) == 1 and len(series) <= slices.MOST_SERIES:
        key = plan.keys[slicings[0][0]]
        if slices.is_continuous(along := table[key.column].take(rows[:, 0])):
            return slices.draw_line(ax, figures, along, key.name)
    return slices.draw_forest(ax, figures)


def _chosen_slices(section: Section, name: str | None) -> tuple[Array, list[tuple[int, ...]]]:
    """Which slices are drawn, "all" among them, and the keys of their slicings."""
    whole, *slicings = section.sliced
    names = tuple(slicing_name(section.plan, each) for each in slicings)
    if name is not None and not names:
        raise InputError(Option("slicing"), " needs slices: evaluate with ", Option("by"))
    if name is not None:
        require_choice("slicing", name, names)
    drawn = [name in (None, each) for each in names]
    chosen = np.repeat([True, *drawn], [each.count for each in (whole, *slicings)])
    return chosen, [each.keys for each, wanted in zip(slicings, drawn, strict=True) if wanted]
