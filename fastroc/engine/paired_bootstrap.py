"""A bootstrap in which every model is scored on the same resampled rows or clusters."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from fastroc.core.errors import Option
from fastroc.core.types import Array
from fastroc.engine.held import Classes, Held
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, thread_count
from fastroc.inference.bootstrap.draws import Multipliers, Urn, rows_to_draw
from fastroc.inference.bootstrap.stratified import GROUP, Plan
from fastroc.inference.bootstrap.walks import Figure, cell_starts
from fastroc.kernels.sort.sorting import sorted_with_order
from fastroc.kernels.stats.resampling import add_by_cell
from fastroc.kernels.stats.sums import unit_of

GROUP_ROWS = 1 << 16  # in all resamples of a group, so that they stay in the cache
THREAD_BYTES = 40  # a row of a resample

Draw = Callable[[np.random.Generator, int], list[Array]]


def _cells(keys: Classes, figure: Figure) -> tuple[list[Array], int]:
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


def _way_to_draw(held: Held, weight_kind: str | None) -> Draw:
    masses = held.weights or [np.ones(rows) for rows in held.total]
    if held.clusters is None and weight_kind != "sampling":
        urns = [(Urn(m), rows_to_draw(total)) for m, total in zip(masses, held.total, strict=True)]
        return lambda random, count: [urn.draw(random, np.full(count, n)) for urn, n in urns]
    # A multiplier is never 0, so no resample loses a class that only a few clusters hold.
    masses = [mass * unit_of(max(held.total)) for mass in masses]
    if held.clusters is None:
        sources = [Multipliers(mass, np.square(mass)) for mass in masses]
        return lambda random, count: [source.draw(random, count) for source in sources]
    classes, clusters = list(zip(masses, held.clusters, strict=True)), held.cluster_count

    def draw(random: np.random.Generator, count: int) -> list[Array]:
        multipliers = random.standard_exponential((count, clusters))
        return [multipliers.take(codes, axis=1) * mass for mass, codes in classes]

    return draw


def resampled(
    held: Held, weight_kind: str | None, figure: Figure, plan: Plan, progress: bool
) -> Array:
    """The figure, with a row for each resample and a column for each model."""
    rows = sum(map(len, held.keys[0]))
    size = max(1, min(GROUP, GROUP_ROWS // rows))
    shared = held.size + 8 * (rows + 2 * plan.resamples) * len(held.keys)
    each = THREAD_BYTES * size * rows
    held.budget.require(
        shared + each, "the paired bootstrap", ", or lower ", Option("resamples"), " or the rows"
    )
    threads = thread_count(held.threads, rows * plan.resamples // 8)
    models = [_cells(keys, figure) for keys in held.keys]
    draw = _way_to_draw(held, weight_kind)

    def score(group: slice) -> Array:
        drawn = draw(plan.generator(group), group.stop - group.start)
        totals = np.stack([masses.sum(axis=1) for masses in drawn])
        return np.hstack([_figure_of(figure, drawn, totals, *model) for model in models])

    out, groups = np.empty((plan.resamples, len(models))), plan.groups(size)
    found = in_order(score, groups, min(threads, (held.budget.room - shared) // each))
    with progress_bar(progress, "Resampling") as show:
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
