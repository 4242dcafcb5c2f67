"""The pairs of classes, for rows that do not fit in memory or lie on a cluster.

Each score column is cut into ranges. Pairs in different ranges follow from the ranges' masses.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.multiclass import class_masses, doubled_wins_of
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.engine.slices.dealing import Dealer
from fastroc.engine.slices.ranges import Cuts, Run, joined_runs
from fastroc.execution import costs
from fastroc.execution.executor import Page, Piece
from fastroc.figures.figure import units_of


def masses_of(data: Dataset, count: int) -> Array:
    """The rows, or the weight, of each class."""
    return np.asarray(
        sum(
            data.parts.map(
                functools.partial(_masses, data.shape, count), None, data.shape.budget.share
            )
        )
    )


def _masses(shape: Shape, count: int, _: int, pieces: Iterator[Piece]) -> Iterator[Array]:
    return (class_masses(rows.scores[-1], count, rows.weights) for rows in shape.rows_in(pieces))


def doubled_wins_by_class(data: Dataset, masses: Array) -> Array:
    """For each two classes, twice the pairs in which the first has the better score.

    The score is the first class's own column, or the only one. Without weights these are Python's
    integers. With them, each class's weights are in its `units_of`.
    """
    count, models = len(masses), len(data.shape.names)
    dealer = Dealer(data, costs.RANGE_ROW)
    placement = dealer.placement(())
    cuts = [Cuts(np.zeros(0, np.int64), True)] * models
    if placement.large:
        cuts = dealer.cuts(
            dealer.sample_of(placement, placement.large[0]), data.shape.layout.scales
        )
    firsts = list(itertools.accumulate((len(each.keys) + 1 for each in cuts), initial=0))
    units = units_of(masses) if data.shape.metadata.weighted else None
    task_bytes = (
        min(data.length, dealer.sizes.whole) * dealer.sizes.row_bytes
        if not placement.large
        else dealer.sizes.split_bytes
    )
    ranges = dealer.dealt(placement).shuffle(
        functools.partial(_to_ranges, data.shape, count, units, cuts, firsts),
        firsts[-1],
        task_bytes,
    )
    kind = object if units is None else np.float64
    wins, above = np.zeros((count, count), kind), np.zeros((models, count), kind)
    for model, own, within, mass in ranges.map(
        functools.partial(_count, count, firsts),
        None,
        max(task_bytes, dealer.sizes.range * costs.RANGE_ROW),
    ):
        wins[own] += within.astype(kind) + 2 * np.outer(above[model, own], mass.astype(kind))
        above[model] += mass.astype(kind)
    return wins


def _to_ranges(
    shape: Shape,
    count: int,
    units: Array | None,
    cuts: Sequence[Cuts],
    firsts: Sequence[int],
    number: int,
    pieces: Iterator[Piece],
) -> Iterator[Page]:
    if (rows := shape.joined(pieces)) is None:
        return
    classes = rows.scores[-1].astype(np.min_scalar_type(count))
    # Each class weighs about 1, so that products stay in range.
    weights = None if rows.weights is None or units is None else rows.weights * units[classes]
    for model, scale in enumerate(shape.layout.scales):
        run = Run.of(scale.keys(rows.scores[model]), classes, count, weights, cuts[model])
        yield Page(Piece(number, run[:3]), firsts[model], run.starts)


def _count(
    count: int, firsts: Sequence[int], number: int, pieces: Iterator[Piece]
) -> Iterator[tuple[int, list[int], Array, Array]]:
    if not (received := sorted(pieces, key=lambda piece: piece.tag)):
        return
    keys, classes, mass = joined_runs([piece.columns for piece in received])
    if mass is not None and mass.dtype.kind == "i":
        mass = mass.astype(np.int64 if mass.sum() < 2**31 else np.float64)
    codes, model = classes.astype(np.int32), int(np.searchsorted(firsts, number, "right")) - 1
    own = [model] if len(firsts) > 2 else list(range(count))
    wins = [doubled_wins_of(each, keys, 0, codes, mass, count) for each in own]
    yield model, own, np.stack(wins), class_masses(codes, count, mass)
