"""Rows held in memory, for the questions that need a row's scores together."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.budget import Budget
from fastroc.execution.threads import in_order, thread_count
from fastroc.inference.delong import effective_rows, require_two
from fastroc.inputs.keys.values import Key, Kind, key_of
from fastroc.inputs.rows import Rows
from fastroc.inputs.scale import Scale
from fastroc.inputs.source import Source
from fastroc.kernels.sort.runs import append_by_class
from fastroc.summary.block import Mass
from fastroc.summary.build.collector import Collector
from fastroc.summary.metadata import Metadata
from fastroc.summary.summary import require_classes

Classes = tuple[Array, Array]  # of the positive rows, and of the negative

# Bytes a row, with what sorting and ranking take.
ROW_BYTES, SCORE_BYTES, WEIGHT_BYTES, CLUSTER_BYTES = 32, 16, 40, 64


class Held(NamedTuple):
    """Rows that weigh something, in the same order in every column."""

    keys: list[Classes]  # for each model
    weights: Classes | None
    clusters: Classes | None  # numbered from 0
    total: Mass
    metadata: Metadata
    budget: Budget
    threads: int | None
    size: int  # bytes

    def shares(self, side: int) -> Any:
        """Each row's share of its class: an array, or one number for all."""
        return (1 if self.weights is None else self.weights[side]) / self.total[side]

    @property
    def cluster_count(self) -> int:
        return 1 + max(int(codes.max()) for codes in self.clusters or ())

    def by_cluster(self, side: int, values: Any) -> Array:
        assert self.clusters is not None
        codes = self.clusters[side]
        return np.bincount(codes, np.broadcast_to(values, len(codes)), self.cluster_count)

    def class_rows(self, weight_kind: str | None) -> tuple[float, float]:
        """The independent rows or clusters of each class. Refuses too few."""
        require_classes(self.metadata, self.total)
        if self.clusters is None and weight_kind != "sampling":
            require_two(self.total, "rows")
            return self.total
        shares = [self.shares(side) for side in (0, 1)]
        if self.clusters is not None:
            shares = [self.by_cluster(side, shares[side]) for side in (0, 1)]
        pos, neg = (effective_rows(float(np.square(share).sum())) for share in shares)
        require_two((pos, neg), f"effective {'rows' if self.clusters is None else 'clusters'}")
        return pos, neg


def hold(source: Source, collectors: Sequence[Collector]) -> Held:
    """Read the rows once, and pass them on to the collectors, one for each score or none."""
    titles, options = source.titles, source.options
    row_bytes = ROW_BYTES + SCORE_BYTES * len(titles.scores)
    row_bytes += WEIGHT_BYTES * bool(titles.weights) + CLUSTER_BYTES * len(titles.keys)
    batches, names, rows, dropped, name_bytes = [], [], 0, 0, 0
    for batch in source.batches():
        rows, dropped = rows + len(batch.positive), dropped + batch.dropped
        if len(batch.positive):
            batches.append(batch._replace(keys=[]))
            names += [key_of(column, titles.keys[0]) for column in batch.keys]
            name_bytes += 3 * names[-1][0].nbytes if names else 0  # with their hash table
        expected = rows if options.missing == "drop" else max(rows, source.rows or 0)
        source.budget.require(
            expected * row_bytes + name_bytes,
            f"holding {expected:,} rows for a paired or clustered analysis",
            ", or use fewer rows or scores",
        )
        for column, collector in enumerate(collectors):
            collector.expected_rows = collector.expected_rows or source.rows or 0
            collector.add(batch, column)

    def split(column: int) -> tuple[Classes, Classes]:
        scales = [Scale.of(b.scores[column], b.types[column], options.direction) for b in batches]
        scale = functools.reduce(Scale.widened, scales or [Scale("float64", options.direction)])
        scores = (
            np.asarray(b.scores[column], None if own.family == scale.family else scale.family)
            for b, own in zip(batches, scales, strict=True)
        )
        return _by_class(batches, scores, scale.flip, rows)

    keys, weights = [], None
    threads = thread_count(options.threads, rows)
    for own_keys, own_weights in in_order(split, range(len(titles.scores)), min(threads, 2)):
        keys.append(own_keys)
        weights = own_weights if titles.weights else None
    clusters = _by_class(batches, _codes(names, titles.keys[0]), 0, rows)[0] if names else None
    with np.errstate(over="ignore"):
        total = Mass(*(map(len, keys[0]) if weights is None else (w.sum().item() for w in weights)))
    metadata = dataclasses.replace(
        Metadata.blank(options),
        labels=source.labels,
        weighted=weights is not None,
        rows=rows,
        dropped=dropped,
    )
    size = rows * row_bytes
    return Held(keys, weights, clusters, total, metadata, source.budget, options.threads, size)


def _by_class(batches: list[Rows], columns: Any, flip: int, rows: int) -> tuple[Classes, Classes]:
    """A column's keys and the weights, by class."""
    keys = np.empty(rows, np.int64)
    weights = np.empty(rows if batches and batches[0].weights is not None else 0)
    front, back = 0, rows
    for batch, column in zip(batches, columns, strict=True):
        front, back = append_by_class(
            column, batch.positive, batch.weights, flip, keys, weights, front, back
        )
    return (keys[:front], keys[back:]), (weights[:front], weights[back:])


def _codes(named: list[tuple[Key, Kind]], title: str) -> list[Array]:
    """The clusters of each batch's rows, numbered from 0."""
    import pyarrow as pa

    keys, kinds = zip(*named, strict=True)
    joined = functools.reduce(lambda a, b: a.merged(b, title), kinds).joined(keys)
    encoded = (pa.array(joined) if isinstance(joined, np.ndarray) else joined).dictionary_encode()
    return np.split(np.from_dlpack(encoded.indices), np.cumsum(list(map(len, keys)))[:-1])
