"""What is asked for, and what is found for each slice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.execution.executor import Piece
from fastroc.figures.figure import Figure, Fit, RowFigure, Sample
from fastroc.inference.variance import Design, RowUnits, basis_of, variances
from fastroc.inputs.keys.values import Key, KeyType, taken
from fastroc.inputs.rows import Rows
from fastroc.summary.scored_rows import ScoredRows
from fastroc.summary.summary import Summary


class Shared(NamedTuple):
    """A figure of all rows on which a figure of slices depends."""

    first: int  # the carried column that has the rows' influence on it, for the first model
    variance: Array  # for each of the job's columns


@dataclass(frozen=True)
class Job:
    models: int
    figures: Sequence[Sequence[Figure]]  # for each figure, its form for each model
    design: Design | None = None  # None asks for no variances
    pairs: Sequence[tuple[int, int]] = ()  # a model, and the one to subtract from it
    functions: Sequence[Callable[[Summary], float]] = ()
    shared: dict[int, Shared] = field(default_factory=dict)  # by figure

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
        """Whether there are other influences, which the rows' scores give."""
        return self.design is not None and len(self.by_rank) < len(self.figures)

    def figures_of(self, model: int) -> list[Figure]:
        return [each[model] for each in self.figures]

    @property
    def columns(self) -> Array:
        """What variances are found for: each model, then each pair."""
        return np.array([*((model, -1) for model in range(self.models)), *self.pairs], np.int64)

    @property
    def slice_bytes(self) -> int:
        """What one slice's findings take, while they are made."""
        each = 8 * self.models if self.design is None else 120 * (self.models + len(self.pairs))
        return 256 + each * len(self.figures)

    def influences(
        self,
        fits: Sequence[Sequence[Fit]],
        by_rank: Iterable[Sequence[Array]],
        rows: Sequence[ScoredRows],
    ) -> Iterator[Sequence[Array]]:
        """For each figure in turn, each model's influences. `rows` has a place for each model."""
        returned = iter(by_rank)
        for figures, own in zip(self.figures, fits, strict=True):
            with np.errstate(all="ignore"):  # a slice may lack a class
                found = [
                    figure.row_influence(rows[model], own[model])
                    for model, figure in enumerate(figures)
                    if isinstance(figure, RowFigure)
                ]
            yield found or next(returned)

    def moments(
        self,
        units: RowUnits,
        fits: Sequence[Sequence[Fit]],
        influences: Iterable[Sequence[Array]],
        carried: Sequence[Array],
    ) -> list[Array]:
        """For each figure. `carried` are the columns that follow the rows' scores."""

        def of(figure: int, own: Sequence[Array]) -> Array:
            if (dependence := self.dependence(figure, fits[figure])) is None:
                return units.moments(own, self.columns)
            columns = carried[self.shared[figure].first :][: self.models]
            return units.moments_with_shared(own, self.columns, columns, dependence)

        with np.errstate(all="ignore"):
            return [of(figure, own) for figure, own in enumerate(influences)]

    def dependence(self, figure: int, fits: Sequence[Fit]) -> Array | None:
        """For each model and slice."""
        if figure not in self.shared:
            return None
        return np.stack(
            [f.dependence(fit) for f, fit in zip(self.figures[figure], fits, strict=True)]
        )


class Findings(NamedTuple):
    """Some whole slices. Every array has a place for each along its first axis."""

    keys: Sequence[Key]
    gaps: Array  # bit `k` is set where key `k` of the rows is missing
    rows: Array
    masses: Array  # of the positives and the negatives
    values: Array  # by figure and model; the functions follow the figures
    remarks: Array | None = None  # likewise; see `Fit.remark`
    # The rest only with variances.
    sizes: Array | None = None  # the independent units of each class
    basis: Array | None = None  # by figure and model: the independent units that it rests on
    allowance: Array | None = None  # by figure and model; see `Fit.allowance`
    variance: Array | None = None  # by figure and column: the fields of `Variance`

    def as_piece(self) -> Piece:
        columns = [*self[1:], *self.keys]
        size = sum(column.nbytes for column in columns if column is not None)
        return Piece((len(self.rows), size), columns)

    def take(self, slices: Array) -> Findings:
        return Findings(
            [taken(key, slices) for key in self.keys], *(taken(each, slices) for each in self[1:])
        )

    @classmethod
    def joined(cls, pieces: Sequence[Findings], key_types: Sequence[KeyType]) -> Findings:
        keys, *others = zip(*pieces, strict=True)
        arrays: list[Any] = [None if each[0] is None else np.concatenate(each) for each in others]
        return cls(list(map(KeyType.joined, key_types, zip(*keys, strict=True))), *arrays)

    def without_figures(self, figures: range) -> Findings:
        names = "values", "remarks", "basis", "allowance", "variance"
        return self._replace(
            **{name: np.delete(getattr(self, name), figures, axis=1) for name in names}
        )

    @classmethod
    def of_piece(cls, piece: Piece) -> Findings:
        arrays = len(cls._fields) - 1
        return cls(piece.columns[arrays:], *piece.columns[:arrays])


def findings_of(
    job: Job, examples: Rows, rows: Array, total: Array, fits: Sequence[Sequence[Fit]]
) -> Findings:
    """The values, from a fit for each figure and model. `examples` has a row of each slice."""
    shape = len(rows), len(job.figures) + len(job.functions), job.models
    values, remarks = np.full(shape, np.nan), np.zeros(shape, np.int8)
    for figure, own in enumerate(fits):
        for model, fit in enumerate(own):
            values[:, figure, model], remarks[:, figure, model] = fit.value, fit.remark
    gaps = np.zeros(len(rows), np.int64) if examples.gaps is None else examples.gaps
    return Findings(examples.keys, gaps, rows, np.ascontiguousarray(total.T), values, remarks)


def with_variances(
    job: Job, found: Findings, fits: Sequence[Sequence[Fit]], sizes: Array, moments: Sequence[Array]
) -> Findings:
    assert job.design is not None
    assert found.remarks is not None
    effective = job.design.effective(sizes)
    shape = len(found.rows), len(job.figures), job.models
    basis, allowance, spreads = np.empty(shape), np.zeros((*shape, 2)), []
    for figure, own in enumerate(fits):
        for model, plain in enumerate(own):
            squares = None if job.design.has_equal_units else moments[figure][:, model, :2].T
            sample = Sample(effective, squares, job.design.sampled)
            fit = job.figures[figure][model].with_allowance(plain, sample)
            found.remarks[:, figure, model] = fit.remark
            basis[:, figure, model] = basis_of(fit, effective, sizes, job.clustered)
            if fit.allowance is not None:
                allowance[:, figure, model] = fit.allowance.T
        by_class = job.figures[figure][0].by_class
        outside: Array | float = 0
        if (dependence := job.dependence(figure, own)) is not None:
            outside = _through_all_rows(job, job.shared[figure].variance, dependence)
        spreads.append(variances(moments[figure], sizes, job.clustered, by_class, outside))
    variance = (
        np.stack(spreads, axis=1) if spreads else np.zeros((shape[0], 0, len(job.columns), 3))
    )
    return found._replace(
        sizes=np.ascontiguousarray(effective.T), basis=basis, allowance=allowance, variance=variance
    )


def _through_all_rows(job: Job, variance: Array, dependence: Array) -> Array:
    """The variance that each slice's figures get from the shared figure, for each column."""
    own, other = job.columns.T
    a, b = dependence[own].T, dependence[other].T * (other >= 0)
    twice_covariance = variance[own] + variance[other] - variance
    return np.asarray(
        np.maximum(a * a * variance[own] + b * b * variance[other] - a * b * twice_covariance, 0)
    )
