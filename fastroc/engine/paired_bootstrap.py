"""A bootstrap in which every model is scored on the same resampled rows or clusters."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fastroc.core.errors import Option
from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dataset import Dataset
from fastroc.execution import costs
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, thread_count
from fastroc.inference.bootstrap.draws import Multipliers, Urn, rows_to_draw
from fastroc.inference.bootstrap.stratified import GROUP, Resampling
from fastroc.inference.bootstrap.walks import Figure, cell_starts
from fastroc.inference.variance import Design
from fastroc.inputs.keys.numbering import numbered
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.kernels.stats.resampling import add_by_cell
from fastroc.kernels.stats.sums import unit_of

GROUP_ROWS = 1 << 16  # in all resamples of a group, so that they stay in the cache

Draw = Callable[[np.random.Generator, int], list[Array]]


def _cells(keys: Sequence[Array], figure: Figure) -> tuple[list[Array], int]:
    """Each row's cell of a model's curve, by class, and the number of cells."""
    ascending, order = sorted_with_order(np.concatenate(keys))
    ties = np.flatnonzero(np.append(True, ascending[1:] != ascending[:-1]))
    positive = order < len(keys[0])
    has_pos, has_neg = (np.logical_or.reduceat(is_in, ties) for is_in in (positive, ~positive))
    is_first = np.zeros(len(order), bool)
    is_first[ties] = cell_starts(figure, has_pos, has_neg)
    cells = ascending  # no longer needed, and as large
    cells[order] = is_first.cumsum() - 1
    return np.split(cells, [len(keys[0])]), int(np.count_nonzero(is_first))


def _way_to_draw(
    masses: list[Array], clusters: list[Array] | None, weight_kind: str | None
) -> Draw:
    """Each list has an array for the positives, and one for the negatives."""
    totals = [float(mass.sum()) for mass in masses]
    if clusters is None and weight_kind != "sampling":
        urns = [(Urn(m), rows_to_draw(total)) for m, total in zip(masses, totals, strict=True)]
        return lambda random, count: [urn.draw(random, np.full(count, n)) for urn, n in urns]
    # A multiplier is never 0, so no resample loses a class that only a few clusters hold.
    masses = [mass * unit_of(max(totals)) for mass in masses]
    if clusters is None:
        sources = [Multipliers(mass, np.square(mass)) for mass in masses]
        return lambda random, count: [source.draw(random, count) for source in sources]
    classes, units = (
        list(zip(masses, clusters, strict=True)),
        1 + max(int(c.max()) for c in clusters),
    )

    def draw(random: np.random.Generator, count: int) -> list[Array]:
        multipliers = random.standard_exponential((count, units))
        return [multipliers.take(codes, axis=1) * mass for mass, codes in classes]

    return draw


def resampled(data: Dataset, design: Design, figure: Figure, plan: Resampling) -> Array:
    """The figure, with a row for each resample and a column for each model."""
    shape, size = data.shape, max(1, min(GROUP, GROUP_ROWS // data.length))
    shared = data.length * (2 * data.row_bytes + costs.HELD_ROW) + 8 * (
        data.length + 2 * plan.resamples
    ) * len(shape.names)
    each = costs.RESAMPLED_ROW * size * data.length
    shape.budget.require(
        shared + each,
        "the paired bootstrap, which holds its rows,",
        ", or use ",
        Option("method", "influence"),
    )
    threads = thread_count(shape.options.threads, data.length * plan.resamples // 8)
    rows = shape.layout.joined(list(data.batches()))
    arranged = Arrangement(rows)

    def by_class(column: Array) -> list[Array]:
        return np.split(column, [arranged.spans[1]])

    columns = zip(shape.layout.scales, rows.scores, strict=True)
    models = [_cells(by_class(arranged.keys(scale, scores)), figure) for scale, scores in columns]
    masses = by_class(
        np.ones(arranged.length) if rows.weights is None else arranged.take(rows.weights)
    )
    clusters = by_class(arranged.take(numbered(rows.keys)[0])) if design.clustered else None
    draw = _way_to_draw(masses, clusters, design.weight_kind)

    def score(group: slice) -> Array:
        drawn = draw(plan.generator(group), group.stop - group.start)
        totals = np.stack([masses.sum(axis=1) for masses in drawn])
        return np.hstack([_figure_of(figure, drawn, totals, *model) for model in models])

    out, groups = np.empty((plan.resamples, len(models))), plan.groups(size)
    found = in_order(score, groups, min(threads, (shape.budget.room - shared) // each))
    with progress_bar(data.progress, "Resampling") as show:
        for group, values in zip(groups, found, strict=True):
            out[group] = values
            show(group.stop, plan.resamples)
    return out


def _figure_of(
    figure: Figure, drawn: Sequence[Array], totals: Array, cells: Sequence[Array], count: int
) -> Array:
    masses, out = np.zeros((2, totals.shape[1], count)), figure.start(totals.shape[1])
    for side in (0, 1):
        add_by_cell(cells[side], drawn[side], masses[side])
    figure.add(list(masses), np.zeros_like(totals), totals, out)
    return figure.finish(out)
