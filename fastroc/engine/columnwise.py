"""One figure for each of many score columns in memory, with the columns spread over threads."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from fastroc.core.options import Options
from fastroc.core.types import Array
from fastroc.engine.bare_auc import auc_of_source, auc_up_to
from fastroc.execution import costs
from fastroc.execution.budget import Budget
from fastroc.execution.progress import progress_bar
from fastroc.execution.threads import in_order, thread_count
from fastroc.inputs.source import Request, Source
from fastroc.inputs.widening import widened
from fastroc.kernels.count.classes import copy_columns
from fastroc.kernels.count.pairs import small_auc
from fastroc.summary.builders import building
from fastroc.summary.builders.small import small_summary
from fastroc.summary.summary import Summary

T = TypeVar("T")

TILE_COLUMNS = 8  # a cache line of float64
DIRECT_ROWS = 1 << 20  # up to here, one thread gains nothing by cutting the scores into ranges


class Columns(NamedTuple):
    """Equally long score columns. `read` gives those numbered, in types that kernels take."""

    width: int
    rows: int
    read: Callable[[range], Iterable[Array]]

    @classmethod
    def of_matrix(cls, matrix: Array) -> Columns:
        rows, width = matrix.shape
        by_rows = matrix.flags.c_contiguous and matrix.flags.aligned and width > 1
        tiled = by_rows and matrix.dtype in ("f8", "f4", "i8", "i4")

        def read(numbers: range) -> Iterable[Array]:
            if not tiled:
                return (widened(matrix[:, c], "y_score")[0] for c in numbers)
            tile = np.empty((len(numbers), rows), matrix.dtype)
            copy_columns(matrix.reshape(-1), width, numbers.start, tile)
            return list(tile)

        return cls(width, rows, read)

    def map(self, work: Callable[[int, Array, Options], T], options: Options) -> list[T]:
        """Call `work` with each column's number, its scores, and the options to score it with."""
        room, rows = min(Budget.of(options.memory).share, costs.MOST_FOR_COLUMNS), max(1, self.rows)
        usable = thread_count(options.threads, rows * self.width)
        threads = max(1, min(usable, self.width, room // (rows * costs.COLUMN_ROW)))
        inner = dataclasses.replace(options, threads=usable // threads, progress=False)
        most = max(1, min(TILE_COLUMNS, min(costs.MOST_TILE, room // threads) // (8 * rows)))
        tiles = min(self.width, threads * -(-self.width // (most * threads)))
        bounds = [self.width * t // tiles for t in range(tiles + 1)]

        def run(numbers: range) -> list[T]:
            return [work(c, s, inner) for c, s in zip(numbers, self.read(numbers), strict=True)]

        results: list[T] = []
        with progress_bar(options.progress, "Scoring") as show:
            for done in in_order(
                run, itertools.starmap(range, itertools.pairwise(bounds)), threads
            ):
                results += done
                show(len(results), self.width)
        return results


def classes_present(positive: Array, weights: Array | None) -> tuple[bool, bool]:
    """Whether the positive and the negative class have any weight."""
    if weights is None:
        positives = int(np.count_nonzero(positive))
        return positives > 0, positives < len(positive)
    counted = weights > 0
    return bool((counted & positive).any()), bool((counted > positive).any())


def _source(positive: Array, scores: Array, weights: Array | None, options: Options) -> Source:
    request = Request(positive, {"y_score": scores}, weights)
    return Source(request, options.without_labels())


def summary_of(positive: Array, scores: Array, weights: Array | None, options: Options) -> Summary:
    columns = [positive, scores] if weights is None else [positive, scores, weights]
    few = small_summary(columns, None, options.without_labels())
    return few or building.summarise(_source(positive, scores, weights, options))[0]


def auc_of(
    positive: Array,
    scores: Array,
    weights: Array | None,
    options: Options,
    max_fpr: float | None = None,
) -> float:
    """The AUC of checked rows, in which both classes have weight."""
    if max_fpr is not None or weights is not None:
        if len(scores) < building.SAMPLE_FROM:
            return auc_up_to(summary_of(positive, scores, weights, options), max_fpr)
    elif len(scores) < (DIRECT_ROWS if options.threads == 1 else building.SAMPLE_FROM):
        return small_auc(positive if options.direction == "higher" else ~positive, scores)
    return auc_of_source(_source(positive, scores, weights, options), max_fpr)
