"""From an evaluation to the figures that its plot shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import require_choice
from fastroc.core.types import Array
from fastroc.plots import canvas
from fastroc.results.evaluation.gaps import slicing_name
from fastroc.results.evaluation.ranking import merit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastroc.results.evaluation.evaluation import Evaluation


def draw(
    evaluation: Evaluation, figure: str | None, kind: str, ax: Axes | None, slicing: str | None
) -> Axes:
    canvas.require_matplotlib()
    from fastroc.plots import slices

    plan, figure = evaluation._plan, evaluation.figures[0] if figure is None else figure
    require_choice("figure", figure, evaluation.figures)
    require_choice("kind", kind, ("values", "differences"))
    number, paired = evaluation.figures.index(figure), kind == "differences"
    if paired and not plan.pairs:
        raise InputError(Option("kind", kind), " needs two models or more, evaluated in pairs")
    pairs = [f"{plan.models[one]} − {plan.models[other]}" for one, other in plan.pairs]
    series = pairs if paired else plan.models
    table = evaluation.differences if paired else evaluation.table
    chosen, slicings = _chosen_slices(evaluation, slicing)
    title = f"Difference in {figure}" if paired else figure
    if len(series) > slices.MOST_SERIES and slicings and slicing is None:
        chosen[1:], slicings, title = False, [], f"{title} on all rows"
    rows = np.arange(len(table)).reshape(-1, len(series), len(evaluation.figures))[
        chosen, :, number
    ]

    def column(name: str) -> Array:
        return np.asarray(table[name].to_numpy()[rows])

    value = column("difference" if paired else "value")
    better = getattr(plan.figure_at(plan.places[number]), "better", "neither")
    figures = slices.SliceFigures(
        table["slice"].take(rows[:, 0]).to_pylist(),
        series,
        value,
        column("low"),
        column("high"),
        merit(value + 1 if paired and better == "nearer 1" else value, better),
        title,
        evaluation.level,
        0 if paired else 1 if better == "nearer 1" else None,
    )
    if len(slicings) == 1 and len(slicings[0]) == 1 and len(series) <= slices.MOST_SERIES:
        key = plan.keys[slicings[0][0]]
        if slices.is_continuous(along := table[key.column].take(rows[:, 0])):
            return slices.draw_line(ax, figures, along, key.name)
    return slices.draw_forest(ax, figures)


def _chosen_slices(evaluation: Evaluation, name: str | None) -> tuple[Array, list[tuple[int, ...]]]:
    """Which slices are drawn, "all" among them, and the keys of their slicings."""
    whole, *slicings = evaluation._sliced
    names = tuple(slicing_name(evaluation._plan, each) for each in slicings)
    if name is not None and not names:
        raise InputError(Option("slicing"), " needs slices: evaluate with ", Option("by"))
    if name is not None:
        require_choice("slicing", name, names)
    drawn = [name in (None, each) for each in names]
    chosen = np.repeat([True, *drawn], [each.count for each in (whole, *slicings)])
    return chosen, [each.keys for each, wanted in zip(slicings, drawn, strict=True) if wanted]
