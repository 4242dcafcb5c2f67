"""Averages over the targets: their values, and each row's influence on them.

A row has an influence on every target. These are added up before they are squared, since adding
the targets' variances would miss that their errors go together.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.problems import Tap, untapped
from fastroc.figures import averages
from fastroc.figures.derived import Given
from fastroc.figures.figure import Figure
from fastroc.figures.support import Support
from fastroc.figures.thresholds.measure_at import AtHighest
from fastroc.inference.variance import Influences
from fastroc.kernels.stats.rows import add_to_rows
from fastroc.summary.scored_rows import ScoredRows


class Terms(NamedTuple):
    """What each target adds to a mean. The axes are those of `Findings.values`."""

    counted: Array  # whether the labels allow the figure
    values: Array
    positives: Array

    @classmethod
    def of(cls, figures: Sequence[Figure], found: Findings) -> Terms:
        """Functions may follow the figures, and count wherever they have a value."""
        counted, values = ~np.isnan(found.values), found.values.copy()
        for f, figure in enumerate(figures):
            with np.errstate(all="ignore"):
                counted[:, f] |= figure.allowed_by(found.masses.T)[:, None]
            if isinstance(figure, AtHighest):
                # As in scikit-learn. Left out, a class that is never predicted would do no harm.
                counted[:, f] &= found.masses[:, :1] > 0
                values[:, f] = np.nan_to_num(
                    values[:, f], nan=0 if figure.better == "higher" else np.nan, posinf=np.inf
                )
        return cls(counted, np.where(counted, values, 0), found.masses[:, :1, None] * counted)

    def weights(self, average: str) -> Array:
        return self.positives if average == "weighted" else self.counted


def _by_target(array: Array, slices: int) -> Array:
    return array.reshape(-1, slices, *array.shape[1:])


@np.errstate(all="ignore")
def mean_of(
    average: str, figures: Sequence[Figure], each: Findings, slices: int
) -> tuple[Array, Array]:
    """The values, and each target's share. `each` has one target's slices after another's."""
    terms = Terms.of(figures, each)
    weights, values = _by_target(terms.weights(average), slices), _by_target(terms.values, slices)
    whole = weights.sum(axis=0)
    return np.where(weights > 0, weights * values, 0).sum(axis=0) / whole, weights / whole


class Pool:
    """Adds up the influences on the targets for each of some rows."""

    def __init__(self, job: Job, kinds: Sequence[str], targets: int, rows: int) -> None:
        """`kinds` are the averages. The weighted one has a second layer, for its own weights."""
        self._job, self._kinds, self._targets = job, kinds, targets
        layers = [*kinds, *["positives"] * ("weighted" in kinds)]
        self.sums = {name: np.zeros((len(job.figures), job.models, rows)) for name in layers}

    def tap(self, problem: int) -> Tap:
        """The problems are the targets, then all their cells as one, and last the rows."""
        if problem < self._targets:
            return functools.partial(self._add, False)
        is_micro = problem == self._targets and "micro" in self._kinds
        return functools.partial(self._add, True) if is_micro else untapped

    def _add(
        self,
        is_micro: bool,
        found: Findings,
        rows: ScoredRows,
        influences: Iterable[Sequence[Influences]],
    ) -> Iterator[Sequence[Influences]]:
        terms, is_finite = Terms.of(self._job.figures_of(0), found), np.isfinite(found.values)
        once, nothing = 1.0 * (terms.counted & is_finite), np.zeros(found.values.shape)
        layers: dict[str, tuple[Array, Array]] = {"micro": (1.0 * is_finite, nothing)}
        if not is_micro:
            layers = {
                "macro": (once, nothing),
                "weighted": (once * terms.positives, terms.values),
                "positives": (nothing, 1.0 * terms.counted),
            }
        everything = slice(0, rows.spans[-1])
        for f, lazy in enumerate(influences):
            own = [each(everything) if callable(each) else each for each in lazy]
            for name in layers.keys() & self.sums.keys() if f < len(self._job.figures) else ():
                for model, values in enumerate(own):
                    factors, extras = (each[:, f, model].copy() for each in layers[name])
                    out = self.sums[name][f, model]
                    add_to_rows(values, rows.carried[-1], rows.spans, factors, extras, out)
            yield own

    @np.errstate(all="ignore")
    def influences(self, each: Findings, slices: Array, count: int) -> list[Array]:
        """For each average, figure and model. `slices` has each row's."""
        figures, columns = self._job.figures_of(0), list[Array]()
        terms = Terms.of(figures, each)

        def of_rows(by_slice: Array) -> Array:
            own = np.moveaxis(by_slice, 0, -1)
            return own if count == 1 else own.take(slices, axis=-1)

        for kind in self._kinds:
            sums = self.sums[kind]
            if kind == "weighted":  # a positive row also adds to its target's weight
                sums = (
                    sums - of_rows(mean_of(kind, figures, each, count)[0]) * self.sums["positives"]
                )
            if kind != "micro":
                sums = sums / of_rows(_by_target(terms.weights(kind), count).sum(axis=0))
            columns += list(sums.reshape(-1, sums.shape[-1]))
        return columns

    def carried(self, rows: ScoredRows, found: Sequence[Findings]) -> list[Array]:
        """For the rows of one part of a split slice, from each problem's findings of that."""
        each = Findings.joined([own._replace(keys=[]) for own in found[: self._targets]], ())
        return [own.take(rows.carried[-1]) for own in self.influences(each, np.zeros(0), 1)]


def job_of_averages(job: Job, kinds: Sequence[str]) -> Job:
    """It sums the powers of what `Pool.influences` gives."""
    columns = np.arange(len(kinds) * len(job.figures) * job.models).reshape(-1, job.models)
    figures = [list(map(Given, own)) for own in columns.tolist()]
    return Job(job.models, figures, job.design, job.pairs, large_clusters=job.large_clusters)


@np.errstate(all="ignore")
def averaged(
    average: str,
    figures: Sequence[Figure],
    each: Findings,
    of_rows: Findings,
    micro: Findings | None,
) -> Findings:
    """`of_rows` has the slices, and for these figures any variances from the pool."""
    slices = len(of_rows.rows)
    values, shares = mean_of(average, figures, each, slices)
    terms = Terms.of(figures, each)
    is_left_out = ~_by_target(terms.counted, slices).all(axis=0)
    is_zero = _by_target(terms.counted & np.isnan(each.values), slices).any(axis=0)
    remarks = np.select([is_left_out, is_zero], [averages.LEFT_OUT, averages.COUNTED_AS_ZERO])
    if micro and average == "micro":
        each, values, shares, remarks = (
            micro,
            micro.values,
            np.ones((1, *values.shape)),
            0 * remarks,
        )
    masses = _by_target(each.masses, slices).sum(axis=0)
    found = of_rows._replace(masses=masses, values=values, remarks=remarks.astype(np.int8))
    if each.unscored is not None and each.scored is not None:
        lacking, scored = _by_target(each.unscored, slices), _by_target(each.scored, slices)
        most = lacking.sum(axis=2).max(axis=-1)
        worst = np.nan_to_num(most / (most + scored.sum(axis=-1))).argmax(axis=0), np.arange(slices)
        found = found._replace(
            gaps=each.gaps[:slices], scored=scored[worst], unscored=lacking[worst]
        )
    if each.support is None or found.support is None or found.variance is None:
        return found
    assert found.sizes is not None
    errors = np.sqrt(found.variance[:, :, : values.shape[-1], 0])
    support = _support(figures, shares[:, :, : len(figures)], each.support, found.support, errors)
    return found._replace(support=support, sizes=found.sizes[:, [0, 0]])


def _support(
    figures: Sequence[Figure], shares: Array, each: Array, of_rows: Array, errors: Array
) -> Array:
    """A mean rests on the rows of all its targets, but their biases do not average out."""
    own = Support(*np.moveaxis(_by_target(each, len(of_rows)), -1, 0))

    def mean(values: Array | float, weights: Array = shares) -> Array:
        return np.asarray(np.where(shares > 0, weights * values, 0).sum(axis=0))

    units, rows = (1 / mean(1 / np.fmax(size, 1), shares**2) for size in own[:2])
    # A figure that is not a plain mean is off by about one row's worth. A bias that is known is
    # taken out, but only roughly.
    is_plain = np.array([figure.caveats.is_unbiased for figure in figures])[:, None]
    spans = np.array([min(1, figure.limits[1] - figure.limits[0]) for figure in figures])[:, None]
    doubt = mean(np.where(is_plain, 0, spans / np.fmax(own.rows, 1)) + np.abs(own.bias) / 2)
    # A bias of half the error costs an interval little, and one of the whole error makes it void.
    slack = np.where(doubt > np.fmax(errors, 1 / rows), np.inf, np.fmax(0, doubt - errors / 2))
    many = np.count_nonzero(shares > 0, axis=0) > 1
    found = Support(
        np.minimum(units, of_rows[..., 0]),
        rows,
        mean(own.bias),
        mean(own.below),
        mean(own.above),
        slack=np.where(many & (errors > 0), slack, 0),
    )
    return np.stack(np.broadcast_arrays(*found), axis=-1, dtype=np.float64)
