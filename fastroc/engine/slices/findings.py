"""What is found for each slice: a few numbers, from which all tables and verdicts follow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.core.lazy import pa
from fastroc.core.types import Array
from fastroc.engine.slices.job import Job, Sums
from fastroc.execution.executor import Piece
from fastroc.figures.figure import Fit
from fastroc.figures.support import Sample, Support
from fastroc.inference.variance import Variance, variances
from fastroc.inputs.keys.numbering import numbered
from fastroc.inputs.keys.values import Key, KeyType, taken
from fastroc.inputs.rows import MARKS, UNLISTED, Rows
from fastroc.kernels.stats.moments import SUMS

# The fields with an axis for the figures, and then one for the models or for the job's columns.
BY_MODEL, BY_COLUMN = ("values", "remarks", "support"), ("variance", "row_variance")


class Findings(NamedTuple):
    """Some whole slices. Every array has a place for each along its first axis."""

    keys: Sequence[Key]
    gaps: Array  # bit `k` is set where key `k` of the rows is missing; see also `UNLISTED`
    rows: Array
    masses: Array  # of the positives and the negatives
    values: Array  # by figure and model; the functions follow the figures
    remarks: Array | None = None  # likewise; see `Fit.remark`
    # Only with variances.
    sizes: Array | None = None  # the effective sample size of each class
    support: Array | None = None  # by figure and model: the fields of `Support`
    variance: Array | None = None  # by figure and column: the fields of `Variance`
    # Only with `Job.large_clusters`.
    cluster_share: Array | None = None  # see `ClusterUnits.largest`
    cluster: Key | None = None  # the cluster that holds that share
    row_variance: Array | None = None  # if there is such a cluster: with rows as the units
    # Only with `Job.unscored`: by class, the rows used; and for each model those that it lacks.
    scored: Array | None = None
    unscored: Array | None = None
    # Only from summaries.
    doubt: Array | None = None  # by figure and model: how far down and up a sketch may be off
    own_sizes: Array | None = None  # if the models' rows differ: each one's `rows` and `masses`
    target: Array | None = None  # with many classes or tasks: a place in `Plan.targets`
    # Only of all rows, with `Job.kept_fits`: for those figures, each model's.
    fits: Any = None

    @classmethod
    def of_keys(cls, keys: Sequence[Key], gaps: Array) -> Findings:
        """Findings that only name slices."""
        return cls(keys, gaps, gaps, gaps, gaps)

    def as_piece(self) -> Piece:
        columns = [*self[1:], *self.keys]
        size = sum(getattr(column, "nbytes", 0) for column in columns)
        return Piece((int(np.count_nonzero(self.gaps & UNLISTED == 0)), size), columns)

    @classmethod
    def of_piece(cls, piece: Piece) -> Findings:
        arrays = len(cls._fields) - 1
        return cls(piece.columns[arrays:], *piece.columns[:arrays])

    def take(self, slices: Array) -> Findings:
        return Findings(
            [taken(key, slices) for key in self.keys], *(taken(each, slices) for each in self[1:])
        )

    def listed(self) -> Findings:
        """Without the slices that are known only from rows with no partner in a join."""
        return (
            self if self.unscored is None else self.take(np.flatnonzero(self.gaps & UNLISTED == 0))
        )

    @classmethod
    def joined(cls, pieces: Sequence[Findings], key_types: Sequence[KeyType]) -> Findings:
        keys, *others = zip(*pieces, strict=True)
        joined_keys = map(KeyType.joined, key_types, zip(*keys, strict=True))
        return cls(list(joined_keys), *map(_joined, others))

    def in_order_of(self, other: Findings, key_types: Sequence[KeyType]) -> Findings:
        """For findings of the same slices, which may have come in another order."""
        keys = map(KeyType.joined, key_types, zip(other.keys, self.keys, strict=True))
        targets = (
            []
            if self.target is None or other.target is None
            else [np.append(other.target, self.target)]
        )
        numbers = numbered([*keys, *targets, np.append(other.gaps, self.gaps) & ~MARKS])[0]
        return self.take(numbers[len(other.rows) :].argsort())

    def with_figures_of(self, others: Sequence[Findings]) -> Findings:
        """The figures of these findings of the same slices follow its own."""
        each = [found for found in (self, *others) if found.values.shape[1]]
        filled = [
            f._replace(row_variance=f.variance) if f.row_variance is None else f for f in each
        ]
        joined: dict[str, Any] = {}
        for name in (*BY_MODEL, *BY_COLUMN):
            arrays = [array for found in filled if (array := getattr(found, name)) is not None]
            joined[name] = np.concatenate(arrays, axis=1) if arrays else None
        for name in "sizes", "cluster_share", "cluster":
            joined[name] = getattr(each[0], name)
        return self._replace(**joined)

    def without_figures(self, figures: range) -> Findings:
        names = [name for name in (*BY_MODEL, *BY_COLUMN) if getattr(self, name) is not None]
        return self._replace(
            fits=None, **{name: np.delete(getattr(self, name), figures, axis=1) for name in names}
        )


def _joined(columns: Sequence[Any]) -> Any:
    if columns[0] is None:
        return None
    return (
        np.concatenate(columns) if isinstance(columns[0], np.ndarray) else pa.concat_arrays(columns)
    )


def findings_of(
    job: Job, examples: Rows, rows: Array, total: Array, fits: Sequence[Sequence[Fit]]
) -> Findings:
    """The values, from a fit for each figure and model. `examples` has a row of each slice."""
    shape = len(rows), len(job.figures) + len(job.functions), job.models
    values, remarks = np.full(shape, np.nan), np.zeros(shape, np.int8)
    for figure, own in enumerate(fits):
        for model, fit in enumerate(own):
            values[:, figure, model], remarks[:, figure, model] = fit.value, fit.remark
    gaps = np.zeros(len(rows), np.int64) if examples.gaps is None else examples.gaps & ~UNLISTED
    kept = fits[-job.kept_fits :] if job.kept_fits else None
    masses = np.ascontiguousarray(total.T)
    return Findings(examples.keys, gaps, rows, masses, values, remarks, fits=kept)


def with_variances(
    job: Job, found: Findings, fits: Sequence[Sequence[Fit]], sums: Sums, row_sizes: Array
) -> Findings:
    """`row_sizes` are the sizes with rows as the units."""
    assert job.design is not None
    assert found.remarks is not None
    by_rows = job.design._replace(clustered=False)
    sample = Sample(
        job.design.effective(sums.sizes),
        by_rows.effective(row_sizes),
        found.masses.T,
        job.clustered,
    )
    denominators = dict(zip(job.denominators, sums.moments[len(job.figures) :], strict=True))
    support = np.empty((len(found.rows), len(job.figures), job.models, len(Support._fields)))
    for f, figures in enumerate(job.figures):
        for model, (figure, fit) in enumerate(zip(figures, fits[f], strict=True)):
            own = sample
            if f in denominators:
                own = sample._replace(in_denominator=1 / denominators[f][:, model, 2])
            rests_on = figure.support(fit, own)
            found.remarks[:, f, model] = np.where(rests_on.remark, rests_on.remark, fit.remark)
            for field, values in enumerate(rests_on):
                support[:, f, model, field] = values
    variance = _variances(job, sums, job.clustered, fits)
    return found._replace(sizes=sample.units[:2].T.copy(), support=support, variance=variance)


def with_large_clusters(
    job: Job, found: Findings, shares: Array, clusters: Key, by_rows: Sums | None
) -> Findings:
    """`by_rows` may be None where no slice has a large cluster."""
    if by_rows is None:
        unknown = np.full((job.summed, len(shares), len(job.columns), SUMS), np.nan)
        by_rows = Sums(np.ones((3, len(shares))), unknown)
    variance = _variances(job, by_rows, False, None)
    return found._replace(cluster_share=shares, cluster=clusters, row_variance=variance)


def _variances(
    job: Job, sums: Sums, clustered: bool, fits: Sequence[Sequence[Fit]] | None
) -> Array:
    """Without `fits`, a figure of all rows that the slices depend on is taken as fixed."""
    shape = sums.sizes.shape[1], len(job.figures), len(job.columns), len(Variance._fields)
    found = np.empty(shape)
    for f, (figure, *_) in enumerate(job.figures):
        outside: Array | float = 0
        if fits is not None and f in job.shared:
            outside = _through_all_rows(job, job.shared[f].variance, job.dependence(f, fits[f]))
        found[:, f] = variances(
            sums.moments[f], sums.sizes, clustered, figure.caveats.by_class, outside
        )
    return found


def _through_all_rows(job: Job, variance: Array, dependence: Array) -> Array:
    """The variance that each slice's figures get from the shared figure, for each column."""
    own, other = job.columns.T
    a, b = dependence[own].T, dependence[other].T * (other >= 0)
    twice_covariance = variance[own] + variance[other] - variance
    return np.asarray(
        np.maximum(a * a * variance[own] + b * b * variance[other] - a * b * twice_covariance, 0)
    )
