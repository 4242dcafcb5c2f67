"""What is asked for of each slice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar, cast

import numpy as np

from fastroc.core.types import Array
from fastroc.figures.figure import Figure, Fit, RowFigure, SumFigure
from fastroc.figures.shared import Dependent, Sharing
from fastroc.inference.variance import Design, Influences, RowUnits
from fastroc.kernels.stats.moments import SUMS
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.summary import Summary

OfRows = TypeVar("OfRows", bound=Influences)


class Shared(NamedTuple):
    """A figure of all rows on which a figure of slices depends."""

    figure: RowFigure
    fits: Sequence[Fit]  # for each model
    total: Array  # the masses of all rows
    variance: Array  # for each of the job's columns

    def influences(self, model: int, rows: ScoredRows) -> Array:
        """Those of these rows on the figure of all rows."""
        among_all = ScoredRows(rows.keys, rows.spans, self.total, rows.scale)
        with np.errstate(all="ignore"):
            return self.figure.row_influence(among_all, self.fits[model])


class Sums(NamedTuple):
    """What variances follow from. Those of any split of the units add up."""

    sizes: Array  # see `RowUnits.sizes`
    moments: Array  # for each list of `Job.influences`: see `RowUnits.moments`

    def plus(self, other: Sums) -> Sums:
        return Sums(self.sizes + other.sizes, self.moments + other.moments)


@dataclass(frozen=True)
class Job:
    models: int
    figures: Sequence[Sequence[Figure]]  # for each figure, its form for each model
    design: Design | None = None  # None asks for no variances
    pairs: Sequence[tuple[int, int]] = ()  # a model, and the one to subtract from it
    functions: Sequence[Callable[[Summary], float]] = ()
    shared: dict[int, Shared] = field(default_factory=dict)  # by figure
    # What a gate needs: see the fields of `Findings` with these names.
    unscored: bool = False
    large_clusters: bool = False
    counts: bool = False  # whether a row stands for as many rows as its weight
    carried: int = 0  # columns that the rows bring along, before any of `on_shared`
    kept_fits: int = 0  # of so many of the last figures; see `Findings.fits`

    @property
    def clustered(self) -> bool:
        return self.design is not None and self.design.clustered

    @property
    def by_rank(self) -> list[int]:
        """The figures whose influences go back from a block to the rows."""
        figures = self.figures if self.design else ()
        return [f for f, each in enumerate(figures) if not isinstance(each[0], RowFigure)]

    @property
    def keeps_scores(self) -> bool:
        """Whether any sums or influences come from the rows' scores."""
        kind = SumFigure if self.design is None else RowFigure
        return any(isinstance(each[0], kind) for each in self.figures)

    def ranked(self, model: int) -> list[Figure]:
        """The figures that a model's rows must be ranked for."""
        return [own for figure in self.figures_of(model) if (own := figure.ranked)]

    @property
    def denominators(self) -> list[int]:
        """The figures whose denominators' effective sizes must be found from the rows."""
        figures = self.figures if self.design and not self.design.has_equal_units else ()
        return [f for f, each in enumerate(figures) if getattr(each[0], "denominator", None)]

    @property
    def summed(self) -> int:
        """How many lists `influences` gives."""
        return len(self.figures) + len(self.denominators)

    def figures_of(self, model: int) -> list[Figure]:
        return [each[model] for each in self.figures]

    @property
    def columns(self) -> Array:
        """What variances are found for: each model, then each pair."""
        return np.array([*((model, -1) for model in range(self.models)), *self.pairs], np.int64)

    @property
    def slice_bytes(self) -> int:
        """What one slice's findings take, while they are made."""
        each = 8 * self.models if self.design is None else 160 * (self.models + len(self.pairs))
        return 256 + each * len(self.figures)

    def influences(
        self,
        fits: Sequence[Sequence[Fit]],
        by_rank: Iterable[Sequence[OfRows]],
        rows: Sequence[ScoredRows],
    ) -> Iterator[Sequence[OfRows | Array]]:
        """For each figure in turn and then each denominator, each model's influences.

        `rows` has a place for each model.
        """
        returned = iter(by_rank)
        denominators = (
            ([cast(RowFigure, figure).denominator for figure in self.figures[f]], fits[f])
            for f in self.denominators
        )
        for figures, own in (*zip(self.figures, fits, strict=True), *denominators):
            with np.errstate(all="ignore"):  # a slice may lack a class
                found = [
                    figure.row_influence(rows[model], own[model])
                    for model, figure in enumerate(figures)
                    if isinstance(figure, RowFigure)
                ]
            yield found or next(returned)

    def on_shared(self, rows: Sequence[ScoredRows]) -> list[Array]:
        """For each shared figure and then each model, the rows' influences on it.

        With clusters it takes those of a row's whole cluster, which are carried as columns.
        """
        if self.clustered:
            return list(rows[0].carried[self.carried :]) if self.shared else []
        return [each.influences(*own) for each in self.shared.values() for own in enumerate(rows)]

    def sums(
        self,
        units: Sequence[RowUnits],
        total: Array,
        fits: Sequence[Sequence[Fit]],
        influences: Iterable[Sequence[Influences]],
        carried: Sequence[Array],
    ) -> list[Sums]:
        """For each way to take the rows as units. For `carried`, see `on_shared`."""

        def of(each: RowUnits, figure: int, own: Sequence[Influences]) -> Array:
            # Where rows stand in for clusters, the shared figure is taken as fixed.
            if figure not in self.shared or self.clustered != each.clustered:
                return each.moments(own, self.columns)
            columns = carried[list(self.shared).index(figure) * self.models :][: self.models]
            dependence = self.dependence(figure, fits[figure])
            return each.moments_with_shared(own, self.columns, columns, dependence)

        with np.errstate(all="ignore"):
            moments = [[of(each, f, own) for each in units] for f, own in enumerate(influences)]
            shape = self.summed, total.shape[1], len(self.columns), SUMS
            return [
                Sums(each.sizes(total), np.reshape([own[place] for own in moments], shape))
                for place, each in enumerate(units)
            ]

    def dependence(self, figure: int, fits: Sequence[Fit]) -> Array:
        """For each model and slice: how much the figure moves with the one that is shared."""
        figures = cast(Sequence[Dependent], self.figures[figure])
        return np.stack([f.dependence(fit) for f, fit in zip(figures, fits, strict=True)])

    @property
    def sharing(self) -> dict[int, Sharing]:
        """The figures that, in a slice, depend on a figure of all rows."""
        return {f: own for f, (own, *_) in enumerate(self.figures) if isinstance(own, Sharing)}

    def given(self, shared: Mapping[int, Sequence[Fit]]) -> Job:
        """The job for slices, from each model's fit of each figure that they share."""
        sharing = self.sharing
        figures = [
            list(map(sharing[f].given, shared[f])) if f in shared else each
            for f, each in enumerate(self.figures)
        ]
        return replace(self, figures=figures)
