"""With clusters, each row carries its whole cluster's influence on a figure of all rows."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.engine.slices.dealing import Dealer, Placement
from fastroc.engine.slices.job import Shared
from fastroc.execution.executor import Piece
from fastroc.inputs.rows import Rows
from fastroc.summary.scored_rows import ScoredRows


def carrying(dealer: Dealer, shared: Sequence[Shared]) -> Dataset:
    """The rows, with a further column for each shared figure and model."""
    data, placement = dealer.data, dealer.placement(())
    columns, task_bytes = len(shared) * len(data.shape.names), dealer.sizes.split_bytes
    parts, heavy = dealer.dealt(placement, all_keys=True), np.zeros((columns, 0))
    if placement.heavy is not None:
        task = functools.partial(_heavy_totals, data.shape, shared, placement)
        heavy = functools.reduce(np.add, parts.map(task, None, task_bytes))
    parts = parts.keep(
        functools.partial(_with_columns, data.shape, shared, placement, heavy), task_bytes
    )
    lengths = [sum(tag[1] for tag in tags) for tags in parts.tags()]
    shape = dataclasses.replace(data.shape, carried=data.shape.carried + columns)
    return Dataset(parts, shape, lengths, data.row_bytes + 8 * columns, data.threads)


def _by_cluster(
    shape: Shape, shared: Sequence[Shared], placement: Placement, rows: Rows
) -> tuple[Array, Array]:
    """Each row's cluster, and for each column the clusters' totals."""
    (clusters, count), arranged = placement.heavy_places(rows.keys[-1]), Arrangement(rows)
    units, weights, totals = arranged.take(clusters), arranged.take(rows.weights), []
    for each in shared:
        for model, scale in enumerate(shape.layout.scales):
            keys = arranged.keys(scale, rows.scores[model])
            own = each.influences(model, ScoredRows(keys, arranged.spans, each.total, scale))
            totals.append(np.bincount(units, own if weights is None else own * weights, count))
    return clusters, np.stack(totals, dtype=np.float64)


def _heavy_totals(
    shape: Shape, shared: Sequence[Shared], placement: Placement, _: int, pieces: Iterator[Piece]
) -> Iterator[Array]:
    if (rows := shape.joined(pieces)) is not None and placement.heavy is not None:
        yield _by_cluster(shape, shared, placement, rows)[1][:, : len(placement.heavy)].copy()


def _with_columns(
    shape: Shape,
    shared: Sequence[Shared],
    placement: Placement,
    heavy: Array,
    _: int,
    pieces: Iterator[Piece],
) -> Iterator[Piece]:
    if (rows := shape.joined(pieces)) is not None:
        clusters, totals = _by_cluster(shape, shared, placement, rows)
        totals[:, : heavy.shape[1]] = heavy
        scores = [*rows.scores, *totals.take(clusters, axis=1)]
        yield Piece((0, rows.length), rows._replace(scores=scores).columns)
