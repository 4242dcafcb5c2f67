"""Figures of queries. Each query becomes one row, and the engine then takes means as of any rows.

Where a slicing cuts through a query, each slice has the list of its own rows.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.engine.slices.arrangement import Arrangement
from fastroc.engine.slices.dataset import Dataset, Shape
from fastroc.engine.slices.dealing import Dealer, Placement
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.ranking import Ranking
from fastroc.engine.slices.scoring import Scorer, Sliced
from fastroc.engine.slices.whole_table import score_together
from fastroc.execution import costs
from fastroc.execution.executor import Piece
from fastroc.figures.queries import GroupAuc, Lists, Ndcg, OfQueries
from fastroc.inference.variance import Design
from fastroc.inputs.keys.numbering import numbered, one_row_each
from fastroc.inputs.rows import DROPPED, MARKS, Rows
from fastroc.inputs.scale import Scale
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.segments import Position, split_sums

FEW_QUERIES = 20  # which may each have one row by chance
_VALUES = Scale("float64", "higher")


def score_queries(
    data: Dataset, job: Job, query: int, is_graded: bool, slicings: Sequence[tuple[int, ...]]
) -> list[Sliced]:
    """`query` is a key's place, and any cluster's follows it. The figures of queries come first.

    If `is_graded`, the rows carry their grades last.
    """
    figures = [each[0] for each in job.figures if isinstance(each[0], OfQueries)]
    pooled = dataclasses.replace(job, figures=job.figures[len(figures) :])
    if not pooled.figures:  # it still counts the rows
        pooled = dataclasses.replace(pooled, design=None)
    found = score_together(data, pooled, slicings, False)
    has_clusters = len(data.shape.layout.key_types) > query + 1
    for sliced in found if figures else ():
        size = sliced.count * job.slice_bytes
        data.shape.budget.require(size, f"the figures of queries in {sliced.count:,} slices")
        queries, base, means = (
            _as_rows(data, figures, query, is_graded, sliced.keys),
            sliced.whole(),
            [],
        )
        if not sliced.keys and queries.length >= data.length > FEW_QUERIES:
            raise InputError(
                "every query has just one row, so any model would order it perfectly: ",
                Option("query"),
                " must name the user or the search, and not the row",
            )
        for place, figure in enumerate(figures):
            is_weighted = data.shape.metadata.weighted or isinstance(figure, GroupAuc)
            design = Design("sampling" if is_weighted else None, has_clusters)
            own = Job(job.models, [[figure] * job.models], job.design and design, job.pairs)
            own = dataclasses.replace(own, large_clusters=own.clustered and bool(sliced.keys))
            rows = queries.derived(
                functools.partial(_of_figure, place, job.models, is_weighted),
                [_VALUES] * job.models,
            )
            metadata = dataclasses.replace(
                rows.shape.metadata, weighted=is_weighted, weight_kind=design.weight_kind
            )
            rows = dataclasses.replace(
                rows, shape=dataclasses.replace(rows.shape, metadata=metadata)
            )
            mean = (
                Scorer(rows, own)
                .score(own, sliced.keys)
                .whole()
                .in_order_of(base, sliced.key_types)
            )
            means.append(mean if mean.sizes is None else mean._replace(sizes=mean.sizes[:, [0, 0]]))
        counts = {
            name: getattr(base, name) for name in ("gaps", "rows", "masses", "scored", "unscored")
        }
        sliced.replace(means[0].with_figures_of([*means[1:], base])._replace(**counts))
    return found


def _as_rows(
    data: Dataset,
    figures: Sequence[OfQueries],
    query: int,
    is_graded: bool,
    slicing: tuple[int, ...],
) -> Dataset:
    """A row for each query. It carries, for each figure, its weight and each model's value."""
    shape, columns = data.shape, len(figures) * (len(data.shape.names) + 1)
    dealer = Dealer(data, costs.LISTED_ROW + 8 * columns)
    placement = dealer.placement((*slicing, query))
    if placement.large:
        raise InputError(
            f"a query has over {dealer.sizes.whole * 9 // 10:,} rows, which is all that one task "
            "can take: raise ",
            Option("memory"),
        )
    task = functools.partial(_in_part, shape, placement, figures, query, is_graded)
    parts = dealer.dealt(placement, all_keys=True).keep(
        task, placement.most_rows * dealer.sizes.row_bytes
    )
    own = dataclasses.replace(
        shape, layout=shape.layout._replace(scales=()), names=[], carried=columns
    )
    return Dataset(
        parts, own, list(map(sum, parts.tags())), data.row_bytes + 8 * columns, data.threads
    )


def _in_part(
    shape: Shape,
    placement: Placement,
    figures: Sequence[OfQueries],
    query: int,
    is_graded: bool,
    _: int,
    pieces: Iterator[Piece],
) -> Iterator[Piece]:
    if (rows := shape.joined(pieces)) is None:
        return
    queries, count = placement.slices_of(placement.reduced(rows))
    if len(rows.keys) > query + 1:
        _require_one_cluster(rows, query)
    lists = _Lists(rows, Arrangement(rows, queries, count), is_graded)
    columns = []
    with np.errstate(all="ignore"):
        for figure in figures:
            scores = zip(shape.layout.scales, rows.scores, strict=False)
            values = [
                figure.of_queries(lists.of(figure, model, *own)) for model, own in enumerate(scores)
            ]
            columns += [lists.weights(figure), *values]
    own = rows._replace(scores=[], weights=None).take(one_row_each(queries, count))
    gaps = np.where(lists.sizes.any(axis=0), 0, DROPPED) | (
        0 if own.gaps is None else own.gaps & ~MARKS
    )
    yield Piece(count, own._replace(scores=columns, gaps=gaps if gaps.any() else None).columns)


def of_equal_lists(figure: OfQueries, grades: Array, scores: Array) -> Array:
    """The figure of each row of two checked matrices, in which a row is one query's list."""
    count, width = scores.shape
    flat, graded = scores.reshape(-1), grades.reshape(-1)
    rows = Rows(graded > 0, [flat, graded], [], None, [], [])
    arranged = Arrangement(rows, np.arange(count, dtype=np.int32).repeat(width), count)
    lists = _Lists(rows, arranged, True).of(figure, 0, Scale(flat.dtype.name, "higher"), flat)
    with np.errstate(all="ignore"):
        return figure.of_queries(lists)


def _require_one_cluster(rows: Rows, query: int) -> None:
    keys = rows._replace(scores=[], weights=None).without_dropped().keys
    if len(keys[0]) and numbered(keys[query:])[1] > numbered(keys[query : query + 1])[1]:
        raise InputError(
            "the rows of a query lie in different clusters: a ",
            Option("cluster"),
            " must hold whole queries, as a user holds their searches",
        )


class _Lists:
    """Makes each model's `Lists` of some queries, once."""

    def __init__(self, rows: Rows, arranged: Arrangement, is_graded: bool) -> None:
        self._arranged, self._weights = arranged, arranged.take(rows.weights)
        self.sizes = np.ascontiguousarray(np.diff(arranged.spans).reshape(-1, 2).T)
        is_graded = is_graded and not np.array_equal(rows.scores[-1], rows.positive)
        self._grades = rows.scores[-1].astype(np.float64) if is_graded else None
        self._made: dict[tuple[int, bool], Lists] = {}

    @functools.cached_property
    def _masses(self) -> Array:
        if self._weights is None:
            return self.sizes
        return np.add(*split_sums(self._weights, self._arranged.spans)).reshape(-1, 2).T.copy()

    @functools.cached_property
    def _ideal(self) -> Lists | None:
        return None if self._grades is None else self._ranked(_VALUES, self._grades, None)

    def weights(self, figure: OfQueries) -> Array:
        masses, rows = self._masses.sum(axis=0, dtype=np.float64), self.sizes.sum(axis=0)
        if isinstance(figure, GroupAuc) or self._weights is None:
            return np.asarray(masses)
        firsts = (
            self._weights.take(self._arranged.spans[:-1:2], mode="clip") if rows.any() else masses
        )
        if (firsts.repeat(rows) != self._weights).any():
            raise InputError(
                "the rows of a query have different weights, which only group_auc can use: for the "
                "other figures of queries, give all its rows the weight of the query"
            )
        return np.asarray(firsts)

    def of(self, figure: OfQueries, model: int, scale: Scale, scores: Array) -> Lists:
        weights = self._weights if isinstance(figure, GroupAuc) else None
        if (key := (model, weights is None)) not in self._made:
            self._made[key] = self._ranked(scale, scores, weights)
        return self._made[key]._replace(ideal=self._ideal if isinstance(figure, Ndcg) else None)

    def _ranked(self, scale: Scale, scores: Array, weights: Array | None) -> Lists:
        arranged, total = self._arranged, self.sizes if weights is None else self._masses
        rows = ScoredRows(arranged.keys(scale, scores), arranged.spans, total, scale, weights)
        position = Position(0 * total, 0 * total, total, self.sizes.astype(np.float64))
        ranking = Ranking(rows, position, None, self._grades is not None)
        block = ranking.block
        if self._grades is None:
            return Lists(block, block.pos)
        return Lists(
            block, np.bincount(ranking.homes, arranged.take(self._grades), len(block.keys))
        )


def _of_figure(place: int, models: int, is_weighted: bool, rows: Rows) -> Rows:
    """As `MeanOfUnits` takes them."""
    weights, *values = rows.scores[place * (models + 1) :][: models + 1]
    is_counted = np.asarray(np.isfinite(values).all(axis=0))
    scores = [np.where(is_counted, own, 0) for own in values]
    return rows._replace(
        positive=is_counted, scores=scores, weights=weights if is_weighted else None
    )
