"""The variances of a split slice, from sums over its parts.

A cluster lies whole in one part, unless it is heavy: too large for that. Each part then adds up
the heavy clusters' influences, which are squared only once all parts have been added.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fastroc.core.types import Array
from fastroc.engine.slices.dealing import Placement
from fastroc.engine.slices.findings import Findings, with_large_clusters, with_variances
from fastroc.engine.slices.job import Job, Sums
from fastroc.figures.figure import Fit
from fastroc.inference.variance import LARGE_ROWS, ClusterUnits, RowUnits
from fastroc.inputs.keys.values import Key, decoded, taken
from fastroc.kernels.stats.moments import SIZES, SUMS


class PartSums(NamedTuple):
    by_units: Sums
    by_rows: Sums  # with clusters, its moments are found only for `Job.large_clusters`
    heavy: Array | int = 0  # see `_heavy_sums`
    largest: tuple[float, Key | None] = 0.0, None  # see `ClusterUnits.largest`

    def plus(self, other: PartSums) -> PartSums:
        return PartSums(
            self.by_units.plus(other.by_units),
            self.by_rows.plus(other.by_rows),
            self.heavy + other.heavy,
            max(self.largest, other.largest, key=lambda each: each[0]),
        )


@dataclasses.dataclass(frozen=True)
class SliceSums:
    job: Job
    placement: Placement
    fits: Sequence[Sequence[Fit]]
    total: Array

    def nothing(self) -> PartSums:
        job = self.job
        zeros = Sums(np.zeros((SIZES, 1)), np.zeros((job.summed, 1, len(job.columns), SUMS)))
        return PartSums(zeros, zeros)

    @np.errstate(all="ignore")
    def of_part(
        self,
        spans: Array,
        weights: Array | None,
        clusters: Key | None,
        influences: Iterable[Sequence[Array]],
        carried: Sequence[Array],
    ) -> PartSums:
        job, heavy = self.job, self.placement.heavy
        assert job.design
        rows = RowUnits.of(spans, weights, job.design.weight_kind)
        if not job.clustered:
            (sums,) = job.sums([rows], self.total, self.fits, influences, carried)
            return PartSums(sums, sums)
        numbers, count = self.placement.heavy_places(clusters)
        by_rows = self.nothing().by_rows._replace(sizes=rows.sizes(self.total))
        if job.large_clusters or heavy is not None:
            influences = list(influences)  # which are read twice
        if job.large_clusters:
            (by_rows,) = job.sums([rows], self.total, self.fits, influences, carried)
        heavy_sums: Array | int = 0
        if heavy is not None:
            columns = [*itertools.chain.from_iterable(influences), *carried]
            heavy_sums = _heavy_sums(len(heavy), spans, numbers, weights, columns)
            light = np.flatnonzero(numbers >= len(heavy))
            spans, numbers, weights = (
                light.searchsorted(spans),
                numbers[light],
                taken(weights, light),
            )
            influences, carried = self._by_figure([each[light] for each in columns])
            clusters = taken(clusters, light)
        units = ClusterUnits(spans, weights, numbers, count)
        (by_units,) = job.sums([units], self.total, self.fits, influences, carried)
        return PartSums(by_units, by_rows, heavy_sums, self._largest(units, clusters))

    @np.errstate(all="ignore")
    def completed(self, found: Findings, sums: PartSums) -> Findings:
        """The slice's findings with their variances, from the sums of all its parts."""
        if isinstance(sums.heavy, np.ndarray):
            sums = sums.plus(self._of_heavy(sums.heavy))
        found = with_variances(self.job, found, self.fits, sums.by_units, sums.by_rows.sizes)
        if not self.job.large_clusters:
            return found
        share, cluster = sums.largest
        if cluster is None:
            cluster = self.placement.shape.layout.key_types[-1].joined([np.zeros(1, np.int64)])
        return with_large_clusters(self.job, found, np.array([share]), cluster, sums.by_rows)

    def _of_heavy(self, sums: Array) -> PartSums:
        """Each class of a heavy cluster becomes one row, with its weight and mean influence."""
        present, count = np.flatnonzero(sums[0] > 0), sums.shape[1] // 2
        weights, spans = sums[0, present], present.searchsorted([0, count, 2 * count])
        units = ClusterUnits(spans, weights, (present % count).astype(np.int32), count)
        means = self._by_figure([each[present] / weights for each in sums[1:]])
        (by_units,) = self.job.sums([units], self.total, self.fits, *means)
        largest = self._largest(units, taken(self.placement.heavy, present % count), least_rows=0)
        return self.nothing()._replace(by_units=by_units, largest=largest)

    def _largest(
        self, units: ClusterUnits, clusters: Key, least_rows: int = LARGE_ROWS
    ) -> tuple[float, Key | None]:
        if not self.job.large_clusters:
            return 0.0, None
        shares, members = units.largest(self.total, least_rows)
        return shares.item(), decoded(taken(clusters, members)) if shares.item() else None

    def _by_figure(self, columns: list[Array]) -> tuple[list[list[Array]], list[Array]]:
        """The lists of `Job.influences`, and the carried columns that follow them."""
        models, end = self.job.models, self.job.models * self.job.summed
        return [columns[first : first + models] for first in range(0, end, models)], columns[end:]


def _heavy_sums(
    count: int, spans: Array, clusters: Array, weights: Array | None, columns: Sequence[Array]
) -> Array:
    """The weight of each heavy cluster's positives, then negatives; below, each column's sums."""
    rows = np.flatnonzero(clusters < count)
    cells = clusters[rows] + count * (rows >= spans[1])
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    sums = (np.bincount(cells, weights * column[rows], 2 * count) for column in columns)
    return np.stack([np.bincount(cells, weights, 2 * count), *sums])
